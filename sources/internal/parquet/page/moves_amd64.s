#include "go_asm.h"
#include "textflag.h"

#define SPREAD(value, x, y) MOVL value, AX; VMOVD AX, x; VPBROADCASTD x, y

#define SUM(y, x, to) \
	VEXTRACTI128 $1, y, X0; \
	VPADDD X0, x, x; \
	VPHADDD x, x, x; \
	VPHADDD x, x, x; \
	VMOVD x, to

// func markMoves(m *moves, n, safe int) (bytes, near int)
TEXT ·markMoves(SB), NOSPLIT, $0-40
	MOVQ m+0(FP), SI
	MOVQ n+8(FP), CX
	MOVQ safe+16(FP), DX
	SPREAD(DX, X8, Y8)
	SPREAD($const_careful, X9, Y9)
	SPREAD($~0xf8, X10, Y10)
	VPCMPEQD Y11, Y11, Y11
	VPXOR Y12, Y12, Y12
	VPXOR Y6, Y6, Y6 // bytes
	VPXOR Y7, Y7, Y7 // near

eight:
	VMOVDQU moves_sources(SI), Y0
	VMOVDQU moves_lengths(SI), Y1
	VPADDD Y1, Y6, Y6
	VPXOR Y11, Y0, Y2 // offsets
	VPAND Y10, Y2, Y3
	VPCMPEQD Y12, Y3, Y3
	VPSUBD Y3, Y7, Y7
	VPCMPGTD Y2, Y1, Y3
	VPCMPGTD Y8, Y2, Y2
	VPOR Y3, Y2, Y2
	VPAND Y9, Y0, Y0
	VPAND Y0, Y2, Y2
	VPOR Y2, Y1, Y1
	VMOVDQU Y1, moves_lengths(SI)
	ADDQ $32, SI
	SUBQ $8, CX
	JGT eight

	SUM(Y6, X6, AX)
	MOVQ AX, bytes+24(FP)
	SUM(Y7, X7, AX)
	MOVQ AX, near+32(FP)
	VZEROUPPER
	RET

// SI is the current move, DI the end of the output, R12 its start, and R8 one byte before
// the literals. A move's source AX is thus at 1(DI)(AX*1) or 1(R8)(AX*1). Lengths are loaded
// two moves ahead, since in many virtual machines a load waits for the places of earlier stores.
#define LOAD(i, length, ahead, longest, other) \
	MOVLQSX (moves_sources+4*i)(SI), AX; \
	MOVL (moves_lengths+4*i+8)(SI), ahead; \
	CMPL length, $longest; \
	JHI other

#define MOVE(i, length, ahead, other) \
	LOAD(i, length, ahead, 16, other); \
	MOVQ DI, CX; \
	TESTL AX, AX; \
	CMOVQPL R8, CX; \
	VMOVDQU 1(CX)(AX*1), X0; \
	VMOVDQU X0, (DI); \
	ADDQ length, DI

// A load stalls if its bytes were just stored in pieces. Going by words, all stores are
// whole words, and so are the loads of copies from whole words back. R10 is the
// word that DI points into, and R11 its value. This completes it, from 1(CX)(AX*1).
#define FIRST_WORD \
	MOVL DI, DX; \
	SUBL R10, DX; \
	MOVQ R8, CX; \
	SUBQ DX, CX; \
	TESTL AX, AX; \
	CMOVQMI R10, CX; \
	SHLL $3, DX; \
	SHLXQ DX, R14, DX; \
	ANDNQ R11, DX, R11; \
	ANDQ 1(CX)(AX*1), DX; \
	ORQ DX, R11; \
	MOVQ R11, (R10)

#define MOVE_WORDS(i, length, ahead, other) \
	LOAD(i, length, ahead, 9, other); \
	FIRST_WORD; \
	MOVQ 9(CX)(AX*1), CX; \
	MOVQ CX, 8(R10); \
	ADDQ length, DI; \
	MOVQ R10, DX; \
	MOVQ DI, R10; \
	ANDQ $-8, R10; \
	CMPQ DX, R10; \
	CMOVQNE CX, R11

