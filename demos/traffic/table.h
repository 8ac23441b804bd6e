/* Vehicles as CSV: id,type,lane,x,v, with x the front bumper in metres and v in m/s. */
#ifndef TRAFFIC_TABLE_H
#define TRAFFIC_TABLE_H
#include "demos/common/csv.h"
#include "demos/traffic/traffic.h"

typedef struct {
    vehicle state;
    int64_t line;
} traffic_entry;

void traffic_open_csv(csv *in, const char *bytes, size_t size);

/* Reads all rows, of which there is room for csv_count_rows, into position order. Gives how many.
 * A bad row, a repeated id or an overlap sets in->error. */
int64_t traffic_read_csv(csv *in, const driving *rules, traffic_entry *entries);

void traffic_write_csv(traffic *t, FILE *out); /* in order of x, from 0 to the ring's length */
#endif
