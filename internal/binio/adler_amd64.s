#include "textflag.h"

// func sumVectors(into *lanes, data []byte, weights *[32]byte)
TEXT ·sumVectors(SB), NOSPLIT, $0-40
	MOVQ     into+0(FP), DI
	MOVQ     data_base+8(FP), SI
	MOVQ     data_len+16(FP), CX
	MOVQ     weights+32(FP), AX
	VMOVDQU  (AX), Y3
	VPXOR    Y0, Y0, Y0  // bytes
	VPXOR    Y1, Y1, Y1  // earlier
	VPXOR    Y2, Y2, Y2  // weighted
	VPXOR    Y4, Y4, Y4  // zeros
	VPCMPEQW Y5, Y5, Y5
	VPSRLW   $15, Y5, Y5 // ones

next:
	VMOVDQU    (SI), Y6
	VPADDQ     Y0, Y1, Y1
	VPSADBW    Y4, Y6, Y7
	VPADDQ     Y7, Y0, Y0
	VPMADDUBSW Y3, Y6, Y6
	VPMADDWD   Y5, Y6, Y6
	VPADDD     Y6, Y2, Y2
	ADDQ       $32, SI
	SUBQ       $32, CX
	JNZ        next

	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VZEROUPPER
	RET
