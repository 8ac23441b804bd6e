#include "demos/crowd/cuts.h"
#include <stdlib.h>

ABM_BEGIN
static const double small_obstacle = 1.5; /* m across, at most */
static const double door_depth = 0.35;    /* m: cuts as close as this are one */
static const double least_bend = 0.25;    /* radians that a wall may curve away between cuts */
static const double same_point = 1e-4;    /* m */

/* Where the wall that runs `in` turns right, to run `out`. */
typedef struct {
    point at, in, out;
    double reach; /* the length of its cut, if there were no others */
} corner;

typedef LIST(corner) corner_list;

/* The wall that continues wall `i`. Where several start at its end, the one that turns most left.
 */
static int next_wall(edge_list walls, int i) {
    point end = walls.at[i].b, in = edge_way(walls.at[i]);
    int next = i;
    double leftmost = -3;
    for (int k = 0; k < walls.count; k++) {
        point gap = minus(walls.at[k].a, end);
        if (fabs(gap.x) > same_point / 2 || fabs(gap.y) > same_point / 2 || k == i) continue;
        point out = edge_way(walls.at[k]);
        double turn = (1 - inner(in, out)) * (outer(in, out) < 0 ? -1 : 1);
        if (turn > leftmost) leftmost = turn, next = k;
    }
    return next;
}

/* Whether a loop of walls is a convex obstacle that people can simply walk around. */
static int is_small(edge_list walls, int_list loop, const int *loop_of, double passable) {
    bounds box = edge_bounds(walls.at[loop.at[0]]);
    for (int i = 0; i < loop.count; i++) {
        edge e = walls.at[loop.at[i]], next = walls.at[loop.at[(i + 1) % loop.count]];
        box = bounds_with(box, e.b);
        if (outer(edge_way(e), edge_way(next)) > 0.02) return 0;
    }
    if (apart(box.low, box.high) > small_obstacle) return 0;
    for (int k = 0; k < walls.count; k++) {
        edge other = walls.at[k];
        if (loop_of[k] == loop_of[loop.at[0]] || !bounds_within(box, edge_bounds(other), passable))
            continue;
        for (int i = 0; i < loop.count; i++) {
            edge e = walls.at[loop.at[i]];
            if (lesser(edge_distance(other, e.a), edge_distance(e, other.a)) < passable) return 0;
        }
    }
    return 1;
}

static void add_corners(loader *l, edge_list walls, int_list loop, corner_list *corners) {
    double bend = 0;
    for (int i = 0; i < loop.count; i++) {
        edge e = walls.at[loop.at[i]], next = walls.at[loop.at[(i + 1) % loop.count]];
        corner c = {e.b, edge_way(e), edge_way(next), 0};
        double turn = apart(c.in, c.out);
        bend = outer(c.in, c.out) < 0 ? bend + turn : greater(bend - turn, 0);
        double hidden = bend * lesser(edge_length(e), edge_length(next));
        if (bend >= least_bend || hidden >= door_depth) PUSH(l, *corners, c), bend = 0;
    }
}

/* Gives the walls that are no small obstacles, and finds their corners. */
static edge_list trace_loops(loader *l, edge_list walls, double passable, corner_list *corners) {
    edge_list large = {0};
    int_list order = {0};
    int *loop_of = NEW(l, int, walls.count);
    for (int first = 0; first < walls.count; first++)
        for (int i = first; !loop_of[i]; i = next_wall(walls, i))
            loop_of[i] = first + 1, PUSH(l, order, i);
    for (int begin = 0, end = 0; begin < order.count; begin = end) {
        while (end < order.count && loop_of[order.at[end]] == loop_of[order.at[begin]]) end++;
        int_list loop = {order.at + begin, end - begin, 0};
        if (is_small(walls, loop, loop_of, passable)) continue;
        add_corners(l, walls, loop, corners);
        for (int i = 0; i < loop.count; i++) PUSH(l, large, walls.at[loop.at[i]]);
    }
    return large;
}

