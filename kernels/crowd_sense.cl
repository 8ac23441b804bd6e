/* What routines C, D and E gather from the neighbours, in one pass. This is the hot loop: it runs
 * on 16 people at once, so it selects and does not branch. */
ABM_BEGIN

// clang-format off
#define SENSES(F) \
    F(float, push_x) F(float, push_y) /* C */ \
    F(float, urgency) F(abm_u32, threat) /* D: s short of the horizon, and the id of the most urgent */ \
    F(float, miss_x) F(float, miss_y) /* where that one will be from me, as we pass */ \
    F(float, nearness) /* E: 1 / the distance to the next in my lane */ \
    F(float, aside)    /* the urge to turn left */ \
    F(float, contact)  /* 1 / how far I could go before I touch someone who stands still */
// clang-format on
ABM_TYPE(senses, SENSES)

/* A neighbour, as I see it at the start of the step. */
typedef struct {
    vec to;
    float d, per_d;
    float per_room;  /* 1 / the distance that is left before our centres are as close as can be */
    float on_course; /* how far along my course it is */
    abm_u32 id;
    int seen, same_way;
} sighting;

/* People turn their shoulders to squeeze past, so centres can be closer than two radii. */
static inline float closest(const crowd_params *p) { return 1.2f * p->radius; }

/* Regions are convex, so the view is clear within mine, and into the next through my portal. It is
 * clear too where the open floor around me meets that around the other. */
static inline int is_in_view(const pedestrian *me, const pedestrian *other, vec to, float d) {
    float left = vec_cross(to, vec_of(me->left_x - me->x, me->left_y - me->y));
    float right = vec_cross(to, vec_of(me->right_x - me->x, me->right_y - me->y));
    return (other->region == me->region) | (d < me->clearance + other->clearance) |
           ((other->region == me->beyond) & (left > 0) & (right < 0));
}

/* C: keep apart from those ahead, by a clamped force in 1 / (d - closest). Bodies that brush push
 * from any side. When two who go different ways have been stuck, the higher id gives way. */
static inline void keep_apart(const pedestrian *me, sighting s, abm_u32 my_id,
                              const crowd_params *p, senses *sum) {
    float force = abm_clamp(s.per_room - 1 / (p->personal_space - closest(p)), 0, 8);
    float facing = abm_max(0.25f + s.on_course * s.per_d, 0);
    float standoff = abm_clamp(0.5f * me->stuck - 1, 0, 1);
    float yielding = 0.75f + 4 * standoff, insisting = 0.75f - 0.75f * standoff;
    float regard = s.id < my_id ? yielding : insisting;
    float touch = 100 * abm_max(2.3f * p->radius - s.d, 0);
    float push =
        (force * facing * (s.same_way ? 1.0f : regard) + touch) * (s.seen ? s.per_d : 0.0f);
    sum->push_x -= push * s.to.x, sum->push_y -= push * s.to.y;
}

/* D: of those who cross my course or come towards me, find the one whom I would meet first. */
static inline void find_threat(const pedestrian *me, const pedestrian *other, sighting s,
                               const crowd_params *p, senses *sum) {
    vec closing = vec_of(me->free_speed * me->course_x - other->speed * other->heading_x,
                         me->free_speed * me->course_y - other->speed * other->heading_y);
    float t = vec_dot(s.to, closing) / (vec_dot(closing, closing) + 1e-6f);
    vec miss = vec_plus(s.to, closing, -t);
    int meets = s.seen & !s.same_way & (s.on_course > 0) & (t > 0) &
                (vec_dot(miss, miss) < 9 * p->radius * p->radius);
    float urgency = meets ? p->horizon - t : -1.0f;
    int worst = (urgency > sum->urgency) | ((urgency == sum->urgency) & (s.id < sum->threat));
    sum->urgency = worst ? urgency : sum->urgency, sum->threat = worst ? s.id : sum->threat;
    sum->miss_x = worst ? miss.x : sum->miss_x, sum->miss_y = worst ? miss.y : sum->miss_y;
}

/* Centre to centre, in a queue that stands. */
static inline float standing_gap(const crowd_params *p) { return 2.1f * p->radius; }

/* E: brake for the next in my lane, and turn away from all who would make me brake. I mostly follow
 * those who go my way. Head on, both of us bear right. */
static inline void mind_the_gap(const pedestrian *me, sighting s, const crowd_params *p,
                                senses *sum) {
    float lane = (s.same_way ? 1.58f : 1.22f) * p->radius;
    int in_lane = s.seen & (vec_dot(heading_of(me), s.to) > 0) &
                  (abm_abs(vec_cross(heading_of(me), s.to)) < lane);
    sum->nearness = abm_max(sum->nearness, in_lane ? s.per_d : 0.0f);

    float off_course = vec_cross(course_of(me), s.to);
    int in_way = s.seen & (s.on_course > 0) & (abm_abs(off_course) < 3.2f * p->radius);
    float shortfall = standing_gap(p) + p->time_gap * me->free_speed - s.d;
    float urge = shortfall * (s.same_way ? 0.2f : 1.0f);
    urge = off_course > (s.same_way ? 0.0f : -0.1f) ? -urge : urge;
    sum->aside += (in_way & (shortfall > 0)) ? urge : 0.0f;
}

static inline void notice(const pedestrian *me, const pedestrian *other, abm_pair pair,
                          abm_u32 my_id, const crowd_params *p, senses *sum) {
    sighting s;
    s.to = vec_of(pair.dx, pair.dy), s.id = (abm_u32)pair.id;
    s.d = abm_sqrt(pair.d2 + 1e-12f);
    float room = abm_max(s.d - closest(p), 1e-9f), per_both = 1 / (s.d * room);
    s.per_d = room * per_both, s.per_room = s.d * per_both;
    s.on_course = vec_dot(course_of(me), s.to);
    s.seen = is_in_view(me, other, s.to, s.d);
    s.same_way = vec_dot(course_of(me), course_of(other)) > 0;
    keep_apart(me, s, my_id, p, sum);
    find_threat(me, other, s, p, sum);
    mind_the_gap(me, s, p, sum);
    sum->contact = abm_max(sum->contact, vec_dot(heading_of(me), s.to) * per_both);
}

ABM_END
