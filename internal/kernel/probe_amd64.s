#include "go_asm.h"
#include "textflag.h"

// PAIR loads the 16 bytes at R12+at and those at R13+at into one register.
#define PAIR(at, x, y) \
	VMOVDQU     (R12)(at*1), x; \
	VINSERTI128 $1, (R13)(at*1), y, y

// TRY tests 32 places: 16 from DX+low and 16 from DX+high, but none past R11.
// It sets the top bit of a byte of Y0 for each place that passes.
#define TRY(low, high) \
	LEAQ     low(DX), R12; \
	LEAQ     high(DX), R13; \
	CMPQ     R12, R11; \
	CMOVQHI  R11, R12; \
	CMPQ     R13, R11; \
	CMOVQHI  R11, R13; \
	PAIR(BX, X1, Y1); \
	PAIR(R8, X2, Y2); \
	PAIR(R9, X3, Y3); \
	VPOR     Y1, Y3, Y4; \
	VPAND    Y12, Y4, Y4; \
	VPOR     Y11, Y1, Y1; \
	VPOR     Y11, Y2, Y2; \
	VPOR     Y11, Y3, Y3; \
	VPCMPEQB Y8, Y1, Y1; \
	VPCMPEQB Y9, Y2, Y2; \
	VPCMPEQB Y10, Y3, Y3; \
	VPAND    Y2, Y1, Y1; \
	VPAND    Y3, Y1, Y1; \
	VPOR     Y4, Y0, Y0; \
	VPOR     Y1, Y0, Y0

// Loads overlap rather than pass the end of a text, so texts with 16 to 64 places take no branch on their length.
// func mayContainAVX2(p *Probe, texts []string, out []bool)
TEXT ·mayContainAVX2(SB), NOSPLIT, $0-56
	MOVQ         p+0(FP), AX
	MOVQ         texts_base+8(FP), SI
	MOVQ         texts_len+16(FP), CX
	MOVQ         out_base+32(FP), DI
	MOVQ         Probe_middleAt(AX), R8
	MOVQ         Probe_lastAt(AX), R9
	VPBROADCASTB Probe_first(AX), Y8
	VPBROADCASTB Probe_middle(AX), Y9
	VPBROADCASTB Probe_last(AX), Y10
	VPBROADCASTB Probe_fold(AX), Y11
	VPBROADCASTB Probe_beyondASCII(AX), Y12
	XORL         BX, BX
	TESTQ        CX, CX
	JEQ          done

text:
	// R11 becomes the last place at which 16 can be tried.
	MOVQ  (SI), DX
	MOVQ  8(SI), R11
	MOVL  $1, AX
	SUBQ  R9, R11
	SUBQ  $const_probeWidth, R11
	JLT   store
	ADDQ  DX, R11
	VPXOR Y0, Y0, Y0

places:
	TRY(0, 16)
	TRY(32, 48)
	VPMOVMSKB Y0, AX
	CMPQ      R13, R11
	JEQ       store
	ADDQ      $64, DX
	TESTL     AX, AX
	JEQ       places

store:
	TESTL AX, AX
	SETNE (DI)
	INCQ  DI
	ADDQ  $16, SI
	DECQ  CX
	JNE   text

done:
	VZEROUPPER
	RET
