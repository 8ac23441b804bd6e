/* Writes a grid as RLE, a row at a time. The header names the whole grid, so reading the file back,
 * here or in Golly, puts every cell where it was. */
#ifndef LIFE_RLE_H
#define LIFE_RLE_H
#include "demos/life/rule.h"
#include <stdio.h>

typedef struct {
    FILE *out;
    int64_t width, row_ends; /* row ends not yet written, since the last ones never are */
    int column;
} rle_writer;

rle_writer rle_begin(FILE *out, const life_rule *rule); /* the rule has the grid's size */
void rle_row(rle_writer *w, const uint8_t *cells);      /* each is 0 or 1 */
void rle_end(rle_writer *w);
#endif
