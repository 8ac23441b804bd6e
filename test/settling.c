/* abm_manage_all against a plain serial version, winner for winner, with two kinds on one grid. */
#include "test/cpu_first.h"

#include "test/settling.cl"

#include "test/reference/settling.h"

typedef struct {
    int size[3], wraps, room;
    int moles; /* of each kind */
    int spots; /* if not 0, all moves and claims are for so many places */
} scene;

typedef struct {
    abm_sim *sim;
    abm_table *ground, *kinds[KINDS];
    scene scene;
    uint64_t random;
} trial;

static plain_world world;
static mole moles[MOST_MOLES];
static abm_u64 ids[MOST_MOLES], old_ids[KINDS][MOST_MOLES];
static int worms[MOST_PLACES];

static int read_kind(const trial *t, int kind) {
    int count = (int)abm_count(t->kinds[kind]);
    abm_read(t->kinds[kind], NULL, 0, count, moles);
    abm_read(t->kinds[kind], "id", 0, count, ids);
    return count;
}

static void copy_moles_to_plain(const trial *t) {
    world.count = 0;
    for (int kind = 0; kind < KINDS; kind++)
        for (int i = 0, count = read_kind(t, kind); i < count; i++)
            world.moles[world.count++] = (plain_mole){moles[i], ids[i], kind, 0};
}

static trial begin(scene s) {
    const abm_edge edge = s.wraps ? ABM_WRAP : ABM_FIXED;
    trial t = {test_open((abm_desc){.seed = 11, .threads = 3}), NULL, {NULL}, s, 99};
    t.ground = abm_make_places(t.sim, &soil_type,
                               &(abm_places_desc){.size = {s.size[0], s.size[1], s.size[2]},
                                                  .edge = {edge, edge, edge},
                                                  .capacity = s.room});
    for (int kind = 0; kind < KINDS; kind++)
        t.kinds[kind] = abm_make_agents(t.sim, &mole_type,
                                        &(abm_agents_desc){.count = s.moles, .places = t.ground});

    memset(&world, 0, sizeof world);
    memcpy(world.size, s.size, sizeof s.size);
    world.seed = 11;
    world.next_id = KINDS * (abm_u64)s.moles;
    world.wraps = s.wraps;
    world.room = s.room;
    world.places = (int)abm_count(t.ground);
    copy_moles_to_plain(&t);
    return t;
}

static int chance(trial *t, int percent) { return test_between(&t->random, 0, 99) < percent; }

static void cancel_orders(mole *m) {
    m->to_x = m->x;
    m->to_y = m->y;
    m->to_z = m->z;
    m->dies = 0;
    m->jumps = 0;
    m->eats = 0;
    m->litter = 0;
}

static void order_anything(trial *t, mole *m) {
    int spots = t->scene.spots;
    m->dies = (abm_u8)chance(t, 6);
    m->jumps = (abm_u8)chance(t, 10);
    m->litter = chance(t, 3) ? test_between(&t->random, 1, 3) : 0;

    /* A few claims are for a place that is not there. */
    m->eats = (abm_u8)chance(t, 70);
    m->meal = (abm_u64)test_between(&t->random, 0, spots ? spots - 1 : world.places + 20);

    if (spots) {
        m->to_x = test_between(&t->random, 0, spots - 1);
        m->to_y = 0;
        m->to_z = 0;
    } else if (chance(t, 80)) {
        m->to_x += test_between(&t->random, -2, 2);
        m->to_y += test_between(&t->random, -1, 1);
        m->to_z += test_between(&t->random, -1, 1);
    }
}

static void order_a_rare_jump(trial *t, mole *m) { m->jumps = (abm_u8)chance(t, 1); }

/* Gives both worlds the same orders. */
static void give_orders(trial *t, void (*order)(trial *, mole *)) {
    for (int place = 0; place < world.places; place++) world.worms[place] += 1 + place % 5;
    abm_write(t->ground, "worms", 0, world.places, world.worms);

    for (int i = 0; i < world.count; i++) {
        plain_mole *m = &world.moles[i];
        cancel_orders(&m->mole);
        order(t, &m->mole);
        abm_set(t->kinds[m->kind], m->id, &m->mole);
    }
}

static int are_alike(const mole *a, const mole *b) {
    return a->x == b->x && a->y == b->y && a->z == b->z && a->eaten == b->eaten &&
           a->moved == b->moved && a->won == b->won && a->children == b->children;
}

static void compare_worlds(const trial *t) {
    int seen = 0;
    for (int kind = 0; kind < KINDS; kind++) {
        abm_call_all(t->kinds[kind], &recall, NULL);
        for (int i = 0, count = read_kind(t, kind); i < count; i++, seen++) {
            CHECK(ids[i] == world.moles[seen].id);
            CHECK(are_alike(&moles[i], &world.moles[seen].mole));
        }
    }
    CHECK_EQUAL(seen, world.count);

    abm_read(t->ground, "worms", 0, world.places, worms);
    CHECK(!memcmp(worms, world.worms, (size_t)world.places * sizeof *worms));
}

