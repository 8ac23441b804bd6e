/* Life patterns in RLE, plain text (.cells), Life 1.05 and Life 1.06, told apart by content. */
#ifndef LIFE_PATTERN_H
#define LIFE_PATTERN_H
#include "demos/life/rule.h"

#define PATTERN_MOST_BYTES ((size_t)1 << 28)
#define PATTERN_MOST_CELLS ((int64_t)1 << 40) /* that a header may claim */

typedef struct {
    int32_t x, y, length; /* live cells in a row */
} pattern_run;

typedef struct {
    pattern_run *runs; /* by rising y, from the corner of the box around the live cells */
    size_t count;
    int64_t width, height; /* of that box */
    int64_t left, top;     /* its place on the rule's own grid, if the rule names one */
    int has_rule;
    life_rule rule;
    int64_t line; /* after a failure: where, or 0 for the whole file */
    char cause[200];
} pattern;

/* Gives 0 on failure. Either way, call pattern_free. */
int pattern_parse(pattern *p, const char *bytes, size_t size);
void pattern_free(pattern *p);

/* Sets the live cells in row y of a grid that the pattern fits. It is centred, unless the grid is
 * the one that its rule names. */
void pattern_paint(const pattern *p, int64_t width, int64_t height, int64_t y, uint8_t *cells);
#endif
