#include "go_asm.h"
#include "textflag.h"

// A plain Snappy decoder waits for each tag to learn where the next one is, and
// mispredicts its kind. This one works in rounds of two passes. The first finds
// all tags in 64 bytes of input at once, and turns them into records. The second
// runs through the records, and moves 16 bytes for each, without a branch on its kind.
//
// A record is one entry in each of two arrays of 16-bit words on the stack:
//   SOURCES  65536 - offset for a copy; a literal's place in the round's input
//   LENGTHS  the length, plus LITERAL, plus SPECIAL if a 16-byte move may not do
// A SPECIAL record of length zero ends the round.
//
// Sorted keys compress to copies from a few bytes back, and a load of bytes that were
// just stored in pieces stalls. So a round with many such near copies keeps its last
// 64 bytes of output in a register instead, and shuffles it once for each record:
//   SHUFFLES  where that shuffle lies in snappyTables.slide

#define WINDOWS 32
#define SOURCES 0
#define LENGTHS 2176
#define SHUFFLES 4352
#define LITERAL 0x0100
#define SPECIAL 0x8000

// A window of 64 bytes gives at most this much output, and is read this far.
#define WINDOW_OUTPUT 1472
#define WINDOW_REACH 192

#define BYTES(value, reg) MOVL $(value), AX; VPBROADCASTB AX, reg
#define WORDS(value, reg) MOVL $(value), AX; VPBROADCASTW AX, reg

// HOP moves the lanes whose number has a bit set on by that many tags.
#define HOP(bit, table) \
	KMOVQ (snappyTables_hop+8*bit)(R15), K1; \
	VPERMB table, Z9, K1, Z9

#define MOVE(i, special) \
	MOVWLZX (SOURCES+2*i)(R9), AX; \
	MOVBLZX (LENGTHS+2*i)(R9), BX; \
	CMPB (LENGTHS+2*i+1)(R9), DX; \
	JLT special; \
	MOVQ DI, CX; \
	CMOVQNE R8, CX; \
	VMOVDQU -65536(CX)(AX*1), X0; \
	VMOVDQU X0, (DI); \
	ADDQ BX, DI

#define SLIDE(i, special, old, new) \
	MOVWLZX (SOURCES+2*i)(R9), AX; \
	MOVBLZX (LENGTHS+2*i)(R9), BX; \
	MOVWLZX (SHUFFLES+2*i)(R9), R10; \
	CMPB (LENGTHS+2*i+1)(R9), DX; \
	JLT special; \
	MOVQ DI, CX; \
	CMOVQNE R8, CX; \
	VMOVDQU8 snappyTables_slide(R15)(R10*1), Z0; \
	VPMOVB2M Z0, K1; \
	VPERMB -65536(CX)(AX*1), Z0, new; \
	VPERMB old, Z0, K1, new; \
	ADDQ BX, DI; \
	VMOVDQU8 new, -64(DI)

// func snappyAVX512(dst []byte, at, goal int, src []byte, tables *snappyTables) (end, used int)
TEXT ·snappyAVX512(SB), 0, $6528-88
	MOVQ dst_base+0(FP), R12
	MOVQ at+24(FP), DI
	ADDQ R12, DI
	MOVQ src_base+40(FP), SI
	MOVQ tables+64(FP), R15

	VMOVDQU8 (snappyTables_period+64*64)(R15), Z16 // 0, 1, ... 63
	BYTES(1, Z17)
	VPADDB Z17, Z16, Z18
	VPADDB Z17, Z18, Z19
	BYTES(3, Z20)
	BYTES(63, Z21)
	BYTES(64, Z22)
	WORDS(0xff, Z23)
	WORDS(1, Z24)
	WORDS(3, Z25)
	WORDS(7, Z26)
	WORDS(4, Z27)
	WORDS(16, Z28)
	WORDS(60, Z29)
	WORDS(LITERAL, Z30)
	WORDS(SPECIAL, Z31)
	WORDS(64, Z17)

