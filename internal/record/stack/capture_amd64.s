//go:build !purego

#include "funcdata.h"
#include "go_asm.h"
#include "textflag.h"

// The walk is in assembly so that the stack cannot move during it. A g starts
// with its stack's bounds, a layout that runtime/cgo relies on too.
TEXT ·Capture(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ tr+0(FP), DI
	MOVQ TLS, CX
	MOVQ 0(CX)(TLS*1), CX
	MOVQ 8(CX), DX // g.stack.hi
	SUBQ $16, DX
	MOVQ SP, SI    // each frame must lie above the one before
	MOVQ BP, AX
	MOVQ ·givenReturn(SB), R8
	XORL CX, CX

next:
	CMPQ AX, SI
	JLS  done
	CMPQ AX, DX
	JHI  done
	MOVQ 8(AX), BX
	CMPQ BX, R8
	JEQ  given
	MOVQ BX, (DI)(CX*8)
	MOVQ AX, SI
	MOVQ (AX), AX
	INCQ CX
	CMPQ CX, $const_depth
	JLT  next

done:
	RET

given:
	MOVQ (AX), AX   // the frame of Given
	MOVQ 16(AX), SI // and its first argument
	XORL CX, CX

copy:
	MOVUPS (SI)(CX*8), X0
	MOVUPS X0, (DI)(CX*8)
	ADDQ   $2, CX
	CMPQ   CX, $const_depth
	JLT    copy
	RET

TEXT ·Given(SB), 0, $8-16
	NO_LOCAL_POINTERS
	MOVQ f+8(FP), AX
	MOVQ AX, 0(SP)
	CALL ·call(SB)
	RET
