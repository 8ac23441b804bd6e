/* The time to hand 64 MiB to the device and back under each scheme, without touching a byte. */
#include "abm.h"

enum { BYTES = 64 << 20, ROUNDS = 100 };

static double round_trip(abm_sim *sim, abm_scheme scheme) {
    abm_buffer *buffer = abm_make_buffer(sim, &(abm_buffer_desc){.size = BYTES, .scheme = scheme});
    double best = HUGE_VAL;
    for (int round = 0; round < ROUNDS; round++) {
        double start = abm_seconds();
        abm_map(buffer, ABM_READ_WRITE, 0, BYTES);
        abm_unmap(buffer);
        abm_finish(sim);
        best = fmin(best, abm_seconds() - start);
    }
    abm_free_buffer(buffer);
    return best;
}

int main(void) {
    abm_sim *sim;
    abm_open(&sim, &(abm_desc){.device = "opencl"});
    double copied = round_trip(sim, ABM_COPIED), mapped = round_trip(sim, ABM_CPU_RESIDENT);
    int failed = abm_error(sim) != ABM_OK;
    if (failed) fprintf(stderr, "mapping: %s\n", abm_message(sim));
    else
        printf("a map takes %.3f ms, %.2f%% of the copies' %.3f ms\n", 1e3 * mapped,
               100 * mapped / copied, 1e3 * copied);
    abm_close(sim);
    return failed;
}
