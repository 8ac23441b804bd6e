/* Several steps of a place rule in one launch, on a GPU. A work-group copies a pane of the grid
 * into local memory, and steps it there. Each step spoils a rim as wide as the reach, so panes
 * overlap, and only their middles are stored. For such a kernel the runtime defines
 *
 *     ABM__PANE_WIDTH, ABM__PANE_HEIGHT   in slots, with the rim
 *     ABM__PANE_STEPS, ABM__PANE_REACH
 *     ABM__PANE_FIELDS   a bit for each field that the rule writes. The rest stay in global memory
 *     ABM__PANE_BYTES    of those fields, in one slot
 *     ABM__PANE_PASTS    a bit for each of them that has a history
 *     ABM__PANE_BITS     1 if a slot has 64 places
 *
 * Other groups read a field's past while this one stores, so with a history both results go to new
 * buffers: ABM__PANE_PRESENTS and ABM__PANE_EARLIERS list them by field. */
#ifdef ABM__PANE_STEPS

enum {
    ABM__PANE_SLOTS = ABM__PANE_WIDTH * ABM__PANE_HEIGHT,
    ABM__PANE_RIM = ABM__PANE_STEPS * ABM__PANE_REACH,
    ABM__PANE_SIZE = ABM__PANE_SLOTS * ABM__PANE_BYTES
};

/* A slot of a pane, and the place that it shows. */
typedef struct abm__spot {
    local abm_u8 *pane;
    int slot;        /* of that place in the pane: another slot only for a mirror's ghost */
    int column, row; /* of that place in the grid, or -1 beyond a fixed edge */
    int words;       /* in a row of the grid */
    abm_u64 wraps;   /* bits: all ones if a row wraps */
} abm__spot;

/* Whether a slot is so far inside the pane. Coordinates may lie outside it. */
ABM__FN int abm__is_inside_rim(int x, int y, int rim) {
    return x >= rim && x < ABM__PANE_WIDTH - rim && y >= rim && y < ABM__PANE_HEIGHT - rim;
}

/* Where the work-group's pane starts in the grid. Groups go along the rows. */
ABM__FN int2 abm__pane_corner(const abm__shape *shape) {
    const int width = ABM__PANE_WIDTH - 2 * ABM__PANE_RIM;
    const int height = ABM__PANE_HEIGHT - 2 * ABM__PANE_RIM;
    const int across = (shape->words + width - 1) / width, group = (int)get_group_id(0);

    return (int2)(group % across * width, group / across * height) - ABM__PANE_RIM;
}

/* Beyond a wrapped edge, a slot has its place's neighbours around it, and is stepped like any
 * other. Beyond a mirror they are the wrong way round, so it repeats the step of the place itself.
 * A slot that cannot be right within `rim` of the pane's sides gets the column -1. */
ABM__FN abm__spot abm__spot_of(const abm__shape *shape, int2 corner, int slot, int rim) {
    const int x_edge = ABM__PANE_BITS ? ABM_WRAP : shape->edge[0];
    int x = slot % ABM__PANE_WIDTH, y = slot / ABM__PANE_WIDTH;
    abm__spot spot = {0, 0, -1, -1, shape->words, 0 - (abm_u64)(shape->edge[0] == ABM_WRAP)};
    if (!abm__is_inside_rim(x, y, rim)) return spot;

    spot.column = abm__fold(corner.x + x, shape->words, x_edge);
    spot.row = abm__fold(corner.y + y, shape->size[1], shape->edge[1]);
    if (x_edge == ABM_MIRROR) x = spot.column - corner.x;
    if (shape->edge[1] == ABM_MIRROR) y = spot.row - corner.y;

    spot.slot = x + y * ABM__PANE_WIDTH;
    if (spot.row < 0 || (rim && !abm__is_inside_rim(x, y, rim))) spot.column = -1;
    return spot;
}

