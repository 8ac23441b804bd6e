/* Agents over ranks and devices, for slow/ranks.sh. Each story is played on one CPU and then cut,
 * and must give the same digest of all that its calls return.
 *
 * TEST_DEVICE names the device, or on one rank a list of them, for the run that is cut. */
#include <mpi.h>

#include "test/sim.h"
#include "ranks.cl"

enum { MOST = 4096, WIDTH = 11, HEIGHT = 47 };

static MPI_Comm world;
static int rank, ranks;

typedef struct {
    abm_sim *sim;
    int variant;
    abm_u64 digest;
    abm_table *ground, *kinds[2], *bonds;
} story;

static void record(story *s, const void *data, size_t size) {
    for (size_t n = 0; n < size; n++)
        s->digest = (s->digest ^ ((const abm_u8 *)data)[n]) * 0x100000001b3u;
}

static void record_number(story *s, abm_i64 number) { record(s, &number, sizeof number); }

static void record_ids(story *s, const abm_u64 *ids, abm_i64 count, abm_i64 most) {
    record_number(s, count);
    if (count > 0) record(s, ids, sizeof *ids * (size_t)(count < most ? count : most));
}

static void manage(story *s) {
    abm_changes changes;
    abm_u64 ids[5];

    abm_manage_all(s->sim, &changes);
    record(s, &changes, sizeof changes);
    record_number(s, (abm_i64)abm_hash(s->sim));
    record_ids(s, ids, abm_find_born(s->kinds[0], ids, 5), 5);
    record_ids(s, ids, abm_find_died(s->kinds[0], ids, 5), 5);
}

static void make_ground(story *s, int height, int capacity) {
    const abm_edge edge = (abm_edge)(s->variant % 3);
    s->ground = abm_make_places(s->sim, &soil_type,
                                &(abm_places_desc){.size = {WIDTH, height},
                                                   .edge = {ABM_WRAP, edge},
                                                   .capacity = capacity});
    abm_call_all(s->ground, &rain, NULL);
    abm_call_all(s->ground, &seep, NULL);
}

/* -- Stories -- */

static void make_moles(story *s, int height) {
    static const int capacities[] = {0, 1, 3, 1};
    make_ground(s, height, capacities[s->variant % 4]);

    for (int k = 0; k < 2; k++)
        s->kinds[k] =
            abm_make_agents(s->sim, &mole_type,
                            &(abm_agents_desc){.name = k ? "voles" : "moles",
                                               .count = (k ? 2 : 4) * height,
                                               .spread = (abm_spread)(s->variant % 2 && k),
                                               .places = s->ground,
                                               .init = &wake});
}

static void step_moles(story *s) {
    const abm_call among_moles = {.radius = s->variant % 2 ? 2.0f : 19.0f, .with = {s->kinds[0]}};

    abm_call_all(s->ground, &rain, NULL);
    for (int k = 0; k < 2; k++) abm_call_all(s->kinds[k], &dig, NULL);
    manage(s);

    abm_call_all(s->ground, &seep, &(abm_call){.steps = 3});
    abm_call_all(s->kinds[1], &sniff, &(abm_call){.steps = 2});
    for (int k = 0; k < 2; k++) abm_call_all(s->kinds[k], &rob, &among_moles);
    abm_call_all(s->kinds[0], &peer, &(abm_call){.reach = 11});
    abm_call_all(s->ground, &count_moles, &among_moles);
    manage(s);
}

static void moles(story *s) {
    make_moles(s, HEIGHT);
    for (int step = 0; step < 4; step++) step_moles(s);
}

static void make_moths(story *s, night *tonight, int count) {
    make_ground(s, HEIGHT, 0);
    s->kinds[0] = abm_make_agents(
        s->sim, &moth_type,
        &(abm_agents_desc){.count = count, .places = s->ground, .init = &hatch, .params = tonight});
}

