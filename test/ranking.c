/* abm_rank_by, against counting who comes first. */
#include "test/sim.h"
#include "ranking.cl"

enum { MOST = 3001 };
static person people[MOST];

static void invent(int count) {
    const float odd_wealths[] = {0.0f, -0.0f, INFINITY, -INFINITY, NAN};
    uint64_t state = 7;

    memset(people, 0, sizeof people);
    for (int i = 0; i < count; i++) {
        people[i].age = (abm_u8)test_between(&state, 0, 99);
        people[i].born = (abm_i64)test_random(&state);
        people[i].wealth = (float)test_between(&state, -500, 500) / 8;
        if (i % 7 == 0) people[i].wealth = odd_wealths[test_between(&state, 0, 4)];
    }
}

static int is_younger(const person *a, const person *b) { return a->age < b->age; }
static int is_born_first(const person *a, const person *b) { return a->born < b->born; }
static int is_poorer(const person *a, const person *b) {
    return a->wealth < b->wealth || (isnan(b->wealth) && !isnan(a->wealth));
}

static void check_ranks(abm_table *table, const char *by,
                        int (*is_before)(const person *, const person *)) {
    const int count = (int)abm_count(table);

    abm_rank_by(table, by, "rank");
    abm_read(table, NULL, 0, count, people);
    for (int i = 0; i < count; i++) {
        int before = 0;
        for (int j = 0; j < count; j++)
            before +=
                j < i ? !is_before(&people[i], &people[j]) : is_before(&people[j], &people[i]);
        CHECK_EQUAL(people[i].rank, before);
    }
}

static void rows_are_ranked_by_any_type_and_stay_where_they_are(void) {
    static const int counts[] = {0, 1, 2, 300, MOST};
    abm_sim *sim = test_open((abm_desc){0});

    for (size_t n = 0; n < sizeof counts / sizeof *counts; n++) {
        abm_table *rows = abm_make_rows(sim, &person_type, NULL);
        invent(counts[n]);
        const abm_i64 first_born = people[0].born;
        abm_insert(rows, people, counts[n], NULL);

        check_ranks(rows, "age", is_younger);
        check_ranks(rows, "wealth", is_poorer);
        check_ranks(rows, "born", is_born_first);
        CHECK(people[0].born == first_born);
    }
    test_close(sim);
}

static abm_table *make_people(abm_sim *sim, int count, abm_u64 *ids) {
    abm_table *grid = abm_make_places(sim, &plot_type, &(abm_places_desc){.size = {4, 4}});
    abm_table *agents = abm_make_agents(sim, &person_type, &(abm_agents_desc){.places = grid});

    invent(count);
    abm_insert(agents, people, count, ids);
    return agents;
}

static void the_200_oldest_of_the_living_are_vaccinated(void) {
    static abm_u64 ids[MOST];
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *agents = make_people(sim, MOST, ids);
    int vaccinated = 0, youngest_with = 255, oldest_without = 0;

    for (int i = 0; i < MOST; i += 100) abm_remove(agents, ids[i]);
    check_ranks(agents, "age", is_younger);
    abm_call_all(agents, &vaccinate_the_oldest, NULL);

    abm_read(agents, NULL, 0, abm_count(agents), people);
    for (int i = 0; i < abm_count(agents); i++) {
        vaccinated += people[i].vaccinated;
        if (people[i].vaccinated) youngest_with = abm_imin(youngest_with, people[i].age);
        else oldest_without = abm_imax(oldest_without, people[i].age);
    }
    CHECK_EQUAL(vaccinated, 200);
    CHECK(youngest_with >= oldest_without);
    test_close(sim);
}

static void a_field_can_be_replaced_by_its_ranks_if_they_fit(void) {
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *agents = make_people(sim, 128, NULL);
    abm_i8 small[128];

    for (int i = 0; i < 128; i++) small[i] = (abm_i8)(-1 - i);
    abm_write(agents, "small", 0, 128, small);
    CHECK_EQUAL(abm_rank_by(agents, "small", "small"), ABM_OK);
    abm_read(agents, "small", 0, 128, small);
    for (int i = 0; i < 128; i++) CHECK_EQUAL(small[i], 127 - i);

    abm_insert(agents, people, 1, NULL);
    CHECK_REFUSED(sim, abm_rank_by(agents, "id", "small"), ABM_INVALID, "too narrow");
    CHECK_EQUAL(abm_rank_by(agents, "id", "age"), ABM_OK);
    abm_close(sim);
}

static void mistakes_are_refused(void) {
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *agents = make_people(sim, 3, NULL);
    abm_table *grid = abm_make_places(sim, &plot_type, &(abm_places_desc){.size = {4}});
    const abm_u64 hash = abm_hash(sim);

    CHECK_REFUSED(sim, abm_rank_by(agents, "age", "y"), ABM_INVALID, "an id or a position");
    CHECK_REFUSED(sim, abm_rank_by(agents, "age", "wealth"), ABM_INVALID, "single integer");
    CHECK_REFUSED(sim, abm_rank_by(agents, "age", "id"), ABM_INVALID, "an id or a position");
    CHECK_REFUSED(sim, abm_rank_by(agents, "aeg", "rank"), ABM_INVALID, "no field \"aeg\"");
    CHECK_REFUSED(sim, abm_rank_by(grid, "height", "height"), ABM_INVALID, "holds places");
    CHECK_EQUAL(abm_rank_by(NULL, "age", "rank"), ABM_INVALID);
    CHECK_HASH(abm_hash(sim), hash);
    abm_close(sim);
}

int main(int argc, char **argv) {
    test_begin(argc, argv);
    RUN_ON_BOTH(rows_are_ranked_by_any_type_and_stay_where_they_are);
    RUN_ON_BOTH(the_200_oldest_of_the_living_are_vaccinated);
    RUN_ON_BOTH(a_field_can_be_replaced_by_its_ranks_if_they_fit);
    RUN_ON_BOTH(mistakes_are_refused);
    return test_summary();
}
