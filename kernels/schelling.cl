/* Schelling's segregation: whoever has too few neighbours of their own group moves house. */
ABM_BEGIN
#define LOT(F) F(abm_u8, unused) /* a place here is only room for one */
ABM_TYPE(lot, LOT)

#define RESIDENT(F) F(int, x) F(int, y) F(int, group) F(abm_u8, happy) F(float, alike)
ABM_TYPE(resident, RESIDENT)

#define STREET(F) F(int, neighbours) F(int, similar)
ABM_TYPE(street, STREET)

typedef struct {
    int similar; /* the fewest neighbours of my group that keep me happy */
} taste;

ABM_AGENT_RULE(move_in, resident) { me->group = (int)(abm_id(here) % 2); }

ABM_PAIR_RULE(meet, resident, resident, street) {
    sum->neighbours += 1;
    sum->similar += other.group == me->group;
}

ABM_AGENT_RULE_WITH(look_around, resident,
                    ABM_PARAMS(taste) ABM_SUMS(seen, street, meet) ABM_WRITES(happy)
                        ABM_WRITES(alike)) {
    me->happy = seen.similar >= params->similar;
    me->alike = seen.neighbours ? (float)seen.similar / (float)seen.neighbours : 1.0f;
}

ABM_AGENT_RULE_WITH(move_out, resident, ABM_JUMPS ABM_WRITES_NOTHING) {
    if (!me->happy) abm_jump(here);
}
ABM_END
