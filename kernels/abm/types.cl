/* ABM_TYPE. A type's list of fields is expanded once for each visitor below. A visitor has a twin
 * for array fields, and `k` counts the columns. Macros say `struct T` wherever one of their
 * variables could hide a type of the same name. */

// clang-format off
#define ABM_ARRAY(F, T, name, length) F##_ARRAY(T, name, length)

#define ABM__IS_FLOAT(T) ((T)0.5f > (T)0)
#define ABM__ELEMENTS_OF(n) ABM__UNROLL_ELEMENTS ABM__LOOP(int e = 0; e < (n); e++)
#define ABM__PLANE(T, e) ((ABM_GLOBAL T *)columns[k] + (e) * stride)

/* In checked mode a guard follows each array, to show a write past its end. */
#if ABM__CHECKED
enum { ABM__GUARDS = 4, ABM__GUARD = 77 };
#define ABM__MEMBER_ARRAY(T, f, n) T f[n], f##__guard[ABM__GUARDS];
#define ABM__SET_GUARD(f) ABM__ELEMENTS_OF(ABM__GUARDS) value.f##__guard[e] = ABM__GUARD;
#define ABM__AUDIT_GUARD(f) \
    ABM__ELEMENTS_OF(ABM__GUARDS) \
        abm__check(here, me->f##__guard[e] == ABM__GUARD, ABM__OVERRUN, (abm_u64)k);
#else
#define ABM__MEMBER_ARRAY(T, f, n) T f[n];
#define ABM__SET_GUARD(f)
#define ABM__AUDIT_GUARD(f)
#endif
#define ABM__MEMBER(T, f) T f;

/* A byte a field, so that a field's offset is its number. */
#define ABM__MARK(T, f) abm_u8 f;
#define ABM__MARK_ARRAY(T, f, n) abm_u8 f;

/* F(int, trail[4]) would declare an array, and then use the element past its end. */
#define ABM__ONE_EACH(T, f) + 1
#define ABM__ONE_EACH_ARRAY(T, f, n) + 1

#define ABM__LOAD(T, f) \
    value.f = ABM__PLANE(T, 0)[slot]; \
    k++;
#define ABM__LOAD_ARRAY(T, f, n) \
    ABM__ELEMENTS_OF(n) value.f[e] = ABM__PLANE(T, e)[slot]; \
    ABM__SET_GUARD(f) \
    k++;

#define ABM__RELOAD(T, f) \
    if (mask >> k & 1) me->f = ABM__PLANE(T, 0)[slot]; \
    k++;
#define ABM__RELOAD_ARRAY(T, f, n) \
    if (mask >> k & 1) { ABM__ELEMENTS_OF(n) me->f[e] = ABM__PLANE(T, e)[slot]; } \
    k++;

#define ABM__STORE(T, f) \
    if (mask >> k & 1) ABM__PLANE(T, 0)[slot] = me->f; \
    k++;
#define ABM__STORE_ARRAY(T, f, n) \
    if (mask >> k & 1) { ABM__ELEMENTS_OF(n) ABM__PLANE(T, e)[slot] = me->f[e]; } \
    k++;

#define ABM__AUDIT_VALUE(f) \
    abm__check(here, !(me->f != me->f), ABM__NAN, (abm_u64)k); \
    abm__check(here, (mask >> k & 1) || me->f == old->f, ABM__UNLISTED, (abm_u64)k);
#define ABM__AUDIT(T, f) \
    ABM__AUDIT_VALUE(f) \
    k++;
#define ABM__AUDIT_ARRAY(T, f, n) \
    ABM__AUDIT_GUARD(f) \
    ABM__LOOP(int e = 0; e < (n); e++) { ABM__AUDIT_VALUE(f[e]) } \
    k++;

#define ABM__DIFFER(T, f) differs |= me->f != old->f;
#define ABM__DIFFER_ARRAY(T, f, n) ABM__LOOP(int e = 0; e < (n); e++) ABM__DIFFER(T, f[e])

#define ABM__BITS_OF(T, x) \
    (!ABM__IS_FLOAT(T) ? (abm_u64)(x) \
     : sizeof(T) == 4  ? abm__float_bits((float)(x)) \
                       : abm__real_bits((abm__real)(x)))
#define ABM__DIFFERENCE(T, f) \
    fields |= (abm_u32)(ABM__BITS_OF(T, me->f) != ABM__BITS_OF(T, old->f)) << k++ % ABM__FIELDS;
#define ABM__DIFFERENCE_ARRAY(T, f, n) \
    ABM__LOOP(int e = 0; e < (n); e++, k--) { ABM__DIFFERENCE(T, f[e]) } \
    k++;

#define ABM__DISTURB(T, f) \
    if (mask >> k & 1) me->f = (T)(me->f == 0); \
    k++;
#define ABM__DISTURB_ARRAY(T, f, n) \
    if (mask >> k & 1) { ABM__LOOP(int e = 0; e < (n); e++) me->f[e] = (T)(me->f[e] == 0); } \
    k++;

/* The fields x, y and z are a position. */
#define ABM__IS_NAMED(f, letter) (sizeof #f == 2 && #f[0] == (letter))
#define ABM__AXES(T, f) \
    | ABM__IS_NAMED(f, 'x') | ABM__IS_NAMED(f, 'y') << 1 | ABM__IS_NAMED(f, 'z') << 2
#define ABM__AXES_ARRAY(T, f, n)
#define ABM__WHERE(T, f) \
    if (0 ABM__AXES(T, f)) \
        abm__set_coordinate(&at, #f[0] - 'x', ABM__IS_FLOAT(T), \
                            ABM__IS_FLOAT(T) ? 0 : (int)me->f, (float)me->f);
#define ABM__WHERE_ARRAY(T, f, n)
#define ABM__TO_ORIGIN(T, f) if ((0 ABM__AXES(T, f)) && abm__is_coarse((float)me->f)) me->f = 0;
#define ABM__TO_ORIGIN_ARRAY(T, f, n)

/* A pair rule holds a block of agents with each field in a vector. Structs go by pointer: x86
 * passes two floats of a struct as one vector, and clang then vectorises no loop. */
#define ABM__LANE(T, f) T f[ABM__LANES];
#define ABM__LANE_ARRAY(T, f, n) T f[n][ABM__LANES];
#define ABM__FROM_LANE(T, f) me->f = lanes->f[lane];
#define ABM__FROM_LANE_ARRAY(T, f, n) ABM__ELEMENTS_OF(n) me->f[e] = lanes->f[e][lane];
#define ABM__TO_LANE(T, f) lanes->f[lane] = me->f;
#define ABM__TO_LANE_ARRAY(T, f, n) ABM__ELEMENTS_OF(n) lanes->f[e][lane] = me->f[e];
// clang-format on

ABM__FN void abm__set_coordinate(abm__point *at, int axis, int is_float, int whole, float real) {
    at->role = is_float ? ABM__FLOATER : ABM__WALKER;
    at->dims = abm_imax(at->dims, axis + 1);

    if (axis == 0) at->x = whole;
    if (axis == 0) at->fx = real;
    if (axis == 1) at->y = whole;
    if (axis == 1) at->fy = real;
    if (axis == 2) at->z = whole;
    if (axis == 2) at->fz = real;
}

/* A GPU may have fresher values of a place than its columns do: see panes.cl. */
#ifndef ABM__PANE_STEPS
#define ABM__PANE_FUNCTIONS(T, FIELDS)
#define ABM__FRESH(T, value, view, dx, dy) value
#define ABM__READS_AROUND 1
#endif

// clang-format off
#define ABM__MOVING_FUNCTIONS(T, FIELDS) \
    ABM__FN struct T T##__load_from(ABM_GLOBAL void *const *columns, abm_i64 stride, \
                                    abm_i64 slot) { \
        struct T value; \
        int k = 0; \
        FIELDS(ABM__LOAD) \
        return value; \
    } \
    ABM__FN struct T T##__load(const abm__source *source, abm_i64 slot) { \
        return T##__load_from(source->column, source->shape.stride, slot); \
    } \
    ABM__FN void T##__reload(ABM_GLOBAL void *const *columns, abm_i64 stride, abm_i64 slot, \
                             struct T *me, abm_u32 mask) { \
        int k = 0; \
        FIELDS(ABM__RELOAD) \
    } \
    ABM__FN void T##__store(ABM_GLOBAL void *const *columns, abm_i64 stride, abm_i64 slot, \
                            const struct T *me, abm_u32 mask) { \
        int k = 0; \
        FIELDS(ABM__STORE) \
    } \
    ABM__FN abm_u32 T##__differences(const struct T *me, const struct T *old) { \
        abm_u32 fields = 0; \
        int k = 0; \
        FIELDS(ABM__DIFFERENCE) \
        return fields; \
    } \
    ABM__FN void T##__from_lane(struct T *me, const T##__lanes *lanes, int lane) { \
        FIELDS(ABM__FROM_LANE) \
    } \
    ABM__FN void T##__to_lane(T##__lanes *lanes, int lane, const struct T *me) { \
        FIELDS(ABM__TO_LANE) \
    }

