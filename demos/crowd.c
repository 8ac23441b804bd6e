/* Pedestrians with goals in a floor plan, from Luke Gusukuma, "GPU Based Large Scale Multi-Agent
 * Crowd Simulation and Path Planning" (2015). The rules are in kernels/crowd.cl. demos/crowd/ reads
 * a scene, cuts its floor into regions and plans the routes; its README.md is the manual.
 *
 * The built-in scene is a fire drill in a school. Watch arches form at the doors, and people at the
 * back of a jam change colour as they make for another exit. --regions shows the planner's map.
 */
#include "demos/common/agents.h"
#include "demos/crowd/view.h"
#include "kernels/crowd.cl"

enum { CENSUS_STEPS = 20 }; /* between counts of the queues, and checks for progress */

typedef struct {
    const char *scene;
    crowd_params rule;
    float sight, give_up;
    int routes, is_stuck;
    venue venue;
    crowd_view view;
    abm_table *people, *queues, *exits;
} model;

#define RULE(field) FLAG_REAL(model, rule.field)
static const flag flags[] = {
    {"scene", FLAG_FILE(model, scene),
     .help = "the plan, the people and their goals, in place of a school's fire drill"},
    {"dt", RULE(dt), .value = "0.1", .min = 0.01, .max = 0.1, .unit = "s", .help = "the time step"},
    {"radius", RULE(radius), .value = "0.18", .min = 0.1, .max = 0.25, .unit = "m",
     .help = "of a body"},
    {"speed", RULE(mean_speed), .value = "1.34", .min = 0.1, .max = 5, .unit = "m/s",
     .help = "the mean free speed, where the scene gives none"},
    {"spread", RULE(speed_spread), .value = "0.26", .max = 2, .unit = "m/s",
     .help = "its standard deviation"},
    {"acceleration", RULE(acceleration), .value = "4", .min = 0.1, .max = 100, .unit = "m/s^2",
     .help = "at most"},
    {"sight", FLAG_REAL(model, sight), .value = "2.25", .min = 1.5, .max = 10, .unit = "m",
     .help = "how far others are sensed"},
    {"look-ahead", RULE(look_ahead), .value = "1", .min = 0.3, .max = 5, .unit = "m",
     .help = "how early obstacles are avoided"},
    {"personal-space", RULE(personal_space), .value = "0.75", .min = 0.4, .max = 1.5, .unit = "m",
     .help = "the distance within which people keep apart"},
    {"separation", RULE(separation), .value = "0.14", .max = 10, .unit = "m",
     .help = "how strongly they do"},
    {"horizon", RULE(horizon), .value = "3", .min = 0.1, .max = 10, .unit = "s",
     .help = "how far ahead a collision is foreseen"},
    {"dodge", RULE(dodge), .value = "0.65", .max = 10, .help = "how strongly it is avoided"},
    {"time-gap", RULE(time_gap), .value = "0.72", .min = 0.1, .max = 10, .unit = "s",
     .help = "kept to the one ahead"},
    {"creep", RULE(creep), .value = "0.2", .max = 1, .unit = "m/s",
     .help = "the speed at which people edge on in a crush"},
    {"sidestep", RULE(sidestep), .value = "0.6", .max = 10, .unit = "1/m",
     .help = "how strongly they turn from someone in the way"},
    {"routes", FLAG_INT(model, routes), .value = "3", .min = 1, .max = 16,
     .help = "Yen's k: routes to know from each busy region to each goal"},
    {"patience", RULE(patience), .value = "8", .min = 0.1, .max = 1e9, .unit = "s",
     .help = "the mean time in a jam between second thoughts"},
    {"queue-weight", RULE(queue_weight), .value = "1", .max = 100,
     .help = "a second of queueing, in seconds of walking; 0 ignores queues"},
    {"give-up", FLAG_REAL(model, give_up), .value = "120", .min = 15, .max = 1e5, .unit = "s",
     .help = "stop when nobody has moved a metre for this long"},
    {"regions", FLAG_SWITCH(model, view.shows_regions), .tuning = 1,
     .help = "draw the regions and portals"},
    {"colour", FLAG_CHOICE(model, view.colouring, "goal|speed|group"), .value = "goal", .tuning = 1,
     .help = "what a person's colour shows"},
    {0}};

