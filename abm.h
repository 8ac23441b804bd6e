/* abm.h 1.0.0: agent-based and lattice simulation in one header
   SPDX-License-Identifier: MIT OR Unlicense

   Write a rule once. It runs on every core, OpenCL device and MPI rank, and gives the same bits.

THE SHORTEST USE

   A model's types and rules go in a .cl file, in the common subset of C99, C++11 and OpenCL C 1.2:

       ABM_BEGIN
       #define ROD(F) F(float, heat)
       ABM_TYPE(rod, ROD)

       ABM_PLACE_RULE(conduct, rod) {
           float around = rod_at(here, -1, 0).heat + rod_at(here, 1, 0).heat;
           me->heat += 0.25f * (around - 2 * me->heat);
       }
       ABM_END

   The program includes that file for the CPU path. For OpenCL, the runtime loads it by its name.

       #define ABM_IMPLEMENTATION // in one source file
       #include "abm.h"
       #include "rod.cl"

       int main(void) {
           abm_sim *sim;
           float heat[100] = {[50] = 1};
           abm_open(&sim, NULL);
           abm_table *bar = abm_make_places(sim, &rod_type, &(abm_places_desc){.size = {100}});
           abm_write(bar, "heat", 0, 100, heat);
           abm_call_all(bar, &conduct, &(abm_call){.steps = 500});
           abm_read(bar, "heat", 0, 100, heat);
           puts(abm_error(sim) ? abm_message(sim) : "done");
           abm_close(sim);
       }

   Build with `cc -O2 main.c -lm -pthread`. This manual covers models. Each function's contract is
   at its declaration: search for [1] for those that rules call, and for [api] for the host's.

TYPES

   ABM_TYPE(cell, CELL) makes the plain struct `cell` and its description `cell_type` from a list of
   up to 32 fields, each F(type, name) or ABM_ARRAY(F, type, name, length). A field is an int, a
   float, a double, or one of abm_i8 to abm_i64 and abm_u8 to abm_u64. Memory holds one column a
   field, so a field that a rule neither reads nor writes costs nothing. A table is one of:

     places   A grid in 1, 2 or 3 dimensions.                     abm_make_places  ABM_PLACE_RULE
     agents   Things with ids that move, breed and die.           abm_make_agents  ABM_AGENT_RULE
     rows     A plain list that can be sorted.                    abm_make_rows    ABM_ROW_RULE

   An agent's position is its fields x, y and z, as many as its world has axes: ints on places, and
   floats in continuous space. Agents need not have a position.

   If every field of a grid is an abm_bits, it holds a bit a place, and a rule works on 64 places of
   a row at once with & | ^ ~. Offsets and edges work as ever, at any width, with a reach of 1. The
   host reads and writes a byte a place.

RULES

   A rule's body has `me`, a pointer to its own struct, and the handle `here`. Steps are
   synchronous: a rule sees the state from before the call, and writes only to `me`. The forms
   ABM_PLACE_RULE_WITH, ABM_AGENT_RULE_WITH and ABM_ROW_RULE_WITH take a third argument, up to 16
   clauses with no commas between them, which give the body more:

       ABM_AGENT_RULE_WITH(graze, sheep, ABM_PARAMS(pasture) ABM_GRID(field, patch) ABM_DIES) {
           me->energy += patch_at(field, 0, 0).grass - params->hunger;
           if (me->energy < 0) abm_die(here);
       }

     ABM_PARAMS(T)              `params` points to abm_call.params, a plain struct T of numbers.
     ABM_WRITES(field)          Once a field. Only listed fields are stored; the default is all.
     ABM_INPUT(name, T)         `name` is a read-only array: the buffer of that name. For one
                                argument each, read name[abm_index(here)].
     ABM_OUTPUT(name, T)        `*name` is my result, at abm_index(here) in the buffer of that name.
     ABM_GRID(name, T)          A grid around me: T_at(name, dx, dy), T_at3(name, dx, dy, dz).
                                For a place rule it must have the size of the rule's own grid.
     ABM_READS(name, T)         Any table, by key: T_get(name, key), abm_has(name, key). A key is a
                                row's number, an agent's id or a place's row-major index.
     ABM_NEAR(name, T)          Agents around me: the lists abm_near(name), abm_on(name, dx, dy).
     ABM_GROUP(name, T, field)  Agents or rows by an integer field: the list abm_group(name, value).
     ABM_ADDS(name, T, field)   abm_add(name, key, amount) adds to that field when the rule ends.
   for places:
     ABM_HISTORY(field)         `past.field` is its value one write ago, kept in the second buffer.
                                History starts with the first rule that has this clause.
     ABM_ALONE                  I read no neighbour, so the rule runs in place. Use it for set-up:
                                a field that no other rule writes then needs no second buffer.
   for agents:
     ABM_SUMS(name, T, pair)    `name` is the T that the pair rule summed over my neighbours.
     ABM_DIES                   abm_die(here).
     ABM_JUMPS                  abm_jump(here) asks for a random empty place.
     ABM_SPAWNS(birth)          abm_spawn(here, n) asks for children, which the rule `birth` fills.
     ABM_PARENT(T)              In a birth rule, `parent` is the child's parent.
     ABM_CLAIMS(name, T, field, into)
                                abm_claim(name, key) asks for what that place, agent or row has in
                                `field`. One claimant wins: the amount is added to its own field
                                `into`, of the same type, and `field` becomes 0.

   A clause finds its table by type. If there are several, it takes the one with the clause's name,
   else the first in abm_call.with, else the rule's own. T_get works on each clause's table, and
   T_at on each one's that is a grid. A place rule reads its own grid through `here`.

LISTS

       ABM_EACH(sheep, other, abm_on(flock, 0, 0)) weight += other.energy;

   runs once for each member of a list. `other_at.id` is the member's key, and for abm_near and
   abm_neighbours `other_at.dx`, `.dy`, `.dz` and `.d2` are its offset and its squared distance.
   Agents are listed by cell, then by id. A loop over a list is not vectorised. For speed, spell a
   stencil with T_at, and sum over agents in a pair rule:

       ABM_PAIR_RULE(sense, boid, boid, pull) { // my type, the other's, and the sum's
           sum->count += 1;                     // *sum starts as zeros
           sum->x += pair.dx + other.vx;        // `pair` has id, dx, dy, dz and d2
       }
       ABM_AGENT_RULE_WITH(steer, boid, ABM_SUMS(seen, pull, sense)) { ... seen.count ... }

   Neighbours are the others within abm_call.radius, the rim included: a disc or ball in continuous
   space, a square or cube on places. ABM_PAIR_RULE_WITH takes ABM_PARAMS, ABM_INPUT, ABM_GRID and
   ABM_READS, and so does a birth rule. Both get the calling rule's params.

   Agents talk by id in four ways: T_get reads another, abm_add gives to it, abm_claim takes from
   it, and if senders put an id in a field `to`, then ABM_GROUP(mail, T, to) makes
   abm_group(mail, abm_id(here)) my inbox.

MOVES, BIRTHS AND DEATHS

   An agent moves by changing its x, y and z. In continuous space that holds when the rule ends, and
   the position is wrapped or clamped into the world. All else is a request, which abm_manage_all
   settles in this order. A keyed hash picks winners, fairly, among all kinds of agent.

     die    The dead hold no place and make or suffer no claim, but they still breed.
     claim  abm_won(here) tells the winner.
     move   On places. Only room that was free before the moves counts. One who loses, or steps over
            an edge that does not wrap, stays put. Jumps follow. abm_moved(here) tells who moved.
     spawn  A child starts with its parent's fields of the same name and type, and zeros. On places
            it starts on a random Moore neighbour, unless the birth rule moves it, and is not born
            if there is no room. abm_children(here) tells the parent how many were born.

   Ids count up from 0 across the simulation and are never reused. Agents are kept in id order.

RANDOM NUMBERS

   abm_uniform(here, 0), abm_normal(here, 1) and their kin are pure functions of the seed, the
   table, the rule's name, abm_step(here), abm_id(here) and the last argument, the draw number. Give
   each draw in a rule its own number. Calling one rule never changes another's numbers.

THE SAME BITS

   One seed gives one abm_hash, whatever the threads, instruction set, compiler, fusion, sort
   method, transfer scheme, devices or ranks. Integer models keep this everywhere. Float models keep
   it where divide and square root round correctly, denormals are kept and nothing is contracted; a
   probe at start-up sets abm_device_info.same_bits. It fails on x87 and with clang's
   -ffp-contract=fast. -ffast-math is a compile error unless ABM_FAST_MATH gives the promise up.

SWITCHES

   Defines: ABM_IMPLEMENTATION; ABM_STATIC for private linkage; ABM_MPI, with the implementation;
   ABM_KERNEL_DIR, a string, one more folder of .cl files; and ABM_CHECKED. In checked mode a call
   fails, naming the rule, the agent or place and the step, at a read beyond the reach, a move out
   of the world, an unknown key, a write past an array field or to an unlisted field, or a NaN.

   The environment sets defaults: ABM_DEVICE, ABM_VECTOR, ABM_FUSE and ABM_KERNEL_PATH (see
   abm_desc). OpenCL needs the model's .cl file and kernels/abm_*.cl. They are sought in
   abm_desc.sources, the kernel path, the program's folder, its kernels, ../kernels and
   ../share/abm/kernels, ABM_KERNEL_DIR, and last where the compiler found the model.

PITFALLS

   - Write 0.5f. With 0.5 the sum is done in doubles: slowly, and not on every device.
   - Use abm_sin, abm_sqrt and their kin. libm's differ between devices and stop vectorising.
   - rand(), globals, recursion and #include do not exist on a device. Use draws and params.
   - `long`, `char`, `bool` and `size_t` differ between targets. Use abm_i64, abm_u8 and so on.
   - OpenCL reserves words such as half, local, global, kernel, constant, step, distance and length.
   - Rebuild after editing a .cl file. A changed type is caught; a changed body only by abm_compare.
   - Two draws with one draw number are the same number.
   - On places nothing moves, and anywhere nothing is born or dies, until abm_manage_all.
   - Helper functions are `static inline`, between ABM_BEGIN and ABM_END. One that takes an input
     array declares it `ABM_GLOBAL const T *`.
   - To see whether a rule vectorised, build with -fopt-info-vec (gcc) or -Rpass=loop-vectorize.
   - To debug, call printf in a rule, or build with -O0 -g, use one thread and break on its line.

LIMITS

   2^30 places an axis; 2^31 places in a grid that has agents or is read by key; 2^31 - 2^16 rows or
   agents a table, and as many agents contending at once; a reach of 64; 4,096 elements an array
   field; 64 nearest neighbours; 2^20 cells an axis, beyond which cells grow; 8 devices; 1,024
   threads; names of 63 bytes. Memory beyond the machine's or the device's is refused at once.
   Agents and rows live on one device and rank.

SECTIONS

   [1] rule vocabulary   [api] the host's functions   [2] status and memory   [3] threads
   [4] OpenCL   [5] buffers   [6] tables and dispatch   [7] algorithms   [8] places   [9] agents
   [10] neighbours and calls   [11] checkpoints   [12] opening and closing
*/
#ifndef ABM_H
#define ABM_H

#define ABM_VERSION "1.0.0"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* == [1] rule vocabulary: compilers ============================================================ */

#if (defined(__FAST_MATH__) || defined(_M_FP_FAST)) && !defined(ABM_FAST_MATH)
#error "fast maths breaks abm.h's promise of the same bits: drop it, or define ABM_FAST_MATH"
#endif

#ifdef ABM_CHECKED
#define ABM__CHECKED 1
#else
#define ABM__CHECKED 0
#endif

#define ABM__PRAGMA(text) _Pragma(#text)

/* ABM_BEGIN and ABM_END bracket a model: no contraction, and vectorising whatever the -O level.
 * ABM_VECTORISE before a loop promises that its iterations are independent. */
#if defined(__clang__)
#define ABM_BEGIN \
    ABM__PRAGMA(STDC FP_CONTRACT OFF) \
    ABM__PRAGMA(clang diagnostic push) \
    ABM__PRAGMA(clang attribute push(__attribute__((always_inline)), apply_to = function))
#define ABM_END \
    ABM__PRAGMA(clang attribute pop) \
    ABM__PRAGMA(clang diagnostic pop) \
    ABM__PRAGMA(STDC FP_CONTRACT DEFAULT)
#define ABM_VECTORISE ABM__PRAGMA(clang loop vectorize(assume_safety))
#define ABM__LANE_LOOP \
    ABM__PRAGMA(clang loop vectorize(assume_safety) vectorize_width(16) unroll(disable))
#define ABM__AVX512 \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi2,popcnt"), min_vector_width(512)))
/* Without debug lines this warning has no location, so it cannot be silenced just in the model. */
#pragma clang diagnostic ignored "-Wpass-failed"
#elif defined(__GNUC__) && !defined(__TINYC__)
#ifdef __OPTIMIZE__
#define ABM__OPTIONS \
    ABM__PRAGMA(GCC optimize("O3", "fp-contract=off", "no-trapping-math", "no-thread-jumps"))
