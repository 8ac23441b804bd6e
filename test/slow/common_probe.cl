ABM_BEGIN
#define TALLY(F) F(int, steady) F(int, count)
ABM_TYPE(tally, TALLY)

typedef struct {
    int gain, slip;
} habits;

/* On a device, place 13 miscounts at step `slip`. */
ABM_PLACE_RULE_WITH(count_up, tally, ABM_PARAMS(habits)) {
    me->count += params->gain;
#ifdef ABM_ON_DEVICE
    me->count += abm_id(here) == 13 && (int)abm_step(here) + 1 == params->slip;
#endif
}
ABM_END