static const char *read_file(void *d, const char *path, size_t *size) {
    return demo_read(d, path, LARGEST_FILE, size);
}

static void load_scene(demo *d, model *m) {
    scene_source source = {m->scene, NULL, 0, read_file, d};
    if (m->scene) source.bytes = read_file(d, m->scene, &source.size);
    const char *refusal =
        venue_load(&m->venue, m->scene ? &source : &venue_school, m->rule.radius, m->routes);
    if (refusal) demo_refuse(d, "%s", refusal);
    m->rule.columns = m->venue.floor.ground.columns, m->rule.rows = m->venue.floor.ground.rows;
    m->rule.area_count = m->venue.scene.areas.count;
    m->rule.alarm_count = m->venue.scene.alarm_count;
    memcpy(m->rule.alarms, m->venue.scene.alarms, sizeof m->rule.alarms);
}

static void share(demo *d, const char *name, const void *items, int count, size_t size) {
    abm_make_buffer(demo_sim(d),
                    &(abm_buffer_desc){name, (size_t)count * size, items, .access = ABM_READ_ONLY});
}

static void setup(demo *d, void *self) {
    model *m = self;
    abm_sim *sim = demo_sim(d);
    const venue *v = &m->venue;
    const crowd_floor *f = &v->floor;
    load_scene(d, m);
    share(d, "tiles", f->ground.tiles, f->ground.columns / TILE * (f->ground.rows / TILE),
          sizeof(int));
    share(d, "cells", f->ground.cells, f->cell_count, sizeof(floor_cell));
    share(d, "regions", f->regions.at, f->regions.count, sizeof(region));
    share(d, "portals", f->portals.at, f->portals.count, sizeof(portal));
    share(d, "segments", f->segments.at, f->segments.count, sizeof(segment));
    share(d, "areas", f->areas, v->scene.areas.count, sizeof(area));
    share(d, "legs", v->routes.legs.at, v->routes.legs.count, sizeof(leg));
    share(d, "choices", v->routes.choices.at, v->routes.choices.count, sizeof(int));
    share(d, "goals", v->scene.goals.at, v->scene.goals.count, sizeof(goal));
    abm_agents_desc floor = {
        .size = {(float)f->ground.columns / CELLS_A_METRE, (float)f->ground.rows / CELLS_A_METRE}};
    m->people = abm_make_agents(sim, &pedestrian_type, &floor);
    m->queues = abm_make_rows(sim, &queue_type, &(abm_rows_desc){.count = f->portals.count});
    m->exits = abm_make_rows(sim, &tally_type, &(abm_rows_desc){.count = v->scene.areas.count});
    m->view.venue = v, m->view.people = m->people, m->view.dt = m->rule.dt;
}

static void populate(demo *d, void *self) {
    model *m = self;
    const crowd_scene *scene = &m->venue.scene;
    const char *refusal = venue_place_people(&m->venue, demo_seed(d));
    if (refusal) demo_refuse(d, "%s", refusal);
    pedestrian *everyone = demo_alloc(d, (size_t)scene->people, sizeof *everyone);
    const scene_party *party = scene->parties.at;
    for (int i = 0, end = party->count; i < scene->people; i++) {
        while (i == end) end += (++party)->count;
        everyone[i] = (pedestrian){.x = m->venue.places[i].x,
                                   .y = m->venue.places[i].y,
                                   .free_speed = party->speed,
                                   .area = (abm_u16)party->area,
                                   .group = (abm_u8)party->group,
                                   .goal = {(abm_u16)party->goal}};
    }
    abm_insert(m->people, everyone, scene->people, NULL);
    abm_call_all(m->people, &appear, &(abm_call){.params = &m->rule});
}