ABM__FN abm_i64 abm__slot_of_spot(const abm__shape *shape, abm__spot spot) {
    if (spot.column < 0) return shape->nowhere;
    return shape->origin + spot.column + spot.row * shape->pitch[1];
}

/* The word before a row's first is its last, shifted by a bit: see abm__wrap_bits. */
ABM__FN abm_u64 abm__shift_at_ends(const abm__spot *spot, int dx, abm_u64 word) {
    if (dx < 0 && spot->column == 0) return word << 1 | (word >> 63 & spot->wraps);
    if (dx > 0 && spot->column == spot->words - 1) return word >> 1 | (word << 63 & spot->wraps);
    return word;
}

// clang-format off
#if ABM__PANE_BITS
#define ABM__AS_SEEN(T, value) (T)abm__shift_at_ends(spot, dx, (abm_u64)(value))
#else
#define ABM__AS_SEEN(T, value) (value)
#endif

/* A pane has a plane for each element of each of its fields. */
#define ABM__IN_EACH_PLANE(T, n, statement) \
    if (ABM__PANE_FIELDS >> k++ & 1) { \
        ABM__ELEMENTS_OF(n) { statement; plane += ABM__PANE_SLOTS * sizeof(T); } \
    }
#define ABM__FROM_PLANE(T, to) \
    if (mask >> (k - 1) & 1) to = ABM__AS_SEEN(T, ((local T *)plane)[slot])
#define ABM__FROM_PANE(T, f) ABM__IN_EACH_PLANE(T, 1, ABM__FROM_PLANE(T, me.f))
#define ABM__FROM_PANE_ARRAY(T, f, n) ABM__IN_EACH_PLANE(T, n, ABM__FROM_PLANE(T, me.f[e]))
#define ABM__TO_PANE(T, f) ABM__IN_EACH_PLANE(T, 1, ((local T *)plane)[slot] = me.f)
#define ABM__TO_PANE_ARRAY(T, f, n) ABM__IN_EACH_PLANE(T, n, ((local T *)plane)[slot] = me.f[e])

/* Each takes a struct as global memory has it. The compiler drops the loads that are replaced. */
#define ABM__PANE_FUNCTIONS(T, FIELDS) \
    ABM__FN struct T T##__from_pane(struct T me, local abm_u8 *plane, int slot, abm_u32 mask, \
                                    const abm__spot *spot, int dx) { \
        int k = 0; \
        FIELDS(ABM__FROM_PANE) \
        return me; \
    } \
    ABM__FN void T##__to_pane(struct T me, local abm_u8 *plane, int slot) { \
        int k = 0; \
        FIELDS(ABM__TO_PANE) \
    } \
    ABM__FN struct T T##__freshen(struct T me, abm_view view, int dx, int dy) { \
        const abm__spot *spot = (const abm__spot *)view.around; \
        if (view.kind != ABM__HERE) return me; \
        return T##__from_pane(me, spot->pane, spot->slot + dx + dy * ABM__PANE_WIDTH, ~0u, spot, \
                              dx); \
    }
#define ABM__FRESH(T, value, view, dx, dy) T##__freshen(value, view, dx, dy)
#define ABM__READS_AROUND 0 /* abm__self.around is a spot */

/* Runs the next statement for each slot that is right within `rim`, or beyond a fixed edge. */
#define ABM__EACH_SPOT(rim) \
    for (int abm__s = (int)get_local_id(0); abm__s < ABM__PANE_SLOTS; \
         abm__s += (int)get_local_size(0)) \
        for (abm__spot abm__here = abm__spot_of(&abm__own.shape, abm__corner, abm__s, rim); \
             abm__here.words; abm__here.words = 0)

