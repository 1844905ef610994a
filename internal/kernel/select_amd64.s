#include "textflag.h"

// The loops take eight rows a turn from SI, until CX rows are done. AX counts
// the rows kept, Y10 holds the turn's first row, and Y11 all ones.
#define BEGIN \
	XORQ     AX, AX        \
	VPXOR    Y10, Y10, Y10 \
	VPCMPEQD Y11, Y11, Y11 \
	VPSLLD   $3, Y11, Y12

// LIST appends to DI the rows whose bits are set in DX, by the lists at R8. It
// writes eight, which never reach past the rows done.
#define LIST \
	VPMOVZXBD (R8)(DX*8), Y0 \
	VPADDD    Y10, Y0, Y0    \
	VMOVDQU   Y0, (DI)(AX*4) \
	POPCNTL   DX, DX         \
	ADDQ      DX, AX         \
	VPSUBD    Y12, Y10, Y10

// KEEP ends a turn.
#define KEEP \
	LIST         \
	ADDQ $64, SI \
	SUBQ $8, CX

// func selectRangeAVX2(values *int64, n int, low int64, span uint64, out *int32, lists *[256][8]byte) (kept int)
TEXT ·selectRangeAVX2(SB), NOSPLIT, $0-56
	MOVQ         values+0(FP), SI
	MOVQ         n+8(FP), CX
	VPBROADCASTQ low+16(FP), Y8
	VPBROADCASTQ span+24(FP), Y9
	MOVQ         out+32(FP), DI
	MOVQ         lists+40(FP), R8
	BEGIN

	// With both sign bits flipped, the signed comparison is an unsigned one.
	VPSLLQ $63, Y11, Y13
	VPXOR  Y13, Y8, Y8
	VPXOR  Y13, Y9, Y9

loop:
	VMOVDQU   (SI), Y0
	VMOVDQU   32(SI), Y1
	VPSUBQ    Y8, Y0, Y0
	VPSUBQ    Y8, Y1, Y1
	VPCMPGTQ  Y9, Y0, Y0
	VPCMPGTQ  Y9, Y1, Y1
	VSHUFPS   $0x88, Y1, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0
	VMOVMSKPS Y0, DX
	XORL      $0xff, DX
	KEEP
	JG        loop
	VZEROUPPER
	MOVQ      AX, kept+48(FP)
	RET

// FETCH spreads over y the word of BX whose number is in a lane at SP. On some
// processors one gather takes twice as long as eight of these.
#define FETCH(lane, y) \
	MOVL         (4*lane)(SP), DX \
	VPBROADCASTD (BX)(DX*4), y

#define FETCH_LANE(lane) \
	FETCH(lane, Y4) \
	VPBLENDD $(1<<lane), Y4, Y5, Y5

// func selectInBitmapAVX2(keys *int64, n int, base int64, span uint64, bitmap *uint64, out *int32, lists *[256][8]byte, lastStart int) (kept int)
TEXT ·selectInBitmapAVX2(SB), NOSPLIT, $32-72
	MOVQ         keys+0(FP), SI
	MOVQ         n+8(FP), CX
	VPBROADCASTQ base+16(FP), Y8
	MOVQ         span+24(FP), DX
	VMOVQ        DX, X9
	VPBROADCASTD X9, Y9
	MOVQ         bitmap+32(FP), BX
	MOVQ         out+40(FP), DI
	MOVQ         lists+48(FP), R8
	BEGIN
	VPSRLD       $27, Y11, Y13
	VPXOR        Y14, Y14, Y14
	VPSLLD       $3, Y11, Y7
	MOVQ         lastStart+56(FP), R11

	// R9 collects the bits of 64 rows before any is listed. Where loads may not pass
	// stores, each fetch would else wait for the count of the one before.
block:
	MOVQ $8, R10

test:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VPSUBQ  Y8, Y0, Y0
	VPSUBQ  Y8, Y1, Y1

	// Y2 is each key's bit, clamped to span: its low half, or all ones if its high half is not zero.
	VSHUFPS  $0x88, Y1, Y0, Y2
	VSHUFPS  $0xdd, Y1, Y0, Y3
	VPCMPEQD Y14, Y3, Y3
	VPXOR    Y11, Y3, Y3
	VPOR     Y3, Y2, Y2
	VPMINUD  Y9, Y2, Y2
	VPERMQ   $0xd8, Y2, Y2

	// Fetch the 32 bits around it, and move it to the sign. For ascending keys, one load most often has them all.
	VPSRLD       $5, Y2, Y3
	TESTQ        R11, R11
	JMI          apart
	VPBROADCASTD X3, Y4
	VPSUBD       Y4, Y3, Y4
	VPTEST       Y7, Y4
	JNZ          apart
	VMOVD        X3, DX
	CMPQ         DX, R11
	JGT          apart
	VPERMD       (BX)(DX*4), Y4, Y5
	JMP          fetched

apart:
	VMOVDQU    Y3, (SP)
	FETCH(0, Y5)
	FETCH_LANE(1)
	FETCH_LANE(2)
	FETCH_LANE(3)
	FETCH_LANE(4)
	FETCH_LANE(5)
	FETCH_LANE(6)
	FETCH_LANE(7)

fetched:
	VPANDN     Y13, Y2, Y2
	VPSLLVD    Y2, Y5, Y5
	VMOVMSKPS  Y5, DX
	SHRQ       $8, DX, R9
	ADDQ       $64, SI
	DECQ       R10
	JG         test

	TESTQ R9, R9
	JZ    none
	MOVQ  $8, R10

list:
	MOVBLZX R9, DX
	SHRQ    $8, R9
	LIST
	DECQ    R10
	JG      list
	JMP     next

