/* The picture of a lattice gas: its vorticity in colour, its velocity as arrows, and its solids. */
#ifndef FHP_VORTICITY_H
#define FHP_VORTICITY_H
#include "demos/fhp/flow.h"

/* `speed` is typical of the flow, and sets the scales. */
void vorticity_draw(demo *d, lattice gas, double speed, canvas *c, canvas_box box);
#endif
