/* A pedestrian, the parameters that all share, and the world as a rule sees it. */
#ifndef CROWD_BODY_CL
#define CROWD_BODY_CL
ABM_BEGIN

enum { STACK = MOST_ALARMS + 1 };

// clang-format off
#define PEDESTRIAN(F) \
    F(float, x) F(float, y) \
    F(float, heading_x) F(float, heading_y) /* of the next stride */ \
    F(float, course_x) F(float, course_y)   /* the heading if nobody were about; 0 while waiting */ \
    F(float, speed) F(float, free_speed) \
    F(float, pace)      /* the share of the free speed that the next stride may have */ \
    F(float, berth)     /* from 0 to 1: how wide a berth I give to corners */ \
    F(float, clearance) /* m to the nearest wall */ \
    F(int, region) F(int, beyond) /* where I am, and what my next portal leads to */ \
    F(float, left_x) F(float, left_y) F(float, right_x) F(float, right_y) /* that portal's ends */ \
    F(int, leg) F(int, segment) /* of my route, or NONE; and the one of its portal that I head for */ \
    F(int, action)  /* a leaf of my top goal, or NONE until I ask for the next */ \
    F(float, wait)  /* s left */ \
    F(float, mark_x) F(float, mark_y) F(float, stuck) /* s within a metre of the mark */ \
    F(abm_u16, area) /* the last that I reached */ \
    F(abm_u8, group) F(abm_u8, depth) \
    ABM_ARRAY(F, abm_u16, goal, STACK) \
    ABM_ARRAY(F, abm_u16, done, STACK) /* how many actions of each goal are behind me */
// clang-format on
ABM_TYPE(pedestrian, PEDESTRIAN)

#define QUEUE(F) F(int, people) /* for each portal, how many are heading for it */
ABM_TYPE(queue, QUEUE)

/* Metres and seconds. demos/crowd.c has a flag for each, which says what it means. */
typedef struct {
    float dt, radius, mean_speed, speed_spread, acceleration;
    float look_ahead;                 /* routine A */
    float personal_space, separation; /* C */
    float horizon, dodge;             /* D */
    float time_gap, creep, sidestep;  /* E */
    float patience, queue_weight;
    int columns, rows, area_count, alarm_count; /* these and the alarms come from the scene */
    alarm_call alarms[MOST_ALARMS];
} crowd_params;

typedef struct {
    const crowd_params *params;
    raster ground;
    ABM_GLOBAL const region *regions;
    ABM_GLOBAL const portal *portals;
    ABM_GLOBAL const segment *segments;
    ABM_GLOBAL const area *areas;
    ABM_GLOBAL const leg *legs;
    ABM_GLOBAL const int *choices;
    ABM_GLOBAL const goal *goals;
    abm_view queues;
} world;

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

/* `v` at length 1, or `otherwise` if it has no direction. */
static inline vec vec_unit(vec v, vec otherwise) {
    float size = vec_size(v);
    return size > 1e-6f ? vec_times(v, 1 / size) : otherwise;
}

static inline vec vec_turn(vec v, float cosine, float sine) {
    return vec_of(cosine * v.x - sine * v.y, sine * v.x + cosine * v.y);
}

static inline vec place_of(const pedestrian *p) { return vec_of(p->x, p->y); }
static inline vec heading_of(const pedestrian *p) { return vec_of(p->heading_x, p->heading_y); }
static inline vec course_of(const pedestrian *p) { return vec_of(p->course_x, p->course_y); }

ABM_END
#endif
