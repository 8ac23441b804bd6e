/* Neighbours by looking at every pair. */
#ifndef REFERENCE_NEIGHBOURS_H
#define REFERENCE_NEIGHBOURS_H
#include "abm.h"

typedef struct {
    float at[3];
} spot;

typedef struct {
    float size[3], radius;
    int wraps[3], square; /* on places, the neighbourhood is a square */
} space;

ABM_BEGIN
/* The square of the distance, or -1 if b is beyond the radius. `offset` leads from a to b. */
static inline float reference_distance(const space *s, spot a, spot b, float offset[3]) {
    float d2 = 0, farthest = 0;
    for (int k = 0; k < 3; k++) {
        float d = b.at[k] - a.at[k];
        if (s->wraps[k] && d > s->size[k] / 2) d -= s->size[k];
        else if (s->wraps[k] && d < -s->size[k] / 2) d += s->size[k];
        offset[k] = d;
        d2 += d * d;
        if (fabsf(d) > farthest) farthest = fabsf(d);
    }
    return (s->square ? farthest <= s->radius : d2 <= s->radius * s->radius) ? d2 : -1;
}
ABM_END
#endif
