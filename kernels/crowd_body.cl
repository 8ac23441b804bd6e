/* A pedestrian, the parameters that all share, and the world as a rule sees it. */
#ifndef CROWD_BODY_CL
#define CROWD_BODY_CL
ABM_BEGIN

enum { STACK_BITS = 16, STACK_TOP = 0xffff }; /* a stack is a word, with its top in the low bits */
enum { GONE = -2 };                           /* the action of one who has just left the scene */

/* What I remember: the people a square metre on each side of me, and my swerve from a threat. */
enum { CROWD_LEFT, CROWD_RIGHT, SWERVE_X, SWERVE_Y };

enum { DRAW_SPEED, DRAW_WAIT, DRAW_PATIENCE, DRAW_SHUFFLE_X, DRAW_SHUFFLE_Y };

// clang-format off
#define PEDESTRIAN(F) \
    F(float, x) F(float, y) F(float, z) \
    F(float, heading_x) F(float, heading_y) /* of the next stride */ \
    F(float, course_x) F(float, course_y)   /* the heading if nobody were about; 0 while waiting */ \
    F(float, speed) \
    F(float, free_speed) /* on the level, with nobody about */ \
    F(float, terrain)    /* the share of it that the ground here allows */ \
    F(float, pace)       /* the share of that which the next stride may have */ \
    F(float, radius) \
    F(float, clearance)  /* m to the nearest wall, at least */ \
    F(float, leeway)     /* m that I can walk, in any direction, before I must look around */ \
    F(float, clear)      /* m that the next stride may have */ \
    F(int, region) F(int, beyond)    /* where I am, and what my next portal leads to */ \
    ABM_ARRAY(F, float, opening, 4)  /* that portal's left x and y, and its right */ \
    ABM_ARRAY(F, float, memory, 4)   /* of other people: see above */ \
    ABM_ARRAY(F, float, corner, 3)   /* the one that I am rounding: see crowd_aim.cl */ \
    ABM_ARRAY(F, float, mark, 2) F(float, stuck) /* a point, and the s spent within a metre of it */ \
    F(int, leg)     /* of my route, or NONE */ \
    F(int, action)  /* a leaf of my top goal, or NONE until I ask for the next */ \
    F(float, wait)  /* s left */ \
    F(float, walked) /* m, in plan */ \
    F(int, set_off) /* the step in which I first set off, or NONE */ \
    F(abm_u64, sides) /* two bits for each counting line */ \
    F(abm_u16, party) \
    F(abm_u16, area) /* the last that I reached */ \
    F(abm_u64, goals) /* a stack of 1 + the root of each: my own, and one for each alarm */ \
    F(abm_u64, done)  /* beside it, how many actions of each are behind me */
// clang-format on
ABM_TYPE(pedestrian, PEDESTRIAN)

#define QUEUE(F) F(int, people) /* for each portal, how many are heading for it */
ABM_TYPE(queue, QUEUE)

/* For each tile of the rasters, how many are held up on it. */
#define STANDSTILL(F) F(int, people)
ABM_TYPE(standstill, STANDSTILL)

/* For each line, how many have crossed it each way, as seen from its first end. */
#define CROSSINGS(F) F(int, rightward) F(int, leftward)
ABM_TYPE(crossings, CROSSINGS)

/* Metres and seconds. demos/crowd.c has a flag for most, which says what it means. */
typedef struct {
    float dt, acceleration;
    float look_ahead;                 /* routine A */
    float personal_space, separation; /* C */
    float horizon, dodge;             /* D */
    float time_gap, creep, sidestep;  /* E */
    float patience, queue_weight;

    float least_radius;
    int step;     /* how many came before this one */
    int beat;     /* steps between two looks around, at most. A power of two */
    int sees_far; /* in this step: out to --sight, and not just to those who could make me brake */
    int area_count, line_count, first_slow;
} crowd_params;

