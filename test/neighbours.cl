/* Each kind surveys its neighbours twice, in a pair rule and in a list, for test/neighbours.c. */
ABM_BEGIN
#define SURVEY(F) \
    F(int, count) F(abm_u32, ids) F(abm_u32, distances) F(float, pull) F(abm_u32, order)
ABM_TYPE(survey, SURVEY)

static inline void note(survey *s, abm_u64 id, int tag, float dx, float dy, float dz, float d2) {
    s->count += 1;
    s->ids += ((abm_u32)id + 1) * (abm_u32)tag;
    s->distances += (abm_u32)(int)abm_min(d2 * 4096, 1e9f);
    s->pull += dx + 2 * dy + 4 * dz;
    s->order = s->order * 31 + (abm_u32)id;
}

#define SURVEYOR(T, pairs, rule) \
    ABM_PAIR_RULE(pairs, T, T, survey) { \
        note(sum, pair.id, other.tag, pair.dx, pair.dy, pair.dz, pair.d2); \
    } \
    ABM_AGENT_RULE_WITH(rule, T, \
                        ABM_SUMS(seen, survey, pairs) ABM_NEAR(others, T) \
                            ABM_OUTPUT(summed, survey) ABM_OUTPUT(listed, survey) \
                                ABM_WRITES(tag)) { \
        survey s = {0, 0, 0, 0, 0}; \
        ABM_EACH (T, o, abm_near(others)) \
            note(&s, o_at.id, o.tag, o_at.dx, o_at.dy, o_at.dz, o_at.d2); \
        *summed = seen, *listed = s; \
    }

#define SPECK(F) F(int, tag) F(float, x) F(float, y)
ABM_TYPE(speck, SPECK)
SURVEYOR(speck, speck_pairs, speck_survey)

#define STAR(F) F(int, tag) F(float, x) F(float, y) F(float, z)
ABM_TYPE(star, STAR)
SURVEYOR(star, star_pairs, star_survey)

#define PAWN(F) F(int, tag) F(int, x) F(int, y)
ABM_TYPE(pawn, PAWN)
SURVEYOR(pawn, pawn_pairs, pawn_survey)

#define SQUARE(F) F(int, places) F(abm_u32, seen)
ABM_TYPE(square, SQUARE)

ABM_PLACE_RULE(look_about, square) {
    me->places = 0, me->seen = 0;
    ABM_EACH (square, other, abm_neighbours(here)) me->places++, me->seen |= 1u << (int)other_at.id;
}
ABM_END
