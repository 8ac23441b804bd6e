#include "demos/crowd/venue.h"
#include "demos/crowd/gates.h"
#include "demos/crowd/people.h"

const char *venue_load(venue *v, const scene_source *source, double radius, int routes) {
    loader *l = &v->memory;
    if (setjmp(l->escape)) return v->memory.message;
    scene_read(l, &v->scene, source);
    floor_build(l, &v->floor, &v->scene, radius);
    gates_apply(l, &v->floor, &v->scene);
    routes_plan(l, &v->routes, &v->scene, &v->floor, routes);
    return NULL;
}

const char *venue_place_people(venue *v, abm_u64 seed) {
    if (setjmp(v->memory.escape)) return v->memory.message;
    v->places = people_place(&v->memory, &v->scene, &v->floor, seed);
    return NULL;
}

void venue_free(venue *v) { loader_free(&v->memory); }