typedef struct {
    const crowd_params *params;
    raster ground; /* of my deck */
    ABM_GLOBAL const deck *decks;
    ABM_GLOBAL const region *regions;
    ABM_GLOBAL const portal *portals;
    ABM_GLOBAL const segment *segments;
    ABM_GLOBAL const area *areas;
    ABM_GLOBAL const leg *legs;
    ABM_GLOBAL const int *choices;
    ABM_GLOBAL const goal *goals;
    ABM_GLOBAL const party *my_party;
    abm_view queues, standstills;
    float habit; /* from 0 to 1, and mine for life: it spreads people over a portal */
} world;

/* ---- Vectors ---- */

static inline vec vec_of(float x, float y) {
    vec v = {x, y};
    return v;
}
static inline vec vec_from(vec a, vec b) { return vec_of(b.x - a.x, b.y - a.y); }
static inline vec vec_plus(vec p, vec way, float t) {
    return vec_of(p.x + t * way.x, p.y + t * way.y);
}
static inline vec vec_times(vec v, float t) { return vec_of(t * v.x, t * v.y); }
static inline vec vec_left(vec v) { return vec_of(-v.y, v.x); }
static inline float vec_dot(vec a, vec b) { return a.x * b.x + a.y * b.y; }
static inline float vec_cross(vec a, vec b) { return a.x * b.y - a.y * b.x; } /* > 0: b is left */
static inline float vec_size(vec v) { return abm_sqrt(vec_dot(v, v)); }
static inline float vec_apart(vec a, vec b) { return vec_size(vec_from(a, b)); }

static inline vec vec_select(int condition, vec a, vec b) {
    return vec_of(condition ? a.x : b.x, condition ? a.y : b.y);
}

/* `v` at length 1, or `otherwise` if it has no direction. */
static inline vec vec_unit(vec v, vec otherwise) {
    const float tiny = 1e-6f;
    float size = vec_size(v);
    return vec_select(size > tiny, vec_times(v, 1 / abm_max(size, tiny)), otherwise);
}

static inline vec vec_turn(vec v, float cosine, float sine) {
    return vec_of(cosine * v.x - sine * v.y, sine * v.x + cosine * v.y);
}

/* ---- A pedestrian's ---- */

#define MOST_PACE 1.2f /* to be first at a crossing */

static inline vec place_of(const pedestrian *p) { return vec_of(p->x, p->y); }
static inline vec heading_of(const pedestrian *p) { return vec_of(p->heading_x, p->heading_y); }
static inline vec course_of(const pedestrian *p) { return vec_of(p->course_x, p->course_y); }
static inline float wanted_speed(const pedestrian *p) { return p->free_speed * p->terrain; }

static inline void set_heading(pedestrian *p, vec way) {
    p->heading_x = way.x;
    p->heading_y = way.y;
}

static inline float longest_stride(const crowd_params *params, const pedestrian *p) {
    return MOST_PACE * wanted_speed(p) * params->dt;
}

/* Multiples of the golden ratio spread evenly over any run of ids. */
static inline float habit_of(abm_view here) {
    return (float)(int)((abm_u32)abm_id(here) * 2654435769u >> 8) * (1.0f / 16777216);
}

static inline int deck_of(const world *w, const pedestrian *p) {
    return w->regions[p->region].deck;
}

static inline choice_range my_routes(const world *w, int to_area, int from_region) {
    return routes_from(w->choices, w->params->area_count, w->my_party->build, to_area, from_region);
}

/* Whether a portal lets me into a region. A stride may also clip the corner of a third region, so
 * away from gates any region will do, if I can go on from it. Those who wait keep clear of gates.
 */
static inline int may_enter(const world *w, const pedestrian *me, int to) {
    region mine = w->regions[me->region];
    int is_open = me->leg != NONE && !mine.gated && !w->regions[to].gated;
    for (int i = mine.first; i < mine.first + mine.count && !is_open; i++) {
        ABM_GLOBAL const portal *p = w->portals + i;
        is_open = p->to == to && !p->is_shut && (p->groups >> w->my_party->group & 1);
    }
    if (me->leg == NONE) return is_open && !mine.gated;

    choice_range onward = my_routes(w, w->legs[me->leg].area, to);
    return is_open && onward.begin < onward.end;
}

ABM_END
#endif
