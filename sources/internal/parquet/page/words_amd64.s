#include "go_asm.h"
#include "textflag.h"
#include "rows_amd64.h"

HALVES(0, 0x7776757473727170, 0x7f7e7d7c7b7a7978) // each byte's place, for AHEAD
HALVES(1, 0x0000000300000002, 0x0000000500000004) // by a literal's tag: the bytes that it takes
HALVES(2, 0x0000201810080000, 0) // by those bytes: the bits of the literal,
HALVES(3, 0x00000105090d0011, 0) // the tag of a copy with a 1-byte offset that ends the word,
HALVES(4, 0x00000e12161a001e, 0) // that of one with a 2-byte offset,
HALVES(5, 0x0000050403020001, 0) // and the length of the literal, plus one
BYTES(6, 0x70)
BYTES(7, 0x80)
BYTES(8, 0x1f)
BYTES(9, 7)
BYTES(10, 2)
WORDS(11, 7)
BYTES(12, 3)
BYTES(13, 1)
BYTES(14, 8)
BYTES(15, 63)
BYTES(16, 56)
GLOBL rows<>(SB), RODATA|NOPTR, $544

// AHEAD prepares to look up to 16 bytes ahead of each place, and PICK does so, in a vector and in the one that
// starts 16 bytes later. A shuffle gives zero where the top bit of its index is set, as it is in one of the two.
#define AHEAD(bytes) VPADDB Y15, bytes, Y2; VPXOR Y14, Y2, Y3
#define PICK(near, far, to) \
	VMOVDQU near, to; \
	VMOVDQU far, Y0; \
	VPSHUFB Y2, to, to; \
	VPSHUFB Y3, Y0, Y0; \
	VPOR Y0, to, to

#define BEGIN \
	MOVQ s+0(FP), DI; \
	MOVQ src+8(FP), SI; \
	MOVQ n+16(FP), CX; \
	XORL AX, AX; \
	VMOVDQU ROW(0), Y15; \
	VMOVDQU ROW(7), Y14; \
	VMOVDQU ROW(1), Y13; \
	VMOVDQU ROW(2), Y12; \
	VMOVDQU ROW(11), Y9

// For each of 32 places, Y1 is the bytes that a short literal there takes, or zero. Y4 is the tag after
// them, and Y5 and Y6 are the two bytes after that.
#define FIND_COPIES \
	VMOVDQU (SI)(AX*1), Y1; \
	VPADDUSB ROW(6), Y1, Y1; \
	VPSHUFB Y1, Y13, Y1; \
	VPSHUFB Y1, Y12, Y0; \
	VMOVDQU Y0, survey_literalBits(DI)(AX*1); \
	AHEAD(Y1); \
	PICK((SI)(AX*1), 16(SI)(AX*1), Y4); \
	PICK(1(SI)(AX*1), 17(SI)(AX*1), Y5); \
	PICK(2(SI)(AX*1), 18(SI)(AX*1), Y6)

// Y7 and Y8 mark the copies with offsets of one byte and of two. This leaves the sizes in Y2, and the low
// and high bytes of the offsets in Y5 and Y6, which are zero where neither is marked.
#define MEASURE_COPIES \
	VPADDB ROW(10), Y1, Y2; \
	VPSUBB Y8, Y2, Y2; \
	VMOVDQU Y2, survey_sizes(DI)(AX*1); \
	VPSRLW $5, Y4, Y0; \
	VPAND ROW(9), Y0, Y0; \
	VPAND Y7, Y0, Y0; \
	VPAND Y8, Y6, Y6; \
	VPOR Y0, Y6, Y6; \
	VPOR Y7, Y8, Y0; \
	VPAND Y0, Y5, Y5

#define STORE_SOURCES \
	VPUNPCKLBW Y6, Y5, Y0; \
	VPUNPCKHBW Y6, Y5, Y1; \
	VPSUBW Y0, Y9, Y0; \
	VPSUBW Y1, Y9, Y1; \
	VINSERTI128 $1, X1, Y0, Y2; \
	VPERM2I128 $0x31, Y1, Y0, Y3; \
	VMOVDQU Y2, survey_sources(DI)(AX*2); \
	VMOVDQU Y3, (survey_sources+32)(DI)(AX*2)

// DOUBLE adds to each size that of the items which follow.
#define DOUBLE(loop, from, to) \
	XORL AX, AX; \
loop: \
	VMOVDQU from(DI)(AX*1), Y1; \
	AHEAD(Y1); \
	PICK(Y1, (from+16)(DI)(AX*1), Y4); \
	VPADDB Y1, Y4, Y4; \
	VMOVDQU Y4, to(DI)(AX*1); \
	ADDQ $32, AX; \
	CMPQ AX, CX; \
	JLT loop

