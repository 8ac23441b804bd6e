/* The results as text, JSON, CSV and a picture. */
#ifndef REPORT_H
#define REPORT_H
#include "demos/common/demo.h"
#include "demos/transfer/trial.h"

void report_bandwidth(demo *d, const abm_bandwidth *bandwidth); /* as text and JSON */
void report_heading(demo *d);
void report_trial(demo *d, const trial *t); /* a line of text, and a member of the open list */
void report_csv(FILE *out, const trial *trials, size_t count);

/* A panel for each kernel: bars for one size, and curves for several. */
void report_draw(canvas *c, const char *device, const trial *trials, size_t count);
#endif
