#include "demos/crowd/geometry.h"
#include <stdlib.h>

ABM_BEGIN
static const double touching = 2e-5; /* m: well below the rounding of the corners */

/* Edges are taken upwards, so a point on one that two rings share is in just one of them. */
static int ring_contains(const shape *s, const ring *r, point p) {
    if (!bounds_within(r->box, (bounds){p, p}, 0)) return 0;
    int inside = 0;
    point before = s->points.at[r->first + r->count - 1];
    for (int i = 0; i < r->count; i++) {
        point next = s->points.at[r->first + i];
        if ((before.y > p.y) != (next.y > p.y))
            inside ^= edge_side(next.y > p.y ? (edge){before, next} : (edge){next, before}, p) > 0;
        before = next;
    }
    return inside;
}

int shape_contains(const shape *s, point p) {
    int inside = 0;
    for (int i = 0; i < s->rings.count; i++) {
        const ring *r = &s->rings.at[i];
        if (!r->is_hole && inside) return 1;
        if (!r->is_hole) inside = ring_contains(s, r, p);
        else if (inside) inside = !ring_contains(s, r, p);
    }
    return inside;
}

static double rounded(double metres) { return floor(metres * 1e4 + 0.5) / 1e4; }

static void round_ring(shape *s, ring *r, point origin) {
    point *corners = s->points.at + r->first;
    int kept = 0;
    for (int i = 0; i < r->count; i++) {
        point p = {rounded(corners[i].x - origin.x), rounded(corners[i].y - origin.y)};
        if (!kept || apart(p, corners[kept - 1]) > 0) corners[kept++] = p;
    }
    r->count = kept - (kept > 1 && apart(corners[0], corners[kept - 1]) == 0);
    r->box = (bounds){corners[0], corners[0]};
    for (int i = 1; i < r->count; i++) r->box = bounds_with(r->box, corners[i]);
}

/* A corner that lies on another edge may miss it by the rounding, and that is no crossing. */
static int cross_clearly(edge e, edge f) {
    if (!bounds_within(edge_bounds(e), edge_bounds(f), 0) || !edges_cross(e, f)) return 0;
    return lesser(lesser(edge_distance(e, f.a), edge_distance(e, f.b)),
                  lesser(edge_distance(f, e.a), edge_distance(f, e.b))) > 2e-4;
}

static void check_ring(loader *l, const shape *s, const ring *r, point origin) {
    double twice_area = 0;
    for (int i = 0; i < r->count; i++) {
        edge e = ring_edge(s, r, i);
        twice_area += edge_side(e, r->box.low);
        for (int j = i + 2; j < r->count; j++) {
            edge f = ring_edge(s, r, j);
            if (!cross_clearly(e, f)) continue;
            point p = moved(edge_at(e, crossing_share(e, f)), origin, 1);
            loader_refuse(l, r->line, "the polygon crosses itself at (%.2f, %.2f)", p.x, p.y);
        }
    }
    if (fabs(twice_area) < 1e-8)
        loader_refuse(l, r->line, "the ring through (%.2f, %.2f) encloses no area",
                      s->points.at[r->first].x + origin.x, s->points.at[r->first].y + origin.y);
}

static int rings_overlap(const shape *s, const ring *shell, const ring *hole) {
    for (int i = 0; i < hole->count; i++) {
        edge e = ring_edge(s, hole, i);
        if (ring_contains(s, shell, e.a) || ring_contains(s, shell, edge_at(e, 0.5))) return 1;
        for (int j = 0; j < shell->count; j++)
            if (edges_cross(e, ring_edge(s, shell, j))) return 1;
    }
    return 0;
}

void shape_settle(loader *l, shape *s, point origin) {
    const ring *shell = s->rings.at;
    for (int i = 0; i < s->rings.count; i++) {
        ring *r = &s->rings.at[i];
        round_ring(s, r, origin);
        check_ring(l, s, r, origin);
        if (r->is_hole && !rings_overlap(s, shell, r))
            loader_refuse(l, r->line,
                          "the hole at (%.2f, %.2f) lies outside its polygon; the outer ring comes "
                          "first, and separate polygons go in a MULTIPOLYGON",
                          r->box.low.x + origin.x, r->box.low.y + origin.y);
        if (r->is_hole) continue;
        s->box = i ? bounds_with(bounds_with(s->box, r->box.low), r->box.high) : r->box;
        shell = r;
    }
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Fills `shares` with the places along `e`, in order and with its ends, where edges meet it. */
static int find_meetings(const shape *s, edge e, double *shares) {
    int count = 0;
    bounds box = edge_bounds(e);
    shares[count++] = 0, shares[count++] = 1;
    for (const ring *r = s->rings.at; r < s->rings.at + s->rings.count; r++)
        for (int i = 0; i < r->count && bounds_within(box, r->box, touching); i++) {
            edge f = ring_edge(s, r, i);
            if (!bounds_within(box, edge_bounds(f), touching)) continue;
            if (edge_distance(e, f.a) < touching) shares[count++] = edge_share(e, f.a);
            else if (edges_cross(e, f)) shares[count++] = crossing_share(e, f);
        }
    qsort(shares, (size_t)count, sizeof *shares, by_value);
    return count;
}

static void keep_if_border(loader *l, const shape *s, edge piece, edge_list *outline) {
    if (edge_length(piece) < touching) return;
    point middle = edge_at(piece, 0.5), left = left_of(edge_way(piece));
    int on_left = shape_contains(s, moved(middle, left, touching));
    if (on_left != shape_contains(s, moved(middle, left, -touching)))
        PUSH(l, *outline, on_left ? piece : (edge){piece.b, piece.a});
}

edge_list shape_outline(loader *l, const shape *s) {
    edge_list outline = {0};
    double *shares = NEW(l, double, s->points.count + 2);
    int pieces = 0;
    for (const ring *r = s->rings.at; r < s->rings.at + s->rings.count; r++)
        for (int i = 0; i < r->count; i++) {
            edge e = ring_edge(s, r, i);
            int count = find_meetings(s, e, shares);
            if ((pieces += count) > 8 * s->points.count + 10000)
                loader_refuse(l, r->line, "the polygons cross each other too often: merge them");
            for (int k = 1; k < count; k++)
                keep_if_border(l, s, (edge){edge_at(e, shares[k - 1]), edge_at(e, shares[k])},
                               &outline);
        }
    loader_release(l, shares);
    return outline;
}
ABM_END
