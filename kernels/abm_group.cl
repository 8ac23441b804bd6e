/* Work-group functions for the hand-written kernels that abm_launch runs.
 *
 * They contain barriers, so every work-item of a one-dimensional group must make the same calls.
 * `scratch` is local memory with an element for each item, and may be reused as soon as a call
 * returns. A group may have any size. */

/* The sum of `value` over the items before mine. *total receives the sum over the whole group. */
static inline abm_u32 abm_group_scan(local abm_u32 *scratch, abm_u32 value, abm_u32 *total) {
    int me = (int)get_local_id(0), size = (int)get_local_size(0);
    scratch[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    /* Items sum stretches of eight, then one carries the sums from stretch to stretch. */
    if (8 * me < size)
        for (int i = 8 * me + 1; i < min(8 * me + 8, size); i++) scratch[i] += scratch[i - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0)
        for (int last = 7; last + 1 < size; last += 8)
            scratch[min(last + 8, size - 1)] += scratch[last];
    barrier(CLK_LOCAL_MEM_FENCE);
    int complete = me < 8 || (me & 7) == 7 || me == size - 1;
    abm_u32 through_mine = scratch[me] + (complete ? 0 : scratch[(me & ~7) - 1]);
    *total = scratch[size - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    return through_mine - value;
}

/* A stable sort: gives the place of my key, from 0, among the group's. Store your row there. No two
 * keys that are out of order may be more than `reach` items apart, and the time grows with it; the
 * group's size is always enough. An item without a row passes LONG_MAX. */
static inline int abm_group_sort(local abm_i64 *scratch, abm_i64 key, int reach) {
    int me = (int)get_local_id(0), last = (int)get_local_size(0) - 1, place = me;
    scratch[me] = key;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = max(me - reach, 0); i < me; i++) place -= scratch[i] > key;
    for (int i = min(me + reach, last); i > me; i--) place += scratch[i] < key;
    barrier(CLK_LOCAL_MEM_FENCE);
    return place;
}
