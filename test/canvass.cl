/* Residents of a street, a town and a tower, who note their neighbours, for test/canvass.c. */
ABM_BEGIN
#define SITE(F) F(abm_u8, unused)
ABM_TYPE(site, SITE)

#define NOTES(F) F(abm_u8, mood) F(abm_u32, digest) F(float, warmth)
#define IN_STREET(F) F(int, x) NOTES(F)
#define IN_TOWN(F) F(int, x) F(int, y) NOTES(F)
#define IN_TOWER(F) F(int, x) F(int, y) F(int, z) NOTES(F)
ABM_TYPE(in_street, IN_STREET)
ABM_TYPE(in_town, IN_TOWN)
ABM_TYPE(in_tower, IN_TOWER)

/* The digest and the sum of floats both depend on the order of the list. */
// clang-format off
#define NOTE_NEIGHBOURS(T) \
    abm_u32 digest = (abm_u32)abm_id(here); \
    float warmth = 1; \
    ABM_EACH (T, other, abm_near(others)) { \
        if (other.mood == 0) break; \
        digest = 31 * digest + other.digest + (abm_u32)other_at.id + (abm_u32)other.x + \
                 (abm_u32)(int)(other_at.dx + 5 * other_at.dy + 25 * other_at.dz); \
        warmth += other.warmth * 0.03f; \
    } \
    me->digest = digest; \
    me->warmth = warmth; \
    me->mood = (abm_u8)(digest % 16);
// clang-format on

ABM_AGENT_RULE_WITH(note_street, in_street, ABM_NEAR(others, in_street) ABM_JUMPS) {
    NOTE_NEIGHBOURS(in_street)
    if (me->mood == 1) abm_jump(here);
}

ABM_AGENT_RULE(settle, in_town) { me->mood = 9; }

ABM_AGENT_RULE_WITH(note_town, in_town,
                    ABM_NEAR(others, in_town) ABM_JUMPS ABM_DIES ABM_SPAWNS(settle)) {
    NOTE_NEIGHBOURS(in_town)
    if (me->mood == 1) abm_jump(here);
    if (me->mood == 2) abm_die(here);
    if (me->mood == 3) abm_spawn(here, 2);
    if (me->mood == 4) me->y += 1;
}

ABM_AGENT_RULE_WITH(note_tower, in_tower, ABM_NEAR(others, in_tower)) {
    NOTE_NEIGHBOURS(in_tower)
    if (me->mood == 1) me->z -= 1;
}
ABM_END
