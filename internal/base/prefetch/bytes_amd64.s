//go:build !purego

#include "textflag.h"

// The last byte has a prefetch of its own, so that the number of rounds depends
// on the size alone, and the branch is predicted.
TEXT ·Bytes(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ       address+0(FP), AX
	MOVQ       size+8(FP), CX
	PREFETCHT0 -1(AX)(CX*1)

next:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	SUBQ       $64, CX
	JGT        next
	RET