static void take_census(model *m) {
    abm_call_all(m->queues, &clear_queue, NULL);
    abm_call_all(m->people, &join_queue, NULL);
    m->is_stuck = agents_reduce(m->people, "stuck").min > m->give_up;
}

static int64_t step(demo *d, void *self, int64_t steps) {
    model *m = self;
    int64_t taken = 0;
    for (; taken < steps && abm_count(m->people) > 0 && !m->is_stuck; taken++) {
        demo_add_updates(d, (double)abm_count(m->people));
        abm_call_all(m->people, &walk, &(abm_call){.params = &m->rule, .radius = m->sight});
        abm_manage_all(demo_sim(d), NULL);
        if ((demo_step(d) + taken) % CENSUS_STEPS == 0) take_census(m);
    }
    return taken;
}

/* To the microsecond, which hides that a float cannot hold 0.1. */
static double seconds(const demo *d, const model *m) {
    return (double)demo_step(d) * round(m->rule.dt * 1e6) / 1e6;
}

static void measure(demo *d, void *self) {
    model *m = self;
    int64_t remaining = abm_count(m->people);
    demo_real(d, "time", seconds(d, m));
    demo_integer(d, "arrived", m->venue.scene.people - remaining);
    demo_integer(d, "remaining", remaining);
    demo_real(d, "mean_speed", agents_reduce(m->people, "speed").sum / (double)remaining);
}

/* An exit is an area that someone can leave by, or has. */
static void count_exits(demo *d, const model *m) {
    const crowd_scene *scene = &m->venue.scene;
    int *left = demo_alloc(d, (size_t)scene->areas.count, sizeof *left);
    abm_read(m->exits, "left", 0, scene->areas.count, left);
    for (int a = 0; a < scene->areas.count; a++) {
        char *key = demo_alloc(d, 1, LONGEST_WORD + 8);
        snprintf(key, LONGEST_WORD + 8, "exit_%s", scene->area_names.at[a].text);
        if (left[a] || scene_is_exit(scene, a)) demo_integer(d, key, left[a]);
    }
}

static void summarise(demo *d, void *self) {
    model *m = self;
    char who[1024];
    demo_real(d, "evacuation_seconds", abm_count(m->people) ? (double)NAN : seconds(d, m));
    count_exits(d, m);
    demo_boolean(d, "stuck", m->is_stuck);
    if (!m->is_stuck) return;
    crowd_describe(&m->view, who, sizeof who);
    demo_spoil(d, "%lld people are stuck, and none has moved a metre for %g s:%s",
               (long long)abm_count(m->people), m->give_up, who);
}

static void draw(demo *d, void *self, canvas *c) { crowd_draw(d, &((model *)self)->view, c); }

static void append_frame(demo *d, void *self, FILE *out, int first) {
    crowd_write_frame(d, &((model *)self)->view, out, first);
}

static void cleanup(demo *d, void *self) { (void)d, venue_free(&((model *)self)->venue); }

int main(int argc, char **argv) {
    static const demo_output outputs[] = {
        {".txt", "trajectories for PedPy, a frame for each --every steps", .append = append_frame},
        {0}};
    static const flag kept[] = {{"stuck", FLAG_INT(model, is_stuck)}, {0}};
    static const demo_desc desc = {
        .name = "crowd",
        .about =
            "Pedestrians with goals find their way through a floor plan. The run ends when all have arrived.",
        .model_size = sizeof(model),
        .flags = flags,
        .kept = kept,
        .keeps_inputs = 1,
        .outputs = outputs,
        .steps = 1000000,
        .every = 5,
        .unit = "people",
        .width = AGENTS_WIDTH,
        .height = AGENTS_HEIGHT,
        .setup = setup,
        .populate = populate,
        .step = step,
        .measure = measure,
        .summarise = summarise,
        .draw = draw,
        .cleanup = cleanup};
    return demo_main(&desc, argc, argv);
}
