#include "textflag.h"

// FOLD multiplies the halves of sum by the two factors in X0, and adds next.
#define FOLD(sum, next) \
	MOVOA     sum, X5        \
	PCLMULQDQ $0x00, X0, sum \
	PCLMULQDQ $0x11, X0, X5  \
	PXOR      next, X5       \
	PXOR      X5, sum

// func fold(folded *[16]byte, data []byte, factors *[4]uint64)
TEXT ·fold(SB), NOSPLIT, $0-40
	MOVQ  data_base+8(FP), SI
	MOVQ  data_len+16(FP), CX
	MOVQ  factors+32(FP), AX
	MOVOU (AX), X0

	// Four sums run side by side, to hide the time that a multiplication takes.
	MOVOU (SI), X1
	MOVOU 16(SI), X2
	MOVOU 32(SI), X3
	MOVOU 48(SI), X4

next:
	ADDQ  $64, SI
	SUBQ  $64, CX
	JLE   join
	MOVOU (SI), X6
	MOVOU 16(SI), X7
	MOVOU 32(SI), X8
	MOVOU 48(SI), X9
	FOLD(X1, X6)
	FOLD(X2, X7)
	FOLD(X3, X8)
	FOLD(X4, X9)
	JMP   next

join:
	MOVOU 16(AX), X0
	FOLD(X1, X2)
	FOLD(X1, X3)
	FOLD(X1, X4)
	MOVQ  folded+0(FP), DI
	MOVOU X1, (DI)
	RET