/* The two panes take turns, as a grid's two buffers do, so the second starts as the past. */
#define ABM__FILL_PANES(T) \
    ABM__EACH_SPOT(0) { \
        const abm_i64 abm__slot = abm__slot_of_spot(&abm__own.shape, abm__here); \
        struct T abm__place = T##__load(&abm__own, abm__slot); \
        T##__to_pane(abm__place, abm__panes, abm__s); \
        T##__reload(abm__out.column, abm__own.shape.stride, abm__slot, &abm__place, abm__history); \
        T##__to_pane(abm__place, abm__panes + ABM__PANE_SIZE, abm__s); \
    }

#define ABM__STEP_PANE(name, T, clauses, from, to, rim) \
    ABM__EACH_SPOT(rim) { \
        if (abm__here.column < 0) continue; \
        abm__here.pane = from; \
        ABM__STEP_PLACE(name, T, clauses, abm__out.column, abm__here.column, abm__here.row, 0, \
            abm__me.around = &abm__here; \
            abm__new = T##__from_pane(abm__new, from, abm__here.slot, ~0u, &abm__here, 0); \
            abm__past = T##__from_pane(abm__past, from, abm__here.slot, ~0u, &abm__here, 0); \
            abm__past = T##__from_pane(abm__past, to, abm__s, abm__history, &abm__here, 0);) \
        T##__to_pane(abm__new, to, abm__s); \
    }

#define ABM__STORE_PANE(T, pane, columns, fields) \
    { \
        const struct T abm__place = T##__from_pane(T##__none(), pane, abm__s, ~0u, &abm__here, 0); \
        T##__store(columns, abm__own.shape.stride, abm__slot_of_spot(&abm__own.shape, abm__here), \
                   &abm__place, fields); \
    }

#define ABM__RUN_PANES(name, T, clauses) \
    local abm_u64 abm__room[2 * ABM__PANE_SIZE / 8]; \
    local abm_u8 *const abm__panes = (local abm_u8 *)abm__room; \
    global void *const abm__presents[ABM__FIELDS] = {ABM__PANE_PRESENTS}; \
    global void *const abm__earliers[ABM__FIELDS] = {ABM__PANE_EARLIERS}; \
    const int2 abm__corner = abm__pane_corner(&abm__own.shape); \
    const abm_u64 abm__first_step = abm__now.step; \
    ABM__BIND_CLAUSES(T, clauses) \
    ABM__FILL_PANES(T) \
    _Pragma("unroll 1") for (int abm__t = 0; abm__t < ABM__PANE_STEPS; abm__t++) { \
        const abm__frame abm__now = abm__frame_at(abm__seed, abm__key, abm__first_step + abm__t); \
        local abm_u8 *const abm__from = abm__panes + abm__t % 2 * ABM__PANE_SIZE; \
        local abm_u8 *const abm__to = abm__panes + (1 - abm__t % 2) * ABM__PANE_SIZE; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        ABM__STEP_PANE(name, T, clauses, abm__from, abm__to, (abm__t + 1) * ABM__PANE_REACH) \
    } \
    barrier(CLK_LOCAL_MEM_FENCE); \
    local abm_u8 *const abm__last = abm__panes + ABM__PANE_STEPS % 2 * ABM__PANE_SIZE; \
    local abm_u8 *const abm__before = abm__panes + (1 - ABM__PANE_STEPS % 2) * ABM__PANE_SIZE; \
    ABM__EACH_SPOT(ABM__PANE_RIM) { \
        if (abm__here.column < 0 || \
            abm__here.column != abm__corner.x + abm__s % ABM__PANE_WIDTH || \
            abm__here.row != abm__corner.y + abm__s / ABM__PANE_WIDTH) \
            continue; \
        ABM__STORE_PANE(T, abm__last, abm__out.column, ABM__PANE_FIELDS & ~ABM__PANE_PASTS) \
        ABM__STORE_PANE(T, abm__last, abm__presents, ABM__PANE_PASTS) \
        ABM__STORE_PANE(T, abm__before, abm__earliers, ABM__PANE_PASTS) \
    }
// clang-format on

#else
#define ABM__PANE_PARAMETERS
#endif
