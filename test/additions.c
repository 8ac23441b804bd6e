/* abm_add sums exactly, however many threads add, and says when it cannot. */
#include "test/sim.h"
#include "additions.cl"

enum { COUNT = 60000 };

static void check_payments(abm_sim *sim, payment each) {
    static till tills[COUNT];
    static int times[COUNT];

    abm_reset(sim, 0);
    abm_table *bank = abm_make_rows(sim, &till_type, &(abm_rows_desc){.count = COUNT});
    abm_call_all(bank, &pay, &(abm_call){.params = &each});
    abm_write(bank, NULL, 0, COUNT, memset(tills, 0, sizeof tills));

    /* Only now does the runtime know that the rule is worth several threads. */
    abm_call_all(bank, &pay, &(abm_call){.params = &each});
    abm_read(bank, NULL, 0, COUNT, tills);

    memset(times, 0, sizeof times);
    for (int k = 0; k < COUNT; k++) times[k * 7 % each.takers] += 1 + (k % 3 == 0);

    for (int k = 0; k < COUNT; k++) {
        CHECK_EQUAL(tills[k].coins, 3 * times[k]);
        CHECK_EQUAL(tills[k].debt, -3e9 * times[k]);
        CHECK_EQUAL(tills[k].cash, (float)(4194304.0 * times[k]));
        CHECK_EQUAL(tills[k].worth, each.amount * times[k]);
    }
}

/* A product of doubles is the exact total, rounded once. Three threads have a shard each, and nine
 * share their totals. */
static void totals_are_exact_and_rounded_once(void) {
    static const payment payments[] = {{1e-10, 3}, {-1234567.89, 1000}, {3e15, COUNT}};

    for (int threads = test_on_opencl() ? 9 : 1; threads <= 9; threads *= 3) {
        abm_sim *sim = test_open((abm_desc){.threads = threads});
        for (int k = 0; k < 3; k++) check_payments(sim, payments[k]);
        test_close(sim);
    }
}

static void an_amount_that_cannot_be_held_fails_the_call(void) {
    const payment payments[] = {{1e30, 1}, {NAN, 1}};
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *bank = abm_make_rows(sim, &till_type, &(abm_rows_desc){.count = 5});

    for (int k = 0; k < 2; k++) {
        const abm_status status = abm_call_all(bank, &pay, &(abm_call){.params = &payments[k]});
        CHECK_REFUSED(sim, test_on_opencl() ? abm_finish(sim) : status, ABM_RULE_FAULT,
                      "too large");
    }

    abm_reset(sim, 0);
    bank = abm_make_rows(sim, &till_type, &(abm_rows_desc){.count = 5});
    abm_call_all(bank, &pay, &(abm_call){.params = payments});
    abm_hash(sim);
    CHECK_CONTAINS(abm_message(sim), "rule pay");
    abm_close(sim);
}

static void adding_floats_makes_no_wait(void) {
    const payment little = {0.5, 1};
    abm_sim *sim = test_open((abm_desc){0});
    abm_table *bank = abm_make_rows(sim, &till_type, &(abm_rows_desc){.count = 5});
    abm_call_all(bank, &pay, &(abm_call){.params = &little});

    const abm_u64 waits = abm_get_counters(sim).waits;
    for (int step = 0; step < 5; step++) abm_call_all(bank, &pay, &(abm_call){.params = &little});
    CHECK_EQUAL(abm_get_counters(sim).waits, waits);
    test_close(sim);
}

int main(int argc, char **argv) {
    test_begin(argc, argv);
    RUN_ON_BOTH(totals_are_exact_and_rounded_once);
    RUN_ON_BOTH(an_amount_that_cannot_be_held_fails_the_call);
    RUN_ON_OPENCL(adding_floats_makes_no_wait);
    return test_summary();
}
