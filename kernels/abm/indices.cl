/* Building an index: members sorted by a key, and where each key starts among them. Also the
 * directory, which is the index of ids. */

/* A coordinate's cell. Its word is a walker's int or a floater's float, and both ways are worked
 * out, so that there is no branch. */
ABM__FN abm_u32 abm__cell_of_word(const abm__shape *world, const abm__lookup *lookup, int axis,
                                  abm_u32 word) {
    const abm_u32 if_walker = 0u - (world->role == ABM__WALKER);
    const int last = lookup->cells[axis] - 1;

    float cell = (abm__bits_float(word & ~if_walker) - world->low[axis]) * lookup->density[axis];
    int rounded = (int)abm_min(abm_max(0, cell), (float)last);
    return (abm_u32)abm_imin(rounded + (int)(word & if_walker), last);
}

ABM__FN abm_u64 abm__key_of_cell(const abm__shape *world, const abm__lookup *lookup, abm_u32 x,
                                 abm_u32 y, abm_u32 z) {
    abm_u64 row = abm__cell_of_word(world, lookup, 1, y) +
                  (abm_u64)lookup->cells[1] * abm__cell_of_word(world, lookup, 2, z);
    return abm__cell_of_word(world, lookup, 0, x) + (abm_u64)lookup->cells[0] * row;
}

// clang-format off
#define abm__celling(F) \
    F(VALUE, abm__shape, world) \
    F(VALUE, abm__lookup, lookup) \
    F(ARRAY, const abm_u32, x) \
    F(ARRAY, const abm_u32, y) \
    F(ARRAY, const abm_u32, z) \
    F(ARRAY, abm_u64, items) /* 32 bits of a key above a slot */ \
    F(ARRAY, abm_u64, keys)
ABM__ARGS(abm__celling)
// clang-format on

ABM__FN abm_u64 abm__cell_at(const abm__celling *p, abm_i64 slot) {
    return abm__key_of_cell(&p->world, &p->lookup, p->x[slot], p->y[slot], p->z[slot]);
}

ABM__VECTOR_PASS(abm__list_cells, abm__celling, 0.5) {
    const abm_u32 x = abm__cell_of_word(&p->world, &p->lookup, 0, p->x[i]);
    const abm_u32 y = abm__cell_of_word(&p->world, &p->lookup, 1, p->y[i]);
    const abm_u32 z = abm__cell_of_word(&p->world, &p->lookup, 2, p->z[i]);
    const abm_u32 key = x + (abm_u32)p->lookup.cells[0] * (y + (abm_u32)p->lookup.cells[1] * z);

    p->items[i] = (abm_u64)key << 32 | (abm_u64)i;
}

/* Keys of over 32 bits are sorted twice. This gives the items their high halves, and lists them. */
ABM__SELDOM ABM__PASS(abm__list_long_cells, abm__celling, 3) {
    const abm_u32 slot = (abm_u32)p->items[i];

    p->keys[i] = abm__cell_at(p, slot);
    p->items[i] = p->keys[i] >> 32 << 32 | slot;
}

// clang-format off
#define abm__bucketing(F) \
    F(ARRAY, const abm_u64, sorted) /* items, or whole keys */ \
    F(VALUE, abm_i64, count) \
    F(VALUE, int, shift)            /* from one of those to its bucket */ \
    F(VALUE, abm_i64, buckets) \
    F(ARRAY, abm_u32, starts) \
    F(ARRAY, const abm_u64, items)  /* if given, they are unpacked into the next two */ \
    F(ARRAY, abm_u32, order) \
    F(ARRAY, abm_u64, keys)
ABM__ARGS(abm__bucketing)
// clang-format on

