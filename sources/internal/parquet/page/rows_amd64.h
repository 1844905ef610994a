// Each file has its own table of constant vectors, a row of 32 bytes for each.
#define ROW(n) rows<>+(32*n)(SB)
#define HALVES(n, low, high) \
	DATA rows<>+(32*n)(SB)/8, $low; \
	DATA rows<>+(32*n+8)(SB)/8, $high; \
	DATA rows<>+(32*n+16)(SB)/8, $low; \
	DATA rows<>+(32*n+24)(SB)/8, $high
#define WORDS(n, word) HALVES(n, (word*0x0001000100010001), (word*0x0001000100010001))
#define BYTES(n, byte) WORDS(n, (byte*0x0101))
