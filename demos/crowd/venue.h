/* A scene, made ready to run: read, cut into regions and planned. */
#ifndef CROWD_VENUE_H
#define CROWD_VENUE_H
#include "demos/crowd/routes.h"

/* Start with zeros, and end with venue_free. */
typedef struct {
    loader memory;
    crowd_scene scene;
    crowd_floor floor;
    crowd_routes routes;
    vec *places; /* where everyone starts, party after party */
} venue;

/* These two give NULL, or a refusal that names the file, the line and the cause. */
const char *venue_load(venue *v, const scene_source *source, double radius, int routes);
const char *venue_place_people(venue *v, abm_u64 seed);
void venue_free(venue *v);

extern const scene_source venue_school; /* the built-in scene */
#endif