// func surveyWords(s *survey, src *byte, n int)
TEXT ·surveyWords(SB), NOSPLIT, $0-24
	BEGIN
	VMOVDQU ROW(3), Y11
	VMOVDQU ROW(4), Y10
	PCALIGN $32

window:
	FIND_COPIES
	VPSHUFB Y1, Y11, Y7
	VPAND ROW(8), Y4, Y0
	VPCMPEQB Y0, Y7, Y7
	VPSHUFB Y1, Y10, Y8
	VPCMPEQB Y4, Y8, Y8
	MEASURE_COPIES
	STORE_SOURCES
	ADDQ $32, AX
	CMPQ AX, CX
	JLT window
	DOUBLE(twos, survey_sizes, survey_sizesOfTwo)
	DOUBLE(fours, survey_sizesOfTwo, survey_sizesOfFour)
	VZEROUPPER
	RET

// func surveyRuns(s *survey, src *byte, n int)
TEXT ·surveyRuns(SB), NOSPLIT, $0-24
	BEGIN
	VMOVDQU ROW(5), Y11
	VPXOR Y10, Y10, Y10
	PCALIGN $32

window:
	FIND_COPIES
	VPAND ROW(12), Y4, Y0
	VPCMPEQB ROW(13), Y0, Y7
	VPCMPEQB ROW(10), Y0, Y8
	MEASURE_COPIES

	// Y4 becomes the item's length.
	VPSRLW $2, Y4, Y4
	VPAND ROW(9), Y4, Y0
	VPADDB ROW(12), Y0, Y0
	VPAND ROW(15), Y4, Y4
	VPBLENDVB Y7, Y0, Y4, Y4
	VPSHUFB Y1, Y11, Y0
	VPADDB Y0, Y4, Y4
	VMOVDQU Y4, survey_lengths(DI)(AX*1)

	// Y0 marks the copies from one word back. Only they may make more than a word.
	VPXOR ROW(14), Y5, Y0
	VPOR Y6, Y0, Y0
	VPCMPEQB Y10, Y0, Y0
	VPCMPEQB Y10, Y1, Y1
	VPAND Y0, Y1, Y1
	VPAND Y4, Y1, Y3
	VMOVDQU Y3, survey_runLengths(DI)(AX*1)
	VPAND Y2, Y1, Y3
	VMOVDQU Y3, survey_runSizes(DI)(AX*1)
	VPAND ROW(16), Y0, Y0
	VPADDB ROW(14), Y0, Y0
	VPCMPGTB Y0, Y4, Y0
	VPANDN Y5, Y0, Y5
	VPANDN Y6, Y0, Y6
	STORE_SOURCES
	ADDQ $32, AX
	CMPQ AX, CX
	JLT window
	VMOVDQU Y10, survey_runLengths(DI)(AX*1)
	VMOVDQU Y10, survey_runSizes(DI)(AX*1)
	XORL AX, AX

join:
	// An item of one word takes in the run that follows it.
	VMOVDQU survey_sizes(DI)(AX*1), Y1
	AHEAD(Y1)
	PICK(survey_runLengths(DI)(AX*1), (survey_runLengths+16)(DI)(AX*1), Y4)
	PICK(survey_runSizes(DI)(AX*1), (survey_runSizes+16)(DI)(AX*1), Y5)
	VMOVDQU survey_lengths(DI)(AX*1), Y6
	VPCMPEQB ROW(14), Y6, Y0
	VPAND Y0, Y4, Y4
	VPAND Y0, Y5, Y5
	VPADDB Y4, Y6, Y6
	VPADDB Y5, Y1, Y1
	VMOVDQU Y6, survey_lengths(DI)(AX*1)
	VMOVDQU Y1, survey_sizes(DI)(AX*1)
	ADDQ $32, AX
	CMPQ AX, CX
	JLT join
	VZEROUPPER
	RET

// WORD makes the item at a place, as word i from DI on.
#define WORD(i, place, stop) \
	MOVWLZX survey_sources(BX)(place*2), CX; \
	CMPL CX, R9; \
	JCS stop; \
	MOVBLZX survey_literalBits(BX)(place*1), DX; \
	SHLXQ DX, R10, R11; \
	BZHIQ DX, 1(SI)(place*1), DX; \
	ANDQ (8*i-const_sourceBias)(DI)(CX*1), R11; \
	ORQ DX, R11; \
	MOVQ R11, (8*i)(DI)

