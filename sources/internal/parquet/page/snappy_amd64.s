#include "go_asm.h"
#include "textflag.h"
#include "rows_amd64.h"

// Where a tag is depends on all tags before it. So for each half of a window this works out
// where the next tag would be if any of its 16 bytes were one, and from that where the
// second, fourth and eighth would be. Eight tags always leave the half. Then a few shuffles
// lead from the first tag to all the others, each in a 16-bit lane.
//
// Places are kept plus BIAS. Those beyond the half thus have their top bit set, for which
// a shuffle gives zero, and the greater of the old place and the new one is right.

#define BIAS 0x70

HALVES(0, 0x7877767574737271, 0x807f7e7d7c7b7a79) // each byte's place, plus one
HALVES(1, 0x0000808000008080, 0x0000808000008080) // the lanes that do not go on by one tag,
HALVES(2, 0x0000000080808080, 0x0000000080808080) // by two,
HALVES(3, 0x8080808080808080, 0x0000000000000000) // and by four
BYTES(4, 1)
BYTES(5, 3)
BYTES(6, 4)
BYTES(7, 7)
BYTES(8, 16)
BYTES(9, 59)
BYTES(10, 63)
BYTES(11, BIAS)
WORDS(12, 0x8000)
WORDS(13, 0x0080)
WORDS(14, const_windowBytes)
// What turns a lane of Y5 into the place of a literal's bytes in the first window.
DATA rows<>+480(SB)/8, $((0x8001-BIAS)*0x0001000100010001)
DATA rows<>+488(SB)/8, $((0x8001-BIAS)*0x0001000100010001)
DATA rows<>+496(SB)/8, $((0x8011-BIAS)*0x0001000100010001)
DATA rows<>+504(SB)/8, $((0x8011-BIAS)*0x0001000100010001)
GLOBL rows<>(SB), RODATA|NOPTR, $512

#define FOLLOW(table, from, to, spare) VPSHUFB from, table, spare; VPMAXUB spare, from, to
#define FOLLOW_SOME(table, lanes) VPOR ROW(lanes), Y4, Y0; VPSHUFB Y0, table, Y0; VPMAXUB Y0, Y4, Y4

// The lanes of up to 64 windows wait on the stack until they are packed. Where stores may not be
// passed by loads, as in many virtual machines, packing at once would hold up the next window.
#define LENGTHS 0
#define SOURCES 32
#define COPIES 64
#define FOUND 96
#define LANES 128

// STORE widens the 16-bit lanes of low by those of high, and lists the two halves at DI and at DX.
#define STORE(low, high, array) \
	VPUNPCKLWD high, low, Y0; \
	VPUNPCKHWD high, low, Y1; \
	VMOVDQU X0, array(DI); \
	VMOVDQU X1, (array+16)(DI); \
	VEXTRACTI128 $1, Y0, array(DX); \
	VEXTRACTI128 $1, Y1, (array+16)(DX)

// func listSnappy(m *moves, src *byte, windows int) (n, used int)
TEXT ·listSnappy(SB), 0, $8224-40
	MOVQ m+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ windows+16(FP), CX
	LEAQ 31(SP), BX
	ANDQ $-32, BX
	MOVQ BX, R8
	VMOVDQU ROW(11), X14 // the window's first tag, in every byte
	VMOVDQU ROW(15), Y13
	VPXOR Y15, Y15, Y15
	PCALIGN $32

window:
	// As if each byte were a tag: Y9 literals, Y10 copies with a 1-byte offset, Y11 lengths,
	// Y12 what is left to the caller, Y1 the next tag.
	VMOVDQU (SI), Y8
	VPAND ROW(5), Y8, Y0
	VPSRLW $2, Y8, Y2
	VPAND ROW(10), Y2, Y2
	VPCMPEQB Y15, Y0, Y9
	VPCMPEQB ROW(4), Y0, Y10
	VPCMPEQB ROW(5), Y0, Y12
	VPCMPGTB ROW(9), Y2, Y3
	VPAND Y9, Y3, Y3
	VPOR Y3, Y12, Y12
	VPADDB ROW(4), Y2, Y11
	VPADDB ROW(0), Y0, Y1
	VPAND Y9, Y11, Y3
	VPADDB Y3, Y1, Y1
	VPAND ROW(7), Y2, Y2
	VPADDB ROW(6), Y2, Y2
	VPBLENDVB Y10, Y2, Y11, Y11

	// Y4: the place of each lane's tag. X7: the next window's first tag.
	FOLLOW(Y1, Y1, Y2, Y0)
	FOLLOW(Y2, Y2, Y3, Y0)
	FOLLOW(Y3, Y3, Y5, Y0)
	VEXTRACTI128 $1, Y5, X6
	FOLLOW(X5, X14, X7, X0)
	VPSUBB ROW(8), X7, X7
	VINSERTI128 $1, X7, Y14, Y4
	FOLLOW(X6, X7, X7, X0)
	FOLLOW_SOME(Y1, 1)
	FOLLOW_SOME(Y2, 2)
	FOLLOW_SOME(Y3, 3)
	VPSHUFB Y4, Y12, Y12
	VPMOVMSKB Y12, AX
	TESTL AX, AX
	JNZ pack
	VPSUBB ROW(8), X7, X14

	VPMOVMSKB Y4, AX
	NOTL AX
	MOVL AX, FOUND(BX)

	// Y5 and Y6 pick a lane's low and high byte.
	VPSRLW $8, Y4, Y5
	VPOR ROW(12), Y5, Y5
	VPOR ROW(13), Y4, Y6
	VPSHUFB Y5, Y11, Y11
	VMOVDQU Y11, LENGTHS(BX)

	VPSRLW $5, Y8, Y8
	VPAND ROW(7), Y8, Y8
	VMOVDQU 2(SI), Y2
	VPBLENDVB Y10, Y8, Y2, Y2
	VPSHUFB Y6, Y2, Y2
	VMOVDQU 1(SI), Y3
	VPSHUFB Y5, Y3, Y3
	VPOR Y3, Y2, Y2     // offsets
	VPSHUFB Y4, Y9, Y9
	VPCMPEQW Y15, Y9, Y9 // copies
	VPADDW Y13, Y5, Y5
	VPBLENDVB Y9, Y2, Y5, Y2
	VPXOR Y9, Y2, Y2
	VMOVDQU Y2, SOURCES(BX)
	VMOVDQU Y9, COPIES(BX)

	VPADDW ROW(14), Y13, Y13
	ADDQ $LANES, BX
	ADDQ $const_windowBytes, SI
	DECQ CX
	JNZ window

pack:
	// A tag sets two bits of FOUND, and takes four bytes in each array.
	CMPQ R8, BX
	JEQ done
	MOVL FOUND(R8), AX
	VMOVDQU LENGTHS(R8), Y2
	VMOVDQU SOURCES(R8), Y3
	VMOVDQU COPIES(R8), Y4
	MOVWLZX AX, DX
	POPCNTL DX, DX
	POPCNTL AX, AX
	LEAQ (DI)(DX*2), DX
	STORE(Y2, Y15, moves_lengths)
	STORE(Y3, Y4, moves_sources)
	LEAQ (DI)(AX*2), DI
	ADDQ $LANES, R8
	JMP pack

done:
	SUBQ m+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, n+24(FP)
	VMOVD X14, AX
	MOVBLZX AX, AX
	LEAQ -BIAS(SI)(AX*1), SI
	SUBQ src+8(FP), SI
	MOVQ SI, used+32(FP)
	VZEROUPPER
	RET
