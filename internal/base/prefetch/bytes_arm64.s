//go:build !purego

#include "textflag.h"

// As in bytes_amd64.s.
TEXT ·Bytes(SB), NOSPLIT|NOFRAME, $0-16
	MOVD address+0(FP), R0
	MOVD size+8(FP), R1
	ADD  R0, R1, R2
	SUB  $1, R2
	PRFM (R2), PLDL1KEEP

next:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0
	SUBS $64, R1
	BGT  next
	RET