/* Trims `e` to the side of a line through `p` that `normal` points to. Gives 0 if none is left. */
static int trim(edge *e, point p, point normal) {
    double a = inner(minus(e->a, p), normal) + 1e-9, b = inner(minus(e->b, p), normal) + 1e-9;
    if (a < 0 && b < 0) return 0;
    if (a < 0) e->a = edge_at(*e, a / (a - b));
    else if (b < 0) e->b = edge_at(*e, a / (a - b));
    return 1;
}

/* Between the two walls' extensions, a cut leaves no angle above 180 degrees. */
static int trim_to_view(edge *e, const corner *c) {
    return trim(e, c->at, left_of(c->in)) && trim(e, c->at, left_of(c->out));
}

/* Shortens a cut to the nearest of `edges` in the corner's view, which nothing can hide. */
static edge shorten(edge cut, const corner *c, edge_list edges) {
    double shortest = edge_length(cut);
    for (int i = 0; i < edges.count; i++) {
        edge e = edges.at[i];
        if (!bounds_within(edge_bounds(e), (bounds){c->at, c->at}, shortest)) continue;
        if (edge_distance(e, c->at) < same_point || !trim_to_view(&e, c)) continue;
        point p = edge_nearest(e, c->at);
        if (apart(p, c->at) < shortest) cut.b = p, shortest = apart(p, c->at);
    }
    return cut;
}

static int is_settled(const corner *c, edge cut, edge_list cuts) {
    for (int i = 0; i < cuts.count; i++) {
        edge e = cuts.at[i];
        if (!bounds_within(edge_bounds(e), (bounds){c->at, c->at}, door_depth)) continue;
        if (greater(edge_distance(e, cut.a), edge_distance(e, cut.b)) < door_depth &&
            fabs(outer(edge_way(e), edge_way(cut))) < 0.3)
            return 1;
        point way = edge_way((edge){e.b, e.a});
        if (apart(e.b, c->at) < same_point && outer(c->in, way) > -0.05 &&
            outer(c->out, way) > -0.05)
            return 1;
    }
    return 0;
}

static int by_reach(const void *first, const void *second) {
    const corner *a = first, *b = second;
    const double keys[][2] = {{a->reach, b->reach},
                              {a->at.x, b->at.x},
                              {a->at.y, b->at.y},
                              {a->in.x, b->in.x},
                              {a->in.y, b->in.y}};
    for (int i = 0; i < 5; i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

edge_list cut_floor(loader *l, edge_list walls, double passable) {
    const point afar = {1e6, 1e6};
    corner_list corners = {0};
    edge_list cuts = {0}, large = trace_loops(l, walls, passable, &corners);
    if (!corners.count) return cuts;
    for (corner *c = corners.at; c < corners.at + corners.count; c++)
        c->reach = edge_length(shorten((edge){c->at, afar}, c, large));
    qsort(corners.at, (size_t)corners.count, sizeof(corner), by_reach);
    for (int i = 0; i < corners.count && corners.at[i].reach < afar.x; i++) {
        const corner *c = &corners.at[i];
        edge cut = shorten(shorten((edge){c->at, afar}, c, large), c, cuts);
        if (edge_length(cut) > same_point && !is_settled(c, cut, cuts)) PUSH(l, cuts, cut);
    }
    return cuts;
}

static point first_wall(edge_list walls, point from, point way) {
    edge ray = {from, moved(from, way, 1e4)};
    double nearest = 1;
    for (int i = 0; i < walls.count; i++) {
        edge e = walls.at[i];
        if (edge_side(e, ray.a) > 0 && edge_side(e, ray.b) < 0 &&
            edge_side(ray, e.a) * edge_side(ray, e.b) <= 0)
            nearest = lesser(nearest, crossing_share(ray, e));
    }
    return edge_at(ray, nearest);
}

edge cut_through(edge_list walls, point p) {
    enum { WAYS = 32 }; /* to each side of a square around the point */
    edge best = {p, p};
    for (int i = 0; i < 2 * WAYS; i++) {
        point way = {1, 2.0 * (i % WAYS) / WAYS - 1};
        if (i >= WAYS) way = left_of(way);
        edge line = {first_wall(walls, p, way), first_wall(walls, p, (point){-way.x, -way.y})};
        if (i == 0 || edge_length(line) < edge_length(best)) best = line;
    }
    return best;
}
ABM_END
