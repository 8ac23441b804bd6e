/* An open road, wholly in rules. driving.cl has IDM and MOBIL, and counts positions in ticks.
 *
 * Lane 0 is the rightmost, and the on-ramp lies beside it. A step is `drive`, `admit`, the births
 * and deaths that those ask for, and then `look`, in which everyone plans the next step. */
#include "driving.cl"

ABM_BEGIN
enum { RAMP = -1 };                          /* its number as a lane */
enum { LEFT = 1, RIGHT = -1 };               /* what a change adds to the lane */
enum { DETECTORS = 5 };                      /* one in the middle of each fifth of the road */
enum { SIGHT = 300, WARNING = 300 * METRE }; /* m; and how early the end of a lane is signed */

#define URGENCY 2.0f     /* m/s^2 that leaving a lane which ends is worth */
#define RAMP_SPEED 17.0f /* m/s, at which vehicles come up the ramp */

// clang-format off
#define CAR(F) \
    F(float, x)            /* `front` in metres, by which the runtime finds neighbours */ \
    F(abm_i64, front)      /* ticks */ \
    F(float, v) F(int, lane) F(int, truck) \
    F(int, wait)           /* steps until it may change lane again */ \
    F(abm_u64, leader) F(float, gap) /* the next in its lane, and the metres to it */ \
    F(int, stopping)       /* for a red light */ \
    F(int, merging)        /* the side to which it must leave a lane that ends, or 0 */ \
    F(float, acceleration) /* the plan for the next step, with the two below */ \
    F(int, room)           /* the ticks that it may use up */ \
    F(int, turn)           /* LEFT, RIGHT or 0 */
ABM_TYPE(car, CAR)

/* The start of a lane. A vehicle that is born here inherits the fields x to truck. */
#define GATE(F) \
    F(float, x) F(abm_i64, front) F(float, v) F(int, lane) F(int, truck) \
    F(float, due)          /* how much of the next vehicle is due */ \
    F(int, waiting) F(int, truck_is_next)
ABM_TYPE(gate, GATE)
// clang-format on

/* `passed` and `speeds` are sums over this minute so far. `flow` and `speed` are of the last. */
#define DETECTOR(F) F(int, total) F(int, passed) F(float, speeds) F(float, flow) F(float, speed)
ABM_TYPE(detector, DETECTOR)

typedef struct {
    driving rules;
    abm_i64 length, ramp_start, ramp_end, works_start, works_end, stop_line; /* ticks */
    int lanes, is_closed;       /* the works close the leftmost lane */
    float inflow, ramp, trucks; /* vehicles a step at one gate, and the trucks' share */
    float braking;              /* m/s^2 that are comfortable */
    int is_red, side;           /* for this step. All changes go to one side, so none collide */
} highway;

/* ---- What a driver sees ---- */

static inline body seen(car other) {
    body outline = {other.front, other.v, other.truck};
    return outline;
}

/* A standing car with its rear on the line. */
static inline body barrier_at(const highway *road, abm_i64 line) {
    body standing = {line + road->rules.car.size, 0, 0};
    return standing;
}

/* Where a lane ends, as signed at `front`; or 0. */
static inline abm_i64 end_of(const highway *road, int lane, abm_i64 front) {
    if (lane == RAMP) return road->ramp_end;

    int is_signed = front > road->works_start - WARNING && front < road->works_start;
    return road->is_closed && lane == road->lanes - 1 && is_signed ? road->works_start : 0;
}

static inline int may_enter(const highway *road, int lane, abm_i64 front) {
    if (lane < 0 || lane >= road->lanes) return 0;

    int is_by_works = front > road->works_start - WARNING && front < road->works_end;
    return !(road->is_closed && lane == road->lanes - 1 && is_by_works);
}

