#include "textflag.h"

// func gatherWordAVX2(from *uint64, lastRow int, rows *int32, n int) (word uint64)
TEXT ·gatherWordAVX2(SB), NOSPLIT, $0-40
	MOVQ         from+0(FP), BX
	MOVQ         lastRow+8(FP), DX
	MOVQ         rows+16(FP), SI
	MOVQ         n+24(FP), CX
	VMOVQ        DX, X9
	VPBROADCASTD X9, Y9
	VPCMPEQD     Y11, Y11, Y11
	VPSRLD       $27, Y11, Y13
	XORQ         AX, AX

	// Each turn fetches the 32 bits around eight rows, the last rows first, and moves each row's bit to the sign.
loop:
	VPMINUD    -32(SI)(CX*4), Y9, Y2
	VPSRLD     $5, Y2, Y3
	VMOVDQA    Y11, Y4
	VPXOR      Y5, Y5, Y5
	VPGATHERDD Y4, (BX)(Y3*4), Y5
	VPANDN     Y13, Y2, Y2
	VPSLLVD    Y2, Y5, Y5
	VMOVMSKPS  Y5, DX
	SHLQ       $8, AX
	ORQ        DX, AX
	SUBQ       $8, CX
	JG         loop
	VZEROUPPER
	MOVQ       AX, word+32(FP)
	RET
