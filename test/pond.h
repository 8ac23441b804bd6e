/* The host's side of pond.cl, for the checkpoints' tests and their fuzzer. */
#include "pond.cl"

typedef struct {
    abm_sim *sim;
    abm_table *water, *weed, *frogs, *stones;
} pond;

static inline pond make_pond(abm_sim *sim, int frogs, int stones) {
    const abm_places_desc grid = {.size = {7, 5}, .edge = {ABM_WRAP, ABM_MIRROR}, .capacity = 1};
    pond p = {sim, abm_make_places(sim, &water_type, &grid), NULL, NULL, NULL};
    p.weed = abm_make_places(sim, &weed_type, &(abm_places_desc){.size = {67, 2}});
    p.frogs =
        abm_make_agents(sim, &frog_type, &(abm_agents_desc){.count = frogs, .places = p.water});
    p.stones = abm_make_rows(sim, &stone_type, &(abm_rows_desc){.count = stones});
    return p;
}

static inline void step_pond(pond p, int steps) {
    while (steps--) {
        abm_call_all(p.water, &ripple, NULL);
        abm_call_all(p.weed, &sprout, NULL);
        abm_call_all(p.stones, &erode, NULL);
        abm_call_all(p.frogs, &hop, NULL);
        abm_manage_all(p.sim, NULL);
    }
}