/* Whoever can stop at the comfortable rate does, and then keeps to that. */
static inline int stops_for_red(const highway *road, car me) {
    float distance = (float)(road->stop_line - me.front) / METRE;
    if (!road->is_red || distance <= 0 || distance > SIGHT) return 0;
    return me.stopping || me.v * me.v <= 2 * road->braking * distance;
}

typedef struct {
    body leader;        /* in my lane */
    body ahead, behind; /* in the lane to this step's side */
    body merger;        /* the nearest ahead of me who must get into my lane */
    abm_u64 leader_id;
} surroundings;

static inline surroundings survey(const highway *road, abm_view others, abm_u64 id, car me) {
    body far = nobody(me.front, 1);
    surroundings near_me = {far, far, nobody(me.front, -1), far, ABM_NOBODY};

    ABM_EACH (car, other, abm_near(others)) {
        int is_ahead = other.front >= me.front && other_at.id != id;
        if (is_ahead && other.lane == me.lane && other.front < near_me.leader.x) {
            near_me.leader = seen(other);
            near_me.leader_id = other_at.id;
        }
        if (other.lane == me.lane + road->side) {
            if (is_ahead && other.front < near_me.ahead.x) near_me.ahead = seen(other);
            if (!is_ahead && other.front > near_me.behind.x) near_me.behind = seen(other);
        }

        int wants_my_lane = other.merging && other.lane + other.merging == me.lane;
        if (is_ahead && wants_my_lane && other.front < near_me.merger.x)
            near_me.merger = seen(other);
    }
    return near_me;
}

/* ---- Planning ---- */

/* Plans to stay behind one more thing. */
static inline void keep_behind(const highway *road, car *me, body thing) {
    int gap = gap_to(&road->rules, seen(*me), thing);
    me->room = abm_imin(me->room, gap);
    me->acceleration = abm_min(me->acceleration, idm(&road->rules, seen(*me), gap, thing.v));
}

/* Makes room for someone whose lane ends, if that takes only comfortable braking. */
static inline void let_in(const highway *road, car *me, body merger) {
    int gap = gap_to(&road->rules, seen(*me), merger);
    if (gap <= 0) return;

    float yielding = idm(&road->rules, seen(*me), gap, merger.v);
    if (yielding > -road->braking) me->acceleration = abm_min(me->acceleration, yielding);
}

static inline int wants_to_change(const highway *road, car me, surroundings near_me) {
    if (me.wait || !may_enter(road, me.lane + road->side, me.front)) return 0;

    /* A red light holds the other lane too. */
    body line = barrier_at(road, road->stop_line);
    int is_line_nearer =
        gap_to(&road->rules, seen(me), line) < gap_to(&road->rules, seen(me), near_me.ahead);
    body ahead = me.stopping && is_line_nearer ? line : near_me.ahead;

    float staying = me.acceleration - (me.merging ? URGENCY : 0);
    return mobil(&road->rules, seen(me), staying, near_me.behind, ahead) > 0;
}

ABM_AGENT_RULE_WITH(look, car, ABM_PARAMS(highway) ABM_NEAR(others, car)) {
    const highway road = *params;
    surroundings near_me = survey(&road, others, abm_id(here), *me);
    abm_i64 lane_end = end_of(&road, me->lane, me->front);

    me->leader = near_me.leader_id;
    me->gap = (float)gap_to(&road.rules, seen(*me), near_me.leader) / METRE;
    me->stopping = stops_for_red(&road, *me);
    me->merging = 0;
    if (lane_end) me->merging = me->lane == RAMP ? LEFT : RIGHT;

    me->room = HORIZON;
    me->acceleration = top_acceleration(&road.rules, seen(*me));
    keep_behind(&road, me, near_me.leader);
    if (lane_end) keep_behind(&road, me, barrier_at(&road, lane_end));
    if (me->stopping) keep_behind(&road, me, barrier_at(&road, road.stop_line));
    let_in(&road, me, near_me.merger);

    me->turn = wants_to_change(&road, *me, near_me) ? road.side : 0;
}

