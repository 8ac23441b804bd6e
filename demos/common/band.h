/* One field of a 2D grid, row by row. It is fetched a band of rows at a time, so that a transfer or
 * a message carries many rows and no rank holds them all. Close it before the grid changes. */
#ifndef BAND_H
#define BAND_H
#include "demos/common/demo.h"

typedef struct {
    abm_table *grid;
    const char *field;
    int64_t width, height;
    int64_t first, rows; /* the rows that `values` holds; the last band may be short */
    size_t row_bytes;
    char *values;
} band;

/* `size` is the bytes of one value: 1 for a grid of bits. */
band band_open(demo *d, abm_table *grid, const char *field, int64_t width, size_t size);
void band_close(band *b);

/* A row's values, until the next call. Rising order is the quick one. */
const void *band_row(band *b, int64_t y);

/* Writes the whole field. `fill` sets the values of one row, which start as zeros. */
typedef void band_fill(void *user, int64_t y, void *row);
void band_write(band *b, band_fill *fill, void *user);
#endif
