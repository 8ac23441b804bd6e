/* The statements of a scene, but for those in decks.c. */
#include "demos/crowd/reader.h"
#include "demos/crowd/wkt.h"

/* ---- Places ---- */

/* `on FLOOR` may stand before the coordinates, or after them. */
static void read_deck_of(reader *r, scene_place *place) {
    if (place->deck == NONE && words_accept(&r->in, "on")) place->deck = read_deck_name(r);
}

static void read_area(reader *r) {
    int index = read_area_name(r);
    scene_place *place = &r->scene->areas.at[index];
    define_name(r, &r->scene->area_names.at[index], "area");

    read_deck_of(r, place);
    place->outline = wkt_follows(&r->in) ? wkt_read(&r->in) : read_rectangle(r);
    read_deck_of(r, place);

    r->area_corners += place->outline.points.count;
    if (r->area_corners > MOST_CORNERS)
        loader_refuse(r->l, r->in.line, "the areas have more than %d corners", MOST_CORNERS);
}

static void read_line(reader *r) {
    const double shortest = 0.1; /* m */
    int index = read_name(r, &r->scene->line_names, "a name for the line");
    define_name(r, &r->scene->line_names.at[index], "line");
    if (index == MOST_LINES) loader_refuse(r->l, r->in.line, "more than %d lines", MOST_LINES);

    scene_place place = {.deck = NONE};
    read_deck_of(r, &place);
    place.line.a = read_point(r, "x0 of x0 y0 x1 y1", "y0 of x0 y0 x1 y1");
    place.line.b = read_point(r, "x1 of x0 y0 x1 y1", "y1 of x0 y0 x1 y1");
    read_deck_of(r, &place);
    if (edge_length(place.line) < shortest)
        loader_refuse(r->l, r->in.line, "a line must be at least %g m long", shortest);

    shape_add_strip(r->l, &place.outline, RING_SHELL, place.line, shortest);
    PUSH(r->l, r->scene->lines, place);
}

static void read_slow(reader *r) {
    int index = read_area_name(r);
    words_accept(&r->in, "to");
    r->scene->areas.at[index].share =
        (float)words_number(&r->in, "the share of their speed that people keep", 0.05, 1);
}

/* ---- People ---- */

static int read_group(reader *r) {
    int group = 1 + read_name(r, &r->scene->group_names, "the name of a group");
    if (group > MOST_GROUPS) loader_refuse(r->l, r->in.line, "more than %d groups", MOST_GROUPS);
    return group;
}

static abm_u32 read_groups(reader *r) {
    abm_u32 groups = 0;
    do groups |= 1u << read_group(r);
    while (words_accept(&r->in, "or"));
    return groups;
}

static double read_time(reader *r, const char *what) {
    return words_number(&r->in, what, 0, LONGEST_TIME);
}

typedef enum { OVER, FROM, GROUP, SPEED, UP, DOWN, RADIUS, DELAY, OPTIONS } party_option;

static void read_option(reader *r, party_option option, scene_party *p, distribution *delay) {
    switch (option) {
    case OVER: p->seconds = read_time(r, "the seconds that they take to come in"); break;
    case FROM: p->start = read_time(r, "the second at which they start to come in"); break;
    case GROUP: p->traits.group = read_group(r); break;
    case SPEED: p->traits.speed = read_distribution(r, "the speed in m/s", SLOWEST, FASTEST); break;
    case UP: p->traits.up = read_speed(r, "the speed up stairs in m/s"); break;
    case DOWN: p->traits.down = read_speed(r, "the speed down stairs in m/s"); break;
    case RADIUS: p->radius = (float)words_number(&r->in, "the radius in m", 0.1, 0.4); break;
    default: *delay = read_distribution(r, "the delay in seconds", 0, LONGEST_TIME);
    }
}

static party_option next_option(reader *r) {
    static const char *const keywords[OPTIONS] = {"over", "from", "group",  "speed",
                                                  "up",   "down", "radius", "delay"};
    int option = 0;
    while (option < OPTIONS && !words_accept(&r->in, keywords[option])) option++;
    return (party_option)option;
}

static void read_people(reader *r) {
    scene_party p = {.line = r->in.line};
    p.count = words_count(&r->in, "the number of people", 0, MOST_PEOPLE);
    r->scene->people += p.count;
    if (r->scene->people > MOST_PEOPLE)
        loader_refuse(r->l, p.line, "more than %d people in all", MOST_PEOPLE);
    words_expect(&r->in, "in", "'in' and an area");
    p.area = read_area_name(r);

    int is_given[OPTIONS] = {0};
    distribution delay;
    for (party_option option = next_option(r); option != OPTIONS; option = next_option(r)) {
        if (is_given[option]) loader_refuse(r->l, p.line, "'%s' is given twice", r->in.word);
        is_given[option] = 1;
        read_option(r, option, &p, &delay);
    }

    p.flows_in = is_given[OVER] || is_given[FROM];
    if (p.traits.group) r->scene->group_names.at[p.traits.group - 1].defined = 1;
    p.goal = read_actions(r, is_given[DELAY] ? &delay : NULL);
    PUSH(r->l, r->scene->parties, p);
}

