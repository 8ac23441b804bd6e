/* The sizes of a sweep: "size=FROM:TO:STEP" in bytes, where a STEP such as x4 multiplies. */
#ifndef SIZES_H
#define SIZES_H
#include "demos/common/demo.h"

enum { SIZES_MOST = 256 };

/* Gives how many there are, in rising order, or refuses the text. `size` is the swept flag. */
int sizes_parse(demo *d, const flag *size, const char *text, int64_t sizes[SIZES_MOST]);
#endif
