/* Bees that breed over a meadow, and a grid of bits beside it, for crew.c. */
ABM_BEGIN
#define BLOOM(F) F(int, nectar)
ABM_TYPE(bloom, BLOOM)

#define BEE(F) F(int, x) F(int, y) F(int, honey)
ABM_TYPE(bee, BEE)

#define LAMP(F) F(abm_bits, is_lit)
ABM_TYPE(lamp, LAMP)

ABM_PLACE_RULE_WITH(flower, bloom, ABM_INPUT(weather, int)) {
    me->nectar = (me->nectar + bloom_at(here, 0, 1).nectar + weather[abm_step(here) % 4]) % 9;
}

ABM_PLACE_RULE(flicker, lamp) { me->is_lit ^= ~lamp_at(here, 1, -1).is_lit; }

ABM_AGENT_RULE(hatch, bee) { me->honey = 1; }

ABM_AGENT_RULE_WITH(forage, bee,
                    ABM_CLAIMS(meadow, bloom, nectar, honey) ABM_DIES ABM_SPAWNS(hatch)) {
    abm_claim(meadow, abm_place(meadow, 0, 1));
    me->y += abm_below(here, 0, 7) - 3;

    if (abm_below(here, 1, 10) == 0) abm_die(here);
    if (abm_below(here, 2, 10) == 0) abm_spawn(here, 1);
}
ABM_END