static void moths(story *s) {
    night tonight = {s->variant % 2 ? 100.0f : 1.0f, s->variant < 3 ? 1.0f : 0.3f};
    const abm_call call = {&tonight, .radius = s->variant == 1 ? 21.0f : 1.5f,
                           .nearest = s->variant / 2};
    make_moths(s, &tonight, 600);

    for (int step = 0; step < 5; step++) {
        abm_call_all(s->kinds[0], &flutter, &call);
        abm_call_all(s->kinds[0], &steal, &call);
        manage(s);

        abm_call_all(s->kinds[0], &settle, NULL);
        abm_call_all(s->ground, &seep, NULL);
        manage(s);
    }
}

static void germs(story *s) {
    abm_make_rows(s->sim, &tally_type, &(abm_rows_desc){.count = 5});
    s->kinds[0] = abm_make_agents(s->sim, &germ_type, &(abm_agents_desc){.count = 300});

    for (int step = 0; step < 7; step++) {
        abm_call_all(s->kinds[0], &divide, NULL);
        manage(s);
        if (s->variant) abm_call_all(s->kinds[0], &number_off, NULL);
    }
    manage(s);
}

/* Some of these are refused: for an id that nobody has, a full place or an edge. */
static void edit_by_id(story *s, uint64_t *state) {
    abm_table *kind = s->kinds[0];
    const abm_u64 id = (abm_u64)test_between(state, 0, 5 * HEIGHT);
    mole some[3];
    abm_u64 keys[3] = {0};
    memset(some, 0, sizeof some);

    record_number(s, abm_contains(kind, id));
    record_number(s, abm_get(kind, id, some));
    record(s, some, sizeof *some);

    for (int n = 0; n < 3; n++) {
        some[n].x = test_between(state, 0, WIDTH);
        some[n].y = test_between(state, -1, HEIGHT);
    }
    record_number(s, abm_set(kind, id, some));
    record_number(s, abm_insert(kind, some + 1, 2, keys));
    record(s, keys, sizeof keys);
    record_number(s, abm_remove(kind, id + 1));
}

static void look_at_ranges(story *s) {
    static mole all[MOST];
    static abm_u64 ids[MOST];
    abm_table *kind = s->kinds[0];
    const abm_i64 count = abm_count(kind);
    abm_summary summary;
    abm_i64 bins[4];
    int food[40];

    record_ids(s, ids, abm_find_near(kind, 3, 22, 0, 14, ids, 30), 30);
    abm_reduce(kind, "drink", &summary);
    record(s, &summary, sizeof summary);
    abm_histogram(kind, "food", 0, 8, 4, bins);
    record(s, bins, sizeof bins);

    abm_read(kind, "food", count / 2 - 20, 40, food);
    abm_write(kind, "food", count / 3 - 20, 40, food);
    abm_read(kind, NULL, 1, count - 1, all);
    record(s, all, sizeof *all * (size_t)(count - 1));
    abm_read(kind, "id", 0, count, ids);
    record_ids(s, ids, count, count);
}

static void edits(story *s) {
    uint64_t state = 5;
    make_moles(s, HEIGHT);

    for (int step = 0; step < 2; step++) {
        abm_call_all(s->kinds[0], &dig, NULL); /* its requests wait through the edits */
        for (int n = 0; n < 8; n++) edit_by_id(s, &state);
        look_at_ranges(s);
        manage(s);
    }
}

/* The file has the same bytes on any ranks, so going back to it is also a change of their count. */
static void checkpoints(story *s) {
    static char file[1 << 17];
    size_t size = sizeof file;
    make_moles(s, HEIGHT);
    step_moles(s);

    record_number(s, abm_save_memory(s->sim, file, &size, NULL, 0));
    record(s, file, size);
    step_moles(s);
    record_number(s, abm_load_memory(s->sim, file, size));
    step_moles(s);
}

