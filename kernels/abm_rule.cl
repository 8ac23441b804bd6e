/* What section [1] of abm.h is for the host's compiler: the types and macros that a model needs on
 * a device. The runtime hands the driver this file, then the vocabulary that abm.h shares as text,
 * then the model, and last a kernel that runs one rule through an ABM__RUN macro. It first defines
 * ABM__CHECKED, ABM__GPU and ABM__DOUBLES as 0 or 1. */
// clang-format off
#pragma OPENCL FP_CONTRACT OFF
#if ABM__DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double abm__real;
#else
typedef float abm__real;
#endif

typedef char abm_i8;
typedef short abm_i16;
typedef int abm_i32;
typedef long abm_i64;
typedef uchar abm_u8;
typedef ushort abm_u16;
typedef uint abm_u32;
typedef ulong abm_u64;
typedef ulong abm_bits;
enum { ABM_I8, ABM_I16, ABM_I32, ABM_I64, ABM_U8, ABM_U16, ABM_U32, ABM_U64, ABM_F32, ABM_F64 };

#define ABM_ON_DEVICE
#define ABM_GLOBAL global
#define ABM_CONSTANT constant
#define ABM_BEGIN
#define ABM_END
#define ABM_VECTORISE
#define ABM_UNROLL
#define ABM_NOBODY (~(abm_u64)0)
#define ABM_PI 3.14159265f
#define ABM__FN static inline
/* A view that a helper takes by value would otherwise live in memory. Oclgrind, which is run with
 * no optimiser, cannot execute what inlining alone leaves. */
#ifdef __OPTIMIZE__
#undef inline
#define inline __attribute__((always_inline))
#endif
#define ABM__WHOLE
#define abm__root sqrt
#define abm__atomic_add atomic_add

/* -- Items. A GPU has a work-item for each. A processor has one for each stretch of them. -- */

#if ABM__GPU
#define ABM__ITEMS(i, first, end) \
    for (abm_i64 i = (first) + (abm_i64)get_global_id(0), once = i < (end); once; once = 0)
#define ABM__VECTOR_ITEMS ABM__ITEMS
#else
#define ABM__STRETCH(first, end) \
    const abm_i64 each = (((end) - (first) - 1) / (abm_i64)get_global_size(0) + 1); \
    const abm_i64 start = (first) + each * (abm_i64)get_global_id(0); \
    const abm_i64 stop = min(start + each, (abm_i64)(end));
#define ABM__ITEMS(i, first, end) ABM__STRETCH(first, end) for (abm_i64 i = start; i < stop; i++)
#define ABM__VECTOR_ITEMS(i, first, end) \
    ABM__STRETCH(first, end) \
    _Pragma("clang loop vectorize(assume_safety)") for (abm_i64 i = start; i < stop; i++)
#endif

/* -- The runtime's passes -- */

