#include "demos/crowd/floor.h"
#include "demos/crowd/cuts.h"
#include <stdlib.h>

ABM_BEGIN
enum { CUT_EAST = 1, CUT_NORTH = 2, OUTSIDE = 65535 };
static const double cell_side = 1.0 / CELLS_A_METRE;

/* ---- The raster ---- */

typedef struct {
    int first, last;
} span;

static point cell_centre(int column, int row) {
    return (point){column * cell_side, row * cell_side};
}

static span cells_between(double low, double high, int count) {
    return (span){(int)greater(ceil(low * CELLS_A_METRE), 0),
                  (int)lesser(floor(high * CELLS_A_METRE), count - 2)};
}

static span rows_near(const crowd_floor *f, edge e, double reach) {
    return cells_between(lesser(e.a.y, e.b.y) - reach, greater(e.a.y, e.b.y) + reach, f->size.rows);
}

static span columns_near(const crowd_floor *f, edge e, double reach, int row) {
    double rise = e.b.y - e.a.y, y = row * cell_side - e.a.y;
    if (fabs(rise) > 1e-9)
        e = (edge){edge_at(e, lesser(greater((y - reach) / rise, 0), 1)),
                   edge_at(e, lesser(greater((y + reach) / rise, 0), 1))};
    return cells_between(lesser(e.a.x, e.b.x) - reach, greater(e.a.x, e.b.x) + reach,
                         f->size.columns);
}

/* The distance transform, straight from the walls' edges: exact, however thin a wall is. */
static void measure_clearance(loader *l, crowd_floor *f) {
    const double reach = (double)OPEN_FLOOR / CLEARANCE_A_METRE;
    int count = f->size.columns * f->size.rows;
    f->cells = NEW(l, floor_cell, count);
    for (int i = 0; i < count; i++) f->cells[i] = (floor_cell){NO_REGION, OPEN_FLOOR, 0};
    for (int i = 0; i < f->walls.count; i++) {
        edge wall = f->walls.at[i];
        span rows = rows_near(f, wall, reach);
        for (int row = rows.first; row <= rows.last; row++) {
            span columns = columns_near(f, wall, reach, row);
            for (int column = columns.first; column <= columns.last; column++) {
                floor_cell *cell = &f->cells[row * f->size.columns + column];
                double units = edge_distance(wall, cell_centre(column, row)) * CLEARANCE_A_METRE;
                if (units < cell->clearance) cell->clearance = (abm_u8)(units + 1e-6);
            }
        }
    }
}

/* ---- Cuts on the raster ---- */

/* Two cells side by side, which a cut passes between. */
typedef struct {
    int cut, left, right; /* first cells, later their regions */
    double along;         /* m from the start of the cut */
    double clearance;
} crossing;

typedef LIST(crossing) crossing_list;

static void part_cells(loader *l, crowd_floor *f, int cut, int column, int row, int north,
                       crossing_list *crossings) {
    edge e = f->cuts.at[cut],
         link = {cell_centre(column, row), cell_centre(column + !north, row + north)};
    /* The small bias keeps a row of centres that lies on the cut to one side of it. */
    double a = edge_side(e, link.a) - 1e-7, b = edge_side(e, link.b) - 1e-7;
    if ((a > 0) == (b > 0)) return;
    double along = inner(minus(edge_at(link, a / (a - b)), e.a), edge_way(e));
    if (along < -1e-3 || along > edge_length(e) + 1e-3) return;
    int cell = row * f->size.columns + column, other = cell + (north ? f->size.columns : 1);
    f->cells[cell].cuts |= (abm_u8)(north ? CUT_NORTH : CUT_EAST);
    PUSH(l, *crossings,
         (crossing){cut, a > 0 ? cell : other, a > 0 ? other : cell, along,
                    (double)f->cells[cell].clearance / CLEARANCE_A_METRE});
}

static crossing_list draw_cuts(loader *l, crowd_floor *f) {
    crossing_list crossings = {0};
    for (int cut = 0; cut < f->cuts.count; cut++) {
        span rows = rows_near(f, f->cuts.at[cut], 1.1 * cell_side);
        for (int row = rows.first; row <= rows.last; row++) {
            span columns = columns_near(f, f->cuts.at[cut], 1.1 * cell_side, row);
            for (int column = columns.first; column <= columns.last; column++)
                for (int north = 0; north < 2; north++)
                    part_cells(l, f, cut, column, row, north, &crossings);
        }
    }
    return crossings;
}

