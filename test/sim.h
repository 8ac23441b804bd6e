/* For tests of the runtime. RUN_ON_BOTH runs a test on the CPU path and again on OpenCL, and the
 * test opens its simulations with test_open. TEST_ON=cpu or TEST_ON=opencl picks one of the two. */
#ifndef TEST_SIM_H
#define TEST_SIM_H
#include "abm.h"
#include "test/test.h"

static const char *test_device = "cpu";

static inline int test_on_opencl(void) { return strcmp(test_device, "cpu") != 0; }

static inline void test_needs_opencl(void) { test_skip("no OpenCL device"); }

static inline void test_run_on(const char *device, void (*test)(void), const char *name) {
    const char *only = getenv("TEST_ON");
    char label[128];
    if (only && *only && strcmp(only, device) != 0) return;
    snprintf(label, sizeof label, "%s on %s", name, device);
    test_device = device;
    test_run(test_on_opencl() && abm_devices(NULL, 0) == 0 ? test_needs_opencl : test, label);
    test_device = "cpu";
}
#define RUN_ON_CPU(test) test_run_on("cpu", test, #test)
#define RUN_ON_OPENCL(test) test_run_on("opencl", test, #test)
#define RUN_ON_BOTH(test) (RUN_ON_CPU(test), RUN_ON_OPENCL(test))

/* Opens a simulation on the running test's device, unless the desc names another. */
static inline abm_sim *test_open(abm_desc desc) {
    abm_sim *sim;
    if (!desc.device) desc.device = test_device;
    if (!CHECK(abm_open(&sim, &desc) == ABM_OK)) printf("    %s\n", abm_message(sim));
    return sim;
}

/* Closes a simulation, and fails the test if any call on it failed. */
static inline void test_close(abm_sim *sim) {
    if (!CHECK(abm_error(sim) == ABM_OK)) printf("    %s\n", abm_message(sim));
    abm_close(sim);
}

/* The call gives this status, and leaves a message that holds these words. */
#define CHECK_REFUSED(sim, call, status, words) \
    (CHECK_EQUAL(call, status) ? CHECK_CONTAINS(abm_message(sim), words) : 0)
#endif
