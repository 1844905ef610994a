#include "textflag.h"

// snappyScalar is for machines without AVX-512, and for short input. Literals and
// copies share one path, chosen by conditional moves, as their order is hard to predict.

#define MARGIN 80

// func snappyScalar(dst []byte, at, goal int, src []byte) (end, used int)
TEXT ·snappyScalar(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), R12
	MOVQ at+24(FP), DI
	ADDQ R12, DI
	MOVQ dst_len+8(FP), R13
	SUBQ $MARGIN, R13
	CMPQ R13, goal+32(FP)
	CMOVQGT goal+32(FP), R13
	ADDQ R12, R13
	MOVQ src_base+40(FP), SI
	MOVQ src_len+48(FP), R14
	LEAQ -MARGIN(SI)(R14*1), R14
	LEAQ kinds<>(SB), R15
	CMPQ SI, R14
	JGE done
	MOVBLZX (SI), AX
	PCALIGN $32

element:
	CMPQ DI, R13
	JGE done
	CMPQ SI, R14
	JGE done

	// R10: the next tag's place. R11: that tag, loaded both ways before the choice.
	MOVL AX, BX
	SHRL $2, BX
	MOVL AX, CX
	ANDL $3, CX
	MOVBLZX 1(SI)(CX*1), R11
	MOVBLZX 2(SI)(BX*1), R8
	LEAQ 1(SI)(CX*1), R10
	LEAQ 2(SI)(BX*1), R9
	CMOVLEQ R8, R11
	CMOVQEQ R9, R10

	// BX: the length. DX: the offset, or a huge one for a literal. R8: the source.
	MOVWLZX 1(SI), DX
	ANDL (R15)(CX*4), DX
	ANDL 16(R15)(CX*4), BX
	ADDL 32(R15)(CX*4), BX
	SHLL $3, AX
	ANDL 48(R15)(CX*4), AX
	ORL AX, DX
	MOVQ DI, R8
	SUBQ DX, R8
	CMPQ R8, R12
	JLT done
	LEAQ 1(SI), R9
	TESTL CX, CX
	CMOVQEQ R9, R8
	ORL 64(R15)(CX*4), DX
	CMPL BX, $16
	JHI long
	CMPL BX, DX
	JHI overlap
	MOVOU (R8), X0
	MOVOU X0, (DI)

next:
	ADDQ BX, DI
	MOVQ R10, SI
	MOVL R11, AX
	JMP element

long:
	// Literals with a separate length, and copies with a 4-byte offset, are left to the caller.
	CMPL BX, $64
	JHI done
	CMPL BX, $60
	JLS wide
	TESTL CX, CX
	JZ done

wide:
	CMPL DX, $16
	JCS overlap
	MOVOU (R8), X0
	MOVOU X0, (DI)
	MOVOU 16(R8), X0
	MOVOU X0, 16(DI)
	MOVOU 32(R8), X0
	MOVOU X0, 32(DI)
	MOVOU 48(R8), X0
	MOVOU X0, 48(DI)
	JMP next

overlap:
	// Each move of 8 bytes makes at least as many right as lie between source and target.
	TESTL DX, DX
	JZ done
	MOVQ DI, R9
	LEAQ (DI)(BX*1), CX

widen:
	CMPL DX, $8
	JCC repeat
	MOVQ (R8), AX
	MOVQ AX, (R9)
	ADDQ DX, R9
	ADDL DX, DX
	JMP widen

repeat:
	MOVQ (R8), AX
	MOVQ AX, (R9)
	ADDQ $8, R8
	ADDQ $8, R9
	CMPQ R9, CX
	JLT repeat
	JMP next

done:
	SUBQ R12, DI
	SUBQ src_base+40(FP), SI
	MOVQ DI, end+64(FP)
	MOVQ SI, used+72(FP)
	RET

// Each row has an entry for a literal, and for copies with offsets of 1, 2 and 4 bytes.
#define ROW(at, a, b, c, d) \
	DATA kinds<>+at(SB)/4, $a; \
	DATA kinds<>+(at+4)(SB)/4, $b; \
	DATA kinds<>+(at+8)(SB)/4, $c; \
	DATA kinds<>+(at+12)(SB)/4, $d

ROW(0, 0, 0xff, 0xffff, 0) // the offset's bits after the tag
ROW(16, 63, 7, 63, 0)      // the length's bits in the tag
ROW(32, 1, 4, 1, 65)       // what is added to them
ROW(48, 0, 0x700, 0, 0)    // the offset's bits in the tag
ROW(64, 0x10000, 0, 0, 0)  // what makes a literal's offset huge
GLOBL kinds<>(SB), RODATA|NOPTR, $80
