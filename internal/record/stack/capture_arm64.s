//go:build !purego

#include "funcdata.h"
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
	MOVD ·givenReturn(SB), R6

next:
	CMP    R2, R3
	BLS    done
	CMP    R1, R3
	BHI    done
	MOVD   8(R3), R5
	CMP    R5, R6
	BEQ    given
	MOVD.P R5, 8(R0)
	MOVD   R3, R2
	MOVD   (R3), R3
	SUB    $1, R4
	CBNZ   R4, next

done:
	RET

given:
	MOVD (R3), R3   // the frame of Given
	MOVD (R3), R3   // that of its caller
	MOVD 16(R3), R3 // which holds its first argument
	MOVD tr+0(FP), R0
	MOVD $const_depth, R4

copy:
	MOVD.P 8(R3), R5
	MOVD.P R5, 8(R0)
	SUB    $1, R4
	CBNZ   R4, copy
	RET

TEXT ·Given(SB), 0, $16-16
	NO_LOCAL_POINTERS
	MOVD f+8(FP), R0
	MOVD R0, 8(RSP)
	CALL ·call(SB)
	RET
