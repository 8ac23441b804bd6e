/* For buffers.c. */
ABM_BEGIN
#define ITEM(F) F(abm_u32, value)
ABM_TYPE(item, ITEM)

ABM_ROW_RULE_WITH(stir, item, ABM_INPUT(in, abm_u32) ABM_OUTPUT(out, abm_u32)) {
    me->value += in[abm_index(here)];
    *out = 3 * me->value;
}

#ifdef ABM_ON_DEVICE
kernel void twice(global uint *words) { words[get_global_id(0)] *= 2; }
#endif
ABM_END