/* The last variants have a grid that is too thin to cut. */
static void anyone(story *s) {
    abm_buffer *heard = abm_make_buffer(s->sim, &(abm_buffer_desc){"heard", .size = 4 * MOST});
    make_moles(s, s->variant < 2 ? HEIGHT : 2);

    for (int step = 0; step < 2; step++) {
        abm_call_all(s->kinds[0], &dig, NULL);
        abm_call_all(s->kinds[0], &gossip, NULL);
        record(s, abm_map(heard, ABM_READ_ONLY, 0, 4 * MOST), 4 * MOST);
        abm_unmap(heard);
        manage(s);

        step_moles(s);
        abm_call_all(s->ground, &drift, NULL);
        step_moles(s);
        abm_rank_by(s->kinds[1], "drink", "food");
    }
    manage(s);
}

static void make_society(story *s) {
    enum { GERMS = 300, BONDS = 900 };
    static bond bonds[BONDS];
    uint64_t state = 3;

    s->kinds[0] = abm_make_agents(s->sim, &germ_type, &(abm_agents_desc){.count = GERMS});
    make_ground(s, HEIGHT, s->variant % 2);
    s->kinds[1] = abm_make_agents(
        s->sim, &mole_type, &(abm_agents_desc){.count = 150, .places = s->ground, .init = &wake});

    abm_links_desc desc = {.from = s->kinds[0], .is_directed = s->variant == 1};
    desc.allows_repeats = s->variant == 2;
    s->bonds = abm_make_links(s->sim, &bond_type, &desc);
    desc.to = s->kinds[1];
    abm_make_links(s->sim, &debt_type, &desc);

    for (bond *b = bonds; b < bonds + BONDS; b++) {
        b->from = (abm_u32)test_between(&state, 0, GERMS - 1);
        b->to = (b->from + (abm_u32)test_between(&state, 1, 200)) % GERMS;
    }
    abm_insert(s->bonds, bonds, BONDS, NULL);
}

static void step_society(story *s) {
    bond some[200] = {{0}};
    abm_call_all(s->kinds[1], &repay, &(abm_call){.steps = 2});
    abm_call_all(s->kinds[0], &court, NULL);
    manage(s);

    abm_read(s->bonds, NULL, abm_count(s->bonds) / 2 - 100, 200, some);
    record(s, some, sizeof some);
}

/* In the last variant a row rule needs the links whole for a while. */
static void society(story *s) {
    static char file[1 << 17];
    size_t size = sizeof file;
    make_society(s);

    for (int step = 0; step < 4; step++) {
        step_society(s);
        if (s->variant == 2 && step % 2) abm_call_all(s->bonds, &shift, NULL);
        if (step == 1) record_number(s, abm_save_memory(s->sim, file, &size, NULL, 0));
    }

    record(s, file, size);
    record_number(s, abm_load_memory(s->sim, file, size));
    step_society(s);
}

/* -- Tests -- */

static abm_desc cut_desc(void) {
    const char *device = getenv("TEST_DEVICE");
    return (abm_desc){
        .device = device ? device : "cpu", .threads = 1, .profile = 1, .communicator = &world};
}

static story play(abm_sim *sim, void (*tell)(story *), int variant) {
    story s = {.sim = sim, .variant = variant};
    abm_reset(sim, 7 + (abm_u64)variant);
    tell(&s);
    return s;
}

static abm_i64 gatherings(abm_sim *sim) {
    abm_timing costs[64];
    for (int n = abm_imin(abm_profile(sim, costs, 64), 64); n--;)
        if (!strcmp(costs[n].name, "gathering")) return costs[n].calls;
    return 0;
}

static void check_story(void (*tell)(story *), int variants) {
    abm_sim *whole = test_open((abm_desc){.device = "cpu", .threads = 1});
    abm_sim *cut = test_open(cut_desc());
    const int is_cut = ranks > 1 || strchr(cut_desc().device, ',');

    for (int variant = 0; variant < variants; variant++) {
        if (!CHECK_HASH(play(cut, tell, variant).digest, play(whole, tell, variant).digest))
            printf("    variant %d on rank %d: %s\n", variant, rank, abm_message(cut));

        CHECK_EQUAL(abm_error(cut), tell == edits ? ABM_INVALID : ABM_OK);
        CHECK_EQUAL(gatherings(cut) > 0, (tell == anyone || tell == society) && is_cut);
    }
    abm_close(cut);
    abm_close(whole);
}