round:
	// R13 and R14 keep where the round began. R11 counts the windows that there is room for.
	MOVQ DI, R13
	MOVQ SI, R14
	MOVQ DI, BX
	SUBQ R12, BX
	CMPQ BX, goal+32(FP)
	JGE done
	MOVQ dst_len+8(FP), AX
	SUBQ BX, AX
	SUBQ $128, AX
	JLE done
	XORL DX, DX
	MOVL $WINDOW_OUTPUT, CX
	DIVQ CX
	MOVQ src_base+40(FP), R11
	ADDQ src_len+48(FP), R11
	SUBQ SI, R11
	SUBQ $(WINDOW_REACH-64), R11
	SARQ $6, R11
	CMPQ AX, R11
	CMOVQLT AX, R11
	MOVL $WINDOWS, AX
	CMPQ AX, R11
	CMOVQLT AX, R11
	TESTQ R11, R11
	JLE done

	MOVL $65535, AX
	CMPQ BX, AX
	CMOVQLT BX, AX
	VPBROADCASTW AX, Z14 // offsets up to this are surely within the output
	VMOVDQA64 Z24, Z13   // the window's place in the round, plus one
	VPXORD Z9, Z9, Z9    // where the window's first tag is, in every byte
	MOVQ SP, R9
	LEAQ 65536(SI), R8
	XORL R10, R10        // counts near copies

window:
	// Z3: where the next tag would be if a byte were a tag. Z4: the same, but the last tag stays put.
	VMOVDQU8 (SI), Z0
	VPANDD Z20, Z0, Z1
	VPSRLW $2, Z0, Z2
	VPANDD Z21, Z2, Z2
	VPTESTNMB Z20, Z0, K1
	VPADDB Z18, Z1, Z3
	VPADDB Z19, Z2, K1, Z3
	VPCMPUB $1, Z22, Z3, K1
	VPBLENDMB Z3, Z16, K1, Z4

	// Z9: lane k gets the place of tag k, by hops of 1, 2, 4, 8 and 16 tags.
	VPERMB Z4, Z4, Z5
	VPERMB Z5, Z5, Z6
	VPERMB Z6, Z6, Z7
	VPERMB Z7, Z7, Z8
	HOP(0, Z4)
	HOP(1, Z5)
	HOP(2, Z6)
	HOP(3, Z7)
	HOP(4, Z8)
	VMOVDQA64 Z9, Z10
	VPERMB Z10, Z21, Z11 // the last tag's place
	VPERMB Z3, Z11, Z9
	VPSUBB Z22, Z9, Z9
	VPCMPW $4, Z10, Z11, K7
	KMOVD K7, CX
	POPCNTL CX, CX       // one less than the number of tags

	// Z1: tags. Z2: offsets. Z4: lengths. K2: literals.
	VPERMB Z0, Z10, Z1
	VPANDD Z23, Z1, Z1
	VPERMB 1(SI), Z10, Z2
	KMOVQ snappyTables_odd(R15), K1
	VPERMB 2(SI), Z10, K1, Z2
	VPTESTNMW Z25, Z1, K2
	VPTESTMW Z24, Z1, K3
	VPSRLW $2, Z1, Z5
	VPADDW Z24, Z5, Z4
	VPANDD Z26, Z5, Z5
	VPADDW Z27, Z5, K3, Z4
	VPSLLW $3, Z1, Z5
	VPTERNLOGD $0xd8, Z23, Z2, Z5 // the tag's top three bits above the next byte
	VMOVDQU16 Z5, K3, Z2
	VMOVDQU16 Z14, K2, Z2
	VPCMPUW $2, Z17, Z2, K7, K7
	KMOVD K7, AX
	POPCNTL AX, AX
	ADDL AX, R10

	// Special: longer than 16 bytes, or than its offset, or with an offset that may be too far.
	VPMINUW Z28, Z2, Z5
	VPCMPUW $6, Z5, Z4, K4
	VPCMPUW $6, Z14, Z2, K5
	KORD K4, K5, K4

	// Left to the caller: literals with a separate length, and copies with a 4-byte offset.
	VPCMPUW $6, Z29, Z4, K2, K5
	VPSRLW $1, Z1, Z1
	VPTESTMW Z24, Z1, K3, K6

	VPXORD Z5, Z5, Z5
	VPSUBW Z2, Z5, Z2
	VPANDD Z23, Z10, Z10
	VPADDW Z13, Z10, K2, Z2
	VPADDW Z30, Z4, K2, Z4
	VPADDW Z31, Z4, K4, Z4
	VMOVDQU16 Z2, SOURCES(R9)
	VMOVDQU16 Z4, LENGTHS(R9)
	KORTESTD K5, K6
	JNZ stop

	LEAQ 2(R9)(CX*2), R9
	VPADDW Z17, Z13, Z13
	ADDQ $64, SI
	DECQ R11
	JNZ window

	VMOVD X9, AX
	MOVBLZX AX, AX
	ADDQ AX, SI
	JMP moves