none:
	VPSLLD $3, Y12, Y0
	VPSUBD Y0, Y10, Y10

next:
	SUBQ $64, CX
	JG   block
	VZEROUPPER
	MOVQ AX, kept+64(FP)
	RET

// func selectLessAVX2(a, b *int64, n int, flip int, out *int32, lists *[256][8]byte) (kept int)
TEXT ·selectLessAVX2(SB), NOSPLIT, $0-56
	MOVQ a+0(FP), SI
	MOVQ b+8(FP), BX
	MOVQ n+16(FP), CX
	MOVQ flip+24(FP), R9
	MOVQ out+32(FP), DI
	MOVQ lists+40(FP), R8
	SUBQ SI, BX
	BEGIN

loop:
	VMOVDQU   (SI)(BX*1), Y0
	VMOVDQU   32(SI)(BX*1), Y1
	VPCMPGTQ  (SI), Y0, Y0
	VPCMPGTQ  32(SI), Y1, Y1
	VSHUFPS   $0x88, Y1, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0
	VMOVMSKPS Y0, DX
	XORL      R9, DX
	KEEP
	JG        loop
	VZEROUPPER
	MOVQ      AX, kept+48(FP)
	RET

// func selectFlagsAVX2(flags *bool, n int, flip int, out *int32, lists *[256][8]byte) (kept int)
TEXT ·selectFlagsAVX2(SB), NOSPLIT, $0-48
	MOVQ flags+0(FP), BX
	MOVQ n+8(FP), CX
	MOVQ flip+16(FP), R9
	MOVQ out+24(FP), DI
	MOVQ lists+32(FP), R8
	BEGIN

loop:
	VMOVQ     (BX), X0
	ADDQ      $8, BX
	VPSLLQ    $7, X0, X0
	VPMOVMSKB X0, DX
	XORL      R9, DX
	KEEP
	JG        loop
	VZEROUPPER
	MOVQ      AX, kept+40(FP)
	RET

// WIDEN takes the four values at an offset from SI into low and high.
#define WIDEN(offset, low, high) \
	VMOVDQU   offset(SI), Y0     \
	VPCMPGTQ  Y0, low, Y1        \
	VPCMPGTQ  high, Y0, Y2       \
	VBLENDVPD Y1, Y0, low, low   \
	VBLENDVPD Y2, Y0, high, high

// func rangeAVX2(values *int64, n int, lows, highs *[8]int64)
TEXT ·rangeAVX2(SB), NOSPLIT, $0-32
	MOVQ    values+0(FP), SI
	MOVQ    n+8(FP), CX
	MOVQ    lows+16(FP), AX
	MOVQ    highs+24(FP), BX
	VMOVDQU (AX), Y4
	VMOVDQU 32(AX), Y5
	VMOVDQU (BX), Y6
	VMOVDQU 32(BX), Y7

loop:
	WIDEN(0, Y4, Y6)
	WIDEN(32, Y5, Y7)
	ADDQ    $64, SI
	SUBQ    $8, CX
	JG      loop
	VMOVDQU Y4, (AX)
	VMOVDQU Y5, 32(AX)
	VMOVDQU Y6, (BX)
	VMOVDQU Y7, 32(BX)
	VZEROUPPER
	RET

#define KEEP_EIGHT(offset) \
	MOVBLZX   R9, DX            \
	SHRQ      $8, R9            \
	VPMOVZXBD (R8)(DX*8), Y0    \
	VPERMD    offset(SI), Y0, Y0 \
	VMOVDQU   Y0, (DI)(AX*4)    \
	POPCNTL   DX, DX            \
	ADDQ      DX, AX

// func keepMarkedAVX2(out, rows *int32, marks uint64, lists *[256][8]byte)
TEXT ·keepMarkedAVX2(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ rows+8(FP), SI
	MOVQ marks+16(FP), R9
	MOVQ lists+24(FP), R8
	XORQ AX, AX
	KEEP_EIGHT(0)
	KEEP_EIGHT(32)
	KEEP_EIGHT(64)
	KEEP_EIGHT(96)
	KEEP_EIGHT(128)
	KEEP_EIGHT(160)
	KEEP_EIGHT(192)
	KEEP_EIGHT(224)
	VZEROUPPER
	RET

// MARK_EQUAL leaves in a register a bit for each of 32 values that equals those of Y8. Packing works within
// the halves of a vector, and Y9 puts the groups of four back in order.
#define MARK_EQUAL(offset, marks) \
	VPCMPEQD  (offset)(SI), Y8, Y0    \
	VPCMPEQD  (offset+32)(SI), Y8, Y1 \
	VPCMPEQD  (offset+64)(SI), Y8, Y2 \
	VPCMPEQD  (offset+96)(SI), Y8, Y3 \
	VPACKSSDW Y1, Y0, Y0              \
	VPACKSSDW Y3, Y2, Y2              \
	VPACKSSWB Y2, Y0, Y0              \
	VPERMD    Y0, Y9, Y0              \
	VPMOVMSKB Y0, marks

// func markEqualAVX2(values *int32, wanted int32) (marks uint64)
TEXT ·markEqualAVX2(SB), NOSPLIT, $0-24
	MOVQ         values+0(FP), SI
	MOVL         wanted+8(FP), AX
	VMOVD        AX, X8
	VPBROADCASTD X8, Y8
	MOVQ         $0x0703060205010400, AX
	VMOVQ        AX, X9
	VPMOVZXBD    X9, Y9
	MARK_EQUAL(0, AX)
	MARK_EQUAL(128, DX)
	SHLQ         $32, DX
	ORQ          DX, AX
	VZEROUPPER
	MOVQ         AX, marks+16(FP)
	RET
