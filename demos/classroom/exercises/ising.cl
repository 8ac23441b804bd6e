ABM_BEGIN
#define SITE(F) F(abm_i8, spin)
ABM_TYPE(site, SITE)

typedef struct {
    float temperature;
} bath;

ABM_PLACE_RULE(align, site) { me->spin = 1; }

/* Neighbours must not flip at once, so black and white squares take turns. */
ABM_PLACE_RULE_WITH(flip, site, ABM_PARAMS(bath)) {
    if ((abm_x(here) + abm_y(here)) % 2 != (int)(abm_step(here) % 2)) return;
    int around = site_at(here, -1, 0).spin + site_at(here, 1, 0).spin + site_at(here, 0, -1).spin +
                 site_at(here, 0, 1).spin;
    float cost = (float)(2 * me->spin * around);
    if (abm_uniform(here, 0) < abm_exp(-cost / params->temperature)) me->spin = (abm_i8)-me->spin;
}
ABM_END
