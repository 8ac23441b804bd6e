ABM_BEGIN
#define TILE(F) F(int, height)
ABM_TYPE(tile, TILE)

#define BEETLE(F) F(float, x) F(float, y) F(int, heights) F(int, ids) F(abm_u64, mate)
ABM_TYPE(beetle, BEETLE)

enum {
    NO_SLIP,
    AT_OTHER_TYPE,
    GET_OTHER_TYPE,
    EACH_OTHER_TYPE,
    AT_AGENTS,
    NEAR_HERE,
    GROUP_OF_GRID,
    NEIGHBOURS_OF_AGENTS,
    ADD_TO_GRID,
    CLAIM_FROM_GRID,
    SLIPS
};

ABM_CONSTANT int ramp[3] = {-1, 20, -300};

/* OpenCL has a function of this name. */
ABM_PLACE_RULE(step, tile) { me->height = abm_iabs(ramp[abm_x(here)]); }

ABM_AGENT_RULE_WITH(survey, beetle,
                    ABM_PARAMS(int) ABM_GRID(ground, tile) ABM_TABLE(others, beetle)) {
    ABM_EACH (tile, each, abm_all(ground)) me->heights += each.height;
    ABM_EACH (beetle, each, abm_all(others)) me->ids += (int)each_at.id;
    me->mate = abm_pick(abm_all(others), 0);
    if (*params == AT_OTHER_TYPE) me->ids = beetle_at(ground, 0, 0).ids;
    if (*params == GET_OTHER_TYPE) me->ids = beetle_get(ground, 0).ids;
    if (*params == EACH_OTHER_TYPE)
        ABM_EACH (beetle, each, abm_all(ground)) me->ids += each.ids;
    if (*params == AT_AGENTS) me->ids = beetle_at(others, 0, 0).ids;
    if (*params == NEAR_HERE) me->ids = abm_length(abm_near(here));
    if (*params == GROUP_OF_GRID) me->ids = abm_length(abm_group(ground, 0));
    if (*params == NEIGHBOURS_OF_AGENTS) me->ids = abm_length(abm_neighbours(others));
    if (*params == ADD_TO_GRID) abm_add(ground, 0, 1);
    if (*params == CLAIM_FROM_GRID) abm_claim(ground, 0);
}
ABM_END