#define ABM__ARRAY(k, T, name) global T *const name = (global T *)p->array[k]
#define ABM__NUMBER(k, T, name) const T name = (T)p->given.number[k]
#define ABM__PASS(name, cost) ABM__KERNEL(name, ABM__ITEMS)
#define ABM__WIDE_PASS(name, cost) ABM__KERNEL(name, ABM__VECTOR_ITEMS)
#define ABM__RANGE_PASS(name, cost) \
    ABM__FN void name##_range(const abm__args *p, abm_i64 low, abm_i64 high); \
    ABM__PASS(name, cost) { name##_range(p, i, i + 1); } \
    ABM__FN void name##_range(const abm__args *p, abm_i64 low, abm_i64 high)
#define ABM__KERNEL(name, ITEMS) \
    ABM__FN void name##_item(const abm__args *p, abm_i64 i); \
    kernel void name(const abm__numbers given, global void *a, global void *b, global void *c, \
                     global void *d, global void *e, global void *f, global void *g, \
                     global void *h, global void *j, global void *k, global void *l, \
                     global void *m) { \
        const abm__args p = {given, {a, b, c, d, e, f, g, h, j, k, l, m}}; \
        ITEMS(i, given.first, given.end) name##_item(&p, i); \
    } \
    ABM__FN void name##_item(const abm__args *p, abm_i64 i)

/* -- Types. Each visitor of a field has a twin for arrays, and `k` counts the columns. -- */

#define ABM_ARRAY(F, T, name, length) F##_ARRAY(T, name, length)
#define ABM__CELL(T, source, e) ((global T *)source->column[k])[slot + (e) * source->shape.stride]
#define ABM__EVERY(n) for (int e = 0; e < (n); e++)
#define ABM__MEMBER(T, f) T f;
#define ABM__COUNT(T, f) +1
#define ABM__COUNT_ARRAY(T, f, n) +1
#if ABM__CHECKED
#define ABM__MEMBER_ARRAY(T, f, n) T f[n], f##__guard[4];
#define ABM__SET_GUARD(f) ABM__EVERY(4) value.f##__guard[e] = 77;
#define ABM__GUARD(f) ABM__EVERY(4) abm__check(here, me->f##__guard[e] == 77, ABM__OVERRUN, k);
#else
#define ABM__MEMBER_ARRAY(T, f, n) T f[n];
#define ABM__SET_GUARD(f)
#define ABM__GUARD(f)
#endif
#define ABM__LOAD(T, f) value.f = ABM__CELL(T, from, 0), k++;
#define ABM__LOAD_ARRAY(T, f, n) \
    ABM__EVERY(n) value.f[e] = ABM__CELL(T, from, e); \
    ABM__SET_GUARD(f) k++;
#define ABM__STORE(T, f) if (mask >> k & 1) ABM__CELL(T, to, 0) = me->f; k++;
#define ABM__STORE_ARRAY(T, f, n) if (mask >> k & 1) ABM__EVERY(n) ABM__CELL(T, to, e) = me->f[e]; k++;
#define ABM__AUDIT_VALUE(f) \
    abm__check(here, me->f == me->f, ABM__NAN, k), \
    abm__check(here, (mask >> k & 1) || me->f == old->f, ABM__UNLISTED, k);
#define ABM__AUDIT(T, f) ABM__AUDIT_VALUE(f) k++;
#define ABM__AUDIT_ARRAY(T, f, n) ABM__GUARD(f) ABM__EVERY(n) ABM__AUDIT_VALUE(f[e]) k++;
#define ABM__AXIS(T, f, whole, real, number) \
    if (sizeof #f == 2 && #f[0] == #whole[0]) { \
        at.role = (T)0.5f > 0 ? ABM__FLOATER : ABM__WALKER, at.dims = abm_imax(at.dims, number); \
        at.whole = at.role == ABM__WALKER ? (int)me->f : 0, at.real = (float)me->f; \
    }
#define ABM__WHERE(T, f) ABM__AXIS(T, f, x, fx, 1) ABM__AXIS(T, f, y, fy, 2) ABM__AXIS(T, f, z, fz, 3)
#define ABM__WHERE_ARRAY(T, f, n)
/* By pointer: x86 passes two floats of a struct as a vector, and then no loop is vectorised. */
#define ABM__LANE(T, f) T f[ABM__LANES];
#define ABM__LANE_ARRAY(T, f, n) T f[n][ABM__LANES];
#define ABM__FROM_LANE(T, f) value->f = lanes->f[lane];
#define ABM__FROM_LANE_ARRAY(T, f, n) ABM__EVERY(n) value->f[e] = lanes->f[e][lane];
#define ABM__TO_LANE(T, f) lanes->f[lane] = value->f;
#define ABM__TO_LANE_ARRAY(T, f, n) ABM__EVERY(n) lanes->f[e][lane] = value->f[e];

#define ABM_TYPE(T, FIELDS) \
    typedef struct T { FIELDS(ABM__MEMBER) } T; \
    typedef struct T##__lanes { FIELDS(ABM__LANE) } T##__lanes; \
    enum { T##__fields = 0 FIELDS(ABM__COUNT) }; \
    ABM__FN void T##__from_lane(T *value, const T##__lanes *lanes, int lane) { FIELDS(ABM__FROM_LANE) } \
    ABM__FN void T##__to_lane(T##__lanes *lanes, int lane, const struct T *value) { \
        FIELDS(ABM__TO_LANE) \
    } \
    ABM__FN T T##__load(const abm__source *from, abm_i64 slot) { \
        struct T value; int k = 0; FIELDS(ABM__LOAD) return value; \
    } \
    ABM__FN void T##__store(const abm__source *to, abm_i64 slot, const struct T *me, \
                            abm_u32 mask) { \
        int k = 0; FIELDS(ABM__STORE) \
    } \
    ABM__FN void T##__audit(abm_view here, const struct T *me, const struct T *old, \
                            abm_u32 mask) { \
        int k = 0; FIELDS(ABM__AUDIT) \
    } \
    ABM__FN abm__point T##__where(const T *me) { \
        abm__point at = {0, 0, 0, 0, ABM__FLOATER, 0, 0, 0}; FIELDS(ABM__WHERE) return at; \
    } \
    ABM__FN abm_u32 T##__tag(void) { \
        return abm__tag(sizeof(T), sizeof #T - 1, #T[0], #T[sizeof #T - 2]); \
    } \
    ABM__FN T T##__none(void) { T value = {0}; return value; } \
    ABM__FN T T##_at3(abm_view v, int x, int y, int z) { \
        if (ABM__CHECKED && !abm__is_grid_of(v, T##__tag())) return T##__none(); \
        return T##__load(v.source, abm__slot_at(v, x, y, z)); \
    } \
    ABM__FN T T##_at(abm_view v, int x, int y) { return T##_at3(v, x, y, 0); } \
    ABM__FN T T##_get(abm_view v, abm_u64 key) { \
        if (ABM__CHECKED && !abm__holds_type(v, T##__tag())) return T##__none(); \
        return T##__load(v.source, abm__slot_of(v, key)); \
    }

/* The program's own idea of each type, so that a stale file fails to build. */
#define ABM__EXPECT(holds) { typedef char the_same_types[(holds) ? 1 : -1]; }
#define ABM__EXPECT_TYPE(T, size, fields) \
    ABM__EXPECT(sizeof(struct T) == size && T##__fields == fields)
#ifdef __clang__
#define ABM__EXPECT_FIELD(T, f, U, offset) \
    ABM__EXPECT(__builtin_offsetof(struct T, f) == offset && \
                sizeof(((struct T *)0)->f) == sizeof(U) && \
                __builtin_types_compatible_p(__typeof__(((struct T *)0)->f), U))
#else
#define ABM__EXPECT_FIELD(T, f, U, offset) ABM__EXPECT(sizeof(((struct T *)0)->f) == sizeof(U))
#endif

/* -- Rules. A clause is just the parameter that it gives the body. -- */

#define ABM_PARAMS(T) , const T *params
#define ABM_INPUT(name, T) , global const T *name
#define ABM_OUTPUT(name, T) , global T *name
#define ABM_WRITES(field)
#define ABM_WRITES_NOTHING
#define ABM_HISTORY(field)
#define ABM_GRID(name, T) , abm_view name
#define ABM_TABLE(name, T) , abm_view name
#define ABM_NEAR(name, T) , abm_view name
#define ABM_GROUP(name, T, field) , abm_view name
#define ABM_ADDS(name, T, field) , abm_view name
#define ABM_CLAIMS(name, T, field, into) , abm_view name
#define ABM_SUMS(name, T, pair) , const struct T name
#define ABM_PARENT(T) , const struct T parent
#define ABM_ALONE , int abm__alone
#define ABM_DIES , int abm__dies
#define ABM_JUMPS , int abm__jumps
#define ABM_SPAWNS(birth) , int abm__spawns

/* Each form pastes the name itself: passed on, `step` would expand where built-ins are macros. */
#define ABM_PLACE_RULE(name, T) \
    ABM__FN void name##__body(struct T *me, abm_view here, const struct T past)
#define ABM_PLACE_RULE_WITH(name, T, clauses) \
    ABM__FN void name##__body(struct T *me, abm_view here, const struct T past clauses)
#define ABM_ROW_RULE(name, T) ABM__FN void name##__body(T *me, abm_view here)
#define ABM_ROW_RULE_WITH(name, T, clauses) ABM__FN void name##__body(T *me, abm_view here clauses)
#define ABM_AGENT_RULE ABM_ROW_RULE
#define ABM_AGENT_RULE_WITH ABM_ROW_RULE_WITH
#define ABM_PAIR_RULE(name, T, U, S) \
    ABM__FN void name##__body(const struct T *me, abm_view here, const struct U other, \
                              const abm_pair pair, struct S *sum)
#define ABM_PAIR_RULE_WITH(name, T, U, S, clauses) \
    ABM__FN void name##__body(const struct T *me, abm_view here, const struct U other, \
                              const abm_pair pair, struct S *sum clauses)

#define abm_die(here) abm__request(here, ABM__DIE)
#define abm_jump(here) abm__request(here, ABM__JUMP)
#define abm_spawn abm__spawn
#define abm_add(adds, key, amount) \
    ((adds).source->shape.fractional ? abm__add(adds, key, 0, (float)(amount)) \
                                     : abm__add(adds, key, (abm_i64)(amount), 0))
#define ABM_EACH(T, name, list) \
    for (abm_list name##_at = list; !name##_at.inside && (!ABM__CHECKED || abm__holds_type(name##_at.view, T##__tag())) && \
         (name##_at.inside = abm__next(&name##_at));) \
        for (T name = T##__load(name##_at.view.source, name##_at.slot); name##_at.inside; \
             name##_at.inside = 0)

/* -- A rule's kernel has `frame`, and the sources s0, its table; s1, where that is written; and s2,
 * a pair rule's others. ABM__ARGUMENTS has the arguments for its clauses. -- */

#define ABM__TAKE_PARAMS(T, size, sources) \
    ABM__EXPECT(sizeof(T) == size) const T params = *(constant T *)(shapes + sources);

#define ABM__RUN_PLACES(name, T, writes, has_history) \
    const int y = frame.low[1] + (int)get_global_id(1), z = frame.low[2] + (int)get_global_id(2); \
    if (y >= frame.high[1]) return; \
    ABM__VECTOR_ITEMS(x, frame.low[0], frame.high[0]) { \
        const abm__self self = abm__place_self(&s0.shape, &frame, x, y, z); \
        struct T old = T##__load(&s0, self.slot), me = old; \
        name##__body(&me, abm__view(&s0, self), \
                     has_history ? T##__load(&s1, self.slot) : old ABM__ARGUMENTS); \
        if (ABM__CHECKED) T##__audit(abm__view(&s0, self), &me, &old, writes); \
        T##__store(&s1, self.slot, &me, writes); \
    }

#define ABM__RUN_LIST(name, T, writes, is_agent) \
    ABM__VECTOR_ITEMS(slot, frame.low[0], frame.high[0]) { \
        struct T old = T##__load(&s0, slot), me = old; \
        const abm__self self = abm__row_self(&s0, &frame, T##__where(&old), slot, is_agent); \
        name##__body(&me, abm__view(&s0, self) ABM__ARGUMENTS); \
        if (ABM__CHECKED) T##__audit(abm__view(&s0, self), &me, &old, writes); \
        T##__store(&s1, slot, &me, writes); \
    }

#if ABM__GPU
/* Both kinds are copies in cell order, so adjacent work-items read the same candidates. */
#define ABM__RUN_PAIRS(name, T, U, S) \
    const int own_kind = s0.extra[ABM__IDS] == s2.extra[ABM__IDS]; \
    const abm__torus torus = abm__torus_of(&s2.shape); \
    ABM__ITEMS(i, frame.low[0], frame.high[0]) { \
        const struct T me = T##__load(&s0, i); \
        const abm_u32 slot = abm__u32s(s0.extra[ABM__ORDER])[i]; \
        const abm__self self = \
            abm__self_in(&frame, T##__where(&me), 0, abm__u64s(s0.extra[ABM__IDS])[slot]); \
        const abm__box box = abm__box_of(&s2.shape, self.at, self.at); \
        const int wraps = box.x.wraps | box.y.wraps | box.z.wraps; \
        const abm_u32 skip = own_kind ? (abm_u32)i : ~0u; \
        abm__limit limit = abm__limit_of(&s2, slot); \
        struct S sum = {0}; \
        for (int r = 0; r < abm__runs_in(box); r++) { \
            const abm__run run = abm__run_in(&s2, box, r); \
            for (abm_u32 j = run.begin; j < run.end; j++) { \
                const struct U other = U##__load(&s2, j); \
                abm_pair pair = abm__pair(torus, self.at, U##__where(&other), wraps); \
                if (!abm__in_radius(&s2.shape, self.at.role, pair) || j == skip) continue; \
                if (s2.shape.limited && !abm__admit(&limit, 1, pair.d2)) continue; \
                pair.id = abm__u64s(s2.extra[ABM__IDS])[abm__u32s(s2.extra[ABM__ORDER])[j]]; \
                name##__body(&me, abm__view(&s0, self), other, pair, &sum ABM__ARGUMENTS); \
            } \
        } \
        S##__store(&s1, slot, &sum, ~0u); \
    }
#else
/* A processor takes a block of agents that lie together as its lanes, as the CPU path does. */
#define ABM__RUN_PAIRS(name, T, U, S) \
    const int own_kind = s0.extra[ABM__IDS] == s2.extra[ABM__IDS]; \
    const abm__torus torus = abm__torus_of(&s2.shape); \
    const float wide = 32 * (s2.shape.margin + 1 / s2.shape.density[0]); \
    ABM__STRETCH(frame.low[0], frame.high[0]) \
    for (int first = (int)start, count; first < stop; first += count) { \
        T##__lanes mine; \
        S##__lanes sums; \
        float limit[ABM__LANES]; \
        int ties[ABM__LANES], skip[ABM__LANES]; \
        abm_u64 ids[ABM__LANES]; \
        const struct T leader = T##__load(&s0, first); \
        abm__point least = T##__where(&leader), most = least; \
        for (count = 1; count < ABM__LANES && first + count < stop; count++) { \
            const struct T next = T##__load(&s0, first + count); \
            const abm__point at = T##__where(&next); \
            if (!(abm_abs(at.fx - least.fx) <= wide) || least.fy != least.fy || least.fz != least.fz) break; \
            ABM__WIDEN(fx), ABM__WIDEN(fy), ABM__WIDEN(fz); \
        } \
        for (int lane = 0; lane < ABM__LANES; lane++) { \
            const int i = first + (lane < count ? lane : 0); /* spare lanes repeat the first */ \
            const abm_u32 slot = abm__u32s(s0.extra[ABM__ORDER])[i]; \
            const struct T me = T##__load(&s0, i); \
            const struct S zeros = {0}; \
            T##__to_lane(&mine, lane, &me), S##__to_lane(&sums, lane, &zeros); \
            ids[lane] = abm__u64s(s0.extra[ABM__IDS])[slot], skip[lane] = own_kind ? i : -1; \
            limit[lane] = abm__limit_of(&s2, slot).d2, ties[lane] = abm__limit_of(&s2, slot).ties; \
        } \
        const abm__box box = abm__box_of(&s2.shape, least, most); \
        if (s2.shape.limited | box.x.wraps | box.y.wraps | box.z.wraps) ABM__SUM_BLOCK(name, T, U, S, 0) \
        else ABM__SUM_BLOCK(name, T, U, S, 1) \
        for (int lane = 0; lane < count; lane++) { \
            struct S sum; S##__from_lane(&sum, &sums, lane); \
            S##__store(&s1, abm__u32s(s0.extra[ABM__ORDER])[first + lane], &sum, ~0u); \
        } \
    }
#define ABM__WIDEN(f) least.f = abm_min(least.f, at.f), most.f = abm_max(most.f, at.f)
#define ABM__SUM_BLOCK(name, T, U, S, plain) \
    for (int r = 0; r < abm__runs_in(box); r++) { \
        const abm__run run = abm__run_in(&s2, box, r); \
        for (int j = (int)run.begin; j < (int)run.end; j++) { \
            const struct U other = U##__load(&s2, j); \
            const abm_u64 id = abm__u64s(s2.extra[ABM__IDS])[abm__u32s(s2.extra[ABM__ORDER])[j]]; \
            _Pragma("clang loop vectorize(assume_safety) vectorize_width(16) unroll(disable)") \
            for (int lane = 0; lane < ABM__LANES; lane++) { \
                struct T me; T##__from_lane(&me, &mine, lane); \
                const abm__self self = abm__self_in(&frame, T##__where(&me), 0, ids[lane]); \
                abm_pair pair = abm__pair(torus, self.at, U##__where(&other), !plain); \
                int seen = abm__in_radius(&s2.shape, self.at.role, pair) & (j != skip[lane]); \
                if (!plain) { \
                    abm__limit nearest = {limit[lane], ties[lane]}; \
                    seen = abm__admit(&nearest, seen, pair.d2), ties[lane] = nearest.ties; \
                } \
                struct S sum; S##__from_lane(&sum, &sums, lane); \
                pair.id = id; \
                if (seen) name##__body(&me, abm__view(&s0, self), other, pair, &sum ABM__ARGUMENTS); \
                S##__to_lane(&sums, lane, &sum); \
            } \
        } \
    }
#endif

/* -- Hand-written kernels. ABM_IN and ABM_OUT declare the parameters for abm_arg.in and .out, and
 * ABM_LOAD and ABM_STORE move a whole struct through them. FIELDS is what ABM_TYPE was given. -- */

#define ABM__IN(T, f) global T *in_##f,
#define ABM__IN_ARRAY(T, f, n) ABM__IN(T, f)
#define ABM__OUT(T, f) global T *out_##f,
#define ABM__OUT_ARRAY(T, f, n) ABM__OUT(T, f)
#define ABM__GET(T, f) abm__row->f = in_##f[abm__i];
#define ABM__GET_ARRAY(T, f, n) ABM__EVERY(n) abm__row->f[e] = in_##f[abm__i + e * abm_in_stride];
#define ABM__PUT(T, f) out_##f[abm__i] = abm__row->f;
#define ABM__PUT_ARRAY(T, f, n) ABM__EVERY(n) out_##f[abm__i + e * abm_out_stride] = abm__row->f[e];
#define ABM_IN(FIELDS) FIELDS(ABM__IN) const abm_i64 abm_in_count, const abm_i64 abm_in_stride
#define ABM_OUT(FIELDS) FIELDS(ABM__OUT) const abm_i64 abm_out_stride
#define ABM__MOVE_ROW(visits, row, i) \
    do { __typeof__(row) *abm__row = &(row); const abm_i64 abm__i = (i); visits } while (0)
#define ABM_LOAD(FIELDS, row, i) ABM__MOVE_ROW(FIELDS(ABM__GET), row, i)
#define ABM_STORE(FIELDS, i, row) ABM__MOVE_ROW(FIELDS(ABM__PUT), row, i)
// clang-format on
