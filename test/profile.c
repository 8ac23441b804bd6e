/* The profile says where the time went. */
#include "test/sim.h"
#include "test/buffers.cl"

enum { MOST = 64 };

static abm_timing cost_of(abm_sim *sim, const char *name) {
    abm_timing costs[MOST], none = {0};
    int count = abm_profile(sim, costs, MOST);
    for (int k = 0; k < count; k++)
        if (strcmp(costs[k].name, name) == 0) return costs[k];
    return none;
}

static void do_some_work(abm_sim *sim) {
    enum { ROWS = 1000 };
    size_t size = 0;
    abm_table *rows = abm_make_rows(sim, &item_type, &(abm_rows_desc){.count = ROWS});
    abm_make_buffer(sim, &(abm_buffer_desc){.name = "in", .size = ROWS * sizeof(abm_u32)});
    abm_make_buffer(sim, &(abm_buffer_desc){.name = "out", .size = ROWS * sizeof(abm_u32)});

    for (int step = 0; step < 3; step++) abm_call_all(rows, &stir, NULL);
    for (int k = 0; k < 2; k++) abm_save_memory(sim, NULL, &size, NULL, 0);
}

static void phases_are_counted_and_sorted(void) {
    double start = abm_seconds();
    abm_sim *sim = test_open((abm_desc){.profile = 1});
    do_some_work(sim);
    CHECK_EQUAL(cost_of(sim, "stir").calls, 3);
    CHECK_EQUAL(cost_of(sim, "saving").calls, 2);
    CHECK_EQUAL(cost_of(sim, "building kernels").seconds > 0, test_on_opencl());

    abm_timing costs[MOST];
    int count = abm_profile(sim, costs, MOST);
    double total = 0;
    for (int k = 0; k < count; k++) {
        CHECK(k == 0 || costs[k].seconds <= costs[k - 1].seconds);
        CHECK_CONTAINS(abm_profile_text(sim), costs[k].name);
        total += costs[k].seconds;
    }
    CHECK(total > 0 && total <= abm_seconds() - start); /* no time is counted twice */
    CHECK_EQUAL(abm_profile(sim, NULL, 0), count);
    test_close(sim);
}

static void without_asking_there_is_no_profile(void) {
    abm_sim *sim = test_open((abm_desc){0});
    do_some_work(sim);
    CHECK_EQUAL(abm_profile(sim, NULL, 0), 0);
    CHECK_CONTAINS(abm_profile_text(sim), "abm_desc.profile");
    test_close(sim);
}

int main(int argc, char **argv) {
    test_begin(argc, argv);
    RUN_ON_BOTH(phases_are_counted_and_sorted);
    RUN_ON_CPU(without_asking_there_is_no_profile);
    return test_summary();
}
