//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// See capture_amd64.s. Here a frame pointer lies one word below its frame.
TEXT ·Capture(SB), NOSPLIT|NOFRAME, $0-8
	MOVD tr+0(FP), R0
	MOVD 8(g), R1 // g.stack.hi
	SUB  $16, R1
	MOVD RSP, R2  // each frame must lie above the one before
	SUB  $16, R2
	MOVD R29, R3
	MOVD $const_depth, R4

next:
	CMP    R2, R3
	BLS    done
	CMP    R1, R3
	BHI    done
	MOVD   8(R3), R5
	MOVD.P R5, 8(R0)
	MOVD   R3, R2
	MOVD   (R3), R3
	SUB    $1, R4
	CBNZ   R4, next

done:
	RET
