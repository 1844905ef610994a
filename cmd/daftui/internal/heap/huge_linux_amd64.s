#include "funcdata.h"

// func largeFrame() (end uintptr)
TEXT ·largeFrame(SB), 0, $12582912-8
	NO_LOCAL_POINTERS
	LEAQ 12582904(SP), AX
	MOVQ AX, end+0(FP)
	RET
