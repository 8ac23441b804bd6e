/* A rule's mistakes. Checked mode looks for them all. Those that cost nothing to see are reported
 * in any build. */

enum {
    ABM__BEYOND_REACH = 1,
    ABM__LEFT_WORLD,
    ABM__UNKNOWN_KEY,
    ABM__OVERRUN,
    ABM__BAD_INDEX,
    ABM__NAN,
    ABM__UNLISTED,
    ABM__OWN_KEY,
    ABM__WRONG_TYPE,
    ABM__WRONG_VIEW,
    ABM__NO_AGENT,
    ABM__PAST_INPUT,
    ABM__NO_HISTORY,
    ABM__LOST_MOVE,
    ABM__CUT_KEY,
    ABM__NO_LINK_KEY,
    ABM__TOO_MANY_ASKS,
    ABM__OUT_OF_REACH,
    ABM__FIXED_FIELD,
    ABM__IMMORTAL,
    ABM__HUGE_AMOUNT,
    ABM__NO_STACK,
    ABM__FAULTS
};

/* A device has two records of so many words. The second is for huge amounts, and is read later. */
enum { ABM__FAULT_WORDS = 3 };

/* Keeps the first fault of a call: a count, then the kind, the id, and a detail. */
ABM__FN void abm__fault(ABM_GLOBAL void *record, int kind, abm_u64 id, abm_u64 detail) {
    if (abm__atomic_add(abm__u32s(record), 1u)) return;

    abm__u32s(record)[1] = (abm_u32)kind;
    abm__u64s(record)[1] = id;
    abm__u64s(record)[2] = detail;
}

/* Reports a fault unless `holds`, and gives `holds`. */
ABM__FN int abm__insist(const abm__self *self, int holds, int kind, abm_u64 detail) {
    if (holds) return 1;

    self->asks->habits[ABM__ERRS] = 1;
    if (!self->trial) abm__fault(self->own->extra[ABM__FAULT], kind, self->id, detail);
    return 0;
}

/* The same in checked mode. Otherwise it gives 1. */
ABM__FN int abm__check(abm_view view, int holds, int kind, abm_u64 detail) {
    return !ABM__CHECKED || abm__insist(view.self, holds, kind, detail);
}

ABM__FN void abm__check_offset(abm_view view, int dx, int dy, int dz) {
    const int reach = view.self->own->terms.reach;
    const int least = abm_imin(dx, abm_imin(dy, dz)), greatest = abm_imax(dx, abm_imax(dy, dz));
    abm__check(view, !reach || (least >= -reach && greatest <= reach), ABM__OUT_OF_REACH, 0);
}

/* Whether the view is that of a clause of this kind. The compiler knows, so it is free. */
ABM__FN int abm__comes_from(abm_view view, int kind) {
    return abm__insist(view.self, view.kind == kind, ABM__WRONG_VIEW, (abm_u64)kind);
}

/* Tells types apart by their size and their name's length and ends, which a device can also see. */
ABM__FN abm_u32 abm__tag(size_t size, size_t length, int first, int last) {
    return (((abm_u32)size * 64 + (abm_u32)length) * 256 + (abm_u8)first) * 256 + (abm_u8)last;
}

ABM__FN int abm__holds_type(abm_view view, abm_u32 tag) {
    return abm__check(view, view.source->terms.tag == tag, ABM__WRONG_TYPE, 0);
}

/* Whether the view is that of a grid. Only checked mode asks the table itself. */
ABM__FN int abm__is_grid(abm_view view) {
    int may_be = view.kind != ABM__NEAR && view.kind != ABM__GROUP;
    if (view.kind == ABM__HERE) may_be = view.role == ABM__PLACE;

    return abm__insist(view.self, may_be, ABM__WRONG_VIEW, ABM__GRID) &&
           abm__check(view, view.source->shape.role == ABM__PLACE, ABM__WRONG_VIEW, ABM__GRID);
}

ABM__FN abm_i64 abm_within(abm_view here, abm_i64 index, abm_i64 bound) {
    if (!abm__check(here, index >= 0 && index < bound, ABM__BAD_INDEX, (abm_u64)index)) return 0;
    return index;
}

/* From 2^16 on, floats are 1/128 or more apart, and an everyday step can be lost in rounding. */
ABM__FN int abm__is_coarse(float at) { return abm_abs(at) >= 65536.0f; }

/* Whether an agent stayed where it was, though from the origin the same rule takes a small step. */
ABM__FN int abm__loses_move(float from, float to, float from_origin) {
    float spacing = abm_abs(from) / ABM__TWO_TO_23;
    float stride = abm_abs(from_origin);
    return abm__is_coarse(from) && to == from && stride < spacing && 1024 * stride > spacing;
}