int floor_line_in(const shape *place, edge line) {
    point middle = edge_at(line, 0.5), aside = left_of(edge_way(line));
    return shape_contains(place, middle) || shape_contains(place, moved(middle, aside, 0.08)) ||
           shape_contains(place, moved(middle, aside, -0.08));
}

/* A gate in a plain corridor, where no corner calls for a cut, gets one of its own. */
static void cut_gate(loader *l, crowd_floor *f, const shape *plan, const shape *gate) {
    point centre = edge_at((edge){gate->box.low, gate->box.high}, 0.5);
    if (!shape_contains(plan, centre)) return;
    edge line = cut_through(f->walls, centre);
    if (edge_length(line) < f->radius || !floor_line_in(gate, line)) return;
    int spans = bounds_within(gate->box, (bounds){line.a, line.a}, cell_side) &&
                bounds_within(gate->box, (bounds){line.b, line.b}, cell_side);
    for (int i = 0; i < f->cuts.count; i++)
        if (floor_line_in(gate, f->cuts.at[i]) &&
            (!spans || fabs(outer(edge_way(line), edge_way(f->cuts.at[i]))) < 0.5))
            return;
    PUSH(l, f->cuts, line);
}

/* ---- Regions ---- */

typedef struct {
    loader *l;
    crowd_floor *f;
    int least_clearance;
    int_list seeds;
} flood;

static int is_dry(const flood *s, int cell) {
    return s->f->cells[cell].region == NO_REGION &&
           s->f->cells[cell].clearance >= s->least_clearance;
}

/* Seeds each stretch of the row above or below that the cells from `first` to `last` lead into. */
static void seed_row(flood *s, int first, int last, int offset) {
    const floor_cell *cells = s->f->cells;
    for (int cell = first, joined = 0; cell <= last; cell++) {
        int next = cell + offset;
        int open = is_dry(s, next) && !(cells[offset > 0 ? cell : next].cuts & CUT_NORTH);
        if (open && !joined) PUSH(s->l, s->seeds, next);
        joined = open && !(cells[next].cuts & CUT_EAST);
    }
}

static region_extent fill(flood *s, int start, int label) {
    floor_cell *cells = s->f->cells;
    int columns = s->f->size.columns, count = 0;
    point sum = {0, 0};
    for (PUSH(s->l, s->seeds, start); s->seeds.count;) {
        int first = s->seeds.at[--s->seeds.count], last = first;
        if (!is_dry(s, first)) continue;
        while (is_dry(s, first - 1) && !(cells[first - 1].cuts & CUT_EAST)) first--;
        while (is_dry(s, last + 1) && !(cells[last].cuts & CUT_EAST)) last++;
        for (int cell = first; cell <= last; cell++) cells[cell].region = (abm_u16)label;
        seed_row(s, first, last, columns), seed_row(s, first, last, -columns);
        int middle = (first + last) / 2;
        sum = moved(sum, cell_centre(middle % columns, middle / columns), last - first + 1);
        count += last - first + 1;
    }
    return (region_extent){{sum.x / count, sum.y / count}, count, 0};
}

/* A region is a connected part of the floor that is left after erosion by a body's radius. */
static void find_regions(loader *l, crowd_floor *f, const crowd_scene *scene) {
    flood s = {l, f, (int)ceil((f->radius + 0.009) * CLEARANCE_A_METRE), {0}};
    int columns = f->size.columns, count = columns * f->size.rows;
    for (int i = 0; i < columns; i++) f->cells[i].region = f->cells[count - 1 - i].region = OUTSIDE;
    for (int i = 0; i < count; i += columns)
        f->cells[i].region = f->cells[i + columns - 1].region = OUTSIDE;
    PUSH(l, f->extents, (region_extent){.pocket = 1});
    for (int cell = 0; cell < count; cell++) {
        if (!is_dry(&s, cell)) continue;
        point centre = cell_centre(cell % columns, cell / columns);
        point off_seams = {centre.x + 0.00314159, centre.y + 0.00271828};
        int inside = shape_contains(&scene->plan, off_seams);
        region_extent extent = fill(&s, cell, inside ? f->extents.count : OUTSIDE);
        if (inside && PUSH(l, f->extents, extent) > MOST_REGIONS)
            loader_refuse(l, scene->plan_line, "the plan has more than %d regions", MOST_REGIONS);
    }
    for (int cell = 0; cell < count; cell++)
        f->cells[cell].region =
            f->cells[cell].region == OUTSIDE ? NO_REGION : f->cells[cell].region;
    for (int i = 0; i < f->extents.count; i++) PUSH(l, f->regions, (region){0});
}

static int root_of(int *parent, int i) {
    while (parent[i] != i) i = parent[i] = parent[parent[i]];
    return i;
}

