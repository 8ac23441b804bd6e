/* Pedestrians with goals, after Gusukuma (2015) and Shao and Terzopoulos (2005).
 *
 * In a step each one senses the neighbours, strides along the heading, asks the top goal what to
 * do, finds a point on the next portal, and lets the reactive routines set the next heading. A
 * stride follows the very heading that was sensed along, so no two bodies can ever run into each
 * other. */
#include "crowd_world.cl"
#include "crowd_body.cl"
#include "crowd_route.cl"
#include "crowd_goal.cl"
#include "crowd_sense.cl"
#include "crowd_steer.cl"
ABM_BEGIN

#define TALLY(F) F(int, left) /* for each area, how many have left the scene there */
ABM_TYPE(tally, TALLY)

// clang-format off
#define GROUND ABM_INPUT(tiles, int) ABM_INPUT(cells, floor_cell)
#define WORLD \
    GROUND ABM_INPUT(regions, region) ABM_INPUT(portals, portal) ABM_INPUT(segments, segment) \
    ABM_INPUT(areas, area) ABM_INPUT(legs, leg) ABM_INPUT(choices, int) ABM_INPUT(goals, goal) \
    ABM_TABLE(queues, queue)
// clang-format on

/* Free speeds are normal, as Weidmann (1993) collected them. */
ABM_AGENT_RULE_WITH(appear, pedestrian, ABM_PARAMS(crowd_params) GROUND) {
    const raster ground = {tiles, cells, params->columns, params->rows};
    float drawn = params->mean_speed + params->speed_spread * abm_normal(here, 0);
    float least = abm_min(0.5f, params->mean_speed), most = abm_max(2.2f, params->mean_speed);
    if (me->free_speed == 0) me->free_speed = abm_clamp(drawn, least, most);
    me->berth = abm_uniform(here, 1);
    me->region = cell_under(ground, place_of(me)).region;
    me->clearance = clearance_at(ground, place_of(me));
    me->leg = me->action = NONE, me->depth = 1;
}

ABM_PAIR_RULE_WITH(sense, pedestrian, pedestrian, senses, ABM_PARAMS(crowd_params)) {
    notice(me, &other, pair, (abm_u32)abm_id(here), params, sum);
}

ABM_AGENT_RULE_WITH(walk, pedestrian,
                    ABM_PARAMS(crowd_params) WORLD ABM_SUMS(sensed, senses, sense)
                        ABM_ADDS(exits, tally, left) ABM_DIES) {
    const raster ground = {tiles, cells, params->columns, params->rows};
    const world w = {params, ground, regions, portals, segments,
                     areas,  legs,   choices, goals,   queues};
    stride(&w, me, &sensed);
    hear_alarms(&w, me, here);
    if (pursue_goal(&w, me, here)) {
        steer(&w, me, &sensed, follow_route(&w, me, here), here);
    } else {
        abm_add(exits, (abm_u64)me->area, 1);
        abm_die(here);
    }
}

/* Every few seconds, the queues are counted afresh. */
ABM_ROW_RULE(clear_queue, queue) { me->people = 0; }

ABM_AGENT_RULE_WITH(join_queue, pedestrian,
                    ABM_WRITES_NOTHING ABM_INPUT(legs, leg) ABM_ADDS(queues, queue, people)) {
    if (me->leg != NONE) abm_add(queues, (abm_u64)legs[me->leg].portal, 1);
}
ABM_END