/* ---- Moving ---- */

static inline abm_u64 detectors_behind(const highway *road, abm_i64 front) {
    return (abm_u64)((2 * DETECTORS * front / road->length + 1) / 2);
}

ABM_AGENT_RULE_WITH(drive, car,
                    ABM_PARAMS(highway) ABM_TABLE(others, car)
                        ABM_DIES ABM_ADDS(counts, detector, passed)
                            ABM_ADDS(speeds, detector, speeds)) {
    const highway road = *params;
    abm_u64 next_detector = detectors_behind(&road, me->front);
    motion next = follow(&road.rules, seen(*me), me->room, me->acceleration);
    me->front += next.advance;
    me->x = (float)me->front / METRE;
    me->v = next.v;

    /* Of a platoon that all want to change, only the first does, or they would swap for ever. */
    me->wait = abm_imax(me->wait - 1, 0);
    if (me->turn && !car_get(others, me->leader).turn) {
        me->lane += me->turn;
        me->wait = road.rules.wait_steps;
    }

    if (next_detector < DETECTORS && detectors_behind(&road, me->front) > next_detector) {
        abm_add(counts, next_detector, 1);
        abm_add(speeds, next_detector, me->v);
    }
    if (me->front >= road.length) abm_die(here);
}

/* `params` is the hours that have passed. */
ABM_ROW_RULE_WITH(end_minute, detector, ABM_PARAMS(float)) {
    me->total += me->passed;
    me->flow = (float)me->passed / *params;
    me->speed = me->passed ? me->speeds / (float)me->passed : 0;
    me->passed = 0;
    me->speeds = 0;
}

/* ---- Entering ---- */

/* The lanes' first vehicles are due one after another, so that they do not come abreast. */
ABM_AGENT_RULE_WITH(open_gate, gate, ABM_PARAMS(highway)) {
    me->lane = (int)abm_index(here) + RAMP;
    me->front = me->lane == RAMP ? params->ramp_start : 0;
    me->x = (float)me->front / METRE;
    me->due = me->lane == RAMP ? 0.5f : ((float)me->lane + 0.5f) / (float)params->lanes;
    me->truck_is_next = abm_uniform(here, 0) < params->trucks;
}

/* Whether the gap is the one that IDM wants at this speed, or more. */
static inline int has_room(const driving *rules, body me, body leader) {
    int gap = gap_to(rules, me, leader);
    float crowding = idm(rules, me, HORIZON, 0) - idm(rules, me, gap, leader.v);
    return gap > 0 && crowding <= top_acceleration(rules, me);
}

ABM_AGENT_RULE(enter, car) {}

/* Vehicles fall due at an even rate. Each enters at full speed if it has room for that, or else at
 * its leader's speed, or else it waits. */
ABM_AGENT_RULE_WITH(admit, gate, ABM_PARAMS(highway) ABM_NEAR(others, car) ABM_SPAWNS(enter)) {
    const highway road = *params;
    me->due += me->lane == RAMP ? road.ramp : road.inflow;
    me->waiting += (int)me->due;
    me->due -= abm_floor(me->due);
    if (me->waiting == 0) return;

    body leader = nobody(me->front, 1);
    ABM_EACH (car, other, abm_near(others))
        if (other.lane == me->lane && other.front < leader.x) leader = seen(other);

    body next = {me->front, 0, me->truck_is_next};
    next.v = 1 / per_speed(&road.rules, next);
    if (me->lane == RAMP) next.v = abm_min(next.v, RAMP_SPEED);
    if (!has_room(&road.rules, next, leader)) next.v = abm_min(next.v, leader.v);
    if (!has_room(&road.rules, next, leader)) return;

    me->v = next.v;
    me->truck = next.truck;
    me->truck_is_next = abm_uniform(here, 0) < road.trucks;
    me->waiting -= 1;
    abm_spawn(here, 1);
}
ABM_END