static void find_pockets(loader *l, crowd_floor *f) {
    int count = f->regions.count, largest = 0;
    int *parent = NEW(l, int, count), *cells = NEW(l, int, count);
    for (int i = 0; i < count; i++) parent[i] = i;
    for (int i = 0; i < f->portals.count; i++) {
        int from = root_of(parent, f->portals.at[i].from),
            to = root_of(parent, f->portals.at[i].to);
        parent[from] = to;
    }
    for (int i = 1; i < count; i++)
        largest = abm_imax(largest, cells[root_of(parent, i)] += f->extents.at[i].cells);
    for (int i = 1; i < count; i++)
        f->extents.at[i].pocket = cells[root_of(parent, i)] < abm_imin(largest, 50);
}

/* ---- Portals ---- */

static int by_portal(const void *first, const void *second) {
    const crossing *a = first, *b = second;
    if (a->right != b->right) return a->right - b->right;
    if (a->left != b->left) return a->left - b->left;
    if (a->cut != b->cut) return a->cut - b->cut;
    return (a->along > b->along) - (a->along < b->along);
}

/* Names each crossing's regions, and lists it both ways. The way back is along cut ~c. */
static crossing_list between_regions(loader *l, const crowd_floor *f, crossing_list of_cells) {
    crossing_list both = {0};
    for (int i = 0; i < of_cells.count; i++) {
        crossing c = of_cells.at[i];
        c.left = f->cells[c.left].region, c.right = f->cells[c.right].region;
        if (c.left == NO_REGION || c.right == NO_REGION || c.left == c.right) continue;
        PUSH(l, both, c);
        PUSH(l, both, (crossing){~c.cut, c.right, c.left, -c.along, c.clearance});
    }
    if (both.count) qsort(both.at, (size_t)both.count, sizeof(crossing), by_portal);
    return both;
}

/* One portal from all the crossings of one cut between two regions: a segment for each run. */
static void add_portal(loader *l, crowd_floor *f, const crossing *first, const crossing *end) {
    int cut = first->cut < 0 ? ~first->cut : first->cut;
    point start = f->cuts.at[cut].a, way = edge_way(f->cuts.at[cut]);
    if (first->cut < 0) way = (point){-way.x, -way.y};
    double width = 0, clearance = 0, rim = f->radius + cell_side / 2;
    portal p = {.from = first->right, .to = first->left, .first = f->segments.count, .groups = ~0u};
    for (const crossing *c = first, *run = first; c < end; c++) {
        clearance = greater(clearance, c->clearance);
        if (c + 1 < end && c[1].along - c->along < 1.5 * cell_side) continue;
        double length = c->along - run->along, inset = lesser(cell_side, length) / 2;
        PUSH(l, f->segments,
             to_segment((edge){moved(start, way, run->along + inset),
                               moved(start, way, c->along - inset)}));
        width += length + 2 * rim, run = c + 1, p.count++;
    }
    p.opening = to_segment(
        (edge){moved(start, way, first->along - rim), moved(start, way, end[-1].along + rim)});
    p.width = (float)greater(width, 2 * clearance); /* a short portal in the open is no door */
    region *from = &f->regions.at[p.from];
    if (!from->count++) from->first = f->portals.count;
    PUSH(l, f->portals, p);
    PUSH(l, f->cut_of, cut);
}

static void find_portals(loader *l, crowd_floor *f, crossing_list of_cells) {
    crossing_list all = between_regions(l, f, of_cells);
    for (int begin = 0, end = 0; begin < all.count; begin = end) {
        const crossing *first = &all.at[begin];
        while (end < all.count && all.at[end].cut == first->cut &&
               all.at[end].left == first->left && all.at[end].right == first->right)
            end++;
        add_portal(l, f, first, all.at + end);
    }
    for (int i = 0; i < f->portals.count; i++) {
        const portal *p = &f->portals.at[i];
        int back = f->regions.at[p->to].first;
        while (f->portals.at[back].to != p->from || f->cut_of.at[back] != f->cut_of.at[i]) back++;
        PUSH(l, f->back, back);
    }
    loader_release(l, all.at), loader_release(l, of_cells.at);
}

/* ---- Areas ---- */

/* A stretch of an area's outline that lies in one region. */
typedef struct {
    int region, order;
    edge line;
} stretch;

typedef LIST(stretch) stretch_list;

static int by_region(const void *first, const void *second) {
    const stretch *a = first, *b = second;
    return a->region != b->region ? a->region - b->region : a->order - b->order;
}

