/* The traffic step on OpenCL, after Wang, Rubin, Wu and Yalamanchili: a work-item for each vehicle,
 * and a work-group for each GROUP of them, which finds its neighbours in local memory. */
#include "traffic.cl"

#define ROAD \
    { in_x, in_v, in_id, in_lane, in_truck, in_wait, abm_in_count, rules.ring }

enum { SCOUTS = 4, NOT_FOUND = 1 << 30 };

/* A group's vehicles, from slot 2 on, between the nearest of each lane behind it and ahead of it.
 */
typedef struct stretch {
    abm_i64 x[GROUP + 4];
    float v[GROUP + 4];
    int truck[GROUP + 4], lane[GROUP + 4];
} stretch;

static inline void put_body(local stretch *tile, int slot, body me, int lane) {
    tile->x[slot] = me.x, tile->v[slot] = me.v;
    tile->truck[slot] = me.truck, tile->lane[slot] = lane;
}

static inline body get_body(const local stretch *tile, int slot) {
    body me = {tile->x[slot], tile->v[slot], tile->truck[slot]};
    return me;
}

/* Stage one. The row next to the group is its neighbour in one lane. A few scouts share out the
 * rows beyond, and report how far from `next` the first in the other lane is. */
static inline int scout(road all, abm_i64 next, int side, int start) {
    vehicle neighbour = around(all, next);
    for (int rows = start;; rows += SCOUTS) {
        vehicle other = around(all, next + side * rows);
        if (side * (other.x - neighbour.x) >= HORIZON) return side * NOT_FOUND;
        if (other.lane != neighbour.lane) return side * rows;
    }
}

static inline void put_neighbours(local stretch *tile, int slot, road all, abm_i64 next, int side,
                                  int found) {
    vehicle neighbour = around(all, next);
    body other = nobody(neighbour.x, side);
    if (found != side * NOT_FOUND) other = body_of(around(all, next + found));
    put_body(tile, slot, body_of(neighbour), neighbour.lane);
    put_body(tile, slot + side, other, !neighbour.lane);
}

/* Stage two. A run is a row of vehicles in one lane. An xor of adjacent lanes marks where runs
 * start, a prefix sum numbers them, and a compaction lists their first slots. Gives the number of
 * my run. */
static inline int list_runs(const local stretch *tile, int count, local int *starts,
                            local abm_u32 *scratch) {
    int item = (int)get_local_id(0), slot = item + 2;
    int flips = item < count ? tile->lane[slot] ^ tile->lane[slot - 1] : 0;
    abm_u32 runs;
    int run = (int)abm_group_scan(scratch, (abm_u32)flips, &runs) + flips;
    if (flips) starts[run] = slot;
    if (item == 0) {
        starts[0] = 1;
        if (tile->lane[count + 2] != tile->lane[count + 1]) starts[++runs] = count + 2;
        starts[runs + 1] = count + 3;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return run;
}

/* Gives each vehicle's advance, its incentive to change lane, and in out_v its next speed. total[1]
 * is the tally of the step before, which unlike total[0] can be read without an atomic. */
kernel void decide(ABM_IN(VEHICLE), ABM_OUT(VEHICLE), driving rules, int leaving,
                   global int *advances, global float *incentives, global tally *total) {
    local stretch tile;
    local int ahead, behind, starts[GROUP + 3];
    local abm_u32 scratch[GROUP];
    const road all = ROAD;
    const abm_i64 first = (abm_i64)get_group_id(0) * GROUP;
    const int item = (int)get_local_id(0), count = (int)min(all.count - first, (abm_i64)GROUP);

    if (item == 0) ahead = NOT_FOUND, behind = -NOT_FOUND;
    if (item < count)
        put_body(&tile, item + 2, body_of(get_row(all, first + item)), all.lane[first + item]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < SCOUTS) {
        atomic_min(&ahead, scout(all, first + count, 1, item + 1));
        atomic_max(&behind, scout(all, first - 1, -1, item + 1));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) {
        put_neighbours(&tile, count + 2, all, first + count, 1, ahead);
        put_neighbours(&tile, 1, all, first - 1, -1, behind);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int run = list_runs(&tile, count, starts, scratch);
    if (item >= count) return;

    int slot = item + 2, next_run = starts[run + 1];
    body me = get_body(&tile, slot);
    body leader = get_body(&tile, next_run > slot + 1 ? slot + 1 : starts[run + 2]);
    int gap = gap_to(&rules, me, leader);
    float acceleration = idm(&rules, me, gap, leader.v), incentive = 0;
    if (tile.lane[slot] == leaving && !all.wait[first + item])
        incentive = mobil(&rules, me, acceleration, get_body(&tile, starts[run] - 1),
                          get_body(&tile, next_run));
    motion next = follow(&rules, me, gap, acceleration);
    advances[first + item] = next.advance, out_v[first + item] = next.v;
    incentives[first + item] = incentive;
    if (gap < total[1].least_gap) atomic_min(&total->least_gap, gap);
}

/* Whether someone in my run and in sight, on one side of me, has the better claim to the gap. */
static inline int is_beaten(road all, const global float *incentives, abm_i64 i, int side) {
    vehicle me = get_row(all, i);
    for (abm_i64 j = i + side;; j += side) {
        vehicle rival = around(all, j);
        if (rival.lane != me.lane || side * (rival.x - me.x) >= HORIZON) return 0;
        float incentive = incentives[j - laps_to(all, j) * all.count];
        if (beats(incentive, rival.id, incentives[i], me.id)) return 1;
    }
}

/* Moves the vehicles and sorts each group. A reach of 0 leaves all sorting to a global sort. */
kernel void move(ABM_IN(VEHICLE), ABM_OUT(VEHICLE), driving rules, int reach,
                 const global int *advances, const global float *incentives, global tally *total) {
    local abm_i64 scratch[GROUP];
    const road all = ROAD;
    const abm_i64 first = (abm_i64)get_group_id(0) * GROUP, i = (abm_i64)get_global_id(0);
    vehicle me = {LONG_MAX};
    if (i < all.count) {
        me = get_row(all, i);
        me.x += advances[i], me.v = out_v[i], me.wait -= me.wait > 0;
    }
    barrier(CLK_GLOBAL_MEM_FENCE); /* out_v is about to be overwritten */
    int place = abm_group_sort(scratch, me.x, reach);
    if (i >= all.count) return;
    if (incentives[i] > 0 && !is_beaten(all, incentives, i, 1) &&
        !is_beaten(all, incentives, i, -1)) {
        me.lane ^= 1, me.wait = (abm_u16)rules.wait_steps;
        atomic_inc(&total->lane_changes);
    }
    ABM_STORE(VEHICLE, first + place, me);
}

/* The merge without the host, an item for each joint between groups. It needs a reach of at most
 * half a group, which keeps the items' rows apart. */
kernel void mend_joints(ABM_IN(VEHICLE), driving rules, global tally *total) {
    const road all = ROAD;
    abm_i64 joint = ((abm_i64)get_global_id(0) + 1) * GROUP;
    if (mend_joint(all, joint - GROUP / 2, joint, min(joint + GROUP / 2, all.count)))
        atomic_inc(&total->merges);
}

kernel void close_ring(ABM_IN(VEHICLE), driving rules, global tally *total) {
    const road all = ROAD;
    mend_seam(all);
    total[1].least_gap = total->least_gap;
}