// func makeMoves(m *moves, literals, dst *byte, at int, periods *[17]period, byWords bool) (valid bool)
TEXT ·makeMoves(SB), NOSPLIT, $0-49
	MOVQ m+0(FP), SI
	MOVQ dst+16(FP), R12
	MOVQ at+24(FP), DI
	ADDQ R12, DI
	MOVQ literals+8(FP), R8
	DECQ R8
	MOVBLZX byWords+40(FP), R13
	MOVQ $-1, R14

resume:
	TESTL R13, R13
	JNZ words
	MOVL moves_lengths(SI), BX
	MOVL (moves_lengths+4)(SI), R9
	PCALIGN $32

move:
	MOVE(0, BX, R15, other0)
	MOVE(1, R9, BX, other1)
	MOVE(2, R15, R9, other2)
	ADDQ $12, SI
	JMP move

words:
	MOVQ DI, R10
	ANDQ $-8, R10
	MOVQ (R10), R11

resumeWords:
	MOVL moves_lengths(SI), BX
	MOVL (moves_lengths+4)(SI), R9
	PCALIGN $32

moveWords:
	MOVE_WORDS(0, BX, R15, otherWords0)
	MOVE_WORDS(1, R9, BX, otherWords1)
	MOVE_WORDS(2, R15, R9, otherWords2)
	ADDQ $12, SI
	JMP moveWords

otherWords2:
	ADDQ $4, SI

otherWords1:
	ADDQ $4, SI

otherWords0:
	MOVL moves_lengths(SI), BX
	// Most often this is one word over and over.
	CMPL AX, $~8
	JNE longWords
	ANDL $(const_careful-1), BX
	FIRST_WORD
	VMOVQ R11, X0
	VPBROADCASTQ X0, Y0
	ADDQ BX, DI
	ADDQ $4, SI

sameWords:
	VMOVDQU Y0, (R10)
	VMOVDQU Y0, 32(R10)
	ADDQ $64, R10
	CMPQ R10, DI
	JCS sameWords
	MOVQ DI, R10
	ANDQ $-8, R10
	JMP resumeWords

longWords:
	CMPL BX, $64
	JHI other0
	FIRST_WORD
	LEAQ 1(CX)(AX*1), CX
	SUBQ R10, CX
	ADDQ BX, DI
	ADDQ $4, SI

nextWords:
	MOVQ 8(R10)(CX*1), AX
	MOVQ AX, 8(R10)
	MOVQ 16(R10)(CX*1), AX
	MOVQ AX, 16(R10)
	MOVQ 24(R10)(CX*1), AX
	MOVQ AX, 24(R10)
	MOVQ 32(R10)(CX*1), AX
	MOVQ AX, 32(R10)
	ADDQ $32, R10
	LEAQ 8(R10), AX
	CMPQ AX, DI
	JCS nextWords
	JMP words

other2:
	ADDQ $4, SI

other1:
	ADDQ $4, SI

other0:
	// This move goes from CX to DX, and up to DI.
	MOVL moves_lengths(SI), BX
	ADDQ $4, SI
	ANDL $(const_careful-1), BX
	JZ done
	MOVQ DI, DX
	ADDQ BX, DI
	LEAQ 1(R8)(AX*1), CX
	TESTL AX, AX
	JPL apart
	LEAQ 1(DX)(AX*1), CX
	CMPQ CX, R12
	JLT invalid
	NOTL AX
	CMPL AX, $16
	JLS repeat

apart:
	VMOVDQU (CX), X0
	VMOVDQU X0, (DX)
	VMOVDQU 16(CX), X0
	VMOVDQU X0, 16(DX)
	ADDQ $32, CX
	ADDQ $32, DX
	CMPQ DX, DI
	JCS apart
	JMP resume

repeat:
	TESTL AX, AX
	JZ invalid
	IMULL $period__size, AX
	ADDQ periods+32(FP), AX
	VMOVDQU (CX), X0
	VPSHUFB period_bytes(AX), X0, X0
	MOVQ period_step(AX), BX

again:
	VMOVDQU X0, (DX)
	ADDQ BX, DX
	CMPQ DX, DI
	JCS again
	JMP resume

done:
	MOVB $1, valid+48(FP)
	VZEROUPPER
	RET

invalid:
	MOVB $0, valid+48(FP)
	VZEROUPPER
	RET
