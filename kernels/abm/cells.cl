/* The geometry of a search: how far apart two agents are, and which runs of the index can hold an
 * agent's neighbours. Cells are numbered in row-major order, so a row of them is one run. */

/* A neighbour's id, its offset from me by the shortest way, and the square of its distance. */
typedef struct abm_pair {
    abm_u64 id;
    float dx, dy, dz, d2;
} abm_pair;

/* Half of the world along each axis, and its period, which is 0 where it does not wrap. */
typedef struct abm__torus {
    float half_way[3], period[3];
} abm__torus;

ABM__FN float abm__period(const abm__shape *shape, int axis) {
    return shape->edge[axis] == ABM_WRAP ? shape->extent[axis] : 0;
}

ABM__FN abm__torus abm__torus_of(const abm__shape *shape) {
    abm__torus torus = {{0.5f * shape->extent[0], 0.5f * shape->extent[1], 0.5f * shape->extent[2]},
                        {abm__period(shape, 0), abm__period(shape, 1), abm__period(shape, 2)}};
    return torus;
}

/* A coordinate wrapped or clamped into the world. */
ABM__FN float abm__brought_in(float low, float extent, int edge, float at) {
    float high = low + extent;

    /* Rounding can wrap onto the far edge, which is the near one. */
    float wrapped = at - abm_floor((at - low) / extent) * extent;
    wrapped = ((wrapped >= low) & (wrapped < high)) ? wrapped : low;

    int wraps = (edge == ABM_WRAP) & ((at < low) | (at >= high));
    return wraps ? wrapped : abm_clamp(at, low, high);
}

ABM__FN float abm__shortest(abm__torus torus, int axis, float d, int wraps) {
    const float half_way = torus.half_way[axis], period = torus.period[axis];
    if (!wraps) return d;

    float if_behind = d < -half_way ? -period : 0;
    return d - (d > half_way ? period : if_behind);
}

ABM__FN abm_pair abm__pair(abm__torus torus, abm__point me, abm__point other, int wraps) {
    abm_pair pair = {0, abm__shortest(torus, 0, other.fx - me.fx, wraps), 0, 0, 0};
    pair.d2 = pair.dx * pair.dx;

    if (me.dims > 1) {
        pair.dy = abm__shortest(torus, 1, other.fy - me.fy, wraps);
        pair.d2 += pair.dy * pair.dy;
    }
    if (me.dims > 2) {
        pair.dz = abm__shortest(torus, 2, other.fz - me.fz, wraps);
        pair.d2 += pair.dz * pair.dz;
    }
    return pair;
}

/* A pair is within the radius if abm__apart is at most abm__sight. */
ABM__FN float abm__apart(int role, abm_pair pair) {
    if (role == ABM__FLOATER) return pair.d2;
    return abm_max(abm_max(abm_abs(pair.dx), abm_abs(pair.dy)), abm_abs(pair.dz));
}

ABM__FN float abm__sight(const abm__lookup *lookup, int role) {
    return role == ABM__FLOATER ? lookup->radius * lookup->radius : lookup->radius;
}

ABM__FN float abm__coordinate(ABM_GLOBAL void *column, int role, abm_i64 at) {
    return role == ABM__FLOATER ? abm__floats(column)[at] : (float)abm__ints(column)[at];
}

ABM__FN abm__point abm__point_in(const abm__source *source, abm_i64 at, int role, int dims) {
    abm__point point = {0, 0, 0, dims, role, 0, 0, 0};

    point.fx = abm__coordinate(source->extra[ABM__X], role, at);
    if (dims > 1) point.fy = abm__coordinate(source->extra[ABM__Y], role, at);
    if (dims > 2) point.fz = abm__coordinate(source->extra[ABM__Z], role, at);
    if (role == ABM__FLOATER) return point;

    point.x = abm__ints(source->extra[ABM__X])[at];
    if (dims > 1) point.y = abm__ints(source->extra[ABM__Y])[at];
    if (dims > 2) point.z = abm__ints(source->extra[ABM__Z])[at];
    return point;
}

/* The k nearest are those closer than `d2`, and the first `ties` of those just that far. Where they
 * are listed, `ties` is their number. */
typedef struct abm__limit {
    float d2;
    int ties;
} abm__limit;

