/* The scene's rules for portals: closed, only, oneway, turnstile and weight. */
#ifndef CROWD_GATES_H
#define CROWD_GATES_H
#include "demos/crowd/floor.h"

void gates_apply(loader *l, crowd_floor *f, const crowd_scene *scene);
#endif
