/* The crowd as the host sees it: in pictures, in trajectories and when it is stuck. */
#ifndef CROWD_VIEW_H
#define CROWD_VIEW_H
#include "demos/common/demo.h"
#include "demos/crowd/venue.h"

typedef enum { COLOUR_BY_GOAL, COLOUR_BY_SPEED, COLOUR_BY_GROUP } crowd_colouring;

typedef struct {
    const venue *venue;
    abm_table *people;
    double dt; /* s a step */
    crowd_colouring colouring;
    int shows_regions;
} crowd_view;

void crowd_draw(demo *d, const crowd_view *view, canvas *c);

/* One frame in the text format of the Juelich pedestrian archive, which PedPy reads. */
void crowd_write_frame(demo *d, const crowd_view *view, FILE *out, int first);

/* Lists the first few of those who remain: who, where, and on the way to what. */
void crowd_describe(const crowd_view *view, char *text, size_t size);
#endif
