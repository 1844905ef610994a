#include "textflag.h"

// func unpackAVX2(out *uint32, packed *byte, groups, width int, plan *unpackPlan) (largest uint32)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-44
	MOVQ out+0(FP), DI
	MOVQ packed+8(FP), SI
	MOVQ groups+16(FP), BX
	MOVQ width+24(FP), CX
	MOVQ plan+32(FP), AX
	VMOVDQU (AX), Y1   // bytes
	VMOVDQU 32(AX), Y2 // shifts
	MOVL $1, DX
	SHLL CX, DX
	DECL DX
	VMOVD DX, X3
	VPBROADCASTD X3, Y3 // mask
	VPXOR Y4, Y4, Y4    // largest
	MOVQ CX, DX
	SHRQ $1, DX

group:
	VMOVDQU (SI), X0
	VINSERTI128 $1, (SI)(DX*1), Y0, Y0
	VPSHUFB Y1, Y0, Y0
	VPSRLVD Y2, Y0, Y0
	VPAND Y3, Y0, Y0
	VPMAXUD Y0, Y4, Y4
	VMOVDQU Y0, (DI)
	ADDQ CX, SI
	ADDQ $32, DI
	DECQ BX
	JNZ group

	VEXTRACTI128 $1, Y4, X0
	VPMAXUD X0, X4, X4
	VPSHUFD $0x4e, X4, X0
	VPMAXUD X0, X4, X4
	VPSHUFD $0xb1, X4, X0
	VPMAXUD X0, X4, X4
	VMOVD X4, AX
	MOVL AX, largest+40(FP)
	VZEROUPPER
	RET
