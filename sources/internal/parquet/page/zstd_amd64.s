#include "go_asm.h"
#include "textflag.h"

#define LITERALS R9
#define OFFSET R10
#define MATCH R11
// BITS is loaded from SI. Its lowest UNREAD bits are not yet read, and AFTER of them outlast the sequence.
#define BITS R12
#define UNREAD R13
#define AFTER R14

#define TABLE(code) (sequences_tables+code*stateTable__size)
#define WIDTH(code, state, part, to) MOVBLZX (TABLE(code)+stateTable_widths+part)(R8)(state*4), to

// FIELD adds the CX bits above the lowest below to a base.
#define FIELD(code, state, part, below, to) \
	SHRXQ below, BITS, to; \
	BZHIL CX, to, to; \
	ADDL (TABLE(code)+stateTable_bases+part)(R8)(state*8), to

#define VALUE(code, state, to) \
	WIDTH(code, state, stateWidths_value, CX); \
	SUBL CX, UNREAD; \
	FIELD(code, state, stateBases_value, UNREAD, to)

#define NEXT(code, state, below) \
	FIELD(code, state, stateBases_next, below, AX); \
	MOVL AX, state

// func listSequences(s *sequences, sources *int32, most int, choices *[offsetBias + 2][2]offsetChoice) (made int)
TEXT ·listSequences(SB), NOSPLIT, $8-40
	MOVQ s+0(FP), R8
	MOVQ sources+8(FP), DI
	MOVQ most+16(FP), AX
	LEAQ (DI)(AX*8), AX
	MOVQ AX, end-8(SP)
	MOVQ choices+24(FP), R15
	MOVL (sequences_states+4*const_literalCode)(R8), LITERALS
	MOVL (sequences_states+4*const_offsetCode)(R8), OFFSET
	MOVL (sequences_states+4*const_matchCode)(R8), MATCH
	VMOVDQU sequences_repeats(R8), X1
	VMOVQ sequences_literal(R8), X2
	MOVL $(const_offsetBias-1), AX
	VMOVD AX, X3
	MOVQ sequences_position(R8), UNREAD
	MOVQ UNREAD, SI
	SHRQ $3, SI
	LEAQ (sequences_stream-7)(R8)(SI*1), SI
	ANDL $7, UNREAD
	ORL $56, UNREAD
	PCALIGN $32

sequence:
	// The next states are what each sequence waits for, so their bits are found the short way.
	MOVQ (SI), BITS
	WIDTH(const_offsetCode, OFFSET, stateWidths_both, AX)
	WIDTH(const_matchCode, MATCH, stateWidths_both, BX)
	WIDTH(const_literalCode, LITERALS, stateWidths_both, CX)
	MOVL UNREAD, AFTER
	SUBL AX, AFTER
	ADDL CX, BX
	SUBL BX, AFTER
	JMI done

	VALUE(const_offsetCode, OFFSET, BX)
	WIDTH(const_offsetCode, OFFSET, stateWidths_next, CX)
	NEXT(const_offsetCode, OFFSET, AFTER)
	LEAL (AFTER)(CX*1), DX
	VALUE(const_matchCode, MATCH, AX)
	MOVL AX, (moves_lengths-moves_sources+4)(DI)
	WIDTH(const_matchCode, MATCH, stateWidths_next, CX)
	NEXT(const_matchCode, MATCH, DX)
	VALUE(const_literalCode, LITERALS, DX)
	WIDTH(const_literalCode, LITERALS, stateWidths_next, CX)
	SUBL CX, UNREAD
	NEXT(const_literalCode, LITERALS, UNREAD)
	MOVL AFTER, UNREAD
	ORL $56, UNREAD
	SHRL $3, AFTER
	LEAQ -7(SI)(AFTER*1), SI

	// BX is the offset's value, and DX the number of literals.
	MOVL DX, (moves_lengths-moves_sources)(DI)
	VPINSRD $3, BX, X1, X1
	MOVL $(const_offsetBias+1), AX
	CMPL BX, AX
	CMOVLCS BX, AX
	CMPL DX, $1
	ADCL AX, AX
	SHLL $5, AX
	VPSHUFB offsetChoice_shuffle(R15)(AX*1), X1, X1
	VPADDD offsetChoice_add(R15)(AX*1), X1, X1
	VPSUBD X1, X3, X0
	VPUNPCKLDQ X0, X2, X0
	VMOVQ X0, (DI)
	VMOVD DX, X0
	VPADDD X0, X2, X2
	ADDQ $8, DI
	CMPQ DI, end-8(SP)
	JNE sequence

done:
	MOVL LITERALS, (sequences_states+4*const_literalCode)(R8)
	MOVL OFFSET, (sequences_states+4*const_offsetCode)(R8)
	MOVL MATCH, (sequences_states+4*const_matchCode)(R8)
	VMOVDQU X1, sequences_repeats(R8)
	VMOVQ X2, sequences_literal(R8)
	SUBQ R8, SI
	LEAQ (-8*sequences_stream)(UNREAD)(SI*8), AX
	MOVQ AX, sequences_position(R8)
	SUBQ sources+8(FP), DI
	SHRQ $3, DI
	MOVQ DI, made+32(FP)
	RET
