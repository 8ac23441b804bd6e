#include "demos/common/band.h"
#include <stdlib.h>

enum { BAND_BYTES = 1 << 18 };

band band_open(demo *d, abm_table *grid, const char *field, int64_t width, size_t size) {
    band b = {grid, field, width, abm_count(grid) / width, -1, 0, (size_t)width * size, NULL};
    b.rows = (int64_t)(BAND_BYTES / b.row_bytes) + 1;
    b.values = malloc((size_t)b.rows * b.row_bytes);
    if (!b.values) demo_fail(d, "out of memory for a row of %lld places", (long long)width);
    return b;
}

void band_close(band *b) {
    free(b->values);
    b->values = NULL;
}

static int64_t rows_held(const band *b) {
    return b->first + b->rows < b->height ? b->rows : b->height - b->first;
}

const void *band_row(band *b, int64_t y) {
    if (b->first < 0 || y < b->first || y >= b->first + b->rows) {
        b->first = y;
        abm_read(b->grid, b->field, y * b->width, rows_held(b) * b->width, b->values);
    }
    return b->values + (size_t)(y - b->first) * b->row_bytes;
}

void band_write(band *b, band_fill *fill, void *user) {
    for (b->first = 0; b->first < b->height; b->first += b->rows) {
        int64_t rows = rows_held(b);
        memset(b->values, 0, (size_t)rows * b->row_bytes);
        for (int64_t k = 0; k < rows; k++)
            fill(user, b->first + k, b->values + (size_t)k * b->row_bytes);
        abm_write(b->grid, b->field, b->first * b->width, rows * b->width, b->values);
    }
}