ABM__FN abm__limit abm__limit_of(const abm__source *source, abm_i64 slot) {
    abm__limit none = {abm__infinity(), 0x7fffffff};
    if (!source->terms.nearest) return none;
    return ((ABM_GLOBAL abm__limit *)source->extra[ABM__LIMITS])[slot];
}

ABM__FN int abm__admit(abm__limit *limit, int candidate, float d2) {
    int tie = candidate & (d2 == limit->d2) & (limit->ties > 0);
    limit->ties -= tie;
    return (candidate & (d2 < limit->d2)) | tie;
}

/* The cells to search along an axis, in rising order: `head` from 0, then the rest from `from`.
 * `wraps` tells which of the two may be nearer by way of the edge. */
enum { ABM__HEAD_WRAPS = 1, ABM__REST_WRAPS = 2 };

typedef struct abm__span {
    int head, from, count, wraps;
} abm__span;

typedef struct abm__box {
    abm__span x, y, z;
} abm__box;

typedef struct abm__run {
    abm_u32 begin, end;
    int wraps;
} abm__run;

/* For the cells from `low` to below `high`, which may lie beyond the world. */
ABM__FN abm__span abm__span_of(int low, int high, int cells, int edge) {
    abm__span span = {0, abm_imin(abm_imax(low, 0), cells - 1), 0, 0};
    span.count = abm_imax(abm_imin(high, cells) - span.from, 1);
    if (edge != ABM_WRAP) return span;

    const abm_i64 length = (abm_i64)high - low;
    if (length >= cells || low >= cells || high <= 0) {
        abm__span all = {0, 0, cells, ABM__HEAD_WRAPS | ABM__REST_WRAPS};
        return all;
    }

    span.count = (int)length;
    if (low < 0) {
        span.head = high;
        span.from = low + cells;
        span.wraps = ABM__REST_WRAPS;
    } else if (high > cells) {
        span.head = high - cells;
        span.wraps = ABM__HEAD_WRAPS;
    }

    if (length > cells / 2) span.wraps = ABM__HEAD_WRAPS | ABM__REST_WRAPS;
    return span;
}

ABM__FN abm__span abm__span_in_space(const abm__source *source, int axis, float least, float most) {
    const float low = source->shape.low[axis], density = source->lookup.density[axis];

    return abm__span_of(abm__cell(least - source->lookup.margin, low, density),
                        abm__cell(most + source->lookup.margin, low, density) + 1,
                        source->lookup.cells[axis], source->shape.edge[axis]);
}

/* In whole numbers, since a float cannot tell every place of a long grid from the next. */
ABM__FN abm__span abm__span_on_places(const abm__source *source, int axis, int least, int most) {
    const int radius = (int)abm_min(source->lookup.radius, 1e9f);

    return abm__span_of(least - radius, most + radius + 1, source->lookup.cells[axis],
                        source->shape.edge[axis]);
}

/* The cells that hold the neighbours of all who stand between two corners. */
ABM__FN abm__box abm__box_of(const abm__source *source, abm__point least, abm__point most) {
    const abm__span flat = {0, 0, 1, 0};
    abm__box box = {flat, flat, flat};

    if (least.role == ABM__FLOATER) {
        box.x = abm__span_in_space(source, 0, least.fx, most.fx);
        if (least.dims > 1) box.y = abm__span_in_space(source, 1, least.fy, most.fy);
        if (least.dims > 2) box.z = abm__span_in_space(source, 2, least.fz, most.fz);
    } else {
        box.x = abm__span_on_places(source, 0, least.x, most.x);
        if (least.dims > 1) box.y = abm__span_on_places(source, 1, least.y, most.y);
        if (least.dims > 2) box.z = abm__span_on_places(source, 2, least.z, most.z);
    }
    return box;
}

ABM__FN int abm__span_cell(abm__span span, int k) {
    return k < span.head ? k : span.from + k - span.head;
}

ABM__FN int abm__span_wraps(abm__span span, int is_head) {
    return span.wraps & (is_head ? ABM__HEAD_WRAPS : ABM__REST_WRAPS);
}

/* Most buckets have so few keys that they are compared without a branch. The array has the room. */
enum { ABM__FEW_KEYS = 4 };

