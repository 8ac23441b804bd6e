/* Moles do as the host has written in their fields, for test/settling.c. */
ABM_BEGIN
#define SOIL(F) F(int, worms)
ABM_TYPE(soil, SOIL)

// clang-format off
#define MOLE(F) \
    F(int, x) F(int, y) F(int, z) F(int, eaten) \
    F(int, to_x) F(int, to_y) F(int, to_z) F(abm_u64, meal) F(int, litter) \
    F(abm_u8, dies) F(abm_u8, jumps) F(abm_u8, eats) \
    F(abm_u8, moved) F(abm_u8, won) F(int, children)
// clang-format on
ABM_TYPE(mole, MOLE)

ABM_AGENT_RULE_WITH(be_born, mole, ABM_PARENT(mole)) {
    me->x = parent.x + (int)(abm_id(here) % 3) - 1;
    me->y = parent.y;
    me->z = parent.z;
}

ABM_AGENT_RULE_WITH(dig, mole,
                    ABM_CLAIMS(ground, soil, worms, eaten) ABM_DIES ABM_JUMPS ABM_SPAWNS(be_born)) {
    me->x = me->to_x;
    me->y = me->to_y;
    me->z = me->to_z;

    if (me->dies) abm_die(here);
    if (me->jumps) abm_jump(here);
    if (me->eats) abm_claim(ground, me->meal);
    if (me->litter) abm_spawn(here, me->litter);
}

ABM_AGENT_RULE_WITH(leap, mole, ABM_JUMPS ABM_WRITES_NOTHING) {
    if (me->jumps) abm_jump(here);
}

ABM_AGENT_RULE_WITH(recall, mole, ABM_WRITES(moved) ABM_WRITES(won) ABM_WRITES(children)) {
    me->moved = (abm_u8)abm_moved(here);
    me->won = (abm_u8)abm_won(here);
    me->children = abm_children(here);
}

#define THIEF(F) F(abm_u64, victim) F(float, gold)
ABM_TYPE(thief, THIEF)

ABM_AGENT_RULE_WITH(steal, thief, ABM_CLAIMS(others, thief, gold, gold)) {
    abm_claim(others, me->victim);
}
ABM_END
