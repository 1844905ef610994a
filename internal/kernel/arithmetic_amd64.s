#include "textflag.h"

// The loops take four rows a turn, from row AX up to row CX. Y14 is zero, and Y12 and Y13 gather results.
#define BEGIN \
	XORQ  AX, AX        \
	VPXOR Y12, Y12, Y12 \
	VPXOR Y13, Y13, Y13 \
	VPXOR Y14, Y14, Y14

#define NEXT \
	ADDQ $4, AX \
	CMPQ AX, CX

// BOUND ors the magnitudes of x into bound.
#define BOUND(x, bound) \
	VPCMPGTQ x, Y14, Y4 \
	VPXOR    x, Y4, Y4  \
	VPOR     Y4, bound, bound

// MULTIPLY leaves in Y0 the low 64 bits of Y0*Y1, given Y1's high halves in Y3.
#define MULTIPLY \
	VPSRLQ   $32, Y0, Y2 \
	VPMULUDQ Y1, Y2, Y2  \
	VPMULUDQ Y3, Y0, Y5  \
	VPMULUDQ Y1, Y0, Y0  \
	VPADDQ   Y5, Y2, Y2  \
	VPSLLQ   $32, Y2, Y2 \
	VPADDQ   Y2, Y0, Y0

// FOLD combines the four lanes of y, whose low half is x, into DX.
#define FOLD(op, y, x) \
	VEXTRACTI128 $1, y, X0     \
	op           x, X0, X0     \
	VPSHUFD      $0x4e, X0, X1 \
	op           X1, X0, X0    \
	VMOVQ        X0, DX

// func addAVX2(out, a, b *int64, n int, negate int64) (bound uint64)
TEXT ·addAVX2(SB), NOSPLIT, $0-48
	MOVQ         out+0(FP), DI
	MOVQ         a+8(FP), SI
	MOVQ         b+16(FP), BX
	MOVQ         n+24(FP), CX
	VPBROADCASTQ negate+32(FP), Y8
	BEGIN

loop:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU (BX)(AX*8), Y1
	BOUND(Y0, Y12)
	BOUND(Y1, Y12)
	VPXOR   Y8, Y1, Y1
	VPSUBQ  Y8, Y0, Y0
	VPADDQ  Y1, Y0, Y0
	VMOVDQU Y0, (DI)(AX*8)
	NEXT
	JL      loop

	FOLD(VPOR, Y12, X12)
	MOVQ DX, bound+40(FP)
	VZEROUPPER
	RET

// func multiplyAVX2(out, a, b *int64, n int) (aBound, bBound uint64)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), BX
	MOVQ n+24(FP), CX
	BEGIN

loop:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU (BX)(AX*8), Y1
	BOUND(Y0, Y12)
	BOUND(Y1, Y13)
	VPSRLQ  $32, Y1, Y3
	MULTIPLY
	VMOVDQU Y0, (DI)(AX*8)
	NEXT
	JL      loop

	FOLD(VPOR, Y12, X12)
	MOVQ DX, aBound+32(FP)
	FOLD(VPOR, Y13, X13)
	MOVQ DX, bBound+40(FP)
	VZEROUPPER
	RET

// func affineAVX2(out, a *int64, n int, factor, offset int64) (bound uint64)
TEXT ·affineAVX2(SB), NOSPLIT, $0-48
	MOVQ         out+0(FP), DI
	MOVQ         a+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ factor+24(FP), Y1
	VPBROADCASTQ offset+32(FP), Y8
	VPSRLQ       $32, Y1, Y3
	BEGIN

loop:
	VMOVDQU (SI)(AX*8), Y0
	BOUND(Y0, Y12)
	MULTIPLY
	VPADDQ  Y8, Y0, Y0
	VMOVDQU Y0, (DI)(AX*8)
	NEXT
	JL      loop

	FOLD(VPOR, Y12, X12)
	MOVQ DX, bound+40(FP)
	VZEROUPPER
	RET

// func sumAVX2(values *int64, n int) (wrapped, highs int64)
TEXT ·sumAVX2(SB), NOSPLIT, $0-32
	MOVQ values+0(FP), SI
	MOVQ n+8(FP), CX
	BEGIN

loop:
	VMOVDQU (SI)(AX*8), Y0
	VPADDQ  Y0, Y12, Y12

	// There is no arithmetic shift of 64 bits, so the signs are blended in.
	VPSRAD   $31, Y0, Y1
	VPSRLQ   $32, Y0, Y0
	VPBLENDD $0xaa, Y1, Y0, Y0
	VPADDQ   Y0, Y13, Y13
	NEXT
	JL       loop

	FOLD(VPADDQ, Y12, X12)
	MOVQ DX, wrapped+16(FP)
	FOLD(VPADDQ, Y13, X13)
	MOVQ DX, highs+24(FP)
	VZEROUPPER
	RET
