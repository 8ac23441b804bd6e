/* A small model with every kind of state that a checkpoint holds. */
ABM_BEGIN
#define WATER(F) F(float, level) F(abm_u8, depth)
ABM_TYPE(water, WATER)

#define WEED(F) F(abm_bits, grown)
ABM_TYPE(weed, WEED)

#define FROG(F) F(int, x) F(int, y) F(abm_i16, age)
ABM_TYPE(frog, FROG)

#define STONE(F) F(abm_i64, mass) ABM_ARRAY(F, abm_u16, marks, 2)
ABM_TYPE(stone, STONE)

ABM_PLACE_RULE_WITH(ripple, water, ABM_WRITES(level) ABM_HISTORY(level)) {
    me->level = 0.5f * (water_at(here, -1, 0).level + water_at(here, 0, 1).level) - past.level +
                abm_uniform(here, 0);
}

ABM_PLACE_RULE(sprout, weed) {
    me->grown = ~weed_at(here, 1, 0).grown ^ (me->grown & weed_at(here, 0, -1).grown);
}

ABM_AGENT_RULE(hatch, frog) { me->age = 0; }

ABM_AGENT_RULE_WITH(hop, frog, ABM_DIES ABM_SPAWNS(hatch)) {
    me->age = (abm_i16)(me->age + 1 + 10 * abm_moved(here) + 100 * (abm_u8)abm_children(here));
    me->x += abm_below(here, 0, 3) - 1;
    if (abm_uniform(here, 1) < 0.15f) abm_die(here);
    if (abm_uniform(here, 2) < 0.25f) abm_spawn(here, 1);
}

ABM_ROW_RULE(erode, stone) {
    me->mass -= (abm_i64)(abm_random(here, 0) >> 20);
    me->marks[abm_step(here) & 1] = (abm_u16)(me->mass & 0xffff);
}
ABM_END
