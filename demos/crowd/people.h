/* Where people start. */
#ifndef CROWD_PEOPLE_H
#define CROWD_PEOPLE_H
#include "demos/crowd/floor.h"

/* How many of a party to expect in each region. Refuses a party that cannot possibly fit. */
double *people_by_region(loader *l, const crowd_scene *scene, const crowd_floor *f,
                         const scene_party *party);

/* A place for everyone, party after party: at random, with no two bodies overlapping. */
vec *people_place(loader *l, const crowd_scene *scene, const crowd_floor *f, abm_u64 seed);
#endif
