ABM_BEGIN
#define PRECISE(F) F(double, value)
ABM_TYPE(precise, PRECISE)

ABM_ROW_RULE(divide, precise) { me->value = (me->value + 1) / 3; }
ABM_END
