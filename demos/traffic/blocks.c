/* The traffic step on the CPU path. A thread takes a block of the table and deals it into one array
 * for each lane. There a leader is simply the next element, so IDM and MOBIL vectorise. Blocks move
 * in place, which halves the memory traffic, after each has copied what it needs of its neighbours.
 */
#include "demos/traffic/traffic.h"

enum {
    BLOCK = TRAFFIC_BLOCK,
    /* A margin has one lane's vehicles at a time, over two horizons: rivals, and those they see. */
    LONGEST_MARGIN = 2 * (HORIZON / METRE) / TRAFFIC_SHORTEST + 3,
    SLOTS = BLOCK + 2 * LONGEST_MARGIN + 4
};

/* Beside each block, for the side behind it and the side ahead. */
typedef struct {
    int margin_size[2];
    tally result;
} block_notes;

typedef struct {
    road all;
    driving rules;
    int leaving, sorted, margin_room;
    vehicle *margins;
    block_notes *notes;
} block_job;

/* A block with its margins. Each lane lies between two nobodies; the one being left comes first. */
typedef struct {
    abm_i64 x[SLOTS];
    float v[SLOTS];
    int truck[SLOTS];
    int ahead[SLOTS]; /* the slot of the next vehicle in the second lane */
    int row[SLOTS];   /* from the block's first, so below 0 in the margin behind */
    float acceleration[SLOTS], next_v[SLOTS], incentive[SLOTS];
    int advance[SLOTS];
    int first_end, second_end; /* where each lane's next vehicle goes */
} lanes;

static int margin_room(const driving *rules) {
    return 2 * HORIZON /
               abm_imax(abm_imin(rules->car.size, rules->truck.size), TRAFFIC_SHORTEST * METRE) +
           3;
}

ABM_BEGIN

static inline road block_of(road all, abm_i64 block) {
    abm_i64 i = block * BLOCK, count = all.count - i < BLOCK ? all.count - i : BLOCK;
    road part = {all.x + i,     all.v + i,    all.id + i, all.lane + i,
                 all.truck + i, all.wait + i, count,      all.ring};
    return part;
}

static inline vehicle *margin_of(const block_job *work, abm_i64 block, int is_ahead) {
    return work->margins + (2 * block + is_ahead) * work->margin_room;
}

/* Copies outwards until the lane has changed twice. That takes in all who want the same gap as the
 * vehicle at the edge, and their neighbours. */
static inline int copy_margin(road all, abm_i64 edge, int side, vehicle *margin, int room) {
    int size = 0, lane = all.lane[edge];
    for (int changes = 0; changes < 2 && size < room; size++) {
        margin[size] = around(all, edge + side * (size + 1));
        if (side * (margin[size].x - all.x[edge]) >= 2 * HORIZON) break;
        changes += margin[size].lane != lane;
        lane = margin[size].lane;
    }
    return size;
}

ABM_TASK(copy_margins, block_job) {
    abm_i64 first = task * BLOCK, last = first + block_of(arg->all, task).count - 1;
    int *size = arg->notes[task].margin_size;
    size[0] = copy_margin(arg->all, first, -1, margin_of(arg, task, 0), arg->margin_room);
    size[1] = copy_margin(arg->all, last, 1, margin_of(arg, task, 1), arg->margin_room);
}

static inline void put_body(lanes *near, int slot, body me) {
    near->x[slot] = me.x, near->v[slot] = me.v, near->truck[slot] = me.truck;
}

static inline body get_body(const lanes *near, int slot) {
    body me = {near->x[slot], near->v[slot], near->truck[slot]};
    return me;
}

static inline int deal(lanes *near, vehicle me, int row, int leaving) {
    int stays = me.lane != leaving;
    int slot = near->first_end + (-stays & (near->second_end - near->first_end));
    put_body(near, slot, body_of(me));
    near->ahead[slot] = near->second_end, near->row[slot] = row;
    near->first_end += !stays, near->second_end += stays;
    return slot;
}