static void walkers_ask_and_look_across_cuts(void) { check_story(moles, 6); }
static void floaters_ask_and_look_across_cuts(void) { check_story(moths, 6); }
static void agents_without_a_position_are_shared_out(void) { check_story(germs, 2); }
static void the_host_edits_and_reads_across_ranks(void) { check_story(edits, 3); }
static void a_checkpoint_has_the_same_bytes(void) { check_story(checkpoints, 2); }
static void rules_that_reach_anyone_are_gathered(void) { check_story(anyone, 3); }
static void links_change_across_ranks(void) { check_story(society, 3); }

/* This rank's part of a kind, where 1 is an even share. */
static double share_of(abm_table *kind, const abm_rule *roll_call) {
    answers = 0;
    abm_call_all(kind, roll_call, NULL);
    return (double)answers * ranks / (double)abm_count(kind);
}

/* The flock starts in a fifth of the world, and later spreads over all of it. */
static void cuts_follow_the_load(void) {
    story s = {.sim = test_open(cut_desc())};
    night tonight = {0.1f, 0.2f};
    const abm_call call = {&tonight, .radius = 0.1f};

    make_ground(&s, 8, 0);
    s.kinds[0] = abm_make_agents(s.sim, &moth_type,
                                 &(abm_agents_desc){.count = 4000,
                                                    .size = {50, 50},
                                                    .edge = {ABM_WRAP, ABM_WRAP},
                                                    .init = &hatch,
                                                    .params = &tonight});
    abm_call_all(s.kinds[0], &flutter, &call);
    CHECK_NEAR(share_of(s.kinds[0], &call_moths), 1, 0.35);

    tonight.leap = 50;
    for (int step = 0; step < 12; step++) abm_call_all(s.kinds[0], &flutter, &call);
    CHECK_NEAR(share_of(s.kinds[0], &call_moths), 1, 0.35);

    abm_reset(s.sim, 1);
    germs(&s);
    CHECK(share_of(s.kinds[0], &call_germs) < 1.5);
    test_close(s.sim);
}

/* The bytes that a ring of agents gains with its links. */
static double bytes_of_ring(abm_desc desc) {
    enum { GERMS = 1000, DEGREE = 40 };
    static bond bonds[GERMS * DEGREE];
    for (abm_u32 n = 0; n < GERMS * DEGREE; n++)
        bonds[n] = (bond){.from = n / DEGREE, .to = (n / DEGREE + 1 + n % DEGREE) % GERMS};

    abm_sim *sim = test_open(desc);
    abm_table *kind = abm_make_agents(sim, &germ_type, &(abm_agents_desc){.count = GERMS});
    abm_table *links = abm_make_links(sim, &bond_type, &(abm_links_desc){.from = kind});
    const abm_u64 before = abm_get_counters(sim).bytes_held;

    abm_insert(links, bonds, GERMS * DEGREE, NULL);
    CHECK_EQUAL(abm_count(links), GERMS * DEGREE);
    const abm_u64 after = abm_get_counters(sim).bytes_held;
    test_close(sim);
    return (double)(after - before);
}

/* The one gathering is that of the agents. */
static void no_rank_holds_all_the_links(void) {
    const double whole = bytes_of_ring((abm_desc){.device = "cpu", .threads = 1});
    CHECK(bytes_of_ring(cut_desc()) * ranks < 1.5 * whole);

    abm_sim *sim = test_open(cut_desc());
    play(sim, society, 0);
    CHECK_EQUAL(gatherings(sim), 1);
    test_close(sim);
}

