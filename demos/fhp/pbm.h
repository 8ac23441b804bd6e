/* Black-and-white pictures in Netpbm's PBM format, plain (P1) or raw (P4). */
#ifndef FHP_PBM_H
#define FHP_PBM_H
#include <stddef.h>
#include <stdint.h>

#define PBM_MOST_BYTES ((size_t)1 << 30)
enum { PBM_MOST_SIDE = 1 << 30 };

typedef struct {
    int64_t width, height;
    uint8_t *bits; /* as in P4: each row starts a byte, and the leftmost pixel is its top bit */
    int64_t line;  /* after a failure: where, or 0 for the whole file */
    char cause[160];
} pbm;

/* Gives 0 on failure. Either way, call pbm_free. */
int pbm_parse(pbm *image, const char *bytes, size_t size);
void pbm_free(pbm *image);

int pbm_is_black(const pbm *image, int64_t x, int64_t y);
#endif
