/* Agents who live one to a place and list their own kind, against plain serial C. An optimised
 * build runs such a rule from place to place, on charts that must follow every change. */
#include "test/cpu_first.h"

#include "test/canvass.cl"

enum { MOST = 4000 };

typedef struct {
    const abm_type *type;
    const abm_rule *rule;
    int size[3], wraps, radius;
} scene;

typedef struct {
    int count, at[3][MOST], owners[MOST];
    abm_u64 ids[MOST];
    abm_u8 moods[MOST];
    abm_u32 digests[MOST];
    float warmths[MOST];
} census;

static census before, after;

static int axes_of(const scene *s) { return 1 + (s->size[1] > 0) + (s->size[2] > 0); }

static int length_of(const scene *s, int axis) { return s->size[axis] ? s->size[axis] : 1; }

static int places_of(const scene *s) { return s->size[0] * length_of(s, 1) * length_of(s, 2); }

static void take_census(census *c, abm_table *people, const scene *s) {
    static const char *const axes[] = {"x", "y", "z"};
    memset(c, 0, sizeof *c);
    c->count = (int)abm_count(people);

    for (int axis = 0; axis < axes_of(s); axis++)
        abm_read(people, axes[axis], 0, c->count, c->at[axis]);
    abm_read(people, "id", 0, c->count, c->ids);
    abm_read(people, "mood", 0, c->count, c->moods);
    abm_read(people, "digest", 0, c->count, c->digests);
    abm_read(people, "warmth", 0, c->count, c->warmths);

    for (int i = 0; i < c->count; i++)
        c->owners[c->at[0][i] + s->size[0] * (c->at[1][i] + length_of(s, 1) * c->at[2][i])] = i + 1;
}

static int offset_along(const scene *s, int axis, int me, int other) {
    const int length = length_of(s, axis), d = before.at[axis][other] - before.at[axis][me];
    if (!s->wraps || 2 * abs(d) <= length) return d;
    return d > 0 ? d - length : d + length;
}

static void check_resident(const scene *s, int me) {
    abm_u32 digest = (abm_u32)before.ids[me];
    float warmth = 1;

    for (int place = 0; place < places_of(s); place++) {
        const int other = before.owners[place] - 1;
        if (other < 0 || other == me || abs(offset_along(s, 0, me, other)) > s->radius) continue;

        const int dx = offset_along(s, 0, me, other);
        const int dy = offset_along(s, 1, me, other), dz = offset_along(s, 2, me, other);
        if (abs(dy) > s->radius || abs(dz) > s->radius) continue;
        if (before.moods[other] == 0) break;

        const volatile float share = before.warmths[other] * 0.03f; /* so that it is not fused */
        digest = 31 * digest + before.digests[other] + (abm_u32)before.ids[other] +
                 (abm_u32)before.at[0][other] + (abm_u32)(dx + 5 * dy + 25 * dz);
        warmth += share;
    }

    CHECK_EQUAL(after.digests[me], digest);
    CHECK_EQUAL(after.warmths[me], warmth);
}

static int has_phase(abm_sim *sim, const char *name) {
    abm_timing costs[32];
    const int count = abm_imin(abm_profile(sim, costs, 32), 32);

    for (int n = 0; n < count; n++)
        if (!strcmp(costs[n].name, name)) return 1;
    return 0;
}

/* Between steps, the host also changes a field, and removes somebody. */
static void meddle(abm_table *people, int step) {
    abm_u8 moods[MOST];
    const int count = (int)abm_count(people);
    for (int i = 0; i < count; i++) moods[i] = (abm_u8)(5 + (i + step) % 7);

    if (step % 3 == 0) abm_write(people, "mood", 0, count, moods);
    if (step == 4) abm_remove(people, before.ids[before.count / 2]);
}

static void play(scene s) {
    const abm_edge edge = s.wraps ? ABM_WRAP : ABM_FIXED;
    abm_sim *sim = test_open((abm_desc){.seed = 5, .threads = 3, .profile = 1});
    abm_places_desc sites = {
        .size = {s.size[0], s.size[1], s.size[2]}, .edge = {edge, edge, edge}, .capacity = 1};
    abm_agents_desc residents = {.count = places_of(&s) * 2 / 3,
                                 .places = abm_make_places(sim, &site_type, &sites)};
    abm_table *people = abm_make_agents(sim, s.type, &residents);

    for (int step = 0; step < 7; step++) {
        meddle(people, step);
        take_census(&before, people, &s);
        abm_call_all(people, s.rule, &(abm_call){.radius = (float)s.radius});
        take_census(&after, people, &s);

        for (int me = 0; me < before.count; me++) check_resident(&s, me);
        if (step != 3) abm_manage_all(sim, NULL);
    }

#if defined(ABM__CAN_PROVE) && !ABM__CHECKED
    if (!test_on_opencl() && !getenv("ABM_VECTOR")) CHECK(has_phase(sim, "charts"));
#else
    CHECK(!has_phase(sim, "charts"));
#endif
    test_close(sim);
}

static void along_a_street(void) {
    play((scene){&in_street_type, &note_street, {700, 0, 0}, 0, 1});
    play((scene){&in_street_type, &note_street, {301, 0, 0}, 1, 4});
}

static void across_a_town(void) {
    for (int wraps = 0; wraps <= 1; wraps++) {
        play((scene){&in_town_type, &note_town, {270, 3, 0}, wraps, 1});
        play((scene){&in_town_type, &note_town, {37, 21, 0}, wraps, 2});
    }
}

static void up_a_tower(void) {
    for (int wraps = 0; wraps <= 1; wraps++)
        play((scene){&in_tower_type, &note_tower, {35, 4, 5}, wraps, 1});
}

int main(int argc, char **argv) {
    test_begin(argc, argv);
    RUN_CPU_FIRST(along_a_street);
    RUN_CPU_FIRST(across_a_town);
    RUN_CPU_FIRST(up_a_tower);
    return test_summary();
}