#else
#define ABM__OPTIONS ABM__PRAGMA(GCC optimize("fp-contract=off"))
#endif
#define ABM_BEGIN ABM__PRAGMA(GCC push_options) ABM__OPTIONS
#define ABM_END ABM__PRAGMA(GCC pop_options)
#define ABM_VECTORISE ABM__PRAGMA(GCC ivdep)
#define ABM__LANE_LOOP ABM__PRAGMA(GCC ivdep)
#define ABM__AVX512 \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi2,popcnt,prefer-vector-width=512")))
#elif defined(_MSC_VER)
#define ABM_BEGIN __pragma(fp_contract(off))
#define ABM_END
#define ABM_VECTORISE __pragma(loop(ivdep))
#define ABM__LANE_LOOP ABM_VECTORISE
#else
#define ABM_BEGIN
#define ABM_END
#define ABM_VECTORISE
#define ABM__LANE_LOOP
#endif

#if defined(__clang__) || (defined(__GNUC__) && !defined(__TINYC__))
#define ABM__GNU 1
#define ABM__UNUSED __attribute__((unused))
#define ABM__FLAT __attribute__((flatten))
#else
#define ABM__UNUSED
#define ABM__FLAT
#endif

/* One copy of a loop for each instruction set. The first is SSE2 on x86-64 and NEON on aarch64.
 * MinGW's gcc cannot align the stack for wider vectors, so it gets only the first. */
typedef struct abm__job abm__job;
typedef void (*abm__loop)(const void *job, const void *frame);
#define ABM__CLONE(target, clone, loop) \
    target ABM__FLAT static void clone(const void *job, const void *frame) { loop(job, frame); }
#if defined(ABM__GNU) && defined(__x86_64__) && defined(__OPTIMIZE__) && \
    (defined(__clang__) || !defined(_WIN32))
