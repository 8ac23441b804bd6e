/* The host's side of agents: describing them, editing a few, and finding those near a point. */
#include "test/cpu_first.h"

#define DUST(F) F(float, x) F(float, y) F(int, age)
ABM_TYPE(dust, DUST)

#define CRATE(F) F(int, x) F(int, y) F(int, z) ABM_ARRAY(F, abm_i16, load, 3)
ABM_TYPE(crate, CRATE)

#define SHELF(F) F(abm_u8, dirt)
ABM_TYPE(shelf, SHELF)

#define LAMP(F) F(abm_bits, lit)
ABM_TYPE(lamp, LAMP)

enum { MOST = 5000 };

static abm_u64 ids[MOST], found[MOST];

static abm_table *make_dust(abm_sim *sim, abm_i64 count) {
    return abm_make_agents(
        sim, &dust_type,
        &(abm_agents_desc){
            .name = "motes", .count = count, .low = {-8, 0}, .size = {32, 16}, .edge = {ABM_WRAP}});
}

static abm_table *make_crates(abm_sim *sim, abm_i64 count, int capacity) {
    abm_table *shelves = abm_make_places(sim, &shelf_type,
                                         &(abm_places_desc){.size = {20, 10, 8},
                                                            .edge = {ABM_FIXED, ABM_WRAP},
                                                            .capacity = capacity});
    return abm_make_agents(sim, &crate_type, &(abm_agents_desc){.count = count, .places = shelves});
}

static void types_and_tables_describe_themselves(void) {
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *motes = make_dust(sim, 1);
    CHECK(!strcmp(abm_table_name(motes), "motes"));
    CHECK(abm_table_type(motes) == &dust_type);
    CHECK(!abm_table_name(NULL) && !abm_table_type(NULL));

    abm_field_info fields[4] = {{0}};
    CHECK_EQUAL(abm_fields(&crate_type, NULL, 0), 4);
    CHECK_EQUAL(abm_fields(&crate_type, fields, 3), 4);
    CHECK(!fields[3].name);

    abm_fields(&crate_type, fields, 4);
    CHECK(!strcmp(fields[3].name, "load") && fields[3].scalar == ABM_I16);
    CHECK(fields[3].length == 3 && fields[3].offset == offsetof(crate, load) && !fields[3].is_bits);

    abm_fields(&lamp_type, fields, 1);
    CHECK(fields[0].is_bits && fields[0].scalar == ABM_U64);
    test_close(sim);
}

static void a_nan_is_no_position(void) {
    static dust many[1000];
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *motes = make_dust(sim, 1000);
    const abm_u64 hash = abm_hash(sim);
    const abm_u64 own_id = 5000;
    const float column[] = {1, 2, -NAN};
    many[999].y = NAN;

    CHECK_REFUSED(sim, abm_set(motes, 1, &(dust){NAN, 1, 7}), ABM_INVALID, "NaN as its x");
    CHECK_REFUSED(sim, abm_insert(motes, many, 1000, NULL), ABM_INVALID, "value 999");
    CHECK_REFUSED(sim, abm_insert_as(motes, many + 999, 1, &own_id), ABM_INVALID, "value 0");
    CHECK_REFUSED(sim, abm_write(motes, NULL, 0, 1000, many), ABM_INVALID, "value 999");
    CHECK_REFUSED(sim, abm_write(motes, "y", 5, 3, column), ABM_INVALID, "value 2");
    CHECK_HASH(abm_hash(sim), hash);

    dust far = {1, INFINITY, 0};
    CHECK_EQUAL(abm_set(motes, 1, &far), ABM_OK);
    abm_get(motes, 1, &far);
    CHECK_EQUAL(far.y, 16);
    abm_close(sim);
}

/* Inserts the same agents, a batch at a time, of which many are beyond an edge that wraps. */
static abm_u64 hash_after_inserting(int batch) {
    static dust motes[600];
    static crate crates[600];
    uint64_t random = 5;
    for (int i = 0; i < 600; i++) {
        motes[i] =
            (dust){0.37f * (float)test_between(&random, -900, 900), 0.1f * (float)(i - 99), i};
        crates[i] = (crate){i % 20, i / 20 - 15, i % 8, {1, 2, (abm_i16)i}};
    }

    abm_sim *sim = test_open((abm_desc){0});
    abm_table *air = make_dust(sim, 0);
    abm_table *store = make_crates(sim, 0, 3);
    for (int i = 0; i < 600; i += batch) abm_insert(air, motes + i, batch, NULL);
    for (int i = 0; i < 600; i += batch) abm_insert(store, crates + i, batch, NULL);

    abm_u64 hash = abm_hash(sim);
    test_close(sim);
    return hash;
}

static void few_and_many_are_inserted_alike(void) {
    abm_u64 hash = hash_after_inserting(600);
    CHECK_HASH(hash_after_inserting(1), hash);
    CHECK_HASH(hash_after_inserting(200), hash);
}

static void every_id_is_found_among_gaps(void) {
    static dust motes[300];
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *air = make_dust(sim, 0);
    uint64_t random = 3;

    for (int i = 0; i < 300; i++) {
        int gap = i % 50 < 25 ? 0 : test_between(&random, 0, 9);
        ids[i] = (i ? ids[i - 1] + 1 : 4) + (abm_u64)gap;
        motes[i].age = i;
    }
    abm_insert_as(air, motes, 300, ids);

    int next = 0;
    for (abm_u64 id = 0; id < ids[299] + 5; id++) {
        dust mote = {0, 0, -1};
        int is_there = next < 300 && ids[next] == id;
        CHECK_EQUAL(abm_contains(air, id), is_there);
        if (is_there && !abm_get(air, id, &mote)) CHECK_EQUAL(mote.age, next++);
    }
    CHECK(next == 300 && !abm_contains(air, ABM_NOBODY));
    test_close(sim);
}

