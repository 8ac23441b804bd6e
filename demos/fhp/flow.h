/* The fluid that a lattice gas stands for: its velocity, averaged over square blocks of nodes. */
#ifndef FHP_FLOW_H
#define FHP_FLOW_H
#include "demos/common/demo.h"

#define FLOW_ROW_SPACING 0.8660254037844386

typedef struct {
    abm_table *grid; /* of kernels/fhp.cl's nodes */
    int64_t width, height;
} lattice;

typedef struct {
    double mass, x, y; /* particles, and their momentum to the east and the south */
} flow_sum;

flow_sum flow_total(lattice gas);

/* The mean of the momentum across a wave times its sine, doubled: its amplitude a node. The wave
 * has whole periods along one axis, and 0 along the other. */
double flow_shear(demo *d, lattice gas, int waves_x, int waves_y);

/* Gives `take` each row of blocks in turn. Those at the east and south ends may be smaller. */
typedef void flow_row(void *user, int64_t row, const flow_sum *blocks, int64_t count);
void flow_blocks(demo *d, lattice gas, int64_t side, flow_row *take, void *user);

/* Rows by columns by 2 floats: the velocity of each block, or 0 where it holds no gas. */
void flow_write_npy(demo *d, lattice gas, int64_t side, FILE *out);
#endif