static void read_goal(reader *r) {
    int index = read_name(r, &r->scene->goal_names, "a name for the goal");
    int root = read_actions(r, NULL);
    define_name(r, &r->scene->goal_names.at[index], "goal");
    r->scene->goal_names.at[index].value = root;
}

static void read_alarm(reader *r) {
    crowd_scene *scene = r->scene;
    if (scene->alarm_count == MOST_ALARMS)
        loader_refuse(r->l, r->in.line, "more than %d 'at' statements", MOST_ALARMS);

    alarm_call *call = &scene->alarms[scene->alarm_count];
    scene->alarm_lines[scene->alarm_count++] = r->in.line;
    call->seconds = (float)read_time(r, "the time in seconds");
    call->groups = words_accept(&r->in, "group") ? read_groups(r) : ~0u;
    call->goal = read_actions(r, NULL);
}

/* ---- Portals ---- */

static scene_gate read_gate(reader *r, int place) {
    scene_gate gate = {.line = r->in.line, .area = place};
    gate.rule = (gate_rule)words_choice(&r->in, "closed|only|oneway|turnstile|weight|opens|closes",
                                        "closed, only, oneway, turnstile, weight, opens or closes");
    if (gate.rule == GATE_ONLY) gate.groups = read_groups(r);
    if (gate.rule == GATE_ONEWAY) gate.towards = read_area_name(r);
    if (gate.rule == GATE_WEIGHT) gate.weight = (float)words_number(&r->in, "the weight", 0, 1e6);
    if (gate.rule == GATE_CLOSED && words_accept(&r->in, "at")) gate.rule = GATE_CLOSES;
    else if (is_timed(&gate)) words_accept(&r->in, "at");
    if (is_timed(&gate)) gate.seconds = (float)read_time(r, "the time in seconds");
    return gate;
}

static void read_portal(reader *r) {
    int place = read_area_name(r);
    do {
        scene_gate gate = read_gate(r, place);
        if (PUSH(r->l, r->scene->gates, gate) == MOST_STATEMENTS)
            loader_refuse(r->l, gate.line, "more than %d rules for portals", MOST_STATEMENTS);
    } while (!words_at_end(&r->in));
}

/* ---- The whole ---- */

static void read_statement(reader *r) {
    enum { DECK_KINDS = DECK_RAMP + 1 };
    static void (*const readers[])(reader *) = {read_plan, read_area,  read_people, read_portal,
                                                read_goal, read_alarm, read_line,   read_slow};
    int kind = words_choice(
        &r->in, "floor|landing|stair|ramp|plan|area|people|portal|goal|at|line|slow",
        "plan, floor, landing, stair, ramp, area, line, slow, people, portal, goal or at");

    if (kind >= DECK_KINDS) readers[kind - DECK_KINDS](r);
    else if (kind >= DECK_STAIR) read_flight(r, (deck_kind)kind);
    else read_floor(r, (deck_kind)kind);
    if (!words_at_end(&r->in)) words_refuse(&r->in, "the end of the line");
}

static void check_areas(loader *l, const crowd_scene *scene) {
    for (int i = 0; i < scene->area_names.count; i++) {
        const scene_name *name = &scene->area_names.at[i];
        if (!name->defined) loader_refuse(l, name->line, "unknown area '%s'", name->text);
    }
}

static void check_alarms(loader *l, const crowd_scene *scene) {
    for (int i = 0; i < scene->alarm_count; i++) {
        abm_u32 groups = scene->alarms[i].groups;
        for (int k = 0; k < scene->group_names.count && groups != ~0u; k++) {
            const scene_name *name = &scene->group_names.at[k];
            if ((groups >> (k + 1) & 1) && !name->defined)
                loader_refuse(l, scene->alarm_lines[i], "nobody is in group '%s'", name->text);
        }
    }
}

/* The routes are planned anew at each change. */
static void check_timed_gates(loader *l, const crowd_scene *scene) {
    int timed = 0;
    for (int i = 0; i < scene->gates.count; i++) {
        timed += is_timed(&scene->gates.at[i]);
        if (timed > MOST_TIMED_GATES)
            loader_refuse(l, scene->gates.at[i].line,
                          "more than %d times at which portals open or close", MOST_TIMED_GATES);
    }
}

void scene_read(loader *l, crowd_scene *scene, const scene_source *source) {
    l->file = source->path;
    scene->is_lenient = source->is_lenient;
    reader r = {words_open(l, source->bytes, source->size), l, scene, source, {0}, 0, 0};

    int statements = 0;
    while (words_next_line(&r.in)) {
        if (++statements > MOST_STATEMENTS)
            loader_refuse(l, r.in.line, "more than %d statements", MOST_STATEMENTS);
        read_statement(&r);
    }

    if (scene->decks.count == 0) loader_refuse(l, 0, "there is no 'plan' or 'floor' statement");
    check_areas(l, scene);
    check_alarms(l, scene);
    check_timed_gates(l, scene);
    if (scene->parties.count == 0) loader_refuse(l, 0, "there is no 'people' statement");
    settle_building(&r);
}
