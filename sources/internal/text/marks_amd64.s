#include "textflag.h"

// MARK32 stores a bit for each of 32 bytes that equals a byte of Y0 to Y3.
#define MARK32(from, to) \
	VMOVDQU   from(SI), Y4 \
	VPCMPEQB  Y4, Y0, Y5   \
	VPCMPEQB  Y4, Y1, Y6   \
	VPCMPEQB  Y4, Y2, Y7   \
	VPCMPEQB  Y4, Y3, Y4   \
	VPOR      Y5, Y6, Y5   \
	VPOR      Y7, Y4, Y4   \
	VPOR      Y5, Y4, Y4   \
	VPMOVMSKB Y4, AX       \
	MOVL      AX, to(DI)

// func findMarksAVX2(marks *uint64, text *byte, words int, wanted *[4]byte)
TEXT ·findMarksAVX2(SB), NOSPLIT, $0-32
	MOVQ         marks+0(FP), DI
	MOVQ         text+8(FP), SI
	MOVQ         words+16(FP), CX
	MOVQ         wanted+24(FP), DX
	VPBROADCASTB 0(DX), Y0
	VPBROADCASTB 1(DX), Y1
	VPBROADCASTB 2(DX), Y2
	VPBROADCASTB 3(DX), Y3

loop:
	MARK32(0, 0)
	MARK32(32, 4)
	ADDQ $64, SI
	ADDQ $8, DI
	DECQ CX
	JNZ  loop
	VZEROUPPER
	RET