#define ABM__WIDE 1
#define ABM__CLONES(name) \
    ABM__CLONE(, name##__base, name##__loop) \
    ABM__CLONE(__attribute__((target("avx2,bmi2,popcnt"))), name##__avx2, name##__loop) \
    ABM__CLONE(ABM__AVX512, name##__avx512, name##__loop)
#define ABM__LOOPS(name) \
    { name##__base, name##__avx2, name##__avx512 }
#else
#define ABM__CLONES(name) ABM__CLONE(, name##__base, name##__loop)
#define ABM__LOOPS(name) \
    { name##__base, name##__base, name##__base }
#endif

/* A square root that is known to leave errno alone, and so vectorises without -fno-math-errno. */
#ifdef __cplusplus
extern "C" {
#endif
#if defined(__clang__) && defined(__ELF__)
float abm__root(float) __asm__("sqrtf") __attribute__((const, nothrow));
#elif defined(ABM__GNU) && !defined(__clang__) && defined(__FLT32_MAX__) && !defined(__cplusplus)
__extension__ _Float32 __builtin_sqrtf32(_Float32) __attribute__((const, nothrow));
#define abm__root __builtin_sqrtf32
#elif defined(ABM__GNU) && !defined(__clang__)
float __builtin_sqrtf(float) __attribute__((const, nothrow));
#define abm__root __builtin_sqrtf
#else
#define abm__root sqrtf
#endif
#ifdef __cplusplus
}
#endif

typedef int8_t abm_i8;
typedef int16_t abm_i16;
typedef int32_t abm_i32;
typedef int64_t abm_i64;
typedef uint8_t abm_u8;
typedef uint16_t abm_u16;
typedef uint32_t abm_u32;
typedef uint64_t abm_u64;
typedef uint64_t abm_bits; /* 64 places of a row, a bit each */

#define ABM_NOBODY (~(abm_u64)0) /* the key of no agent, row or place */
#define ABM_PI 3.14159265f
#define ABM_GLOBAL /* `global` on a device, where ABM_ON_DEVICE is also defined */
#define ABM__FN ABM__UNUSED static inline

/* Adds, and gives the old value. Sequentially consistent. */
#if defined(ABM__GNU)
#define abm__atomic_add(p, n) __atomic_fetch_add(p, n, __ATOMIC_SEQ_CST)
#elif defined(_MSC_VER)
#include <intrin.h>
#define abm__atomic_add(p, n) ((abm_u32)_InterlockedExchangeAdd((volatile long *)(p), (long)(n)))
#elif defined(__x86_64__) || defined(__i386__)
static inline abm_u32 abm__atomic_add(volatile abm_u32 *p, abm_u32 n) {
    __asm__ __volatile__("lock; xaddl %0, (%1)" : "=r"(n) : "r"(p), "0"(n) : "memory");
    return n;
}
#else
#define ABM__ONE_THREAD 1
#define abm__atomic_add(p, n) ((*(p) += (n)) - (n))
#endif

/* Code for both back ends: compiled here, and kept as text to hand to the OpenCL driver. */
#define ABM__SHARED(text, ...) __VA_ARGS__ ABM__UNUSED static const char text[] = #__VA_ARGS__;

#ifdef ABM__GNU
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif
ABM_BEGIN

/* == [1] rule vocabulary: maths ================================================================ */

// clang-format off
ABM__SHARED(abm__maths_text,
ABM__FN abm_u32 abm__float_bits(float x) {
    union { float f; abm_u32 u; } pun;
    pun.f = x;
    return pun.u;
}

ABM__FN float abm__bits_float(abm_u32 x) {
    union { float f; abm_u32 u; } pun;
    pun.u = x;
    return pun.f;
}

ABM__FN float abm__infinity(void) { return abm__bits_float(0x7f800000u); }
ABM__FN float abm__nan(void) { return abm__bits_float(0x7fc00000u); }
ABM__FN float abm__flip(float x, abm_u32 sign) {
    return abm__bits_float(abm__float_bits(x) ^ (sign & 0x80000000u));
}

/* Exact. Where neither is less, as for NaNs and signed zeros, these give their first argument. */
ABM__FN float abm_min(float a, float b) { return b < a ? b : a; }
ABM__FN float abm_max(float a, float b) { return b > a ? b : a; }
ABM__FN float abm_clamp(float x, float low, float high) { return abm_min(abm_max(x, low), high); }
ABM__FN int abm_imin(int a, int b) { return b < a ? b : a; }
ABM__FN int abm_imax(int a, int b) { return b > a ? b : a; }
ABM__FN float abm_abs(float x) { return abm__bits_float(abm__float_bits(x) & 0x7fffffffu); }

ABM__FN float abm_floor(float x) {
    int fractional = abm_abs(x) < 8388608.0f;
    float whole = (float)(int)(fractional ? x : 0.0f);
    return fractional ? whole - (whole > x ? 1.0f : 0.0f) : x;
}

/* The number of set bits. */
ABM__FN int abm_popcount(abm_u64 x) {
    x -= x >> 1 & 0x5555555555555555u;
    x = (x & 0x3333333333333333u) + (x >> 2 & 0x3333333333333333u);
    return (int)(((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

/* Correctly rounded. */
ABM__FN float abm_sqrt(float x) { return abm__root(x); }

/* Adding 1.5 * 2^23 rounds to a whole number, which the low bits of the sum then hold. */
ABM__FN float abm__rounder(void) { return 12582912.0f; }

ABM__FN float abm__sine(float x, abm_u32 quarter_turns) {
    float shifted = x * 0.636619772f + abm__rounder(), k = shifted - abm__rounder();
    abm_u32 quadrant = abm__float_bits(shifted) + quarter_turns;
    /* pi/2 in three parts, the first two so short that k times them is exact. */
    float r = abm_clamp(x - k * 1.5703125f - k * 4.83751297e-4f - k * 7.54979013e-8f, -1, 1);
    float q = r * r;
    float s = r + r * q * (-0.166666667f + q * (8.33333333e-3f + q * (-1.98412698e-4f +
              q * 2.75573192e-6f)));
    float c = 1 + q * (-0.5f + q * (4.16666667e-2f + q * (-1.38888889e-3f + q * (2.48015873e-5f -
              q * 2.75573192e-7f))));
    return abm__flip(quadrant & 1 ? c : s, quadrant << 30);
}

/* Within 1.2e-7 of the true value for |x| <= 8192. Beyond, the error grows as 1e-7 |x|. */
ABM__FN float abm_sin(float x) { return abm__sine(x, 0); }
ABM__FN float abm_cos(float x) { return abm__sine(x, 1); }

/* Within 4 ulp, with the special cases of C's atan2. */
ABM__FN float abm_atan2(float y, float x) {
    float ax = abm_abs(x), ay = abm_abs(y);
    float t = ax == ay ? (ax == 0 ? 0.0f : 1.0f) : ay > ax ? ax / ay : ay / ax;
    float u = t > 0.414213562f ? (t - 1) / (t + 1) : t, q = u * u;
    float tail = -9.09090909e-2f + q * (7.69230769e-2f + q * (-6.66666667e-2f + q * 5.8823529e-2f));
    float a = u + u * q * (-0.333333333f + q * (0.2f + q * (-0.142857143f + q * (0.111111111f +
              q * tail))));
    a = t > 0.414213562f ? a + 0.785398163f : a;
    a = ay > ax ? 1.57079633f - a : a;
    a = abm__float_bits(x) >> 31 ? 3.14159265f - a : a;
    return abm__flip(a, abm__float_bits(y));
}

/* e^r * 2^k for |r| <= 0.35, where `shifted` is k plus the rounder and |k| <= 250. Scaling twice
 * reaches the denormals and infinity. */
ABM__FN float abm__scaled_exp(float r, float shifted) {
    abm_u32 both = abm__float_bits(shifted) - 0x4b400000u + 254, first = both >> 1;
    float e = 1 + (r + r * r * (0.5f + r * (0.166666667f + r * (4.16666667e-2f +
              r * (8.33333333e-3f + r * (1.38888889e-3f + r * 1.98412698e-4f))))));
    return e * abm__bits_float(first << 23) * abm__bits_float((both - first) << 23);
}

/* Within 2 ulp. */
ABM__FN float abm_exp(float x) {
    x = abm_clamp(x, -105, 89);
    float shifted = x * 1.44269504f + abm__rounder(), k = shifted - abm__rounder();
    return abm__scaled_exp(x - k * 0.693359375f + k * 2.12194440e-4f, shifted);
}

/* x = m * 2^power with m within a factor of root 2 of 1, and rest = ln m. */
typedef struct abm__logarithm { float power, rest; } abm__logarithm;

ABM__FN abm__logarithm abm__split_log(float x) {
    int denormal = x < 1.17549435e-38f;
    abm_u32 bits = abm__float_bits(x * (denormal ? 8388608.0f : 1.0f)) + 0x004afb0du;
    float f = abm__bits_float((bits & 0x007fffffu) + 0x3f3504f3u) - 1;
    float s = f / (2 + f), q = s * s, h = 0.5f * f * f;
    float series = q * (0.666666667f + q * (0.4f + q * (0.285714286f + q * 0.222222222f)));
    abm__logarithm parts = {(float)((int)(bits >> 23) - (denormal ? 150 : 127)),
                            f - (h - s * (h + series))};
    return parts;
}

/* Within 2 ulp. */
ABM__FN float abm_log(float x) {
    abm__logarithm parts = abm__split_log(x);
    float y = parts.rest - parts.power * 2.12194440e-4f + parts.power * 0.693359375f;
    y = x > 0 ? y : x == 0 ? -abm__infinity() : abm__nan();
    return x == abm__infinity() ? x : y;
}

/* Within 3 + |y| ulp, with the special cases of C's pow. */
ABM__FN float abm_pow(float x, float y) {
    float size = abm_abs(x), finite = abm_clamp(y, -1e30f, 1e30f);
    abm__logarithm parts = abm__split_log(size);
    float power = size == 0 ? -1e30f : size == abm__infinity() ? 1e30f : parts.power;
    float high = abm__bits_float(abm__float_bits(finite) & 0xfffff000u); /* high * power is exact */
    float rest = finite * (parts.rest * 1.44269504f), total = finite * power + rest;
    float shifted = abm_clamp(total, -200, 200) + abm__rounder();
    float r = high * power - (shifted - abm__rounder()) + (finite - high) * power + rest;
    float z = abm__scaled_exp(abm_abs(total) < 200 ? r * 0.693147181f : 0.0f, shifted);
    int whole = abm_floor(y) == y, odd = whole & (abm_floor(0.5f * y) != 0.5f * y);
    z = size == 0 || size == abm__infinity() ? ((y > 0) == (size > 1) ? abm__infinity() : 0) : z;
    z = abm__flip(z, odd ? abm__float_bits(x) : 0);
    z = (x < 0 && !whole && size != abm__infinity()) || x != x || y != y ? abm__nan() : z;
    return y == 0 || x == 1 ? 1.0f : z;
}
)

/* == [1] rule vocabulary: handles ============================================================== */

ABM__SHARED(abm__handles_text,
enum { ABM__FIELDS = 32, ABM__CLAUSES = 16, ABM__LANES = 16, ABM__NEAREST = 64 };

/* What lies beyond a grid's edge: zeros, the far side, or the reflection, edge place first. */
typedef enum abm_edge { ABM_FIXED, ABM_WRAP, ABM_MIRROR } abm_edge;

/* What a table holds, and so who runs a rule. A floater is an agent that is not on places. */
enum { ABM__ROW, ABM__PLACE, ABM__WALKER, ABM__FLOATER };

/* An agent's hidden byte: its requests, then their outcomes. */
enum { ABM__DIE = 1, ABM__MOVE = 2, ABM__JUMP = 4, ABM__CLAIM = 8, ABM__SPAWN = 16,
       ABM__MOVED = 32, ABM__WON = 64, ABM__REMOVED = 128 };

/* The arrays that a rule may need beside a table's columns. */
enum { ABM__IDS, ABM__FLAGS, ABM__CLAIMED, ABM__LITTER, ABM__GOAL, ABM__X, ABM__Y, ABM__Z,
       ABM__ORDER, ABM__STARTS, ABM__KEYS, ABM__TOTALS, ABM__OFFSETS, ABM__LINKS, ABM__LIMITS,
       ABM__FAULT, ABM__EXTRAS };

enum { ABM__BEYOND_REACH = 1, ABM__LEFT_WORLD, ABM__UNKNOWN_KEY, ABM__OVERRUN, ABM__BAD_INDEX,
       ABM__NAN, ABM__UNLISTED };

/* A table's geometry, laid out alike on the host and the device. A slot is an index into columns. */
typedef struct abm__shape {
    abm_i64 count;
    abm_i64 stride;   /* slots between an array field's elements */
    abm_i64 nowhere;  /* a slot that is always zero */
    abm_i64 origin;   /* places: the slot of this slab's first place */
    abm_i64 pitch[3]; /* places: slots a step along each axis */
    abm_u64 least;    /* index: the key of group 0 */
    abm_u64 span;     /* index: the greatest key */
    int role, dims, reach;
    int words;        /* places: slots in a row; less than size[0] only for bits */
    int packed;       /* places: the fields are bits */
    int neighbours;   /* places: the length of ABM__OFFSETS */
    int size[3], edge[3];
    int first[3];     /* places: the coordinates of this slab's first place */
    int cells[3];     /* index: cells along each axis */
    int shift;        /* index: ABM__STARTS has an entry for each key >> shift */
    int limited;      /* index: ABM__LIMITS holds each agent's k nearest */
    int fractional;   /* ABM__TOTALS is in units of 2^-32 */
    float low[3], extent[3], density[3]; /* the world, and cells or places a unit of length */
    float radius, margin; /* margin is the radius, with room for rounding */
    int padding;
} abm__shape;

typedef struct abm__source {
    abm__shape shape;
    ABM_GLOBAL void *column[ABM__FIELDS], *extra[ABM__EXTRAS];
} abm__source;

/* One launch: a step, its random key, and a box of places or a range of rows. */
typedef struct abm__frame {
    abm_u64 step, key[2];
    int low[3], high[3];
} abm__frame;

typedef struct abm__point {
    int x, y, z, dims, role;
    float fx, fy, fz;
} abm__point;

/* Who is running. Whatever a rule does not use, the compiler drops. */
typedef struct abm__self {
    abm_i64 slot, index, column, row, layer; /* the last three are a place's within its slab */
    abm_u64 id, step, key[2];
    abm__point at;
} abm__self;

/* `here`, and each clause's name: a table as the running agent, row or place sees it. */
typedef struct abm_view {
    const abm__source *source;
    abm__self self;
} abm_view;

ABM__FN abm_view abm__view(const abm__source *source, abm__self self) {
    abm_view view = {source, self};
    return view;
}

ABM__FN ABM_GLOBAL abm_u8 *abm__u8s(ABM_GLOBAL void *p) { return (ABM_GLOBAL abm_u8 *)p; }
ABM__FN ABM_GLOBAL abm_u32 *abm__u32s(ABM_GLOBAL void *p) { return (ABM_GLOBAL abm_u32 *)p; }
ABM__FN ABM_GLOBAL abm_u64 *abm__u64s(ABM_GLOBAL void *p) { return (ABM_GLOBAL abm_u64 *)p; }
ABM__FN ABM_GLOBAL int *abm__ints(ABM_GLOBAL void *p) { return (ABM_GLOBAL int *)p; }
ABM__FN ABM_GLOBAL float *abm__floats(ABM_GLOBAL void *p) { return (ABM_GLOBAL float *)p; }

/* Keeps the first fault of a call: a count, then the kind, the id, and a detail. */
ABM__FN void abm__fault(ABM_GLOBAL void *record, int kind, abm_u64 id, abm_u64 detail) {
    if (abm__atomic_add(abm__u32s(record), 1u)) return;
    abm__u32s(record)[1] = (abm_u32)kind;
    abm__u64s(record)[1] = id;
    abm__u64s(record)[2] = detail;
}

/* In checked mode, reports a fault unless `holds`. Gives 0 only then. */
ABM__FN int abm__check(abm_view view, int holds, int kind, abm_u64 detail) {
    if (!ABM__CHECKED || holds) return 1;
    abm__fault(view.source->extra[ABM__FAULT], kind, view.self.id, detail);
    return 0;
}

/* My key: an agent's id, a row's number or a place's row-major index. */
ABM__FN abm_u64 abm_id(abm_view here) { return here.self.id; }

/* My position in what abm_read gives. For an agent it changes as others die. */
ABM__FN abm_i64 abm_index(abm_view here) { return here.self.index; }

/* How many times this rule has run on this table before. */
ABM__FN abm_u64 abm_step(abm_view here) { return here.self.step; }

/* A place's coordinates. In a grid of bits, abm_bit_x gives x for one of my 64 places, and those
 * at or past the width are padding, which may hold anything. */
ABM__FN int abm_x(abm_view here) { return here.self.at.x; }
ABM__FN int abm_y(abm_view here) { return here.self.at.y; }
ABM__FN int abm_z(abm_view here) { return here.self.at.z; }
ABM__FN int abm_bit_x(abm_view here, int bit) {
    return here.self.at.x + bit * here.source->shape.words;
}

/* The places along axis 0, 1 or 2 of a grid, or of the grid that agents are on. */
ABM__FN int abm_size(abm_view view, int axis) {
    const abm__shape *shape = &view.source->shape;
    return axis == 0 ? shape->size[0] : axis == 1 ? shape->size[1] : shape->size[2];
}

/* The places, agents or rows in the view's table. */
ABM__FN abm_i64 abm_total(abm_view view) { return view.source->shape.count; }

/* Gives `index`. Checked mode reports it, and gives 0, unless it is from 0 to below `bound`. */
ABM__FN abm_i64 abm_within(abm_view here, abm_i64 index, abm_i64 bound) {
    return abm__check(here, index >= 0 && index < bound, ABM__BAD_INDEX, (abm_u64)index) ? index : 0;
}

/* The coordinate inside the grid that `at` stands for, or -1 beyond a fixed edge. */
ABM__FN int abm__fold(int at, int size, int edge) {
    if (at >= 0 && at < size) return at;
    if (edge == ABM_FIXED) return -1;
    abm_i64 period = edge == ABM_WRAP ? size : 2 * (abm_i64)size, phase = at % period;
    phase += phase < 0 ? period : 0;
    return (int)(phase < size ? phase : period - 1 - phase);
}

ABM__FN abm__self abm__self_in(const abm__frame *frame, abm__point at, abm_i64 slot, abm_u64 id) {
    abm__self self = {slot, slot, 0, 0, 0, id, frame->step, {frame->key[0], frame->key[1]}, at};
    return self;
}

ABM__FN abm__self abm__row_self(const abm__source *own, const abm__frame *frame, abm__point at,
                                abm_i64 slot, int agent) {
    at.role = agent ? at.role : ABM__ROW;
    return abm__self_in(frame, at, slot,
                        agent ? abm__u64s(own->extra[ABM__IDS])[slot] : (abm_u64)slot);
}

/* A slab also computes ghost layers, which on a wrapped axis stand for the far side. */
ABM__FN int abm__unslab(int local_at, int first, int size) {
    int at = local_at + first;
    return at < 0 ? at + size : at >= size ? at - size : at;
}

ABM__FN abm__self abm__place_self(const abm__shape *shape, const abm__frame *frame, abm_i64 column,
                                  int row, int layer) {
    int x = (int)column + shape->first[0], y = abm__unslab(row, shape->first[1], shape->size[1]);
    int z = abm__unslab(layer, shape->first[2], shape->size[2]);
    abm__point at = {x, y, z, shape->dims, ABM__PLACE, (float)x, (float)y, (float)z};
    abm_i64 index = column + (shape->first[0] + shape->words * (y + (abm_i64)shape->size[1] * z));
    abm_i64 slot = column + (shape->origin + row * shape->pitch[1] + layer * shape->pitch[2]);
    abm__self self = abm__self_in(frame, at, slot, (abm_u64)index);
    self.index = index, self.column = column, self.row = row, self.layer = layer;
    return self;
}

/* The cell that holds a coordinate, counting on beyond the world. It never falls as `at` rises. */
ABM__FN int abm__cell(const abm__shape *shape, int axis, float at) {
    float cell = (at - shape->low[axis]) * shape->density[axis];
    return (int)abm_floor(cell > -1e9f ? abm_min(cell, 1e9f) : -1e9f);
}

/* Rounding can put an agent at the very end of its world one place too far. */
ABM__FN int abm__place_under(const abm__shape *shape, int axis, float at) {
    int place = abm__cell(shape, axis, at);
    return place - (place == shape->size[axis] && at <= shape->low[axis] + shape->extent[axis]);
}

/* The place at an offset from mine. A coordinate is -1 if it lies beyond a fixed edge. */
ABM__FN abm__point abm__offset(abm_view view, int dx, int dy, int dz) {
    const abm__shape *shape = &view.source->shape;
    abm__point at = view.self.at;
    if (at.role == ABM__FLOATER) {
        at.x = abm__place_under(shape, 0, at.fx);
        at.y = at.dims > 1 ? abm__place_under(shape, 1, at.fy) : 0;
        at.z = at.dims > 2 ? abm__place_under(shape, 2, at.fz) : 0;
    }
    at.x = abm__fold(at.x + dx, shape->size[0], shape->edge[0]);
    at.y = abm__fold(at.y + dy, shape->size[1], shape->edge[1]);
    at.z = abm__fold(at.z + dz, shape->size[2], shape->edge[2]);
    return at;
}

ABM__FN abm_u64 abm__place_key(const abm__shape *shape, int x, int y, int z) {
    if ((x | y | z) < 0) return ABM_NOBODY;
    return (abm_u64)(x + shape->size[0] * (y + (abm_i64)shape->size[1] * z));
}

/* The key of the place at an offset from mine, or ABM_NOBODY beyond a fixed edge. */
ABM__FN abm_u64 abm_place3(abm_view grid, int dx, int dy, int dz) {
    abm__point at = abm__offset(grid, dx, dy, dz);
    return abm__place_key(&grid.source->shape, at.x, at.y, at.z);
}
ABM__FN abm_u64 abm_place(abm_view grid, int dx, int dy) { return abm_place3(grid, dx, dy, 0); }

ABM__FN abm_i64 abm__slot_at(abm_view view, int dx, int dy, int dz) {
    const abm__shape *shape = &view.source->shape;
    if (view.self.at.role == ABM__PLACE) {
        int far_x = abm_imax(dx, -dx), far_y = abm_imax(dy, -dy), far_z = abm_imax(dz, -dz);
        int inside = far_x <= shape->reach && far_y <= (shape->dims > 1) * shape->reach &&
                     far_z <= (shape->dims > 2) * shape->reach;
        abm_u64 reach = (abm_u64)abm_imax(far_x, abm_imax(far_y, far_z));
        if (!abm__check(view, inside, ABM__BEYOND_REACH, reach)) return shape->nowhere;
        return view.self.column + dx + (shape->origin + (view.self.row + dy) * shape->pitch[1] +
                                        (view.self.layer + dz) * shape->pitch[2]);
    }
    abm__point at = abm__offset(view, dx, dy, dz);
    abm_i64 slot = shape->origin + at.x + at.y * shape->pitch[1] + at.z * shape->pitch[2];
    return (at.x | at.y | at.z) < 0 ? shape->nowhere : slot;
}

/* The first index from `low` to `high` whose value is not below `key`. */
ABM__FN abm_i64 abm__lower_bound(ABM_GLOBAL void *sorted, abm_i64 low, abm_i64 high, abm_u64 key) {
    while (low < high) {
        abm_i64 middle = (low + high) >> 1;
        if (abm__u64s(sorted)[middle] < key) low = middle + 1;
        else high = middle;
    }
    return low;
}

ABM__FN abm_i64 abm__find(const abm__shape *shape, ABM_GLOBAL void *ids, abm_u64 key) {
    if (shape->role == ABM__ROW) return key < (abm_u64)shape->count ? (abm_i64)key : shape->nowhere;
    if (shape->role == ABM__PLACE) {
        if (key >= (abm_u64)shape->count) return shape->nowhere;
        abm_u32 width = (abm_u32)shape->size[0], height = (abm_u32)shape->size[1];
        abm_u32 row = (abm_u32)key / width;
        return shape->origin + (abm_u32)key % width + row % height * shape->pitch[1] +
               row / height * shape->pitch[2];
    }
    if (shape->count == 0) return shape->nowhere;
    abm_u64 guess = key - abm__u64s(ids)[0]; /* right while the ids have no gaps */
    if (guess < (abm_u64)shape->count && abm__u64s(ids)[guess] == key) return (abm_i64)guess;
    abm_i64 slot = abm__lower_bound(ids, 0, shape->count - 1, key);
    return abm__u64s(ids)[slot] == key ? slot : shape->nowhere;
}

/* Whether the table has the key. For one that it lacks, T_get gives zeros, and abm_add and
 * abm_claim do nothing; checked mode reports that, unless the key is ABM_NOBODY. */
ABM__FN int abm_has(abm_view view, abm_u64 key) {
    const abm__source *source = view.source;
    return abm__find(&source->shape, source->extra[ABM__IDS], key) != source->shape.nowhere;
}

ABM__FN abm_i64 abm__slot_of(abm_view view, abm_u64 key) {
    abm_i64 slot = abm__find(&view.source->shape, view.source->extra[ABM__IDS], key);
    abm__check(view, slot != view.source->shape.nowhere || key == ABM_NOBODY, ABM__UNKNOWN_KEY, key);
    return slot;
}

/* The slot of my sums, or of my parent. */
ABM__FN abm_i64 abm__linked(const abm__source *source, abm__self self, int parent) {
    return parent ? abm__u32s(source->extra[ABM__LINKS])[self.slot] : self.slot;
}
)

/* == [1] rule vocabulary: requests ============================================================= */

ABM__SHARED(abm__requests_text,
ABM__FN void abm__request(abm_view view, int request) {
    abm__u8s(view.source->extra[ABM__FLAGS])[view.self.slot] |= (abm_u8)request;
}

ABM__FN void abm__spawn(abm_view here, int children) {
    abm__u32s(here.source->extra[ABM__LITTER])[here.self.slot] = (abm_u32)abm_imax(children, 0);
    abm__request(here, ABM__SPAWN);
}

/* Asks for the amount that `key` holds; see ABM_CLAIMS. My last claim before managing counts. */
ABM__FN void abm_claim(abm_view claims, abm_u64 key) {
    if (ABM__CHECKED) abm__slot_of(claims, key);
    abm__u64s(claims.source->extra[ABM__CLAIMED])[claims.self.slot] = key;
    abm__request(claims, ABM__CLAIM);
}

/* Integer totals do not depend on who comes first. Two words, as 64-bit atomics are optional. */
ABM__FN void abm__add(abm_view adds, abm_u64 key, abm_i64 whole, float fraction) {
    abm_i64 slot = abm__slot_of(adds, key);
    if (slot == adds.source->shape.nowhere) return;
    float scaled = fraction == fraction ? abm_clamp(fraction * 4294967296.0f, -9e18f, 9e18f) : 0;
    abm_u64 amount = (abm_u64)(whole + (abm_i64)scaled);
    ABM_GLOBAL abm_u32 *total = abm__u32s(adds.source->extra[ABM__TOTALS]) + 2 * slot;
    abm_u32 low = (abm_u32)amount, before = low ? abm__atomic_add(total, low) : 0;
    abm_u32 high = (abm_u32)(amount >> 32) + (before + low < before);
    if (high) abm__atomic_add(total + 1, high);
}

ABM__FN int abm__flags(abm_view here) {
    return abm__u8s(here.source->extra[ABM__FLAGS])[here.self.slot];
}

/* What the last abm_manage_all made of an agent's requests. */
ABM__FN int abm_moved(abm_view here) { return (abm__flags(here) & ABM__MOVED) != 0; }
ABM__FN int abm_won(abm_view here) { return (abm__flags(here) & ABM__WON) != 0; }
ABM__FN int abm_children(abm_view here) {
    ABM_GLOBAL void *litter = here.source->extra[ABM__LITTER];
    return litter && !(abm__flags(here) & ABM__SPAWN) ? (int)abm__u32s(litter)[here.self.slot] : 0;
}
)

/* == [1] rule vocabulary: random numbers ======================================================= */

ABM__SHARED(abm__random_text,
/* SplitMix64's finaliser (Stafford's variant 13), with a key between its rounds. A bijection. */
ABM__FN abm_u64 abm__mix(abm_u64 x, abm_u64 key) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27 ^ key) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

ABM__FN abm_u64 abm__draw(abm_u64 key0, abm_u64 key1, abm_u64 id, abm_u64 draw) {
    return abm__mix(id * 0x9e3779b97f4a7c15u + (key0 + draw * 0xd1b54a32d192ed03u),
                    key1 + draw * 0x8cb92ba72f3d8dd7u);
}

ABM__FN float abm__unit(abm_u64 bits) { return (float)(int)(bits >> 40) * 5.96046448e-8f; }
ABM__FN float abm__open_unit(abm_u64 bits) { /* above 0 and at most 1, finer towards 0 */
    return ((float)(int)(bits >> 33) + 0.5f) * 4.65661287e-10f;
}
ABM__FN abm_u32 abm__scale(abm_u64 bits, abm_u32 n) {
    return (abm_u32)(((bits >> 32) * n + ((bits & 0xffffffffu) * n >> 32)) >> 32);
}
ABM__FN float abm__gaussian(abm_u64 bits) {
    return abm_sqrt(-2 * abm_log(abm__open_unit(bits))) * abm_cos(2 * ABM_PI * abm__unit(bits << 32));
}

/* 64 random bits. */
ABM__FN abm_u64 abm_random(abm_view here, int draw) {
    return abm__draw(here.self.key[0], here.self.key[1], here.self.id, (abm_u32)draw);
}

/* From 0 to below 1, in steps of 2^-24. */
ABM__FN float abm_uniform(abm_view here, int draw) { return abm__unit(abm_random(here, draw)); }

/* From 0 to n - 1, each with a chance within 2^-64 of 1/n. Gives 0 if n is below 1. */
ABM__FN int abm_below(abm_view here, int draw, int n) {
    return (int)abm__scale(abm_random(here, draw), (abm_u32)abm_imax(n, 0));
}

/* Mean 0 and deviation 1. */
ABM__FN float abm_normal(abm_view here, int draw) { return abm__gaussian(abm_random(here, draw)); }

/* Mean 1. */
ABM__FN float abm_exponential(abm_view here, int draw) {
    return 0 - abm_log(abm__open_unit(abm_random(here, draw)));
}

/* For samplers that need many numbers from one draw. */
typedef struct abm__stream { abm_u64 key, taken; } abm__stream;
ABM__FN abm_u64 abm__take(abm__stream *s) { return abm__draw(s->key, ~s->key, s->taken++, 0); }

/* Marsaglia and Tsang's method, for a shape of 1 or more. The series avoids cancellation. */
ABM__FN float abm__gamma(abm__stream *stream, int shape) {
    float d = (float)shape - 0.333333333f, c = 1 / abm_sqrt(9 * d);
    for (;;) {
        float t = c * abm__gaussian(abm__take(stream)), q = t * t;
        float excess = abm_abs(t) < 0.1f
                           ? q * q * (-0.25f + t * (0.2f + t * (-0.166666667f + t * 0.142857143f)))
                           : abm_log(1 + t) - t + q * (0.5f - t * 0.333333333f);
        if (t > -1 && abm_log(abm__open_unit(abm__take(stream))) < 3 * d * excess)
            return d + d * t * (3 + t * (3 + t));
    }
}

/* The median of n uniforms is a beta variate, and settles half of the trials at a stroke. */
ABM__FN int abm__binomial(abm__stream *stream, int n, float p) {
    int successes = 0;
    while (n > 24) {
        int rank = 1 + n / 2;
        float below = abm__gamma(stream, rank);
        float median = below / (below + abm__gamma(stream, n - rank + 1));
        if (median >= p) n = rank - 1, p = p / median;
        else successes += rank, n -= rank, p = (p - median) / (1 - median);
    }
    for (; n > 0; n--) successes += abm__open_unit(abm__take(stream)) <= p;
    return successes;
}

/* Successes in n trials of chance p. Its time grows as log n. */
ABM__FN int abm_binomial(abm_view here, int draw, int n, float p) {
    abm__stream stream = {abm_random(here, draw), 0};
    return abm__binomial(&stream, n, p);
}

/* A count with the given mean, up to 1e9. Its time grows as the logarithm of the mean. */
ABM__FN int abm_poisson(abm_view here, int draw, float mean) {
    abm__stream stream = {abm_random(here, draw), 0};
    int events = 0;
    for (mean = abm_min(mean, 1e9f); mean > 16;) {
        int leap = (int)(0.875f * mean);
        float arrival = abm__gamma(&stream, leap);
        if (arrival >= mean) return events + abm__binomial(&stream, leap - 1, mean / arrival);
        events += leap, mean -= arrival;
    }
    float left = abm_exp(mean);
    while ((left *= abm__open_unit(abm__take(&stream))) > 1) events++;
    return events;
}
)

/* == [1] rule vocabulary: lists ================================================================ */

ABM__SHARED(abm__lists_text,
/* A neighbour's id, its offset from me by the shortest way, and the square of its distance. */
typedef struct abm_pair {
    abm_u64 id;
    float dx, dy, dz, d2;
} abm_pair;

ABM__FN float abm__shortest(const abm__shape *shape, int axis, float d, int wraps) {
    float extent = shape->extent[axis], period = shape->edge[axis] == ABM_WRAP ? extent : 0;
    return !wraps ? d : d - (d > 0.5f * extent ? period : d < -0.5f * extent ? -period : 0);
}

ABM__FN abm_pair abm__pair(const abm__shape *shape, abm__point me, abm__point other, int wraps) {
    abm_pair pair = {0, abm__shortest(shape, 0, other.fx - me.fx, wraps), 0, 0, 0};
    pair.d2 = pair.dx * pair.dx;
    if (me.dims > 1) pair.dy = abm__shortest(shape, 1, other.fy - me.fy, wraps);
    if (me.dims > 1) pair.d2 += pair.dy * pair.dy;
    if (me.dims > 2) pair.dz = abm__shortest(shape, 2, other.fz - me.fz, wraps);
    if (me.dims > 2) pair.d2 += pair.dz * pair.dz;
    return pair;
}

ABM__FN int abm__in_radius(const abm__shape *shape, int role, abm_pair pair) {
    if (role == ABM__FLOATER) return pair.d2 <= shape->radius * shape->radius;
    return abm_max(abm_max(abm_abs(pair.dx), abm_abs(pair.dy)), abm_abs(pair.dz)) <= shape->radius;
}

/* The k nearest are those closer than `d2`, and the first `ties` of those just that far. */
typedef struct abm__limit { float d2; int ties; } abm__limit;

ABM__FN abm__limit abm__limit_of(const abm__source *source, abm_i64 slot) {
    abm__limit none = {abm__infinity(), 0x7fffffff};
    if (!source->shape.limited) return none;
    return ((ABM_GLOBAL abm__limit *)source->extra[ABM__LIMITS])[slot];
}

ABM__FN int abm__admit(abm__limit *limit, int candidate, float d2) {
    int tie = candidate & (d2 == limit->d2) & (limit->ties > 0);
    limit->ties -= tie;
    return (candidate & (d2 < limit->d2)) | tie;
}

/* The cells to search along an axis, in rising order: `head` from 0, then the rest from `from`. */
typedef struct abm__span { int head, from, count, wraps; } abm__span;
typedef struct abm__box { abm__span x, y, z; } abm__box;
typedef struct abm__run { abm_u32 begin, end; } abm__run;

ABM__FN abm__span abm__span_of(const abm__shape *shape, int axis, float least, float most) {
    int cells = shape->cells[axis], low = abm__cell(shape, axis, least - shape->margin);
    int high = abm__cell(shape, axis, most + shape->margin) + 1;
    abm__span span = {0, abm_imin(abm_imax(low, 0), cells - 1), 0, 0};
    span.count = abm_imax(abm_imin(high, cells) - span.from, 1);
    if (shape->edge[axis] != ABM_WRAP) return span;
    span.wraps = low < 0 || high > cells || high - low > cells / 2;
    if (high - low >= cells || low >= cells || high <= 0) span.from = 0, span.count = cells;
    else if (low < 0) span.head = high, span.from = low + cells, span.count = high - low;
    else if (high > cells) span.head = high - cells, span.count = high - low;
    return span;
}

ABM__FN abm__box abm__box_of(const abm__shape *shape, abm__point least, abm__point most) {
    abm__span flat = {0, 0, 1, 0};
    abm__box box = {abm__span_of(shape, 0, least.fx, most.fx), flat, flat};
    if (least.dims > 1) box.y = abm__span_of(shape, 1, least.fy, most.fy);
    if (least.dims > 2) box.z = abm__span_of(shape, 2, least.fz, most.fz);
    return box;
}

ABM__FN int abm__span_cell(abm__span span, int k) {
    return k < span.head ? k : span.from + k - span.head;
}

/* Where the first member whose key is not below `key` stands in the index. */
ABM__FN abm_u32 abm__rank_of(const abm__source *source, abm_u64 key) {
    ABM_GLOBAL abm_u32 *start = abm__u32s(source->extra[ABM__STARTS]) + (key >> source->shape.shift);
    if (source->shape.shift == 0) return start[0];
    return (abm_u32)abm__lower_bound(source->extra[ABM__KEYS], start[0], start[1], key);
}

ABM__FN int abm__runs_in(abm__box box) { return (box.x.head ? 2 : 1) * box.y.count * box.z.count; }

/* A row of cells is one run of the index, or two where it wraps. */
ABM__FN abm__run abm__run_in(const abm__source *source, abm__box box, int k) {
    int row = box.x.head ? k >> 1 : k, is_head = box.x.head && !(k & 1);
    int layer = box.z.count > 1 ? row / box.y.count : 0;
    int y = abm__span_cell(box.y, row - layer * box.y.count), z = abm__span_cell(box.z, layer);
    abm_i64 key = source->shape.cells[0] * (y + (abm_i64)source->shape.cells[1] * z);
    key += is_head ? 0 : box.x.from;
    abm_i64 end = key + (is_head ? box.x.head : box.x.count - box.x.head);
    abm__run run = {abm__rank_of(source, (abm_u64)key), abm__rank_of(source, (abm_u64)end)};
    return run;
}

ABM__FN float abm__coordinate(ABM_GLOBAL void *column, int role, abm_i64 slot) {
    return role == ABM__FLOATER ? abm__floats(column)[slot] : (float)abm__ints(column)[slot];
}

ABM__FN abm__point abm__point_in(const abm__source *source, abm_i64 slot, int role, int dims) {
    abm__point at = {0, 0, 0, dims, role, abm__coordinate(source->extra[ABM__X], role, slot), 0, 0};
    if (dims > 1) at.fy = abm__coordinate(source->extra[ABM__Y], role, slot);
    if (dims > 2) at.fz = abm__coordinate(source->extra[ABM__Z], role, slot);
    return at;
}

enum { ABM__MEMBERS, ABM__NEARBY, ABM__ADJACENT };

/* What ABM_EACH walks. The first five fields describe the current member. */
typedef struct abm_list {
    abm_u64 id;
    float dx, dy, dz, d2;
    abm_view view;
    abm_i64 slot;
    abm__box box;
    abm__run run;
    abm__limit limit;
    int kind, next_run, inside;
} abm_list;

ABM__FN abm_list abm__list(abm_view view, int kind) {
    abm__span none = {0, 0, 0, 0};
    abm_list list = {0, 0, 0, 0, 0, view, 0, {none, none, none}, {0, 0}, {0, 0}, kind, 0, 0};
    return list;
}

ABM__FN abm_list abm__members(abm_view view, abm_u64 key) {
    const abm__shape *shape = &view.source->shape;
    abm_list list = abm__list(view, ABM__MEMBERS);
    if (key > shape->span) return list;
    list.run.begin = abm__rank_of(view.source, key);
    list.run.end = key == shape->span ? (abm_u32)shape->count : abm__rank_of(view.source, key + 1);
    return list;
}

/* Those whose field has this value, myself included. Needs ABM_GROUP. */
ABM__FN abm_list abm_group(abm_view group, abm_u64 value) {
    return abm__members(group, value - group.source->shape.least);
}

/* The agents on the place at an offset from mine, myself included. Needs ABM_NEAR. */
ABM__FN abm_list abm_on3(abm_view agents, int dx, int dy, int dz) {
    int walkers = agents.source->shape.role == ABM__WALKER;
    return abm__members(agents, walkers ? abm_place3(agents, dx, dy, dz) : ABM_NOBODY);
}
ABM__FN abm_list abm_on(abm_view agents, int dx, int dy) { return abm_on3(agents, dx, dy, 0); }

/* The other agents within the call's radius, or the nearest of them. Needs ABM_NEAR. */
ABM__FN abm_list abm_near(abm_view agents) {
    abm_list list = abm__list(agents, ABM__NEARBY);
    list.box = abm__box_of(&agents.source->shape, agents.self.at, agents.self.at);
    list.limit = abm__limit_of(agents.source, agents.self.slot);
    return list;
}

/* The places in the grid's neighbourhood of mine: none twice, never mine, none beyond an edge that
 * does not wrap. `grid` is `here` in a place rule, or comes from ABM_GRID. */
ABM__FN abm_list abm_neighbours(abm_view grid) {
    abm_list list = abm__list(grid, ABM__ADJACENT);
    list.run.end = (abm_u32)grid.source->shape.neighbours;
    return list;
}

ABM__FN int abm__leaves(const abm__shape *shape, int axis, int at) {
    return shape->edge[axis] != ABM_WRAP && (at < 0 || at >= shape->size[axis]);
}

ABM__FN int abm__next_place(abm_list *list) {
    const abm__shape *shape = &list->view.source->shape;
    abm__point mine = abm__offset(list->view, 0, 0, 0);
    while (list->run.begin < list->run.end) {
        ABM_GLOBAL int *d = abm__ints(list->view.source->extra[ABM__OFFSETS]);
        d += 3 * (abm_i64)list->run.begin++;
        if (abm__leaves(shape, 0, mine.x + d[0]) || abm__leaves(shape, 1, mine.y + d[1]) ||
            abm__leaves(shape, 2, mine.z + d[2]))
            continue;
        list->dx = (float)d[0], list->dy = (float)d[1], list->dz = (float)d[2];
        list->d2 = (float)(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
        list->id = abm_place3(list->view, d[0], d[1], d[2]);
        list->slot = abm__slot_at(list->view, d[0], d[1], d[2]);
        return 1;
    }
    return 0;
}

ABM__FN int abm__next_member(abm_list *list) {
    const abm__source *source = list->view.source;
    if (list->run.begin >= list->run.end) return 0;
    list->slot = abm__u32s(source->extra[ABM__ORDER])[list->run.begin++];
    list->id = source->shape.role == ABM__ROW ? (abm_u64)list->slot
                                              : abm__u64s(source->extra[ABM__IDS])[list->slot];
    return 1;
}

ABM__FN int abm__next_nearby(abm_list *list) {
    const abm__source *source = list->view.source;
    abm__point me = list->view.self.at;
    for (;;) {
        while (!abm__next_member(list)) {
            if (list->next_run == abm__runs_in(list->box)) return 0;
            list->run = abm__run_in(source, list->box, list->next_run++);
        }
        abm__point other = abm__point_in(source, list->slot, me.role, me.dims);
        abm_pair pair = abm__pair(&source->shape, me, other, 1);
        if (!abm__in_radius(&source->shape, me.role, pair)) continue;
        if (me.role != ABM__PLACE && list->id == list->view.self.id) continue;
        list->dx = pair.dx, list->dy = pair.dy, list->dz = pair.dz, list->d2 = pair.d2;
        if (abm__admit(&list->limit, 1, pair.d2)) return 1;
    }
}

ABM__FN int abm__next(abm_list *list) {
    if (list->kind == ABM__ADJACENT) return abm__next_place(list);
    return list->kind == ABM__NEARBY ? abm__next_nearby(list) : abm__next_member(list);
}

/* How many members a list has. For abm_on and abm_group this takes constant time. */
ABM__FN int abm_length(abm_list list) {
    int count = 0;
    if (list.kind == ABM__MEMBERS) return (int)(list.run.end - list.run.begin);
    while (abm__next(&list)) count++;
    return count;
}

/* The key of a random member, or ABM_NOBODY if there is none. */
ABM__FN abm_u64 abm_pick(abm_list list, int draw) {
    int skip = abm_below(list.view, draw, abm_length(list));
    if (list.kind == ABM__MEMBERS) list.run.begin += (abm_u32)skip;
    else while (skip--) abm__next(&list);
    return abm__next(&list) ? list.id : ABM_NOBODY;
}
)
// clang-format on

ABM_END
#ifdef ABM__GNU
#pragma GCC diagnostic pop
#endif

/* == [1] rule vocabulary: types and rules ====================================================== */
/* kernels/abm_rule.cl defines the public macros of this section for a device. */

/* Requests. Without its clause, the compiler stops at the name that says which one is missing. */
#define abm_die(here) ((void)abm_rule_needs_ABM_DIES, abm__request(here, ABM__DIE))
#define abm_jump(here) ((void)abm_rule_needs_ABM_JUMPS, abm__request(here, ABM__JUMP))
#define abm_spawn(here, children) ((void)abm_rule_needs_ABM_SPAWNS, abm__spawn(here, children))

/* Adds to the field that ABM_ADDS names. An integer field takes whole amounts and wraps. A float
 * field takes floats cut to multiples of 2^-32, whose exact total must stay within 2^31. */
#define abm_add(adds, key, amount) \
    ((adds).source->shape.fractional ? abm__add(adds, key, 0, (float)(amount)) \
                                     : abm__add(adds, key, (abm_i64)(amount), 0))

/* A `break` leaves `inside` set, which ends the outer loop too. */
#define ABM_EACH(T, name, list) \
    for (abm_list name##_at = list; !name##_at.inside && (name##_at.inside = abm__next(&name##_at));) \
        for (T name = T##__load(name##_at.view.source, name##_at.slot); name##_at.inside; \
             name##_at.inside = 0, (void)name)

typedef enum abm_scalar {
    ABM_I8, ABM_I16, ABM_I32, ABM_I64, ABM_U8, ABM_U16, ABM_U32, ABM_U64, ABM_F32, ABM_F64
} abm_scalar;

typedef struct abm__field {
    const char *name, *spelling; /* the type as it was written */
    size_t offset, size;         /* within the struct; of one element */
    int length, is_array, is_float, is_signed;
} abm__field;

typedef struct abm_type {
    const char *name;
    size_t size;
    int (*describe)(abm__field *fields); /* fills ABM__FIELDS at most, and gives the count */
} abm_type;

/* Each visitor has a twin for arrays. In them, `k` counts the columns. */
#define ABM_ARRAY(F, T, name, length) F##_ARRAY(T, name, length)
#define ABM__COLUMN(T, columns) ((T *)(columns)[k])
#define ABM__MEMBER(T, f) T f;
#ifdef ABM_CHECKED
#define ABM__MEMBER_ARRAY(T, f, n) T f[n], f##__guard[4];
#define ABM__GUARD(f, e) abm__check(here, me->f##__guard[e] == 77, ABM__OVERRUN, (abm_u64)k);
#define ABM__SET_GUARD(f) \
    for (int e = 0; e < 4; e++) value.f##__guard[e] = 77;
#else
#define ABM__MEMBER_ARRAY(T, f, n) T f[n];
#define ABM__GUARD(f, e) (void)0;
#define ABM__SET_GUARD(f)
#endif
#define ABM__LOAD(T, f) value.f = ABM__COLUMN(T, source->column)[slot], k++;
#define ABM__LOAD_ARRAY(T, f, n) \
    for (int e = 0; e < (n); e++) \
        value.f[e] = ABM__COLUMN(T, source->column)[slot + e * source->shape.stride]; \
    ABM__SET_GUARD(f) k++;
#define ABM__STORE(T, f) \
    if (mask >> k & 1) ABM__COLUMN(T, to->column)[slot] = me->f; \
    k++;
#define ABM__STORE_ARRAY(T, f, n) \
    for (int e = 0; e < (n); e++) \
        if (mask >> k & 1) ABM__COLUMN(T, to->column)[slot + e * to->shape.stride] = me->f[e]; \
    k++;
#define ABM__AUDIT_VALUE(f) \
    abm__check(here, !(me->f != me->f), ABM__NAN, (abm_u64)k); \
    abm__check(here, (mask >> k & 1) || me->f == old->f, ABM__UNLISTED, (abm_u64)k);
#define ABM__AUDIT(T, f) ABM__AUDIT_VALUE(f) k++;
#define ABM__AUDIT_ARRAY(T, f, n) \
    for (int e = 0; e < 4; e++) ABM__GUARD(f, e) \
    for (int e = 0; e < (n); e++) { ABM__AUDIT_VALUE(f[e]) } \
    k++;
#define ABM__IS_FLOAT(T) ((T)0.5f > (T)0)
#define ABM__AXIS(T, f, whole, real, number) \
    if (sizeof #f == 2 && #f[0] == #whole[0]) { \
        at.whole = ABM__IS_FLOAT(T) ? 0 : (int)me->f, at.real = (float)me->f; \
        at.dims = abm_imax(at.dims, number); \
        at.role = ABM__IS_FLOAT(T) ? ABM__FLOATER : ABM__WALKER; \
    }
#define ABM__WHERE(T, field) \
    ABM__AXIS(T, field, x, fx, 1) ABM__AXIS(T, field, y, fy, 2) ABM__AXIS(T, field, z, fz, 3)
#define ABM__WHERE_ARRAY(T, f, n)
#define ABM__BIT(T, f) bit |= (abm_u32)(offsetof(abm__struct, f) == offset) << k++;
#define ABM__BIT_ARRAY(T, f, n) ABM__BIT(T, f)
#define ABM__FIELD(T, f, n, is_array) \
    { \
        abm__field field = {#f, #T, offsetof(abm__struct, f), sizeof(T), n, is_array, \
                            ABM__IS_FLOAT(T), (T)-1 < (T)1}; \
        if (k < ABM__FIELDS) fields[k] = field; \
        k++; \
    }
#define ABM__DESCRIBE(T, f) ABM__FIELD(T, f, 1, 0)
#define ABM__DESCRIBE_ARRAY(T, f, n) ABM__FIELD(T, f, n, 1)
#define ABM__LANE(T, f) T f[ABM__LANES];
#define ABM__LANE_ARRAY(T, f, n) T f[n][ABM__LANES];
#define ABM__FROM_LANE(T, f) value.f = lanes->f[lane];
#define ABM__FROM_LANE_ARRAY(T, f, n) \
    for (int e = 0; e < (n); e++) value.f[e] = lanes->f[e][lane];
#define ABM__TO_LANE(T, f) lanes->f[lane] = value.f;
#define ABM__TO_LANE_ARRAY(T, f, n) \
    for (int e = 0; e < (n); e++) lanes->f[e][lane] = value.f[e];

#define ABM_TYPE(T, FIELDS) \
    typedef struct T { FIELDS(ABM__MEMBER) } T; \
    typedef struct T##__lanes { FIELDS(ABM__LANE) } T##__lanes; \
    ABM__FN T T##__load(const abm__source *source, abm_i64 slot) { \
        T value; \
        int k = 0; \
        FIELDS(ABM__LOAD) return value; \
    } \
    ABM__FN void T##__store(const abm__source *to, abm_i64 slot, const T *me, abm_u32 mask) { \
        int k = 0; \
        FIELDS(ABM__STORE) \
    } \
    ABM__FN void T##__audit(abm_view here, const T *me, const T *old, abm_u32 mask) { \
        int k = 0; \
        FIELDS(ABM__AUDIT) \
    } \
    ABM__FN abm__point T##__where(const T *me ABM__UNUSED) { \
        abm__point at = {0, 0, 0, 0, ABM__FLOATER, 0, 0, 0}; \
        FIELDS(ABM__WHERE) return at; \
    } \
    ABM__FN abm_u32 T##__bit(size_t offset) { \
        typedef T abm__struct; \
        abm_u32 bit = 0, k = 0; \
        FIELDS(ABM__BIT) return bit; \
    } \
    ABM__FN T T##__from_lane(const T##__lanes *lanes, int lane) { \
        T value; \
        FIELDS(ABM__FROM_LANE) return value; \
    } \
    ABM__FN void T##__to_lane(T##__lanes *lanes, int lane, T value) { FIELDS(ABM__TO_LANE) } \
    ABM__FN T T##_at3(abm_view grid, int dx, int dy, int dz) { \
        return T##__load(grid.source, abm__slot_at(grid, dx, dy, dz)); \
    } \
    ABM__FN T T##_at(abm_view grid, int dx, int dy) { return T##_at3(grid, dx, dy, 0); } \
    ABM__FN T T##_get(abm_view view, abm_u64 key) { \
        return T##__load(view.source, abm__slot_of(view, key)); \
    } \
    ABM__FN int T##__describe(abm__field *fields) { \
        typedef T abm__struct; \
        int k = 0; \
        FIELDS(ABM__DESCRIBE) return k; \
    } \
    ABM__UNUSED static const abm_type T##_type = {#T, sizeof(T), T##__describe};

enum { ABM__ROW_RULE, ABM__PLACE_RULE, ABM__AGENT_RULE, ABM__PAIR_RULE };

/* The kinds of clause. Those from ABM__GRID to ABM__CLAIMS give a view of a table. */
enum {
    ABM__END, ABM__GRID, ABM__READS, ABM__NEAR, ABM__GROUP, ABM__ADDS, ABM__CLAIMS, ABM__SUMS,
    ABM__PARENT, ABM__PARAMS, ABM__INPUT, ABM__OUTPUT, ABM__WRITES, ABM__HISTORY, ABM__ALONE,
    ABM__DIES, ABM__JUMPS, ABM__SPAWNS
};

typedef struct abm__clause {
    int kind;
    const char *name;
    const abm_type *type;
    const char *field, *into; /* for params, inputs and outputs, `field` spells their type */
    const struct abm_rule *rule;
    size_t size;
} abm__clause;

typedef struct abm_rule {
    const char *name, *file;
    int kind, checked;
    const abm_type *type, *other, *sum;
    const abm__clause *clauses;
    abm__loop loops[3];
} abm_rule;

/* What a loop reads and writes. A clause's table or array is the view with its number. */
struct abm__job {
    const abm__source *own, *out, *other, *views;
    const void *params;
};

/* Agents that are adjacent in the cell list, which share candidates and fill the vector lanes. */
typedef struct abm__block {
    abm__frame frame;
    abm__box box;
    int first, count, own_kind;
} abm__block;

/* A clause is a tuple: its form, a name, a type, and its description. */
#define ABM__VIEW_CLAUSE(kind, name, T, field, into) \
    (VIEW, name, T, (kind, #name, &T##_type, field, into, NULL, 0))
#define ABM__TOKEN_CLAUSE(kind, name, rule) (TOKEN, name, int, (kind, "", NULL, "", "", rule, 0))
#define ABM__PLAIN_CLAUSE(form, name, T) \
    (form, name, T, (ABM__##form, #name, NULL, #T, "", NULL, sizeof(T)))
#define ABM_PARAMS(T) ABM__PLAIN_CLAUSE(PARAMS, params, T)
#define ABM_INPUT(name, T) ABM__PLAIN_CLAUSE(INPUT, name, T)
#define ABM_OUTPUT(name, T) ABM__PLAIN_CLAUSE(OUTPUT, name, T)
#define ABM_WRITES(field) (MASK, field, writes, (ABM__WRITES, "", NULL, #field, "", NULL, 0))
#define ABM_HISTORY(field) (MASK, field, history, (ABM__HISTORY, "", NULL, #field, "", NULL, 0))
#define ABM_GRID(name, T) ABM__VIEW_CLAUSE(ABM__GRID, name, T, "", "")
#define ABM_READS(name, T) ABM__VIEW_CLAUSE(ABM__READS, name, T, "", "")
#define ABM_NEAR(name, T) ABM__VIEW_CLAUSE(ABM__NEAR, name, T, "", "")
#define ABM_GROUP(name, T, field) ABM__VIEW_CLAUSE(ABM__GROUP, name, T, #field, "")
#define ABM_ADDS(name, T, field) ABM__VIEW_CLAUSE(ABM__ADDS, name, T, #field, "")
#define ABM_CLAIMS(name, T, field, into) ABM__VIEW_CLAUSE(ABM__CLAIMS, name, T, #field, #into)
#define ABM_SUMS(name, T, pair) (SUMS, name, T, (ABM__SUMS, #name, &T##_type, "", "", &pair, 0))
#define ABM_PARENT(T) (PARENT, parent, T, (ABM__PARENT, "parent", &T##_type, "", "", NULL, 0))
#define ABM_ALONE ABM__TOKEN_CLAUSE(ABM__ALONE, abm_rule_is_ABM_ALONE, NULL)
#define ABM_DIES ABM__TOKEN_CLAUSE(ABM__DIES, abm_rule_needs_ABM_DIES, NULL)
#define ABM_JUMPS ABM__TOKEN_CLAUSE(ABM__JUMPS, abm_rule_needs_ABM_JUMPS, NULL)
#define ABM_SPAWNS(birth) ABM__TOKEN_CLAUSE(ABM__SPAWNS, abm_rule_needs_ABM_SPAWNS, &birth)

/* ABM__FOR(OP, clauses) expands ABM__OP_form for each clause. A macro cannot call itself, so an A
 * and a B take turns, until the STOP tuple names no successor. */
#define ABM__FOR(OP, clauses) ABM__##OP##_A clauses(STOP, , , )
#define ABM__THEN_VIEW(next) next
#define ABM__THEN_SUMS(next) next
#define ABM__THEN_PARENT(next) next
#define ABM__THEN_PARAMS(next) next
#define ABM__THEN_INPUT(next) next
#define ABM__THEN_OUTPUT(next) next
#define ABM__THEN_MASK(next) next
#define ABM__THEN_TOKEN(next) next
#define ABM__THEN_STOP(next)

/* TELL: the clause's description. */
#define ABM__TELL_A(form, name, T, about) ABM__BRACE about ABM__THEN_##form(ABM__TELL_B)
#define ABM__TELL_B(form, name, T, about) ABM__BRACE about ABM__THEN_##form(ABM__TELL_A)
#define ABM__BRACE(kind, name, type, field, into, rule, size) \
    {kind, name, type, field, into, rule, size},

/* TAKE: the body's parameter. */
#define ABM__TAKE_A(form, name, T, about) ABM__TAKE_##form(name, T) ABM__THEN_##form(ABM__TAKE_B)
#define ABM__TAKE_B(form, name, T, about) ABM__TAKE_##form(name, T) ABM__THEN_##form(ABM__TAKE_A)
#define ABM__TAKE_VIEW(name, T) , abm_view name ABM__UNUSED
#define ABM__TAKE_SUMS(name, T) , const T name ABM__UNUSED
#define ABM__TAKE_PARENT(name, T) , const T name ABM__UNUSED
#define ABM__TAKE_PARAMS(name, T) , const T *name ABM__UNUSED
#define ABM__TAKE_INPUT(name, T) , const T *name ABM__UNUSED
#define ABM__TAKE_OUTPUT(name, T) , T *name ABM__UNUSED
#define ABM__TAKE_MASK(name, T)
#define ABM__TAKE_TOKEN(name, T) , int name ABM__UNUSED
#define ABM__TAKE_STOP(name, T)

/* COPY: a local copy before the loop, which no store in the loop can alias. */
#define ABM__COPY_A(form, name, T, about) ABM__COPY_##form(name, T) ABM__THEN_##form(ABM__COPY_B)
#define ABM__COPY_B(form, name, T, about) ABM__COPY_##form(name, T) ABM__THEN_##form(ABM__COPY_A)
#define ABM__COPY_VIEW(name, T) const abm__source name##__copy = *view++;
#define ABM__COPY_SUMS(name, T) ABM__COPY_VIEW(name, T)
#define ABM__COPY_PARENT(name, T) ABM__COPY_VIEW(name, T)
#define ABM__COPY_PARAMS(name, T) const T name##__copy = (view++, *(const T *)job->params);
#define ABM__COPY_INPUT(name, T) T *const name##__copy = (T *)view++->column[0];
#define ABM__COPY_OUTPUT(name, T) ABM__COPY_INPUT(name, T)
#define ABM__COPY_MASK(field, mask) mask |= bit(offsetof(abm__struct, field)), view++;
#define ABM__COPY_TOKEN(name, T) view++;
#define ABM__COPY_STOP(name, T)

/* PASS: the argument for that parameter. */
#define ABM__PASS_A(form, name, T, about) ABM__PASS_##form(name, T) ABM__THEN_##form(ABM__PASS_B)
#define ABM__PASS_B(form, name, T, about) ABM__PASS_##form(name, T) ABM__THEN_##form(ABM__PASS_A)
#define ABM__PASS_VIEW(name, T) , abm__view(&name##__copy, self)
#define ABM__PASS_SUMS(name, T) , T##__load(&name##__copy, abm__linked(&name##__copy, self, 0))
#define ABM__PASS_PARENT(name, T) , T##__load(&name##__copy, abm__linked(&name##__copy, self, 1))
#define ABM__PASS_PARAMS(name, T) , &name##__copy
#define ABM__PASS_INPUT(name, T) , name##__copy
#define ABM__PASS_OUTPUT(name, T) , name##__copy + self.index
#define ABM__PASS_MASK(name, T)
#define ABM__PASS_TOKEN(name, T) , 0
#define ABM__PASS_STOP(name, T)

#define ABM__OPEN_LOOP(T, clauses) \
    typedef T abm__struct ABM__UNUSED; \
    const abm__job *job = (const abm__job *)any_job; \
    const abm__frame frame = *(const abm__frame *)any_frame; \
    const abm__source own = *job->own, out = *job->out, *view ABM__UNUSED = job->views; \
    abm_u32 (*const bit)(size_t) ABM__UNUSED = T##__bit; \
    abm_u32 writes = 0, history ABM__UNUSED = 0; \
    ABM__FOR(COPY, clauses) \
    writes = writes ? writes : ~0u;

#define ABM__DECLARE_RULE(name, kind, T, other, sum, clauses) \
    ABM__CLONES(name) \
    static const abm__clause name##__clauses[] = { \
        ABM__TELL_A clauses(STOP, , , (ABM__END, "", NULL, "", "", NULL, 0))}; \
    ABM__UNUSED static const abm_rule name = {#name, __FILE__, kind, ABM__CHECKED, &T##_type, \
                                              other, sum, name##__clauses, ABM__LOOPS(name)};

#define ABM__PLACE_BODY(name, T, clauses) \
    static inline void name##__body(T *me ABM__UNUSED, abm_view here ABM__UNUSED, \
                                    const T past ABM__UNUSED ABM__FOR(TAKE, clauses))
#define ABM_PLACE_RULE(name, T) ABM_PLACE_RULE_WITH(name, T, )
#define ABM_PLACE_RULE_WITH(name, T, clauses) \
    ABM__PLACE_BODY(name, T, clauses); \
    static inline void name##__loop(const void *any_job, const void *any_frame) { \
        ABM__OPEN_LOOP(T, clauses) \
        for (int z = frame.low[2]; z < frame.high[2]; z++) \
            for (int y = frame.low[1]; y < frame.high[1]; y++) { \
                ABM_VECTORISE for (abm_i64 x = frame.low[0]; x < frame.high[0]; x++) { \
                    const abm__self self = abm__place_self(&own.shape, &frame, x, y, z); \
                    T old = T##__load(&own, self.slot), me = old; \
                    name##__body(&me, abm__view(&own, self), \
                                 history ? T##__load(&out, self.slot) \
                                         : old ABM__FOR(PASS, clauses)); \
                    if (ABM__CHECKED) T##__audit(abm__view(&own, self), &me, &old, writes); \
                    T##__store(&out, self.slot, &me, writes); \
                } \
            } \
    } \
    ABM__DECLARE_RULE(name, ABM__PLACE_RULE, T, NULL, NULL, clauses) \
    ABM__PLACE_BODY(name, T, clauses)

#define ABM__LINEAR_BODY(name, T, clauses) \
    static inline void name##__body(T *me ABM__UNUSED, \
                                    abm_view here ABM__UNUSED ABM__FOR(TAKE, clauses))
#define ABM_ROW_RULE(name, T) ABM__LINEAR_RULE(name, ABM__ROW_RULE, T, )
#define ABM_ROW_RULE_WITH(name, T, clauses) ABM__LINEAR_RULE(name, ABM__ROW_RULE, T, clauses)
#define ABM_AGENT_RULE(name, T) ABM__LINEAR_RULE(name, ABM__AGENT_RULE, T, )
#define ABM_AGENT_RULE_WITH(name, T, clauses) ABM__LINEAR_RULE(name, ABM__AGENT_RULE, T, clauses)
#define ABM__LINEAR_RULE(name, kind, T, clauses) \
    ABM__LINEAR_BODY(name, T, clauses); \
    static inline void name##__loop(const void *any_job, const void *any_frame) { \
        ABM__OPEN_LOOP(T, clauses) \
        ABM_VECTORISE for (abm_i64 slot = frame.low[0]; slot < frame.high[0]; slot++) { \
            T old = T##__load(&own, slot), me = old; \
            const abm__self self = \
                abm__row_self(&own, &frame, T##__where(&old), slot, (kind) == ABM__AGENT_RULE); \
            name##__body(&me, abm__view(&own, self) ABM__FOR(PASS, clauses)); \
            if (ABM__CHECKED) T##__audit(abm__view(&own, self), &me, &old, writes); \
            T##__store(&out, slot, &me, writes); \
        } \
    } \
    ABM__DECLARE_RULE(name, kind, T, NULL, NULL, clauses) \
    ABM__LINEAR_BODY(name, T, clauses)

/* Both kinds come as copies in cell order. Each candidate is offered to every lane, so an agent
 * sums in the same order as it would alone. A `plain` block has no wrap and no limit on count. */
#define ABM__PAIR_BODY(name, T, U, S, clauses) \
    static inline void name##__body(const T *me ABM__UNUSED, abm_view here ABM__UNUSED, \
                                    const U other ABM__UNUSED, const abm_pair pair ABM__UNUSED, \
                                    S *sum ABM__UNUSED ABM__FOR(TAKE, clauses))
#define ABM_PAIR_RULE(name, T, U, S) ABM_PAIR_RULE_WITH(name, T, U, S, )
#define ABM_PAIR_RULE_WITH(name, T, U, S, clauses) \
    ABM__PAIR_BODY(name, T, U, S, clauses); \
    static inline void name##__block(const void *any_job, const void *any_frame, int plain) { \
        ABM__OPEN_LOOP(T, clauses) \
        const abm__block block = *(const abm__block *)any_frame; \
        const abm__source others = *job->other; \
        const abm_u32 *order = abm__u32s(own.extra[ABM__ORDER]) + block.first; \
        T##__lanes mine; \
        S##__lanes sums; \
        float limit[ABM__LANES]; \
        int ties[ABM__LANES], skip[ABM__LANES]; \
        abm_u64 ids[ABM__LANES]; \
        memset(&sums, 0, sizeof sums); \
        for (int lane = 0; lane < ABM__LANES; lane++) { \
            int k = lane < block.count ? lane : 0; /* spare lanes repeat the first */ \
            T##__to_lane(&mine, lane, T##__load(&own, block.first + k)); \
            ids[lane] = abm__u64s(own.extra[ABM__IDS])[order[k]]; \
            skip[lane] = block.own_kind ? block.first + k : -1; \
            if (!plain) limit[lane] = abm__limit_of(&others, order[k]).d2; \
            if (!plain) ties[lane] = abm__limit_of(&others, order[k]).ties; \
        } \
        for (int r = 0; r < abm__runs_in(block.box); r++) { \
            const abm__run run = abm__run_in(&others, block.box, r); \
            for (int j = (int)run.begin; j < (int)run.end; j++) { \
                const U other = U##__load(&others, j); \
                const abm_u64 id = \
                    abm__u64s(others.extra[ABM__IDS])[abm__u32s(others.extra[ABM__ORDER])[j]]; \
                ABM__LANE_LOOP for (int lane = 0; lane < ABM__LANES; lane++) { \
                    const T me = T##__from_lane(&mine, lane); \
                    const abm__self self = abm__self_in(&frame, T##__where(&me), 0, ids[lane]); \
                    abm_pair pair = abm__pair(&others.shape, self.at, U##__where(&other), !plain); \
                    int seen = abm__in_radius(&others.shape, self.at.role, pair) & (j != skip[lane]); \
                    if (!plain) { \
                        abm__limit nearest = {limit[lane], ties[lane]}; \
                        seen = abm__admit(&nearest, seen, pair.d2), ties[lane] = nearest.ties; \
                    } \
                    S sum = S##__from_lane(&sums, lane); \
                    pair.id = id; \
                    if (seen) \
                        name##__body(&me, abm__view(&own, self), other, pair, \
                                     &sum ABM__FOR(PASS, clauses)); \
                    S##__to_lane(&sums, lane, sum); \
                } \
            } \
        } \
        for (int lane = 0; lane < block.count; lane++) { \
            const S sum = S##__from_lane(&sums, lane); \
            S##__store(&out, order[lane], &sum, writes); \
        } \
    } \
    static inline void name##__loop(const void *job, const void *block) { \
        const abm__box *box = &((const abm__block *)block)->box; \
        int limited = ((const abm__job *)job)->other->shape.limited; \
        if (limited | box->x.wraps | box->y.wraps | box->z.wraps) name##__block(job, block, 0); \
        else name##__block(job, block, 1); \
    } \
    ABM__DECLARE_RULE(name, ABM__PAIR_RULE, T, &U##_type, &S##_type, clauses) \
    ABM__PAIR_BODY(name, T, U, S, clauses)

/* The way down on the CPU path: ABM_TASK(name, T) { ... } is plain C with `const T *arg` and
 * `abm_i64 task`, built for each instruction set as a rule is, and run by abm_run_tasks. */
typedef struct abm_task {
    abm__loop loops[3];
} abm_task;

#define ABM_TASK(name, T) \
    static inline void name##__body(const T *arg, abm_i64 task); \
    static inline void name##__loop(const void *arg, const void *task) { \
        name##__body((const T *)arg, *(const abm_i64 *)task); \
    } \
    ABM__CLONES(name) \
    ABM__UNUSED static const abm_task name = {ABM__LOOPS(name)}; \
    static inline void name##__body(const T *arg, abm_i64 task ABM__UNUSED)

