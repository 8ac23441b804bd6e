/* How each solution ends: its figure and the state's hash, or what went wrong. */
#ifndef REPORT_H
#define REPORT_H
#include "abm.h"

/* Closes the simulation, and gives the exit status. */
static int report(abm_sim *sim, const char *name, double figure) {
    unsigned long long hash = abm_hash(sim);
    int failed = abm_error(sim) != ABM_OK;
    if (failed) fprintf(stderr, "%s\n", abm_message(sim));
    else printf("%s %.3f, hash %016llx\n", name, figure, hash);
    abm_close(sim);
    return failed;
}

/* The mean of a field. */
static inline double mean(abm_table *table, const char *field) {
    abm_summary summary;
    return abm_reduce(table, field, &summary) ? 0 : summary.sum / (double)summary.count;
}
#endif