/* abm_find_died and abm_find_born give just the difference between the old ids and the new. */
static void compare_turnover(const trial *t, int kind, int old_count) {
    static abm_u64 found[MOST_MOLES];
    int count = read_kind(t, kind);
    int kept = 0, dead = 0;

    abm_i64 deaths = abm_find_died(t->kinds[kind], found, MOST_MOLES);
    for (int i = 0; i < old_count; i++) {
        if (kept < count && ids[kept] == old_ids[kind][i]) kept++;
        else CHECK(found[dead++] == old_ids[kind][i]);
    }
    CHECK_EQUAL(deaths, dead);

    CHECK_EQUAL(abm_find_born(t->kinds[kind], found, MOST_MOLES), count - kept);
    CHECK(!memcmp(found, ids + kept, (size_t)(count - kept) * sizeof *ids));
}

static void play_round(trial *t, void (*order)(trial *, mole *), const abm_rule *rule) {
    int old_counts[KINDS];
    give_orders(t, order);

    for (int kind = 0; kind < KINDS; kind++) {
        old_counts[kind] = (int)abm_count(t->kinds[kind]);
        abm_read(t->kinds[kind], "id", 0, old_counts[kind], old_ids[kind]);
        abm_call_all(t->kinds[kind], rule, NULL);
    }
    abm_manage_all(t->sim, NULL);
    plain_manage_all(&world);

    compare_worlds(t);
    for (int kind = 0; kind < KINDS; kind++) compare_turnover(t, kind, old_counts[kind]);
}

static void play(scene s) {
    trial t = begin(s);
    for (int round = 0; round < 3; round++) play_round(&t, order_anything, &dig);
    test_close(t.sim);
}

static void places_for_one(void) { play((scene){{31, 29, 11}, 0, 1, 3000, 0}); }
static void places_for_three(void) { play((scene){{17, 13, 12}, 1, 3, 3000, 0}); }
static void places_for_any_number(void) { play((scene){{40, 25, 3}, 1, 0, 2500, 0}); }
static void places_for_any_number_within_edges(void) { play((scene){{9, 9, 9}, 0, 0, 700, 0}); }

static void a_vast_grid_with_few_on_it(void) {
    for (int room = 0; room <= 2; room++) {
        play((scene){{100, 60, 50}, 1, room, 900, 0});
        play((scene){{100, 60, 50}, 0, room, 900, 90});
    }
}

static void everyone_wants_the_same_few_places(void) {
    play((scene){{30, 30, 30}, 1, 1, 5000, 9});
    play((scene){{30, 30, 3}, 1, 700, 5000, 2});
}

static void order_only_one_kind_to_eat(trial *t, mole *m) {
    order_anything(t, m);
    m->eats &= ((const plain_mole *)m)->kind == 1;
}

/* The CPU path holds an auction for so many claims of one kind. */
static void a_great_many_claims_on_a_wide_grid(void) {
    trial t = begin((scene){{45, 41, 37}, 1, 0, 17000, 0});
    for (int round = 0; round < 2; round++) play_round(&t, order_only_one_kind_to_eat, &dig);
    test_close(t.sim);
}

enum { THIEVES = 70000 };

/* Everyone's loot is what its victim had before any was given. */
static void steal_plainly(thief *thieves, const abm_u64 *own_ids, int count) {
    static abm_u64 best[THIEVES];
    static int winners[THIEVES];
    static float had[THIEVES];
    const abm_u64 key = plain_round_key(&world, FOR_CLAIMS);

    for (int i = 0; i < THIEVES; i++) winners[i] = -1;
    for (int i = 0; i < count; i++) {
        const abm_u64 victim = thieves[i].victim, ticket = abm__draw(key, ~key, own_ids[i], 0);
        if (victim >= THIEVES || (winners[victim] >= 0 && best[victim] < ticket)) continue;
        winners[victim] = i;
        best[victim] = ticket;
    }

    for (int i = 0; i < count; i++) {
        had[i] = thieves[i].gold;
        if (winners[own_ids[i]] >= 0) thieves[i].gold = 0;
    }
    for (int i = 0; i < count; i++)
        if (winners[own_ids[i]] >= 0) thieves[winners[own_ids[i]]].gold += had[i];
}

