/* One of the paper's kernels under one scheme: send the input, compute, and fetch the result. */
#ifndef TRIAL_H
#define TRIAL_H
#include "abm.h"

enum { TRIAL_VECTOR_ADD, TRIAL_SCAN, TRIAL_REDUCE, TRIAL_CRC, TRIAL_KERNELS };
enum { TRIAL_SCHEMES = ABM_MIXED + 1 };
extern const char *const trial_kernel_names[TRIAL_KERNELS],
    *const trial_scheme_names[TRIAL_SCHEMES];

typedef struct {
    int kernel;
    abm_scheme scheme;
    size_t bytes; /* of an input */
    int hints;    /* whether inputs are marked read-only, and the result write-only */
    int units;    /* compute units to use; 0 for all */
    int rounds;   /* the fastest counts */

    abm_scheme input_scheme, output_scheme; /* what the runtime used */
    double transfer_seconds, kernel_seconds, predicted_seconds;
    int verified; /* every round gave the host's result */
} trial;

/* The host's arrays. Only VectorAdd reads `b`. The results have room for trial_result_words. */
typedef struct {
    const void *a, *b;
    uint32_t *expected, *result;
} trial_data;

size_t trial_result_words(int kernel, size_t bytes);

/* Fills in data->expected, by plain serial loops. */
void trial_expect(int kernel, size_t bytes, const trial_data *data);

/* Fills in data->result and the second half of *t. The simulation's errors must not return. */
void trial_run(trial *t, abm_sim *sim, const abm_bandwidth *bandwidth, const trial_data *data);

static inline double trial_seconds(const trial *t) {
    return t->transfer_seconds + t->kernel_seconds;
}
#endif