/* Each member marks the end of its bucket, and empty buckets take the mark before theirs. */
ABM__FN void abm__list_starts(const abm__bucketing *p, abm_i64 low, abm_i64 high) {
    abm_i64 rank =
        abm__lower_bound((ABM_GLOBAL void *)p->sorted, 0, p->count, (abm_u64)low << p->shift);
    if ((abm_u64)low > ABM_NOBODY >> p->shift) rank = p->count;

    abm_u32 start = (abm_u32)rank;
    p->starts[low] = start;
    if (high == low + 1) return;

    for (abm_i64 b = low + 1; b < high; b++) p->starts[b] = 0;
    for (; rank < p->count && p->sorted[rank] >> p->shift < (abm_u64)high - 1; rank++)
        p->starts[(p->sorted[rank] >> p->shift) + 1] = (abm_u32)rank + 1;

    for (abm_i64 b = low + 1; b < high; b++) {
        start = p->starts[b] > start ? p->starts[b] : start;
        p->starts[b] = start;
    }
}

/* An item is both a rank and a bucket, which saves a launch. */
ABM__RANGE_PASS(abm__fill_index, abm__bucketing, 1.5) {
    const abm_i64 ranks = abm__earlier(high, p->items ? p->count : 0);

    for (abm_i64 i = low; i < ranks; i++) p->order[i] = (abm_u32)p->items[i];
    for (abm_i64 i = low; p->keys && i < ranks; i++) p->keys[i] = p->items[i] >> 32;

    if (low < p->buckets) abm__list_starts(p, low, abm__earlier(high, p->buckets));
}

// clang-format off
#define abm__cataloguing(F) \
    F(ARRAY, abm_u64, ids) \
    F(VALUE, abm_i64, count) \
    F(VALUE, abm_u64, first) \
    F(VALUE, int, shift) \
    F(ARRAY, abm__entry, entries)
ABM__ARGS(abm__cataloguing)
// clang-format on

ABM__RANGE_PASS(abm__fill_directory, abm__cataloguing, 20) {
    abm_i64 slot =
        abm__lower_bound(p->ids, 0, p->count, p->first + ((abm_u64)low << 5 << p->shift));

    for (abm_i64 e = low; e < high; e++) {
        const abm_u64 end = p->first + (((abm_u64)e + 1) << 5 << p->shift);
        abm__entry entry = {(abm_u32)slot, 0};

        if (p->shift) slot = abm__lower_bound(p->ids, slot, p->count, end);
        for (; slot < p->count && p->ids[slot] < end; slot++)
            entry.present |= 1u << ((p->ids[slot] - p->first) & 31);
        p->entries[e] = entry;
    }
}

/* As abm__key_at_xyz, in a form that vectorises. */
ABM__FN abm_u32 abm__key_without_branches(const abm__habitat *habitat, int x, int y, int z) {
    const abm_u32 row = (abm_u32)(y & -(habitat->dims > 1)) +
                        (abm_u32)habitat->size[1] * (abm_u32)(z & -(habitat->dims > 2));
    return (abm_u32)x + (abm_u32)habitat->size[0] * row;
}

#ifndef ABM_ON_DEVICE
/* -- Maps and charts, which only the CPU path has -- */

// clang-format off
#define abm__mending(F) \
    F(VALUE, abm__habitat, habitat) \
    F(ARRAY, const int, x) \
    F(ARRAY, const int, y) \
    F(ARRAY, const int, z) \
    F(ARRAY, abm_u32, homes)  /* each slot's place, as the map has it */ \
    F(ARRAY, abm_u32, new_homes) \
    F(VALUE, abm_i64, kept)   /* slots that have both */ \
    F(VALUE, abm_u32, nowhere) \
    F(ARRAY, abm_u32, map) \
    F(ARRAY, abm_u32, bits)   /* one for each place that has an agent */
ABM__ARGS(abm__mending)
// clang-format on

ABM__VECTOR_PASS(abm__list_homes, abm__mending, 0.3) {
    p->new_homes[i] = abm__key_without_branches(&p->habitat, p->x[i], p->y[i], p->z[i]);
}

enum { ABM__MOVERS_AT_ONCE = 256 };

