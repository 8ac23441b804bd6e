/* The rules of demos/template.c. This one file serves the CPU path and OpenCL devices. */
ABM_BEGIN
#define PATCH(F) F(abm_u8, occupied)
ABM_TYPE(patch, PATCH)

typedef struct {
    float fill, spread, decay; /* chances */
} rates;

ABM_PLACE_RULE_WITH(sow, patch, ABM_PARAMS(rates) ABM_ALONE) {
    me->occupied = abm_uniform(here, 0) < params->fill;
}

ABM_PLACE_RULE_WITH(colonise, patch, ABM_PARAMS(rates)) {
    int neighbours = patch_at(here, -1, 0).occupied + patch_at(here, 1, 0).occupied +
                     patch_at(here, 0, -1).occupied + patch_at(here, 0, 1).occupied;
    float chance = me->occupied ? 1 - params->decay : params->spread * (float)neighbours / 4;
    me->occupied = abm_uniform(here, 0) < chance;
}
ABM_END
