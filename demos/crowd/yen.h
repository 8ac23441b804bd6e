/* Yen's k shortest loopless paths (Management Science 17, 1971), each found by A*. */
#ifndef CROWD_YEN_H
#define CROWD_YEN_H
#include "demos/crowd/loader.h"

/* A binary heap that gives the least cost first, and of equals the least node. */
typedef struct {
    double cost;
    int node;
} heap_entry;
typedef LIST(heap_entry) node_heap;

void heap_push(loader *l, node_heap *heap, double cost, int node);
heap_entry heap_pop(node_heap *heap);

typedef struct {
    int to;
    double cost;
} yen_arc;

typedef struct {
    int nodes;
    const int *first;    /* node n has the arcs from first[n] to before first[n + 1] */
    const yen_arc *arcs; /* at most one from a node to another */
    const double *rest;  /* for A*: falls by no more than its cost along any arc; 0 at the sink */
} yen_graph;

typedef struct {
    int_list nodes;
    double cost;
    int fork; /* the index at which it leaves the path that it was derived from */
} yen_path;
typedef LIST(yen_path) yen_paths;

/* Up to `k` paths in rising order of cost, none dearer than `limit`. */
yen_paths yen_search(loader *l, const yen_graph *graph, int source, int sink, int k, double limit);
void yen_release(loader *l, yen_paths paths);
#endif