/* Each of the 150 moles asks for a link. */
static void requests_that_overflow_together_are_all_dropped(void) {
    story s = {.sim = test_open(cut_desc())};
    make_society(&s);
    abm_table *debts = abm_make_links(
        s.sim, &debt_type,
        &(abm_links_desc){"lenders", .from = s.kinds[0], .to = s.kinds[1], .requests = 149});

    CHECK_EQUAL(abm_call_all(s.kinds[1], &repay, NULL), ABM_RULE_FAULT);
    CHECK_CONTAINS(abm_message(s.sim), "no room for a request");
    CHECK_EQUAL(abm_manage_all(s.sim, NULL), ABM_OK);
    CHECK_EQUAL(abm_count(debts), 0);
    abm_close(s.sim);
}

static int allocations_left;

static void *allocate_while_allowed(size_t size, void *user) {
    (void)user;
    return allocations_left-- == 0 ? NULL : malloc(size);
}

static void release(void *memory, void *user) {
    (void)user;
    free(memory);
}

/* The story goes on regardless, as a program that checks only at its end does. */
static void starve(void (*tell)(story *)) {
    abm_desc desc = cut_desc();
    desc.allocate = allocate_while_allowed;
    desc.release = release;
    allocations_left = -1;

    abm_sim *sim = test_open(desc);
    const abm_u64 right = play(sim, tell, 1).digest;
    const int stride = getenv("TEST_STRIDE") ? atoi(getenv("TEST_STRIDE")) : 23;

    for (int allowed = 0, has_failed = 1; has_failed; allowed += stride) {
        allocations_left = rank == allowed % ranks ? allowed : -1;
        play(sim, tell, 1);

        const int was_refused = rank == allowed % ranks && allocations_left < 0;
        MPI_Allreduce(&was_refused, &has_failed, 1, MPI_INT, MPI_MAX, world);
        if (!CHECK_EQUAL(abm_error(sim) != ABM_OK, has_failed)) printf("    at %d\n", allowed);
    }

    allocations_left = -1;
    CHECK_HASH(play(sim, tell, 1).digest, right);
    test_close(sim);
}

static void one_rank_out_of_memory_fails_them_all(void) {
    starve(checkpoints);
    starve(society);
}

static void a_rank_that_closes_early_ends_the_others(void) {
    abm_sim *sim = test_open(cut_desc());
    if (rank != 1) {
        CHECK_EQUAL(abm_manage_all(sim, NULL), ABM_INVALID);
        CHECK_CONTAINS(abm_message(sim), "another rank has closed");
        CHECK(abm_manage_all(sim, NULL) != ABM_OK);
    }
    abm_close(sim);
}

/* This must come last. The rank is refused, and goes on to MPI_Finalize without closing. */
static void so_does_one_that_never_closes(void) {
    abm_sim *sim = test_open(cut_desc());
    if (rank == 1) {
        CHECK(!abm_make_rows(sim, &tally_type, &(abm_rows_desc){.count = (abm_i64)1 << 50}));
        return;
    }

    CHECK_EQUAL(abm_manage_all(sim, NULL), ABM_NO_MEMORY);
    CHECK_CONTAINS(abm_message(sim), "rank 1: ");
    abm_close(sim);
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &ranks);
    test_begin(argc, argv);

    RUN(walkers_ask_and_look_across_cuts);
    RUN(floaters_ask_and_look_across_cuts);
    RUN(agents_without_a_position_are_shared_out);
    RUN(the_host_edits_and_reads_across_ranks);
    RUN(a_checkpoint_has_the_same_bytes);
    RUN(rules_that_reach_anyone_are_gathered);
    RUN(links_change_across_ranks);
    if (ranks > 1 && !getenv("TEST_DEVICE")) {
        RUN(cuts_follow_the_load);
        RUN(no_rank_holds_all_the_links);
        RUN(requests_that_overflow_together_are_all_dropped);
        RUN(one_rank_out_of_memory_fails_them_all);
        RUN(a_rank_that_closes_early_ends_the_others);
        RUN(so_does_one_that_never_closes);
    }

    MPI_Finalize();
    return test_summary();
}