static void a_great_many_claims_on_each_other(void) {
    static thief want[THIEVES], got[THIEVES];
    static abm_u64 own_ids[THIEVES];
    uint64_t random = 3;
    abm_sim *sim = test_open((abm_desc){.seed = 11, .threads = 3});
    abm_table *thieves = abm_make_agents(sim, &thief_type, &(abm_agents_desc){.count = THIEVES});

    for (abm_u64 id = 5; id < THIEVES; id += 97) abm_remove(thieves, id);
    const int count = (int)abm_count(thieves);
    for (int i = 0; i < count; i++)
        want[i] = (thief){(abm_u64)test_between(&random, 0, THIEVES + 99), 0.1f * (float)i};

    abm_write(thieves, NULL, 0, count, want);
    abm_read(thieves, "id", 0, count, own_ids);
    abm_call_all(thieves, &steal, NULL);
    abm_manage_all(sim, NULL);
    abm_read(thieves, NULL, 0, count, got);

    world.seed = 11;
    world.rounds = 0;
    steal_plainly(want, own_ids, count);
    for (int i = 0; i < count; i++) CHECK_EQUAL(got[i].gold, want[i].gold);
    test_close(sim);
}

/* The host removes a mole, sets one on the place that it frees, and inserts one where that was. */
static void swap_a_few(trial *t) {
    for (int n = 0; n < 20; n++) {
        const plain_mole *gone = &world.moles[100 * n];
        plain_mole heir = world.moles[100 * n + 1];
        mole stranger = heir.mole;

        plain_put(&world, &heir.mole, plain_home(&world, &gone->mole));
        if (n % 3 < 2) abm_remove(t->kinds[gone->kind], gone->id);
        if (n % 3 == 0) abm_set(t->kinds[heir.kind], heir.id, &heir.mole);
        if (n % 6 == 0) world.next_id += abm_insert(t->kinds[1], &stranger, 1, NULL) == ABM_OK;
    }
    copy_moles_to_plain(t);
}

/* Vacancies are kept from round to round, so all that can change them comes in between. */
static void rare_jumps_see_every_change_of_place(void) {
    for (int room = 0; room <= 2; room++) {
        trial t = begin((scene){{50, 40, 3}, 1, room, 2200, 0});
        for (int round = 0; round < 7; round++) {
            if (round == 2) swap_a_few(&t);
            if (round == 4) play_round(&t, order_anything, &dig);
            play_round(&t, order_a_rare_jump, &leap);
        }
        test_close(t.sim);
    }
}

static void order_one_great_litter(trial *t, mole *m) {
    (void)t;
    m->litter = m == &world.moles[7].mole ? 9000 : 1;
}

static void one_parent_may_have_most_of_the_children(void) {
    trial t = begin((scene){{8, 8, 8}, 1, 0, 50, 0});
    play_round(&t, order_one_great_litter, &dig);
    play_round(&t, order_a_rare_jump, &leap);
    test_close(t.sim);
}

static void order_too_many_children(trial *t, mole *m) {
    order_anything(t, m);
    m->litter = INT32_MAX;
}

static void a_refused_round_can_be_dropped(void) {
    trial t = begin((scene){{9, 9, 9}, 1, 2, 300, 0});
    const char *path = test_path("settling.abm");
    play_round(&t, order_anything, &dig);

    give_orders(&t, order_too_many_children);
    abm_call_all(t.kinds[0], &dig, NULL);
    abm_u64 hash = abm_hash(t.sim);
    CHECK_EQUAL(abm_manage_all(t.sim, NULL), ABM_NO_MEMORY);
    CHECK_HASH(abm_hash(t.sim), hash);
    CHECK_REFUSED(t.sim, abm_save(t.sim, path, NULL, 0), ABM_INVALID, "abm_drop_requests");

    CHECK_EQUAL(abm_drop_requests(t.sim), ABM_OK);
    CHECK_EQUAL(abm_save(t.sim, path, NULL, 0), ABM_OK);
    CHECK_EQUAL(abm_load(t.sim, path), ABM_OK);
    play_round(&t, order_anything, &dig);

    remove(path);
    abm_close(t.sim);
}

int main(int argc, char **argv) {
    test_begin(argc, argv);
    RUN_CPU_FIRST(places_for_one);
    RUN_CPU_FIRST(places_for_three);
    RUN_CPU_FIRST(places_for_any_number);
    RUN_CPU_FIRST(places_for_any_number_within_edges);
    RUN_CPU_FIRST(a_vast_grid_with_few_on_it);
    RUN_CPU_FIRST(everyone_wants_the_same_few_places);
    RUN_ON_CPU(a_great_many_claims_on_a_wide_grid);
    RUN_ON_CPU(a_great_many_claims_on_each_other);
    RUN_CPU_FIRST(rare_jumps_see_every_change_of_place);
    RUN_CPU_FIRST(one_parent_may_have_most_of_the_children);
    RUN_CPU_FIRST(a_refused_round_can_be_dropped);
    return test_summary();
}