/* A block and its margins, by row. */
typedef struct {
    road part;
    const vehicle *behind, *ahead;
    int first, end;
} window;

static inline vehicle row_in(const window *view, int row) {
    if (row < 0) return view->behind[-1 - row];
    return row < view->part.count ? get_row(view->part, row) : view->ahead[row - view->part.count];
}

static inline void deal_all(lanes *near, const window *view, int leaving, abm_u16 *slots) {
    const road part = view->part;
    int count = (int)part.count, leavers = 0;
    for (int row = 0; row < count; row++) leavers += part.lane[row] == leaving;
    for (int row = view->first; row < 0; row++) leavers += row_in(view, row).lane == leaving;
    for (int row = count; row < view->end; row++) leavers += row_in(view, row).lane == leaving;

    near->first_end = 0, near->second_end = leavers + 2;
    for (int row = view->first; row < 0; row++) deal(near, row_in(view, row), row, leaving);
    for (int row = 0; row < count; row++)
        slots[row] = (abm_u16)deal(near, get_row(part, row), row, leaving);
    for (int row = count; row < view->end; row++) deal(near, row_in(view, row), row, leaving);

    body beyond = nobody(row_in(view, view->end - 1).x, 1);
    put_body(near, near->first_end, beyond);
    put_body(near, near->first_end + 1, nobody(row_in(view, view->first).x, -1));
    put_body(near, near->second_end, beyond);
}

/* Gives the least gap. */
static inline int follow_leaders(lanes *near, const driving *rules, int first, int end) {
    int least_gap = HORIZON;
    for (int slot = first; slot < end; slot++) {
        body me = get_body(near, slot), leader = get_body(near, slot + 1);
        int gap = gap_to(rules, me, leader);
        float acceleration = idm(rules, me, gap, leader.v);
        motion next = follow(rules, me, gap, acceleration);
        near->acceleration[slot] = acceleration;
        near->advance[slot] = next.advance, near->next_v[slot] = next.v;
        least_gap = abm_imin(least_gap, gap);
    }
    return least_gap;
}

static inline void weigh_changes(lanes *near, const driving *rules) {
    const int end = near->first_end;
    ABM_VECTORISE
    for (int slot = 0; slot < end; slot++) {
        int ahead = near->ahead[slot];
        near->incentive[slot] = mobil(rules, get_body(near, slot), near->acceleration[slot],
                                      get_body(near, ahead - 1), get_body(near, ahead));
    }
}

/* Whether someone in sight, on one side of me, has the better claim to the same gap. */
static inline int is_beaten(const lanes *near, const window *view, int me, int side) {
    for (int slot = me + side; slot >= 0 && slot < near->first_end; slot += side) {
        if (near->ahead[slot] != near->ahead[me]) return 0;
        if (side * (near->x[slot] - near->x[me]) >= HORIZON) return 0;
        vehicle rival = row_in(view, near->row[slot]);
        if (!rival.wait && beats(near->incentive[slot], rival.id, near->incentive[me],
                                 view->part.id[near->row[me]]))
            return 1;
    }
    return 0;
}

/* Lists the block's rows that change lane, and gives how many. */
static inline int pick_changers(const lanes *near, const window *view, abm_u16 *rows) {
    int count = 0;
    for (int slot = 0; slot < near->first_end; slot++) {
        if (!(near->incentive[slot] > 0)) continue;
        int row = near->row[slot];
        if (row < 0 || row >= view->part.count || view->part.wait[row]) continue;
        if (!is_beaten(near, view, slot, -1) && !is_beaten(near, view, slot, 1))
            rows[count++] = (abm_u16)row;
    }
    return count;
}