/* The rank of the first member whose key is not below `key`. */
ABM__FN abm_u32 abm__rank_of(const abm__source *source, abm_u64 key) {
    ABM_GLOBAL abm_u32 *starts = abm__u32s(source->extra[ABM__STARTS]);
    if (ABM__OFTEN(source->lookup.shift == 0)) return starts[key];

    starts += key >> source->lookup.shift;
    const abm_u32 first = starts[0], count = starts[1] - first;
    if (!ABM__OFTEN(count <= ABM__FEW_KEYS))
        return (abm_u32)abm__lower_bound(source->extra[ABM__KEYS], first, first + count, key);

    ABM_GLOBAL const abm_u64 *keys = abm__u64s(source->extra[ABM__KEYS]) + first;
    return first + ((count > 0) & (keys[0] < key)) + ((count > 1) & (keys[1] < key)) +
           ((count > 2) & (keys[2] < key)) + ((count > 3) & (keys[3] < key));
}

/* A row of cells is one run of the index, or two where it wraps. */
ABM__FN int abm__runs_in(abm__box box) { return (box.x.head ? 2 : 1) * box.y.count * box.z.count; }

ABM__FN abm__run abm__run_in(const abm__source *source, abm__box box, int k) {
    const int is_head = box.x.head && !(k & 1);
    int row = box.x.head ? k >> 1 : k;
    int layer = 0;
    if (box.z.count > 1) layer = row / box.y.count;
    row -= layer * box.y.count;

    const int *cells = source->lookup.cells;
    abm_i64 first = abm__span_cell(box.y, row) + (abm_i64)cells[1] * abm__span_cell(box.z, layer);
    first = first * cells[0] + (is_head ? 0 : box.x.from);
    abm_i64 end = first + (is_head ? box.x.head : box.x.count - box.x.head);

    abm__run run;
    run.begin = abm__rank_of(source, (abm_u64)first);
    run.end = abm__rank_of(source, (abm_u64)end);
    run.wraps = abm__span_wraps(box.x, is_head) | abm__span_wraps(box.y, row < box.y.head) |
                abm__span_wraps(box.z, layer < box.z.head);
    return run;
}

/* One agent's way through its candidates, a run at a time. */
typedef struct abm__search {
    abm__point me;
    abm_u32 skip; /* my own slot, if I am among them */
    abm__limit limit;
    abm__box box;
    abm__run run; /* what is left of the present one */
    int next_run, runs;
} abm__search;

/* The lists of the nearest follow the index's order in one array, since abm_on still reads that. */
ABM__FN abm_i64 abm__start_of_nearest(const abm__shape *others, int nearest, abm_i64 slot) {
    return others->stride + slot * nearest;
}

/* `slot` is mine. Where the nearest are listed already, they are the only run. */
ABM__FN void abm__start_search(abm__search *search, const abm__source *others, abm_i64 slot) {
    const abm__run none = {0, 0, 0};
    search->skip = others->terms.is_own ? (abm_u32)slot : ~0u;
    search->limit = abm__limit_of(others, slot);
    search->box = abm__box_of(others, search->me, search->me);
    search->run = none;
    search->next_run = 0;
    search->runs = abm__runs_in(search->box);
    if (!others->terms.is_listed) return;

    search->run.begin = (abm_u32)abm__start_of_nearest(&others->shape, others->terms.nearest, slot);
    search->run.end = search->run.begin + (abm_u32)search->limit.ties;
    search->runs = 1;
}

ABM__FN void abm__open_run(abm__search *search, const abm__source *others) {
    if (!others->terms.is_listed) search->run = abm__run_in(others, search->box, search->next_run);
    search->next_run++;
}

/* Measures the candidate at a rank, and gives whether it is a neighbour. */
ABM__FN int abm__meet_candidate(abm__search *search, const abm__source *others, abm_u32 rank,
                                abm_pair *pair) {
    const abm__point me = search->me;
    const int is_listed = others->terms.is_listed;
    const abm_u32 slot = abm__u32s(others->extra[ABM__ORDER])[rank];
    const abm__point other = abm__point_in(others, is_listed ? slot : rank, me.role, me.dims);

    *pair = abm__pair(abm__torus_of(&others->shape), me, other, 1);
    if (is_listed) return 1;
    if (!(abm__apart(me.role, *pair) <= abm__sight(&others->lookup, me.role))) return 0;
    return slot != search->skip &&
           (!others->terms.nearest || abm__admit(&search->limit, 1, pair->d2));
}
