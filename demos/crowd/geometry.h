/* Points, edges and polygons, in metres. Only exactly rounded operations are used, and none is
 * contracted, so every machine derives the same regions and routes from a plan. */
#ifndef CROWD_GEOMETRY_H
#define CROWD_GEOMETRY_H
#include "abm.h"
#include "demos/crowd/loader.h"

typedef struct {
    double x, y;
} point;

typedef struct {
    point a, b;
} edge;

typedef struct {
    point low, high;
} bounds;

typedef struct {
    int first, count; /* its points; the first is not repeated at the end */
    int is_hole, line;
    bounds box;
} ring;

/* The union of polygons. Each is an outer ring, followed by its holes. */
typedef struct {
    LIST(point) points;
    LIST(ring) rings;
    bounds box;
} shape;

typedef LIST(edge) edge_list;

ABM_BEGIN
static inline double lesser(double a, double b) { return b < a ? b : a; }
static inline double greater(double a, double b) { return b > a ? b : a; }
static inline point minus(point a, point b) { return (point){a.x - b.x, a.y - b.y}; }
static inline point moved(point p, point way, double t) {
    return (point){p.x + t * way.x, p.y + t * way.y};
}
static inline double inner(point a, point b) { return a.x * b.x + a.y * b.y; }
static inline double outer(point a, point b) { return a.x * b.y - a.y * b.x; } /* > 0: b is left */
static inline double apart(point a, point b) { return sqrt(inner(minus(a, b), minus(a, b))); }
static inline point left_of(point way) { return (point){-way.y, way.x}; }

static inline double edge_length(edge e) { return apart(e.a, e.b); }
static inline point edge_at(edge e, double t) { return moved(e.a, minus(e.b, e.a), t); }
static inline double edge_side(edge e, point p) { return outer(minus(e.b, e.a), minus(p, e.a)); }
static inline point edge_way(edge e) {
    return moved((point){0, 0}, minus(e.b, e.a), 1 / edge_length(e));
}

/* How far along the edge, from 0 to 1, its nearest point to `p` lies. */
static inline double edge_share(edge e, point p) {
    point along = minus(e.b, e.a);
    double square = inner(along, along);
    return square > 0 ? lesser(greater(inner(minus(p, e.a), along) / square, 0), 1) : 0;
}
static inline point edge_nearest(edge e, point p) { return edge_at(e, edge_share(e, p)); }
static inline double edge_distance(edge e, point p) { return apart(edge_nearest(e, p), p); }

/* Whether each has an end strictly on either side of the other. */
static inline int edges_cross(edge e, edge f) {
    return edge_side(e, f.a) * edge_side(e, f.b) < 0 && edge_side(f, e.a) * edge_side(f, e.b) < 0;
}
static inline double crossing_share(edge e, edge f) {
    return edge_side(f, e.a) / (edge_side(f, e.a) - edge_side(f, e.b));
}

static inline bounds bounds_with(bounds box, point p) {
    return (bounds){{lesser(box.low.x, p.x), lesser(box.low.y, p.y)},
                    {greater(box.high.x, p.x), greater(box.high.y, p.y)}};
}
static inline bounds edge_bounds(edge e) { return bounds_with((bounds){e.a, e.a}, e.b); }
static inline int bounds_within(bounds a, bounds b, double reach) {
    return a.low.x - reach <= b.high.x && b.low.x - reach <= a.high.x &&
           a.low.y - reach <= b.high.y && b.low.y - reach <= a.high.y;
}

static inline edge ring_edge(const shape *s, const ring *r, int i) {
    return (edge){s->points.at[r->first + i], s->points.at[r->first + (i + 1) % r->count]};
}
ABM_END

int shape_contains(const shape *s, point p);

/* Moves `origin` to (0, 0), rounds to 0.1 mm, and refuses rings that enclose nothing, cross
 * themselves or, as holes, lie outside their polygon. */
void shape_settle(loader *l, shape *s, point origin);

/* The border of the union, with the inside on the left. Edges between two polygons are left out. */
edge_list shape_outline(loader *l, const shape *s);
#endif