#if ABM__CHECKED
#define ABM__CHECKING_FUNCTIONS(T, FIELDS) \
    ABM__FN void T##__audit(abm_view here, const struct T *me, const struct T *old, \
                            abm_u32 mask) { \
        int k = 0; \
        FIELDS(ABM__AUDIT) \
    } \
    ABM__FN int T##__differ(const struct T *me, const struct T *old) { \
        int differs = 0; \
        FIELDS(ABM__DIFFER) \
        return differs; \
    } \
    ABM__FN void T##__disturb(struct T *me, abm_u32 mask) { \
        int k = 0; \
        FIELDS(ABM__DISTURB) \
    } \
    ABM__FN void T##__to_origin(struct T *me ABM__UNUSED) { FIELDS(ABM__TO_ORIGIN) }
#else
#define ABM__CHECKING_FUNCTIONS(T, FIELDS)
#endif

#define ABM__READING_FUNCTIONS(T, FIELDS) \
    ABM__FN int T##__dims(void) { return abm_popcount(0 FIELDS(ABM__AXES)); } \
    ABM__FN abm__point T##__where(const struct T *me ABM__UNUSED) { \
        abm__point at = {0, 0, 0, 0, ABM__FLOATER, 0, 0, 0}; \
        FIELDS(ABM__WHERE) \
        return at; \
    } \
    ABM__FN int T##__is_in(abm_view view) { \
        return abm__holds_type(view, abm__tag(sizeof(struct T), sizeof #T - 1, #T[0], \
                                              #T[sizeof #T - 2])); \
    } \
    ABM__FN struct T T##__none(void) { \
        ABM__BLANK(struct T, value); \
        return value; \
    } \
    ABM__FN struct T T##__visit(abm_list *list, abm__hits *hits) { \
        const abm_i64 slot = abm__visit(list, hits); \
        if (ABM__CHECKED && !T##__is_in(list->view)) return T##__none(); \
        return ABM__FRESH( \
            T, T##__load_from(abm__columns_of(list), list->view.source->shape.stride, slot), \
            list->view, (int)list->dx, (int)list->dy); \
    } \
    ABM__FN struct T T##_at3(abm_view grid, int dx, int dy, int dz) { \
        if (!T##__is_in(grid) || !abm__is_grid(grid)) return T##__none(); \
        if (ABM__READS_AROUND && grid.kind == ABM__HERE && grid.around) \
            return ((const struct T *)grid.around)[abm__umin((abm_u32)(4 + 3 * dy + dx), 8)]; \
        return ABM__FRESH(T, T##__load(grid.source, abm__slot_at(grid, dx, dy, dz)), \
                          grid, dx, dy); \
    } \
    ABM__FN struct T T##_at(abm_view grid, int dx, int dy) { return T##_at3(grid, dx, dy, 0); } \
    ABM__FN struct T T##_get(abm_view view, abm_u64 key) { \
        if (ABM__CHECKED && !T##__is_in(view)) return T##__none(); \
        return T##__load(view.source, abm__slot_of(view, key)); \
    }

#define ABM_TYPE(T, FIELDS) \
    typedef struct T { FIELDS(ABM__MEMBER) } T; \
    typedef struct T##__marks { FIELDS(ABM__MARK) } T##__marks; \
    struct T##__checks { \
        char an_array_needs_ABM_ARRAY[sizeof(T##__marks) == 0 FIELDS(ABM__ONE_EACH) ? 1 : -1]; \
    }; \
    typedef struct T##__lanes { FIELDS(ABM__LANE) } T##__lanes; \
    ABM__MOVING_FUNCTIONS(T, FIELDS) \
    ABM__CHECKING_FUNCTIONS(T, FIELDS) \
    ABM__PANE_FUNCTIONS(T, FIELDS) \
    ABM__READING_FUNCTIONS(T, FIELDS) \
    ABM__TYPE_FOR_HOST(T, FIELDS)
// clang-format on