static void add_stretches(loader *l, const crowd_floor *f, const shape *place, edge e,
                          stretch_list *stretches) {
    bounds box = on_raster(f, edge_bounds(e));
    double from = 1, to = 0;
    for (int i = 0; i < 4; i++) {
        double t =
            edge_share(e, (point){i & 1 ? box.low.x : box.high.x, i & 2 ? box.low.y : box.high.y});
        from = lesser(from, t), to = greater(to, t);
    }
    int samples = 1 + (int)((to - from) * edge_length(e) * CELLS_A_METRE), before = NO_REGION;
    point inward = left_of(edge_way(e));
    int deep = shape_contains(place, moved(edge_at(e, 0.5), inward, 0.06));
    for (int i = 0; i < samples; i++) {
        point p = edge_at(e, from + (to - from) * (i + 0.5) / samples);
        int here = bounds_within(box, (bounds){p, p}, cell_side)
                       ? region_at(f, moved(p, inward, deep ? 0.06 : 0))
                       : NO_REGION;
        if (here != NO_REGION && here == before) stretches->at[stretches->count - 1].line.b = p;
        else if (here != NO_REGION) PUSH(l, *stretches, (stretch){here, stretches->count, {p, p}});
        before = here;
    }
}

/* In each region that it passes through, the border of an area is the last portal of a route. */
static void add_borders(loader *l, crowd_floor *f, stretch_list all) {
    if (all.count) qsort(all.at, (size_t)all.count, sizeof(stretch), by_region);
    for (int i = 0; i < all.count; i++) {
        stretch s = all.at[i];
        if (i == 0 || s.region != all.at[i - 1].region)
            PUSH(l, f->portals,
                 (portal){.from = s.region, .first = f->segments.count, .groups = ~0u});
        portal *p = &f->portals.at[f->portals.count - 1];
        floor_cell middle = cell_under(f->cells, f->size, to_vec(edge_at(s.line, 0.5)));
        p->width = (float)greater(p->width + edge_length(s.line) + 2 * f->radius,
                                  2.0 * middle.clearance / CLEARANCE_A_METRE);
        p->count++;
        PUSH(l, f->segments, to_segment(s.line));
    }
}

static void add_areas(loader *l, crowd_floor *f, const crowd_scene *scene) {
    double total = 0;
    f->areas = NEW(l, area, scene->areas.count);
    f->borders = NEW(l, int, scene->areas.count + 1);
    f->borders[0] = f->portals.count;
    for (int a = 0; a < scene->areas.count; a++) {
        const shape *place = &scene->areas.at[a];
        edge_list outline = shape_outline(l, place);
        stretch_list stretches = {0};
        f->areas[a] = (area){to_vec(place->box.low), to_vec(place->box.high), f->segments.count,
                             outline.count};
        for (int i = 0; i < outline.count; i++) {
            bounds box = on_raster(f, edge_bounds(outline.at[i]));
            if ((total += apart(box.low, box.high)) > LONGEST_OUTLINE)
                loader_refuse(l, scene->area_names.at[a].line,
                              "the areas' outlines are longer than %d m in all", LONGEST_OUTLINE);
            PUSH(l, f->segments, to_segment(outline.at[i]));
            add_stretches(l, f, place, outline.at[i], &stretches);
        }
        add_borders(l, f, stretches);
        f->borders[a + 1] = f->portals.count;
        loader_release(l, stretches.at), loader_release(l, outline.at);
    }
}

void floor_build(loader *l, crowd_floor *f, const crowd_scene *scene, double radius) {
    point top = scene->plan.box.high;
    double length = 0;
    f->radius = radius;
    f->size = (floor_size){(int)ceil(top.x + 1) * CELLS_A_METRE,
                           (int)ceil(top.y + 1) * CELLS_A_METRE, scene->areas.count};
    f->walls = shape_outline(l, &scene->plan);
    for (int i = 0; i < f->walls.count; i++) length += edge_length(f->walls.at[i]);
    if (length > LONGEST_OUTLINE)
        loader_refuse(l, scene->plan_line, "the walls are longer than %d m in all",
                      LONGEST_OUTLINE);
    measure_clearance(l, f);
    f->cuts = cut_floor(l, f->walls, 2 * radius + 0.13);
    for (int i = 0; i < scene->gates.count; i++)
        cut_gate(l, f, &scene->plan, &scene->areas.at[scene->gates.at[i].area]);
    crossing_list crossings = draw_cuts(l, f);
    find_regions(l, f, scene);
    find_portals(l, f, crossings);
    find_pockets(l, f);
    add_areas(l, f, scene);
}
ABM_END
