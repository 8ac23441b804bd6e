/* One digit of the radix sort behind cell lists, groups and contests, for a GPU. Each work-group
 * sorts a tile in local memory, so that its reads and writes of global memory are coalesced.
 *
 * An item is 32 bits of a key above a slot. `counts` has a row for each digit, with an entry for
 * each tile, and then the totals of the rows. These kernels take a pass's arguments. */

#define ABM__TILE_PASS(name) \
    kernel void name(const abm__numbers given, global const abm_u64 *from, global abm_u32 *counts, \
                     global abm_u64 *to, global void *d, global void *e, global void *f, \
                     global void *g, global void *h, global void *i, global void *j, \
                     global void *k, global void *l)

enum { ABM__EACH = ABM__TILE / ABM__TILE_GROUP };

typedef struct {
    abm_i64 count;
    int tiles, shift, mask;
} abm__digit;

ABM__FN abm__digit abm__digit_in(const abm__numbers *given) {
    abm__digit digit = {given->number[0], (int)given->number[1], (int)given->number[2],
                        (int)given->number[3]};
    return digit;
}

ABM__FN int abm__digit_of(abm__digit digit, abm_u64 item) {
    return (int)(item >> digit.shift) & digit.mask;
}

/* The sum of `value` over the work-items before mine. The last of `sums` then has the total. */
ABM__FN abm_u32 abm__scan_group(local abm_u32 *sums, abm_u32 value) {
    int me = (int)get_local_id(0);
    abm_u32 sum = value;
    for (int apart = 1; apart <= ABM__TILE_GROUP; apart *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[me] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += me >= apart ? sums[me - apart] : 0;
    }
    return sum - value;
}

ABM__TILE_PASS(abm__count_tiles) {
    local abm_u32 found[ABM__TILE_GROUP];
    const abm__digit digit = abm__digit_in(&given);
    const int me = (int)get_local_id(0), tile = (int)get_group_id(0);
    found[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int n = me; n < ABM__TILE; n += ABM__TILE_GROUP) {
        abm_i64 at = (abm_i64)tile * ABM__TILE + n;
        if (at < digit.count) atomic_inc(&found[abm__digit_of(digit, from[at])]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me <= digit.mask) counts[me * digit.tiles + tile] = found[me];
}

/* A work-group scans the row of one digit. */
ABM__TILE_PASS(abm__scan_tiles) {
    local abm_u32 sums[ABM__TILE_GROUP];
    const abm__digit digit = abm__digit_in(&given);
    const int me = (int)get_local_id(0), row = (int)get_group_id(0);
    abm_u32 total = 0;
    for (int first = 0; first < digit.tiles; first += ABM__TILE_GROUP) {
        global abm_u32 *count = counts + row * digit.tiles + first + me;
        int is_tile = first + me < digit.tiles;
        abm_u32 before = abm__scan_group(sums, is_tile ? *count : 0);
        if (is_tile) *count = total + before;
        total += sums[ABM__TILE_GROUP - 1];
    }
    if (me == 0) counts[(digit.mask + 1) * digit.tiles + row] = total;
}

/* A stable sort of a tile by four bits of the digit. Each work-item counts a run of the tile into
 * its own column of `ranks`, and a scan along the rows turns the counts into places. */
ABM__FN void abm__sort_tile(local abm_u64 *tile, local abm_u16 *ranks, local abm_u32 *sums,
                            abm__digit digit, int shift) {
    const int me = (int)get_local_id(0);
    abm_u64 mine[ABM__EACH];
    abm_u32 sum = 0;
    for (int row = 0; row < 16; row++) ranks[row * ABM__TILE_GROUP + me] = 0;
    for (int n = 0; n < ABM__EACH; n++) {
        mine[n] = tile[me * ABM__EACH + n];
        ranks[(abm__digit_of(digit, mine[n]) >> shift & 15) * ABM__TILE_GROUP + me]++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int n = 0; n < 16; n++) sum += ranks[16 * me + n];
    sum = abm__scan_group(sums, sum);
    for (int n = 0; n < 16; n++) {
        abm_u16 count = ranks[16 * me + n];
        ranks[16 * me + n] = (abm_u16)sum, sum += count;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int n = 0; n < ABM__EACH; n++) {
        int row = abm__digit_of(digit, mine[n]) >> shift & 15;
        tile[ranks[row * ABM__TILE_GROUP + me]++] = mine[n];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* The last tile is padded with the greatest item, which a stable sort leaves at its end. */
ABM__TILE_PASS(abm__move_tiles) {
    local abm_u64 tile[ABM__TILE];
    local abm_u16 ranks[16 * ABM__TILE_GROUP];
    local abm_u32 sums[ABM__TILE_GROUP], starts[ABM__TILE_GROUP];
    const abm__digit digit = abm__digit_in(&given);
    const int me = (int)get_local_id(0), number = (int)get_group_id(0), is_row = me <= digit.mask;
    const int length = (int)min(digit.count - (abm_i64)number * ABM__TILE, (abm_i64)ABM__TILE);
    for (int n = me; n < ABM__TILE; n += ABM__TILE_GROUP)
        tile[n] = n < length ? from[(abm_i64)number * ABM__TILE + n] : ABM_NOBODY;
    abm_u32 lower = abm__scan_group(sums, is_row ? counts[(digit.mask + 1) * digit.tiles + me] : 0);
    starts[me] = is_row ? lower + counts[me * digit.tiles + number] : 0;
    for (int shift = 0; digit.mask >> shift; shift += 4)
        abm__sort_tile(tile, ranks, sums, digit, shift);
    for (int n = me; n < length; n += ABM__TILE_GROUP)
        if (n > 0 && abm__digit_of(digit, tile[n]) != abm__digit_of(digit, tile[n - 1]))
            starts[abm__digit_of(digit, tile[n])] -= (abm_u32)n;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int n = me; n < length; n += ABM__TILE_GROUP)
        to[starts[abm__digit_of(digit, tile[n])] + (abm_u32)n] = tile[n];
}