/* == [api] the host's functions ================================================================ */
/* A call that fails gives a status other than ABM_OK, or NULL, and leaves a message. After a
 * refusal (ABM_INVALID, ABM_NO_MEMORY, ABM_BAD_FILE) the state is as it was. A NULL handle gives
 * ABM_INVALID and keeps the earlier message, so a run of calls can be checked once, at its end.
 * In a desc, zero means the default, and NULL means all defaults. Strings and descs are copied.
 * A simulation is used by one thread at a time. The library never prints, exits or aborts. */

#ifdef ABM_STATIC
#define ABM_API ABM__UNUSED static
#else
#define ABM_API extern
#endif
#ifdef __cplusplus
extern "C" {
#endif

typedef struct abm_sim abm_sim;
typedef struct abm_table abm_table;
typedef struct abm_buffer abm_buffer;

typedef enum abm_status {
    ABM_OK,
    ABM_INVALID,       /* a bad argument, or a call that makes no sense now */
    ABM_NO_MEMORY,     /* also a thread that cannot start */
    ABM_NO_DEVICE,     /* no such device, or it lacks what the model needs */
    ABM_BUILD_FAILED,  /* a .cl file is missing, wrong, or no longer matches the program */
    ABM_DEVICE_FAILED, /* OpenCL or MPI reported an error; the state may be part-way */
    ABM_BAD_FILE,      /* a checkpoint cannot be read or does not fit */
    ABM_WRITE_FAILED,  /* a checkpoint cannot be written */
    ABM_RULE_FAULT     /* checked mode caught a mistake */
} abm_status;

/* -- Simulations -- */

/* Where a buffer lives on an OpenCL device. The CPU path has only ABM_CPU_RESIDENT. */
typedef enum abm_scheme {
    ABM_AUTO_SCHEME,  /* by the cost model if a usage is given; else copy-free where that is shared */
    ABM_COPIED,       /* device memory, with explicit copies both ways */
    ABM_CPU_RESIDENT, /* host memory, which kernels use directly */
    ABM_GPU_RESIDENT, /* device memory, which the host maps to write and to read */
    ABM_MIXED         /* device memory: a mapped write, and an explicit copy back */
} abm_scheme;

/* Bytes a second along each path between host memory, device memory and the two processors. */
typedef struct abm_bandwidth {
    double copy_to_device, copy_to_host;
    double cpu_read_host, cpu_write_host, gpu_read_host, gpu_write_host;
    double cpu_read_device, cpu_write_device, gpu_read_device, gpu_write_device;
} abm_bandwidth;

/* The text of a .cl file, by its name without a folder. */
typedef struct abm_source {
    const char *name, *text;
} abm_source;

typedef struct abm_desc {
    abm_u64 seed;
    /* "auto" (a GPU if one works, else the CPU path), "cpu", "opencl" (the best OpenCL device),
     * "opencl:N", or a list "opencl:0,opencl:1" to cut places over. Default: ABM_DEVICE, or "auto".
     * Under MPI the ranks of a node share out the list, or for "opencl" the node's devices. */
    const char *device;
    int threads;        /* default: the cores that the process may use */
    const char *vector; /* at most "base", "avx2" or "avx512". Default: ABM_VECTOR, or the widest */
    int fuse;           /* most steps to fuse; 1 for none. Default: ABM_FUSE, or as the cache suits */
    const char *kernel_path;   /* folders, separated as in PATH. Default: ABM_KERNEL_PATH */
    const abm_source *sources; /* ends with a NULL name, and must outlive the simulation */
    const abm_bandwidth *bandwidth; /* figures for the cost model, instead of a calibration */
    /* With ABM_MPI, points to the MPI_Comm to cut places over. Every rank must then make the same
     * calls with the same arguments, and each gets the same results. */
    const void *communicator;
    void *user; /* passed to the four callbacks */
    void (*on_error)(abm_status status, const char *message, void *user);
    void *(*allocate)(size_t size, void *user); /* both or neither; aligned as by malloc */
    void (*release)(void *memory, void *user);
    /* Replaces the pool: call task(context, i) for each i below count, and return when all ended. */
    void (*parallel_for)(void (*task)(void *context, int i), void *context, int count, void *user);
} abm_desc;

/* Opens a simulation. Even on failure *sim must be closed, and has the message. */
ABM_API abm_status abm_open(abm_sim **sim, const abm_desc *desc);

/* Frees the simulation and all its tables and buffers. NULL is harmless. */
ABM_API void abm_close(abm_sim *sim);

/* Starts afresh with a new seed. Frees all tables and buffers; keeps threads and built kernels. */
ABM_API abm_status abm_reset(abm_sim *sim, abm_u64 seed);

/* The latest failure, and its cause and cure. A later success clears neither; abm_reset does. */
ABM_API abm_status abm_error(const abm_sim *sim);
ABM_API const char *abm_message(const abm_sim *sim);

/* Waits until the devices have done all that was asked. Only timing needs this. */
ABM_API abm_status abm_finish(abm_sim *sim);

/* Seconds on a steady clock. */
ABM_API double abm_seconds(void);

typedef struct abm_device_info {
    char name[128], platform[64];
    char note[256];       /* why "auto" fell back to the CPU path, or "" */
    int index;            /* N of "opencl:N", or -1 for the CPU path */
    int is_gpu, units;    /* compute units, or threads */
    int shares_memory, has_doubles;
    int same_bits;        /* floats too keep the promise. abm_devices gives the driver's own word */
    int rank, ranks;      /* under MPI; else 0 and 1 */
    abm_u64 memory, local_memory; /* bytes */
} abm_device_info;

#define ABM_DRIVER_ADVICE \
    "install your graphics card's driver, or PoCL to run on the processor (Debian and Ubuntu: " \
    "pocl-opencl-icd). In a container, OCL_ICD_VENDORS must name a folder with the driver's .icd file"

/* Fills in up to `most` OpenCL devices, and gives how many there are. */
ABM_API int abm_devices(abm_device_info *devices, int most);

/* The device in use, or the first of a list. It lives as long as the simulation. */
ABM_API const abm_device_info *abm_device(const abm_sim *sim);

/* Totals since the simulation opened. The CPU path copies and maps nothing. */
typedef struct abm_counters {
    abm_u64 bytes_to_device, bytes_to_host, bytes_mapped;
    abm_u64 bytes_held;      /* in buffers and columns now */
    abm_u64 launches, builds;
    double kernel_seconds, transfer_seconds, build_seconds;
} abm_counters;

/* Waits for the devices first. */
ABM_API abm_counters abm_get_counters(abm_sim *sim);

/* -- Tables -- */

typedef struct abm_rows_desc {
    const char *name; /* default: the type's */
    abm_i64 count;    /* rows of zeros */
    abm_scheme scheme;
} abm_rows_desc;

typedef enum abm_neighbourhood { ABM_MOORE, ABM_VON_NEUMANN } abm_neighbourhood;

typedef struct abm_places_desc {
    const char *name;
    int size[3];      /* places along x, y and z; 0 for an axis that is not there */
    abm_edge edge[3];
    int reach;        /* the farthest that a place rule looks along an axis. Default 1 */
    abm_neighbourhood neighbourhood; /* for abm_neighbours, out to the reach */
    const int *offsets;              /* or list them: dx, dy, dz for each, within the reach */
    int offset_count;
    int capacity;     /* agents a place; 0 for any number */
    float low[3];     /* for agents in continuous space: where the grid starts */
    float spacing;    /* and the side of a place. Default 1 */
    abm_scheme scheme;
} abm_places_desc;

typedef enum abm_spread { ABM_AT_RANDOM, ABM_EVENLY } abm_spread;

typedef struct abm_agents_desc {
    const char *name;
    abm_i64 count;      /* agents with zeros, but for their positions */
    abm_spread spread;
    const abm_rule *init; /* then run on them; it may set positions, which hold at once */
    const void *params;   /* for `init` */
    abm_table *places;  /* the grid they are on. Or continuous space: */
    float low[3], size[3];
    abm_edge edge[3];   /* ABM_FIXED or ABM_WRAP */
    abm_i64 reserve;    /* up to this many, steps after the first allocate nothing on the CPU path */
    abm_scheme scheme;
} abm_agents_desc;

/* A table starts as zeros and lives until the simulation is reset or closed. */
ABM_API abm_table *abm_make_rows(abm_sim *sim, const abm_type *type, const abm_rows_desc *desc);
ABM_API abm_table *abm_make_places(abm_sim *sim, const abm_type *type, const abm_places_desc *desc);
ABM_API abm_table *abm_make_agents(abm_sim *sim, const abm_type *type, const abm_agents_desc *desc);

/* How many rows, places or agents it has. */
ABM_API abm_i64 abm_count(const abm_table *table);

/* Copies `count` values of a field to or from an ordinary array, starting at index `first`: places
 * in row-major order, agents in id order. An array field has all of one member's elements together.
 * Agents have the read-only abm_u64 field "id". On places, only abm_set and rules can move them. */
ABM_API abm_status abm_read(abm_table *table, const char *field, abm_i64 first, abm_i64 count,
                            void *values);
ABM_API abm_status abm_write(abm_table *table, const char *field, abm_i64 first, abm_i64 count,
                             const void *values);

/* Copies one whole struct, by key. Setting an agent moves it at once, or fails if there is no
 * room. These and the next three cost in proportion to the change, not to the table. */
ABM_API abm_status abm_get(abm_table *table, abm_u64 key, void *value);
ABM_API abm_status abm_set(abm_table *table, abm_u64 key, const void *value);

/* Appends structs as rows or agents, all or none. If `keys` is not NULL it receives their keys. */
ABM_API abm_status abm_insert(abm_table *table, const void *values, abm_i64 count, abm_u64 *keys);

/* Likewise for agents with ids of your own, which must rise, and be above every id used so far. */
ABM_API abm_status abm_insert_as(abm_table *agents, const void *values, abm_i64 count,
                                 const abm_u64 *ids);

/* Removes an agent at once. */
ABM_API abm_status abm_remove(abm_table *agents, abm_u64 id);

/* Whether the table has the key, without the failure that abm_get would leave. */
ABM_API int abm_contains(abm_table *table, abm_u64 key);

/* -- Running rules -- */

typedef struct abm_call {
    const void *params; /* for ABM_PARAMS */
    abm_i64 steps;      /* times to run the rule. Default 1. On places, many steps are fused */
    float radius;       /* for abm_near and pair rules */
    int nearest;        /* if not 0, they see only so many of the nearest; of equals, the first */
    abm_table *with[4]; /* chooses among tables of one type */
} abm_call;

/* Runs a rule on every member of a table. */
ABM_API abm_status abm_call_all(abm_table *table, const abm_rule *rule, const abm_call *call);

/* Brings a grid's halos up to date. Calls do this when they need to, so it is never required. */
ABM_API abm_status abm_exchange_boundary(abm_table *places);

typedef struct abm_changes {
    abm_i64 births, deaths;
} abm_changes;

/* Settles the requests of all agents. `changes` may be NULL. Newborns have the highest ids. */
ABM_API abm_status abm_manage_all(abm_sim *sim, abm_changes *changes);

/* -- Looking at the state, where it is -- */

typedef struct abm_summary {
    abm_i64 count, nonzero;
    double sum, min, max;     /* the sum is exact, then rounded once. Any NaN makes all three NaN */
    abm_i64 isum, imin, imax; /* of an integer field, exactly, modulo 2^64 */
} abm_summary;

/* Reduces a field. For a table with no members, all is 0. */
ABM_API abm_status abm_reduce(abm_table *table, const char *field, abm_summary *summary);

/* Counts the values from `low` to below `high` into equal bins, and leaves out the rest. */
ABM_API abm_status abm_histogram(abm_table *table, const char *field, double low, double high,
                                 int bins, abm_i64 *counts);

/* A hash of every field of every table, or 0 on failure. A grid of bits hashes as bytes do. */
ABM_API abm_u64 abm_hash(abm_sim *sim);

typedef struct abm_difference {
    int found;
    const char *table, *field; /* the field is "count" if the tables differ in length */
    abm_i64 index;
    double a, b;
} abm_difference;

/* Finds the first value that differs between two simulations with the same tables. */
ABM_API abm_status abm_compare(abm_sim *a, abm_sim *b, abm_difference *difference);

/* -- Algorithms on rows. They take any length, and are stable: all methods give one order -- */

typedef enum abm_sort_method { ABM_RADIX_SORT, ABM_BITONIC_SORT, ABM_ODD_EVEN_SORT } abm_sort_method;

/* Sorts whole rows by a field. Odd-even sort takes as many passes as the farthest row must move. */
ABM_API abm_status abm_sort(abm_table *rows, const char *field, abm_sort_method method);

/* Sorts within each consecutive group of `group` rows. */
ABM_API abm_status abm_sort_groups(abm_table *rows, const char *field, abm_i64 group);

/* Merges the sorted runs that start at `first` and `middle` and end before `end`. It works on the
 * host, in place, with constant extra memory, over a mapping of just those rows. */
ABM_API abm_status abm_merge(abm_table *rows, const char *field, abm_i64 first, abm_i64 middle,
                             abm_i64 end);

/* Merges sorted groups into one order, mapping only the stretches that are out of order. If
 * `merged` is not NULL it receives how many boundaries between groups had rows to cross them. */
ABM_API abm_status abm_merge_groups(abm_table *rows, const char *field, abm_i64 group,
                                    abm_i64 *merged);

/* Sets the integer field `to` to the sum of `from` over all earlier rows. They may be one field. */
ABM_API abm_status abm_scan(abm_table *rows, const char *from, const char *to);

/* Keeps the rows whose field is not zero. */
ABM_API abm_status abm_compact(abm_table *rows, const char *field);

/* -- Buffers -- */

typedef enum abm_access { ABM_READ_WRITE, ABM_READ_ONLY, ABM_WRITE_ONLY } abm_access;

/* Bytes that the host sends, that kernels read and write, and that the host fetches. */
typedef struct abm_usage {
    double sent, read, written, fetched;
} abm_usage;

typedef struct abm_buffer_desc {
    const char *name;  /* by which ABM_INPUT and ABM_OUTPUT find it */
    size_t size;       /* bytes; may be 0 */
    const void *data;  /* the first contents. Default: zeros */
    abm_scheme scheme;
    abm_access access; /* by kernels: a hint with which the driver picks the fast bus */
    abm_usage usage;   /* for ABM_AUTO_SCHEME, which then calibrates if it has no figures */
} abm_buffer_desc;

ABM_API abm_buffer *abm_make_buffer(abm_sim *sim, const abm_buffer_desc *desc);

/* Frees a buffer early. NULL is harmless. */
ABM_API void abm_free_buffer(abm_buffer *buffer);

/* The scheme in use. A device whose memory the host cannot map gets ABM_COPIED instead of
 * ABM_GPU_RESIDENT or ABM_MIXED. */
ABM_API abm_scheme abm_buffer_scheme(const abm_buffer *buffer);

/* Shows the host a range of bytes, until abm_unmap. With ABM_WRITE_ONLY, write all of it. A buffer
 * has one mapping at a time, and a call that needs it meanwhile is refused. */
ABM_API void *abm_map(abm_buffer *buffer, abm_access access, size_t offset, size_t size);
ABM_API abm_status abm_unmap(abm_buffer *buffer);

/* Measures the device's bandwidths, in well under a second, and keeps them for the cost model. */
ABM_API abm_status abm_calibrate(abm_sim *sim, abm_bandwidth *bandwidth);

/* The seconds that a usage takes under a scheme. For ABM_AUTO_SCHEME, under the best. */
ABM_API double abm_predict(const abm_bandwidth *bandwidth, abm_scheme scheme, abm_usage usage);

/* -- The way down -- */

/* A field's column of rows or agents, or its second buffer, which abm_swap then exchanges with the
 * first for every field that has one. Element e of an array field starts at e * abm_stride. The
 * table owns the buffer, and a call that changes the table may replace it. */
ABM_API abm_buffer *abm_column(abm_table *table, const char *field);
ABM_API abm_buffer *abm_next_column(abm_table *rows, const char *field);
ABM_API abm_status abm_swap(abm_table *rows);
ABM_API abm_i64 abm_stride(const abm_table *table);

/* Runs an ABM_TASK for each number below `count`, on the threads, and waits. */
ABM_API abm_status abm_run_tasks(abm_sim *sim, const abm_task *task, abm_i64 count, const void *arg);

/* One of: a buffer; the columns of rows or agents, for ABM_IN(FIELDS); their second buffers, for
 * ABM_OUT(FIELDS); a value and its size; or a size alone, for local memory. */
typedef struct abm_arg {
    abm_buffer *buffer;
    abm_table *in, *out;
    const void *value;
    size_t size;
} abm_arg;

typedef struct abm_kernel {
    const char *file;   /* a .cl file, which may use the vocabulary and kernels/abm_group.cl */
    const char *source; /* or its text */
    const char *name;
    abm_i64 items;      /* work-items, rounded up to whole groups. With 0 it is only built */
    int group;          /* work-items a group. Default: up to 256 */
    abm_arg args[16];
} abm_kernel;

/* Queues a hand-written OpenCL kernel. */
ABM_API abm_status abm_launch(abm_sim *sim, const abm_kernel *kernel);

/* The cl_device_id, cl_context and cl_command_queue, and a buffer's cl_mem; NULL on the CPU path. */
typedef struct abm_native {
    void *device, *context, *queue;
} abm_native;
ABM_API abm_native abm_native_device(const abm_sim *sim);
ABM_API void *abm_native_buffer(const abm_buffer *buffer);

/* -- Checkpoints. Section [11] has the format -- */

/* Something of yours to keep with the state: parameters, a step count, or text as ABM_U8. */
typedef struct abm_value {
    const char *name;
    abm_scalar scalar;
    abm_i64 count;
    void *data;
} abm_value;

/* Saves every table, the ids, the seed, each rule's step and your values, but not buffers. Requests
 * must have been managed. The file is replaced whole or not at all. Paths are UTF-8. */
ABM_API abm_status abm_save(abm_sim *sim, const char *path, const abm_value *values, int count);

/* Reads your values, to make the tables from. Each `count` gives the room, and receives the saved
 * count, or -1 if there is no such value. With NULL data only the count is read. */
ABM_API abm_status abm_peek(abm_sim *sim, const char *path, abm_value *values, int count);

/* Loads into tables made as they were, in the same order, with any number of rows or agents. */
ABM_API abm_status abm_load(abm_sim *sim, const char *path);

#ifdef __cplusplus
}
#endif
#endif /* ABM_H */

