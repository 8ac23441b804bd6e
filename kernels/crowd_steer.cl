/* The next heading, from the six reactive routines, and the hard limits on a stride. */
ABM_BEGIN

/* ---- Walls ---- */

/* How far, up to `reach`, I can walk along `way` and keep `keep` m from the walls. */
static inline float clear_run(const world *w, const pedestrian *me, vec way, float reach,
                              float keep) {
    float run = 0, spare = me->clearance - keep;
    keep = abm_min(keep, me->clearance);
    while (run + spare - 0.01f < reach) {
        float next = abm_min(run + abm_max(spare, 0.06f), reach);
        spare = clearance_at(w->ground, vec_plus(place_of(me), way, next)) - keep;
        if (spare < 0) return run;
        if ((run = next) == reach) break;
    }
    return reach;
}

static inline int is_clear(const world *w, const pedestrian *me, vec way, float reach) {
    return clear_run(w, me, way, reach, w->params->radius + 0.005f) == reach;
}

/* A: with an obstacle ahead, sweep left and right for a clear heading. The side that I already lean
 * to gets a head start. A wider turn need not be clear as far, or I would never enter a slot. */
static inline vec avoid_obstacle(const world *w, pedestrian *me, vec way, float reach) {
    const float cosine = 0.98078528f, sine = 0.19509032f; /* of an eighth of a right angle */
    if (is_clear(w, me, way, reach)) return way;
    float side = vec_cross(way, course_of(me)) > 0 ? sine : -sine;
    vec mine = way, other = way;
    for (int n = 1; n <= 12; n++) {
        if (n == 8) me->pace = 0.5f;
        reach = abm_max(0.85f * reach, 0.1f);
        mine = vec_turn(mine, cosine, side);
        if (is_clear(w, me, mine, reach)) return mine;
        if (n < 3) continue;
        other = vec_turn(other, cosine, -side);
        if (is_clear(w, me, other, reach)) return other;
    }
    return way;
}

/* B: for a sharp turn, try arcs of rising curvature; else turn on the spot. */
static inline vec take_turn(const world *w, pedestrian *me, vec way) {
    vec course = course_of(me);
    if (me->speed < 0.5f || vec_dot(course, way) > 0.5f) return way;
    vec inward = vec_cross(course, way) > 0 ? vec_left(course) : vec_of(course.y, -course.x);
    for (float radius = 0.6f; radius > 0.1f; radius *= 0.5f) {
        vec centre = vec_plus(place_of(me), inward, radius);
        if (clearance_at(w->ground, centre) < radius + w->params->radius) continue;
        return vec_unit(vec_plus(course, inward, me->speed * w->params->dt / radius), way);
    }
    me->pace = 0;
    return way;
}

/* F: if the new heading meets a wall, slide along it, or else go back to the course. */
static inline vec verify_heading(const world *w, const pedestrian *me, vec way) {
    const float reach = 0.15f, h = 0.05f;
    if (is_clear(w, me, way, reach) && is_clear(w, me, way, 0.02f)) return way;
    vec p = vec_plus(place_of(me), way, h);
    vec away = vec_unit(vec_of(clearance_at(w->ground, vec_of(p.x + h, p.y)) -
                                   clearance_at(w->ground, vec_of(p.x - h, p.y)),
                               clearance_at(w->ground, vec_of(p.x, p.y + h)) -
                                   clearance_at(w->ground, vec_of(p.x, p.y - h))),
                        course_of(me));
    way = vec_unit(vec_plus(way, away, 0.05f - abm_min(vec_dot(way, away), 0)), away);
    return is_clear(w, me, way, reach) ? way : vec_unit(course_of(me), away);
}

/* ---- People ---- */

/* D: steer away from where the threat will pass me. At a crossing, the first to arrive thus speeds
 * up and turns away, and the other slows and turns towards. Head on, both turn right. */
static inline vec dodge(const world *w, vec course, const senses *sensed) {
    if (sensed->urgency == 0) return vec_of(0, 0);
    vec miss = vec_plus(vec_of(sensed->miss_x, sensed->miss_y), vec_left(course), 0.1f);
    float strength = w->params->dodge * sensed->urgency / w->params->horizon;
    return vec_times(vec_unit(miss, vec_left(course)), -strength);
}