static abm_i64 sweeps_so_far(abm_sim *sim) {
    abm_timing costs[16];
    for (int n = abm_imin(abm_profile(sim, costs, 16), 16); n--;)
        if (!strcmp(costs[n].name, "sweeps")) return costs[n].calls;
    return 0;
}

/* Whatever its size, a table is swept only once for each hundredth or so that is replaced. */
static void churn_seldom_sweeps_the_table(void) {
    for (abm_i64 agents = 12760; agents < 12840; agents += 8) {
        abm_sim *sim = test_open((abm_desc){.profile = 1});
        abm_table *air = make_dust(sim, agents);
        const abm_i64 stride = abm_stride(air);

        for (abm_u64 id = 0; id < 1000; id++) {
            abm_remove(air, 7 * id);
            abm_insert(air, &(dust){1, 1, 0}, 1, NULL);
        }

        CHECK(sweeps_so_far(sim) >= 1 && sweeps_so_far(sim) <= 10);
        CHECK_EQUAL(abm_stride(air), stride);
        CHECK_EQUAL(abm_count(air), agents);
        test_close(sim);
    }
}

static double apart(double a, double b, double period) {
    double direct = fmod(fabs(a - b), period);
    return fmin(direct, period - direct);
}

static void check_found(abm_table *agents, const float *point, float radius, int expected) {
    CHECK_EQUAL(abm_find_near(agents, point[0], point[1], point[2], radius, NULL, 0), expected);

    found[expected / 2] = ABM_NOBODY;
    abm_find_near(agents, point[0], point[1], point[2], radius, found, expected / 2);
    CHECK(found[expected / 2] == ABM_NOBODY);

    abm_find_near(agents, point[0], point[1], point[2], radius, found, MOST);
    CHECK(!memcmp(found, ids, (size_t)expected * sizeof *ids));
}

static void those_near_a_point_in_space_are_in_a_disc(void) {
    static dust motes[MOST];
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *air = make_dust(sim, 0);
    uint64_t random = 8;

    /* In quarters, so that distances are exact and some are on the rim. */
    for (int i = 0; i < MOST; i++)
        motes[i] = (dust){0.25f * (float)test_between(&random, -32, 95),
                          0.25f * (float)test_between(&random, 0, 64), 0};
    abm_insert(air, motes, MOST, NULL);
    for (abm_u64 id = 0; id < MOST; id += 10) abm_remove(air, id);

    for (int turn = 0; turn < 20; turn++) {
        const float point[3] = {(float)test_between(&random, -70, 70), (float)turn - 2, NAN};
        const float radius = 1.25f * (float)turn;
        int count = 0;
        for (int i = 0; i < MOST; i++) {
            double dx = apart(motes[i].x, point[0], 32), dy = motes[i].y - point[1];
            if (i % 10 && dx * dx + dy * dy <= radius * radius) ids[count++] = (abm_u64)i;
        }
        check_found(air, point, radius, count);
    }
    test_close(sim);
}

static void those_near_a_place_are_in_a_cube(void) {
    static crate crates[MOST];
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *store = make_crates(sim, MOST, 0);
    abm_read(store, NULL, 0, MOST, crates);

    for (int radius = 0; radius < 7; radius++) {
        const float point[3] = {1, 9, (float)radius};
        int count = 0;
        for (int i = 0; i < MOST; i++)
            if (abs(crates[i].x - 1) <= radius && apart(crates[i].y, 9, 10) <= radius &&
                abs(crates[i].z - radius) <= radius)
                ids[count++] = (abm_u64)i;
        check_found(store, point, (float)radius, count);
    }
    test_close(sim);
}

static void bad_questions_are_refused(void) {
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *air = make_dust(sim, 3);
    abm_table *rows = abm_make_rows(sim, &shelf_type, NULL);
    abm_table *ghosts = abm_make_agents(sim, &shelf_type, NULL);

    CHECK_REFUSED(sim, abm_find_near(air, NAN, 0, 0, 1, NULL, 0), -1, "finite x");
    CHECK_REFUSED(sim, abm_find_near(air, 0, 0, 0, NAN, NULL, 0), -1, "radius");
    CHECK_REFUSED(sim, abm_find_near(ghosts, 0, 0, 0, 1, NULL, 0), -1, "no positions");
    CHECK_REFUSED(sim, abm_find_born(air, NULL, 1), -1, "needs an array");
    CHECK_REFUSED(sim, abm_find_died(rows, NULL, 0), -1, "holds rows");
    CHECK_EQUAL(abm_find_died(NULL, NULL, 0), -1);
    CHECK_EQUAL(abm_find_born(air, found, MOST), 0);
    abm_close(sim);
}

int main(int argc, char **argv) {
    test_begin(argc, argv);
    RUN_ON_CPU(types_and_tables_describe_themselves);
    RUN_CPU_FIRST(a_nan_is_no_position);
    RUN_CPU_FIRST(few_and_many_are_inserted_alike);
    RUN_CPU_FIRST(every_id_is_found_among_gaps);
    RUN_CPU_FIRST(churn_seldom_sweeps_the_table);
    RUN_CPU_FIRST(those_near_a_point_in_space_are_in_a_disc);
    RUN_CPU_FIRST(those_near_a_place_are_in_a_cube);
    RUN_ON_CPU(bad_questions_are_refused);
    return test_summary();
}