/* Also lists the rows that are now behind an earlier one, and gives how many. */
static inline int advance_all(road part, const lanes *near, const abm_u16 *slots, abm_u16 *passed) {
    int count = 0;
    abm_i64 front = 0;
    for (int row = 0; row < part.count; row++) {
        abm_i64 x = part.x[row] + near->advance[slots[row]];
        part.x[row] = x, part.v[row] = near->next_v[slots[row]];
        passed[count] = (abm_u16)row;
        count += x < front;
        front = x < front ? front : x;
    }
    for (int row = 0; row < part.count; row++)
        part.wait[row] = (abm_u16)(part.wait[row] - (part.wait[row] > 0));
    return count;
}

/* An insertion sort. Gives how many joints between groups were crossed, as OpenCL would merge. */
static inline int sink_passed(road part, const abm_u16 *passed, int count) {
    abm_u64 crossed = 0;
    for (int i = 0; i < count; i++) {
        abm_u64 to = (abm_u64)sink(part, 0, passed[i]);
        crossed |= ((abm_u64)1 << passed[i] / GROUP) - ((abm_u64)1 << to / GROUP);
    }
    return abm_popcount(crossed);
}

ABM_TASK(move_block, block_job) {
    const driving rules = arg->rules;
    const road part = block_of(arg->all, task);
    block_notes *notes = &arg->notes[task];
    const window view = {part, margin_of(arg, task, 0), margin_of(arg, task, 1),
                         -notes->margin_size[0], (int)part.count + notes->margin_size[1]};
    lanes near;
    abm_u16 slots[BLOCK], rows[BLOCK];

    deal_all(&near, &view, arg->leaving, slots);
    int least_gap = abm_imin(follow_leaders(&near, &rules, 0, near.first_end),
                             follow_leaders(&near, &rules, near.first_end + 2, near.second_end));
    weigh_changes(&near, &rules);
    int changers = pick_changers(&near, &view, rows);
    for (int i = 0; i < changers; i++) { /* advance_all counts the wait down */
        part.lane[rows[i]] ^= 1;
        part.wait[rows[i]] = (abm_u16)(rules.wait_steps + 1);
    }
    int passed = advance_all(part, &near, slots, rows);
    int merges = arg->sorted ? sink_passed(part, rows, passed) : 0;
    notes->result = (tally){least_gap, (abm_u32)changers, (abm_u32)merges};
}

ABM_END

static size_t block_count(const traffic *t) {
    return (size_t)(abm_count(t->vehicles) + BLOCK - 1) / BLOCK;
}

static size_t margin_bytes(const traffic *t) {
    return 2 * block_count(t) * (size_t)margin_room(&t->rules) * sizeof(vehicle);
}

void traffic_open_blocks(traffic *t) {
    size_t note_bytes = block_count(t) * sizeof(block_notes);
    t->tallies = abm_make_buffer(t->sim, &(abm_buffer_desc){.size = note_bytes});
    t->margins = abm_make_buffer(t->sim, &(abm_buffer_desc){.size = margin_bytes(t)});
}

tally traffic_move_blocks(traffic *t, int sorted) {
    size_t blocks = block_count(t);
    block_job work = {.all = traffic_map(t, ABM_READ_WRITE),
                      .rules = t->rules,
                      .leaving = lane_to_leave(t->steps),
                      .sorted = sorted,
                      .margin_room = margin_room(&t->rules),
                      .margins = abm_map(t->margins, ABM_READ_WRITE, 0, margin_bytes(t)),
                      .notes =
                          abm_map(t->tallies, ABM_READ_WRITE, 0, blocks * sizeof(block_notes))};
    abm_run_tasks(t->sim, &copy_margins, (abm_i64)blocks, &work);
    abm_run_tasks(t->sim, &move_block, (abm_i64)blocks, &work);
    tally total = {HORIZON, 0, 0};
    for (size_t block = 0; block < blocks; block++) {
        tally part = work.notes[block].result;
        total.least_gap = abm_imin(total.least_gap, part.least_gap);
        total.lane_changes += part.lane_changes, total.merges += part.merges;
    }
    abm_unmap(t->tallies);
    abm_unmap(t->margins);
    traffic_unmap(t);
    return total;
}