/* A body takes time to turn. To turn back, it slows down and pivots. */
static inline vec turn_towards(const crowd_params *p, pedestrian *me, vec way) {
    if (vec_dot(way, heading_of(me)) >= -0.3f)
        return vec_unit(vec_plus(way, heading_of(me), 0.15f / p->dt), way);
    me->pace = abm_min(me->pace, 0.2f);
    return way;
}

/* A body that is wedged against others or a wall comes free by shuffling. */
static inline int is_wedged(const pedestrian *me, const senses *sensed) {
    return me->stuck > 2 && me->pace > 0 && me->speed <= (sensed->contact > 20 ? 0.02f : 0.0f);
}

/* A and B bend the course, the effects of C, D and E are summed onto it, and F has the last word.
 * `aim` is the offset of the point to head for. Those who wait only make room. */
static inline void steer(const world *w, pedestrian *me, const senses *sensed, vec aim,
                         abm_view here) {
    const crowd_params *p = w->params;
    float way_to_go = vec_size(aim);
    int walks = way_to_go > 1e-6f, shuffles = walks && is_wedged(me, sensed);
    vec course = vec_of(0, 0);
    me->pace = 1;
    if (walks) {
        course =
            avoid_obstacle(w, me, vec_times(aim, 1 / way_to_go), abm_min(way_to_go, p->look_ahead));
        course = take_turn(w, me, course);
    }
    me->course_x = course.x, me->course_y = course.y;

    vec swerve = dodge(w, course, sensed);
    vec wish = vec_plus(vec_plus(course, swerve, 1), vec_of(sensed->push_x, sensed->push_y),
                        p->separation);
    wish = vec_plus(wish, vec_left(course), abm_clamp(p->sidestep * sensed->aside, -1, 1));
    if (walks)
        me->pace *=
            abm_min(vec_size(wish), abm_clamp(1 + 0.3f * vec_dot(swerve, course), 0.5f, 1.2f));
    else me->pace = abm_clamp(vec_size(wish) - 0.1f, 0, 0.3f);

    vec heading = vec_unit(wish, heading_of(me));
    heading = turn_towards(p, me, heading);
    if (shuffles) {
        heading =
            vec_unit(vec_of(abm_uniform(here, 2) - 0.5f, abm_uniform(here, 3) - 0.5f), heading);
        me->pace = 1;
    }
    heading = verify_heading(w, me, heading);
    me->heading_x = heading.x, me->heading_y = heading.y;
}

/* ---- The stride ---- */

static inline void note_progress(pedestrian *me, float dt) {
    vec from_mark = vec_of(me->x - me->mark_x, me->y - me->mark_y);
    me->stuck += dt;
    if (vec_dot(from_mark, from_mark) > 1) me->mark_x = me->x, me->mark_y = me->y, me->stuck = 0;
}

/* E: keep a gap in time to the one ahead, but never quite stop creeping. */
static inline float chosen_speed(const crowd_params *p, const pedestrian *me,
                                 const senses *sensed) {
    float gap = 1 / abm_max(sensed->nearness, 1e-3f) - standing_gap(p);
    float speed = abm_min(abm_max(gap / p->time_gap, p->creep), me->pace * me->free_speed);
    return abm_min(speed, me->speed + p->acceleration * p->dt);
}

/* Whatever the routines want, a stride takes at most half of the room between two bodies, stops a
 * radius short of a wall, and passes no portal that is barred to me. */
static inline void stride(const world *w, pedestrian *me, const senses *sensed) {
    const crowd_params *p = w->params;
    float run = chosen_speed(p, me, sensed) * p->dt;
    if (2 * run * sensed->contact > 1) run = 0.5f / sensed->contact;
    run = clear_run(w, me, heading_of(me), run, p->radius);
    me->speed = 0;
    for (int tries = 0; tries < 3; tries++, run *= 0.5f) {
        vec to = vec_plus(place_of(me), heading_of(me), run);
        floor_cell cell = cell_under(w->ground, to);
        int entered = cell.region == NO_REGION ? me->region : cell.region;
        if (entered != me->region && !may_enter(w, me, entered)) continue;
        me->x = to.x, me->y = to.y, me->speed = run / p->dt, me->region = entered;
        me->clearance = cell.clearance == OPEN_FLOOR ? 1.2f : clearance_at(w->ground, to);
        break;
    }
    note_progress(me, p->dt);
}

ABM_END