// func makeWords(s *survey, src *byte, place, n int, dst *byte, at, limit int, hasRuns bool) (end, used, odd int)
TEXT ·makeWords(SB), NOSPLIT, $0-88
	// BX is the survey, SI the input, and AX the place of the next item. The output starts
	// at R13, ends at DI, and stops at R8. R14 counts odd items.
	MOVQ s+0(FP), BX
	MOVQ src+8(FP), SI
	MOVQ dst+32(FP), R13
	MOVQ at+40(FP), DI
	MOVQ limit+48(FP), R8
	ADDQ R13, DI
	ADDQ R13, R8
	MOVQ place+16(FP), AX
	XORL R14, R14
	MOVQ $-1, R10

resume:
	CMPQ DI, R8
	JCC done

	// R9 is the least source that lies in the output.
	LEAQ const_sourceBias(R13), R9
	SUBQ DI, R9
	MOVL $8, CX
	CMPQ R9, CX
	CMOVQLT CX, R9
	CMPB hasRuns+56(FP), $0
	JNE run
	PCALIGN $32

four:
	MOVBLZX survey_sizesOfTwo(BX)(AX*1), R15
	MOVBLZX survey_sizes(BX)(AX*1), R12
	ADDL AX, R15
	ADDL AX, R12
	WORD(0, AX, odd)
	MOVBLZX survey_sizesOfFour(BX)(AX*1), CX
	ADDL CX, AX
	WORD(1, R12, made1)
	MOVBLZX survey_sizes(BX)(R15*1), R12
	ADDL R15, R12
	WORD(2, R15, made2)
	WORD(3, R12, made3)
	ADDQ $32, DI
	CMPQ DI, R8
	JCS four
	JMP done
	PCALIGN $32

run:
	MOVWLZX survey_sources(BX)(AX*2), CX
	CMPL CX, R9
	JCS odd
	MOVBLZX survey_sizes(BX)(AX*1), R12
	MOVBLZX survey_lengths(BX)(AX*1), R11
	MOVBLZX survey_literalBits(BX)(AX*1), DX
	SHLXQ DX, R10, R15
	BZHIQ DX, 1(SI)(AX*1), DX
	ANDQ (-const_sourceBias)(DI)(CX*1), R15
	ORQ DX, R15
	VMOVQ R15, X0
	VPBROADCASTQ X0, Y0
	MOVQ R15, (DI) // The next item most often loads this word, and gets it sooner from such a store.
	VMOVDQU Y0, 8(DI)
	VMOVDQU Y0, 40(DI)
	ADDL R12, AX
	ADDQ R11, DI
	CMPQ DI, R8
	JCS run
	JMP done

made3:
	MOVL R12, AX
	ADDQ $24, DI
	JMP odd

made2:
	MOVL R15, AX
	ADDQ $16, DI
	JMP odd

made1:
	MOVL R12, AX
	ADDQ $8, DI

odd:
	// Any other literal of up to 16 bytes, and then any copy from a word back or more.
	CMPQ AX, n+24(FP)
	JCC done
	INCL R14
	MOVBLZX (SI)(AX*1), CX
	TESTL $0xc3, CX
	JNZ copy
	SHRL $2, CX
	VMOVDQU 1(SI)(AX*1), X0
	VMOVDQU X0, (DI)
	LEAQ 1(DI)(CX*1), DI
	LEAL 2(AX)(CX*1), AX
	MOVBLZX (SI)(AX*1), CX

copy:
	// DX is the offset, R11 the length, and CX the bytes that the element takes, less one.
	MOVWLZX 1(SI)(AX*1), DX
	RORXL $5, CX, R12
	MOVBLZX R12, R12
	SHLL $8, R12
	MOVB DX, R12
	MOVL CX, R11
	SHRL $2, R11
	MOVL R11, R15
	ANDL $7, R15
	ADDL $3, R15
	ANDL $3, CX
	JZ done
	CMPL CX, $2
	JHI done
	CMOVLNE R12, DX
	CMOVLNE R15, R11
	CMPL DX, $8
	JCS done
	MOVQ DI, R12
	SUBQ DX, R12
	CMPQ R12, R13
	JLT done
	LEAL 1(AX)(CX*1), AX
	MOVQ DI, CX
	LEAQ 1(DI)(R11*1), DI

bytes:
	MOVQ (R12), DX
	MOVQ DX, (CX)
	MOVQ 8(R12), DX
	MOVQ DX, 8(CX)
	ADDQ $16, R12
	ADDQ $16, CX
	CMPQ CX, DI
	JCS bytes
	JMP resume

done:
	SUBQ R13, DI
	MOVQ DI, end+64(FP)
	MOVQ AX, used+72(FP)
	MOVQ R14, odd+80(FP)
	VZEROUPPER
	RET
