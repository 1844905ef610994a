#include "textflag.h"

// The spreads go down from the row CX to the row R9, eight rows a turn. The values that are left end at AX, which is
// never above CX, so a load reaches no further than the store of its turn.
#define BEGIN \
	MOVQ values+0(FP), DI \
	MOVQ valid+8(FP), SI  \
	MOVQ first+16(FP), R9 \
	MOVQ end+24(FP), CX   \
	MOVQ from+32(FP), AX

// SPREAD stores at to the values of size bytes whose bits are set in mask, and Y3 in the other lanes.
#define SPREAD(mask, size, to) \
	POPCNTL   mask, BX               \
	SUBQ      BX, AX                 \
	VPMOVSXBD (R8)(mask*8), Y0       \
	VPERMD    (DI)(AX*size), Y0, Y1  \
	VBLENDVPS Y0, Y3, Y1, Y1         \
	VMOVDQU   Y1, to

// NEXT steps down, and leaves the turn's bits in DX.
#define NEXT \
	SUBQ    $8, CX \
	MOVQ    CX, DX \
	SHRQ    $3, DX \
	MOVBLZX (SI)(DX*1), DX

// func spread32AVX2(values unsafe.Pointer, valid *uint64, first, end, from int, null uint32, lanes *[8]int8) (left int)
TEXT ·spread32AVX2(SB), NOSPLIT, $0-64
	BEGIN
	MOVL         null+40(FP), DX
	VMOVD        DX, X3
	VPBROADCASTD X3, Y3
	MOVQ         lanes+48(FP), R8

loop:
	NEXT
	SPREAD(DX, 4, (DI)(CX*4))
	CMPQ CX, R9
	JG   loop
	VZEROUPPER
	MOVQ AX, left+56(FP)
	RET

// func spread64AVX2(values unsafe.Pointer, valid *uint64, first, end, from int, lanes *[8]int8) (left int)
TEXT ·spread64AVX2(SB), NOSPLIT, $0-56
	BEGIN
	VPXOR Y3, Y3, Y3
	MOVQ  lanes+40(FP), R8

loop:
	NEXT
	MOVL DX, R10
	SHRL $4, R10
	ANDL $15, DX
	SPREAD(R10, 8, 32(DI)(CX*8))
	SPREAD(DX, 8, (DI)(CX*8))
	CMPQ CX, R9
	JG   loop
	VZEROUPPER
	MOVQ AX, left+48(FP)
	RET

// func widenAVX2(to *int64, from *int32, n int)
TEXT ·widenAVX2(SB), NOSPLIT, $0-24
	MOVQ to+0(FP), DI
	MOVQ from+8(FP), SI
	MOVQ n+16(FP), CX

loop:
	VPMOVSXDQ (SI), Y0
	VPMOVSXDQ 16(SI), Y1
	VMOVDQU   Y0, (DI)
	VMOVDQU   Y1, 32(DI)
	ADDQ      $32, SI
	ADDQ      $64, DI
	SUBQ      $8, CX
	JG        loop
	VZEROUPPER
	RET