/* Lists those whose place has changed, among up to ABM__MOVERS_AT_ONCE slots from `low`. */
ABM__FN int abm__list_movers(const abm__mending *p, abm_i64 low, abm_i64 high, abm_u32 *movers) {
    const abm_i64 end = abm__earlier(high, low + ABM__MOVERS_AT_ONCE);
    const abm_i64 both = abm__earlier(end, p->kept);
    abm_u32 has_moves = 0;
    int count = 0;

    for (abm_i64 i = low; i < both; i++) has_moves |= p->homes[i] ^ p->new_homes[i];
    for (abm_i64 i = low; has_moves && i < both; i++) {
        movers[count] = (abm_u32)i;
        count += p->homes[i] != p->new_homes[i];
    }

    for (abm_i64 i = both > low ? both : low; i < end; i++) movers[count++] = (abm_u32)i;
    return count;
}

/* All leave before any enters, since one may take another's place. */
ABM__RANGE_PASS(abm__leave_homes, abm__mending, 0.5) {
    abm_u32 movers[ABM__MOVERS_AT_ONCE] = {0};

    for (; low < high; low += ABM__MOVERS_AT_ONCE) {
        const int count = abm__list_movers(p, low, high, movers);
        for (int n = 0; n < count; n++) p->map[p->homes[movers[n]]] = p->nowhere;
    }
}

/* A chart is a copy of a column that goes by place. Movers carry so many `fields` to their charts.
 */
// clang-format off
#define abm__moving_in(F) \
    abm__mending(F) F(BATCH, void, columns) F(BATCH, void, charts) F(VALUE, int, fields) \
    F(VALUE, abm_u64, widths) /* four bits for each */
// clang-format on
ABM__ARGS(abm__moving_in)

ABM__RANGE_PASS(abm__enter_homes, abm__moving_in, 1) {
    ABM__LEADING(abm__mending, homes);
    abm_u32 movers[ABM__MOVERS_AT_ONCE] = {0};

    for (; low < high; low += ABM__MOVERS_AT_ONCE) {
        const int count = abm__list_movers(&homes, low, high, movers);
        for (int n = 0; n < count; n++) p->map[p->new_homes[movers[n]]] = movers[n];

        for (int k = 0; k < p->fields; k++) {
            const int width = (int)(p->widths >> 4 * k & 15);
            for (int n = 0; n < count; n++)
                abm__set_word(p->charts[k], p->new_homes[movers[n]], width,
                              abm__word(p->columns[k], movers[n], width));
        }
    }
}

// clang-format off
#define abm__charting(F) \
    abm__mending(F) F(ARRAY, void, column) F(ARRAY, void, chart) F(VALUE, int, width)
// clang-format on
ABM__ARGS(abm__charting)

/* A store that changes nothing would still take the line from the other threads' caches. */
ABM__PASS(abm__chart_all, abm__charting, 1) {
    const abm_u64 word = abm__word(p->column, i, p->width);

    if (abm__word(p->chart, p->homes[i], p->width) != word)
        abm__set_word(p->chart, p->homes[i], p->width, word);
}

/* The other way: a column takes its values from a chart. */
ABM__PASS(abm__read_chart, abm__charting, 1) {
    abm__set_word(p->column, i, p->width, abm__word(p->chart, p->homes[i], p->width));
}

enum { ABM__MAP_WORD = 32 };

ABM_CONSTANT abm_u32 abm__single_bits[ABM__MAP_WORD] = {
    1u << 0,  1u << 1,  1u << 2,  1u << 3,  1u << 4,  1u << 5,  1u << 6,  1u << 7,
    1u << 8,  1u << 9,  1u << 10, 1u << 11, 1u << 12, 1u << 13, 1u << 14, 1u << 15,
    1u << 16, 1u << 17, 1u << 18, 1u << 19, 1u << 20, 1u << 21, 1u << 22, 1u << 23,
    1u << 24, 1u << 25, 1u << 26, 1u << 27, 1u << 28, 1u << 29, 1u << 30, 1u << 31};

/* An item is a word of bits. They come from a table, since SSE2 cannot shift each lane its own way.
 */
ABM__PASS(abm__mark_homes, abm__mending, 6) {
    ABM_GLOBAL const abm_u32 *slots = p->map + i * ABM__MAP_WORD;
    abm_u32 bits = 0;

    ABM__ROLLED
    for (int n = 0; n < ABM__MAP_WORD; n++)
        bits |= abm__single_bits[n] & (0u - (slots[n] != p->nowhere));
    p->bits[i] = bits;
}
#endif