stop:
	// R11 is not zero, which ends the call after this round.
	KORD K5, K6, K5
	KMOVD K5, CX
	BSFL CX, CX
	LEAQ (R9)(CX*2), R9
	VPBROADCASTW CX, Z0
	VPERMW Z10, Z0, Z0
	VMOVD X0, AX
	MOVBLZX AX, AX
	ADDQ AX, SI

moves:
	// Slide if a quarter of the tags are near copies, and there is output to slide.
	XORL DX, DX
	MOVQ R9, AX
	SUBQ SP, AX
	SHRQ $3, AX
	CMPQ R10, AX
	JLE far
	LEAQ 64(R12), AX
	CMPQ DI, AX
	JGT near

far:
	MOVW $SPECIAL, LENGTHS(R9)
	MOVQ SP, R9
	PCALIGN $32

move:
	MOVE(0, special0)
	MOVE(1, special1)
	MOVE(2, special2)
	MOVE(3, special3)
	ADDQ $8, R9
	JMP move

special3:
	ADDQ $2, R9

special2:
	ADDQ $2, R9

special1:
	ADDQ $2, R9

special0:
	TESTL BX, BX
	JZ moved
	ADDQ $2, R9
	TESTB $1, (LENGTHS-1)(R9)
	JZ copy
	VMOVDQU8 -65536(R8)(AX*1), Z0
	VMOVDQU8 Z0, (DI)
	ADDQ BX, DI
	JMP move

copy:
	LEAQ -65536(DI)(AX*1), CX
	CMPQ CX, R12
	JLT invalid
	NEGW AX
	JZ invalid
	MOVL $64, R10
	CMPL AX, R10
	CMOVLGT R10, AX
	SHLL $6, AX
	VMOVDQU8 snappyTables_period(R15)(AX*1), Z1
	VPERMB (CX), Z1, Z0
	VMOVDQU8 Z0, (DI)
	ADDQ BX, DI
	JMP move

near:
	// Near copies load nothing of use, so they pass for literals. Only doubtful offsets stay special.
	MOVQ SP, CX

rewrite:
	VMOVDQU16 SOURCES(CX), Z2
	VMOVDQU16 LENGTHS(CX), Z4
	VPTESTNMW Z30, Z4, K1         // copies
	VPTERNLOGD $0x55, Z2, Z2, Z1  // offset - 1
	VPCMPUW $1, Z17, Z1, K1, K2   // near ones
	VPCMPUW $5, Z14, Z1, K1, K3   // doubtful ones
	VPANDD Z23, Z4, Z5
	VPADDW Z24, Z1, Z1
	VPSLLW.Z $7, Z1, K2, Z1
	VPADDW Z5, Z1, Z1
	VPANDND Z4, Z31, Z4
	VPADDW Z30, Z4, K2, Z4
	VPADDW Z31, Z4, K3, Z4
	VPSUBW Z2, Z2, K2, Z2
	VMOVDQU16 Z2, SOURCES(CX)
	VMOVDQU16 Z4, LENGTHS(CX)
	VMOVDQU16 Z1, SHUFFLES(CX)
	ADDQ $64, CX
	CMPQ CX, R9
	JLT rewrite

	MOVW $SPECIAL, LENGTHS(R9)
	MOVQ SP, R9

reload:
	VMOVDQU8 -64(DI), Z1
	PCALIGN $32

slide:
	SLIDE(0, doubt0, Z1, Z2)
	SLIDE(1, doubt1, Z2, Z1)
	ADDQ $4, R9
	JMP slide

doubt1:
	ADDQ $2, R9

doubt0:
	TESTL BX, BX
	JZ moved
	TESTL AX, AX
	JZ invalid
	LEAQ -65536(DI)(AX*1), CX
	CMPQ CX, R12
	JLT invalid
	MOVB DX, (LENGTHS+1)(R9)
	JMP reload

moved:
	TESTQ R11, R11
	JZ round
	JMP done

invalid:
	// The caller finds the fault, by going through the round one tag at a time.
	MOVQ R13, DI
	MOVQ R14, SI

done:
	SUBQ R12, DI
	SUBQ src_base+40(FP), SI
	MOVQ DI, end+72(FP)
	MOVQ SI, used+80(FP)
	VZEROUPPER
	RET
