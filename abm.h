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
   field, so a field that a rule neither reads nor writes costs nothing, except that a pair rule
   first copies every field into cell order. A table is one of:

     places   A grid in 1, 2 or 3 dimensions.                     abm_make_places  ABM_PLACE_RULE
     agents   Things with ids that move, breed and die.           abm_make_agents  ABM_AGENT_RULE
     rows     A plain list that can be sorted.                    abm_make_rows    ABM_ROW_RULE

   An agent's position is its fields x, y and z, as many as its world has axes: ints on places, and
   floats in continuous space, which may lie over a grid. Agents need not have a position.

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
     ABM_WRITES_NOTHING         No field is stored: the rule only makes requests or gives results.
     ABM_INPUT(name, T)         `name` is a read-only array: the buffer of that name. For one
                                argument each, read name[abm_index(here)].
     ABM_OUTPUT(name, T)        `*name` is my result, at abm_index(here) in the buffer of that name.
     ABM_GRID(name, T)          A grid around me: T_at(name, dx, dy), T_at3(name, dx, dy, dz).
                                For a place rule it must have the size of the rule's own grid.
     ABM_TABLE(name, T)         Any table, by key: T_get(name, key), abm_has(name, key). A key is a
                                row's number, an agent's id or a place's row-major index. The list
                                abm_all(name) has them all.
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

   A rule may call these, and functions of its own:

     me       abm_id, abm_index, abm_step; abm_x, abm_y, abm_z. Each takes `here`.
     grids    T_at(grid, dx, dy), abm_place(grid, dx, dy) for its key, abm_size(grid, axis).
              Beyond a fixed edge are zeros. A place rule looks no farther than the grid's reach.
     tables   T_get(name, key), abm_has(name, key), abm_total(name)
     lists    abm_neighbours, abm_near, abm_on, abm_group, abm_all; abm_length(list), and
              abm_pick(list, draw), the key of a random member or ABM_NOBODY
     draws    abm_uniform, abm_normal, abm_exponential and abm_random take (here, draw);
              abm_below also takes n, abm_poisson a mean, and abm_binomial n and p
     floats   abm_min, abm_max, abm_clamp, abm_abs, abm_floor, abm_sqrt, abm_sin, abm_cos,
              abm_atan2, abm_exp, abm_log, abm_pow, ABM_PI
     ints     abm_imin, abm_imax, abm_iabs, abm_popcount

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
   ABM_TABLE, and so does a birth rule. Both get the calling rule's params.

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

   The environment sets defaults: ABM_DEVICE, ABM_THREADS, ABM_VECTOR, ABM_FUSE and ABM_KERNEL_PATH
   (see abm_desc). OpenCL needs the model's .cl file and kernels/abm_*.cl. They are sought in
   abm_desc.sources, the kernel path, the program's folder, its kernels, ../kernels and
   ../share/abm/kernels, ABM_KERNEL_DIR, and last where the compiler found the model and abm.h.
   The driver gets only the file that holds a rule, with each line `#include "NAME.cl"` spliced in.
   ABM_DUMP names a folder in which to save what it gets, and ABM_OPENCL_LIBRARY another loader.

PITFALLS

   - Try a new model with -DABM_CHECKED. Without it, a read beyond the reach gives garbage.
   - A failed call prints nothing. Check abm_error at the end, or set abm_desc.on_error.
   - abm_call.steps = 0 means once, and abm_manage_all is not called between steps.
   - Write 0.5f. With 0.5 the sum is done in doubles: slowly, and not on every device.
   - Use abm_sin, abm_iabs and their kin. libm's differ between devices and stop vectorising.
   - rand(), globals, recursion and C's headers do not exist on a device. Use draws and params,
     and for a constant table `ABM_CONSTANT int dx[4] = {1, 0, -1, 0};`.
   - `long`, `char`, `bool` and `size_t` differ between targets. Use abm_i64, abm_u8 and so on.
   - OpenCL reserves half, local, global, kernel, constant and private. A type or a helper also
     cannot have the name of one of its functions, such as distance, length, step, mix or rotate.
   - Rebuild after editing a .cl file. A changed type is caught; a changed body only by abm_compare.
   - Two draws with one draw number are the same number.
   - T_get(here, key) may see a half-done step. To read your own table by key, use ABM_TABLE.
   - On places nothing moves, and anywhere nothing is born or dies, until abm_manage_all.
   - Helper functions are `static inline`, between ABM_BEGIN and ABM_END. One that takes an input
     array declares it `ABM_GLOBAL const T *`.
   - gcc gives a pair rule only 16-byte vectors if it uses an 8-bit field. Use an int there.
   - gcc vectorises a stencil wider than 5x5 only with ABM_UNROLL before its outer loop. An unroll
     pragma of your own does not build on every device.
   - An index that varies, as in sum->votes[other.party]++, can slow a pair rule tenfold. Loop over
     the array instead: sum->votes[k] += other.party == k.
   - To see whether a rule vectorised, build with -fopt-info-vec (gcc) or -Rpass=loop-vectorize.
   - To debug, call printf in a rule, or build with -O0 -g, set ABM_THREADS=1 and break on its line.

LIMITS

   2^30 places an axis; 2^31 places in a grid that has agents or is read by key; 2^31 - 2^16 rows or
   agents a table, and as many agents contending at once; a reach of 64; 4,096 elements an array
   field; 64 nearest neighbours; 2^20 cells an axis, beyond which cells grow; 8 devices; 1,024
   threads; names of 63 bytes. Memory beyond the machine's or the device's is refused at once.
   Agents and rows live on one device and rank. A rule on a grid that is cut over several takes
   only ABM_PARAMS, ABM_INPUT, ABM_GRID, ABM_WRITES, ABM_HISTORY and ABM_ALONE. Between two calls of
   abm_manage_all, a kind of agent uses one ABM_CLAIMS and one birth rule.

SECTIONS

   [1] rule vocabulary   [api] the host's functions   [2] status and memory   [3] threads, ranks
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
 * ABM_VECTORISE before a loop promises that its iterations are independent. ABM_UNROLL before a
 * loop of up to 32 fixed turns unrolls it, where the compiler would not by itself. */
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
/* For what a loop calls: if clang trims a function's parameters, it forgets ABM_VECTORISE. */
#define ABM__WHOLE __attribute__((used))
#define ABM__LANE_LOOP ABM__PRAGMA(clang loop vectorize(assume_safety) vectorize_width(16))
#define ABM__AVX512 \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi2,popcnt"), min_vector_width(512)))
/* Without debug lines this warning has no location, so it cannot be silenced just in the model. */
#pragma clang diagnostic ignored "-Wpass-failed"
#elif defined(__GNUC__) && !defined(__TINYC__)
#ifdef __OPTIMIZE__
/* gcc 12's straight-line vectoriser drops the rounding of a pair of doubles to floats and back. */
#define ABM__OPTIMIZE(...) \
    ABM__PRAGMA(GCC optimize(__VA_ARGS__, "fp-contract=off", "no-trapping-math", \
                             "no-thread-jumps", "no-split-loops", "no-loop-unroll-and-jam", \
                             "no-split-paths", "no-tree-slp-vectorize"))
#define ABM__OPTIONS ABM__OPTIMIZE("O3")
#else
#define ABM__OPTIONS ABM__PRAGMA(GCC optimize("fp-contract=off"))
#endif
#define ABM_BEGIN ABM__PRAGMA(GCC push_options) ABM__OPTIONS
#define ABM_END ABM__PRAGMA(GCC pop_options)
#define ABM_VECTORISE ABM__PRAGMA(GCC ivdep)
#define ABM_UNROLL ABM__PRAGMA(GCC unroll 32)
#define ABM__LANE_LOOP ABM__PRAGMA(GCC ivdep)
#define ABM__ROLLED \
    ABM__PRAGMA(GCC unroll 1) /* halves the time that a pair rule takes to compile */
#define ABM__AVX512 \
    __attribute__(( \
        target("avx512f,avx512bw,avx512dq,avx512vl,bmi2,popcnt,prefer-vector-width=512")))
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
#ifndef ABM_UNROLL
#define ABM_UNROLL
#endif
#ifndef ABM__WHOLE
#define ABM__WHOLE
#endif
#ifndef ABM__ROLLED
#define ABM__ROLLED
#endif

#if defined(__clang__) || (defined(__GNUC__) && !defined(__TINYC__))
#define ABM__GNU 1
#define ABM__UNUSED __attribute__((unused))
#define ABM__FLAT __attribute__((flatten))
#define ABM__ALIGNED __attribute__((aligned(64)))
#define ABM__PREFETCH(address) __builtin_prefetch(address, 1)
#else
#define ABM__UNUSED
#define ABM__FLAT
#define ABM__ALIGNED
#define ABM__PREFETCH(address) (void)(address)
#endif

/* One copy of a loop for each instruction set. The first is SSE2 on x86-64 and NEON on aarch64.
 * MinGW's gcc cannot align the stack for wider vectors, so it gets only the first. */
typedef struct abm__job abm__job;
typedef void (*abm__loop)(const void *job, const void *frame);
#define ABM__CLONE(target, clone, loop, vector) \
    target ABM__FLAT static void clone(const void *job, const void *frame) { \
        loop(job, frame, vector); \
    }
#if defined(ABM__GNU) && defined(__x86_64__) && defined(__OPTIMIZE__) && \
    (defined(__clang__) || !defined(_WIN32))
#define ABM__WIDE 1
#define ABM__AVX2 __attribute__((target("avx2,bmi2,popcnt")))
#define ABM__CLONES(name) \
    ABM__CLONE(, name##__base, name##__loop, 0) \
    ABM__CLONE(ABM__AVX2, name##__avx2, name##__loop, 1) \
    ABM__CLONE(ABM__AVX512, name##__avx512, name##__loop, 2)
#define ABM__LOOPS(name) \
    { name##__base, name##__avx2, name##__avx512 }
#else
#define ABM__CLONES(name) ABM__CLONE(, name##__base, name##__loop, 0)
#define ABM__LOOPS(name) \
    { name##__base, name##__base, name##__base }
#endif
#define ABM__OPEN_CLONE(name, job, frame) \
    static inline void name##__loop(const void *job, const void *frame, int any_vector ABM__UNUSED)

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
#define ABM_CONSTANT ABM__UNUSED static const /* for a constant or a table outside any function */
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
ABM__FN int abm_iabs(int x) { return x < 0 ? -x : x; }
ABM__FN float abm_abs(float x) { return abm__bits_float(abm__float_bits(x) & 0x7fffffffu); }

ABM__FN float abm_floor(float x) {
    float size = (float)(int)(abm__float_bits(abm_abs(x) + 8388608.0f) - 0x4b000000u);
    float whole = abm__flip(size, abm__float_bits(x)); /* gcc will not vectorise (float)(int)x */
    return abm_abs(x) < 8388608.0f ? whole - (whole > x ? 1.0f : 0.0f) : x;
}

/* The number of set bits. */
ABM__FN int abm_popcount(abm_u64 x) {
    x -= x >> 1 & 0x5555555555555555u;
    x = (x & 0x3333333333333333u) + (x >> 2 & 0x3333333333333333u);
    return (int)(((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

/* Correctly rounded. */
ABM__FN float abm_sqrt(float x) { return abm__root(x); }

/* Adding 1.5 * 2^23 rounds to a whole number, which the low bits of the sum then hold. To subtract
 * it again would round nothing under fast maths, or on x87. */
ABM__FN float abm__rounder(void) { return 12582912.0f; }
ABM__FN float abm__rounded(float sum) { return (float)(int)(abm__float_bits(sum) - 0x4b400000u); }

ABM__FN float abm__sine(float x, abm_u32 quarter_turns) {
    float shifted = x * 0.636619772f + abm__rounder(), k = abm__rounded(shifted);
    abm_u32 quadrant = abm__float_bits(shifted) + quarter_turns;
    /* pi/2 in three parts, the first two so short that k times them is exact. */
    float r = abm_clamp(x - k * 1.5703125f - k * 4.83751297e-4f - k * 7.54979013e-8f, -1, 1);
    float q = r * r + (x - x); /* NaN for an infinite x */
    float s = r + r * q * (-0.166666667f + q * (8.33333333e-3f + q * (-1.98412698e-4f +
              q * 2.75573192e-6f)));
    float c = 1 + q * (-0.5f + q * (4.16666667e-2f + q * (-1.38888889e-3f + q * (2.48015873e-5f -
              q * 2.75573192e-7f))));
    return abm__flip(quadrant & 1 ? c : s, quadrant << 30);
}

/* Within 1.2e-7 of the true value for |x| <= 8192. Within 1e-7 |x| up to 6e6, and noise beyond. */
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
    float shifted = x * 1.44269504f + abm__rounder(), k = abm__rounded(shifted);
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
    float r = high * power - abm__rounded(shifted) + (finite - high) * power + rest;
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
       ABM__NAN, ABM__UNLISTED, ABM__OWN_KEY, ABM__WRONG_TYPE, ABM__WRONG_VIEW };

/* A table's geometry, laid out alike on the host and the device. A slot is an index into columns.
 */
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
    int is_here;      /* the rule's own table, which may be half-way through the step */
    abm_u32 tag;      /* of the table's type, for checked mode */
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

/* Tells types apart by their size and their name's length and ends, which a device can also see. */
ABM__FN abm_u32 abm__tag(size_t size, size_t length, int first, int last) {
    return (((abm_u32)size * 64 + (abm_u32)length) * 256 + (abm_u8)first) * 256 + (abm_u8)last;
}

ABM__FN int abm__holds_type(abm_view view, abm_u32 tag) {
    return abm__check(view, view.source->shape.tag == tag, ABM__WRONG_TYPE, 0);
}

ABM__FN int abm__is_grid_of(abm_view view, abm_u32 tag) {
    return abm__holds_type(view, tag) &&
           abm__check(view, view.source->shape.role == ABM__PLACE, ABM__WRONG_VIEW, 0);
}

/* Whether the view's clause has given it an array that a function needs. */
ABM__FN int abm__offers(abm_view view, int extra) {
    return abm__check(view, view.source->extra[extra] != 0, ABM__WRONG_VIEW, 0);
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
    return abm__check(here, index >= 0 && index < bound, ABM__BAD_INDEX, (abm_u64)index) ? index
                                                                                         : 0;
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

ABM__WHOLE ABM__FN abm__self abm__row_self(const abm__source *own, const abm__frame *frame,
                                           abm__point at, abm_i64 slot, int agent) {
    at.role = agent ? at.role : ABM__ROW;
    return abm__self_in(frame, at, slot,
                        agent ? abm__u64s(own->extra[ABM__IDS])[slot] : (abm_u64)slot);
}

/* A slab also computes ghost layers, which on a wrapped axis stand for the far side. */
ABM__FN int abm__unslab(int local_at, int first, int size) {
    int at = local_at + first;
    return at + (size & -(at < 0)) - (size & -(at >= size)); /* a branch would stop vectorising */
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
    const abm__shape *shape = &view.source->shape;
    abm_i64 slot = abm__find(shape, view.source->extra[ABM__IDS], key);
    abm__check(view, !shape->is_here, ABM__OWN_KEY, key);
    abm__check(view, slot != shape->nowhere || key == ABM_NOBODY, ABM__UNKNOWN_KEY, key);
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
    if (!abm__offers(claims, ABM__CLAIMED)) return;
    if (ABM__CHECKED) abm__slot_of(claims, key);
    abm__u64s(claims.source->extra[ABM__CLAIMED])[claims.self.slot] = key;
    abm__request(claims, ABM__CLAIM);
}

/* Integer totals do not depend on who comes first. Two words, as 64-bit atomics are optional. */
ABM__FN void abm__add(abm_view adds, abm_u64 key, abm_i64 whole, float fraction) {
    if (!abm__offers(adds, ABM__TOTALS)) return;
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
    return abm_sqrt(-2 * abm_log(abm__open_unit(bits))) *
           abm_cos(2 * ABM_PI * abm__unit(bits << 32));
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

/* Half of the world along each axis, and its period, which is 0 where it does not wrap. */
typedef struct abm__torus { float half_way[3], period[3]; } abm__torus;

ABM__FN abm__torus abm__torus_of(const abm__shape *shape) {
    float x = shape->extent[0], y = shape->extent[1], z = shape->extent[2];
    abm__torus torus = {{0.5f * x, 0.5f * y, 0.5f * z},
                        {shape->edge[0] == ABM_WRAP ? x : 0, shape->edge[1] == ABM_WRAP ? y : 0,
                         shape->edge[2] == ABM_WRAP ? z : 0}};
    return torus;
}

ABM__FN float abm__shortest(abm__torus torus, int axis, float d, int wraps) {
    float half_way = torus.half_way[axis], period = torus.period[axis];
    return !wraps ? d : d - (d > half_way ? period : d < -half_way ? -period : 0);
}

ABM__FN abm_pair abm__pair(abm__torus torus, abm__point me, abm__point other, int wraps) {
    abm_pair pair = {0, abm__shortest(torus, 0, other.fx - me.fx, wraps), 0, 0, 0};
    pair.d2 = pair.dx * pair.dx;
    if (me.dims > 1) pair.dy = abm__shortest(torus, 1, other.fy - me.fy, wraps);
    if (me.dims > 1) pair.d2 += pair.dy * pair.dy;
    if (me.dims > 2) pair.dz = abm__shortest(torus, 2, other.fz - me.fz, wraps);
    if (me.dims > 2) pair.d2 += pair.dz * pair.dz;
    return pair;
}

/* A pair is within the radius if abm__apart is at most abm__sight. */
ABM__FN float abm__apart(int role, abm_pair pair) {
    if (role == ABM__FLOATER) return pair.d2;
    return abm_max(abm_max(abm_abs(pair.dx), abm_abs(pair.dy)), abm_abs(pair.dz));
}

ABM__FN float abm__sight(const abm__shape *shape, int role) {
    return role == ABM__FLOATER ? shape->radius * shape->radius : shape->radius;
}

ABM__FN int abm__in_radius(const abm__shape *shape, int role, abm_pair pair) {
    return abm__apart(role, pair) <= abm__sight(shape, role);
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

/* The cells to search along an axis, in rising order: `head` from 0, then the rest from `from`.
 * `wraps` tells which of the two may be nearer by way of the edge. */
enum { ABM__HEAD_WRAPS = 1, ABM__REST_WRAPS = 2 };
typedef struct abm__span { int head, from, count, wraps; } abm__span;
typedef struct abm__box { abm__span x, y, z; } abm__box;
typedef struct abm__run { abm_u32 begin, end; int wraps; } abm__run;

ABM__FN abm__span abm__span_of(const abm__shape *shape, int axis, float least, float most) {
    int cells = shape->cells[axis], low = abm__cell(shape, axis, least - shape->margin);
    int high = abm__cell(shape, axis, most + shape->margin) + 1;
    abm__span span = {0, abm_imin(abm_imax(low, 0), cells - 1), 0, 0};
    span.count = abm_imax(abm_imin(high, cells) - span.from, 1);
    if (shape->edge[axis] != ABM_WRAP) return span;
    span.wraps = low < 0 ? ABM__REST_WRAPS : high > cells ? ABM__HEAD_WRAPS : 0;
    if (high - low > cells / 2 || low >= cells || high <= 0)
        span.wraps = ABM__HEAD_WRAPS | ABM__REST_WRAPS;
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

ABM__FN int abm__span_wraps(abm__span span, int is_head) {
    return span.wraps & (is_head ? ABM__HEAD_WRAPS : ABM__REST_WRAPS);
}

/* Where the first member whose key is not below `key` stands in the index. */
ABM__FN abm_u32 abm__rank_of(const abm__source *source, abm_u64 key) {
    ABM_GLOBAL abm_u32 *start =
        abm__u32s(source->extra[ABM__STARTS]) + (key >> source->shape.shift);
    if (source->shape.shift == 0) return start[0];
    return (abm_u32)abm__lower_bound(source->extra[ABM__KEYS], start[0], start[1], key);
}

ABM__FN int abm__runs_in(abm__box box) { return (box.x.head ? 2 : 1) * box.y.count * box.z.count; }

/* A row of cells is one run of the index, or two where it wraps. */
ABM__FN abm__run abm__run_in(const abm__source *source, abm__box box, int k) {
    int row = box.x.head ? k >> 1 : k, is_head = box.x.head && !(k & 1);
    int layer = box.z.count > 1 ? row / box.y.count : 0;
    row -= layer * box.y.count;
    int y = abm__span_cell(box.y, row), z = abm__span_cell(box.z, layer);
    abm_i64 key = source->shape.cells[0] * (y + (abm_i64)source->shape.cells[1] * z);
    key += is_head ? 0 : box.x.from;
    abm_i64 end = key + (is_head ? box.x.head : box.x.count - box.x.head);
    abm__run run = {abm__rank_of(source, (abm_u64)key), abm__rank_of(source, (abm_u64)end),
                    abm__span_wraps(box.x, is_head) | abm__span_wraps(box.y, row < box.y.head) |
                        abm__span_wraps(box.z, layer < box.z.head)};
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
    int kind, next_run, inside, is_whole;
} abm_list;

ABM__FN abm_list abm__list(abm_view view, int kind) {
    abm__span none = {0, 0, 0, 0};
    abm_list list = {0, 0, 0, 0, 0, view, 0, {none, none, none}, {0, 0, 0}, {0, 0},
                     kind, 0, 0, 0};
    return list;
}

ABM__FN abm_list abm__members(abm_view view, abm_u64 key) {
    const abm__shape *shape = &view.source->shape;
    abm_list list = abm__list(view, ABM__MEMBERS);
    if (!abm__offers(view, ABM__STARTS) || key > shape->span) return list;
    list.run.begin = abm__rank_of(view.source, key);
    list.run.end = key == shape->span ? (abm_u32)shape->count : abm__rank_of(view.source, key + 1);
    return list;
}

/* Every member of a clause's table, myself included, in the order of abm_read. */
ABM__FN abm_list abm_all(abm_view view) {
    abm_list list = abm__list(view, ABM__MEMBERS);
    if (abm__check(view, !view.source->shape.is_here, ABM__OWN_KEY, 0))
        list.run.end = (abm_u32)view.source->shape.count;
    list.is_whole = 1;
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
    if (!abm__offers(agents, ABM__STARTS)) return abm__list(agents, ABM__MEMBERS);
    abm_list list = abm__list(agents, ABM__NEARBY);
    list.box = abm__box_of(&agents.source->shape, agents.self.at, agents.self.at);
    list.limit = abm__limit_of(agents.source, agents.self.slot);
    return list;
}

/* The places in the grid's neighbourhood of mine: none twice, never mine, none beyond an edge that
 * does not wrap. `grid` is `here` in a place rule, or comes from ABM_GRID. */
ABM__FN abm_list abm_neighbours(abm_view grid) {
    abm_list list = abm__list(grid, ABM__ADJACENT);
    if (abm__check(grid, grid.source->shape.role == ABM__PLACE, ABM__WRONG_VIEW, 0))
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
    abm_u32 rank = list->run.begin++;
    if (list->is_whole && source->shape.role == ABM__PLACE) {
        list->id = rank, list->slot = abm__find(&source->shape, source->extra[ABM__IDS], rank);
        return 1;
    }
    list->slot = list->is_whole ? rank : abm__u32s(source->extra[ABM__ORDER])[rank];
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
        abm_pair pair = abm__pair(abm__torus_of(&source->shape), me, other, 1);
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

/* How many members a list has. For abm_all, abm_on and abm_group this takes constant time. */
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
    for (abm_list name##_at = list; \
         !name##_at.inside && (!ABM__CHECKED || abm__holds_type(name##_at.view, T##__tag())) && \
         (name##_at.inside = abm__next(&name##_at));) \
        for (T name = T##__load(name##_at.view.source, name##_at.slot); name##_at.inside; \
             name##_at.inside = 0, (void)name)

typedef enum abm_scalar {
    ABM_I8,
    ABM_I16,
    ABM_I32,
    ABM_I64,
    ABM_U8,
    ABM_U16,
    ABM_U32,
    ABM_U64,
    ABM_F32,
    ABM_F64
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

// clang-format off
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
#define ABM__EXPECT_STORE(T, f) ABM__PREFETCH(ABM__COLUMN(T, to->column) + slot), k++;
#define ABM__EXPECT_STORE_ARRAY(T, f, n) k++;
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
/* By pointer: x86 passes two floats of a struct as a vector, and clang then vectorises no loop. */
#define ABM__FROM_LANE(T, f) value->f = lanes->f[lane];
#define ABM__FROM_LANE_ARRAY(T, f, n) \
    for (int e = 0; e < (n); e++) value->f[e] = lanes->f[e][lane];
#define ABM__PICK_INTO(T, to, window) \
    if (vector && sizeof(T) == 4) abm__permute(to, window, at, vector); \
    else ABM__ROLLED for (int lane = 0; lane < ABM__LANES; lane++) \
        (to)[lane] = (window)[at[lane] & (ABM__WINDOW - 1)];
/* gcc drops the picks that a rule never reads. clang does not, so it gets only the cheap ones. */
#ifdef __clang__
#define ABM__PICKS(T) (vector > 0 && sizeof(T) == 4)
#else
#define ABM__PICKS(T) 1
#endif
#define ABM__PLANE(T, e) (ABM__COLUMN(T, source->column) + (e) * source->shape.stride)
#define ABM__PICK(T, f) \
    if (ABM__PICKS(T)) { ABM__PICK_INTO(T, lanes->f, ABM__PLANE(T, 0) + first) } \
    k++;
#define ABM__PICK_ARRAY(T, f, n) \
    for (int e = 0; ABM__PICKS(T) && e < (n); e++) { \
        ABM__PICK_INTO(T, lanes->f[e], ABM__PLANE(T, e) + first) \
    } \
    k++;
#define ABM__PICKED(T, f) value->f = ABM__PICKS(T) ? lanes->f[lane] : ABM__PLANE(T, 0)[slot], k++;
#define ABM__PICKED_ARRAY(T, f, n) \
    for (int e = 0; e < (n); e++) \
        value->f[e] = ABM__PICKS(T) ? lanes->f[e][lane] : ABM__PLANE(T, e)[slot]; \
    k++;
#define ABM__TO_LANE(T, f) lanes->f[lane] = value->f;
#define ABM__TO_LANE_ARRAY(T, f, n) \
    for (int e = 0; e < (n); e++) lanes->f[e][lane] = value->f[e];

/* Macros say `struct T` wherever one of their variables could hide a type of the same name. */
#define ABM_TYPE(T, FIELDS) \
    typedef struct T { FIELDS(ABM__MEMBER) } T; \
    typedef struct T##__lanes { FIELDS(ABM__LANE) } T##__lanes; \
    ABM__WHOLE ABM__FN T T##__load(const abm__source *source, abm_i64 slot) { \
        struct T value; \
        int k = 0; \
        FIELDS(ABM__LOAD) return value; \
    } \
    ABM__WHOLE ABM__FN void T##__store(const abm__source *to, abm_i64 slot, \
                                       const struct T *me, abm_u32 mask) { \
        int k = 0; \
        FIELDS(ABM__STORE) \
    } \
    ABM__FN void T##__audit(abm_view here, const struct T *me, const struct T *old, \
                            abm_u32 mask) { \
        int k = 0; \
        FIELDS(ABM__AUDIT) \
    } \
    ABM__FN abm__point T##__where(const T *me ABM__UNUSED) { \
        abm__point at = {0, 0, 0, 0, ABM__FLOATER, 0, 0, 0}; \
        FIELDS(ABM__WHERE) return at; \
    } \
    ABM__FN abm_u32 T##__bit(size_t offset) { \
        typedef struct T abm__struct; \
        abm_u32 bit = 0, k = 0; \
        FIELDS(ABM__BIT) return bit; \
    } \
    ABM__FN void T##__from_lane(T *value, const T##__lanes *lanes, int lane) { \
        FIELDS(ABM__FROM_LANE) \
    } \
    ABM__FN void T##__expect_store(const abm__source *to ABM__UNUSED, abm_i64 slot ABM__UNUSED) { \
        int k ABM__UNUSED = 0; \
        FIELDS(ABM__EXPECT_STORE) \
    } \
    ABM__FN void T##__to_lane(T##__lanes *lanes, int lane, const struct T *value) { \
        FIELDS(ABM__TO_LANE) \
    } \
    ABM__FN void T##__pick(T##__lanes *lanes, const abm__source *source, int first, \
                           const int *at, int vector) { \
        int k = 0; \
        FIELDS(ABM__PICK) \
    } \
    ABM__WHOLE ABM__FN void T##__picked(T *value, const T##__lanes *lanes, int lane, \
                                        const abm__source *source, int slot, \
                                        int vector ABM__UNUSED) { \
        int k = 0; \
        FIELDS(ABM__PICKED) \
    } \
    ABM__FN abm_u32 T##__tag(void) { \
        return abm__tag(sizeof(T), sizeof #T - 1, #T[0], #T[sizeof #T - 2]); \
    } \
    ABM__FN T T##__none(void) { \
        T value; \
        memset(&value, 0, sizeof value); \
        return value; \
    } \
    ABM__FN T T##_at3(abm_view grid, int dx, int dy, int dz) { \
        if (ABM__CHECKED && !abm__is_grid_of(grid, T##__tag())) return T##__none(); \
        return T##__load(grid.source, abm__slot_at(grid, dx, dy, dz)); \
    } \
    ABM__FN T T##_at(abm_view grid, int dx, int dy) { return T##_at3(grid, dx, dy, 0); } \
    ABM__FN T T##_get(abm_view view, abm_u64 key) { \
        if (ABM__CHECKED && !abm__holds_type(view, T##__tag())) return T##__none(); \
        return T##__load(view.source, abm__slot_of(view, key)); \
    } \
    ABM__FN int T##__describe(abm__field *fields) { \
        typedef struct T abm__struct; \
        int k = 0; \
        FIELDS(ABM__DESCRIBE) return k; \
    } \
    ABM__UNUSED static const abm_type T##_type = {#T, sizeof(T), T##__describe};

enum { ABM__ROW_RULE, ABM__PLACE_RULE, ABM__AGENT_RULE, ABM__PAIR_RULE };

/* The kinds of clause. Those from ABM__GRID to ABM__CLAIMS give a view of a table. */
enum {
    ABM__END, ABM__GRID, ABM__TABLE, ABM__NEAR, ABM__GROUP, ABM__ADDS, ABM__CLAIMS, ABM__SUMS,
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
#define ABM_WRITES_NOTHING (STILL, , , (ABM__WRITES, "", NULL, "", "", NULL, 0))
#define ABM_HISTORY(field) (MASK, field, history, (ABM__HISTORY, "", NULL, #field, "", NULL, 0))
#define ABM_GRID(name, T) ABM__VIEW_CLAUSE(ABM__GRID, name, T, "", "")
#define ABM_TABLE(name, T) ABM__VIEW_CLAUSE(ABM__TABLE, name, T, "", "")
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
#define ABM__THEN_STILL(next) next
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
#define ABM__TAKE_SUMS(name, T) , const struct T name ABM__UNUSED
#define ABM__TAKE_PARENT(name, T) , const struct T name ABM__UNUSED
#define ABM__TAKE_PARAMS(name, T) , const T *name ABM__UNUSED
#define ABM__TAKE_INPUT(name, T) , const T *name ABM__UNUSED
#define ABM__TAKE_OUTPUT(name, T) , T *name ABM__UNUSED
#define ABM__TAKE_MASK(name, T)
#define ABM__TAKE_STILL(name, T)
#define ABM__TAKE_TOKEN(name, T) , int name ABM__UNUSED
#define ABM__TAKE_STOP(name, T)

/* COPY: a local copy before the loop, which no store in the loop can alias. */
#define ABM__COPY_A(form, name, T, about) ABM__COPY_##form(name, T) ABM__THEN_##form(ABM__COPY_B)
#define ABM__COPY_B(form, name, T, about) ABM__COPY_##form(name, T) ABM__THEN_##form(ABM__COPY_A)
#define ABM__COPY_VIEW(name, T) const abm__source name##__copy = *abm__at++;
#define ABM__COPY_SUMS(name, T) ABM__COPY_VIEW(name, T)
#define ABM__COPY_PARENT(name, T) ABM__COPY_VIEW(name, T)
#define ABM__COPY_PARAMS(name, T) const T name##__copy = (abm__at++, *(const T *)abm__of->params);
#define ABM__COPY_INPUT(name, T) T *const name##__copy = (T *)abm__at++->column[0];
#define ABM__COPY_OUTPUT(name, T) ABM__COPY_INPUT(name, T)
#define ABM__COPY_MASK(field, mask) \
    abm__##mask |= abm__bit(offsetof(abm__struct, field)), abm__at++;
#define ABM__COPY_STILL(name, T) by_default = 0, abm__at++;
#define ABM__COPY_TOKEN(name, T) abm__at++;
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
#define ABM__PASS_STILL(name, T)
#define ABM__PASS_TOKEN(name, T) , 0
#define ABM__PASS_STOP(name, T)

/* The clauses come first, while no plain name can hide one of their types. */
#define ABM__OPEN_LOOP(T, clauses) \
    typedef T abm__struct ABM__UNUSED; \
    const abm__job *const abm__of = (const abm__job *)any_job; \
    const abm__source *abm__at ABM__UNUSED = abm__of->views; \
    abm_u32 (*const abm__bit)(size_t) ABM__UNUSED = T##__bit; \
    abm_u32 abm__writes = 0, abm__history ABM__UNUSED = 0, by_default = ~0u; \
    ABM__FOR(COPY, clauses) \
    const abm__frame frame = *(const abm__frame *)any_frame; \
    const abm__source own = *abm__of->own, out = *abm__of->out; \
    const abm_u32 writes = abm__writes ? abm__writes : by_default;

#define ABM__DECLARE_RULE(name, kind, T, other, sum, clauses) \
    ABM__CLONES(name) \
    static const abm__clause name##__clauses[] = { \
        ABM__TELL_A clauses(STOP, , , (ABM__END, "", NULL, "", "", NULL, 0))}; \
    ABM__UNUSED static const abm_rule name = {#name, __FILE__, kind, ABM__CHECKED, &T##_type, \
                                              other, sum, name##__clauses, ABM__LOOPS(name)};

#define ABM__PLACE_BODY(name, T, clauses) \
    ABM__WHOLE static inline void name##__body(struct T *me ABM__UNUSED, abm_view here ABM__UNUSED, \
                                    const struct T past ABM__UNUSED ABM__FOR(TAKE, clauses))
#define ABM_PLACE_RULE(name, T) ABM_PLACE_RULE_WITH(name, T, )
#define ABM_PLACE_RULE_WITH(name, T, clauses) \
    ABM__PLACE_BODY(name, T, clauses); \
    ABM__OPEN_CLONE(name, any_job, any_frame) { \
        ABM__OPEN_LOOP(T, clauses) \
        for (int z = frame.low[2]; z < frame.high[2]; z++) \
            for (int y = frame.low[1]; y < frame.high[1]; y++) { \
                ABM_VECTORISE for (abm_i64 x = frame.low[0]; x < frame.high[0]; x++) { \
                    const abm__self self = abm__place_self(&own.shape, &frame, x, y, z); \
                    struct T old = T##__load(&own, self.slot), me = old; \
                    name##__body(&me, abm__view(&own, self), \
                                 abm__history ? T##__load(&out, self.slot) \
                                              : old ABM__FOR(PASS, clauses)); \
                    if (ABM__CHECKED) T##__audit(abm__view(&own, self), &me, &old, writes); \
                    T##__store(&out, self.slot, &me, writes); \
                } \
            } \
    } \
    ABM__DECLARE_RULE(name, ABM__PLACE_RULE, T, NULL, NULL, clauses) \
    ABM__PLACE_BODY(name, T, clauses)

#define ABM__LINEAR_BODY(name, T, clauses) \
    ABM__WHOLE static inline void name##__body(T *me ABM__UNUSED, \
                                    abm_view here ABM__UNUSED ABM__FOR(TAKE, clauses))
#define ABM_ROW_RULE(name, T) ABM__LINEAR_RULE(name, ABM__ROW_RULE, T, )
#define ABM_ROW_RULE_WITH(name, T, clauses) ABM__LINEAR_RULE(name, ABM__ROW_RULE, T, clauses)
#define ABM_AGENT_RULE(name, T) ABM__LINEAR_RULE(name, ABM__AGENT_RULE, T, )
#define ABM_AGENT_RULE_WITH(name, T, clauses) ABM__LINEAR_RULE(name, ABM__AGENT_RULE, T, clauses)
#define ABM__LINEAR_RULE(name, kind, T, clauses) \
    ABM__LINEAR_BODY(name, T, clauses); \
    ABM__OPEN_CLONE(name, any_job, any_frame) { \
        ABM__OPEN_LOOP(T, clauses) \
        ABM_VECTORISE for (abm_i64 slot = frame.low[0]; slot < frame.high[0]; slot++) { \
            struct T old = T##__load(&own, slot), me = old; \
            const abm__self self = \
                abm__row_self(&own, &frame, T##__where(&old), slot, (kind) == ABM__AGENT_RULE); \
            name##__body(&me, abm__view(&own, self) ABM__FOR(PASS, clauses)); \
            if (ABM__CHECKED) T##__audit(abm__view(&own, self), &me, &old, writes); \
            T##__store(&out, slot, &me, writes); \
        } \
    } \
    ABM__DECLARE_RULE(name, kind, T, NULL, NULL, clauses) \
    ABM__LINEAR_BODY(name, T, clauses)

/* The way down on the CPU path: ABM_TASK(name, T) { ... } is plain C with `const T *arg` and
 * `abm_i64 task`, built for each instruction set as a rule is, and run by abm_run_tasks. */
typedef struct abm_task {
    abm__loop loops[3];
} abm_task;

#define ABM_TASK(name, T) \
    static inline void name##__body(const T *arg, abm_i64 task); \
    ABM__OPEN_CLONE(name, any_arg, any_task) { \
        name##__body((const T *)any_arg, *(const abm_i64 *)any_task); \
    } \
    ABM__CLONES(name) \
    ABM__UNUSED static const abm_task name = {ABM__LOOPS(name)}; \
    static inline void name##__body(const T *arg, abm_i64 task ABM__UNUSED)
// clang-format on

/* == [1] rule vocabulary: pair rules =========================================================== */
/* Both kinds come as copies in cell order. Agents that lie together form a block, one to a vector
 * lane, and share the cells to search. There are two ways through them, and in both an agent sums
 * in the order that it would alone:
 *   - Offer each candidate to every lane. Most lanes idle, but a light rule loses little.
 *   - Sift a window of candidates by distance, then let each lane pick its own next neighbour.
 * Only sifting can wrap, or stop at the k nearest. */

enum { ABM__WINDOW = 2 * ABM__LANES };

/* gcc would unroll a short loop before it could vectorise it. */
#define ABM__SHORT_LOOP(lane) \
    ABM__LANE_LOOP ABM__ROLLED for (int lane = 0; lane < ABM__LANES; lane++)

typedef struct abm__block {
    abm__frame frame; /* first, as in the loops of other rules */
    /* How far each lane sees the block's own agents, and then all others. It is -1 for itself and
     * for spare lanes, so that one comparison does for all. */
    ABM__ALIGNED float sight[ABM__LANES + 1][ABM__LANES];
    abm__box box;
    int first, count;
    int self;  /* `first`, or far below 0 if the others are another kind */
    int sifts; /* even where it need not */
} abm__block;

/* Each lane's next neighbour: where it is in the window, or below 0 for none, and its offset. */
typedef struct abm__turn {
    int at[ABM__LANES];
    float dx[ABM__LANES], dy[ABM__LANES], dz[ABM__LANES], d2[ABM__LANES];
} abm__turn;

typedef struct abm__sieve {
    float x[ABM__LANES], y[ABM__LANES], z[ABM__LANES], limit[ABM__LANES];
    int ties[ABM__LANES];
    abm_u32 hits[ABM__LANES]; /* a bit for each candidate in the window */
} abm__sieve;

/* abm__permute sets to[lane] = window[at[lane] & 31], for words, with AVX2 or AVX-512. */
#ifdef ABM__WIDE
typedef int abm__ints8 __attribute__((vector_size(32), aligned(4), may_alias));
typedef int abm__ints16 __attribute__((vector_size(64), aligned(4), may_alias));

#ifdef __clang__
#define ABM__SHUFFLE8(two, at) \
    ABM__BLEND(__builtin_ia32_permvarsi256((two)[0], at), \
               __builtin_ia32_permvarsi256((two)[1], at), ((at)&8) != 0)
#define ABM__SHUFFLE16(two, at) __builtin_ia32_vpermi2vard512((two)[0], at, (two)[1])
#define ABM__ONLY(target) target
#else
#define ABM__SHUFFLE8(two, at) __builtin_shuffle((two)[0], (two)[1], at)
#define ABM__SHUFFLE16 ABM__SHUFFLE8
#define ABM__ONLY(target)
ABM_BEGIN
#endif
#define ABM__BLEND(a, b, takes_b) (((a) & ~(takes_b)) | ((b) & (takes_b)))

ABM__ONLY(ABM__AVX2)
ABM__FN void abm__permute8(abm__ints8 *to, const abm__ints8 *window, const abm__ints8 *at) {
    *to = ABM__BLEND(ABM__SHUFFLE8(window, *at), ABM__SHUFFLE8(window + 2, *at), (*at & 16) != 0);
}

ABM__ONLY(ABM__AVX512)
ABM__FN void abm__permute16(abm__ints16 *to, const abm__ints16 *window, const abm__ints16 *at) {
    *to = ABM__SHUFFLE16(window, *at);
}
#ifndef __clang__
ABM_END
#endif

#define ABM__PERMUTE(n, to, window, at, k) \
    abm__permute##n((abm__ints##n *)(to) + (k), (const abm__ints##n *)(window), \
                    (const abm__ints##n *)(at) + (k))
#define abm__permute(to, window, at, vector) \
    ((vector) == 2 ? ABM__PERMUTE(16, to, window, at, 0) \
                   : (ABM__PERMUTE(8, to, window, at, 0), ABM__PERMUTE(8, to, window, at, 1)))
#else
#define abm__permute(to, window, at, vector) (void)0
#endif

ABM_BEGIN
ABM__FN abm_u64 abm__id_at(const abm__source *kind, abm_i64 rank) {
    return abm__u64s(kind->extra[ABM__IDS])[abm__u32s(kind->extra[ABM__ORDER])[rank]];
}

ABM__FN const float *abm__sight_of(const abm__block *block, int candidate) {
    abm_u32 lane = (abm_u32)candidate - (abm_u32)block->self;
    return block->sight[lane < ABM__LANES ? lane : (abm_u32)ABM__LANES];
}

/* The candidates before the block's own agents, among them, or after them. */
typedef struct abm__stretch {
    const float *sight;
    abm_i64 stride, end;
} abm__stretch;

ABM__FN abm__stretch abm__stretch_from(const abm__block *block, abm_i64 first, abm_i64 end) {
    const abm_i64 self = block->self, is_own = first >= self && first < self + ABM__LANES;
    const abm_i64 stop = first < self ? self : is_own ? self + ABM__LANES : end;
    abm__stretch stretch = {abm__sight_of(block, (int)first), is_own * ABM__LANES,
                            stop < end ? stop : end};
    return stretch;
}

/* What the compiler knows in each copy of a loop. */
typedef struct abm__known {
    int role, dims, vector;
    int is_plain; /* no wrap, and no limit on the count */
} abm__known;

ABM__FN void abm__start_sieve(abm__sieve *sieve, const abm__job *job, const abm__block *block,
                              abm__known known) {
    const abm_i64 first = block->first;
    ABM__SHORT_LOOP (lane) {
        abm__point me = abm__point_in(job->own, first + lane, known.role, known.dims);
        sieve->x[lane] = me.fx, sieve->y[lane] = me.fy, sieve->z[lane] = me.fz;
        sieve->limit[lane] = abm__infinity(), sieve->ties[lane] = 0x7fffffff;
    }
    for (int lane = 0; job->other->shape.limited && lane < block->count; lane++) {
        abm_u32 slot = abm__u32s(job->own->extra[ABM__ORDER])[first + lane];
        abm__limit limit = abm__limit_of(job->other, slot);
        sieve->limit[lane] = limit.d2, sieve->ties[lane] = limit.ties;
    }
}

ABM__FN abm_pair abm__lane_pair(const abm__sieve *sieve, int lane, const abm__torus torus,
                                abm__point other, abm__known known) {
    abm__point me = other;
    me.fx = sieve->x[lane], me.fy = sieve->y[lane], me.fz = sieve->z[lane];
    return abm__pair(torus, me, other, !known.is_plain);
}

/* Notes which lanes see each candidate in a window. */
ABM__FN void abm__mark_hits(abm__sieve *sieve, const abm__source *others, const abm__block *block,
                            abm__run window, abm__known known) {
    const abm__torus torus = abm__torus_of(&others->shape);
    abm_u32 bit = 1;
    memset(sieve->hits, 0, sizeof sieve->hits);
    for (int j = (int)window.begin; j < (int)window.end; j++, bit *= 2) {
        const abm__point other = abm__point_in(others, j, known.role, known.dims);
        const float *sight = abm__sight_of(block, j);
        ABM__SHORT_LOOP (lane) {
            abm_pair pair = abm__lane_pair(sieve, lane, torus, other, known);
            int seen = abm__apart(known.role, pair) <= sight[lane];
            if (!known.is_plain) seen &= pair.d2 <= sieve->limit[lane];
            sieve->hits[lane] |= bit & (0u - (abm_u32)seen);
        }
    }
}

ABM__FN int abm__most_hits(const abm__sieve *sieve) {
    int most = 0;
    ABM__SHORT_LOOP (lane) {
        abm_u32 n = sieve->hits[lane];
        n -= n >> 1 & 0x55555555u, n = (n & 0x33333333u) + (n >> 2 & 0x33333333u);
        n = (n + (n >> 4)) & 0x0f0f0f0fu, n += n >> 8, n += n >> 16;
        most = abm_imax(most, (int)(n & 63));
    }
    return most;
}

ABM__FN float abm__coordinate_of(abm_u32 word, int role) {
    return role == ABM__FLOATER ? abm__bits_float(word) : (float)(int)word;
}

/* Takes each lane's lowest hit. A float's exponent tells which bit that is. */
ABM__FN void abm__take_turn(abm__turn *turn, abm__sieve *sieve, const abm__source *others,
                            abm_u32 first, abm__known known) {
    const abm__torus torus = abm__torus_of(&others->shape);
    const int *at = turn->at, vector = known.vector;
    abm_u32 words[3][ABM__LANES];
    ABM__SHORT_LOOP (lane) {
        abm_u32 hits = sieve->hits[lane], rest = hits & (hits - 1);
        turn->at[lane] = (int)(abm__float_bits((float)(int)(hits ^ rest)) << 1 >> 24) - 127;
        sieve->hits[lane] = rest;
    }
    for (int axis = 0; axis < known.dims; axis++) {
        ABM__PICK_INTO(abm_u32, words[axis], abm__u32s(others->extra[ABM__X + axis]) + first)
    }
    ABM__SHORT_LOOP (lane) {
        abm__point other = {0, 0, 0, known.dims, known.role, 0, 0, 0};
        if (known.dims > 0) other.fx = abm__coordinate_of(words[0][lane], known.role);
        if (known.dims > 1) other.fy = abm__coordinate_of(words[1][lane], known.role);
        if (known.dims > 2) other.fz = abm__coordinate_of(words[2][lane], known.role);
        abm_pair pair = abm__lane_pair(sieve, lane, torus, other, known);
        turn->dx[lane] = pair.dx, turn->dy[lane] = pair.dy, turn->dz[lane] = pair.dz;
        turn->d2[lane] = pair.d2;
    }
}

/* Drops those who tie for the last of the k nearest, and come too late. */
ABM__FN void abm__break_ties(abm__turn *turn, abm__sieve *sieve) {
    ABM__SHORT_LOOP (lane) {
        int is_tie = (turn->d2[lane] == sieve->limit[lane]) & (turn->at[lane] >= 0);
        sieve->ties[lane] -= is_tie;
        turn->at[lane] |= -(is_tie & (sieve->ties[lane] < 0));
    }
}

ABM__FN int abm__list_turns(abm__turn *turns, abm__sieve *sieve, const abm__source *others,
                            const abm__block *block, abm__run window, abm__known known) {
    abm__mark_hits(sieve, others, block, window, known);
    const int count = abm__most_hits(sieve);
    for (int k = 0; k < count; k++) abm__take_turn(turns + k, sieve, others, window.begin, known);
    return count;
}

/* Lists the turns that a window takes, and gives their number. */
ABM__FN int abm__sift(abm__turn *turns, abm__sieve *sieve, const abm__source *others,
                      const abm__block *block, abm__run window, abm__known known) {
    const abm__known plain = {known.role, known.dims, known.vector, 1};
    if (!window.wraps && !others->shape.limited)
        return abm__list_turns(turns, sieve, others, block, window, plain);
    const int count = abm__list_turns(turns, sieve, others, block, window, known);
    for (int k = 0; others->shape.limited && k < count; k++) abm__break_ties(turns + k, sieve);
    return count;
}

ABM__WHOLE ABM__FN abm_pair abm__pair_in(const abm__turn *turn, int lane) {
    abm_pair pair = {0, turn->dx[lane], turn->dy[lane], turn->dz[lane], turn->d2[lane]};
    return pair;
}

/* If clang sees a loop start at lane 0, it takes that lane from the permutes, and stays scalar. */
ABM__FN int abm__hidden_zero(void) {
    int zero = 0;
#if defined(__clang__) && !defined(__clang_analyzer__)
    __asm__("" : "+r"(zero));
#endif
    return zero;
}

ABM__FN abm__run abm__window_of(abm__run run) {
    if (run.end - run.begin > ABM__WINDOW) run.end = run.begin + ABM__WINDOW;
    return run;
}

/* In halves, which can be picked as words. The compiler drops them unless the rule reads ids. */
ABM__FN void abm__list_ids(abm_u32 *lows, abm_u32 *highs, const abm__source *others,
                           abm__run window) {
    for (abm_u32 k = 0; k < window.end - window.begin; k++) {
        const abm_u64 id = abm__id_at(others, (abm_i64)window.begin + k);
        lows[k] = (abm_u32)id, highs[k] = (abm_u32)(id >> 32);
    }
}
ABM_END

// clang-format off
#define ABM__OPEN_LANE(T, S) \
    struct T me; \
    struct S sum; \
    T##__from_lane(&me, &mine, lane), S##__from_lane(&sum, &sums, lane); \
    const abm__self self = abm__self_in(&frame, T##__where(&me), 0, ids[lane]);

#define ABM__OFFER_RUN(name, T, U, S, clauses) \
    for (abm_i64 j = run.begin; j < run.end;) \
        for (abm__stretch s = abm__stretch_from(block, j, run.end); j < s.end; \
             j++, s.sight += s.stride) { \
            const struct U other = U##__load(&others, j); \
            const abm_u64 id = abm__id_at(&others, j); \
            ABM__SHORT_LOOP(lane) { \
                ABM__OPEN_LANE(T, S) \
                abm_pair pair = abm__pair(torus, self.at, U##__where(&other), 0); \
                pair.id = id; \
                if (abm__apart(self.at.role, pair) <= s.sight[lane]) \
                    name##__body(&me, abm__view(&own, self), other, pair, \
                                 &sum ABM__FOR(PASS, clauses)); \
                S##__to_lane(&sums, lane, &sum); \
            } \
        }

#define ABM__SIFT_RUN(name, T, U, S, clauses) \
    for (abm__run window; run.begin < run.end; run.begin = window.end) { \
        abm__turn turns[ABM__WINDOW]; \
        abm__list_ids(lows, highs, &others, window = abm__window_of(run)); \
        const abm__turn *end = turns + abm__sift(turns, &sieve, &others, block, window, known); \
        for (const abm__turn *turn = turns; turn < end; turn++) { \
            const int *at = turn->at; \
            abm_u32 low[ABM__LANES], high[ABM__LANES]; \
            U##__lanes theirs; \
            U##__pick(&theirs, &others, (int)window.begin, at, vector); \
            ABM__PICK_INTO(abm_u32, low, lows) \
            ABM__PICK_INTO(abm_u32, high, highs) \
            const int zero = abm__hidden_zero(); \
            ABM__LANE_LOOP ABM__ROLLED for (int lane = zero; lane < zero + ABM__LANES; lane++) { \
                ABM__OPEN_LANE(T, S) \
                struct U other; \
                U##__picked(&other, &theirs, lane, &others, \
                            (int)window.begin + (at[lane] & (ABM__WINDOW - 1)), vector); \
                abm_pair pair = abm__pair_in(turn, lane); \
                pair.id = (abm_u64)high[lane] << 32 | low[lane]; \
                if (at[lane] >= 0) \
                    name##__body(&me, abm__view(&own, self), other, pair, \
                                 &sum ABM__FOR(PASS, clauses)); \
                S##__to_lane(&sums, lane, &sum); \
            } \
        } \
    }

#define ABM__PAIR_BODY(name, T, U, S, clauses) \
    ABM__WHOLE static inline void name##__body( \
        const struct T *me ABM__UNUSED, abm_view here ABM__UNUSED, \
        const struct U other ABM__UNUSED, const abm_pair pair ABM__UNUSED, \
        struct S *sum ABM__UNUSED ABM__FOR(TAKE, clauses))
#define ABM_PAIR_RULE(name, T, U, S) ABM_PAIR_RULE_WITH(name, T, U, S, )
#define ABM_PAIR_RULE_WITH(name, T, U, S, clauses) \
    ABM__PAIR_BODY(name, T, U, S, clauses); \
    ABM__OPEN_CLONE(name, any_job, any_frame) { \
        ABM__OPEN_LOOP(T, clauses) \
        const abm__block *block = (const abm__block *)any_frame; \
        const abm__source others = *abm__of->other; \
        const abm__torus torus = abm__torus_of(&others.shape); \
        const abm_u32 *order = abm__u32s(own.extra[ABM__ORDER]) + block->first; \
        const int first = block->first, count = block->count, vector = any_vector; \
        const struct T leader = T##__load(&own, first); \
        const abm__known known = {T##__where(&leader).role, T##__where(&leader).dims, vector, 0}; \
        T##__lanes mine; \
        S##__lanes sums; \
        abm__sieve sieve; \
        abm_u64 ids[ABM__LANES]; \
        abm_u32 lows[ABM__WINDOW] = {0}, highs[ABM__WINDOW] = {0}; \
        memset(&sums, 0, sizeof sums); \
        abm__start_sieve(&sieve, abm__of, block, known); \
        ABM__LANE_LOOP for (int lane = 0; lane < ABM__LANES; lane++) { \
            const struct T me = T##__load(&own, (abm_i64)first + lane); \
            T##__to_lane(&mine, lane, &me); \
        } \
        ABM__ROLLED for (int lane = 0; lane < ABM__LANES; lane++) \
            ids[lane] = abm__id_at(&own, first + (lane < count ? lane : 0)); \
        ABM__ROLLED for (int lane = 0; lane < count; lane++) S##__expect_store(&out, order[lane]); \
        for (int r = 0; r < abm__runs_in(block->box); r++) { \
            abm__run run = abm__run_in(&others, block->box, r); \
            if (block->sifts | run.wraps) { ABM__SIFT_RUN(name, T, U, S, clauses) } \
            else { ABM__OFFER_RUN(name, T, U, S, clauses) } \
        } \
        ABM__ROLLED for (int lane = 0; lane < count; lane++) { \
            struct S sum; \
            S##__from_lane(&sum, &sums, lane); \
            S##__store(&out, order[lane], &sum, writes); \
        } \
    } \
    ABM__DECLARE_RULE(name, ABM__PAIR_RULE, T, &U##_type, &S##_type, clauses) \
    ABM__PAIR_BODY(name, T, U, S, clauses)
// clang-format on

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
    ABM_AUTO_SCHEME,  /* by the cost model if a usage is given; else copy-free where that is shared
                       */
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
    int threads;        /* default: ABM_THREADS, or the cores that the process may use */
    const char *vector; /* at most "base", "avx2" or "avx512". Default: ABM_VECTOR, or the widest */
    int fuse; /* most steps to fuse; 1 for none. Default: ABM_FUSE, or as the cache suits */
    const char *kernel_path;        /* folders, separated as in PATH. Default: ABM_KERNEL_PATH */
    const abm_source *sources;      /* ends with a NULL name, and must outlive the simulation */
    const abm_bandwidth *bandwidth; /* figures for the cost model, instead of a calibration */
    /* With ABM_MPI, points to the MPI_Comm to cut places over. Every rank must then make the same
     * calls with the same arguments, and each gets the same results. */
    const void *communicator;
    void *user; /* passed to the four callbacks */
    void (*on_error)(abm_status status, const char *message, void *user);
    void *(*allocate)(size_t size, void *user); /* both or neither; aligned as by malloc */
    void (*release)(void *memory, void *user);
    /* Replaces the pool: call task(context, i) for each i below count, and return when all ended.
     */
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
    char note[256];    /* why "auto" fell back to the CPU path, or "" */
    int index;         /* N of "opencl:N", or -1 for the CPU path */
    int is_gpu, units; /* compute units, or threads */
    int group;         /* work-items that suit an abm_kernel's group: 1 if loops suit it better */
    int shares_memory, has_doubles;
    int same_bits;   /* floats too keep the promise. abm_devices gives the driver's own word */
    int rank, ranks; /* under MPI; else 0 and 1 */
    abm_u64 memory, local_memory; /* bytes */
} abm_device_info;

#define ABM_DRIVER_ADVICE \
    "install your graphics card's driver, or PoCL to run on the processor (Debian and Ubuntu: " \
    "pocl-opencl-icd). In a container, OCL_ICD_VENDORS must name a folder with the " \
    "driver's .icd file"

/* Fills in up to `most` OpenCL devices, and gives how many there are. */
ABM_API int abm_devices(abm_device_info *devices, int most);

/* The device in use, or the first of a list. It lives as long as the simulation. */
ABM_API const abm_device_info *abm_device(const abm_sim *sim);

/* Totals since the simulation opened. The CPU path copies and maps nothing. */
typedef struct abm_counters {
    abm_u64 bytes_to_device, bytes_to_host, bytes_mapped;
    abm_u64 bytes_held; /* in buffers and columns now */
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
    int size[3]; /* places along x, y and z; 0 for an axis that is not there */
    abm_edge edge[3];
    int reach; /* the farthest that a place rule looks along an axis. Default 1 */
    abm_neighbourhood neighbourhood; /* for abm_neighbours, out to the reach */
    const int *offsets;              /* or list them: dx, dy, dz for each, within the reach */
    int offset_count;
    int capacity;  /* agents a place; 0 for any number */
    float low[3];  /* for agents in continuous space: where the grid starts */
    float spacing; /* and the side of a place. Default 1 */
    abm_scheme scheme;
} abm_places_desc;

typedef enum abm_spread { ABM_AT_RANDOM, ABM_EVENLY } abm_spread;

typedef struct abm_agents_desc {
    const char *name;
    abm_i64 count; /* agents with zeros, but for their positions */
    abm_spread spread;
    const abm_rule *init; /* then run on them; it may set positions, which hold at once */
    const void *params;   /* for `init` */
    abm_table *places;    /* the grid they are on or, with float positions, roam over. Or: */
    float low[3], size[3];
    abm_edge edge[3]; /* ABM_FIXED or ABM_WRAP */
    abm_i64 reserve;  /* up to this many, steps after the first allocate nothing on the CPU path */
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
 * A NULL field means whole structs, and on a grid "past.NAME" is the past of ABM_HISTORY(NAME).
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

typedef enum abm_sort_method {
    ABM_RADIX_SORT,
    ABM_BITONIC_SORT,
    ABM_ODD_EVEN_SORT
} abm_sort_method;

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
    const char *name; /* by which ABM_INPUT and ABM_OUTPUT find it */
    size_t size;      /* bytes; may be 0 */
    const void *data; /* the first contents. Default: zeros */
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
ABM_API abm_status abm_run_tasks(abm_sim *sim, const abm_task *task, abm_i64 count,
                                 const void *arg);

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
    abm_i64 items; /* work-items, rounded up to whole groups. With 0 it is only built */
    int group;     /* work-items a group. Default: up to 256 */
    abm_arg args[16];
} abm_kernel;

/* Queues a hand-written OpenCL kernel. */
ABM_API abm_status abm_launch(abm_sim *sim, const abm_kernel *kernel);

/* The cl_device_id, cl_context and cl_command_queue, and a buffer's cl_mem; NULL on the CPU path.
 */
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

#if defined(ABM_IMPLEMENTATION) && !defined(ABM__IMPLEMENTED)
#define ABM__IMPLEMENTED

/* == [2] status and memory ===================================================================== */

#include <errno.h>
#include <float.h>
#include <stdarg.h>
#include <stdlib.h>
#ifdef _WIN32
#if defined(__cplusplus) && !defined(NOMINMAX)
#define NOMINMAX
#endif
#include <io.h>
#include <windows.h>
#else
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif
#ifdef ABM_MPI
#include <mpi.h>
#endif

#ifdef ABM__GNU
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif

/* Every program compiles all of this, so gcc spends its time only from ABM__HOT to ABM__COLD. There
 * the options must be just those of the vocabulary, or gcc will not inline it. */
#ifdef ABM__OPTIMIZE
#define ABM__THRIFT \
    ABM__PRAGMA(GCC push_options) \
    ABM__PRAGMA(GCC optimize("O1", "no-inline-functions-called-once", "no-tree-pta", \
                             "no-tree-dominator-opts"))
#define ABM__END_THRIFT ABM__PRAGMA(GCC pop_options)
#else
#define ABM__THRIFT
#define ABM__END_THRIFT
#endif
#define ABM__HOT \
    ABM__END_THRIFT \
    ABM_BEGIN
#define ABM__COLD \
    ABM_END \
    ABM__THRIFT
ABM__THRIFT

/* Linux hides these under -std=c99, and a header comes too late to set a feature-test macro. */
#ifdef __linux__
typedef struct abm__time {
    long tv_sec, tv_nsec;
} abm__time;
#ifdef __cplusplus
extern "C" {
#endif
int abm__clock_gettime(int, abm__time *) __asm__("clock_gettime");
int abm__sched_getaffinity(int, size_t, void *) __asm__("sched_getaffinity");
int abm__madvise(void *, size_t, int) __asm__("madvise");
long abm__readlink(const char *, char *, size_t) __asm__("readlink");
int abm__fileno(FILE *) __asm__("fileno");
int abm__fsync(int) __asm__("fsync");
#ifdef __cplusplus
}
#endif
enum { ABM__MONOTONIC = 1, ABM__HUGE_PAGES = 14 };
#elif !defined(_WIN32)
typedef struct timespec abm__time;
#define abm__clock_gettime clock_gettime
#define abm__fileno fileno
#define abm__fsync fsync
#define ABM__MONOTONIC CLOCK_MONOTONIC
#endif

enum {
    ABM__NAME = 64,
    ABM__PATH = 4096,
    ABM__DEVICES = 8,
    ABM__THREADS = 1024,
    ABM__REACH = 64,
    ABM__ELEMENTS = 4096,
    ABM__CELLS = 1 << 20,
    ABM__SIDE = 1 << 30,
    ABM__ROWS = 0x7fff0000
};

typedef struct abm__device abm__device;
typedef struct abm__pool abm__pool;
typedef struct abm__opencl abm__opencl;

struct abm_sim {
    abm_desc desc; /* its strings are not kept */
    char *kernel_path;
    abm_status status;
    char message[4096];
    int quiet; /* a failure now is one that "auto" recovers from */
    abm__pool *pool;
    int threads, vector, fuse;
    abm_u64 cache; /* bytes of level 2, for one core */
    abm__opencl *cl;
    abm__device *devices[ABM__DEVICES];
    int device_count, rank, ranks;
    abm_bandwidth bandwidth; /* zeros until given or measured */
    abm_counters counters;
    abm_buffer *buffers; /* the user's */
    abm_table *tables;
    int mappings;
    abm_u64 clock; /* orders the writes to buffers */
    abm_u64 seed, next_id, managed;
#ifdef ABM_MPI
    MPI_Comm communicator;
    MPI_Request requests[4];
    int has_communicator;
#endif
};

#if defined(ABM__GNU) && !defined(_WIN32)
#define ABM__PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define ABM__PRINTF(at)
#endif

ABM__PRINTF(3) static void abm__report(abm_sim *sim, abm_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(sim->message, sizeof sim->message, format, values);
    va_end(values);
    sim->status = status;
    if (sim->desc.on_error && !sim->quiet) sim->desc.on_error(status, sim->message, sim->desc.user);
}

/* All that a call allocates belongs to the simulation, so these may return at any point. */
#define ABM__FAIL(sim, status, ...) (abm__report(sim, status, __VA_ARGS__), (abm_status)(status))
#define ABM__REQUIRE(sim, holds, ...) \
    do { \
        if (!(holds)) return ABM__FAIL(sim, ABM_INVALID, __VA_ARGS__); \
    } while (0)
#define ABM__TRY(call) \
    do { \
        abm_status abm__status = (call); \
        if (abm__status) return abm__status; \
    } while (0)
#define ABM__ZEROED(T, name) \
    T name; \
    memset(&name, 0, sizeof name)

ABM_API abm_status abm_error(const abm_sim *sim) { return sim ? sim->status : ABM_INVALID; }

ABM_API const char *abm_message(const abm_sim *sim) {
    return sim ? sim->message : "there is no simulation: it was not opened, or memory ran out";
}

static abm_i64 abm__least(abm_i64 a, abm_i64 b) { return b < a ? b : a; }
static abm_i64 abm__most(abm_i64 a, abm_i64 b) { return b > a ? b : a; }
static abm_i64 abm__parts(abm_i64 whole, abm_i64 part) { return (whole + part - 1) / part; }
static abm_i64 abm__round_up(abm_i64 n, abm_i64 unit) { return abm__parts(n, unit) * unit; }
static double abm__mebibytes(double bytes) { return ceil(bytes / 1048576); }

static int abm__bit_length(abm_u64 x) {
    int length = 0;
    for (; x; x >>= 1) length++;
    return length;
}

static abm_u64 abm__hash_text(const char *text) {
    abm_u64 hash = 0;
    for (; *text; text++) hash = abm__mix(hash + (abm_u8)*text, 0x9e3779b97f4a7c15u);
    return hash;
}

static void *abm__allocate_raw(abm_sim *sim, size_t size) {
    size = size ? size : 1;
    void *memory = sim->desc.allocate ? sim->desc.allocate(size, sim->desc.user) : malloc(size);
    if (!memory)
        abm__report(sim, ABM_NO_MEMORY, "out of memory: cannot get %.0f bytes", (double)size);
    return memory;
}

static void *abm__allocate(abm_sim *sim, size_t size) {
    void *memory = abm__allocate_raw(sim, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static void abm__release(abm_sim *sim, void *memory) {
    if (!sim->desc.release) free(memory);
    else if (memory) sim->desc.release(memory, sim->desc.user);
}

static char *abm__keep_text(abm_sim *sim, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = (char *)abm__allocate_raw(sim, size);
    return copy ? (char *)memcpy(copy, text, size) : NULL;
}

static abm_status abm__keep_name(abm_sim *sim, char *to, const char *name) {
    size_t length = strlen(name);
    ABM__REQUIRE(sim, length < ABM__NAME, "the name \"%.63s...\" is longer than 63 bytes", name);
    memcpy(to, name, length + 1);
    return ABM_OK;
}

/* A string that grows. After a failure, further additions do nothing. */
typedef struct abm__text {
    abm_sim *sim;
    char *data;
    size_t length, room;
    abm_status status;
} abm__text;

/* Gives room for `size` more bytes and a 0, or NULL. */
static char *abm__extend(abm__text *text, size_t size) {
    if (text->status) return NULL;
    if (!text->data || text->length + size >= text->room) {
        char *larger =
            (char *)abm__allocate_raw(text->sim, text->room = 2 * (text->length + size) + 1);
        if (!larger) return text->status = ABM_NO_MEMORY, (char *)NULL;
        if (text->data) memcpy(larger, text->data, text->length);
        abm__release(text->sim, text->data);
        text->data = larger;
    }
    text->data[text->length += size] = 0;
    return text->data + text->length - size;
}

ABM__PRINTF(2) static void abm__print(abm__text *text, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t size = (size_t)abm_imax(vsnprintf(NULL, 0, format, values), 0);
    va_end(values);
    char *end = abm__extend(text, size);
    va_start(values, format);
    if (end) vsnprintf(end, size + 1, format, values);
    va_end(values);
}

/* -- The machine -- */

#ifdef _WIN32
ABM_API double abm_seconds(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

static abm_u64 abm__machine_memory(void) {
    ABM__ZEROED(MEMORYSTATUSEX, memory);
    memory.dwLength = sizeof memory;
    return GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : ~(abm_u64)0;
}

static int abm__machine_cores(void) {
    DWORD_PTR process = 0, system = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &process, &system);
    return abm_popcount(process);
}

static const wchar_t *abm__wide(const char *path, wchar_t *wide) {
    return MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, ABM__PATH) ? wide : L"";
}

static FILE *abm__open_file(const char *path, int writing) {
    wchar_t wide[ABM__PATH];
    return _wfopen(abm__wide(path, wide), writing ? L"wb" : L"rb");
}

static void abm__program_path(char *path) {
    wchar_t wide[ABM__PATH];
    if (!GetModuleFileNameW(NULL, wide, ABM__PATH) ||
        !WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, ABM__PATH, NULL, NULL))
        path[0] = 0;
}
#else
ABM_API double abm_seconds(void) {
    abm__time now = {0, 0};
    abm__clock_gettime(ABM__MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static abm_u64 abm__machine_memory(void) {
    long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (abm_u64)pages * (abm_u64)sysconf(_SC_PAGESIZE) : ~(abm_u64)0;
}

static int abm__machine_cores(void) {
#ifdef __linux__
    abm_u64 allowed[64] = {0};
    int cores = 0;
    if (abm__sched_getaffinity(0, sizeof allowed, allowed) == 0)
        for (int k = 0; k < 64; k++) cores += abm_popcount(allowed[k]);
    if (cores) return cores;
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

static FILE *abm__open_file(const char *path, int writing) {
    return fopen(path, writing ? "wb" : "rb");
}

static void abm__program_path(char *path) {
    memset(path, 0, ABM__PATH);
#if defined(__linux__)
    abm__readlink("/proc/self/exe", path, ABM__PATH - 1);
#elif defined(__APPLE__)
    uint32_t room = ABM__PATH;
    _NSGetExecutablePath(path, &room);
#endif
}
#endif

static abm_u64 abm__machine_cache(void) {
#ifdef _SC_LEVEL2_CACHE_SIZE
    long size = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (size > 0) return (abm_u64)size;
#endif
    return 512 << 10;
}

/* Which of a rule's loops the processor can run. */
static int abm__machine_vector(void) {
#ifdef ABM__WIDE
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return 0;
    return 1 + (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512vl"));
#else
    return 0;
#endif
}

/* == [3] threads =============================================================================== */

/* Rules run with rounding to nearest and with denormals, whatever the host has set. */
#if defined(_MSC_VER) && defined(_M_X64)
#define abm__get_float_mode _mm_getcsr
#define abm__set_float_mode _mm_setcsr
#elif defined(ABM__GNU) && defined(__x86_64__)
static unsigned abm__get_float_mode(void) {
    unsigned mode = 0;
    __asm__ __volatile__("stmxcsr %0" : "=m"(mode));
    return mode;
}
static void abm__set_float_mode(unsigned mode) {
    __asm__ __volatile__("ldmxcsr %0" : : "m"(mode) : "memory");
}
#endif

#if (defined(ABM__GNU) && defined(__x86_64__)) || (defined(_MSC_VER) && defined(_M_X64))
typedef unsigned abm__float_mode;
static abm__float_mode abm__enter_float_mode(void) {
    unsigned mode = abm__get_float_mode();
    if ((mode & 0xffc0) != 0x1f80) abm__set_float_mode(0x1f80);
    return mode;
}
static void abm__leave_float_mode(abm__float_mode mode) {
    if ((mode & 0xffc0) != 0x1f80) abm__set_float_mode(mode);
}
#else
#include <fenv.h>
typedef fenv_t abm__float_mode;
static abm__float_mode abm__enter_float_mode(void) {
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
    return mode;
}
static void abm__leave_float_mode(abm__float_mode mode) { fesetenv(&mode); }
#endif

#ifdef ABM__GNU
#define abm__atomic_load(p) __atomic_load_n(p, __ATOMIC_SEQ_CST)
#define abm__atomic_store(p, n) __atomic_store_n(p, n, __ATOMIC_SEQ_CST)
#else
#define abm__atomic_load(p) abm__atomic_add(p, 0u)
#define abm__atomic_store(p, n) \
    ((void)abm__atomic_add(p, 0u), *(volatile abm_u32 *)(p) = (n), (void)abm__atomic_add(p, 0u))
#endif

#if defined(ABM__GNU) && defined(__x86_64__)
#define abm__relax() __builtin_ia32_pause()
#else
#define abm__relax() (void)0
#endif

typedef void (*abm__task)(void *context, int i);

struct abm__pool {
    abm_u32 unclaimed; /* as a signed number; whoever lowers it from above 0 owns a task */
    abm__task task;
    void *context;
    int count;
    char apart[128];
    abm_u32 unfinished, sleepers, closing;
    int started;
#ifdef _WIN32
    SRWLOCK lock;
    CONDITION_VARIABLE wake;
    HANDLE threads[ABM__THREADS];
#else
    pthread_mutex_t lock;
    pthread_cond_t wake;
    pthread_t threads[ABM__THREADS];
#endif
};

#ifdef _WIN32
#define abm__lock(pool) AcquireSRWLockExclusive(&(pool)->lock)
#define abm__unlock(pool) ReleaseSRWLockExclusive(&(pool)->lock)
#define abm__sleep(pool) SleepConditionVariableSRW(&(pool)->wake, &(pool)->lock, INFINITE, 0)
#define abm__wake(pool) WakeAllConditionVariable(&(pool)->wake)
#define abm__yield() SwitchToThread()
#else
#define abm__lock(pool) pthread_mutex_lock(&(pool)->lock)
#define abm__unlock(pool) pthread_mutex_unlock(&(pool)->lock)
#define abm__sleep(pool) pthread_cond_wait(&(pool)->wake, &(pool)->lock)
#define abm__wake(pool) pthread_cond_broadcast(&(pool)->wake)
#define abm__yield() sched_yield()
#endif

static int abm__has_work(abm__pool *pool) {
    return (abm_i32)abm__atomic_load(&pool->unclaimed) > 0;
}

static void abm__take_tasks(abm__pool *pool) {
    while (abm__has_work(pool)) {
        abm_i32 claim = (abm_i32)abm__atomic_add(&pool->unclaimed, ~0u);
        if (claim <= 0) return;
        pool->task(pool->context, pool->count - claim);
        abm__atomic_add(&pool->unfinished, ~0u);
    }
}

/* Spins through the short gaps between a step's calls, then sleeps. Gives 0 when the pool closes.
 */
static int abm__await_work(abm__pool *pool) {
    double patience = abm_seconds() + 200e-6;
    for (int spin = 1; spin % 64 || abm_seconds() < patience; spin++) {
        if (abm__has_work(pool)) return 1;
        if (spin % 64 == 63) abm__yield(); /* a thread with work may be waiting for this core */
        else abm__relax();
    }
    abm__lock(pool);
    abm__atomic_add(&pool->sleepers, 1u);
    while (!abm__has_work(pool) && !pool->closing) abm__sleep(pool);
    abm__atomic_add(&pool->sleepers, ~0u);
    int open = !pool->closing;
    abm__unlock(pool);
    return open;
}

#ifdef _WIN32
static DWORD WINAPI abm__worker(void *pool) {
#else
static void *abm__worker(void *pool) {
#endif
    abm__enter_float_mode();
    while (abm__await_work((abm__pool *)pool)) abm__take_tasks((abm__pool *)pool);
    return 0;
}

static abm_status abm__start_pool(abm_sim *sim) {
    if (sim->threads < 2 || sim->desc.parallel_for) return ABM_OK;
    abm__pool *pool = sim->pool = (abm__pool *)abm__allocate(sim, sizeof *pool);
    if (!pool) return ABM_NO_MEMORY;
#ifndef _WIN32 /* there, zeros are a lock and a condition */
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
#endif
    for (; pool->started < sim->threads - 1; pool->started++) {
#ifdef _WIN32
        if (!(pool->threads[pool->started] = CreateThread(NULL, 0, abm__worker, pool, 0, NULL)))
#else
        if (pthread_create(&pool->threads[pool->started], NULL, abm__worker, pool))
#endif
            return ABM__FAIL(sim, ABM_NO_MEMORY, "cannot start thread %d of %d: ask for fewer",
                             pool->started + 2, sim->threads);
    }
    return ABM_OK;
}

static void abm__stop_pool(abm_sim *sim) {
    abm__pool *pool = sim->pool;
    if (!pool) return;
    abm__lock(pool);
    pool->closing = 1;
    abm__wake(pool);
    abm__unlock(pool);
#ifdef _WIN32
    for (int k = 0; k < pool->started; k++)
        WaitForSingleObject(pool->threads[k], INFINITE), CloseHandle(pool->threads[k]);
#else
    for (int k = 0; k < pool->started; k++) pthread_join(pool->threads[k], NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
#endif
    abm__release(sim, pool);
}

/* The caller works too, so it never waits for a thread that has not begun a task. */
static void abm__share_tasks(abm__pool *pool, int count, abm__task task, void *context) {
    pool->task = task, pool->context = context, pool->count = count;
    abm__atomic_store(&pool->unfinished, (abm_u32)count - 1);
    abm__atomic_store(&pool->unclaimed, (abm_u32)count - 1);
    if (abm__atomic_load(&pool->sleepers)) {
        abm__lock(pool);
        abm__wake(pool);
        abm__unlock(pool);
    }
    task(context, 0);
    abm__take_tasks(pool);
    for (int spin = 0; abm__atomic_load(&pool->unfinished); spin += spin < 2000) {
        if (spin < 2000) abm__relax();
        else abm__yield();
    }
}

typedef struct abm__loan {
    abm__task task;
    void *context;
} abm__loan;

static void abm__run_lent(void *context, int i) {
    abm__float_mode mode = abm__enter_float_mode();
    ((abm__loan *)context)->task(((abm__loan *)context)->context, i);
    abm__leave_float_mode(mode);
}

static void abm__parallel(abm_sim *sim, int count, abm__task task, void *context) {
    abm__loan loan = {task, context};
    if (count > 1 && sim->desc.parallel_for) {
        sim->desc.parallel_for(abm__run_lent, &loan, count, sim->desc.user);
        return;
    }
    abm__float_mode mode = abm__enter_float_mode();
    if (count > 1 && sim->pool) abm__share_tasks(sim->pool, count, task, context);
    else
        for (int i = 0; i < count; i++) task(context, i);
    abm__leave_float_mode(mode);
}

/* How many tasks to cut work into. Below 10 microseconds each, sharing costs more than it saves. */
static int abm__tasks_for(const abm_sim *sim, abm_i64 items, double nanoseconds) {
    double worth = nanoseconds / 10000;
    if (sim->threads == 1 || worth < 2) return 1;
    if (worth >= sim->threads) worth = sim->threads * fmin(fmax(worth / sim->threads / 8, 1), 8);
    int tasks = (int)worth;
    return (int)abm__least(tasks > sim->threads ? tasks - tasks % sim->threads : tasks, items);
}

typedef void (*abm__range_task)(const void *context, abm_i64 first, abm_i64 end);

typedef struct abm__ranges {
    abm__range_task task;
    const void *context;
    abm_i64 first, end, each;
} abm__ranges;

static void abm__run_range(void *context, int i) {
    const abm__ranges *ranges = (const abm__ranges *)context;
    abm_i64 first = ranges->first + i * ranges->each;
    ranges->task(ranges->context, first, abm__least(first + ranges->each, ranges->end));
}

/* Long ranges are cut at multiples of 64, so that tasks share no cache line and no vector. */
static void abm__parallel_ranges(abm_sim *sim, abm_i64 first, abm_i64 end, int tasks,
                                 abm__range_task task, const void *context) {
    if (end <= first) return;
    abm__ranges ranges = {task, context, first, end, abm__parts(end - first, tasks)};
    if (ranges.each > 256) ranges.each = abm__round_up(ranges.each, 64);
    abm__parallel(sim, (int)abm__parts(end - first, ranges.each), abm__run_range, &ranges);
}

typedef struct abm__user_tasks {
    abm__loop loop;
    const void *arg;
} abm__user_tasks;

static void abm__run_user_tasks(const void *context, abm_i64 first, abm_i64 end) {
    const abm__user_tasks *tasks = (const abm__user_tasks *)context;
    for (abm_i64 task = first; task < end; task++) tasks->loop(tasks->arg, &task);
}

ABM_API abm_status abm_run_tasks(abm_sim *sim, const abm_task *task, abm_i64 count,
                                 const void *arg) {
    if (!sim) return ABM_INVALID;
    ABM__REQUIRE(sim, task && count >= 0 && count <= ABM__ROWS,
                 "abm_run_tasks needs a task and a count from 0 to 2^31 - 2^16");
    abm__user_tasks tasks = {task->loops[sim->vector], arg};
    abm__parallel_ranges(sim, 0, count, 16 * sim->threads, abm__run_user_tasks, &tasks);
    return ABM_OK;
}

/* == [3] threads: ranks ======================================================================== */

#ifdef ABM_MPI
static abm_status abm__mpi(abm_sim *sim, int code) {
    char cause[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    if (code == MPI_SUCCESS) return ABM_OK;
    MPI_Error_string(code, cause, &length);
    return ABM__FAIL(sim, ABM_DEVICE_FAILED, "MPI failed on rank %d: %s", sim->rank, cause);
}

/* Testing and yielding, since a blocking wait starves the others when ranks outnumber cores. */
static abm_status abm__await_ranks(abm_sim *sim, int count) {
    MPI_Status statuses[4];
    for (int done = 0; sim->ranks > 1; abm__yield()) {
        ABM__TRY(abm__mpi(sim, MPI_Testall(count, sim->requests, &done, statuses)));
        if (done) break;
    }
    return ABM_OK;
}

static abm_status abm__combine(abm_sim *sim, abm_i64 *values, int count, int greatest) {
    if (sim->ranks == 1) return ABM_OK;
    ABM__TRY(abm__mpi(sim, MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T,
                                          greatest ? MPI_MAX : MPI_SUM, sim->communicator,
                                          sim->requests)));
    return abm__await_ranks(sim, 1);
}

static abm_status abm__broadcast(abm_sim *sim, void *data, abm_i64 size, int root) {
    for (abm_i64 at = 0; at < size && sim->ranks > 1; at += 1 << 30) {
        ABM__TRY(abm__mpi(sim, MPI_Ibcast((char *)data + at, (int)abm__least(size - at, 1 << 30),
                                          MPI_BYTE, root, sim->communicator, sim->requests)));
        ABM__TRY(abm__await_ranks(sim, 1));
    }
    return ABM_OK;
}

/* Starts the exchange with the rank on one side, if any. The tag is the way a message travels. */
static abm_status abm__post(abm_sim *sim, int side, int rank, void *out, void *in, int size) {
    MPI_Request *requests = side ? sim->requests + 2 : sim->requests;
    rank = rank < 0 ? MPI_PROC_NULL : rank;
    ABM__TRY(
        abm__mpi(sim, MPI_Irecv(in, size, MPI_BYTE, rank, !side, sim->communicator, requests)));
    return abm__mpi(sim,
                    MPI_Isend(out, size, MPI_BYTE, rank, side, sim->communicator, requests + 1));
}
#else /* one rank has nobody to wait for */
#define abm__await_ranks(sim, count) ABM_OK
#define abm__combine(sim, values, count, greatest) ABM_OK
#define abm__broadcast(sim, data, size, root) ((void)(data), (void)(size), ABM_OK)
#define abm__post(sim, side, rank, out, in, size) ((void)(rank), (void)(size), ABM_OK)
#endif

/* If any rank has failed, all give its status and message, so that none waits for it. */
static abm_status abm__agree(abm_sim *sim, abm_status status) {
    if (sim->ranks == 1) return status;
    abm_i64 worst = status ? (abm_i64)(sim->ranks - sim->rank) << 8 | status : 0;
    char message[sizeof sim->message];
    ABM__TRY(abm__combine(sim, &worst, 1, 1));
    if (!worst) return status;
    int culprit = sim->ranks - (int)(worst >> 8);
    memcpy(message, sim->message, sizeof message);
    ABM__TRY(abm__broadcast(sim, message, (abm_i64)sizeof message, culprit));
    if (status) return status;
    return ABM__FAIL(sim, (abm_status)(worst & 255), "rank %d: %.4000s", culprit, message);
}

/* == [4] OpenCL: the loader and its devices ==================================================== */

#if defined(_WIN32) && !defined(_WIN64)
#define ABM__CL_CALL __stdcall
#else
#define ABM__CL_CALL
#endif

typedef struct _cl_platform_id *abm__cl_platform;
typedef struct _cl_device_id *abm__cl_device;
typedef struct _cl_context *abm__cl_context;
typedef struct _cl_command_queue *abm__cl_queue;
typedef struct _cl_mem *abm__cl_memory;
typedef struct _cl_program *abm__cl_program;
typedef struct _cl_kernel *abm__cl_kernel;
typedef struct _cl_event *abm__cl_event;

// clang-format off
#define ABM__CL_INFO abm_u32, size_t, void *, size_t *
#define ABM__CL_EVENTS abm_u32, const abm__cl_event *, abm__cl_event *
#define ABM__CL_FUNCTIONS(F) \
    F(int, GetPlatformIDs, (abm_u32, abm__cl_platform *, abm_u32 *)) \
    F(int, GetPlatformInfo, (abm__cl_platform, ABM__CL_INFO)) \
    F(int, GetDeviceIDs, (abm__cl_platform, abm_u64, abm_u32, abm__cl_device *, abm_u32 *)) \
    F(int, GetDeviceInfo, (abm__cl_device, ABM__CL_INFO)) \
    F(abm__cl_context, CreateContext, (const intptr_t *, abm_u32, const abm__cl_device *, \
      void (ABM__CL_CALL *)(const char *, const void *, size_t, void *), void *, int *)) \
    F(abm__cl_queue, CreateCommandQueue, (abm__cl_context, abm__cl_device, abm_u64, int *)) \
    F(abm__cl_memory, CreateBuffer, (abm__cl_context, abm_u64, size_t, void *, int *)) \
    F(abm__cl_program, CreateProgramWithSource, (abm__cl_context, abm_u32, const char **, \
      const size_t *, int *)) \
    F(int, BuildProgram, (abm__cl_program, abm_u32, const abm__cl_device *, const char *, \
      void (ABM__CL_CALL *)(abm__cl_program, void *), void *)) \
    F(int, GetProgramBuildInfo, (abm__cl_program, abm__cl_device, ABM__CL_INFO)) \
    F(abm__cl_kernel, CreateKernel, (abm__cl_program, const char *, int *)) \
    F(int, GetKernelWorkGroupInfo, (abm__cl_kernel, abm__cl_device, ABM__CL_INFO)) \
    F(int, SetKernelArg, (abm__cl_kernel, abm_u32, size_t, const void *)) \
    F(int, EnqueueNDRangeKernel, (abm__cl_queue, abm__cl_kernel, abm_u32, const size_t *, \
      const size_t *, const size_t *, ABM__CL_EVENTS)) \
    F(int, EnqueueReadBuffer, (abm__cl_queue, abm__cl_memory, abm_u32, size_t, size_t, void *, \
      ABM__CL_EVENTS)) \
    F(int, EnqueueWriteBuffer, (abm__cl_queue, abm__cl_memory, abm_u32, size_t, size_t, \
      const void *, ABM__CL_EVENTS)) \
    F(int, EnqueueCopyBuffer, (abm__cl_queue, abm__cl_memory, abm__cl_memory, size_t, size_t, \
      size_t, ABM__CL_EVENTS)) \
    F(void *, EnqueueMapBuffer, (abm__cl_queue, abm__cl_memory, abm_u32, abm_u64, size_t, size_t, \
      ABM__CL_EVENTS, int *)) \
    F(int, EnqueueUnmapMemObject, (abm__cl_queue, abm__cl_memory, void *, ABM__CL_EVENTS)) \
    F(int, WaitForEvents, (abm_u32, const abm__cl_event *)) \
    F(int, GetEventProfilingInfo, (abm__cl_event, ABM__CL_INFO)) \
    F(int, Flush, (abm__cl_queue)) \
    F(int, Finish, (abm__cl_queue)) \
    F(int, ReleaseEvent, (abm__cl_event)) \
    F(int, ReleaseKernel, (abm__cl_kernel)) \
    F(int, ReleaseProgram, (abm__cl_program)) \
    F(int, ReleaseMemObject, (abm__cl_memory)) \
    F(int, ReleaseCommandQueue, (abm__cl_queue)) \
    F(int, ReleaseContext, (abm__cl_context))

#define ABM__CL_CONSTANTS(F) \
    F(MEM_OBJECT_ALLOCATION_FAILURE, -4) F(OUT_OF_HOST_MEMORY, -6) F(BUILD_PROGRAM_FAILURE, -11) \
    F(INVALID_KERNEL_NAME, -46) F(INVALID_ARG_INDEX, -49) F(INVALID_KERNEL_ARGS, -52) \
    F(PLATFORM_NAME, 0x902) F(DEVICE_TYPE, 0x1000) F(DEVICE_MAX_COMPUTE_UNITS, 0x1002) \
    F(DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010) F(DEVICE_SINGLE_FP_CONFIG, 0x101b) \
    F(DEVICE_GLOBAL_MEM_SIZE, 0x101f) F(DEVICE_LOCAL_MEM_SIZE, 0x1023) F(DEVICE_NAME, 0x102b) \
    F(DEVICE_EXTENSIONS, 0x1030) F(DEVICE_HOST_UNIFIED_MEMORY, 0x1035) F(CONTEXT_PLATFORM, 0x1084) \
    F(PROGRAM_BUILD_LOG, 0x1183) F(KERNEL_WORK_GROUP_SIZE, 0x11b0) \
    F(PROFILING_COMMAND_START, 0x1282) F(PROFILING_COMMAND_END, 0x1283) \
    F(DEVICE_TYPE_CPU, 2) F(DEVICE_TYPE_GPU, 4) F(FP_DENORM, 1) \
    F(FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128) F(QUEUE_PROFILING_ENABLE, 2) F(MEM_READ_WRITE, 1) \
    F(MEM_WRITE_ONLY, 2) F(MEM_READ_ONLY, 4) F(MEM_ALLOC_HOST_PTR, 16) F(MAP_READ, 1) \
    F(MAP_WRITE, 2) F(MAP_WRITE_INVALIDATE_REGION, 4)

#define ABM__CL_POINTER(result, name, parameters) result(ABM__CL_CALL *name) parameters;
#define ABM__CL_CONSTANT(name, value) ABM__CL_##name = (value),
struct abm__opencl { ABM__CL_FUNCTIONS(ABM__CL_POINTER) };
enum { ABM__CL_CONSTANTS(ABM__CL_CONSTANT) ABM__CL_MEM_USE_PERSISTENT_MEM_AMD = 64 };

#ifdef ABM_CHECK_OPENCL /* lets the compiler hold these declarations against Khronos's */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#define ABM__CL_THEIRS(result, name, parameters) cl##name,
#define ABM__CL_SAME(name, value) typedef char abm__same_##name[CL_##name == (value) ? 1 : -1];
ABM__UNUSED static const abm__opencl abm__khronos = {ABM__CL_FUNCTIONS(ABM__CL_THEIRS)};
ABM__CL_CONSTANTS(ABM__CL_SAME)
#endif
// clang-format on

static int abm__find_function(void *library, const char *name, void *pointer) {
#ifdef _WIN32
    FARPROC address = GetProcAddress((HMODULE)library, name);
#else
    void *address = dlsym(library, name);
#endif
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

/* The library is never unloaded: drivers leave threads and exit handlers behind. */
static int abm__load_opencl(abm__opencl *cl) {
    const char *name = getenv("ABM_OPENCL_LIBRARY");
    int named = name && *name, found = 1;
#if defined(_WIN32)
    void *library = LoadLibraryA(named ? name : "OpenCL.dll");
#elif defined(__APPLE__)
    void *library =
        dlopen(named ? name : "/System/Library/Frameworks/OpenCL.framework/OpenCL", RTLD_NOW);
#else
    void *library = dlopen(named ? name : "libOpenCL.so.1", RTLD_NOW);
#endif
#define ABM__CL_FIND(result, name, parameters) \
    found &= abm__find_function(library, "cl" #name, &cl->name);
    if (!library) return 0;
    ABM__CL_FUNCTIONS(ABM__CL_FIND)
    return found;
}

enum { ABM__LISTED = 64, ABM__QUEUED = 256 };

typedef struct abm__driver {
    abm__cl_platform platform;
    abm__cl_device id;
    abm_u64 largest; /* bytes in one buffer */
    abm_device_info info;
    int is_wide;       /* it gets a work-item for each item, and not a few with long loops */
    int rounds_well;   /* it can divide and take roots correctly, if asked */
    int maps_device;   /* the host can map device memory */
    int is_persistent; /* and AMD's flag asks for that */
} abm__driver;

/* A property that the driver does not give reads as zeros. */
static abm_u64 abm__device_number(const abm__opencl *cl, abm__cl_device id, abm_u32 what,
                                  int wide) {
    abm_u64 large = 0;
    abm_u32 small_number = 0;
    cl->GetDeviceInfo(id, what, wide ? 8 : 4, wide ? (void *)&large : (void *)&small_number, NULL);
    return large | small_number;
}

static void abm__describe_driver(const abm__opencl *cl, abm__driver *driver) {
    abm_device_info *info = &driver->info;
    char text[16384] = "";
    cl->GetDeviceInfo(driver->id, ABM__CL_DEVICE_NAME, sizeof text - 1, text, NULL);
    snprintf(info->name, sizeof info->name, "%.127s", text);
    text[0] = 0;
    cl->GetPlatformInfo(driver->platform, ABM__CL_PLATFORM_NAME, sizeof text - 1, text, NULL);
    snprintf(info->platform, sizeof info->platform, "%.63s", text);
    text[0] = 0;
    cl->GetDeviceInfo(driver->id, ABM__CL_DEVICE_EXTENSIONS, sizeof text - 1, text, NULL);
    abm_u64 type = abm__device_number(cl, driver->id, ABM__CL_DEVICE_TYPE, 1);
    abm_u64 floats = abm__device_number(cl, driver->id, ABM__CL_DEVICE_SINGLE_FP_CONFIG, 1);
    info->is_gpu = (type & ABM__CL_DEVICE_TYPE_GPU) && !(type & ABM__CL_DEVICE_TYPE_CPU);
    info->units = (int)abm__device_number(cl, driver->id, ABM__CL_DEVICE_MAX_COMPUTE_UNITS, 0);
    info->shares_memory =
        !!abm__device_number(cl, driver->id, ABM__CL_DEVICE_HOST_UNIFIED_MEMORY, 0);
    info->has_doubles = strstr(text, "cl_khr_fp64") != NULL;
    info->memory = abm__device_number(cl, driver->id, ABM__CL_DEVICE_GLOBAL_MEM_SIZE, 1);
    info->local_memory = abm__device_number(cl, driver->id, ABM__CL_DEVICE_LOCAL_MEM_SIZE, 1);
    driver->largest = abm__device_number(cl, driver->id, ABM__CL_DEVICE_MAX_MEM_ALLOC_SIZE, 1);
    driver->rounds_well = (floats & ABM__CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    driver->is_persistent = info->is_gpu && strstr(text, "cl_amd_device_attribute_query");
    /* Mesa's llvmpipe silently ends a work-item after 65,535 turns of its loops. */
    driver->is_wide = info->is_gpu || !strncmp(info->name, "llvmpipe", 8);
    info->group = !driver->is_wide ? 1 : strcmp(info->platform, "rusticl") ? 64 : 32;
    driver->maps_device = driver->is_persistent || info->shares_memory;
    info->same_bits = driver->rounds_well && (floats & ABM__CL_FP_DENORM);
    info->ranks = 1;
}

/* Fills in up to ABM__LISTED devices. A platform that fails or has none is passed over. */
static int abm__list_drivers(abm__opencl *cl, abm__driver *drivers) {
    abm__cl_platform platforms[16];
    abm_u32 platform_count = 0;
    int count = 0;
    if (!abm__load_opencl(cl) || cl->GetPlatformIDs(16, platforms, &platform_count)) return 0;
    for (abm_u32 p = 0; p < platform_count && p < 16; p++) {
        abm__cl_device ids[ABM__LISTED];
        abm_u32 found = 0;
        if (cl->GetDeviceIDs(platforms[p], 0xffffffffu, ABM__LISTED, ids, &found)) continue;
        for (abm_u32 d = 0; d < found && count < ABM__LISTED; d++, count++) {
            memset(&drivers[count], 0, sizeof *drivers);
            drivers[count].platform = platforms[p], drivers[count].id = ids[d];
            drivers[count].info.index = count;
            abm__describe_driver(cl, &drivers[count]);
        }
    }
    return count;
}

ABM_API int abm_devices(abm_device_info *devices, int most) {
    abm__opencl cl;
    abm__driver drivers[ABM__LISTED];
    int count = abm__list_drivers(&cl, drivers);
    for (int k = 0; devices && k < count && k < most; k++) devices[k] = drivers[k].info;
    return count;
}

typedef struct abm__kernel {
    struct abm__kernel *next;
    char name[ABM__NAME];
    abm__cl_kernel handle;
    size_t group; /* the most work-items in one */
    int has_run;
    abm_u32 arguments; /* a user's: the most that it was given, which the driver remembers */
    /* A rule's shapes and params, a copy of what was last sent there, and that write. */
    abm__cl_memory constants;
    char *sent;
    abm__cl_event sending;
} abm__kernel;

typedef struct abm__program {
    struct abm__program *next;
    const void *owner; /* the rule or the runtime's text that it was built from, */
    char *key;         /* or else the user's file name or source */
    abm__cl_program handle;
    abm__kernel *kernels;
    /* Records for the runtime's passes follow, so that none fails for memory in the midst of a
     * call. */
    int records, records_used;
} abm__program;

/* Working memory that algorithms share. None of it lasts from one call to the next. */
typedef struct abm__scratch {
    abm_buffer *items, *spare, *list, *tickets, *vacancies, *digits, *partials, *totals, *bounds;
} abm__scratch;

/* An OpenCL device, or with no queue the CPU path. */
struct abm__device {
    abm_sim *sim;
    abm__driver driver;
    abm__cl_context context;
    abm__cl_queue queue;
    abm__program *programs;
    abm__cl_event events[ABM__QUEUED]; /* launches that may not have ended, as a ring */
    abm_u64 launched, retired;
    abm_u64 held, allocations;
    abm__scratch scratch;
    abm_buffer *fault; /* the record of abm__fault */
    int number;
};

static abm_status abm__cl_status(abm__device *device, int code, const char *call) {
    if (!code) return ABM_OK;
    int full = code == ABM__CL_MEM_OBJECT_ALLOCATION_FAILURE || code == ABM__CL_OUT_OF_HOST_MEMORY;
    /* Buffers are made before a call changes anything. All else may fail part-way. */
    abm_status status = full && !strcmp(call, "CreateBuffer") ? ABM_NO_MEMORY : ABM_DEVICE_FAILED;
    abm__report(device->sim, status, "cl%s failed with OpenCL error %d on %s%s", call, code,
                device->driver.info.name, full ? ": out of memory" : "");
    return status;
}

#define ABM__CL(device, call, ...) \
    abm__cl_status(device, (device)->sim->cl->call(__VA_ARGS__), #call)

/* Waits for the oldest launches, until only `pending` are left, and counts their time. */
static abm_status abm__retire(abm__device *device, abm_u64 pending) {
    const abm__opencl *cl = device->sim->cl;
    if (device->launched - device->retired <= pending) return ABM_OK;
    abm_u64 end = device->launched - pending;
    int code = cl->WaitForEvents(1, &device->events[(end - 1) % ABM__QUEUED]);
    for (; device->retired < end; device->retired++) {
        abm__cl_event event = device->events[device->retired % ABM__QUEUED];
        abm_u64 start = 0, stop = 0;
        if (!cl->GetEventProfilingInfo(event, ABM__CL_PROFILING_COMMAND_START, 8, &start, NULL) &&
            !cl->GetEventProfilingInfo(event, ABM__CL_PROFILING_COMMAND_END, 8, &stop, NULL))
            device->sim->counters.kernel_seconds += 1e-9 * (double)(stop - start);
        cl->ReleaseEvent(event);
    }
    return abm__cl_status(device, code, "WaitForEvents");
}

static abm_status abm__drain(abm__device *device) {
    if (!device->queue) return ABM_OK;
    ABM__TRY(ABM__CL(device, Finish, device->queue));
    return abm__retire(device, 0);
}

ABM_API abm_status abm_finish(abm_sim *sim) {
    if (!sim) return ABM_INVALID;
    for (int d = 0; d < sim->device_count; d++) ABM__TRY(abm__drain(sim->devices[d]));
    return ABM_OK;
}

ABM_API abm_counters abm_get_counters(abm_sim *sim) {
    ABM__ZEROED(abm_counters, none);
    abm_finish(sim);
    return sim ? sim->counters : none;
}

/* Some drivers compile at a kernel's first launch, which therefore runs alone and is timed. */
static abm_status abm__enqueue(abm__device *device, abm__kernel *kernel, abm_u32 dims,
                               const size_t *items, const size_t *group) {
    abm_counters *counters = &device->sim->counters;
    if (!kernel->has_run) ABM__TRY(abm__drain(device));
    if (device->launched - device->retired == ABM__QUEUED)
        ABM__TRY(abm__retire(device, ABM__QUEUED / 2));
    double idle = kernel->has_run ? 0 : abm_seconds() - counters->kernel_seconds;
    int code = device->sim->cl->EnqueueNDRangeKernel(
        device->queue, kernel->handle, dims, NULL, items, group, 0, NULL,
        &device->events[device->launched % ABM__QUEUED]);
    ABM__REQUIRE(device->sim, code != ABM__CL_INVALID_KERNEL_ARGS,
                 "the kernel %s needs more arguments", kernel->name);
    ABM__TRY(abm__cl_status(device, code, "EnqueueNDRangeKernel"));
    device->launched++, counters->launches++;
    if (kernel->has_run) return ABM_OK;
    ABM__TRY(abm__drain(device));
    counters->build_seconds += fmax(abm_seconds() - counters->kernel_seconds - idle, 0);
    kernel->has_run = 1;
    return ABM_OK;
}

/* Launches over a box, as ABM__ITEMS in kernels/abm_rule.cl expects. A GPU gets a work-item an
 * element. Any other device gets one a stretch of `stretch` elements, which it can vectorise. */
static abm_status abm__enqueue_box(abm__device *device, abm__kernel *kernel, const abm_i64 *size,
                                   int flat, abm_i64 stretch) {
    size_t group[3] = {1, 1, 1}, items[3] = {(size_t)abm__parts(size[0], stretch), 0, 0};
    if (device->driver.is_wide) {
        group[0] = (size_t)abm__least(flat ? 256 : 64, (abm_i64)kernel->group);
        group[1] = flat ? 1 : (size_t)abm__least(4, (abm_i64)(kernel->group / group[0]));
        items[0] = (size_t)abm__round_up(size[0], (abm_i64)group[0]);
    }
    items[1] = (size_t)abm__round_up(size[1], (abm_i64)group[1]), items[2] = (size_t)size[2];
    return abm__enqueue(device, kernel, 3, items, group);
}

static abm_status abm__set_argument(abm__device *device, abm__kernel *kernel, abm_u32 *index,
                                    size_t size, const void *value) {
    int code = device->sim->cl->SetKernelArg(kernel->handle, (*index)++, size, value);
    ABM__REQUIRE(device->sim,
                 code > ABM__CL_INVALID_ARG_INDEX || code < ABM__CL_INVALID_KERNEL_ARGS,
                 "argument %u does not fit the kernel %s (OpenCL error %d)", (unsigned)*index,
                 kernel->name, code);
    return abm__cl_status(device, code, "SetKernelArg");
}

/* == [4] OpenCL: sources and programs ========================================================== */

static const char *abm__base_name(const char *path) {
    const char *base = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\') base = path + 1;
    return base;
}

/* Reads folder + below + name into `text`, if there is such a file. */
static int abm__read_source(abm__text *text, const char *folder, size_t length, const char *below,
                            const char *name) {
    char path[ABM__PATH], block[4096];
    if (length >= ABM__PATH) return 0;
    int size = snprintf(path, sizeof path, "%.*s%s%s", (int)length, folder, below, name);
    FILE *file = size > 0 && size < ABM__PATH ? abm__open_file(path, 0) : NULL;
    if (!file) return 0;
    for (size_t got = sizeof block; got == sizeof block && text->length < 1 << 26;) {
        char *end = abm__extend(text, got = fread(block, 1, sizeof block, file));
        if (!end) break;
        memcpy(end, block, got);
    }
    fclose(file);
    return 1;
}

static int abm__read_beside(abm__text *text, const char *path, const char *name) {
    static const char *const below[] = {"", "kernels/", "../kernels/", "../share/abm/kernels/"};
    for (int k = 0; k < 4; k++)
        if (abm__read_source(text, path, (size_t)(abm__base_name(path) - path), below[k], name))
            return 1;
    return 0;
}

/* The manual gives the order. `hint` is the path of a file that should lie beside it. */
static abm_status abm__find_source(abm__text *text, const char *name, const char *hint) {
    abm_sim *sim = text->sim;
    const char *base = abm__base_name(name);
    char program[ABM__PATH];
#ifdef _WIN32
    const char *separator = ";";
#else
    const char *separator = ":";
#endif
    for (const abm_source *source = sim->desc.sources; source && source->name; source++)
        if (!strcmp(source->name, base)) return abm__print(text, "%s", source->text), text->status;
    for (const char *folder = sim->kernel_path; folder && *folder; folder += *folder != 0) {
        size_t length = strcspn(folder, separator);
        if (length && abm__read_source(text, folder, length, "/", base)) return text->status;
        folder += length;
    }
    abm__program_path(program);
    if (*program && abm__read_beside(text, program, base)) return text->status;
#ifdef ABM_KERNEL_DIR
    if (abm__read_source(text, ABM_KERNEL_DIR, strlen(ABM_KERNEL_DIR), "/", base))
        return text->status;
#endif
    if (abm__read_source(text, hint, (size_t)(abm__base_name(hint) - hint), "", name) ||
        abm__read_beside(text, __FILE__, base))
        return text->status;
    return ABM__FAIL(sim, ABM_BUILD_FAILED,
                     "OpenCL needs the file %s: put it beside the program or in kernels/ there, or "
                     "name its folder in ABM_KERNEL_PATH",
                     base);
}

/* A file name goes into a #line mark, where it must stay text. */
static void abm__mark_line(abm__text *out, int line, const char *name) {
    abm__print(out, "\n#line %d \"", line);
    for (name = abm__base_name(name); *name; name++)
        abm__print(out, "%c", *name == '"' || *name == '?' || (abm_u8)*name < ' ' ? '_' : *name);
    abm__print(out, "\"\n");
}

static void abm__splice_file(abm__text *out, const char *name, const char *hint, int depth);

/* Drivers get one flat source, since their caches miss edits to included files. */
static void abm__splice(abm__text *out, const char *text, const char *path, int depth) {
    abm__mark_line(out, 1, path);
    if (!strncmp(text, "\xef\xbb\xbf", 3)) text += 3;
    for (int line = 1; *text && !out->status; line++) {
        char name[256] = "";
        size_t length = strcspn(text, "\n");
        if (*text == '#' && sscanf(text, "#include \"%255[^\"\n]", name) == 1 &&
            strstr(name, ".cl")) {
            if (depth < 8 && strcmp(abm__base_name(name), abm__base_name(path)))
                abm__splice_file(out, name, path, depth + 1);
            abm__mark_line(out, line + 1, path);
        } else {
            abm__print(out, "%.*s\n", strcmp(name, "abm.h") ? (int)length : 0, text);
        }
        text += length + (text[length] != 0);
    }
}

static void abm__splice_file(abm__text *out, const char *name, const char *hint, int depth) {
    abm__text file = {out->sim, NULL, 0, 0, ABM_OK};
    char path[ABM__PATH];
    snprintf(path, sizeof path, "%.*s%s", (int)(abm__base_name(hint) - hint), hint, name);
    if (!out->status) out->status = abm__find_source(&file, name, hint);
    if (!out->status) abm__splice(out, file.data ? file.data : "", path, depth);
    abm__release(out->sim, file.data);
}

/* All that comes before a model on a device. */
static void abm__print_vocabulary(abm__text *out, const abm__device *device, int checked) {
    abm__print(out, "#define ABM__CHECKED %d\n#define ABM__GPU %d\n#define ABM__DOUBLES %d\n",
               checked, device->driver.is_wide, device->driver.info.has_doubles);
    abm__splice_file(out, "abm_rule.cl", "", 0);
    abm__mark_line(out, 1, "abm.h");
    abm__print(out, "%s\n%s\n%s\n%s\n%s\n", abm__maths_text, abm__handles_text, abm__requests_text,
               abm__random_text, abm__lists_text);
}

static void abm__dump_source(const char *source) {
    const char *folder = getenv("ABM_DUMP");
    char path[ABM__PATH];
    if (!folder || !*folder) return;
    snprintf(path, sizeof path, "%s/%016llx.cl", folder,
             (unsigned long long)abm__hash_text(source));
    FILE *file = abm__open_file(path, 1);
    if (file) fputs(source, file), fclose(file);
}

static abm_status abm__report_build(abm__device *device, abm__cl_program program,
                                    const char *what) {
    abm_sim *sim = device->sim;
    size_t size = 0;
    sim->cl->GetProgramBuildInfo(program, device->driver.id, ABM__CL_PROGRAM_BUILD_LOG, 0, NULL,
                                 &size);
    char *log = (char *)abm__allocate(sim, size + 1);
    if (!log) return ABM_NO_MEMORY;
    sim->cl->GetProgramBuildInfo(program, device->driver.id, ABM__CL_PROGRAM_BUILD_LOG, size, log,
                                 NULL);
    const char *stale = strstr(log, "abm_program_expects"), *error = strstr(log, "error");
    int mismatch = stale && (!error || stale < error + strcspn(error, "\n"));
    abm__report(
        sim, ABM_BUILD_FAILED, "%s %s %s%s:\n%.3500s", abm__base_name(what),
        mismatch ? "no longer matches the program, so rebuild that. On" : "does not build on",
        device->driver.info.name, device->driver.info.has_doubles ? "" : " (no doubles)", log);
    abm__release(sim, log);
    return ABM_BUILD_FAILED;
}

static abm_status abm__compile(abm__device *device, abm__program *program, const char *source,
                               const char *what) {
    const abm__opencl *cl = device->sim->cl;
    double start = abm_seconds();
    int code = 0;
    abm__dump_source(source);
    program->handle = cl->CreateProgramWithSource(device->context, 1, &source, NULL, &code);
    ABM__TRY(abm__cl_status(device, code, "CreateProgramWithSource"));
    code = cl->BuildProgram(program->handle, 1, &device->driver.id,
                            device->driver.rounds_well
                                ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                                : "-cl-std=CL1.2 -w",
                            NULL, NULL);
    device->sim->counters.builds++;
    device->sim->counters.build_seconds += abm_seconds() - start;
    if (code == ABM__CL_BUILD_PROGRAM_FAILURE)
        return abm__report_build(device, program->handle, what);
    return abm__cl_status(device, code, "BuildProgram");
}

static void abm__free_program(abm_sim *sim, abm__program *program) {
    for (abm__kernel *kernel = program->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        if (kernel->sending) sim->cl->ReleaseEvent(kernel->sending);
        if (kernel->constants) sim->cl->ReleaseMemObject(kernel->constants);
        sim->cl->ReleaseKernel(kernel->handle);
        abm__release(sim, kernel->sent);
        if (!program->records) abm__release(sim, kernel);
    }
    if (program->handle) sim->cl->ReleaseProgram(program->handle);
    abm__release(sim, program->key);
    abm__release(sim, program);
}

static abm__program *abm__find_program(abm__device *device, const void *owner, const char *key) {
    abm__program *program = device->programs;
    while (program && (program->owner != owner || strcmp(program->key, key)))
        program = program->next;
    return program;
}

/* Builds and keeps a program, and frees its source. Gives NULL on failure. */
static abm__program *abm__build(abm__device *device, const void *owner, const char *key,
                                abm__text *source, const char *what) {
    abm_sim *sim = device->sim;
    int records = 0;
    for (const char *at = source->data; !source->status && (at = strstr(at, "_PASS(abm__")) != NULL;
         at++)
        records++;
    size_t size = sizeof(abm__program) + (size_t)records * sizeof(abm__kernel);
    abm__program *program = source->status ? NULL : (abm__program *)abm__allocate(sim, size);
    if (program) program->records = records;
    if (program && (program->key = abm__keep_text(sim, key)) != NULL &&
        !abm__compile(device, program, source->data, what)) {
        program->owner = owner, program->next = device->programs;
        device->programs = program;
    } else if (program) {
        abm__free_program(sim, program);
        program = NULL;
    }
    abm__release(sim, source->data);
    return program;
}

/* Gives NULL on failure, or if the program is NULL. */
static abm__kernel *abm__kernel_in(abm__device *device, abm__program *program, const char *name) {
    abm_sim *sim = device->sim;
    int code = 0;
    if (!program) return NULL;
    for (abm__kernel *kernel = program->kernels; kernel; kernel = kernel->next)
        if (!strcmp(kernel->name, name)) return kernel;
    abm__kernel *kernel = program->records ? (abm__kernel *)(program + 1) + program->records_used
                                           : (abm__kernel *)abm__allocate(sim, sizeof *kernel);
    if (kernel && !abm__keep_name(sim, kernel->name, name)) {
        kernel->handle = sim->cl->CreateKernel(program->handle, name, &code);
        if (code == ABM__CL_INVALID_KERNEL_NAME)
            abm__report(sim, ABM_BUILD_FAILED, "there is no kernel named %s in that source", name);
        else if (!abm__cl_status(device, code, "CreateKernel") &&
                 !ABM__CL(device, GetKernelWorkGroupInfo, kernel->handle, device->driver.id,
                          ABM__CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &kernel->group, NULL)) {
            kernel->next = program->kernels, program->records_used++;
            return program->kernels = kernel;
        }
        if (kernel->handle) sim->cl->ReleaseKernel(kernel->handle);
    }
    if (!program->records) abm__release(sim, kernel);
    return NULL;
}

/* The failure that a function which gave NULL has reported. */
static abm_status abm__failure(const abm_sim *sim) {
    return sim->status ? sim->status : ABM_INVALID;
}

/* == [5] buffers =============================================================================== */

struct abm_buffer {
    abm__device *device;
    void *handle; /* what a kernel is given: an address on the CPU path, else a cl_mem */
    void *block;  /* host memory: the buffer itself on the CPU path, else a copied mapping */
    size_t size, block_size;
    abm_u64 written; /* the simulation's clock at the last change */
    abm_scheme scheme;
    int is_mapped, is_staged, is_users, is_born_clear;
    abm_access access, mapped_for; /* by kernels, and by the host */
    size_t mapped_offset, mapped_size;
    void *mapping;
    abm_buffer *next, *replicas[ABM__DEVICES]; /* a user's: its copies on the other devices */
    char name[ABM__NAME];
};

static void *abm__handle(const abm_buffer *buffer) { return buffer ? buffer->handle : NULL; }
static abm__cl_memory abm__memory(const abm_buffer *buffer) {
    return (abm__cl_memory)buffer->handle;
}
static void abm__touch(abm_buffer *buffer) { buffer->written = ++buffer->device->sim->clock; }

/* Sizes are doubles here, so that no product can overflow before it is checked. */
static abm_status abm__check_room(abm__device *device, double total, double largest) {
    const abm__driver *driver = &device->driver;
    if ((double)device->held + total > (double)driver->info.memory)
        return ABM__FAIL(device->sim, ABM_NO_MEMORY,
                         "this needs %.0f MiB of memory, and %s has %.0f MiB",
                         abm__mebibytes((double)device->held + total),
                         device->queue ? driver->info.name : "the machine",
                         abm__mebibytes((double)driver->info.memory));
    if (largest > (double)driver->largest || largest > (double)(SIZE_MAX / 2))
        return ABM__FAIL(device->sim, ABM_NO_MEMORY,
                         "this needs %.0f MiB of memory in one piece, and %s allows %.0f MiB",
                         abm__mebibytes(largest), driver->info.name,
                         abm__mebibytes((double)driver->largest));
    return ABM_OK;
}

/* Columns start at different offsets in a page, or they would compete for the same cache sets. */
static abm_status abm__hold_on_host(abm_buffer *buffer) {
    size_t slack = (size_t)abm__least((abm_i64)buffer->size / 64, 1 << 17) + 1;
    size_t stagger = (size_t)(buffer->device->allocations++ * 4288 % slack) & ~(size_t)63;
    abm_sim *sim = buffer->device->sim;
    size_t size = buffer->size + stagger + 64;
    /* Untouched pages of zeros cost no time, so a run that will not fit gets to its refusal soon.
     */
    char *block = size >= 32 << 20 && !sim->desc.allocate ? (char *)calloc(size, 1) : NULL;
    buffer->is_born_clear = block != NULL;
    if (!block) block = (char *)abm__allocate_raw(sim, size);
    if (!block) return ABM_NO_MEMORY;
    buffer->block = block;
    buffer->handle = block + (0 - (uintptr_t)block) % 64 + stagger;
#ifdef __linux__
    size_t skip = (0 - (uintptr_t)block) % 65536;
    if (buffer->size >= 4 << 20 && !sim->desc.allocate)
        abm__madvise(block + skip, (buffer->size - skip) & ~(size_t)65535, ABM__HUGE_PAGES);
#endif
    return ABM_OK;
}

static abm_status abm__hold_on_device(abm_buffer *buffer, abm_access access) {
    abm__device *device = buffer->device;
    abm_u64 flags = access == ABM_READ_ONLY    ? ABM__CL_MEM_READ_ONLY
                    : access == ABM_WRITE_ONLY ? ABM__CL_MEM_WRITE_ONLY
                                               : ABM__CL_MEM_READ_WRITE;
    int code = 0;
    if (buffer->scheme == ABM_CPU_RESIDENT) flags |= ABM__CL_MEM_ALLOC_HOST_PTR;
    else if (buffer->scheme != ABM_COPIED && device->driver.is_persistent)
        flags |= ABM__CL_MEM_USE_PERSISTENT_MEM_AMD;
    size_t size = (size_t)abm__round_up(abm__most((abm_i64)buffer->size, 1), 64);
    buffer->handle = device->sim->cl->CreateBuffer(device->context, flags, size, NULL, &code);
    return abm__cl_status(device, code, "CreateBuffer");
}

static abm_scheme abm__possible_scheme(const abm__device *device, abm_scheme scheme) {
    if (!device->queue) return ABM_CPU_RESIDENT;
    if (scheme == ABM_AUTO_SCHEME)
        return device->driver.info.shares_memory ? ABM_CPU_RESIDENT : ABM_COPIED;
    return scheme == ABM_CPU_RESIDENT || device->driver.maps_device ? scheme : ABM_COPIED;
}

static abm_status abm__check_scheme(abm_sim *sim, abm_scheme scheme) {
    ABM__REQUIRE(sim, (unsigned)scheme <= ABM_MIXED, "%d is not an abm_scheme", (int)scheme);
    return ABM_OK;
}

/* Frees a buffer, if there is one, and forgets it. */
static void abm__drop(abm_buffer **owner) {
    abm_buffer *buffer = *owner;
    if (!buffer) return;
    abm__device *device = buffer->device;
    abm_sim *sim = device->sim;
    if (device->queue && buffer->is_mapped && !buffer->is_staged)
        sim->cl->EnqueueUnmapMemObject(device->queue, abm__memory(buffer), buffer->mapping, 0, NULL,
                                       NULL);
    if (device->queue && buffer->handle) sim->cl->ReleaseMemObject(abm__memory(buffer));
    sim->mappings -= buffer->is_mapped;
    device->held -= buffer->size, sim->counters.bytes_held -= buffer->size;
    abm__release(sim, buffer->block);
    abm__release(sim, buffer);
    *owner = NULL;
}

/* The contents are unset. */
static abm_status abm__new_buffer(abm__device *device, abm_buffer **owner, abm_i64 size,
                                  abm_scheme scheme, abm_access access) {
    ABM__TRY(abm__check_room(device, (double)size, (double)size));
    abm_buffer *buffer = *owner = (abm_buffer *)abm__allocate(device->sim, sizeof *buffer);
    if (!buffer) return ABM_NO_MEMORY;
    buffer->device = device, buffer->size = (size_t)size, buffer->access = access;
    buffer->scheme = abm__possible_scheme(device, scheme);
    device->held += buffer->size, device->sim->counters.bytes_held += buffer->size;
    abm__touch(buffer);
    abm_status status =
        device->queue ? abm__hold_on_device(buffer, access) : abm__hold_on_host(buffer);
    if (status) abm__drop(owner);
    return status;
}

/* Makes sure of room in a working buffer, whose contents may be lost. */
static abm_status abm__need(abm__device *device, abm_buffer **owner, abm_i64 size) {
    abm_i64 had = *owner ? (abm_i64)(*owner)->size : 0;
    if (*owner && had >= size) return ABM_OK;
    abm__drop(owner);
    return abm__new_buffer(device, owner, abm__most(size, had + had / 4), ABM_AUTO_SCHEME,
                           ABM_READ_WRITE);
}

typedef struct abm__move {
    char *to;
    const char *from; /* or NULL for zeros */
} abm__move;

static void abm__move_range(const void *context, abm_i64 first, abm_i64 end) {
    const abm__move *move = (const abm__move *)context;
    if (move->from) memcpy(move->to + first, move->from + first, (size_t)(end - first));
    else memset(move->to + first, 0, (size_t)(end - first));
}

static abm_status abm__move_bytes(abm_sim *sim, void *to, const void *from, abm_i64 size) {
    abm__move move = {(char *)to, (const char *)from};
    int tasks = abm__tasks_for(sim, size, (double)size / 32);
    abm__parallel_ranges(sim, 0, size, tasks, abm__move_range, &move);
    return ABM_OK;
}

/* Transfers block. They first wait for the kernels, whose time is not theirs. */
static abm_status abm__put(abm_buffer *buffer, abm_i64 offset, abm_i64 size, const void *from) {
    abm__device *device = buffer->device;
    abm_counters *counters = &device->sim->counters;
    abm__touch(buffer);
    if (!device->queue || !size)
        return abm__move_bytes(device->sim, (char *)buffer->handle + offset, from, size);
    ABM__TRY(abm__retire(device, 0));
    double start = abm_seconds();
    ABM__TRY(ABM__CL(device, EnqueueWriteBuffer, device->queue, abm__memory(buffer), 1,
                     (size_t)offset, (size_t)size, from, 0, NULL, NULL));
    counters->bytes_to_device += (abm_u64)size, counters->transfer_seconds += abm_seconds() - start;
    return ABM_OK;
}

static abm_status abm__fetch(abm_buffer *buffer, abm_i64 offset, abm_i64 size, void *to) {
    abm__device *device = buffer->device;
    abm_counters *counters = &device->sim->counters;
    if (!device->queue || !size)
        return abm__move_bytes(device->sim, to, (char *)buffer->handle + offset, size);
    ABM__TRY(abm__retire(device, 0));
    double start = abm_seconds();
    ABM__TRY(ABM__CL(device, EnqueueReadBuffer, device->queue, abm__memory(buffer), 1,
                     (size_t)offset, (size_t)size, to, 0, NULL, NULL));
    counters->bytes_to_host += (abm_u64)size, counters->transfer_seconds += abm_seconds() - start;
    return ABM_OK;
}

/* Within one device. The two ranges must not overlap. */
static abm_status abm__copy(abm_buffer *to, abm_i64 at, abm_buffer *from, abm_i64 offset,
                            abm_i64 size) {
    abm__device *device = to->device;
    abm__touch(to);
    if (!size) return ABM_OK;
    if (!device->queue)
        return abm__move_bytes(device->sim, (char *)to->handle + at, (char *)from->handle + offset,
                               size);
    return ABM__CL(device, EnqueueCopyBuffer, device->queue, abm__memory(from), abm__memory(to),
                   (size_t)offset, (size_t)at, (size_t)size, 0, NULL, NULL);
}

/* On a device, a few zeros are doubled again and again, which needs no kernel and no bulk transfer.
 */
static abm_status abm__clear(abm_buffer *buffer, abm_i64 offset, abm_i64 size) {
    static const char zeros[4096] = {0};
    abm__device *device = buffer->device;
    abm_i64 done = abm__least(size, (abm_i64)sizeof zeros);
    abm__touch(buffer);
    if (!size) return ABM_OK;
    if (!device->queue)
        return abm__move_bytes(device->sim, (char *)buffer->handle + offset, NULL, size);
    ABM__TRY(ABM__CL(device, EnqueueWriteBuffer, device->queue, abm__memory(buffer), 0,
                     (size_t)offset, (size_t)done, zeros, 0, NULL, NULL));
    device->sim->counters.bytes_to_device += (abm_u64)done;
    for (; done < size; done *= 2)
        ABM__TRY(abm__copy(buffer, offset + done, buffer, offset, abm__least(done, size - done)));
    return ABM_OK;
}

/* Makes a buffer of zeros, unless there is one already. */
static abm_status abm__need_zeros(abm__device *device, abm_buffer **owner, abm_i64 size,
                                  abm_scheme scheme) {
    if (*owner) return ABM_OK;
    ABM__TRY(abm__new_buffer(device, owner, size, scheme, ABM_READ_WRITE));
    abm_status status = (*owner)->is_born_clear ? ABM_OK : abm__clear(*owner, 0, size);
    if (status) abm__drop(owner);
    return status;
}

static abm_status abm__map_copy(abm_buffer *buffer, abm_access access, size_t offset, size_t size) {
    abm_sim *sim = buffer->device->sim;
    if (!buffer->block || buffer->block_size < size) {
        abm__release(sim, buffer->block);
        buffer->block = abm__allocate_raw(sim, buffer->block_size = size);
        if (!buffer->block) return ABM_NO_MEMORY;
    }
    buffer->mapping = buffer->block;
    if (access == ABM_WRITE_ONLY) return ABM_OK;
    return abm__fetch(buffer, (abm_i64)offset, (abm_i64)size, buffer->block);
}

static abm_status abm__map_direct(abm_buffer *buffer, abm_access access, size_t offset,
                                  size_t size) {
    abm__device *device = buffer->device;
    abm_counters *counters = &device->sim->counters;
    abm_u64 flags = access == ABM_READ_ONLY    ? ABM__CL_MAP_READ
                    : access == ABM_WRITE_ONLY ? ABM__CL_MAP_WRITE_INVALIDATE_REGION
                                               : ABM__CL_MAP_READ | ABM__CL_MAP_WRITE;
    int code = 0;
    ABM__TRY(abm__retire(device, 0));
    double start = abm_seconds();
    buffer->mapping = device->sim->cl->EnqueueMapBuffer(device->queue, abm__memory(buffer), 1,
                                                        flags, offset, size, 0, NULL, NULL, &code);
    ABM__TRY(abm__cl_status(device, code, "EnqueueMapBuffer"));
    counters->bytes_mapped += size, counters->transfer_seconds += abm_seconds() - start;
    return ABM_OK;
}

static abm_status abm__check_unmapped(const abm_buffer *buffer, const char *name) {
    ABM__REQUIRE(buffer->device->sim, !buffer->is_mapped, "\"%s\" is mapped: call abm_unmap first",
                 *name ? name : "a buffer");
    return ABM_OK;
}

static abm_status abm__map(abm_buffer *buffer, abm_access access, size_t offset, size_t size) {
    abm_sim *sim = buffer->device->sim;
    ABM__TRY(abm__check_unmapped(buffer, buffer->name));
    ABM__REQUIRE(sim, (unsigned)access <= ABM_WRITE_ONLY, "%d is not an abm_access", (int)access);
    ABM__REQUIRE(sim, offset <= buffer->size && size <= buffer->size - offset,
                 "cannot map %.0f bytes at %.0f of a buffer of %.0f", (double)size, (double)offset,
                 (double)buffer->size);
    buffer->is_staged =
        buffer->device->queue && (!size || buffer->scheme == ABM_COPIED ||
                                  (buffer->scheme == ABM_MIXED && access != ABM_WRITE_ONLY));
    if (!buffer->device->queue) buffer->mapping = (char *)buffer->handle + offset;
    else if (buffer->is_staged) ABM__TRY(abm__map_copy(buffer, access, offset, size));
    else ABM__TRY(abm__map_direct(buffer, access, offset, size));
    buffer->mapped_for = access, buffer->mapped_offset = offset, buffer->mapped_size = size;
    buffer->is_mapped = 1, sim->mappings++;
    return ABM_OK;
}

ABM_API void *abm_map(abm_buffer *buffer, abm_access access, size_t offset, size_t size) {
    return buffer && !abm__map(buffer, access, offset, size) ? buffer->mapping : NULL;
}

ABM_API abm_status abm_unmap(abm_buffer *buffer) {
    if (!buffer) return ABM_INVALID;
    abm__device *device = buffer->device;
    ABM__REQUIRE(device->sim, buffer->is_mapped, "abm_unmap: the buffer is not mapped");
    if (buffer->mapped_for != ABM_READ_ONLY) abm__touch(buffer);
    if (device->queue && !buffer->is_staged) {
        double start = abm_seconds();
        ABM__TRY(ABM__CL(device, EnqueueUnmapMemObject, device->queue, abm__memory(buffer),
                         buffer->mapping, 0, NULL, NULL));
        buffer->is_mapped = 0, device->sim->mappings--;
        if (buffer->is_users) ABM__TRY(ABM__CL(device, Finish, device->queue)); /* to time it */
        device->sim->counters.transfer_seconds += abm_seconds() - start;
        return ABM_OK;
    }
    buffer->is_mapped = 0, device->sim->mappings--;
    if (!device->queue || buffer->mapped_for == ABM_READ_ONLY) return ABM_OK;
    return abm__put(buffer, (abm_i64)buffer->mapped_offset, (abm_i64)buffer->mapped_size,
                    buffer->block);
}

/* A user's buffer as another device of the list sees it. */
static abm_status abm__replicate(abm_buffer *buffer, abm__device *device) {
    abm_buffer **replica = &buffer->replicas[device->number];
    if (*replica && (*replica)->written > buffer->written) return ABM_OK;
    ABM__TRY(abm__need(device, replica, (abm_i64)buffer->size));
    (*replica)->written = 0;
    ABM__TRY(abm__map(buffer, ABM_READ_ONLY, 0, buffer->size));
    abm_status status = abm__put(*replica, 0, (abm_i64)buffer->size, buffer->mapping);
    abm_status unmapped = abm_unmap(buffer);
    return status ? status : unmapped;
}

/* == [5] buffers: the cost model =============================================================== */

static double abm__time_for(double bytes, double bandwidth) {
    return bytes > 0 ? bytes / bandwidth : 0;
}

/* Each byte is written by the host before it is sent, and read after it is fetched. */
static double abm__cost(const abm_bandwidth *b, abm_scheme scheme, abm_usage usage) {
    int on_host = scheme == ABM_CPU_RESIDENT, copied = scheme == ABM_COPIED;
    return abm__time_for(usage.sent, on_host || copied ? b->cpu_write_host : b->cpu_write_device) +
           abm__time_for(copied ? usage.sent : 0, b->copy_to_device) +
           abm__time_for(usage.read, on_host ? b->gpu_read_host : b->gpu_read_device) +
           abm__time_for(usage.written, on_host ? b->gpu_write_host : b->gpu_write_device) +
           abm__time_for(copied || scheme == ABM_MIXED ? usage.fetched : 0, b->copy_to_host) +
           abm__time_for(usage.fetched,
                         scheme == ABM_GPU_RESIDENT ? b->cpu_read_device : b->cpu_read_host);
}

static abm_scheme abm__cheapest(const abm_bandwidth *bandwidth, abm_usage usage, abm_scheme last) {
    abm_scheme best = ABM_COPIED;
    for (int scheme = ABM_CPU_RESIDENT; scheme <= (int)last; scheme++)
        if (abm__cost(bandwidth, (abm_scheme)scheme, usage) < abm__cost(bandwidth, best, usage))
            best = (abm_scheme)scheme;
    return best;
}

ABM_API double abm_predict(const abm_bandwidth *bandwidth, abm_scheme scheme, abm_usage usage) {
    if (!bandwidth || (unsigned)scheme > ABM_MIXED) return (double)abm__nan();
    return abm__cost(bandwidth, scheme ? scheme : abm__cheapest(bandwidth, usage, ABM_MIXED),
                     usage);
}

/* Kernels that need no file: the probe of section [12], and streams for the calibration. */
static const char abm__instruments[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "kernel void abm__probe(global float *v) {\n"
    "    global float *x = v + 4 * get_global_id(0), *y = x + 1;\n"
    "    float a = *x, b = *y;\n"
    "    x[0] = a / b, x[1] = sqrt(a), x[2] = a * b - x[2], x[3] = x[3] * 0.5f;\n"
    "}\n"
    "kernel void abm__stream_in(global uint4 *v) {\n"
    "    if (all(v[get_global_id(0)] == (uint4)(2))) v[0] = (uint4)(1);\n"
    "}\n"
    "kernel void abm__stream_out(global uint4 *v) { v[get_global_id(0)] = (uint4)(1); }\n";

static abm_status abm__run_instrument(const char *name, abm_buffer *buffer) {
    abm__device *device = buffer->device;
    abm__program *program = abm__find_program(device, abm__instruments, "");
    abm__text source = {device->sim, NULL, 0, 0, ABM_OK};
    size_t items = buffer->size / 16;
    abm_u32 index = 0;
    if (!program) {
        abm__print(&source, "%s", abm__instruments);
        program = abm__build(device, abm__instruments, "", &source, "the probe");
    }
    abm__kernel *kernel = abm__kernel_in(device, program, name);
    if (!kernel) return abm__failure(device->sim);
    ABM__TRY(abm__set_argument(device, kernel, &index, sizeof(void *), &buffer->handle));
    ABM__TRY(abm__enqueue(device, kernel, 1, &items, NULL));
    return abm__drain(device);
}

enum { ABM__CPU_WRITE, ABM__CPU_READ, ABM__GPU_WRITE, ABM__GPU_READ, ABM__SEND, ABM__RETURN };

static abm_status abm__use_path(abm_buffer *buffer, int path, void *host, abm_i64 size) {
    if (path == ABM__SEND) return abm__put(buffer, 0, size, host);
    if (path == ABM__RETURN) return abm__fetch(buffer, 0, size, host);
    if (path >= ABM__GPU_WRITE && buffer->device->queue)
        return abm__run_instrument(path == ABM__GPU_READ ? "abm__stream_in" : "abm__stream_out",
                                   buffer);
    int writing = path == ABM__CPU_WRITE || path == ABM__GPU_WRITE;
    ABM__TRY(abm__map(buffer, writing ? ABM_WRITE_ONLY : ABM_READ_ONLY, 0, (size_t)size));
    if (writing) memset(buffer->mapping, 1, (size_t)size);
    else *(volatile char *)host = memchr(buffer->mapping, 2, (size_t)size) != NULL;
    return abm_unmap(buffer);
}

static abm_status abm__best_rate(abm_buffer *buffer, int path, void *host, abm_i64 size,
                                 double *rate) {
    *rate = 0;
    for (int k = 0; k < 3; k++) {
        double start = abm_seconds();
        ABM__TRY(abm__use_path(buffer, path, host, size));
        *rate = fmax(*rate, (double)size / fmax(abm_seconds() - start, 1e-9));
    }
    return ABM_OK;
}

/* On more than a cache holds, unless a sample shows uncached memory, which the host would take
 * seconds to read. `rates` has an entry a path. */
static abm_status abm__measure_paths(abm__device *device, abm_scheme scheme, int paths,
                                     double *rates) {
    abm_i64 size = abm__least(64 << 20, (abm_i64)(device->driver.largest / 8) & ~(abm_i64)65535);
    abm_buffer *buffer = NULL;
    void *host = abm__allocate(device->sim, paths > ABM__SEND ? (size_t)size : 1);
    abm_status status =
        host ? abm__new_buffer(device, &buffer, size, scheme, ABM_READ_WRITE) : ABM_NO_MEMORY;
    if (!status) buffer->is_users = 1;
    for (int path = 0; path < paths && !status; path++) {
        if (path == ABM__CPU_READ)
            status = abm__best_rate(buffer, path, host, size / 256, &rates[path]);
        if (!status && (path != ABM__CPU_READ || rates[path] > 2e8))
            status = abm__best_rate(buffer, path, host, size, &rates[path]);
    }
    abm__drop(&buffer);
    abm__release(device->sim, host);
    return status;
}

static abm_status abm__check_open(abm_sim *sim) {
    return !sim ? ABM_INVALID : sim->device_count ? ABM_OK : abm__failure(sim);
}

ABM_API abm_status abm_calibrate(abm_sim *sim, abm_bandwidth *bandwidth) {
    double host[6] = {0}, card[6] = {0};
    ABM__TRY(abm__check_open(sim));
    ABM__TRY(abm__measure_paths(sim->devices[0], ABM_CPU_RESIDENT, ABM__SEND, host));
    ABM__TRY(abm__measure_paths(sim->devices[0], ABM_GPU_RESIDENT, ABM__RETURN + 1, card));
    abm_bandwidth measured = {card[ABM__SEND],      card[ABM__RETURN],    host[ABM__CPU_READ],
                              host[ABM__CPU_WRITE], host[ABM__GPU_READ],  host[ABM__GPU_WRITE],
                              card[ABM__CPU_READ],  card[ABM__CPU_WRITE], card[ABM__GPU_READ],
                              card[ABM__GPU_WRITE]};
    sim->bandwidth = measured;
    if (bandwidth) *bandwidth = measured;
    return ABM_OK;
}

static abm_status abm__make_buffer(abm_sim *sim, const abm_buffer_desc *desc, abm_buffer **made) {
    abm__device *device = sim->devices[0];
    abm_scheme scheme = desc->scheme;
    abm_usage usage = desc->usage;
    ABM__TRY(abm__check_scheme(sim, scheme));
    ABM__REQUIRE(sim, (unsigned)desc->access <= ABM_WRITE_ONLY,
                 "abm_buffer_desc.access is not valid");
    ABM__TRY(abm__check_room(device, (double)desc->size, (double)desc->size));
    for (abm_buffer *other = sim->buffers; other && desc->name && *desc->name; other = other->next)
        ABM__REQUIRE(sim, strcmp(other->name, desc->name), "there is already a buffer \"%s\"",
                     desc->name);
    if (!scheme && device->queue && usage.sent + usage.read + usage.written + usage.fetched > 0) {
        if (!(sim->bandwidth.copy_to_device > 0)) ABM__TRY(abm_calibrate(sim, NULL));
        scheme = abm__cheapest(&sim->bandwidth, usage,
                               device->driver.maps_device ? ABM_MIXED : ABM_CPU_RESIDENT);
    }
    ABM__TRY(abm__new_buffer(device, made, (abm_i64)desc->size, scheme, desc->access));
    ABM__TRY(abm__keep_name(sim, (*made)->name, desc->name ? desc->name : ""));
    if (desc->data) return abm__put(*made, 0, (abm_i64)desc->size, desc->data);
    return abm__clear(*made, 0, (abm_i64)desc->size);
}

ABM_API abm_buffer *abm_make_buffer(abm_sim *sim, const abm_buffer_desc *desc) {
    ABM__ZEROED(abm_buffer_desc, defaults);
    abm_buffer *buffer = NULL;
    if (abm__check_open(sim) || abm__make_buffer(sim, desc ? desc : &defaults, &buffer)) {
        abm__drop(&buffer);
        return NULL;
    }
    buffer->is_users = 1, buffer->next = sim->buffers;
    return sim->buffers = buffer;
}

ABM_API void abm_free_buffer(abm_buffer *buffer) {
    if (!buffer || !buffer->is_users) return;
    abm_buffer **link = &buffer->device->sim->buffers;
    while (*link != buffer) link = &(*link)->next;
    *link = buffer->next;
    for (int d = 0; d < ABM__DEVICES; d++) abm__drop(&buffer->replicas[d]);
    abm__drop(&buffer);
}

ABM_API abm_scheme abm_buffer_scheme(const abm_buffer *buffer) {
    return buffer ? buffer->scheme : ABM_AUTO_SCHEME;
}

ABM_API void *abm_native_buffer(const abm_buffer *buffer) {
    return buffer && buffer->device->queue ? buffer->handle : NULL;
}

/* == [5] buffers: passes ======================================================================= */
/* A pass is one of the runtime's own kernels, written once: ABM__PASS(name, cost) { ... } runs for
 * each item `i`, on either back end. Its cost is a guess at the nanoseconds that an item takes. It
 * names its arguments with ABM__ARRAY and ABM__NUMBER, in the order in which ABM__RUN gives them.
 */

// clang-format off
ABM__SHARED(abm__passes_text,
enum { ABM__ARRAYS = 12 };

typedef struct abm__numbers {
    abm_i64 first, end; /* the items */
    abm_i64 number[12];
    abm__shape shape;
} abm__numbers;

typedef struct abm__args {
    abm__numbers given;
    ABM_GLOBAL void *array[ABM__ARRAYS];
    int vector; /* the CPU path's instruction set */
} abm__args;
)
// clang-format on

typedef struct abm__pass {
    const char *name;
    abm__range_task loop;
    double cost;
} abm__pass;

#define ABM__ARRAY(k, T, name) T *const name = (T *)p->array[k]
#define ABM__NUMBER(k, T, name) const T name = (T)p->given.number[k]
#define ABM__PASS(name, cost) \
    static inline void name##_item(const abm__args *p, abm_i64 i); \
    ABM__FLAT static void name##_loop(const void *args, abm_i64 first, abm_i64 end) { \
        const abm__args p = *(const abm__args *)args; \
        for (abm_i64 i = first; i < end; i++) name##_item(&p, i); \
    } \
    static const abm__pass name = {#name, name##_loop, cost}; \
    static inline void name##_item(const abm__args *p, abm_i64 i ABM__UNUSED)

/* A pass that loops over its items itself, from `low` to below `high`. A device gives it one. */
#define ABM__RANGE_PASS(name, cost) \
    static inline void name##_range(const abm__args *p, abm_i64 low, abm_i64 high); \
    ABM__FLAT static void name##_loop(const void *args, abm_i64 first, abm_i64 end) { \
        const abm__args p = *(const abm__args *)args; \
        name##_range(&p, first, end); \
    } \
    static const abm__pass name = {#name, name##_loop, cost}; \
    static inline void name##_range(const abm__args *p, abm_i64 low, abm_i64 high)

/* A pass without branches or atomics, which gets a vector loop for each instruction set. */
#define ABM__WIDE_PASS(name, cost) \
    static inline void name##_item(const abm__args *p, abm_i64 i); \
    ABM__OPEN_CLONE(name, args, range) { \
        const abm__args p = *(const abm__args *)args; \
        const abm_i64 first = ((const abm_i64 *)range)[0], end = ((const abm_i64 *)range)[1]; \
        ABM_VECTORISE \
        for (abm_i64 i = first; i < end; i++) name##_item(&p, i); \
    } \
    ABM__CLONES(name) \
    static void name##_loop(const void *args, abm_i64 first, abm_i64 end) { \
        static const abm__loop loops[] = ABM__LOOPS(name); \
        const abm_i64 range[2] = {first, end}; \
        loops[((const abm__args *)args)->vector](args, range); \
    } \
    static const abm__pass name = {#name, name##_loop, cost}; \
    static inline void name##_item(const abm__args *p, abm_i64 i)

static void abm__print_passes(abm__text *out); /* every section's, once they are all defined */

/* Gives NULL on failure. */
static abm__program *abm__pass_program(abm__device *device) {
    abm__program *program = abm__find_program(device, abm__passes_text, "");
    abm__text source = {device->sim, NULL, 0, 0, ABM_OK};
    if (program) return program;
    abm__print_vocabulary(&source, device, 0);
    abm__print_passes(&source);
    if (device->driver.is_wide) abm__splice_file(&source, "abm_sort.cl", "", 0);
    return abm__build(device, abm__passes_text, "", &source, "abm_rule.cl");
}

static abm_status abm__run_args(abm__device *device, const abm__pass *pass, const abm__args *args) {
    abm_sim *sim = device->sim;
    abm_i64 size[3] = {args->given.end - args->given.first, 1, 1};
    abm_u32 index = 0;
    if (size[0] <= 0) return ABM_OK;
    int tasks = abm__tasks_for(sim, size[0], (double)size[0] * pass->cost);
    if (!device->queue) {
        abm__parallel_ranges(sim, args->given.first, args->given.end, tasks, pass->loop, args);
        return ABM_OK;
    }
    abm__kernel *kernel = abm__kernel_in(device, abm__pass_program(device), pass->name);
    if (!kernel) return abm__failure(sim);
    ABM__TRY(abm__set_argument(device, kernel, &index, sizeof args->given, &args->given));
    for (int k = 0; k < ABM__ARRAYS; k++)
        ABM__TRY(abm__set_argument(device, kernel, &index, sizeof(void *), &args->array[k]));
    return abm__enqueue_box(device, kernel, size, 1, 1 + (abm_i64)(20000 / pass->cost));
}

static abm_status abm__run_pass(abm__device *device, const abm__pass *pass, abm_i64 first,
                                abm_i64 end, const abm__shape *shape, abm_buffer *const *arrays,
                                const abm_i64 *numbers) {
    ABM__ZEROED(abm__args, args);
    args.given.first = first, args.given.end = end, args.vector = device->sim->vector;
    memcpy(args.given.number, numbers, sizeof args.given.number);
    if (shape) args.given.shape = *shape;
    for (int k = 0; k < ABM__ARRAYS; k++) args.array[k] = abm__handle(arrays[k]);
    return abm__run_args(device, pass, &args);
}

/* Runs a pass from item `first` to below `end`, or returns its failure. The lists are in brackets.
 */
#define ABM__LIST(...) __VA_ARGS__
#define ABM__RUN(device, pass, first, end, shape, arrays, numbers) \
    do { \
        abm_buffer *const abm__arrays[ABM__ARRAYS] = {ABM__LIST arrays}; \
        const abm_i64 abm__values[12] = {ABM__LIST numbers}; \
        ABM__TRY(abm__run_pass(device, &(pass), first, end, shape, abm__arrays, abm__values)); \
    } while (0)

/* A pass whose items are chunks wants many short ones on a GPU, and a few long ones elsewhere. */
static abm_i64 abm__chunk_for(const abm__device *device, abm_i64 count, abm_i64 on_gpu) {
    if (device->driver.is_wide) return on_gpu;
    return abm__most(abm__parts(count, abm_imax(device->driver.info.units, 1)), 8192);
}

/* == [6] tables: columns ======================================================================= */

/* An agent's hidden columns follow its fields, in the order of the extras. */
enum { ABM__HIDDEN = ABM__FIELDS, ABM__COLUMNS = ABM__HIDDEN + (int)ABM__GOAL + 1 };
#define ABM__HIDDEN_COLUMN(table, extra) ((table)->slabs->front[ABM__HIDDEN + (int)(extra)])

typedef struct abm__column {
    const char *name;
    int scalar, width, length; /* an abm_scalar, bytes an element, and elements */
    size_t offset;
} abm__column;

/* What one device holds of a table. Only a grid has more than one. */
typedef struct abm__slab {
    abm__device *device;
    abm__shape shape;
    abm_buffer *front[ABM__COLUMNS], *back[ABM__FIELDS];
    abm_i64 first, end; /* places: its row-major indices */
    int layers;         /* places: its extent along the table's `axis` */
    abm_buffer *offsets;
    char *border; /* places: messages to and from the slabs on either side */
} abm__slab;

/* Members in the order of a key, which is a field or a cell. */
typedef struct abm__index {
    abm_buffer *order, *starts, *keys;
    abm__shape shape;
    abm_u64 built; /* the clock then, or 0 */
} abm__index;

/* What a table remembers of a rule. The name counts, so that a checkpoint can carry the step. */
typedef struct abm__record {
    struct abm__record *next;
    char name[ABM__NAME];
    abm_u64 key, step;
    double cost;            /* nanoseconds a slot, as last measured */
    int sifts, sifting_won; /* a pair rule's way through candidates, now and from the next step */
    abm_table *sums[ABM__CLAUSES];
    abm_buffer *limits[ABM__CLAUSES];
} abm__record;

/* The requests that a kind of agent may have made since it was last managed. */
typedef struct abm__requests {
    int kinds;
    abm_table *claimed;
    int field, into;
    const abm_rule *birth;
    abm_call birth_call;
} abm__requests;

/* A kind's counts during abm_manage_all. */
typedef struct abm__round {
    abm_i64 deaths, claims, moves, litter, jumps;
    abm_i64 base;   /* where its entrants start in the present contest */
    abm_i64 unborn; /* children staged after its last agent */
    abm_i64 first_child;
    abm_table *nursery;
} abm__round;

struct abm_table {
    abm_u32 tag;
    abm_sim *sim;
    abm_table *next;
    char name[ABM__NAME];
    const abm_type *type;
    int number, role, fields, slab_count;
    abm_scheme scheme;
    abm__column columns[ABM__COLUMNS];
    abm__slab *slabs;
    abm_i64 count, capacity; /* `count` includes agents that are removed but not yet swept out */
    abm__record *records;
    abm__index indices[ABM__FIELDS + 1]; /* by each field, and last by cell */
    abm_buffer *totals[ABM__FIELDS];
    /* places */
    int axis, depth; /* the axis along which it is cut and swept, and a slab's ghost layers */
    int is_split, room;
    abm_u32 history, stale, unshared; /* fields with a past; whose halos, or borders, are old */
    abm_i64 border_size;
    abm_buffer *occupancy;
    /* agents */
    abm_table *grid;
    int position[3], has_outcomes, is_reserved;
    abm_i64 removed;
    abm__requests requests;
    abm__round round;
    abm_buffer *links;
    void *birth_params;
    size_t birth_params_size;
};

static int abm__is_agents(const abm_table *table) { return table->role >= ABM__WALKER; }
static int abm__has_bit(abm_u32 mask, int k) { return (int)(mask >> k & 1); }
static abm_u32 abm__all_fields(const abm_table *table) { return ~0u >> (32 - table->fields); }

static const char *abm__noun(const abm_table *table) {
    return table->role == ABM__ROW ? "row" : table->role == ABM__PLACE ? "place" : "agent";
}

static abm_i64 abm__column_size(const abm_table *table, int k, abm_i64 stride) {
    return stride * table->columns[k].width * table->columns[k].length;
}

static abm_status abm__read_field(abm_table *table, const abm__field *field, abm__column *column) {
    static const char *const unportable[] = {"long", "unsigned long", "long double", "char",
                                             "bool", "_Bool",         "size_t",      NULL};
    abm_sim *sim = table->sim;
    for (const char *const *spelling = unportable; *spelling; spelling++)
        ABM__REQUIRE(
            sim, strcmp(field->spelling, *spelling),
            "%s.%s is a %s, which differs between targets: use abm_i64, abm_u8 or their kin",
            table->type->name, field->name, *spelling);
    ABM__REQUIRE(sim, field->size <= 8 && field->length >= 1 && field->length <= ABM__ELEMENTS,
                 "%s.%s must be a number, or an array of up to 4,096", table->type->name,
                 field->name);
    ABM__REQUIRE(sim, strlen(field->name) < ABM__NAME, "the name %s is too long", field->name);
    int scalar = abm__bit_length(field->size) - 1 + (field->is_signed ? ABM_I8 : ABM_U8);
    column->scalar = !field->is_float ? scalar : field->size == 4 ? ABM_F32 : ABM_F64;
    column->name = field->name, column->offset = field->offset;
    column->width = (int)field->size, column->length = field->length;
    for (int d = 0; d < sim->device_count; d++)
        if (column->scalar == ABM_F64 && !sim->devices[d]->driver.info.has_doubles)
            return ABM__FAIL(sim, ABM_NO_DEVICE, "%s.%s is a double, and %s has no doubles",
                             table->type->name, field->name, sim->devices[d]->driver.info.name);
    return ABM_OK;
}

/* Gives a table with no storage, which the simulation does not list yet. */
static abm_status abm__new_table(abm_sim *sim, abm_table **made, const abm_type *type, int role,
                                 const char *name, abm_scheme scheme) {
    abm__field fields[ABM__FIELDS];
    ABM__TRY(abm__check_open(sim));
    ABM__REQUIRE(sim, type, "a table needs a type: &T_type, from ABM_TYPE(T, ...)");
    ABM__TRY(abm__check_scheme(sim, scheme));
    ABM__REQUIRE(
        sim, role == ABM__PLACE || sim->device_count * sim->ranks == 1,
        "agents and rows live on one device and one rank; only places can be cut over more");
    abm_table *table = *made = (abm_table *)abm__allocate(sim, sizeof *table);
    if (!table) return ABM_NO_MEMORY;
    table->sim = sim, table->type = type, table->role = role, table->scheme = scheme;
    size_t letters = strlen(type->name);
    table->tag = abm__tag(type->size, letters, type->name[0], type->name[letters - 1]);
    table->slabs = (abm__slab *)abm__allocate(sim, (size_t)sim->device_count * sizeof(abm__slab));
    if (!table->slabs) return ABM_NO_MEMORY;
    table->slab_count = sim->device_count;
    for (int d = 0; d < sim->device_count; d++)
        table->slabs[d].device = sim->devices[d], table->slabs[d].shape.role = role;
    for (abm_table *other = sim->tables; other; other = other->next) table->number++;
    ABM__TRY(abm__keep_name(sim, table->name, name ? name : type->name));
    table->fields = type->describe(fields);
    ABM__REQUIRE(sim, table->fields <= ABM__FIELDS, "%s has more than 32 fields", type->name);
    for (int k = 0; k < table->fields; k++) {
        ABM__TRY(abm__read_field(table, &fields[k], &table->columns[k]));
        table->slabs->shape.packed += role == ABM__PLACE && !strcmp(fields[k].spelling, "abm_bits");
    }
    return ABM_OK;
}

static void abm__free_table(abm_table *table);

static void abm__free_records(abm_table *table) {
    for (abm__record *record = table->records, *next; record; record = next) {
        next = record->next;
        for (int c = 0; c < ABM__CLAUSES; c++)
            abm__free_table(record->sums[c]), abm__drop(&record->limits[c]);
        abm__release(table->sim, record);
    }
    table->records = NULL;
}

static void abm__free_table(abm_table *table) {
    if (!table) return;
    for (abm__slab *slab = table->slabs; slab && slab < table->slabs + table->slab_count; slab++) {
        for (int k = 0; k < ABM__COLUMNS; k++) abm__drop(&slab->front[k]);
        for (int k = 0; k < ABM__FIELDS; k++) abm__drop(&slab->back[k]);
        abm__drop(&slab->offsets);
        abm__release(table->sim, slab->border);
    }
    for (abm__index *index = table->indices; index <= table->indices + ABM__FIELDS; index++)
        abm__drop(&index->order), abm__drop(&index->starts), abm__drop(&index->keys);
    for (int k = 0; k < ABM__FIELDS; k++) abm__drop(&table->totals[k]);
    abm__free_records(table);
    abm__drop(&table->occupancy), abm__drop(&table->links);
    abm__release(table->sim, table->birth_params);
    abm__release(table->sim, table->slabs);
    abm__release(table->sim, table);
}

/* Lists a table that was made without a failure, and else frees it. */
static abm_table *abm__adopt(abm_table *table, abm_status status) {
    if (status) return abm__free_table(table), (abm_table *)NULL;
    abm_table **link = &table->sim->tables;
    while (*link) link = &(*link)->next;
    return *link = table;
}

static abm_status abm__check_columns(abm_table *table, abm__device *device, double slots) {
    double total = 0, largest = 0;
    for (int k = 0; k < ABM__COLUMNS; k++) {
        double size = slots * (double)abm__column_size(table, k, 1);
        total += size, largest = fmax(largest, size);
    }
    return abm__check_room(device, total, largest);
}

static abm_status abm__need_column(abm_table *table, abm__slab *slab, int k, abm_buffer **owner) {
    return abm__need_zeros(slab->device, owner, abm__column_size(table, k, slab->shape.stride),
                           table->scheme);
}

static abm_status abm__need_backs(abm_table *table, abm_u32 fields) {
    for (abm__slab *slab = table->slabs; slab < table->slabs + table->slab_count; slab++)
        for (int k = 0; k < table->fields; k++)
            if (abm__has_bit(fields, k)) ABM__TRY(abm__need_column(table, slab, k, &slab->back[k]));
    return ABM_OK;
}

static void abm__exchange_buffers(abm_table *table, abm_u32 fields) {
    for (abm__slab *slab = table->slabs; slab < table->slabs + table->slab_count; slab++)
        for (int k = 0; k < table->fields; k++) {
            abm_buffer *old = slab->front[k];
            if (!abm__has_bit(fields, k)) continue;
            slab->front[k] = slab->back[k], slab->back[k] = old;
            abm__touch(slab->front[k]);
        }
}

/* Records that these fields have changed, for the halos and the indices that rest on them. */
static void abm__changed(abm_table *table, abm_u32 fields) {
    table->stale |= fields, table->unshared |= fields;
    for (int k = 0; k < table->fields; k++)
        if (abm__has_bit(fields, k)) abm__touch(table->slabs->front[k]);
}

static void abm__set_count(abm_table *table, abm_i64 count) {
    table->count = table->slabs->end = table->slabs->shape.count = count;
    abm__changed(table, abm__all_fields(table));
}

static abm_status abm__fill_larger(abm_table *table, abm__slab *larger) {
    abm__slab *slab = table->slabs;
    for (int k = 0; k < ABM__COLUMNS; k++) {
        abm_i64 width = table->columns[k].width;
        if (!width) continue;
        ABM__TRY(abm__need_column(table, larger, k, &larger->front[k]));
        if (k < ABM__FIELDS && slab->back[k])
            ABM__TRY(abm__need_column(table, larger, k, &larger->back[k]));
        for (abm_i64 e = 0; slab->front[k] && e < table->columns[k].length; e++)
            ABM__TRY(abm__copy(larger->front[k], e * larger->shape.stride * width, slab->front[k],
                               e * slab->shape.stride * width, table->count * width));
    }
    return ABM_OK;
}

/* Makes room for so many rows or agents, or changes nothing. */
static abm_status abm__reserve(abm_table *table, abm_i64 count) {
    abm__slab *slab = table->slabs, larger = *slab;
    if (count <= table->capacity && slab->front[0]) return ABM_OK;
    abm_i64 capacity =
        abm__most(count, abm__least(table->capacity + table->capacity / 2, ABM__ROWS));
    ABM__TRY(abm__check_columns(table, slab->device, (double)capacity));
    ABM__REQUIRE(table->sim, count <= ABM__ROWS,
                 "\"%s\" cannot hold %lld %ss: the limit is 2^31 - 2^16", table->name,
                 (long long)count, abm__noun(table));
    memset(larger.front, 0, sizeof larger.front), memset(larger.back, 0, sizeof larger.back);
    /* A pair rule reads whole windows, up to the last agent and past it. */
    abm_i64 spare = abm__is_agents(table) ? ABM__WINDOW : 1;
    larger.shape.stride = abm__round_up(capacity + spare, 64);
    larger.shape.nowhere = larger.shape.stride - 1;
    abm_status status = abm__fill_larger(table, &larger);
    abm__slab *spent = status ? &larger : slab;
    for (int k = 0; k < ABM__COLUMNS; k++) abm__drop(&spent->front[k]);
    for (int k = 0; k < ABM__FIELDS; k++) abm__drop(&spent->back[k]);
    if (status) return status;
    for (int k = 0; k < ABM__FIELDS; k++) abm__drop(&table->totals[k]);
    *slab = larger, table->capacity = larger.shape.stride - spare;
    return ABM_OK;
}

static abm_status abm__make_rows(abm_sim *sim, abm_table **made, const abm_type *type,
                                 const abm_rows_desc *desc) {
    ABM__TRY(abm__new_table(sim, made, type, ABM__ROW, desc->name, desc->scheme));
    ABM__REQUIRE(sim, desc->count >= 0, "abm_rows_desc.count is negative");
    ABM__TRY(abm__reserve(*made, desc->count));
    abm__set_count(*made, desc->count);
    return ABM_OK;
}

ABM_API abm_table *abm_make_rows(abm_sim *sim, const abm_type *type, const abm_rows_desc *desc) {
    ABM__ZEROED(abm_rows_desc, defaults);
    abm_table *table = NULL;
    abm_status status = abm__make_rows(sim, &table, type, desc ? desc : &defaults);
    return abm__adopt(table, status);
}

ABM_API abm_i64 abm_count(const abm_table *table) {
    return table ? table->count - table->removed : 0;
}
ABM_API abm_i64 abm_stride(const abm_table *table) {
    return table ? table->slabs->shape.stride : 0;
}

static int abm__field_number(const abm_table *table, const char *name) {
    for (int k = 0; k < table->fields; k++)
        if (!strcmp(table->columns[k].name, name)) return k;
    return abm__is_agents(table) && !strcmp(name, "id") ? ABM__HIDDEN + (int)ABM__IDS : -1;
}

static abm_status abm__find_field(const abm_table *table, const char *name, int *k) {
    char known[ABM__FIELDS * (ABM__NAME + 2)] = "";
    if ((*k = name ? abm__field_number(table, name) : -1) >= 0) return ABM_OK;
    for (int f = 0, at = 0; f < table->fields; f++)
        at += snprintf(known + at, sizeof known - (size_t)at, f ? ", %s" : "%s",
                       table->columns[f].name);
    return ABM__FAIL(table->sim, ABM_INVALID, "\"%s\" has no field \"%.63s\": it has %s",
                     table->name, name ? name : "", known);
}

/* For a field that must hold one number, which with `whole` is an integer. */
static abm_status abm__find_number(const abm_table *table, const char *name, int whole, int *k) {
    ABM__TRY(abm__find_field(table, name, k));
    const abm__column *column = &table->columns[*k];
    ABM__REQUIRE(table->sim, column->length == 1 && (!whole || column->scalar < ABM_F32),
                 "%s.%s must be a single %s here", table->name, name, whole ? "integer" : "number");
    return ABM_OK;
}

/* Every call on a table starts here, or at abm__ready. */
static abm_status abm__check_table(const abm_table *table) {
    if (!table) return ABM_INVALID;
    for (int k = 0; table->sim->mappings && k < ABM__COLUMNS; k++) {
        const abm__slab *slab = table->slabs;
        if (slab->front[k]) ABM__TRY(abm__check_unmapped(slab->front[k], table->columns[k].name));
        if (k < ABM__FIELDS && slab->back[k])
            ABM__TRY(abm__check_unmapped(slab->back[k], table->columns[k].name));
    }
    return ABM_OK;
}

/* == [6] tables: copying to and from the host ================================================== */

/* One element of one field, and where the host keeps it: member n's is at host + n * pitch. */
typedef struct abm__transfer {
    abm_buffer *buffer;
    abm_i64 plane, width, pitch;
    char *host;
    int writing;
} abm__transfer;

/* The members in a row of a slab. A list, or a line of places, is one long row. */
static abm_i64 abm__row_length(const abm__slab *slab) {
    const abm__shape *shape = &slab->shape;
    if (shape->role != ABM__PLACE) return ABM__ROWS;
    return shape->dims == 1 && !shape->packed ? slab->layers : shape->size[0];
}

static abm_i64 abm__row_slot(const abm__slab *slab, abm_i64 row) {
    const abm__shape *shape = &slab->shape;
    if (shape->dims < 3 || shape->role != ABM__PLACE) return shape->origin + row * shape->pitch[1];
    return shape->origin + row % shape->size[1] * shape->pitch[1] +
           row / shape->size[1] * shape->pitch[2];
}

static void abm__copy_spaced(char *to, abm_i64 to_pitch, const char *from, abm_i64 from_pitch,
                             abm_i64 width, abm_i64 count) {
    if (to_pitch == width && from_pitch == width) memcpy(to, from, (size_t)(count * width));
    else
        for (abm_i64 n = 0; n < count; n++, to += to_pitch, from += from_pitch) {
            if (width == 4) memcpy(to, from, 4);
            else if (width == 1) *to = *from;
            else memcpy(to, from, (size_t)width);
        }
}

/* Place x of a row is bit x / words of word x % words. */
static void abm__copy_bits(const abm__transfer *t, abm_u64 *row, abm_i64 words, abm_i64 x,
                           abm_i64 count, char *host) {
    for (abm_i64 word = x % words, bit = x / words; count > 0; word = 0, bit++)
        for (; word < words && count > 0; word++, count--, host += t->pitch) {
            if (t->writing)
                row[word] = (row[word] & ~((abm_u64)1 << bit)) | (abm_u64)(*host != 0) << bit;
            else *host = (char)(row[word] >> bit & 1);
        }
}

/* Copies a slab's members from `first` to below `end`, through one mapping. */
static abm_status abm__transfer_piece(const abm__slab *slab, const abm__transfer *t, abm_i64 first,
                                      abm_i64 end, char *host) {
    abm_i64 length = abm__row_length(slab), words = slab->shape.words, packed = slab->shape.packed;
    abm_i64 low = abm__row_slot(slab, first / length) + (packed ? 0 : first % length);
    abm_i64 high =
        abm__row_slot(slab, (end - 1) / length) + (packed ? words : (end - 1) % length + 1);
    int whole = !packed && high - low == end - first;
    if (whole && t->pitch == t->width)
        return t->writing
                   ? abm__put(t->buffer, (t->plane + low) * t->width, (high - low) * t->width, host)
                   : abm__fetch(t->buffer, (t->plane + low) * t->width, (high - low) * t->width,
                                host);
    ABM__TRY(abm__map(t->buffer,
                      !t->writing ? ABM_READ_ONLY
                      : whole     ? ABM_WRITE_ONLY
                                  : ABM_READ_WRITE,
                      (size_t)((t->plane + low) * t->width), (size_t)((high - low) * t->width)));
    for (abm_i64 at = first, count; at < end; at += count, host += count * t->pitch) {
        abm_i64 x = at % length, slot = abm__row_slot(slab, at / length) + (packed ? 0 : x);
        char *held = (char *)t->buffer->mapping + (slot - low) * t->width;
        count = abm__least(end - at, length - x);
        if (packed) abm__copy_bits(t, (abm_u64 *)(void *)held, words, x, count, host);
        else if (t->writing) abm__copy_spaced(held, t->width, host, t->pitch, t->width, count);
        else abm__copy_spaced(host, t->pitch, held, t->width, t->width, count);
    }
    return abm_unmap(t->buffer);
}

enum { ABM__WRITING = 1, ABM__PAST = 2, ABM__IN_STRUCTS = 4 };

/* Bytes of a member's field on the host, where a bit takes a byte. */
static abm_i64 abm__host_size(const abm_table *table, int k) {
    return table->slabs->shape.packed ? table->columns[k].length : abm__column_size(table, k, 1);
}

/* Copies what this rank holds of a range of a column. Rows and agents may lie beyond the count. */
static abm_status abm__transfer_column(abm_table *table, int k, abm_i64 first, abm_i64 count,
                                       void *values, int how) {
    const abm__column *column = &table->columns[k];
    abm_i64 size = abm__host_size(table, k), piece = 1 << 20;
    for (abm__slab *slab = table->slabs; slab < table->slabs + table->slab_count; slab++) {
        abm__transfer t = {how & ABM__PAST ? slab->back[k] : slab->front[k],
                           0,
                           column->width,
                           how & ABM__IN_STRUCTS ? (abm_i64)table->type->size : size,
                           (char *)values + (how & ABM__IN_STRUCTS ? column->offset : 0),
                           how & ABM__WRITING};
        abm_i64 end =
            table->role == ABM__PLACE ? abm__least(first + count, slab->end) : first + count;
        for (int e = 0; e < column->length;
             e++, t.plane += slab->shape.stride, t.host += size / column->length)
            for (abm_i64 at = abm__most(first, slab->first); at < end; at += piece)
                ABM__TRY(abm__transfer_piece(slab, &t, at - slab->first,
                                             abm__least(at + piece, end) - slab->first,
                                             t.host + (at - first) * t.pitch));
    }
    return ABM_OK;
}

/* The first layer of a grid's slab `part`, of as many as there are devices or ranks. */
static int abm__first_layer(const abm_table *grid, int part) {
    return (int)((abm_i64)grid->slabs->shape.size[grid->axis] * part /
                 (grid->sim->ranks * grid->slab_count));
}

/* After a read, every rank gets what the others hold. */
static abm_status abm__share_read(abm_table *table, abm_i64 first, abm_i64 count, void *values,
                                  abm_i64 size, abm_status status) {
    abm_sim *sim = table->sim;
    if (sim->ranks == 1) return status;
    abm_i64 layer = table->count / table->slabs->shape.size[table->axis];
    ABM__TRY(abm__agree(sim, status));
    for (int rank = 0; rank < sim->ranks; rank++) {
        abm_i64 low = abm__most(first, layer * abm__first_layer(table, rank));
        abm_i64 high = abm__least(first + count, layer * abm__first_layer(table, rank + 1));
        if (low < high)
            ABM__TRY(abm__broadcast(sim, (char *)values + (low - first) * size, (high - low) * size,
                                    rank));
    }
    return ABM_OK;
}

static abm_status abm__read_column(abm_table *table, int k, abm_i64 first, abm_i64 count,
                                   void *values, int how) {
    abm_status status = abm__transfer_column(table, k, first, count, values, how);
    return abm__share_read(table, first, count, values, abm__host_size(table, k), status);
}

static abm_status abm__transfer_structs(abm_table *table, abm_i64 first, abm_i64 count,
                                        const void *values, int how) {
    abm_status status = ABM_OK;
    void *structs = (void *)(uintptr_t)values;
    if (!how) memset(structs, 0, (size_t)count * table->type->size);
    for (int k = 0; k < table->fields && !status; k++)
        status = abm__transfer_column(table, k, first, count, structs, how | ABM__IN_STRUCTS);
    if (!how)
        return abm__share_read(table, first, count, structs, (abm_i64)table->type->size, status);
    abm__changed(table, abm__all_fields(table));
    return abm__agree(table->sim, status);
}

/* From now on the field's second buffer keeps its earlier value, which starts as the present one.
 */
static abm_status abm__start_history(abm_table *grid, abm_u32 fields) {
    ABM__TRY(abm__need_backs(grid, fields &= ~grid->history));
    for (abm__slab *slab = grid->slabs; slab < grid->slabs + grid->slab_count; slab++)
        for (int k = 0; k < grid->fields; k++)
            if (abm__has_bit(fields, k))
                ABM__TRY(
                    abm__copy(slab->back[k], 0, slab->front[k], 0, (abm_i64)slab->front[k]->size));
    grid->history |= fields, grid->unshared |= fields;
    return ABM_OK;
}

/* == [6] tables: plans ========================================================================= */

/* What a clause of a rule refers to in one call. */
typedef struct abm__target {
    abm_table *table;
    abm_buffer *buffer; /* an input or output; or a view's limits, totals or links */
    const abm__index *index;
    int field, into;
} abm__target;

typedef struct abm__plan {
    abm_table *table;
    const abm_rule *rule;
    const abm_call *call;
    abm__record *record;
    int clauses, kinds; /* how many, and a bit for each kind that is among them */
    int sees_itself;
    abm_u32 writes, history, flips; /* fields; those that flip are written to the second buffer */
    abm_table *parent;              /* for a birth rule */
    abm__target targets[ABM__CLAUSES];
} abm__plan;

static int abm__is_view(int kind) { return kind >= ABM__GRID && kind <= ABM__CLAIMS; }

static const abm__clause *abm__clause_of(const abm_rule *rule, int kind) {
    const abm__clause *clause = rule->clauses;
    while (clause->kind && clause->kind != kind) clause++;
    return clause->kind ? clause : NULL;
}

/* Each source file that includes a model has its own copy of the types. */
static int abm__same_type(const abm_type *a, const abm_type *b) {
    abm__field x[ABM__FIELDS], y[ABM__FIELDS];
    if (a == b) return 1;
    if (a->size != b->size || strcmp(a->name, b->name)) return 0;
    int count = a->describe(x), same = count == b->describe(y);
    for (int k = 0; k < count && k < ABM__FIELDS && same; k++)
        same = !strcmp(x[k].name, y[k].name) && !strcmp(x[k].spelling, y[k].spelling) &&
               x[k].length == y[k].length;
    return same;
}

/* The manual gives the order in which tables of one type are tried. */
static abm_status abm__find_table(const abm__plan *plan, const char *name, const abm_type *type,
                                  abm_table **found) {
    abm_sim *sim = plan->table->sim;
    int count = 0;
    for (abm_table *table = sim->tables; table; table = table->next) {
        if (!abm__same_type(table->type, type)) continue;
        *found = table, count++;
        if (!strcmp(table->name, name)) return ABM_OK;
    }
    for (int k = 0; k < 4; k++) {
        abm_table *table = plan->call->with[k];
        ABM__REQUIRE(sim, !table || table->sim == sim,
                     "abm_call.with has another simulation's table");
        if (table && abm__same_type(table->type, type)) return *found = table, ABM_OK;
    }
    if (abm__same_type(plan->table->type, type)) return *found = plan->table, ABM_OK;
    ABM__REQUIRE(sim, count, "rule %s needs a table of %s, and there is none", plan->rule->name,
                 type->name);
    ABM__REQUIRE(sim, count == 1,
                 "rule %s has %d tables of %s to choose from: put one in abm_call.with",
                 plan->rule->name, count, type->name);
    return ABM_OK;
}

static abm_status abm__find_array(const abm__plan *plan, const abm__clause *clause,
                                  abm_buffer **found) {
    const abm_table *table = plan->table;
    abm_sim *sim = table->sim;
    abm_buffer *buffer = sim->buffers;
    while (buffer && strcmp(buffer->name, clause->name)) buffer = buffer->next;
    ABM__REQUIRE(sim, buffer, "rule %s needs a buffer named \"%s\": see abm_make_buffer",
                 plan->rule->name, clause->name);
    ABM__REQUIRE(
        sim, buffer->access != (clause->kind == ABM__INPUT ? ABM_WRITE_ONLY : ABM_READ_ONLY),
        "rule %s uses the buffer \"%s\" in the way that its abm_buffer_desc.access rules out",
        plan->rule->name, clause->name);
    ABM__TRY(abm__check_unmapped(*found = buffer, buffer->name));
    for (int d = 1; d < sim->device_count; d++) ABM__TRY(abm__replicate(buffer, sim->devices[d]));
    if (clause->kind == ABM__INPUT) return ABM_OK;
    const abm__shape *shape = &table->slabs->shape;
    abm_i64 results = shape->packed ? table->count / shape->size[0] * shape->words : table->count;
    ABM__REQUIRE(sim, buffer->size / clause->size >= (abm_u64)results,
                 "rule %s gives %lld results, and the buffer \"%s\" has room for %lld",
                 plan->rule->name, (long long)results, clause->name,
                 (long long)(buffer->size / clause->size));
    return ABM_OK;
}

static abm_status abm__plan_clause(abm__plan *plan, const abm__clause *clause,
                                   abm__target *target) {
    abm_table *table = plan->table;
    int kind = clause->kind;
    memset(target, 0, sizeof *target);
    plan->kinds |= 1 << kind;
    if (abm__is_view(kind)) {
        ABM__TRY(abm__find_table(plan, clause->name, clause->type, &target->table));
        ABM__TRY(abm__check_table(target->table));
        plan->sees_itself |= target->table == table;
        if (*clause->field)
            ABM__TRY(
                abm__find_number(target->table, clause->field, kind == ABM__GROUP, &target->field));
        if (*clause->into) ABM__TRY(abm__find_number(table, clause->into, 0, &target->into));
    }
    if ((kind == ABM__WRITES || kind == ABM__HISTORY) && *clause->field) {
        ABM__TRY(abm__find_field(table, clause->field, &target->field));
        *(kind == ABM__WRITES ? &plan->writes : &plan->history) |= 1u << (target->field & 31);
    }
    ABM__REQUIRE(table->sim, kind != ABM__PARAMS || plan->call->params,
                 "rule %s needs abm_call.params, a pointer to its %s", plan->rule->name,
                 clause->field);
    return kind == ABM__INPUT || kind == ABM__OUTPUT
               ? abm__find_array(plan, clause, &target->buffer)
               : ABM_OK;
}

static abm_status abm__find_record(abm_table *table, const char *name, abm__record **found) {
    abm__record **link = &table->records;
    while (*link && strcmp((*link)->name, name)) link = &(*link)->next;
    if ((*found = *link) != NULL) return ABM_OK;
    ABM__REQUIRE(table->sim, strlen(name) < ABM__NAME, "the name of rule %.99s is too long", name);
    if (!(*found = *link = (abm__record *)abm__allocate(table->sim, sizeof **link)))
        return ABM_NO_MEMORY;
    (*link)->key = abm__mix(abm__hash_text(name), (abm_u64)table->number);
    (*link)->cost = 1;
    return abm__keep_name(table->sim, (*link)->name, name);
}

/* Finds all that a rule's clauses name. `allowed` has a bit for each kind that it may have. */
static abm_status abm__make_plan(abm__plan *plan, abm_table *table, const abm_rule *rule,
                                 const abm_call *call, int allowed) {
    static const char *const names[] = {"",       "GRID",    "TABLE",  "NEAR",   "GROUP", "ADDS",
                                        "CLAIMS", "SUMS",    "PARENT", "PARAMS", "INPUT", "OUTPUT",
                                        "WRITES", "HISTORY", "ALONE",  "DIES",   "JUMPS", "SPAWNS"};
    memset(plan, 0, offsetof(abm__plan, targets));
    plan->table = table, plan->rule = rule, plan->call = call;
    ABM__REQUIRE(table->sim, abm__same_type(rule->type, table->type),
                 "rule %s is for the type %s, and \"%s\" holds %s", rule->name, rule->type->name,
                 table->name, table->type->name);
    for (const abm__clause *clause = rule->clauses; clause->kind; clause++) {
        ABM__REQUIRE(table->sim, plan->clauses < ABM__CLAUSES, "rule %s has over 16 clauses",
                     rule->name);
        ABM__REQUIRE(table->sim, allowed >> clause->kind & 1,
                     "rule %s cannot have ABM_%s on \"%s\" here", rule->name, names[clause->kind],
                     table->name);
        ABM__TRY(abm__plan_clause(plan, clause, &plan->targets[plan->clauses++]));
    }
    if (!(plan->kinds >> ABM__WRITES & 1)) plan->writes = abm__all_fields(table);
    for (int d = 0; rule->checked && d < table->slab_count; d++)
        ABM__TRY(abm__need_zeros(table->slabs[d].device, &table->slabs[d].device->fault, 24,
                                 ABM_AUTO_SCHEME));
    return abm__find_record(table, rule->name, &plan->record);
}

/* == [6] tables: dispatch ====================================================================== */

/* A launch's sources: the table, where it is written, a pair rule's others, then one a clause. */
enum { ABM__OWN, ABM__OUT, ABM__OTHER, ABM__VIEWS, ABM__SOURCES = ABM__VIEWS + ABM__CLAUSES };

typedef struct abm__launch {
    const abm__plan *plan;
    abm__device *device;
    abm__kernel *kernel;
    abm__loop loop;
    abm__job job;
    abm__source sources[ABM__SOURCES];
} abm__launch;

static void abm__bind_table(abm__source *source, const abm_table *table, int part) {
    const abm__slab *slab = &table->slabs[part];
    source->shape = slab->shape;
    for (int k = 0; k < table->fields; k++) source->column[k] = slab->front[k]->handle;
    memset(source->extra, 0, sizeof source->extra);
    for (int extra = ABM__IDS; extra <= ABM__GOAL; extra++)
        source->extra[extra] = abm__handle(slab->front[ABM__HIDDEN + extra]);
    for (int axis = 0; abm__is_agents(table) && axis < slab->shape.dims; axis++)
        source->extra[ABM__X + axis] = source->column[table->position[axis]];
    source->shape.tag = table->tag;
    source->extra[ABM__OFFSETS] = abm__handle(slab->offsets);
    source->extra[ABM__FAULT] = abm__handle(slab->device->fault);
}

static void abm__bind_index(abm__source *source, const abm__index *index,
                            const abm_buffer *limits) {
    abm__shape *shape = &source->shape;
    shape->least = index->shape.least, shape->span = index->shape.span,
    shape->shift = index->shape.shift;
    shape->radius = index->shape.radius, shape->margin = index->shape.margin;
    shape->limited = limits != NULL;
    memcpy(shape->cells, index->shape.cells, sizeof shape->cells);
    memcpy(shape->density, index->shape.density, sizeof shape->density);
    source->extra[ABM__ORDER] = index->order->handle,
    source->extra[ABM__STARTS] = index->starts->handle;
    source->extra[ABM__KEYS] = abm__handle(index->keys),
    source->extra[ABM__LIMITS] = abm__handle(limits);
}

static void abm__bind_clause(abm__launch *launch, int c, int part) {
    const abm__plan *plan = launch->plan;
    const abm__target *target = &plan->targets[c];
    abm__source *source = &launch->sources[ABM__VIEWS + c];
    const abm__source *own = &launch->sources[ABM__OWN];
    int kind = plan->rule->clauses[c].kind;
    if (kind == ABM__INPUT || kind == ABM__OUTPUT)
        source->column[0] = (part ? target->buffer->replicas[part] : target->buffer)->handle;
    if (!target->table) return;
    abm__bind_table(source, target->table, part);
    if (memcmp(source->shape.size, own->shape.size, sizeof own->shape.size))
        source->shape.reach = -1;
    if (target->index) abm__bind_index(source, target->index, target->buffer);
    if (kind == ABM__PARENT) source->extra[ABM__LINKS] = target->buffer->handle;
    if (kind == ABM__ADDS) {
        source->extra[ABM__TOTALS] = target->buffer->handle;
        source->shape.fractional = target->table->columns[target->field].scalar >= ABM_F32;
    }
    if (kind == ABM__CLAIMS) {
        source->extra[ABM__FLAGS] = own->extra[ABM__FLAGS];
        source->extra[ABM__CLAIMED] = own->extra[ABM__CLAIMED];
    }
}

static void abm__bind(abm__launch *launch, const abm__plan *plan, int part) {
    const abm_table *table = plan->table;
    abm__source *own = launch->sources, *out = own + ABM__OUT;
    abm__job job = {own, out, own + ABM__OTHER, own + ABM__VIEWS, plan->call->params};
    launch->plan = plan, launch->device = table->slabs[part].device, launch->job = job;
    launch->loop = plan->rule->loops[table->sim->vector], launch->kernel = NULL;
    abm__bind_table(own, table, part);
    own->shape.is_here = 1;
    if (plan->kinds >> ABM__ALONE & 1) own->shape.reach = 0;
    out->shape = own->shape;
    for (int k = 0; k < table->fields; k++)
        out->column[k] = abm__has_bit(plan->flips | plan->history, k)
                             ? table->slabs[part].back[k]->handle
                             : own->column[k];
    for (int c = 0; c < plan->clauses; c++) abm__bind_clause(launch, c, part);
}

/* What a kernel takes of one source. It depends on the rule alone, so one kernel serves all calls.
 */
typedef struct abm__intake {
    const abm_type *type;
    abm_u32 columns, extras;
} abm__intake;

static abm__intake abm__intake_of(const abm__plan *plan, int s) {
    enum {
        KEYED = 1 << ABM__IDS | 1 << ABM__OFFSETS,
        INDEXED = KEYED | 1 << ABM__ORDER | 1 << ABM__STARTS | 1 << ABM__KEYS,
        NEARBY = INDEXED | 1 << ABM__LIMITS | 7 << ABM__X
    };
    static const abm_u32 by_rule[] = {0, 1 << ABM__OFFSETS,
                                      1 << ABM__IDS | 1 << ABM__FLAGS | 1 << ABM__LITTER,
                                      1 << ABM__IDS | 1 << ABM__ORDER};
    static const abm_u32 by_clause[] = {0,
                                        KEYED,
                                        KEYED,
                                        NEARBY,
                                        INDEXED,
                                        KEYED | 1 << ABM__TOTALS,
                                        KEYED | 1 << ABM__FLAGS | 1 << ABM__CLAIMED,
                                        0,
                                        1 << ABM__LINKS};
    const abm_rule *rule = plan->rule;
    abm__field fields[ABM__FIELDS];
    abm__intake intake = {s == ABM__OWN     ? rule->type
                          : s == ABM__OTHER ? rule->other
                                            : rule->sum,
                          0, 0};
    if (s == ABM__OWN) intake.extras = by_rule[rule->kind];
    if (s == ABM__OUT && !rule->sum) intake.columns = plan->writes | plan->history;
    if (s == ABM__OTHER && rule->other) intake.extras = INDEXED | 1 << ABM__LIMITS;
    if (s >= ABM__VIEWS) {
        const abm__clause *clause = &rule->clauses[s - ABM__VIEWS];
        intake.type = clause->type;
        intake.columns = clause->kind == ABM__INPUT || clause->kind == ABM__OUTPUT;
        intake.extras = clause->kind <= ABM__PARENT ? by_clause[clause->kind] : 0;
    }
    if (intake.type) intake.columns = ~0u >> (32 - intake.type->describe(fields));
    if (intake.type && s != ABM__OUT && rule->checked) intake.extras |= 1 << ABM__FAULT;
    return intake;
}

static void abm__print_type_checks(abm__text *out, const abm_type *type) {
    abm__field fields[ABM__FIELDS];
    int count = type->describe(fields);
    abm__print(out, "ABM__EXPECT_TYPE(%s, %d, %d)\n", type->name, (int)type->size, count);
    for (const abm__field *field = fields; field < fields + count; field++)
        abm__print(out, "ABM__EXPECT_FIELD(%s, %s%s, %s, %d)\n", type->name, field->name,
                   field->is_array ? "[0]" : "", field->spelling, (int)field->offset);
}

static void abm__print_source(abm__text *out, const abm__plan *plan, int s) {
    abm__intake intake = abm__intake_of(plan, s);
    if (intake.type) abm__print_type_checks(out, intake.type);
    if (s == ABM__OUT) abm__print(out, "abm__source s1 = s0;\ns1.shape = shapes[1];\n");
    else if (intake.type) abm__print(out, "abm__source s%d = {shapes[%d]};\n", s, s);
    else return;
    for (int k = 0; k < ABM__FIELDS; k++) {
        if (abm__has_bit(intake.columns, k))
            abm__print(out, "s%d.column[%d] = c%d_%d;\n", s, k, s, k);
        if (abm__has_bit(intake.extras, k))
            abm__print(out, "s%d.extra[%d] = e%d_%d;\n", s, k, s, k);
    }
}

static void abm__print_argument(abm__text *out, const abm__clause *clause, int s) {
    if (abm__is_view(clause->kind)) abm__print(out, ", abm__view(&s%d, self)", s);
    else if (clause->type)
        abm__print(out, ", %s__load(&s%d, abm__linked(&s%d, self, %d))", clause->type->name, s, s,
                   clause->kind == ABM__PARENT);
    else if (clause->kind == ABM__PARAMS) abm__print(out, ", &params");
    else if (clause->kind == ABM__INPUT || clause->kind == ABM__OUTPUT)
        abm__print(out, ", (global abm__plain%d *)c%d_0%s", s, s,
                   clause->kind == ABM__OUTPUT ? " + self.index" : "");
    else if (clause->kind >= ABM__ALONE) abm__print(out, ", 0");
}

/* The kernel around a rule's body: it gathers its arguments into sources, as a loop has them. */
static void abm__print_rule_kernel(abm__text *out, const abm__plan *plan) {
    const abm_rule *rule = plan->rule;
    const abm__clause *params = abm__clause_of(rule, ABM__PARAMS);
    int sources = ABM__VIEWS + plan->clauses;
    abm__print(out, "\n#undef for");
    abm__mark_line(out, 1, "abm_program_expects");
    for (int c = 0; c < plan->clauses; c++) /* before a variable can hide their names */
        if (rule->clauses[c].size)
            abm__print(out, "typedef %s abm__plain%d;\n", rule->clauses[c].field, ABM__VIEWS + c);
    abm__print(out, "#define ABM__ARGUMENTS ");
    for (int c = 0; c < plan->clauses; c++)
        abm__print_argument(out, &rule->clauses[c], ABM__VIEWS + c);
    abm__print(
        out,
        "\nkernel void abm__rule(constant abm__shape *restrict shapes, const abm__frame frame");
    for (int s = 0; s < sources; s++) {
        abm__intake intake = abm__intake_of(plan, s);
        for (int k = 0; k < ABM__FIELDS; k++) {
            if (abm__has_bit(intake.columns, k)) abm__print(out, ", global void *c%d_%d", s, k);
            if (abm__has_bit(intake.extras, k)) abm__print(out, ", global void *e%d_%d", s, k);
        }
    }
    abm__print(out, ") {\n");
    for (int s = 0; s < sources; s++) abm__print_source(out, plan, s);
    if (params)
        abm__print(out, "ABM__TAKE_PARAMS(abm__plain%d, %d, %d)\n",
                   ABM__VIEWS + (int)(params - rule->clauses), (int)params->size, sources);
    if (rule->sum)
        abm__print(out, "ABM__RUN_PAIRS(%s, %s, %s, %s)\n}\n", rule->name, rule->type->name,
                   rule->other->name, rule->sum->name);
    else
        abm__print(out, "ABM__RUN_%s(%s, %s, %uu, %d)\n}\n",
                   rule->kind == ABM__PLACE_RULE ? "PLACES" : "LIST", rule->name, rule->type->name,
                   (unsigned)plan->writes,
                   rule->kind == ABM__PLACE_RULE ? plan->history != 0
                                                 : rule->kind == ABM__AGENT_RULE);
}

static abm_status abm__rule_kernel(abm__device *device, const abm__plan *plan,
                                   abm__kernel **kernel) {
    abm_sim *sim = device->sim;
    const abm_rule *rule = plan->rule;
    if (!device->queue) return ABM_OK;
    abm__program *program = abm__find_program(device, rule, "");
    if (!program) {
        abm__text source = {sim, NULL, 0, 0, ABM_OK};
        if (!strstr(abm__base_name(rule->file), ".cl"))
            return ABM__FAIL(
                sim, ABM_BUILD_FAILED,
                "rule %s is in %s: for OpenCL, move it to a .cl file, or set ABM_DEVICE=cpu",
                rule->name, rule->file);
        abm__print_vocabulary(&source, device, rule->checked);
        /* PoCL unrolls no loop unless told, and vectorises no stencil that is not unrolled. */
        if (!device->driver.is_wide && rule->kind == ABM__PLACE_RULE)
            abm__print(&source, "#define for _Pragma(\"clang loop unroll(full)\") for\n");
        abm__splice_file(&source, abm__base_name(rule->file), rule->file, 0);
        abm__print_rule_kernel(&source, plan);
        program = abm__build(device, rule, "", &source, rule->file);
    }
    const abm__clause *params = abm__clause_of(rule, ABM__PARAMS);
    size_t constants = ABM__SOURCES * sizeof(abm__shape) + (params ? params->size : 0);
    if (!(*kernel = abm__kernel_in(device, program, "abm__rule"))) return abm__failure(sim);
    if (!(*kernel)->sent) (*kernel)->sent = (char *)abm__allocate(sim, constants);
    if (!(*kernel)->sent) return ABM_NO_MEMORY;
    int code = 0;
    if (!(*kernel)->constants)
        (*kernel)->constants =
            sim->cl->CreateBuffer(device->context, ABM__CL_MEM_READ_ONLY, constants, NULL, &code);
    return abm__cl_status(device, code, "CreateBuffer");
}

/* Shapes and params are sent only when they change, and the host does not wait for that. */
static abm_status abm__send_constants(abm__launch *launch) {
    abm__device *device = launch->device;
    abm__kernel *kernel = launch->kernel;
    const abm__plan *plan = launch->plan;
    const abm__clause *params = abm__clause_of(plan->rule, ABM__PARAMS);
    abm__shape shapes[ABM__SOURCES];
    size_t head = (size_t)(ABM__VIEWS + plan->clauses) * sizeof *shapes,
           tail = params ? params->size : 0;
    memset(shapes, 0, head);
    for (int s = 0; s < ABM__VIEWS + plan->clauses; s++)
        if (s < ABM__OTHER ||
            (s == ABM__OTHER ? !!plan->rule->other : !!plan->targets[s - ABM__VIEWS].table))
            shapes[s] = launch->sources[s].shape;
    if (kernel->sending) {
        if (!memcmp(kernel->sent, shapes, head) &&
            (!tail || !memcmp(kernel->sent + head, launch->job.params, tail)))
            return ABM_OK;
        ABM__TRY(ABM__CL(device, WaitForEvents, 1, &kernel->sending));
        device->sim->cl->ReleaseEvent(kernel->sending);
        kernel->sending = NULL;
    }
    memcpy(kernel->sent, shapes, head);
    if (tail) memcpy(kernel->sent + head, launch->job.params, tail);
    device->sim->counters.bytes_to_device += head + tail;
    return ABM__CL(device, EnqueueWriteBuffer, device->queue, kernel->constants, 0, 0, head + tail,
                   kernel->sent, 0, NULL, &kernel->sending);
}

static abm_status abm__set_sources(abm__launch *launch) {
    abm__device *device = launch->device;
    abm_u32 index = 0;
    ABM__TRY(abm__rule_kernel(device, launch->plan, &launch->kernel));
    ABM__TRY(abm__send_constants(launch));
    ABM__TRY(abm__set_argument(device, launch->kernel, &index, sizeof(void *),
                               &launch->kernel->constants));
    index++; /* the frame */
    for (int s = 0; s < ABM__VIEWS + launch->plan->clauses; s++) {
        abm__intake intake = abm__intake_of(launch->plan, s);
        const abm__source *source = &launch->sources[s];
        for (int k = 0; k < ABM__FIELDS; k++) {
            if (abm__has_bit(intake.columns, k))
                ABM__TRY(abm__set_argument(device, launch->kernel, &index, sizeof(void *),
                                           &source->column[k]));
            if (abm__has_bit(intake.extras, k))
                ABM__TRY(abm__set_argument(device, launch->kernel, &index, sizeof(void *),
                                           &source->extra[k]));
        }
    }
    return ABM_OK;
}

/* Queues a rule over a frame's box, in pieces that no device's grid is too small for. */
static abm_status abm__enqueue_rule(abm__launch *launch, abm__frame frame) {
    enum { PIECE = 65535 };
    abm__frame piece = frame;
    int flat = launch->sources->shape.role != ABM__PLACE || launch->sources->shape.dims == 1;
    if (frame.low[0] >= frame.high[0]) return ABM_OK;
    ABM__TRY(abm__set_sources(launch));
    for (piece.low[2] = frame.low[2]; piece.low[2] < frame.high[2]; piece.low[2] += PIECE)
        for (piece.low[1] = frame.low[1]; piece.low[1] < frame.high[1]; piece.low[1] += PIECE) {
            abm_i64 size[3];
            abm_u32 index = 1;
            for (int axis = 0; axis < 3; axis++) {
                if (axis) piece.high[axis] = abm_imin(piece.low[axis] + PIECE, frame.high[axis]);
                size[axis] = piece.high[axis] - piece.low[axis];
            }
            ABM__TRY(
                abm__set_argument(launch->device, launch->kernel, &index, sizeof piece, &piece));
            ABM__TRY(
                abm__enqueue_box(launch->device, launch->kernel, size, flat, flat ? 2048 : 16384));
        }
    return ABM_OK;
}

/* A frame for one step of a rule, with an empty box. */
static abm__frame abm__frame_for(const abm_sim *sim, abm_u64 key, abm_u64 step) {
    abm_u64 stream = abm__mix(sim->seed + 0x9e3779b97f4a7c15u, key);
    abm__frame frame = {step,
                        {abm__draw(stream, key, step, 0), abm__draw(stream, key, step, 1)},
                        {0, 0, 0},
                        {0, 1, 1}};
    return frame;
}

/* Some calls are timed, so that a cheap rule stays on one thread and a costly one is shared. */
static double abm__start_timing(const abm__record *record) {
    return record->step < 2 || record->step % 16 == 0 ? abm_seconds() : 0;
}

static void abm__stop_timing(const abm__plan *plan, double start, double slots, int tasks) {
    if (start > 0 && slots > 0)
        plan->record->cost =
            1e9 * (abm_seconds() - start) * abm_imin(tasks, plan->table->sim->threads) / slots;
}

static void abm__run_slots(const void *context, abm_i64 first, abm_i64 end) {
    const abm__launch *launch = (const abm__launch *)context;
    const abm__plan *plan = launch->plan;
    abm__frame frame = abm__frame_for(plan->table->sim, plan->record->key, plan->record->step);
    frame.low[0] = (int)first, frame.high[0] = (int)end;
    launch->loop(&launch->job, &frame);
}

/* One step over a range of rows or agents. `task` is abm__run_slots, but for a pair rule. */
static abm_status abm__run_list(abm__launch *launch, abm_i64 first, abm_i64 end,
                                abm__range_task task) {
    const abm__plan *plan = launch->plan;
    abm_sim *sim = plan->table->sim;
    if (launch->device->queue) {
        abm__frame frame = abm__frame_for(sim, plan->record->key, plan->record->step);
        frame.low[0] = (int)first, frame.high[0] = (int)end;
        ABM__TRY(abm__enqueue_rule(launch, frame));
    } else {
        double start = abm__start_timing(plan->record), slots = (double)(end - first);
        int tasks = abm__tasks_for(sim, end - first, slots * plan->record->cost);
        abm__parallel_ranges(sim, first, end, tasks, task, launch);
        abm__stop_timing(plan, start, slots, tasks);
    }
    plan->record->step++;
    return ABM_OK;
}

static void abm__describe_fault(const abm__plan *plan, int kind, abm_u64 detail, char *text,
                                size_t size) {
    const char *field = plan->table->columns[detail % ABM__FIELDS].name;
    long long number = (long long)detail;
    if (kind == ABM__BEYOND_REACH)
        snprintf(text, size, "reads %lld away, beyond the grid's reach", number);
    if (kind == ABM__LEFT_WORLD) snprintf(text, size, "moves out of the world");
    if (kind == ABM__UNKNOWN_KEY)
        snprintf(text, size, "uses the dead or unknown id or key %lld", number);
    if (kind == ABM__OVERRUN) snprintf(text, size, "overruns the array %s", field);
    if (kind == ABM__BAD_INDEX)
        snprintf(text, size, "uses the index %lld, which is out of bounds", number);
    if (kind == ABM__OWN_KEY) snprintf(text, size, "reads a key through `here`: use ABM_TABLE");
    if (kind == ABM__WRONG_TYPE)
        snprintf(text, size, "reads a table as the wrong type, in T_at, T_get or ABM_EACH");
    if (kind == ABM__WRONG_VIEW)
        snprintf(text, size,
                 "passes `here` or the wrong clause's name to a function that needs "
                 "ABM_GRID, ABM_NEAR, ABM_GROUP, ABM_ADDS or ABM_CLAIMS");
    if (kind == ABM__NAN) snprintf(text, size, "makes %s a NaN", field);
    if (kind == ABM__UNLISTED) snprintf(text, size, "writes %s, which no ABM_WRITES lists", field);
}

/* In checked mode, reports what went wrong in the step that has just run. */
static abm_status abm__collect_fault(const abm__plan *plan) {
    const abm_table *table = plan->table;
    for (int d = 0; plan->rule->checked && d < table->slab_count; d++) {
        const abm__shape *shape = &table->slabs[d].shape;
        struct {
            abm_u32 count, kind;
            abm_u64 id, detail;
        } fault = {0, 0, 0, 0};
        char what[160] = "", where[64] = "";
        ABM__TRY(abm__fetch(table->slabs[d].device->fault, 0, 24, &fault));
        if (!fault.count) continue;
        ABM__TRY(abm__clear(table->slabs[d].device->fault, 0, 24));
        abm__describe_fault(plan, (int)fault.kind, fault.detail, what, sizeof what);
        long long id = (long long)fault.id, row = table->role == ABM__PLACE ? id / shape->words : 0;
        if (table->role == ABM__PLACE && shape->dims > 1)
            snprintf(where, sizeof where,
                     shape->dims == 2 ? " (%lld, %lld)" : " (%lld, %lld, %lld)", id % shape->words,
                     row % shape->size[1], row / shape->size[1]);
        return ABM__FAIL(table->sim, ABM_RULE_FAULT, "rule %s, step %lld: %s %lld%s of \"%s\" %s",
                         plan->rule->name, (long long)plan->record->step - 1, abm__noun(table), id,
                         where, table->name, what);
    }
    return ABM_OK;
}

/* == [7] algorithms: scans and gathers ========================================================= */

ABM__HOT
// clang-format off
ABM__SHARED(abm__scans_text,
ABM__FN int abm__width(int scalar) {
    return scalar >= ABM_F32 ? 4 << (scalar & 1) : 1 << (scalar & 3);
}
ABM__FN abm_i64 abm__earlier(abm_i64 a, abm_i64 b) { return b < a ? b : a; }
ABM__FN abm_u64 abm__top_bit(int width) { return (abm_u64)1 << (8 * width - 1); }

/* A word is a value's bits, whatever its type. */
ABM__FN abm_u64 abm__word(ABM_GLOBAL void *column, abm_i64 slot, int width) {
    if (width == 4) return abm__u32s(column)[slot];
    if (width == 1) return abm__u8s(column)[slot];
    return width == 8 ? abm__u64s(column)[slot] : ((ABM_GLOBAL abm_u16 *)column)[slot];
}

ABM__FN void abm__set_word(ABM_GLOBAL void *column, abm_i64 slot, int width, abm_u64 word) {
    if (width == 4) abm__u32s(column)[slot] = (abm_u32)word;
    else if (width == 1) abm__u8s(column)[slot] = (abm_u8)word;
    else if (width == 8) abm__u64s(column)[slot] = word;
    else ((ABM_GLOBAL abm_u16 *)column)[slot] = (abm_u16)word;
}

ABM__FN abm_u64 abm__integer(abm_u64 word, int scalar) {
    abm_u64 sign = scalar < ABM_U8 ? abm__top_bit(abm__width(scalar)) : 0;
    return (word ^ sign) - sign;
}

ABM__FN abm_u64 abm__infinite_word(int scalar) {
    return scalar == ABM_F32 ? 0x7f800000u : 0x7ff0000000000000u;
}

/* A key orders as its value does. The zeros are equal, and so are NaNs, which come last. */
ABM__FN abm_u64 abm__key(abm_u64 word, int scalar) {
    abm_u64 middle = abm__top_bit(8), sign = abm__top_bit(abm__width(scalar)), size = word & ~sign;
    if (scalar < ABM_F32) return abm__integer(word, scalar) ^ (scalar < ABM_U8 ? middle : 0);
    if (size > abm__infinite_word(scalar)) return middle + abm__infinite_word(scalar) + 1;
    return word & sign ? middle - size : middle + size;
}

ABM__FN abm_u64 abm__key_at(ABM_GLOBAL void *column, abm_i64 slot, int scalar) {
    return abm__key(abm__word(column, slot, abm__width(scalar)), scalar);
}

/* The word, with one spelling of NaN. */
ABM__FN abm_u64 abm__canonical(abm_u64 word, int scalar) {
    abm_u64 size = word & ~abm__top_bit(abm__width(scalar)), infinite = abm__infinite_word(scalar);
    return scalar >= ABM_F32 && size > infinite ? infinite + 1 : word;
}

ABM__FN abm_u64 abm__sum_of(ABM_GLOBAL void *column, abm_i64 first, abm_i64 end, int scalar) {
    abm_u64 sum = 0;
    if (scalar == ABM_U32) for (abm_i64 j = first; j < end; j++) sum += abm__u32s(column)[j];
    else for (abm_i64 j = first; j < end; j++)
        sum += abm__integer(abm__word(column, j, abm__width(scalar)), scalar);
    return sum;
}

ABM__PASS(abm__sum_chunks, 5000) {
    ABM__ARRAY(1, abm_u64, sums);
    ABM__NUMBER(0, abm_i64, first); ABM__NUMBER(1, abm_i64, end); ABM__NUMBER(2, abm_i64, chunk);
    ABM__NUMBER(3, abm_i64, base); ABM__NUMBER(4, int, scalar);
    abm_i64 low = first + i * chunk;
    sums[base + i] = abm__sum_of(p->array[0], low, abm__earlier(low + chunk, end), scalar);
}

/* With no sums to start from there is one chunk, and it leaves the grand total in a tally. */
ABM__PASS(abm__scan_chunks, 8000) {
    ABM__ARRAY(1, abm_u64, sums); ABM__ARRAY(3, abm_u64, totals);
    ABM__NUMBER(0, abm_i64, first); ABM__NUMBER(1, abm_i64, end); ABM__NUMBER(2, abm_i64, chunk);
    ABM__NUMBER(3, abm_i64, base); ABM__NUMBER(4, int, scalar); ABM__NUMBER(5, int, width);
    ABM__NUMBER(6, abm_i64, tally);
    abm_i64 low = first + i * chunk, high = abm__earlier(low + chunk, end);
    abm_u64 sum = base < 0 ? 0 : sums[base + i];
    for (abm_i64 j = low; j < high; j++) {
        abm_u64 value = abm__integer(abm__word(p->array[0], j, abm__width(scalar)), scalar);
        abm__set_word(p->array[2], j, width, sum);
        sum += value;
    }
    if (base < 0) totals[tally] = sum;
}

/* Counts a chunk's slots whose masked word is, or is not, `value`; given a list, it lists them. */
ABM__PASS(abm__select_chunks, 8000) {
    ABM__ARRAY(1, abm_u64, sums); ABM__ARRAY(2, abm_u32, list);
    ABM__NUMBER(0, abm_i64, count); ABM__NUMBER(1, abm_i64, chunk); ABM__NUMBER(2, int, width);
    ABM__NUMBER(3, abm_u64, mask); ABM__NUMBER(4, abm_u64, value); ABM__NUMBER(5, int, equal);
    ABM__NUMBER(6, abm_u64, base);
    abm_i64 j = i * chunk, high = abm__earlier(j + chunk, count);
    abm_u64 at = list ? base + sums[i] : 0;
    if (!list) {
        for (; j < high; j++) at += ((abm__word(p->array[0], j, width) & mask) == value) == equal;
        sums[i] = at;
        return;
    }
    /* Up to the last match, a slot that fails is overwritten by the next: no branch to mispredict.
     */
    while (high > j && ((abm__word(p->array[0], high - 1, width) & mask) == value) != equal) high--;
    for (; j < high; j++) {
        list[at] = (abm_u32)j;
        at += ((abm__word(p->array[0], j, width) & mask) == value) == equal;
    }
}

ABM__PASS(abm__gather, 1) {
    ABM__ARRAY(2, abm_u32, order);
    ABM__NUMBER(0, int, width);
    ABM__NUMBER(1, abm_i64, to_plane);
    ABM__NUMBER(2, abm_i64, from_plane);
    abm__set_word(p->array[0], to_plane + i, width,
                  abm__word(p->array[1], from_plane + order[i], width));
}

ABM__PASS(abm__fill, 0.2) {
    ABM__NUMBER(0, int, width); ABM__NUMBER(1, abm_u64, start); ABM__NUMBER(2, abm_u64, rise);
    abm__set_word(p->array[0], i, width, start + rise * (abm_u64)i);
}
)
// clang-format on
ABM__COLD

/* Totals that passes leave on the device: the last scan's, then one for each table, by its number.
 */
static abm_status abm__reserve_scans(abm__device *device, abm_i64 count) {
    abm_i64 tables = 2,
            chunks = device->driver.is_wide ? count / 15 : 2 * device->driver.info.units;
    for (abm_table *table = device->sim->tables; table; table = table->next) tables++;
    ABM__TRY(abm__need(device, &device->scratch.totals, 8 * tables));
    return abm__need(device, &device->scratch.partials, 8 * (chunks + 64));
}

/* An exclusive scan from `first` to below `end`. The sums of its chunks go at `base` in partials.
 */
static abm_status abm__scan_range(abm_buffer *from, int scalar, abm_buffer *to, int width,
                                  abm_i64 first, abm_i64 end, abm_i64 base, int tally) {
    abm__device *device = from->device;
    abm_buffer *sums = device->scratch.partials;
    abm_i64 chunk = abm__chunk_for(device, end - first, 16);
    if (end - first <= 64) chunk = 64;
    abm_i64 chunks = abm__most(abm__parts(end - first, chunk), 1);
    if (chunks > 1) {
        ABM__RUN(device, abm__sum_chunks, 0, chunks, NULL, (from, sums),
                 (first, end, chunk, base, scalar));
        ABM__TRY(
            abm__scan_range(sums, ABM_U64, sums, 8, base, base + chunks, base + chunks, tally));
    }
    ABM__RUN(device, abm__scan_chunks, 0, chunks, NULL, (from, sums, to, device->scratch.totals),
             (first, end, chunk, chunks > 1 ? base : -1, scalar, width, tally));
    return ABM_OK;
}

static abm_status abm__scan(abm_buffer *from, int scalar, abm_buffer *to, int width,
                            abm_i64 count) {
    ABM__TRY(abm__reserve_scans(from->device, count));
    return abm__scan_range(from, scalar, to, width, 0, count, 0, 0);
}

static abm_status abm__fetch_total(abm__device *device, abm_i64 *total) {
    return abm__fetch(device->scratch.totals, 0, 8, total);
}

/* The slots of a column whose word, under a mask, is a value or is not. */
typedef struct abm__selection {
    abm_buffer *column;
    int width;
    abm_i64 count, mask, value, equal;
} abm__selection;

/* Lists them in order, from `base` on in `list`, and leaves their number in a tally. */
static abm_status abm__select(abm__selection s, abm_buffer *list, abm_i64 base, int tally) {
    abm__device *device = list->device;
    ABM__TRY(abm__reserve_scans(device, s.count));
    abm_buffer *sums = device->scratch.partials;
    abm_i64 chunk = abm__chunk_for(device, s.count, 32), chunks = abm__parts(s.count, chunk);
    ABM__RUN(device, abm__select_chunks, 0, chunks, NULL, (s.column, sums),
             (s.count, chunk, s.width, s.mask, s.value, s.equal));
    ABM__TRY(abm__scan_range(sums, ABM_U64, sums, 8, 0, chunks, chunks, tally));
    ABM__RUN(device, abm__select_chunks, 0, chunks, NULL, (s.column, sums, list),
             (s.count, chunk, s.width, s.mask, s.value, s.equal, base));
    return ABM_OK;
}

/* Fills the second buffer of a field with the members in `order`. */
static abm_status abm__gather_back(abm_table *table, int k, abm_buffer *order, abm_i64 count) {
    abm__slab *slab = table->slabs;
    for (abm_i64 e = 0; e < table->columns[k].length; e++)
        ABM__RUN(slab->device, abm__gather, 0, count, NULL, (slab->back[k], slab->front[k], order),
                 (table->columns[k].width, e * slab->shape.stride, e * slab->shape.stride));
    return ABM_OK;
}

static abm_status abm__reserve_reorder(abm__device *device, abm_i64 count) {
    ABM__TRY(abm__reserve_scans(device, count));
    ABM__TRY(abm__need(device, &device->scratch.list, 4 * count));
    return abm__need(device, &device->scratch.spare, 8 * count);
}

/* Leaves a table with the first `count` members in the scratch list, in that order. */
static abm_status abm__reorder(abm_table *table, abm_i64 count) {
    abm__slab *slab = table->slabs;
    abm__scratch *scratch = &slab->device->scratch;
    for (int k = 0; k < ABM__COLUMNS; k++) {
        abm_i64 width = table->columns[k].width, stride = slab->shape.stride;
        if (k < ABM__FIELDS && slab->back[k]) {
            ABM__TRY(abm__gather_back(table, k, scratch->list, count));
            abm__exchange_buffers(table, 1u << k);
            continue;
        }
        for (abm_i64 e = 0; slab->front[k] && e < table->columns[k].length; e++) {
            ABM__RUN(slab->device, abm__gather, 0, count, NULL,
                     (scratch->spare, slab->front[k], scratch->list), (width, 0, e * stride));
            ABM__TRY(
                abm__copy(slab->front[k], e * stride * width, scratch->spare, 0, count * width));
        }
    }
    abm__set_count(table, count);
    return ABM_OK;
}

/* Keeps the selected members. Give their number as `kept`, or -1 to have it fetched. */
static abm_status abm__keep(abm_table *table, abm__selection selection, abm_i64 kept) {
    abm__device *device = table->slabs->device;
    ABM__TRY(abm__reserve_reorder(device, table->capacity));
    ABM__TRY(abm__select(selection, device->scratch.list, 0, 0));
    if (kept < 0) ABM__TRY(abm__fetch_total(device, &kept));
    return abm__reorder(table, kept);
}

/* Every call on a whole table starts here, which sweeps out the agents that the host removed. */
static abm_status abm__ready(abm_table *table) {
    ABM__TRY(abm__check_table(table));
    if (!table->removed) return ABM_OK;
    abm__selection living = {
        ABM__HIDDEN_COLUMN(table, ABM__FLAGS), 1, table->count, ABM__REMOVED, 0, 1};
    ABM__TRY(abm__keep(table, living, table->count - table->removed));
    table->removed = 0;
    return ABM_OK;
}

static abm_status abm__ready_rows(abm_table *table, const char *field, int whole, int *k) {
    ABM__TRY(abm__ready(table));
    ABM__REQUIRE(table->sim, table->role == ABM__ROW, "that call is for rows, and \"%s\" holds %ss",
                 table->name, abm__noun(table));
    return abm__find_number(table, field, whole, k);
}

ABM_API abm_status abm_scan(abm_table *rows, const char *from, const char *to) {
    int source = 0, result = 0;
    ABM__TRY(abm__ready_rows(rows, from, 1, &source));
    ABM__TRY(abm__find_number(rows, to, 1, &result));
    abm__changed(rows, 1u << result);
    return abm__scan(rows->slabs->front[source], rows->columns[source].scalar,
                     rows->slabs->front[result], rows->columns[result].width, rows->count);
}

ABM_API abm_status abm_compact(abm_table *rows, const char *field) {
    int k = 0;
    ABM__TRY(abm__ready_rows(rows, field, 0, &k));
    const abm__column *column = &rows->columns[k];
    abm_i64 mask = column->scalar < ABM_F32 ? -1 : (abm_i64)(abm__top_bit(column->width) - 1);
    abm__selection nonzero = {rows->slabs->front[k], column->width, rows->count, mask, 0, 0};
    return abm__keep(rows, nonzero, -1);
}

/* == [7] algorithms: surveys =================================================================== */
/* A survey is a pass whose items each fill a partial result, a row of words. Rows combine by the
 * greater of their first two words and by the sums of the rest, so the split changes no bit. */

ABM__HOT
// clang-format off
ABM__SHARED(abm__surveys_text,
/* A sum is held in digits of 32 bits, the first of which is worth the type's least value. */
enum { ABM__NOT_LEAST, ABM__GREATEST, ABM__NONZERO, ABM__DIGITS, ABM__SUMMARY = ABM__DIGITS + 69 };

/* A stretch of one row. An item takes every so many, to balance the load and to coalesce. */
typedef struct abm__segment { abm_i64 slot, index, x, count; } abm__segment;

ABM__FN abm__segment abm__segment_of(const abm__args *p, abm_i64 s) {
    const abm__shape *shape = &p->given.shape;
    ABM__NUMBER(1, abm_i64, row_slots);
    ABM__NUMBER(2, abm_i64, length);
    ABM__NUMBER(3, abm_i64, plane);
    ABM__NUMBER(4, abm_i64, first);
    abm_i64 in_row = (row_slots + length - 1) / length, row = s / in_row, x = s % in_row * length;
    abm_i64 z = shape->role == ABM__PLACE && shape->dims > 2 ? row / shape->size[1] : 0;
    abm__segment segment = {plane + shape->origin + x +
                                (row - z * shape->size[1]) * shape->pitch[1] + z * shape->pitch[2],
                            first + row * shape->size[0] + x, x,
                            abm__earlier(length, row_slots - x)};
    return segment;
}

ABM__FN ABM_GLOBAL abm_u64 *abm__open_partial(const abm__args *p, abm_i64 i) {
    ABM__NUMBER(5, abm_i64, words);
    ABM_GLOBAL abm_u64 *partial = abm__u64s(p->array[1]) + i * words;
    for (abm_i64 w = 0; w < words; w++) partial[w] = 0;
    return partial;
}

/* A word of a grid of bits, without its padding. */
ABM__FN abm_u64 abm__bits_at(const abm__args *p, abm__segment segment, abm_i64 j) {
    const abm__shape *shape = &p->given.shape;
    int places = shape->size[0] / shape->words + (segment.x + j < shape->size[0] % shape->words);
    return abm__u64s(p->array[0])[segment.slot + j] & ~(abm_u64)0 >> (64 - places);
}

ABM__FN void abm__add_digits(ABM_GLOBAL abm_u64 *digits, abm_u64 piece, int position,
                             int negative) {
    abm_u64 shifted = piece << (position & 31), low = shifted & 0xffffffffu, high = shifted >> 32;
    digits[position >> 5] += negative ? 0 - low : low;
    digits[(position >> 5) + 1] += negative ? 0 - high : high;
}

ABM__FN void abm__add_float(ABM_GLOBAL abm_u64 *digits, abm_u64 word, int scalar) {
    int point = scalar == ABM_F32 ? 23 : 52,
        negative = (word & abm__top_bit(abm__width(scalar))) != 0;
    int exponent = (int)((word & abm__infinite_word(scalar)) >> point),
        position = exponent - (exponent > 0);
    abm_u64 mantissa = (word & (((abm_u64)1 << point) - 1)) | (abm_u64)(exponent > 0) << point;
    abm__add_digits(digits, mantissa & 0xffffffffu, position, negative);
    if (scalar == ABM_F64) abm__add_digits(digits, mantissa >> 32, position + 32, negative);
}

ABM__FN void abm__carry(ABM_GLOBAL abm_u64 *digits, abm_i64 count) {
    for (abm_i64 d = 0; d + 1 < count; d++) {
        digits[d + 1] += abm__integer(digits[d] >> 32, ABM_I32);
        digits[d] &= 0xffffffffu;
    }
}

ABM__FN void abm__summarise_segment(ABM_GLOBAL abm_u64 *partial, ABM_GLOBAL void *column,
                                    abm__segment segment, int scalar) {
    abm_u64 least = ~partial[ABM__NOT_LEAST], greatest = partial[ABM__GREATEST];
    abm_u64 nonzero = 0, low = 0, high = 0, zero = abm__key(0, scalar);
    for (abm_i64 slot = segment.slot; slot < segment.slot + segment.count; slot++) {
        abm_u64 word = abm__word(column, slot, abm__width(scalar)), key = abm__key(word, scalar);
        least = key < least ? key : least, greatest = key > greatest ? key : greatest;
        nonzero += key != zero;
        if (scalar >= ABM_F32) abm__add_float(partial + ABM__DIGITS, word, scalar);
        else low += key & 0xffffffffu, high += (key >> 32) - (zero >> 32);
    }
    partial[ABM__NOT_LEAST] = ~least, partial[ABM__GREATEST] = greatest,
    partial[ABM__NONZERO] += nonzero;
    partial[ABM__DIGITS] += low, partial[ABM__DIGITS + 1] += high;
}

ABM__PASS(abm__summarise, 10000) {
    ABM__NUMBER(0, abm_i64, segments); ABM__NUMBER(5, abm_i64, words); ABM__NUMBER(6, int, scalar);
    ABM_GLOBAL abm_u64 *partial = abm__open_partial(p, i);
    for (abm_i64 s = i; s < segments; s += p->given.end) {
        abm__segment segment = abm__segment_of(p, s);
        if (p->given.shape.packed)
            for (abm_i64 j = 0; j < segment.count; j++)
                partial[ABM__NONZERO] += (abm_u64)abm_popcount(abm__bits_at(p, segment, j));
        else if (scalar == ABM_U8) abm__summarise_segment(partial, p->array[0], segment, ABM_U8);
        else if (scalar == ABM_F32) abm__summarise_segment(partial, p->array[0], segment, ABM_F32);
        else abm__summarise_segment(partial, p->array[0], segment, scalar);
    }
    abm__carry(partial + ABM__DIGITS, words - ABM__DIGITS);
}

/* `bounds` holds the least key of each bin, and then of what lies above them. */
ABM__PASS(abm__count_bins, 10000) {
    ABM__NUMBER(0, abm_i64, segments); ABM__NUMBER(6, int, scalar); ABM__NUMBER(7, abm_i64, bins);
    ABM_GLOBAL abm_u64 *counts = abm__open_partial(p, i) + ABM__NONZERO;
    for (abm_i64 s = i; s < segments; s += p->given.end) {
        abm__segment segment = abm__segment_of(p, s);
        for (abm_i64 slot = segment.slot; slot < segment.slot + segment.count; slot++) {
            abm_u64 key = abm__key_at(p->array[0], slot, scalar);
            abm_i64 above = key == ABM_NOBODY
                                ? p->given.number[8]
                                : abm__lower_bound(p->array[2], 0, p->given.number[8], key + 1);
            if (above > 0 && above <= bins) counts[above - 1]++;
        }
    }
}

/* Zeros add nothing, so that a grid of bits hashes as one of bytes does. */
ABM__PASS(abm__hash_values, 10000) {
    ABM__ARRAY(2, abm_u64, ids);
    ABM__NUMBER(0, abm_i64, segments); ABM__NUMBER(6, int, scalar); ABM__NUMBER(7, abm_u64, salt);
    abm_u64 hash = 0;
    for (abm_i64 s = i; s < segments; s += p->given.end) {
        abm__segment segment = abm__segment_of(p, s);
        for (abm_i64 j = 0; j < segment.count; j++) {
            abm_u64 key = ids ? ids[segment.index + j] : (abm_u64)(segment.index + j);
            if (p->given.shape.packed) {
                for (abm_u64 bits = abm__bits_at(p, segment, j); bits; bits &= bits - 1) {
                    abm_u64 bit = (abm_u64)abm_popcount(~bits & (bits - 1));
                    hash +=
                        abm__mix(abm__mix(key + bit * (abm_u64)p->given.shape.words + salt, 0), 1);
                }
                continue;
            }
            abm_u64 word = abm__canonical(
                abm__word(p->array[0], segment.slot + j, abm__width(scalar)), scalar);
            hash += word ? abm__mix(abm__mix(key + salt, 0), word) : 0;
        }
    }
    abm__open_partial(p, i)[ABM__NONZERO] = hash;
}

ABM__FN abm_u64 abm__combine_words(abm_u64 a, abm_u64 b, abm_i64 w) {
    return w >= ABM__NONZERO ? a + b : a > b ? a : b;
}

/* Folds 32 partials that lie `apart` into the first of them. An item is one word. */
ABM__PASS(abm__fold_partials, 30) {
    ABM__ARRAY(0, abm_u64, partials);
    ABM__NUMBER(0, abm_i64, count); ABM__NUMBER(1, abm_i64, words); ABM__NUMBER(2, abm_i64, apart);
    abm_i64 first = i / words * 32 * apart, w = i % words;
    abm_u64 word = 0;
    for (abm_i64 j = first; j < abm__earlier(first + 32 * apart, count); j += apart)
        word = abm__combine_words(word, partials[j * words + w], w);
    partials[first * words + w] = word;
}
)
// clang-format on
ABM__COLD

typedef struct abm__survey {
    const abm__pass *pass;
    int column, element;
    abm_i64 words, given[2];
    abm_buffer *other; /* a second column; or if NULL, the device's bounds for abm__count_bins */
    abm_u64 *result, *fetched; /* each of `words`; the survey adds to the first */
} abm__survey;

static abm_status abm__survey_slab(abm_table *table, abm__slab *slab, const abm__survey *survey) {
    abm__device *device = slab->device;
    int on_gpu = device->driver.is_wide, places = table->role == ABM__PLACE;
    abm_i64 row_slots = !places              ? table->count
                        : slab->shape.packed ? slab->shape.words
                                             : abm__row_length(slab);
    abm_i64 rows = places ? (slab->end - slab->first) / abm__row_length(slab) : 1;
    abm_i64 length = on_gpu ? 8 : 4096, segments = rows * abm__parts(row_slots, length);
    abm_i64 words =
        abm__round_up(survey->words, on_gpu ? 1 : 16); /* no two threads in a cache line */
    abm_i64 most =
        abm__least(on_gpu ? 32768 : 2 * device->driver.info.units, abm__parts(1 << 20, words));
    abm_i64 items = abm__least(on_gpu ? segments : abm__parts(rows * row_slots, 8192), most);
    ABM__TRY(abm__need(device, &device->scratch.partials, 8 * words * (on_gpu ? items : most)));
    if (!items) return ABM_OK;
    abm_buffer *partials = device->scratch.partials;
    ABM__RUN(device, *survey->pass, 0, items, &slab->shape,
             (slab->front[survey->column], partials,
              survey->pass == &abm__count_bins ? device->scratch.bounds : survey->other),
             (segments, row_slots, length, survey->element * slab->shape.stride, slab->first, words,
              table->columns[survey->column].scalar, survey->given[0], survey->given[1]));
    for (abm_i64 apart = 1; apart < items; apart *= 32)
        ABM__RUN(device, abm__fold_partials, 0, abm__parts(items, 32 * apart) * words, NULL,
                 (partials), (items, words, apart));
    ABM__TRY(abm__fetch(partials, 0, 8 * survey->words, survey->fetched));
    for (abm_i64 w = 0; w < survey->words; w++)
        survey->result[w] = abm__combine_words(survey->result[w], survey->fetched[w], w);
    return ABM_OK;
}

/* Surveys this rank's part of a column. Each element of an array field has its own salt. */
static abm_status abm__survey_column(abm_table *table, abm__survey survey) {
    for (survey.element = 0; survey.element < table->columns[survey.column].length;
         survey.element++) {
        for (int d = 0; d < table->slab_count; d++)
            ABM__TRY(abm__survey_slab(table, table->slabs + d, &survey));
        if (survey.pass == &abm__hash_values)
            survey.given[0] = (abm_i64)abm__mix((abm_u64)survey.given[0], 1);
    }
    return ABM_OK;
}

/* Combines the ranks' results. They compare signed numbers, hence the flipped bits. */
static abm_status abm__survey_ranks(abm_sim *sim, abm_u64 *result, int words, abm_status status) {
    ABM__TRY(abm__agree(sim, status));
    result[0] ^= abm__top_bit(8), result[1] ^= abm__top_bit(8);
    ABM__TRY(abm__combine(sim, (abm_i64 *)result, ABM__NONZERO, 1));
    result[0] ^= abm__top_bit(8), result[1] ^= abm__top_bit(8);
    return (void)words,
           abm__combine(sim, (abm_i64 *)result + ABM__NONZERO, words - ABM__NONZERO, 0);
}

static int abm__digits_of(int scalar) {
    return scalar == ABM_F64 ? 69 : scalar == ABM_F32 ? 12 : 4;
}

static abm_status abm__summarise_column(abm_table *table, int k, abm_u64 *result) {
    abm_u64 fetched[ABM__SUMMARY];
    int words = ABM__DIGITS + abm__digits_of(table->columns[k].scalar);
    abm__survey survey = {&abm__summarise, k, 0, words, {0, 0}, NULL, result, fetched};
    memset(result, 0, sizeof fetched);
    return abm__survey_ranks(table->sim, result, words, abm__survey_column(table, survey));
}

/* The number that a key stands for. */
static double abm__value_of(abm_u64 key, int scalar) {
    abm_u64 middle = abm__top_bit(8), size = key < middle ? middle - key : key - middle;
    double wide = 0;
    if (scalar < ABM_F32) return scalar < ABM_U8 ? (double)(abm_i64)(key ^ middle) : (double)key;
    if (size > abm__infinite_word(scalar)) return (double)abm__nan();
    memcpy(&wide, &size, sizeof wide);
    /* A float is scaled from an integer, since the host may have set denormals to read as zero. */
    if (scalar == ABM_F32)
        wide = size >> 23 ? (double)abm__bits_float((abm_u32)size) : ldexp((double)size, -149);
    return key < middle ? -wide : wide;
}

/* Rounds once: the top 64 bits keep a trace of all below them. */
static double abm__round_digits(abm_u64 *digits, int count, int least_power) {
    abm__carry(digits, count);
    digits[count - 1] = abm__integer(digits[count - 1] & 0xffffffffu, ABM_I32);
    int negative = (abm_i64)digits[count - 1] < 0, top = count - 1;
    for (int d = 0; negative && d < count; d++) digits[d] = 0 - digits[d];
    abm__carry(digits, count);
    while (top > 2 && !digits[top]) top--;
    int spare = abm__bit_length(digits[top]);
    abm_u64 low = digits[top - 1] << 32 | digits[top - 2];
    abm_u64 bits =
        spare ? digits[top] << (64 - spare) | low >> spare | (low << (64 - spare) != 0) : low;
    for (int d = 0; d < top - 2; d++) bits |= digits[d] != 0;
    while (bits && !(bits >> 63)) bits <<= 1, spare--;
    double size =
        ldexp((double)(abm_i64)(bits >> 1 | (bits & 1)), least_power + 32 * (top - 2) + spare + 1);
    return negative ? -size : size;
}

static void abm__finish_summary(abm_summary *summary, abm_u64 *result, int scalar) {
    abm_u64 *digits = result + ABM__DIGITS, zero = abm__key(0, scalar);
    summary->nonzero = (abm_i64)result[ABM__NONZERO];
    summary->min = abm__value_of(~result[ABM__NOT_LEAST], scalar);
    summary->max = abm__value_of(result[ABM__GREATEST], scalar);
    if (scalar < ABM_F32) {
        summary->isum = (abm_i64)(digits[0] + (digits[1] << 32));
        summary->imin = (abm_i64)(~result[ABM__NOT_LEAST] ^ zero);
        summary->imax = (abm_i64)(result[ABM__GREATEST] ^ zero);
    }
    summary->sum = abm__round_digits(digits, abm__digits_of(scalar),
                                     scalar == ABM_F64   ? -1074
                                     : scalar == ABM_F32 ? -149
                                                         : 0);
    if (summary->max != summary->max) summary->min = summary->max;
    if (!(summary->min >= -DBL_MAX && summary->max <= DBL_MAX))
        summary->sum = summary->min + summary->max;
}

ABM_API abm_status abm_reduce(abm_table *table, const char *field, abm_summary *summary) {
    abm_u64 result[ABM__SUMMARY];
    int k = 0;
    if (summary) memset(summary, 0, sizeof *summary);
    ABM__TRY(abm__ready(table));
    ABM__REQUIRE(table->sim, summary, "abm_reduce needs a summary to fill");
    ABM__TRY(abm__find_field(table, field, &k));
    ABM__TRY(abm__summarise_column(table, k, result));
    summary->count = table->count * table->columns[k].length;
    if (table->slabs->shape.packed) {
        result[ABM__DIGITS] = result[ABM__NONZERO],
        result[ABM__GREATEST] = result[ABM__NONZERO] > 0;
        result[ABM__NOT_LEAST] = ABM_NOBODY - (result[ABM__NONZERO] == (abm_u64)summary->count);
    }
    if (summary->count) abm__finish_summary(summary, result, table->columns[k].scalar);
    return ABM_OK;
}

/* Finds the least key of each bin by bisection, and gives how many have one. */
static int abm__bound_bins(abm_u64 *bounds, int scalar, double low, double high, int bins) {
    abm_u64 sign = abm__top_bit(abm__width(scalar));
    abm_u64 top = scalar >= ABM_F32 ? abm__infinite_word(scalar)
                  : scalar < ABM_U8 ? sign - 1
                                    : sign | (sign - 1);
    abm_u64 from = abm__key(scalar >= ABM_F32 ? top | sign : scalar < ABM_U8 ? sign : 0, scalar);
    for (int bin = 0; bin <= bins; bin++) {
        double edge = bin == bins ? high : low + (high - low) * bin / bins;
        abm_u64 to = abm__key(top, scalar);
        if (abm__value_of(to, scalar) < edge) return bin;
        while (from < to) {
            abm_u64 middle = from + (to - from) / 2;
            if (abm__value_of(middle, scalar) < edge) from = middle + 1;
            else to = middle;
        }
        bounds[bin] = from;
    }
    return bins + 1;
}

/* `work` has three rows of bins + 2 words: the result, a partial and the bounds. */
static abm_status abm__fill_bins(abm_table *table, int k, double low, double high, int bins,
                                 abm_u64 *work) {
    abm_i64 words = bins + 2;
    abm_u64 *bounds = work + 2 * words;
    abm_i64 bounded = abm__bound_bins(bounds, table->columns[k].scalar, low, high, bins);
    abm__survey survey = {&abm__count_bins, k, 0, words, {bins, bounded}, NULL, work, work + words};
    if (table->slabs->shape.packed) {
        abm_summary ones;
        ABM__TRY(abm_reduce(table, table->columns[k].name, &ones));
        for (abm_u64 bit = 0; bit < 2 && table->sim->rank == 0; bit++) {
            abm_i64 above = abm__lower_bound(bounds, 0, bounded, bit + 1);
            if (above > 0 && above <= bins)
                work[above + 1] += (abm_u64)(bit ? ones.nonzero : ones.count - ones.nonzero);
        }
        return ABM_OK;
    }
    for (int d = 0; d < table->slab_count; d++) {
        abm__device *device = table->slabs[d].device;
        ABM__TRY(abm__need(device, &device->scratch.bounds, 8 * words));
        ABM__TRY(abm__put(device->scratch.bounds, 0, 8 * bounded, bounds));
    }
    return abm__survey_column(table, survey);
}

ABM_API abm_status abm_histogram(abm_table *table, const char *field, double low, double high,
                                 int bins, abm_i64 *counts) {
    int k = 0;
    ABM__TRY(abm__ready(table));
    abm_sim *sim = table->sim;
    ABM__TRY(abm__find_field(table, field, &k));
    ABM__REQUIRE(sim, counts && bins >= 1 && bins <= 1 << 20,
                 "abm_histogram needs counts, and 1 to 2^20 bins");
    ABM__REQUIRE(sim, low < high && high - low < 1e300,
                 "abm_histogram needs a finite range, low below high");
    abm_u64 *work = (abm_u64 *)abm__allocate(sim, 24 * ((size_t)bins + 2));
    if (!work) return abm__agree(sim, ABM_NO_MEMORY);
    abm_status status = abm__agree(sim, ABM_OK);
    if (!status)
        status =
            abm__survey_ranks(sim, work, bins + 2, abm__fill_bins(table, k, low, high, bins, work));
    if (!status) memcpy(counts, work + 2, 8 * (size_t)bins);
    abm__release(sim, work);
    return status;
}

static abm_status abm__hash_tables(abm_sim *sim, abm_u64 *result) {
    for (abm_table *table = sim->tables; table; table = table->next) {
        ABM__TRY(abm__ready(table));
        if (sim->rank == 0)
            result[ABM__NONZERO] += abm__mix((abm_u64)table->count + 1, (abm_u64)table->number);
        for (int k = 0; k <= ABM__HIDDEN + (int)ABM__IDS; k++) {
            abm_u64 fetched[ABM__DIGITS],
                salt = abm__mix((abm_u64)table->number + 1, (abm_u64)k + 1);
            abm__survey survey = {&abm__hash_values,
                                  k,
                                  0,
                                  ABM__DIGITS,
                                  {(abm_i64)salt, 0},
                                  ABM__HIDDEN_COLUMN(table, ABM__IDS),
                                  result,
                                  fetched};
            ABM__TRY(abm__survey_column(table, survey));
        }
    }
    return ABM_OK;
}

ABM_API abm_u64 abm_hash(abm_sim *sim) {
    abm_u64 result[ABM__DIGITS] = {0};
    if (abm__check_open(sim) ||
        abm__survey_ranks(sim, result, ABM__DIGITS, abm__hash_tables(sim, result)))
        return 0;
    return abm__mix(result[ABM__NONZERO] + 0x9e3779b97f4a7c15u, 0);
}

/* == [7] algorithms: sorts ===================================================================== */

ABM__HOT
// clang-format off
ABM__SHARED(abm__sorts_text,
enum { ABM__TILE = 2048, ABM__TILE_GROUP = 256 }; /* a GPU's: items, and work-items for them */

/* The key of the cell that an agent is in. Arrays 0 to 2 are its coordinates. */
ABM__FN int abm__cell_along(const abm__args *p, int axis, abm_i64 slot) {
    const abm__shape *shape = &p->given.shape;
    abm_u32 word = abm__u32s(p->array[axis])[slot], whole = 0u - (shape->role == ABM__WALKER);
    float cell = (abm__bits_float(word & ~whole) - shape->low[axis]) * shape->density[axis];
    int rounded = (int)abm_min(abm_max(0, cell), (float)(shape->cells[axis] - 1));
    return abm_imin(rounded + (int)(word & whole), shape->cells[axis] - 1);
}

/* A member's key, from 0: that of its cell if `scalar` is -1, and else of its field in array 0. */
ABM__FN abm_u64 abm__key_of(const abm__args *p, abm_i64 slot) {
    const abm__shape *shape = &p->given.shape;
    ABM__NUMBER(0, int, scalar); ABM__NUMBER(1, abm_u64, least);
    if (scalar >= 0) return abm__key_at(p->array[0], slot, scalar) - least;
    abm_i64 row =
        abm__cell_along(p, 1, slot) + (abm_i64)shape->cells[1] * abm__cell_along(p, 2, slot);
    return (abm_u64)(abm__cell_along(p, 0, slot) + shape->cells[0] * row);
}

/* An item has 32 bits of a key above a slot. Longer keys are sorted twice, the low half first. */
ABM__PASS(abm__make_items, 2) {
    ABM__ARRAY(3, abm_u64, items);
    ABM__NUMBER(2, int, shift);
    abm_u32 slot = shift ? (abm_u32)items[i] : (abm_u32)i;
    items[i] = abm__key_of(p, slot) >> shift << 32 | slot;
}

/* The low halves of cells' keys. */
ABM__WIDE_PASS(abm__make_cell_items, 0.5) {
    const int *cells = p->given.shape.cells;
    abm_u32 row =
        (abm_u32)abm__cell_along(p, 1, i) + (abm_u32)cells[1] * (abm_u32)abm__cell_along(p, 2, i);
    abm_u32 key = (abm_u32)abm__cell_along(p, 0, i) + (abm_u32)cells[0] * row;
    abm__u64s(p->array[3])[i] = (abm_u64)key << 32 | (abm_u64)i;
}

ABM__PASS(abm__list_items, 0.5) {
    ABM__ARRAY(3, abm_u64, items); ABM__ARRAY(4, abm_u32, order); ABM__ARRAY(5, abm_u64, keys);
    ABM__NUMBER(2, int, is_long);
    order[i] = (abm_u32)items[i];
    if (keys) keys[i] = is_long ? abm__key_of(p, (abm_u32)items[i]) : items[i] >> 32;
}

/* Counts a chunk's digits; or given `to`, moves its items to where the scanned counts say. */
ABM__PASS(abm__radix_chunks, 10000) {
    ABM__ARRAY(0, abm_u64, from); ABM__ARRAY(2, abm_u64, to);
    ABM__NUMBER(0, abm_i64, count); ABM__NUMBER(1, abm_i64, chunk); ABM__NUMBER(2, int, shift);
    ABM__NUMBER(3, abm_i64, mask);
    ABM_GLOBAL abm_u32 *counts = abm__u32s(p->array[1]) + i * (mask + 1);
    abm_i64 end = abm__earlier((i + 1) * chunk, count);
    if (to) {
        for (abm_i64 j = i * chunk; j < end; j++)
            to[counts[(abm_i64)(from[j] >> shift) & mask]++] = from[j];
        return;
    }
    for (abm_i64 digit = 0; digit <= mask; digit++) counts[digit] = 0;
    for (abm_i64 j = i * chunk; j < end; j++)
        counts[(abm_i64)(from[j] >> shift) & mask]++;
}

/* Each chunk has its own block of counts, so the scan runs across the blocks. */
ABM__PASS(abm__scan_across, 1) {
    ABM__ARRAY(0, abm_u32, counts);
    ABM__NUMBER(0, abm_i64, chunks); ABM__NUMBER(1, abm_i64, digits);
    abm_u32 sum = 0;
    for (abm_i64 digit = 0; digit < digits; digit++)
        for (abm_i64 at = digit; at < chunks * digits; at += digits) {
            abm_u32 count = counts[at];
            counts[at] = sum, sum += count;
        }
}

/* Sorting networks work on keys and slots. Ties go by slot, which makes them stable. */
ABM__PASS(abm__make_keys, 1) {
    abm__u64s(p->array[1])[i] = abm__key_of(p, i);
    abm__u32s(p->array[2])[i] = (abm_u32)i;
}

ABM__FN int abm__put_in_order(const abm__args *p, abm_i64 a, abm_i64 b) {
    ABM__ARRAY(0, abm_u64, keys); ABM__ARRAY(1, abm_u32, slots);
    abm_u64 key = keys[a];
    if (key < keys[b] || (key == keys[b] && slots[a] < slots[b])) return 0;
    abm_u32 slot = slots[a];
    keys[a] = keys[b], slots[a] = slots[b], keys[b] = key, slots[b] = slot;
    return 1;
}

/* Every comparison is upward, so a missing partner counts as infinite, and any length works. */
ABM__PASS(abm__bitonic_step, 1.5) {
    ABM__NUMBER(0, abm_i64, count); ABM__NUMBER(1, abm_i64, group); ABM__NUMBER(2, int, pair_bits);
    ABM__NUMBER(3, abm_i64, apart); ABM__NUMBER(4, abm_i64, flip);
    abm_i64 first = (i >> pair_bits) * group, pair = i & (((abm_i64)1 << pair_bits) - 1);
    abm_i64 a = 2 * pair - (pair & (apart - 1)), b = a ^ flip;
    if (b < group && first + b < count) abm__put_in_order(p, first + a, first + b);
}

ABM__PASS(abm__odd_even_step, 1) {
    ABM__ARRAY(2, abm_u32, swapped);
    ABM__NUMBER(0, abm_i64, odd); ABM__NUMBER(1, abm_i64, count); ABM__NUMBER(2, abm_i64, chunk);
    int any = 0;
    for (abm_i64 a = 2 * i * chunk + odd; a + 1 < abm__earlier(2 * (i + 1) * chunk + odd, count);
         a += 2)
        any |= abm__put_in_order(p, a, a + 1);
    if (any) abm__atomic_add(swapped, 1u);
}

ABM__PASS(abm__list_group_ends, 5) {
    ABM__ARRAY(1, abm_u64, ends);
    ABM__NUMBER(2, abm_i64, count); ABM__NUMBER(3, abm_i64, group);
    ends[2 * i] = abm__key_of(p, i * group);
    ends[2 * i + 1] = abm__key_of(p, abm__earlier((i + 1) * group, count) - 1);
}
)
// clang-format on
ABM__COLD

enum { ABM__DIGIT = 11, ABM__WIDEST_DIGIT = 16 };

/* A GPU's passes, which are in kernels/abm_sort.cl. Their digits have 8 bits. */
static const abm__pass abm__tile_passes[] = {
    {"abm__count_tiles", NULL, 1}, {"abm__scan_tiles", NULL, 1}, {"abm__move_tiles", NULL, 1}};

static abm_status abm__reserve_sort(abm__device *device, abm_i64 count) {
    abm_i64 units = device->driver.info.units;
    abm_i64 counts =
        abm__most(abm__least(2 * count, units << ABM__WIDEST_DIGIT), units << ABM__DIGIT);
    if (device->driver.is_wide)
        counts = abm__most(counts, (count / ABM__TILE + 2) * ABM__TILE_GROUP);
    ABM__TRY(abm__reserve_scans(device, count));
    ABM__TRY(abm__need(device, &device->scratch.digits, 4 * counts));
    ABM__TRY(abm__need(device, &device->scratch.spare, 8 * count));
    return abm__need(device, &device->scratch.items, 8 * count);
}

/* A GPU whose work-groups are too small for a tile sorts as a processor does. */
static abm_status abm__can_tile(abm__device *device, int *can) {
    *can = device->driver.is_wide;
    for (int k = 0; k < 3 && *can; k++) {
        abm__kernel *kernel =
            abm__kernel_in(device, abm__pass_program(device), abm__tile_passes[k].name);
        if (!kernel) return abm__failure(device->sim);
        *can = kernel->group >= ABM__TILE_GROUP;
    }
    return ABM_OK;
}

static abm_status abm__sort_digit_in_tiles(abm__device *device, abm_i64 count, int shift,
                                           abm_i64 digits) {
    const abm__scratch *scratch = &device->scratch;
    abm_i64 tiles = abm__parts(count, ABM__TILE);
    for (int k = 0; k < 3; k++)
        ABM__RUN(device, abm__tile_passes[k], 0, (k == 1 ? digits : tiles) * ABM__TILE_GROUP, NULL,
                 (scratch->items, scratch->digits, scratch->spare),
                 (count, tiles, shift, digits - 1));
    return ABM_OK;
}

static abm_status abm__sort_digit_in_chunks(abm__device *device, abm_i64 count, abm_i64 chunk,
                                            int shift, abm_i64 digits) {
    const abm__scratch *scratch = &device->scratch;
    abm_i64 chunks = abm__parts(count, chunk);
    ABM__RUN(device, abm__radix_chunks, 0, chunks, NULL, (scratch->items, scratch->digits),
             (count, chunk, shift, digits - 1));
    ABM__RUN(device, abm__scan_across, 0, 1, NULL, (scratch->digits), (chunks, digits));
    ABM__RUN(device, abm__radix_chunks, 0, chunks, NULL,
             (scratch->items, scratch->digits, scratch->spare), (count, chunk, shift, digits - 1));
    return ABM_OK;
}

/* A stable radix sort of the scratch items by the `bits` above their slots. On a processor one
 * wide digit does, as long as the counts are few beside the items and all stays in cache. */
static abm_status abm__sort_items(abm__device *device, abm_i64 count, int bits) {
    abm_i64 chunk = abm__most(abm__parts(count, device->driver.info.units), 8192);
    int tiled = 0;
    if (count < 2 || !bits) return ABM_OK;
    ABM__TRY(abm__can_tile(device, &tiled));
    int widest = abm_imax(abm__bit_length((abm_u64)(count / abm__parts(count, chunk))), 6);
    widest = tiled ? 8 : abm_imin(widest, count > 1 << 18 ? ABM__DIGIT : ABM__WIDEST_DIGIT);
    for (int done = 0, width = (int)abm__parts(bits, abm__parts(bits, widest)); done < bits;
         done += width) {
        abm_i64 digits = (abm_i64)1 << abm_imin(width, bits - done);
        abm_buffer *sorted = device->scratch.spare;
        ABM__TRY(tiled ? abm__sort_digit_in_tiles(device, count, 32 + done, digits)
                       : abm__sort_digit_in_chunks(device, count, chunk, 32 + done, digits));
        device->scratch.spare = device->scratch.items, device->scratch.items = sorted;
    }
    return ABM_OK;
}

/* Lists a table's slots in the order of field `k`, or of cells if that is ABM__FIELDS, and their
 * keys if wanted. `shape` has the range of the keys, and the cells. The sorted items remain. */
static abm_status abm__sort_slots(abm_table *table, int k, const abm__shape *shape,
                                  abm_buffer *order, abm_buffer *keys) {
    abm__slab *slab = table->slabs;
    abm__device *device = slab->device;
    int by_cell = k == ABM__FIELDS, bits = abm__bit_length(shape->span);
    abm_i64 scalar = by_cell ? -1 : table->columns[k].scalar;
    abm_i64 least = by_cell ? 0 : (abm_i64)(shape->least ^ abm__key(0, (int)scalar));
    abm_buffer *x = slab->front[by_cell ? table->position[0] : k];
    abm_buffer *y = slab->front[table->position[1]], *z = slab->front[table->position[2]];
    ABM__TRY(abm__reserve_sort(device, table->capacity));
    for (int shift = 0; shift == 0 || shift < bits; shift += 32) {
        ABM__RUN(device, *(by_cell && !shift ? &abm__make_cell_items : &abm__make_items), 0,
                 table->count, shape, (x, y, z, device->scratch.items), (scalar, least, shift));
        ABM__TRY(abm__sort_items(device, table->count, abm_imin(bits - shift, 32)));
    }
    ABM__RUN(device, abm__list_items, 0, table->count, shape,
             (x, y, z, device->scratch.items, order, keys), (scalar, least, bits > 32));
    return ABM_OK;
}

/* Sets a shape's `least` to a field's least value, as a 64-bit integer, and its `span`. */
static abm_status abm__find_range(abm_table *table, int k, abm__shape *shape) {
    abm_u64 result[ABM__SUMMARY];
    ABM__TRY(abm__summarise_column(table, k, result));
    shape->least = ~result[ABM__NOT_LEAST] ^ abm__key(0, table->columns[k].scalar);
    shape->span = table->count ? result[ABM__GREATEST] - ~result[ABM__NOT_LEAST] : 0;
    return ABM_OK;
}

static abm_status abm__start_network(abm_table *rows, int k) {
    abm__device *device = rows->slabs->device;
    ABM__RUN(device, abm__make_keys, 0, rows->count, NULL,
             (rows->slabs->front[k], device->scratch.spare, device->scratch.list),
             (rows->columns[k].scalar));
    return ABM_OK;
}

static abm_status abm__sort_bitonic(abm_table *rows, int k, abm_i64 group) {
    abm__device *device = rows->slabs->device;
    if ((group = abm__least(group, rows->count)) < 2) return ABM_OK;
    int bits = abm__bit_length((abm_u64)group - 1);
    ABM__TRY(abm__start_network(rows, k));
    for (abm_i64 run = 1; run < group; run *= 2)
        for (abm_i64 apart = run; apart; apart /= 2)
            ABM__RUN(device, abm__bitonic_step, 0, abm__parts(rows->count, group) << (bits - 1),
                     NULL, (device->scratch.spare, device->scratch.list),
                     (rows->count, group, bits - 1, apart, apart == run ? 2 * run - 1 : apart));
    return abm__reorder(rows, rows->count);
}

/* The host looks after every few steps, and stops when the last two swapped nothing. */
static abm_status abm__sort_odd_even(abm_table *rows, int k) {
    abm__device *device = rows->slabs->device;
    abm__scratch *scratch = &device->scratch;
    abm__pass step = abm__odd_even_step;
    abm_i64 chunk = device->driver.is_wide ? 1 : 1024, swapped = 1;
    step.cost *= (double)chunk;
    ABM__TRY(abm__start_network(rows, k));
    for (int steps = 4; swapped; steps = abm_imin(2 * steps, 32)) {
        for (int s = 0; s < steps; s++) {
            if (s == 0 || s == steps - 2) ABM__TRY(abm__clear(scratch->totals, 0, 8));
            ABM__RUN(device, step, 0, abm__parts(rows->count / 2, chunk), NULL,
                     (scratch->spare, scratch->list, scratch->totals), (s & 1, rows->count, chunk));
        }
        ABM__TRY(abm__fetch_total(device, &swapped));
    }
    return abm__reorder(rows, rows->count);
}

ABM_API abm_status abm_sort(abm_table *rows, const char *field, abm_sort_method method) {
    int k = 0;
    ABM__TRY(abm__ready_rows(rows, field, 0, &k));
    ABM__REQUIRE(rows->sim, (unsigned)method <= ABM_ODD_EVEN_SORT, "%d is not an abm_sort_method",
                 (int)method);
    abm__shape shape = rows->slabs->shape;
    ABM__TRY(abm__reserve_reorder(rows->slabs->device, rows->capacity));
    if (method == ABM_BITONIC_SORT) return abm__sort_bitonic(rows, k, rows->count);
    if (method == ABM_ODD_EVEN_SORT) return abm__sort_odd_even(rows, k);
    ABM__TRY(abm__find_range(rows, k, &shape));
    ABM__TRY(abm__sort_slots(rows, k, &shape, rows->slabs->device->scratch.list, NULL));
    return abm__reorder(rows, rows->count);
}

ABM_API abm_status abm_sort_groups(abm_table *rows, const char *field, abm_i64 group) {
    int k = 0;
    ABM__TRY(abm__ready_rows(rows, field, 0, &k));
    ABM__REQUIRE(rows->sim, group >= 1, "a group has 1 row or more");
    ABM__TRY(abm__reserve_reorder(rows->slabs->device, rows->capacity));
    return abm__sort_bitonic(rows, k, group);
}

/* == [7] algorithms: the merge in place ======================================================== */

/* A stretch of rows, mapped. Indices count from its first. */
typedef struct abm__window {
    abm_table *rows;
    int key;
    char *columns[ABM__FIELDS];
    const abm_u64 *ends; /* for groups: the least key from each on, and the greatest up to it */
    abm_i64 first, end, group;
} abm__window;

enum { ABM__SHORT_MERGE = 128 };

ABM__HOT
static inline abm_u64 abm__window_key(const abm__window *w, abm_i64 row) {
    return abm__key_at(w->columns[w->key], row, w->rows->columns[w->key].scalar);
}

/* The first row from `low` to below `high` whose key is above `key`, or with `equal`, not below. */
static abm_i64 abm__window_search(const abm__window *w, abm_i64 low, abm_i64 high, abm_u64 key,
                                  int equal) {
    while (low < high) {
        abm_i64 middle = (low + high) / 2;
        abm_u64 there = abm__window_key(w, middle);
        if (there > key || (equal && there == key)) high = middle;
        else low = middle + 1;
    }
    return low;
}

static void abm__reverse_rows(const abm__window *w, abm_i64 first, abm_i64 end) {
    for (int k = 0; k < w->rows->fields; k++)
        for (abm_i64 e = 0; e < w->rows->columns[k].length; e++) {
            int width = w->rows->columns[k].width;
            char *plane = w->columns[k] + e * w->rows->slabs->shape.stride * width;
            for (abm_i64 a = first, b = end - 1; a < b; a++, b--) {
                abm_u64 word = abm__word(plane, a, width);
                abm__set_word(plane, a, width, abm__word(plane, b, width));
                abm__set_word(plane, b, width, word);
            }
        }
}

static void abm__merge_short(const abm__window *w, abm_i64 first, abm_i64 middle, abm_i64 end) {
    abm_i64 order[ABM__SHORT_MERGE], count = end - first;
    abm_u64 words[ABM__SHORT_MERGE];
    for (abm_i64 n = 0, a = first, b = middle; n < count; n++)
        order[n] =
            a == middle || (b < end && abm__window_key(w, b) < abm__window_key(w, a)) ? b++ : a++;
    for (int k = 0; k < w->rows->fields; k++)
        for (abm_i64 e = 0; e < w->rows->columns[k].length; e++) {
            int width = w->rows->columns[k].width;
            char *plane = w->columns[k] + e * w->rows->slabs->shape.stride * width;
            for (abm_i64 n = 0; n < count; n++) words[n] = abm__word(plane, order[n], width);
            for (abm_i64 n = 0; n < count; n++) abm__set_word(plane, first + n, width, words[n]);
        }
}
ABM__COLD

/* Trims the rows that are in place, then halves the longer run and rotates. Each level of the
 * recursion has at most three quarters of the rows, so the limit on rows bounds the stack. */
static void abm__merge_runs(const abm__window *w, abm_i64 first, abm_i64 middle, abm_i64 end) {
    if (first == middle || middle == end) return;
    abm_u64 last = abm__window_key(w, middle - 1), next = abm__window_key(w, middle);
    if (last <= next) return;
    /* Most merges are short, and a search from far away would miss the cache at every step. */
    abm_i64 low = abm__most(first, middle - 4), high = abm__least(end, middle + 4);
    first = abm__window_search(w, abm__window_key(w, low) <= next ? low : first, middle, next, 0);
    end = abm__window_search(w, middle, abm__window_key(w, high - 1) >= last ? high : end, last, 1);
    if (end - first <= ABM__SHORT_MERGE) {
        abm__merge_short(w, first, middle, end);
        return;
    }
    abm_i64 a = (first + middle) / 2, b = (middle + end) / 2;
    if (middle - first > end - middle)
        b = abm__window_search(w, middle, end, abm__window_key(w, a), 1);
    else a = abm__window_search(w, first, middle, abm__window_key(w, b), 0);
    abm__reverse_rows(w, a, middle), abm__reverse_rows(w, middle, b), abm__reverse_rows(w, a, b);
    abm__merge_runs(w, first, a, a + b - middle);
    abm__merge_runs(w, a + b - middle, b, end);
}

static int abm__is_crossed(const abm_u64 *ends, abm_i64 group) {
    return ends[2 * group - 1] > ends[2 * group];
}

/* Merges each stretch of tangled groups that starts from group `first` to below `end`. */
static void abm__merge_stretches(const void *context, abm_i64 first, abm_i64 end) {
    const abm__window *w = (const abm__window *)context;
    for (abm_i64 g = first; g < end; g++) {
        abm_i64 low = g * w->group - w->first, high = low + w->group, rows = w->end - w->first;
        if (low > 0 && abm__is_crossed(w->ends, g)) continue;
        for (; high < rows && abm__is_crossed(w->ends, g + 1); g++) high += w->group;
        high = abm__least(high, rows);
        for (abm_i64 run = w->group; run < high - low; run *= 2)
            for (abm_i64 at = low; at + run < high; at += 2 * run)
                abm__merge_runs(w, at, at + run, abm__least(at + 2 * run, high));
    }
}

/* Maps a window, and merges its groups or else its two runs, of which the second is at `middle`. */
static abm_status abm__merge_window(abm__window *w, abm_i64 middle) {
    abm_table *rows = w->rows;
    abm_status status = ABM_OK;
    int mapped = 0;
    for (; mapped < rows->fields; mapped++) {
        const abm__column *column = &rows->columns[mapped];
        abm_i64 slots = (column->length - 1) * rows->slabs->shape.stride + w->end - w->first;
        status = abm__map(rows->slabs->front[mapped], ABM_READ_WRITE,
                          (size_t)(w->first * column->width), (size_t)(slots * column->width));
        if (status) break;
        w->columns[mapped] = (char *)rows->slabs->front[mapped]->mapping;
    }
    if (!status && w->ends) {
        abm_i64 first = w->first / w->group, end = abm__parts(w->end, w->group);
        int tasks = abm__tasks_for(rows->sim, end - first, 50 * (double)(end - first));
        abm__parallel_ranges(rows->sim, first, end, tasks, abm__merge_stretches, w);
    } else if (!status) {
        abm__merge_runs(w, 0, middle - w->first, w->end - w->first);
    }
    while (mapped--) {
        abm_status unmapped = abm_unmap(rows->slabs->front[mapped]);
        status = status ? status : unmapped;
    }
    return status;
}

ABM_API abm_status abm_merge(abm_table *rows, const char *field, abm_i64 first, abm_i64 middle,
                             abm_i64 end) {
    abm__window window = {rows, 0, {NULL}, NULL, first, end, 0};
    ABM__TRY(abm__ready_rows(rows, field, 0, &window.key));
    ABM__REQUIRE(rows->sim, 0 <= first && first <= middle && middle <= end && end <= rows->count,
                 "abm_merge needs first <= middle <= end, within the %lld rows",
                 (long long)rows->count);
    return first < middle && middle < end ? abm__merge_window(&window, middle) : ABM_OK;
}

/* A mapping that copies has a fixed cost, so stretches that lie near each other share a window. */
static abm_status abm__merge_windows(abm__window *w, abm_i64 groups, abm_i64 *merged) {
    const abm_buffer *column = w->rows->slabs->front[0];
    int is_free = column->scheme != ABM_COPIED && column->device->driver.info.shares_memory;
    abm_i64 gap = is_free ? ABM__ROWS : 16384;
    for (abm_i64 g = 1; g < groups; g++) {
        if (!abm__is_crossed(w->ends, g)) continue;
        if (w->end && (g - 1) * w->group - w->end > gap) {
            ABM__TRY(abm__merge_window(w, 0));
            w->end = 0;
        }
        if (!w->end) w->first = (g - 1) * w->group;
        w->end = abm__least((g + 1) * w->group, w->rows->count);
        ++*merged;
    }
    return w->end ? abm__merge_window(w, 0) : ABM_OK;
}

ABM_API abm_status abm_merge_groups(abm_table *rows, const char *field, abm_i64 group,
                                    abm_i64 *merged) {
    abm__window window = {rows, 0, {NULL}, NULL, 0, 0, group};
    abm_i64 ignored = 0;
    *(merged = merged ? merged : &ignored) = 0;
    ABM__TRY(abm__ready_rows(rows, field, 0, &window.key));
    ABM__REQUIRE(rows->sim, group >= 1, "a group has 1 row or more");
    if (group >= rows->count) return ABM_OK;
    abm__device *device = rows->slabs->device;
    abm_i64 groups = abm__parts(rows->count, group);
    ABM__TRY(abm__need(device, &device->scratch.bounds, 16 * groups));
    abm_buffer *bounds = device->scratch.bounds;
    ABM__RUN(device, abm__list_group_ends, 0, groups, NULL,
             (rows->slabs->front[window.key], bounds),
             (rows->columns[window.key].scalar, 0, rows->count, group));
    ABM__TRY(abm__map(bounds, ABM_READ_WRITE, 0, (size_t)(16 * groups)));
    abm_u64 *ends = (abm_u64 *)bounds->mapping;
    for (abm_i64 g = 1, back = groups - 2; g < groups; g++, back--) {
        if (ends[2 * g - 1] > ends[2 * g + 1]) ends[2 * g + 1] = ends[2 * g - 1];
        if (ends[2 * back + 2] < ends[2 * back]) ends[2 * back] = ends[2 * back + 2];
    }
    window.ends = ends, bounds->mapped_for = ABM_READ_ONLY; /* a copy need not go back */
    abm_status status = abm__merge_windows(&window, groups, merged), unmapped = abm_unmap(bounds);
    return status ? status : unmapped;
}

/* == [7] algorithms: the way down ============================================================== */

static abm_status abm__ready_list(abm_table *table) {
    if (table && !table->sim->mappings) ABM__TRY(abm__ready(table));
    if (!table) return ABM_INVALID;
    ABM__REQUIRE(table->sim, table->role != ABM__PLACE, "only rows and agents show their columns");
    return table->removed ? abm__ready(table) : ABM_OK;
}

ABM_API abm_buffer *abm_column(abm_table *table, const char *field) {
    int k = 0;
    return abm__ready_list(table) || abm__find_field(table, field, &k) ? NULL
                                                                       : table->slabs->front[k];
}

static abm_status abm__need_next(abm_table *rows, abm_u32 fields) {
    ABM__REQUIRE(rows->sim, rows->role == ABM__ROW, "only rows show their second buffers");
    return abm__need_backs(rows, fields);
}

ABM_API abm_buffer *abm_next_column(abm_table *rows, const char *field) {
    int k = 0;
    if (!rows || abm__find_field(rows, field, &k) || abm__need_next(rows, 1u << (k & 31)))
        return NULL;
    return rows->slabs->back[k];
}

ABM_API abm_status abm_swap(abm_table *rows) {
    ABM__TRY(abm__check_table(rows));
    ABM__TRY(abm__need_next(rows, 0));
    for (int k = 0; k < rows->fields; k++)
        if (rows->slabs->back[k]) abm__exchange_buffers(rows, 1u << k);
    return ABM_OK;
}

static abm_status abm__pass_buffer(abm__kernel *kernel, abm_u32 *index, abm__device *device,
                                   abm_buffer *buffer) {
    ABM__REQUIRE(device->sim, buffer->device == device,
                 "a kernel's argument is another simulation's");
    ABM__TRY(abm__check_unmapped(buffer, buffer->name));
    abm__touch(buffer);
    return abm__set_argument(device, kernel, index, sizeof(void *), &buffer->handle);
}

static abm_status abm__pass_argument(abm__kernel *kernel, abm_u32 *index, abm__device *device,
                                     const abm_arg *arg) {
    abm_table *table = arg->in ? arg->in : arg->out;
    if (arg->buffer) return abm__pass_buffer(kernel, index, device, arg->buffer);
    if (!table)
        return arg->size ? abm__set_argument(device, kernel, index, arg->size, arg->value) : ABM_OK;
    ABM__TRY(abm__ready_list(table));
    if (!arg->in) ABM__TRY(abm__need_next(table, abm__all_fields(table)));
    for (int k = 0; k < table->fields; k++)
        ABM__TRY(abm__pass_buffer(kernel, index, device,
                                  arg->in ? table->slabs->front[k] : table->slabs->back[k]));
    if (arg->in) ABM__TRY(abm__set_argument(device, kernel, index, 8, &table->count));
    return abm__set_argument(device, kernel, index, 8, &table->slabs->shape.stride);
}

/* Source that uses nothing of the runtime's needs none of its files. */
static abm__program *abm__user_program(abm__device *device, const abm_kernel *desc) {
    const char *key = desc->file ? desc->file : desc->source;
    abm__program *program = abm__find_program(device, NULL, key);
    abm__text model = {device->sim, NULL, 0, 0, ABM_OK}, source = model;
    if (program) return program;
    if (desc->file) abm__splice_file(&model, desc->file, "", 0);
    else abm__splice(&model, desc->source, "source", 0);
    source.status = model.status;
    if (!model.status && model.data && (strstr(model.data, "abm_") || strstr(model.data, "ABM_"))) {
        abm__print_vocabulary(&source, device, 0);
        abm__splice_file(&source, "abm_group.cl", "", 0);
    }
    if (!model.status) abm__print(&source, "%s", model.data);
    abm__release(device->sim, model.data);
    return abm__build(device, NULL, key, &source, desc->file ? desc->file : "the source");
}

ABM_API abm_status abm_launch(abm_sim *sim, const abm_kernel *kernel) {
    abm_u32 index = 0;
    ABM__TRY(abm__check_open(sim));
    abm__device *device = sim->devices[0];
    ABM__REQUIRE(sim, kernel && kernel->name && !kernel->file != !kernel->source,
                 "abm_launch needs a kernel's name, and either its file or its source");
    ABM__REQUIRE(sim, kernel->items >= 0 && kernel->group >= 0, "abm_launch: a count is negative");
    if (!device->queue)
        return ABM__FAIL(sim, ABM_NO_DEVICE, "the kernel %s needs OpenCL, and this is the CPU path",
                         kernel->name);
    abm__kernel *built = abm__kernel_in(device, abm__user_program(device, kernel), kernel->name);
    if (!built) return abm__failure(sim);
    size_t group =
        kernel->group ? (size_t)kernel->group : (size_t)abm__least(256, (abm_i64)built->group);
    if (group > built->group)
        return ABM__FAIL(sim, ABM_NO_DEVICE,
                         "the kernel %s asks for a group of %d, and %s allows %d", kernel->name,
                         kernel->group, device->driver.info.name, (int)built->group);
    if (!kernel->items) return ABM_OK;
    for (int k = 0; k < 16; k++)
        ABM__TRY(abm__pass_argument(built, &index, device, &kernel->args[k]));
    ABM__REQUIRE(sim, index >= built->arguments, "the kernel %s needs more arguments", built->name);
    built->arguments = index;
    size_t items = ((size_t)kernel->items + group - 1) / group * group;
    return abm__enqueue(device, built, 1, &items, &group);
}

/* == [8] places: layout ======================================================================== */
/* A grid is stored in row-major order inside a halo of ghost places, so that a rule needs no test
 * for an edge. Its last axis is a stack of layers, which slabs and threads share out. The ghosts
 * beyond a row are its ends, those beside a layer its sides, and those beyond the stack its caps.
 */

static abm_status abm__check_places(abm_sim *sim, const abm_places_desc *desc, int packed,
                                    int fields) {
    ABM__REQUIRE(sim, desc->size[0] > 0, "abm_places_desc.size needs at least one place along x");
    for (int axis = 0; axis < 3; axis++) {
        ABM__REQUIRE(sim, desc->size[axis] >= 0 && desc->size[axis] <= ABM__SIDE,
                     "abm_places_desc.size[%d] is %d, and must be from 0 to 2^30", axis,
                     desc->size[axis]);
        ABM__REQUIRE(sim, (unsigned)desc->edge[axis] <= ABM_MIRROR,
                     "abm_places_desc.edge is not valid");
        ABM__REQUIRE(sim, abm_abs(desc->low[axis]) < 1e30f, "abm_places_desc.low must be finite");
    }
    ABM__REQUIRE(sim, desc->size[1] || !desc->size[2], "abm_places_desc.size has z without y");
    ABM__REQUIRE(sim, desc->reach >= 0 && desc->reach <= (packed ? 1 : (int)ABM__REACH),
                 "abm_places_desc.reach is %d: the limit is 64, or 1 for bits", desc->reach);
    ABM__REQUIRE(sim, !packed || packed == fields,
                 "in a grid, either every field is an abm_bits or none");
    ABM__REQUIRE(sim, desc->capacity >= 0, "abm_places_desc.capacity is negative");
    ABM__REQUIRE(sim, desc->spacing >= 0 && desc->spacing < 1e20f,
                 "abm_places_desc.spacing must be above 0");
    ABM__REQUIRE(sim,
                 (unsigned)desc->neighbourhood <= ABM_VON_NEUMANN && desc->offset_count >= 0 &&
                     desc->offset_count <= 1 << 22 && !desc->offsets == !desc->offset_count,
                 "abm_places_desc needs a valid neighbourhood, or offsets and their count");
    return ABM_OK;
}

static void abm__shape_grid(abm__shape *shape, const abm_places_desc *desc) {
    float spacing = desc->spacing > 0 ? desc->spacing : 1;
    shape->dims = desc->size[2] ? 3 : desc->size[1] ? 2 : 1;
    shape->reach = abm_imax(desc->reach, 1), shape->packed = shape->packed != 0;
    shape->words = shape->packed ? (desc->size[0] + 63) / 64 : desc->size[0];
    for (int axis = 0; axis < 3; axis++) {
        shape->size[axis] = shape->cells[axis] = abm_imax(desc->size[axis], 1);
        shape->edge[axis] = axis < shape->dims ? (int)desc->edge[axis] : ABM_FIXED;
        shape->low[axis] = desc->low[axis], shape->density[axis] = 1 / spacing;
        shape->extent[axis] = spacing * (float)shape->size[axis];
    }
}

/* Deep halos let a slab take several steps a message, for a little work done twice. */
static abm_status abm__choose_depth(abm_table *grid) {
    const abm_sim *sim = grid->sim;
    const abm__shape *shape = &grid->slabs->shape;
    int parts = sim->ranks * sim->device_count, thinnest = shape->size[grid->axis] / parts;
    grid->is_split = parts > 1, grid->depth = grid->axis < shape->dims ? shape->reach : 0;
    if (!grid->is_split) return ABM_OK;
    ABM__REQUIRE(
        grid->sim, thinnest >= shape->reach,
        "\"%s\" has %d rows for %d %s: there are more %s than rows, or than its reach allows",
        grid->name, shape->size[grid->axis], parts, sim->ranks > 1 ? "ranks" : "devices",
        sim->ranks > 1 ? "ranks" : "devices");
    int steps = thinnest / shape->reach;
    steps = sim->fuse ? abm_imin(sim->fuse, steps) : abm_imin(steps / 48, 32);
    if (shape->dims > 1) grid->depth *= abm_imax(steps, 1);
    return ABM_OK;
}

/* Long rows start on a cache line, and never a whole number of pages apart. */
static abm_i64 abm__row_pitch(const abm_table *grid, abm_i64 slots, abm_i64 *line) {
    abm_i64 width = 8;
    for (int k = 0; k < grid->fields; k++) width = abm__least(width, grid->columns[k].width);
    *line = (grid->slabs->device->driver.is_wide && !grid->is_split ? 128 : 64) / width;
    if (slots * width < 512) return slots;
    slots = abm__round_up(slots, *line);
    return slots * width % 4096 ? slots : slots + *line;
}

static abm_status abm__lay_out_slab(abm_table *grid, abm__slab *slab, int part) {
    abm__shape *shape = &slab->shape;
    abm_i64 pitch = 1, line = 1;
    double slots = 1;
    shape->first[grid->axis] = abm__first_layer(grid, part);
    slab->layers = abm__first_layer(grid, part + 1) - shape->first[grid->axis];
    for (int axis = 0; axis < shape->dims; axis++) {
        int ghosts = axis == grid->axis ? grid->depth : shape->reach;
        abm_i64 length = 2 * (abm_i64)ghosts + (axis == grid->axis ? slab->layers
                                                : axis             ? shape->size[axis]
                                                                   : shape->words);
        if (axis == 0) length = abm__row_pitch(grid, length, &line);
        if ((slots *= (double)length) > 1e15) continue; /* too large to count, and refused below */
        shape->pitch[axis] = pitch;
        shape->origin += axis ? ghosts * pitch : abm__round_up(ghosts, line);
        pitch *= length;
    }
    ABM__TRY(abm__check_columns(grid, slab->device, slots));
    shape->stride = abm__round_up(pitch + 2 * line + ABM__REACH, 64),
    shape->nowhere = shape->stride - 1;
    shape->count = grid->count = (abm_i64)shape->size[0] * shape->size[1] * shape->size[2];
    slab->first = grid->count / shape->size[grid->axis] * shape->first[grid->axis];
    slab->end = slab->first + grid->count / shape->size[grid->axis] * slab->layers;
    for (int k = 0; k < grid->fields; k++)
        ABM__TRY(abm__need_column(grid, slab, k, &slab->front[k]));
    grid->border_size = 0;
    for (int k = 0; grid->is_split && k < grid->fields; k++)
        grid->border_size += 2 * abm__column_size(grid, k, grid->depth * shape->pitch[grid->axis]);
    ABM__REQUIRE(grid->sim, grid->border_size < 0x7fffffff,
                 "a layer of \"%s\" is too large to send", grid->name);
    if (grid->is_split)
        slab->border = (char *)abm__allocate_raw(grid->sim, 4 * (size_t)grid->border_size);
    return grid->is_split && !slab->border ? ABM_NO_MEMORY : ABM_OK;
}

/* Lists the offset, unless it leads to my own place or to one that `seen` has. On a short wrapped
 * axis, several offsets lead to one place; the shortest of them is listed. */
static int abm__note_offset(const abm__shape *shape, const int *offset, char *seen, int *list) {
    int side = 2 * shape->reach + 1, cell = 0, moves = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int size = shape->size[axis], d = offset[axis];
        if (shape->edge[axis] == ABM_WRAP && size < side)
            d = abm__fold(d + size / 2, size, ABM_WRAP) - size / 2;
        list[axis] = d, moves |= d;
        cell = cell * side + (axis < shape->dims ? d + shape->reach : 0);
    }
    return moves && !seen[cell] ? seen[cell] = 1 : 0;
}

static abm_status abm__list_offsets(abm_table *grid, const abm_places_desc *desc, int *list,
                                    int cells) {
    const abm__shape *shape = &grid->slabs->shape;
    char *seen = (char *)(list + 3 * (abm_i64)cells);
    int reach = shape->reach, side = 2 * reach + 1, count = 0;
    for (int n = 0; n < (desc->offsets ? desc->offset_count : cells); n++) {
        int offset[3], distance = 0;
        for (int axis = 0, rest = n; axis < 3; axis++, rest /= side) {
            int most = axis < shape->dims ? reach : 0;
            offset[axis] = desc->offsets ? desc->offsets[3 * n + axis] : rest % side - most;
            ABM__REQUIRE(grid->sim, offset[axis] >= -most && offset[axis] <= most,
                         "offset %d of abm_places_desc.offsets is beyond the grid's reach or axes",
                         n);
            distance += abs(offset[axis]);
        }
        if (desc->offsets || desc->neighbourhood == ABM_MOORE || distance <= reach)
            count += abm__note_offset(shape, offset, seen, list + 3 * (abm_i64)count);
    }
    for (abm__slab *slab = grid->slabs; slab < grid->slabs + grid->slab_count; slab++) {
        slab->shape.neighbours = count;
        ABM__TRY(abm__need(slab->device, &slab->offsets, 12 * (abm_i64)count));
        ABM__TRY(abm__put(slab->offsets, 0, 12 * (abm_i64)count, list));
    }
    return ABM_OK;
}

static abm_status abm__make_places(abm_sim *sim, abm_table **made, const abm_type *type,
                                   const abm_places_desc *desc) {
    ABM__TRY(abm__new_table(sim, made, type, ABM__PLACE, desc->name, desc->scheme));
    abm_table *grid = *made;
    abm__shape *shape = &grid->slabs->shape;
    ABM__TRY(abm__check_places(sim, desc, shape->packed, grid->fields));
    abm__shape_grid(shape, desc);
    grid->axis = abm_imax(shape->dims - 1, shape->packed), grid->room = desc->capacity;
    ABM__TRY(abm__choose_depth(grid));
    for (int d = grid->slab_count - 1; d >= 0; d--) {
        if (d) grid->slabs[d].shape = *shape;
        ABM__TRY(abm__lay_out_slab(grid, &grid->slabs[d], sim->rank + d));
    }
    int cells = 1;
    for (int axis = 0; axis < shape->dims; axis++) cells *= 2 * shape->reach + 1;
    int *list = (int *)abm__allocate(sim, 13 * (size_t)cells);
    abm_status status = list ? abm__list_offsets(grid, desc, list, cells) : ABM_NO_MEMORY;
    abm__release(sim, list);
    return status;
}

ABM_API abm_table *abm_make_places(abm_sim *sim, const abm_type *type,
                                   const abm_places_desc *desc) {
    ABM__ZEROED(abm_places_desc, defaults);
    abm_table *grid = NULL;
    if (abm__check_open(sim)) return NULL;
    abm_status status =
        abm__agree(sim, abm__make_places(sim, &grid, type, desc ? desc : &defaults));
    return abm__adopt(grid, status);
}

/* == [8] places: halos ========================================================================= */

ABM__HOT
// clang-format off
ABM__SHARED(abm__halos_text,
/* These passes share their numbers. Their arrays are several columns of one width and length. */
enum { ABM__HALO_COLUMNS, ABM__HALO_WIDTH, ABM__HALO_LENGTH, ABM__HALO_DEPTH, ABM__HALO_LAYERS,
       ABM__HALO_PIECE, ABM__HALO_START, ABM__HALO_SPAN, ABM__HALO_LAST_WORD, ABM__HALO_LAST_BIT };

/* Rows are numbered from the first ghost layer. */
ABM__FN abm_i64 abm__halo_row(const abm__args *p, abm_i64 row) {
    const abm__shape *shape = &p->given.shape;
    ABM__NUMBER(ABM__HALO_DEPTH, abm_i64, depth);
    if (shape->dims < 3) return shape->origin + (row - depth) * shape->pitch[1];
    return shape->origin + row % shape->size[1] * shape->pitch[1] +
           (row / shape->size[1] - depth) * shape->pitch[2];
}

ABM__PASS(abm__fill_ends, 10) {
    const abm__shape *shape = &p->given.shape;
    ABM__NUMBER(ABM__HALO_WIDTH, int, width);
    int size = shape->size[0], wraps = shape->edge[0] == ABM_WRAP, is_long = size >= shape->reach;
    for (int c = 0; c < p->given.number[ABM__HALO_COLUMNS]; c++)
        for (abm_i64 e = 0, row = abm__halo_row(p, i); e < p->given.number[ABM__HALO_LENGTH];
             e++, row += shape->stride)
            for (int g = 0; g < shape->reach; g++) {
                int left = !is_long ? abm__fold(-1 - g, size, shape->edge[0])
                           : wraps  ? size - 1 - g
                                    : g;
                abm__set_word(p->array[c], row - 1 - g, width,
                              abm__word(p->array[c], row + left, width));
                abm__set_word(p->array[c], row + size + g, width,
                              abm__word(p->array[c], row + size - 1 - left, width));
            }
}

/* The word before the first is the last, shifted by a bit, and so on. If the row has padding, the
 * place after the last is in it, and becomes a ghost. Taking a column at a time keeps the loop over
 * rows tight. */
ABM__RANGE_PASS(abm__fill_bit_ends, 5) {
    const abm__shape *shape = &p->given.shape;
    ABM__NUMBER(ABM__HALO_LAST_WORD, int, last_word);
    ABM__NUMBER(ABM__HALO_LAST_BIT, int, last_bit);
    abm_u64 wraps = shape->edge[0] == ABM_WRAP, mirrors = shape->edge[0] == ABM_MIRROR;
    int words = shape->words, turns = last_word + 1 == words, next_word = turns ? 0 : last_word + 1,
        next_bit = last_bit + turns;
    for (int c = 0; c < p->given.number[ABM__HALO_COLUMNS]; c++)
        for (abm_i64 e = 0; e < p->given.number[ABM__HALO_LENGTH]; e++) {
            ABM_GLOBAL abm_u64 *plane = abm__u64s(p->array[c]) + e * shape->stride;
            for (abm_i64 i = low; i < high; i++) {
                ABM_GLOBAL abm_u64 *row = plane + abm__halo_row(p, i);
                abm_u64 first = row[0], last = row[last_word] >> last_bit,
                        after = (first & wraps) | (last & mirrors);
                if (next_bit < 64)
                    row[next_word] =
                        (row[next_word] & ~((abm_u64)1 << next_bit)) | after << next_bit;
                row[-1] = row[words - 1] << 1 | (last & wraps) | (first & mirrors);
                row[words] = row[0] >> 1 | after << 63;
            }
        }
}

/* Copies piece `piece` of a ghost row or layer, which is `span` slots long, from the one it shows.
 */
ABM__FN void abm__fill_piece(const abm__args *p, abm_i64 to, abm_i64 from, abm_i64 span,
                             abm_i64 piece) {
    ABM__NUMBER(ABM__HALO_WIDTH, abm_i64, width); ABM__NUMBER(ABM__HALO_PIECE, abm_i64, size);
    abm_i64 bytes = abm__earlier(size, span - piece * size) * width;
    for (int c = 0; c < p->given.number[ABM__HALO_COLUMNS]; c++)
        for (abm_i64 e = 0; e < p->given.number[ABM__HALO_LENGTH]; e++) {
            ABM_GLOBAL abm_u8 *plane =
                abm__u8s(p->array[c]) + (e * p->given.shape.stride + piece * size) * width;
            for (abm_i64 b = 0; b < bytes; b++) plane[to * width + b] = plane[from * width + b];
        }
}

/* Of the 2 * reach ghosts along an axis of `size`, the first half come before it. */
ABM__FN int abm__ghost(abm_i64 g, int reach, int size) {
    return (int)g - reach + (g < reach ? 0 : size);
}

ABM__PASS(abm__fill_sides, 100) {
    const abm__shape *shape = &p->given.shape;
    ABM__NUMBER(ABM__HALO_PIECE, abm_i64, size);
    abm_i64 ghosts = 2 * (abm_i64)shape->reach, span = shape->words + ghosts,
            pieces = (span + size - 1) / size;
    abm_i64 start = abm__halo_row(p, i / pieces / ghosts * shape->size[1]) - shape->reach;
    int y = abm__ghost(i / pieces % ghosts, shape->reach, shape->size[1]);
    abm__fill_piece(p, start + y * shape->pitch[1],
                    start + abm__fold(y, shape->size[1], shape->edge[1]) * shape->pitch[1], span,
                    i % pieces);
}

ABM__PASS(abm__fill_caps, 100) {
    const abm__shape *shape = &p->given.shape;
    ABM__NUMBER(ABM__HALO_PIECE, abm_i64, size); ABM__NUMBER(ABM__HALO_START, abm_i64, start);
    ABM__NUMBER(ABM__HALO_SPAN, abm_i64, span); ABM__NUMBER(ABM__HALO_LAYERS, int, layers);
    abm_i64 pieces = (span + size - 1) / size;
    int axis = shape->dims - 1, layer = abm__ghost(i / pieces, shape->reach, layers),
        first = shape->first[axis];
    int shown = abm__fold(first + layer, shape->size[axis], shape->edge[axis]) - first;
    abm__fill_piece(p, start + layer * shape->pitch[axis], start + shown * shape->pitch[axis], span,
                    i % pieces);
}
)
// clang-format on
ABM__COLD

/* The arguments with which to fill the halos of some fields, made once for many steps. */
typedef struct abm__halos {
    const abm_table *grid;
    const abm__slab *slab;
    int groups;
    abm__args args[ABM__FIELDS];
} abm__halos;

/* The slots of a layer with its ghosts: where those of layer 0 start, and how many there are. */
static abm_i64 abm__layer_span(const abm_table *grid, const abm__shape *shape, abm_i64 *start) {
    abm_i64 span = 1;
    *start = shape->origin;
    for (int axis = 0; axis < grid->axis; axis++) {
        *start -= shape->reach * shape->pitch[axis];
        span +=
            ((axis ? shape->size[axis] : shape->words) + 2 * shape->reach - 1) * shape->pitch[axis];
    }
    return span;
}

static void abm__plan_halos(abm__halos *halos, const abm_table *grid, const abm__slab *slab,
                            void *const *columns, abm_u32 fields) {
    halos->grid = grid, halos->slab = slab, halos->groups = 0;
    for (int k = 0; k < grid->fields; k++) {
        const abm__column *column = &grid->columns[k];
        if (!abm__has_bit(fields, k)) continue;
        abm__args *args = halos->args;
        abm_i64 *number = args->given.number;
        while (args < halos->args + halos->groups && (number[ABM__HALO_WIDTH] != column->width ||
                                                      number[ABM__HALO_LENGTH] != column->length ||
                                                      number[ABM__HALO_COLUMNS] == ABM__ARRAYS))
            number = (++args)->given.number;
        if (args == halos->args + halos->groups) {
            memset(args, 0, sizeof *args), halos->groups++;
            args->given.shape = slab->shape;
            number[ABM__HALO_WIDTH] = column->width, number[ABM__HALO_LENGTH] = column->length;
            number[ABM__HALO_DEPTH] = grid->depth, number[ABM__HALO_LAYERS] = slab->layers;
            number[ABM__HALO_PIECE] = slab->device->driver.is_wide ? 1 : 4096;
            number[ABM__HALO_SPAN] = abm__layer_span(grid, &slab->shape, &number[ABM__HALO_START]);
            number[ABM__HALO_LAST_WORD] = (slab->shape.size[0] - 1) % slab->shape.words;
            number[ABM__HALO_LAST_BIT] = (slab->shape.size[0] - 1) / slab->shape.words;
        }
        args->array[number[ABM__HALO_COLUMNS]++] = columns[k];
    }
}

/* On the CPU path this stays on the calling thread, which may be one of many. */
static abm_status abm__run_halos(const abm__halos *halos, const abm__pass *pass, abm_i64 first,
                                 abm_i64 end) {
    for (const abm__args *args = halos->args; args < halos->args + halos->groups; args++) {
        if (!halos->slab->device->queue) {
            pass->loop(args, first, end);
            continue;
        }
        abm__args ranged = *args;
        ranged.given.first = first, ranged.given.end = end;
        ABM__TRY(abm__run_args(halos->slab->device, pass, &ranged));
    }
    return ABM_OK;
}

/* Fills the ends and sides of the layers from `low` to below `high`. Fixed edges stay zeros. */
static abm_status abm__fill_layers(const abm__halos *halos, abm_i64 low, abm_i64 high) {
    const abm__shape *shape = &halos->slab->shape;
    abm_i64 rows = shape->dims == 3 ? shape->size[1] : 1, ghosts = 2 * (abm_i64)shape->reach;
    low += halos->grid->depth, high += halos->grid->depth;
    if (shape->packed || (shape->dims > 1 && shape->edge[0]))
        ABM__TRY(abm__run_halos(halos, shape->packed ? &abm__fill_bit_ends : &abm__fill_ends,
                                low * rows, high * rows));
    if (shape->dims < 3 || !shape->edge[1] || !halos->groups) return ABM_OK;
    abm_i64 items =
        ghosts * abm__parts(shape->words + ghosts, halos->args->given.number[ABM__HALO_PIECE]);
    return abm__run_halos(halos, &abm__fill_sides, low * items, high * items);
}

/* The number of the slab on the low or the high side of one, or -1 if it is at the edge there. */
static int abm__slab_beside(const abm_table *grid, const abm__slab *slab, int side) {
    int parts = grid->sim->ranks * grid->slab_count;
    int part = grid->sim->rank + (int)(slab - grid->slabs) + (side ? 1 : -1);
    if (!grid->is_split) return -1;
    return abm__fold(part, parts, slab->shape.edge[grid->axis] == ABM_WRAP ? ABM_WRAP : ABM_FIXED);
}

static abm_status abm__fill_outer_layers(const abm__halos *halos) {
    const abm__shape *shape = &halos->slab->shape;
    const abm_i64 *number = halos->args->given.number;
    if (!halos->groups || !shape->edge[halos->grid->axis]) return ABM_OK;
    abm_i64 items = shape->reach * abm__parts(number[ABM__HALO_SPAN], number[ABM__HALO_PIECE]);
    return abm__run_halos(halos, &abm__fill_caps,
                          abm__slab_beside(halos->grid, halos->slab, 0) < 0 ? 0 : items,
                          abm__slab_beside(halos->grid, halos->slab, 1) < 0 ? 2 * items : items);
}

static abm_status abm__fill_stale_halos(abm_table *grid) {
    abm__halos halos;
    void *columns[ABM__FIELDS];
    for (abm__slab *slab = grid->slabs; grid->stale && slab < grid->slabs + grid->slab_count;
         slab++) {
        for (int k = 0; k < grid->fields; k++) columns[k] = slab->front[k]->handle;
        abm__plan_halos(&halos, grid, slab, columns, grid->stale);
        ABM__TRY(abm__fill_layers(&halos, 0, slab->layers));
        ABM__TRY(abm__fill_outer_layers(&halos));
    }
    grid->stale = 0;
    return ABM_OK;
}

/* Copies `depth` layers of every changed field, and of its past, to or from one message. */
static abm_status abm__copy_border(abm_table *grid, abm__slab *slab, int layer, char *message,
                                   int arriving, int *size) {
    abm_i64 start = 0, pitch = slab->shape.pitch[grid->axis];
    abm_i64 span = abm__layer_span(grid, &slab->shape, &start) + (grid->depth - 1) * pitch;
    *size = 0;
    for (int k = 0; k < grid->fields; k++) {
        abm_i64 width = grid->columns[k].width, length = grid->columns[k].length;
        int buffers = abm__has_bit(grid->unshared, k) << abm__has_bit(grid->history, k);
        for (abm_i64 e = 0; e < buffers * length; e++, *size += (int)(span * width)) {
            abm_buffer *buffer = e < length ? slab->front[k] : slab->back[k];
            abm_i64 offset = (start + layer * pitch + e % length * slab->shape.stride) * width;
            ABM__TRY(arriving ? abm__put(buffer, offset, span * width, message + *size)
                              : abm__fetch(buffer, offset, span * width, message + *size));
        }
    }
    return ABM_OK;
}

/* A slab's border holds what it sends to each side, and then what arrives from each. */
static abm_status abm__start_exchange(abm_table *grid) {
    abm_i64 room = grid->border_size;
    for (abm__slab *slab = grid->slabs; slab < grid->slabs + grid->slab_count; slab++)
        for (int side = 0; side < 2 && grid->is_split && grid->unshared; side++) {
            int beside = abm__slab_beside(grid, slab, side), size = 0;
            char *out = slab->border + side * room;
            if (beside >= 0)
                ABM__TRY(abm__copy_border(grid, slab, side ? slab->layers - grid->depth : 0, out, 0,
                                          &size));
            if (grid->sim->ranks > 1)
                ABM__TRY(abm__post(grid->sim, side, beside, out, out + 2 * room, size));
        }
    return ABM_OK;
}

static abm_status abm__finish_exchange(abm_table *grid) {
    abm_i64 room = grid->border_size;
    if (!grid->is_split || !grid->unshared) return ABM_OK;
    ABM__TRY(abm__await_ranks(grid->sim, 4));
    for (abm__slab *slab = grid->slabs; slab < grid->slabs + grid->slab_count; slab++)
        for (int side = 0; side < 2; side++) {
            int beside = abm__slab_beside(grid, slab, side), size = 0;
            if (beside < 0) continue;
            char *in = grid->sim->ranks > 1 ? slab->border + (2 + side) * room
                                            : grid->slabs[beside].border + !side * room;
            ABM__TRY(
                abm__copy_border(grid, slab, side ? slab->layers : -grid->depth, in, 1, &size));
        }
    grid->unshared = 0;
    return ABM_OK;
}

ABM_API abm_status abm_exchange_boundary(abm_table *places) {
    if (!places) return ABM_INVALID;
    ABM__REQUIRE(places->sim, places->role == ABM__PLACE, "\"%s\" is not a grid", places->name);
    ABM__TRY(abm__fill_stale_halos(places));
    ABM__TRY(abm__start_exchange(places));
    return abm__finish_exchange(places);
}

/* == [8] places: fused steps =================================================================== */
/* A round takes several steps with only the two buffers. Each thread has a band of layers, and
 * sweeps a front through it on which every step lags the one before by the reach, so all stay in
 * cache. A band's region shrinks by the reach at each step. The wedges that this leaves between
 * bands, and the margins at the slab's ends, come second. Only the margins need the exchange. */

typedef struct abm__sweep {
    abm__launch launch;
    abm__source turns[2][2]; /* own and out, for even and for odd steps */
    abm__job jobs[2];
    abm__halos halos[2];
    int steps, reach, layers, block;
    int bands;  /* 0 if the margins are the whole slab */
    int margin; /* layers at each end that the first step of a band leaves out */
} abm__sweep;

/* Runs step `t` of the round on some layers. */
static abm_status abm__advance(abm__sweep *sweep, abm__loop loop, int t, int low, int high) {
    const abm__plan *plan = sweep->launch.plan;
    const abm__shape *shape = &sweep->turns[0]->shape;
    if (low >= high) return ABM_OK;
    abm__frame frame =
        abm__frame_for(plan->table->sim, plan->record->key, plan->record->step + (abm_u64)t);
    frame.high[0] = shape->words, frame.high[1] = shape->size[1];
    frame.low[plan->table->axis] = low, frame.high[plan->table->axis] = high;
    if (sweep->launch.device->queue) {
        memcpy(sweep->launch.sources, sweep->turns[t & 1], sizeof sweep->turns[0]);
        ABM__TRY(abm__enqueue_rule(&sweep->launch, frame));
    } else {
        loop(&sweep->jobs[t & 1], &frame);
    }
    return abm__fill_layers(&sweep->halos[t & 1], low, high);
}

/* Covers the layers from low + t * slope to below high - t * slope at each step t. Where unaligned
 * loads are the limit, AVX2 beats AVX-512, so a long wedge times a full front with each. */
static abm_status abm__sweep_wedge(abm__sweep *sweep, abm_i64 low, abm_i64 high, abm_i64 slope) {
    const abm__plan *plan = sweep->launch.plan;
    abm_i64 block = sweep->block, lag = sweep->reach, ramp = (sweep->steps - 1) * (lag + slope);
    abm_i64 last = high + (sweep->steps - 1) * (lag - slope);
    int races = plan->table->sim->vector == 2 && sweep->steps > 1 && high - low > ramp + 8 * block;
    abm_i64 race = races ? low + abm__round_up(ramp, block) : last;
    abm__loop loop = sweep->launch.loop;
    double start = 0, wide = 0;
    for (abm_i64 front = low; front < last; front += block) {
        if (front == race) start = abm_seconds();
        if (front == race + block) wide = abm_seconds() - start, loop = plan->rule->loops[1];
        if (front == race + 2 * block && abm_seconds() - start > 2 * wide)
            loop = sweep->launch.loop;
        for (abm_i64 t = 0; t < sweep->steps; t++)
            ABM__TRY(abm__advance(sweep, loop, (int)t,
                                  (int)abm__most(front - t * lag, low + t * slope),
                                  (int)abm__least(front - t * lag + block, high - t * slope)));
    }
    return ABM_OK;
}

/* Beside another slab, a margin reaches into the deep halo as far as the later steps will look. */
static abm_status abm__sweep_margins(abm__sweep *sweep) {
    const abm__halos *halos = sweep->halos;
    int below = abm__slab_beside(halos->grid, halos->slab, 0) >= 0, layers = sweep->layers;
    int above = abm__slab_beside(halos->grid, halos->slab, 1) >= 0;
    for (int t = 0; t < sweep->steps; t++) {
        int outer = (sweep->steps - 1 - t) * sweep->reach, inner = sweep->margin + t * sweep->reach;
        if (sweep->bands)
            ABM__TRY(abm__advance(sweep, sweep->launch.loop, t, -below * outer, inner));
        ABM__TRY(abm__advance(sweep, sweep->launch.loop, t,
                              sweep->bands ? layers - inner : -below * outer,
                              layers + above * outer));
        ABM__TRY(abm__fill_outer_layers(&sweep->halos[t & 1]));
    }
    return ABM_OK;
}

static abm_i64 abm__band_start(const abm__sweep *sweep, abm_i64 band) {
    return sweep->margin + (sweep->layers - 2 * sweep->margin) * band / sweep->bands;
}

/* These tasks are for the CPU path, where a sweep cannot fail. */
static void abm__sweep_band(void *context, int band) {
    abm__sweep *sweep = (abm__sweep *)context;
    abm__sweep_wedge(sweep, abm__band_start(sweep, band), abm__band_start(sweep, band + 1),
                     sweep->reach);
}

static void abm__sweep_seam(void *context, int band) {
    abm__sweep *sweep = (abm__sweep *)context;
    if (band)
        abm__sweep_wedge(sweep, abm__band_start(sweep, band), abm__band_start(sweep, band),
                         -sweep->reach);
    else if (!sweep->margin) abm__sweep_margins(sweep);
}

static void abm__sweep_margins_task(void *context, int task) {
    (void)task, abm__sweep_margins((abm__sweep *)context);
}

static void abm__bind_sweep(abm__sweep *sweep, const abm__plan *plan, int part) {
    const abm_table *grid = plan->table;
    abm__bind(&sweep->launch, plan, part);
    for (int odd = 0; odd < abm_imin(sweep->steps, 2); odd++) {
        abm__source *own = sweep->turns[odd], *out = own + 1;
        memcpy(own, sweep->launch.sources, sizeof sweep->turns[0]);
        for (int k = 0; odd && k < grid->fields; k++)
            if (abm__has_bit(plan->flips, k))
                own->column[k] = out->column[k], out->column[k] = sweep->turns[0]->column[k];
        sweep->jobs[odd] = sweep->launch.job;
        sweep->jobs[odd].own = own, sweep->jobs[odd].out = out;
        abm__plan_halos(&sweep->halos[odd], grid, &grid->slabs[part], out->column, plan->writes);
    }
    sweep->layers = grid->slabs[part].layers;
}

static double abm__slab_slots(const abm_table *grid) {
    const abm__shape *shape = &grid->slabs->shape;
    return (double)(grid->slabs->end - grid->slabs->first) / shape->size[0] * shape->words;
}

/* The most steps that the halos of a split grid, and of those that its rule reads, can serve. */
static int abm__steps_in_halos(const abm__plan *plan, int reach) {
    int steps = plan->table->depth / reach;
    for (int c = 0; c < plan->clauses; c++) {
        const abm_table *other = plan->targets[c].table;
        if (other) steps = abm_imin(steps, 1 + (other->depth - other->slabs->shape.reach) / reach);
    }
    return steps;
}

/* As many steps as keep the front in the level 2 cache; or a few, in the next, for huge layers. On
 * an OpenCL processor a block is a launch, and so must be large: there the next cache is the aim.
 */
static void abm__fit_cache(abm__sweep *sweep, const abm__plan *plan, int *fits) {
    const abm_table *grid = plan->table;
    int queued = grid->slabs->device->queue != NULL;
    abm_i64 layer = 0, cache = (abm_i64)grid->sim->cache * (queued ? 16 : 1);
    for (int k = 0; k < grid->fields; k++)
        layer += abm__column_size(grid, k, abm__most(grid->slabs->shape.pitch[grid->axis], 1))
                 << abm__has_bit(plan->flips, k);
    layer = abm__most(layer, 1);
    sweep->block = (int)abm__most((queued ? cache / 2 : abm__least(cache / 8, 65536)) / layer, 1);
    sweep->steps = (int)abm__least((cache * 3 / 4 / layer - sweep->block) / sweep->reach - 1, 64);
    if (sweep->steps < 4)
        sweep->steps = (int)abm__most(abm__least(8 * cache / layer / sweep->reach - 2, 4), 1);
    *fits = layer * grid->slabs->layers <= cache;
}

/* Chooses a round's steps and bands. On a split grid, every rank comes to the same steps. */
static void abm__plan_round(abm__sweep *sweep, const abm__plan *plan, abm_i64 steps) {
    const abm_table *grid = plan->table;
    const abm_sim *sim = grid->sim;
    int fits = 0, parts = sim->ranks * grid->slab_count,
        queued = grid->slabs->device->queue != NULL;
    int reach = sweep->reach = grid->slabs->shape.reach;
    abm__fit_cache(sweep, plan, &fits);
    int on_gpu = grid->slabs->device->driver.is_wide;
    if (sim->fuse || on_gpu) sweep->steps = sim->fuse ? sim->fuse : 64;
    if (grid->is_split) sweep->steps = abm__steps_in_halos(plan, reach);
    sweep->steps = (int)abm__least(sweep->steps, steps), sweep->margin = grid->is_split ? reach : 0;
    int layers = grid->slabs->shape.size[grid->axis] / parts - 2 * sweep->margin;
    /* Bands shorten a round, and a fused one pays for two meetings and for moving its seams. */
    double shared = fmax(abm_imin(sweep->steps, layers / (4 * reach)) / 4.0, 1);
    int tasks = queued ? 1
                       : abm__tasks_for(sim, abm_imax(layers, 1),
                                        abm__slab_slots(grid) * shared * plan->record->cost);
    sweep->bands = abm_imin(tasks, sim->threads);
    if (on_gpu) sweep->block = ABM__SIDE;
    if (grid->is_split) {
        sweep->bands = abm_imin(sweep->bands, abm_imax(layers, 0) / (2 * sweep->steps * reach));
    } else if (on_gpu || (tasks == 1 && fits)) {
        sweep->bands = 0;
    } else {
        sweep->steps = abm_imax(abm_imin(sweep->steps, layers / (2 * reach * sweep->bands)), 1);
    }
    /* Thick bands are cut further, so that a slow core holds up less. */
    if (sweep->bands == sim->threads)
        sweep->bands *=
            abm_imax(abm_imin(tasks, layers / (16 * sweep->steps * reach)) / sim->threads, 1);
}

static abm_status abm__sweep_interior(abm__sweep *sweep) {
    abm__device *device = sweep->launch.device;
    if (device->queue) {
        if (sweep->bands)
            ABM__TRY(abm__sweep_wedge(sweep, sweep->margin, sweep->layers - sweep->margin,
                                      sweep->reach));
        return sweep->margin ? ABM__CL(device, Flush, device->queue) : abm__sweep_margins(sweep);
    }
    abm__parallel(device->sim, sweep->bands, abm__sweep_band, sweep);
    abm__parallel(device->sim, sweep->steps > 1 ? abm_imax(sweep->bands, 1) : 1, abm__sweep_seam,
                  sweep);
    return ABM_OK;
}

/* Takes up to `steps` steps, and says how many it took. */
static abm_status abm__run_round(const abm__plan *plan, abm_i64 *steps) {
    abm_table *grid = plan->table;
    abm__sweep sweep;
    abm__plan_round(&sweep, plan, *steps);
    ABM__TRY(abm__fill_stale_halos(grid));
    ABM__TRY(abm__start_exchange(grid));
    double start = sweep.steps > 1 ? abm_seconds() : abm__start_timing(plan->record);
    for (int part = 0; part < grid->slab_count; part++) {
        abm__bind_sweep(&sweep, plan, part);
        ABM__TRY(abm__sweep_interior(&sweep));
    }
    if (sweep.bands || !grid->is_split)
        abm__stop_timing(plan, start, abm__slab_slots(grid) * sweep.steps,
                         abm_imax(sweep.bands, 1));
    ABM__TRY(abm__finish_exchange(grid));
    for (int part = 0; grid->is_split && part < grid->slab_count; part++) {
        if (grid->slab_count > 1) abm__bind_sweep(&sweep, plan, part);
        if (sweep.launch.device->queue) ABM__TRY(abm__sweep_margins(&sweep));
        else abm__parallel(grid->sim, 1, abm__sweep_margins_task, &sweep);
    }
    if (sweep.steps & 1) abm__exchange_buffers(grid, plan->flips);
    grid->unshared |= plan->writes, plan->record->step += (abm_u64)(*steps = sweep.steps);
    return ABM_OK;
}

/* == [9] agents: positions ===================================================================== */
/* In these passes, arrays 0 to 2 are an agent's coordinates, and the shape is that of its kind. */

typedef double abm__real; /* a float on a device without doubles, where no field can be one */

ABM__HOT
// clang-format off
ABM__SHARED(abm__positions_text,
ABM__FN abm_u32 abm__outside(void) { return 0xffffffffu; }

/* a / b rounded down, exactly, for b up to 2^30. Vectors divide only floats, so it takes two
 * estimates that fall just short, and a correction. */
ABM__FN int abm__quotient(int a, int b) {
    float inverse = 0.999999f / (float)b;
    int q = (int)((float)a * inverse);
    q += (int)((float)(a - q * b) * inverse);
    int rest = a - q * b;
    return q + (rest >= b) - (rest < 0) - (rest < -b);
}

/* A walker's coordinate inside the grid, or -1. Without branches, as are the next three. */
ABM__FN int abm__wrapped(const abm__args *p, int axis, abm_i64 slot) {
    const abm__shape *shape = &p->given.shape;
    int size = shape->size[axis], at = abm__ints(p->array[axis])[slot] & -(axis < shape->dims);
    int turns = abm__quotient(at, size);
    return (int)((abm_u32)at - (abm_u32)turns * (abm_u32)size) |
           -((turns != 0) & (shape->edge[axis] != ABM_WRAP));
}

ABM__FN abm_u32 abm__key_in(const abm__shape *shape, int x, int y, int z) {
    abm_u32 row = (abm_u32)(y & -(shape->dims > 1)) +
                  (abm_u32)shape->size[1] * (abm_u32)(z & -(shape->dims > 2));
    return (abm_u32)x + (abm_u32)shape->size[0] * row;
}

/* The key of the place that a walker is on. Its coordinates are the three arrays from `x`. */
ABM__FN abm_u32 abm__home_of(const abm__args *p, int x, abm_i64 slot) {
    return abm__key_in(&p->given.shape, abm__ints(p->array[x])[slot],
                       abm__ints(p->array[x + 1])[slot], abm__ints(p->array[x + 2])[slot]);
}

/* The key of the place that a walker's coordinates stand for, or abm__outside(). */
ABM__FN abm_u32 abm__place_of(const abm__args *p, abm_i64 slot) {
    int x = abm__wrapped(p, 0, slot), y = abm__wrapped(p, 1, slot), z = abm__wrapped(p, 2, slot);
    return abm__key_in(&p->given.shape, x, y, z) | (0u - ((x | y | z) < 0));
}

ABM__FN void abm__go(const abm__args *p, abm_i64 slot, abm_u32 place) {
    const abm__shape *shape = &p->given.shape;
    abm_u32 width = (abm_u32)shape->size[0], row = place / width;
    abm_u32 z = shape->dims > 2 ? row / (abm_u32)shape->size[1] : 0;
    abm__ints(p->array[0])[slot] = (int)(place - row * width);
    if (shape->dims > 1) abm__ints(p->array[1])[slot] = (int)(row - z * (abm_u32)shape->size[1]);
    if (shape->dims > 2) abm__ints(p->array[2])[slot] = (int)z;
}

/* Counts an agent in or out. Where a place holds one, nobody else changes its count meanwhile. */
ABM__FN void abm__count_in(ABM_GLOBAL abm_u32 *occupancy, abm_u32 place, int change, abm_i64 room) {
    if (occupancy && room == 1) occupancy[place] = change > 0;
    else if (occupancy) abm__atomic_add(occupancy + place, (abm_u32)change);
}

/* Counts walkers in or out, and notes in `trouble` who is outside (word 0) and who finds no room.
 */
ABM__PASS(abm__occupy, 5) {
    ABM__ARRAY(3, abm_u32, occupancy); ABM__ARRAY(4, abm_u32, trouble);
    ABM__NUMBER(0, abm_u32, change); ABM__NUMBER(1, abm_u32, room);
    abm_u32 place = abm__place_of(p, i);
    if (place == abm__outside()) {
        if (trouble) abm__atomic_add(trouble, 1u);
        return;
    }
    abm__go(p, i, place);
    if (occupancy && abm__atomic_add(occupancy + place, change) >= room && trouble)
        abm__atomic_add(trouble + 1, 1u);
}

/* A coordinate brought into the world. Rounding can wrap onto the far edge, which is the near one.
 */
ABM__FN float abm__confined(const abm__args *p, int axis, abm_i64 slot) {
    const abm__shape *shape = &p->given.shape;
    float at = abm__floats(p->array[axis])[slot], low = shape->low[axis],
          extent = shape->extent[axis];
    float high = low + extent, wrapped = at - abm_floor((at - low) / extent) * extent;
    wrapped = ((wrapped >= low) & (wrapped < high)) ? wrapped : low;
    int wraps = (shape->edge[axis] == ABM_WRAP) & ((at < low) | (at >= high));
    return wraps ? wrapped : abm_clamp(at, low, high);
}

ABM__WIDE_PASS(abm__confine, 0.5) {
    abm__floats(p->array[0])[i] = abm__confined(p, 0, i);
    if (p->given.shape.dims > 1) abm__floats(p->array[1])[i] = abm__confined(p, 1, i);
    if (p->given.shape.dims > 2) abm__floats(p->array[2])[i] = abm__confined(p, 2, i);
}

/* For checked mode: reports an agent whose coordinates are beyond an edge that does not wrap. */
ABM__PASS(abm__report_strays, 5) {
    const abm__shape *shape = &p->given.shape;
    int strays = shape->role == ABM__WALKER && abm__place_of(p, i) == abm__outside();
    for (int axis = 0; shape->role == ABM__FLOATER && axis < shape->dims; axis++) {
        float at = abm__floats(p->array[axis])[i], low = shape->low[axis];
        strays |= shape->edge[axis] != ABM_WRAP && (at < low || at > low + shape->extent[axis]);
    }
    if (strays) abm__fault(p->array[4], ABM__LEFT_WORLD, abm__u64s(p->array[3])[i], 0);
}

/* Turns the coordinates that a rule wrote into a request. Arrays 3 to 5 are the present ones. */
ABM__WIDE_PASS(abm__note_moves, 1) {
    ABM__ARRAY(6, abm_u8, flags); ABM__ARRAY(7, abm_u32, goals);
    abm_u32 goal = abm__place_of(p, i), asks = 0u - (goal != abm__home_of(p, 3, i));
    abm_u32 request = goal == abm__outside() ? 0 : ABM__MOVE;
    goals[i] ^= (goals[i] ^ goal) & asks;
    flags[i] ^= (abm_u8)((flags[i] ^ request) & ABM__MOVE & asks);
}

/* Where a keyed permutation of the numbers below n takes i: a Feistel network, repeated until it
 * lands below n. The last turn makes every outcome exactly as likely. */
ABM__FN abm_u32 abm__shuffle(abm_u32 i, abm_u32 n, abm_u64 key) {
    abm_u32 all = (n - 1) | 63;
    all |= all >> 1, all |= all >> 2, all |= all >> 4, all |= all >> 8, all |= all >> 16;
    abm_u32 low = all >> abm_popcount(all) / 2, high = all ^ low;
    do {
        for (abm_u64 round = 1; round <= 3; round++) {
            i ^= (abm_u32)abm__mix((i & low) + (round << 32), key) & high;
            i ^= (abm_u32)abm__mix((i & high) + (round << 40), key) & low;
        }
    } while (i >= n);
    abm_u32 turn = abm__scale(key, n);
    return i < n - turn ? i + turn : i - (n - turn);
}

ABM__PASS(abm__list_room, 0.5) {
    ABM__ARRAY(0, abm_u32, occupancy); ABM__ARRAY(1, abm_u32, spaces);
    ABM__NUMBER(0, abm_u32, room); ABM__NUMBER(1, abm_i64, most);
    spaces[i] = occupancy[i] < room ? (abm_u32)abm__earlier(room - occupancy[i], most) : 0;
}

/* Picks one of `total` berths. With `before`, the berths in earlier places, a place may have any.
 */
ABM__PASS(abm__spread_walkers, 50) {
    ABM__ARRAY(3, abm_u32, before);
    ABM__NUMBER(0, abm_u64, key); ABM__NUMBER(1, int, evenly); ABM__NUMBER(2, abm_u64, total);
    ABM__NUMBER(3, abm_u32, places);
    abm_u32 berth = evenly   ? (abm_u32)(((abm_u64)i * total + total / 2) / (abm_u64)p->given.end)
                    : before ? abm__shuffle((abm_u32)i, (abm_u32)total, key)
                             : abm__scale(abm__draw(key, ~key, (abm_u64)i, 0), places);
    abm_u32 place = before ? 0 : berth;
    for (abm_u32 end = places; before && end - place > 1;) {
        abm_u32 middle = place + (end - place) / 2;
        if (before[middle] <= berth) place = middle;
        else end = middle;
    }
    abm__go(p, i, place);
}

/* Evenly means at the centres of a lattice, whose sides are numbers 3 to 5. */
ABM__PASS(abm__spread_floaters, 10) {
    const abm__shape *shape = &p->given.shape;
    ABM__NUMBER(0, abm_u64, key); ABM__NUMBER(1, int, evenly); ABM__NUMBER(2, abm_i64, total);
    abm_i64 site = (i * total + total / 2) / p->given.end;
    for (int axis = 0; axis < shape->dims; axis++) {
        abm_i64 side = p->given.number[3 + axis];
        float part = evenly ? ((float)(site % side) + 0.5f) / (float)side
                            : abm__unit(abm__draw(key, ~key, (abm_u64)i, (abm_u64)axis));
        abm__floats(p->array[axis])[i] = shape->low[axis] + part * shape->extent[axis];
        site /= side;
    }
}

ABM__PASS(abm__look_up, 100) {
    ABM__ARRAY(1, abm_u8, flags); ABM__ARRAY(2, abm_i64, result);
    abm_i64 slot = abm__find(&p->given.shape, p->array[0], (abm_u64)p->given.number[0]);
    *result = slot == p->given.shape.nowhere || flags[slot] & ABM__REMOVED ? -1 : slot;
}
)
// clang-format on
ABM__COLD

#define ABM__POSITION(kind) \
    (kind)->slabs->front[(kind)->position[0]], (kind)->slabs->front[(kind)->position[1]], \
        (kind)->slabs->front[(kind)->position[2]]

static abm_u32 abm__position_fields(const abm_table *kind) {
    abm_u32 fields = 0;
    for (int axis = 0; abm__is_agents(kind) && axis < kind->slabs->shape.dims; axis++)
        fields |= 1u << kind->position[axis];
    return fields;
}

/* A grid's count of agents on each place, which is kept up only if its places can be full. */
static abm_buffer *abm__occupancy(const abm_table *kind) {
    return kind->grid && kind->grid->room ? kind->grid->occupancy : NULL;
}

static abm_status abm__recount(abm_table *kind, abm_i64 first, abm_i64 end, abm_buffer *occupancy,
                               int change) {
    if (occupancy)
        ABM__RUN(kind->slabs->device, abm__occupy, first, end, &kind->slabs->shape,
                 (ABM__POSITION(kind), occupancy), (change));
    return ABM_OK;
}

static abm_status abm__count_occupants(abm_table *grid) {
    ABM__TRY(abm__clear(grid->occupancy, 0, 4 * grid->count));
    for (abm_table *kind = grid->sim->tables; kind; kind = kind->next)
        if (kind->grid == grid) ABM__TRY(abm__recount(kind, 0, kind->count, grid->occupancy, 1));
    return ABM_OK;
}

static abm_status abm__confine_agents(abm_table *kind, abm_i64 first, abm_i64 end, int checked) {
    abm__device *device = kind->slabs->device;
    if (kind->role != ABM__FLOATER || !kind->slabs->shape.dims) return ABM_OK;
    if (checked)
        ABM__RUN(device, abm__report_strays, first, end, &kind->slabs->shape,
                 (ABM__POSITION(kind), ABM__HIDDEN_COLUMN(kind, ABM__IDS), device->fault), (0));
    ABM__RUN(device, abm__confine, first, end, &kind->slabs->shape, (ABM__POSITION(kind)), (0));
    return ABM_OK;
}

/* Brings agents whose positions the host has written into their world, all or none. */
static abm_status abm__let_in(abm_table *kind, abm_i64 first, abm_i64 end) {
    abm__device *device = kind->slabs->device;
    abm_u32 trouble[2] = {0, 0};
    if (kind->role != ABM__WALKER) return abm__confine_agents(kind, first, end, 0);
    ABM__TRY(abm__reserve_scans(device, 0));
    ABM__TRY(abm__clear(device->scratch.totals, 0, 8));
    ABM__RUN(device, abm__occupy, first, end, &kind->slabs->shape,
             (ABM__POSITION(kind), abm__occupancy(kind), device->scratch.totals),
             (1, kind->grid->room));
    ABM__TRY(abm__fetch(device->scratch.totals, 0, 8, trouble));
    if (trouble[0] || trouble[1])
        ABM__TRY(abm__recount(kind, first, end, abm__occupancy(kind), -1));
    ABM__REQUIRE(kind->sim, !trouble[0], "%u of \"%s\" would be outside the grid \"%s\"",
                 (unsigned)trouble[0], kind->name, kind->grid->name);
    ABM__REQUIRE(kind->sim, !trouble[1],
                 "there is no room for %u of \"%s\": a place of \"%s\" holds %d",
                 (unsigned)trouble[1], kind->name, kind->grid->name, kind->grid->room);
    return ABM_OK;
}

static abm_status abm__spread_on_places(abm_table *kind, abm_i64 key, int evenly) {
    abm__device *device = kind->slabs->device;
    const abm_table *grid = kind->grid;
    abm_i64 berths = grid->count;
    if (grid->room) {
        ABM__TRY(abm__need(device, &device->scratch.vacancies, 4 * grid->count));
        ABM__RUN(device, abm__list_room, 0, grid->count, NULL,
                 (grid->occupancy, device->scratch.vacancies),
                 (grid->room, 0xffffffff / grid->count));
        ABM__TRY(abm__scan(device->scratch.vacancies, ABM_U32, device->scratch.vacancies, 4,
                           grid->count));
        ABM__TRY(abm__fetch_total(device, &berths));
        ABM__REQUIRE(kind->sim, kind->count <= berths,
                     "there is no room for %lld of \"%s\": \"%s\" has room for %lld",
                     (long long)kind->count, kind->name, grid->name, (long long)berths);
    }
    ABM__RUN(device, abm__spread_walkers, 0, kind->count, &kind->slabs->shape,
             (ABM__POSITION(kind), grid->room ? device->scratch.vacancies : NULL),
             (key, evenly, berths, grid->count));
    return ABM_OK;
}

static abm_status abm__spread(abm_table *kind, int evenly) {
    const abm__shape *shape = &kind->slabs->shape;
    abm_i64 key = (abm_i64)abm__frame_for(kind->sim, (abm_u64)kind->number + 1, 0).key[0],
            sides[3] = {1, 1, 1};
    if (kind->grid) return abm__spread_on_places(kind, key, evenly);
    if (!shape->dims) return ABM_OK;
    if (shape->dims == 1) sides[0] = kind->count;
    /* The lattice grows along whichever axis has the widest gaps. */
    while (evenly && sides[0] * sides[1] * sides[2] < kind->count) {
        int widest = 0;
        for (int axis = 1; axis < 3; axis++) /* one that is not there has no extent */
            if ((double)shape->extent[axis] * (double)sides[widest] >
                (double)shape->extent[widest] * (double)sides[axis])
                widest = axis;
        sides[widest]++;
    }
    ABM__RUN(kind->slabs->device, abm__spread_floaters, 0, kind->count, shape,
             (ABM__POSITION(kind)),
             (key, evenly, sides[0] * sides[1] * sides[2], sides[0], sides[1], sides[2]));
    return abm__confine_agents(kind, 0, kind->count, 0);
}

static abm_status abm__need_hidden(abm_table *kind, int extra) {
    static const abm__column hidden[] = {{"id", ABM_U64, 8, 1, 0},
                                         {"requests", ABM_U8, 1, 1, 0},
                                         {"claimed", ABM_U64, 8, 1, 0},
                                         {"children", ABM_U32, 4, 1, 0},
                                         {"goal", ABM_U32, 4, 1, 0}};
    kind->columns[ABM__HIDDEN + extra] = hidden[extra];
    if (!kind->capacity) return ABM_OK; /* the first abm__reserve makes it */
    return abm__need_column(kind, kind->slabs, ABM__HIDDEN + extra,
                            &ABM__HIDDEN_COLUMN(kind, extra));
}

static abm_status abm__check_walkable(abm_sim *sim, const abm_table *grid) {
    ABM__REQUIRE(sim, grid->sim == sim && grid->role == ABM__PLACE,
                 "\"%s\" is not a grid of this simulation", grid->name);
    ABM__REQUIRE(
        sim, !grid->slabs->shape.packed && grid->count <= (abm_i64)1 << 31,
        "\"%s\" holds bits or over 2^31 places, so only place rules can use it, through ABM_GRID",
        grid->name);
    return ABM_OK;
}

// NOLINTBEGIN(clang-analyzer-core.*): it does not see that abm__allocate zeroes the slabs
static abm_status abm__shape_world(abm_table *kind, const abm_agents_desc *desc) {
    abm__shape *shape = &kind->slabs->shape;
    abm_table *grid = kind->grid = desc->places;
    if (grid) ABM__TRY(abm__check_walkable(kind->sim, grid));
    for (int axis = 0; axis < 3; axis++) {
        float low = desc->low[axis], size = desc->size[axis];
        ABM__REQUIRE(kind->sim,
                     size == 0 || (!grid && axis == shape->dims && size > 0 && low + size > low &&
                                   abm_abs(low) + size < 1e18f),
                     "abm_agents_desc needs either places, or a finite low and a size above 0 "
                     "for each axis from x on");
        ABM__REQUIRE(kind->sim, (unsigned)desc->edge[axis] <= ABM_WRAP,
                     "abm_agents_desc.edge must be ABM_FIXED or ABM_WRAP");
        shape->size[axis] = shape->cells[axis] = grid ? grid->slabs->shape.size[axis] : 1;
        shape->edge[axis] = grid ? grid->slabs->shape.edge[axis] : (int)desc->edge[axis];
        shape->low[axis] = grid ? 0 : low, shape->density[axis] = 1;
        shape->extent[axis] = grid ? (float)shape->size[axis] : size;
        shape->dims += grid ? axis < grid->slabs->shape.dims : size > 0;
    }
    return ABM_OK;
}
// NOLINTEND(clang-analyzer-core.*)

static abm_status abm__find_position(abm_table *kind) {
    static const char *const names[] = {"x", "y", "z"};
    int dims = kind->slabs->shape.dims;
    for (int axis = 0; axis < 3; axis++) {
        int k = abm__field_number(kind, names[axis]);
        ABM__REQUIRE(kind->sim, k < 0 || axis < dims,
                     "%s has the field %s, but its world has %d axes: "
                     "give abm_agents_desc its places or its size",
                     kind->type->name, names[axis], dims);
        ABM__REQUIRE(kind->sim,
                     axis >= dims || (k >= 0 && kind->columns[k].length == 1 &&
                                      kind->columns[k].scalar == (kind->grid ? ABM_I32 : ABM_F32)),
                     "%s needs the field F(%s, %s) for its position %s", kind->type->name,
                     kind->grid ? "int" : "float", names[axis],
                     kind->grid ? "on places" : "in continuous space");
        kind->position[axis] = k < 0 ? kind->position[0] : k; /* x stands in for a missing axis */
    }
    ABM__REQUIRE(kind->sim, abm__field_number(kind, "id") >= ABM__HIDDEN,
                 "%s cannot have a field named id: every agent has abm_id(here)", kind->type->name);
    return ABM_OK;
}

/* Gives ids and clean hidden columns to the agents staged from `first` to below `end`. */
static abm_status abm__number_agents(abm_table *kind, abm_i64 first, abm_i64 end, abm_u64 id) {
    for (int extra = ABM__IDS; extra <= ABM__GOAL; extra++)
        if (ABM__HIDDEN_COLUMN(kind, extra))
            ABM__RUN(kind->slabs->device, abm__fill, first, end, NULL,
                     (ABM__HIDDEN_COLUMN(kind, extra)),
                     (kind->columns[ABM__HIDDEN + extra].width,
                      extra == ABM__IDS ? (abm_i64)(id - (abm_u64)first) : 0, extra == ABM__IDS));
    return ABM_OK;
}

/* Runs a rule in place, on agents that are not yet in their world: new ones, or the newborn. */
static abm_status abm__run_on_staged(abm__plan *plan, abm_i64 first, abm_i64 end) {
    abm__launch launch;
    abm__bind(&launch, plan, 0);
    ABM__TRY(abm__run_list(&launch, first, end, abm__run_slots));
    return abm__confine_agents(plan->table, first, end, plan->rule->checked);
}

enum {
    ABM__PLAIN_CLAUSES = 1 << ABM__PARAMS | 1 << ABM__INPUT | 1 << ABM__GRID | 1 << ABM__TABLE,
    ABM__INIT_CLAUSES = ABM__PLAIN_CLAUSES | 1 << ABM__WRITES,
    ABM__BIRTH_CLAUSES = ABM__INIT_CLAUSES | 1 << ABM__PARENT
};

/* A plan for a rule that the runtime calls, whose clauses only read. */
static abm_status abm__make_plain_plan(abm__plan *plan, abm_table *kind, const abm_rule *rule,
                                       const abm_call *call, int allowed) {
    ABM__REQUIRE(kind->sim,
                 rule->kind == (allowed == ABM__PLAIN_CLAUSES ? ABM__PAIR_RULE : ABM__AGENT_RULE),
                 "rule %s must be an %s here", rule->name,
                 allowed == ABM__PLAIN_CLAUSES ? "ABM_PAIR_RULE" : "ABM_AGENT_RULE");
    ABM__TRY(abm__make_plan(plan, kind, rule, call, allowed));
    for (int c = 0; c < plan->clauses; c++) {
        abm_table *other = plan->targets[c].table;
        if (other) ABM__TRY(abm__ready(other));
        if (other && (other->role == ABM__PLACE || rule->clauses[c].kind == ABM__GRID))
            ABM__TRY(abm__check_walkable(kind->sim, other));
    }
    return ABM_OK;
}

static abm_status abm__initialise(abm_table *kind, const abm_agents_desc *desc) {
    ABM__ZEROED(abm_call, call);
    abm__plan plan;
    call.params = desc->params;
    ABM__TRY(abm__make_plain_plan(&plan, kind, desc->init, &call, ABM__INIT_CLAUSES));
    ABM__REQUIRE(kind->sim, !plan.sees_itself, "the init rule %s cannot read its own kind",
                 desc->init->name);
    ABM__TRY(abm__run_on_staged(&plan, 0, kind->count));
    return abm__collect_fault(&plan);
}

static abm_status abm__make_agents(abm_sim *sim, abm_table **made, const abm_type *type,
                                   const abm_agents_desc *desc) {
    ABM__TRY(abm__new_table(sim, made, type, desc->places ? ABM__WALKER : ABM__FLOATER, desc->name,
                            desc->scheme));
    abm_table *kind = *made, *grid = desc->places;
    ABM__REQUIRE(sim, desc->count >= 0 && desc->reserve >= 0,
                 "abm_agents_desc has a negative count");
    ABM__REQUIRE(sim, (unsigned)desc->spread <= ABM_EVENLY, "abm_agents_desc.spread is not valid");
    ABM__TRY(abm__shape_world(kind, desc));
    ABM__TRY(abm__find_position(kind));
    ABM__TRY(abm__need_hidden(kind, ABM__IDS));
    ABM__TRY(abm__need_hidden(kind, ABM__FLAGS));
    ABM__TRY(abm__reserve(kind, abm__most(desc->count, desc->reserve)));
    if (grid && grid->room)
        ABM__TRY(abm__need_zeros(kind->slabs->device, &grid->occupancy, 4 * grid->count,
                                 ABM_AUTO_SCHEME));
    kind->is_reserved = desc->reserve > 0;
    abm__set_count(kind, desc->count);
    ABM__TRY(abm__number_agents(kind, 0, kind->count, sim->next_id));
    if (kind->count) ABM__TRY(abm__spread(kind, desc->spread == ABM_EVENLY));
    if (desc->init) ABM__TRY(abm__initialise(kind, desc));
    if (grid) ABM__TRY(abm__let_in(kind, 0, kind->count));
    sim->next_id += (abm_u64)kind->count;
    return ABM_OK;
}

/* Agents with a float x that are given places live in the continuous space that the grid covers. */
static abm_agents_desc abm__afloat(const abm_type *type, abm_agents_desc desc) {
    abm__field fields[ABM__FIELDS];
    int floats = 0;
    if (!type || !desc.places || desc.places->role != ABM__PLACE || desc.size[0] != 0) return desc;
    for (int k = abm_imin(type->describe(fields), ABM__FIELDS); k--;)
        floats |= fields[k].is_float && !strcmp(fields[k].name, "x");
    if (!floats || desc.places->room) return desc;
    const abm__shape *shape = &desc.places->slabs->shape;
    for (int axis = 0; axis < shape->dims; axis++) {
        desc.low[axis] = shape->low[axis], desc.size[axis] = shape->extent[axis];
        desc.edge[axis] = shape->edge[axis] == ABM_WRAP ? ABM_WRAP : ABM_FIXED;
    }
    desc.places = NULL;
    return desc;
}

ABM_API abm_table *abm_make_agents(abm_sim *sim, const abm_type *type,
                                   const abm_agents_desc *desc) {
    ABM__ZEROED(abm_agents_desc, defaults);
    abm_table *kind = NULL;
    abm_agents_desc full = abm__afloat(type, desc ? *desc : defaults);
    abm_status status = abm__make_agents(sim, &kind, type, &full);
    return abm__adopt(kind, status);
}

/* == [9] agents: the host's edits ============================================================== */

/* Gives -1 as the index of a key that the table lacks. */
static abm_status abm__index_of(abm_table *table, abm_u64 key, abm_i64 *index) {
    ABM__TRY(abm__check_table(table));
    abm__device *device = table->slabs->device;
    *index = key < (abm_u64)table->count ? (abm_i64)key : -1;
    if (!abm__is_agents(table)) return ABM_OK;
    ABM__TRY(abm__reserve_scans(device, 0));
    ABM__RUN(device, abm__look_up, 0, 1, &table->slabs->shape,
             (ABM__HIDDEN_COLUMN(table, ABM__IDS), ABM__HIDDEN_COLUMN(table, ABM__FLAGS),
              device->scratch.totals),
             ((abm_i64)key));
    return abm__fetch_total(device, index);
}

static abm_status abm__find_member(abm_table *table, abm_u64 key, abm_i64 *index) {
    ABM__TRY(abm__index_of(table, key, index));
    ABM__REQUIRE(table->sim, *index >= 0, "\"%s\" has no %s with the %s %llu", table->name,
                 abm__noun(table), abm__is_agents(table) ? "id" : "key", (unsigned long long)key);
    return ABM_OK;
}

ABM_API int abm_contains(abm_table *table, abm_u64 key) {
    abm_i64 index = -1;
    return !abm__index_of(table, key, &index) && index >= 0;
}

ABM_API abm_status abm_get(abm_table *table, abm_u64 key, void *value) {
    abm_i64 index = 0;
    ABM__TRY(abm__find_member(table, key, &index));
    ABM__REQUIRE(table->sim, value, "abm_get needs a struct to fill");
    return abm__transfer_structs(table, index, 1, value, 0);
}

static abm_status abm__transfer_position(abm_table *kind, abm_i64 slot, int *at, int how) {
    for (int axis = 0; axis < kind->slabs->shape.dims; axis++)
        ABM__TRY(abm__transfer_column(kind, kind->position[axis], slot, 1, at + axis, how));
    return ABM_OK;
}

/* Moves a walker to where a struct says, which `at` then holds, wrapped; or leaves it where it was.
 */
static abm_status abm__relocate(abm_table *kind, abm_i64 slot, const char *value, int *at) {
    int old[3] = {0, 0, 0};
    for (int axis = 0; axis < kind->slabs->shape.dims; axis++)
        memcpy(at + axis, value + kind->columns[kind->position[axis]].offset, sizeof *at);
    ABM__TRY(abm__transfer_position(kind, slot, old, 0));
    ABM__TRY(abm__recount(kind, slot, slot + 1, abm__occupancy(kind), -1));
    ABM__TRY(abm__transfer_position(kind, slot, at, ABM__WRITING));
    abm_status status = abm__let_in(kind, slot, slot + 1);
    if (!status) return abm__transfer_position(kind, slot, at, 0);
    ABM__TRY(abm__transfer_position(kind, slot, old, ABM__WRITING));
    ABM__TRY(abm__recount(kind, slot, slot + 1, abm__occupancy(kind), 1));
    return status;
}

ABM_API abm_status abm_set(abm_table *table, abm_u64 key, const void *value) {
    abm_i64 index = 0;
    int at[3] = {0, 0, 0};
    ABM__TRY(abm__find_member(table, key, &index));
    ABM__REQUIRE(table->sim, value, "abm_set needs a struct");
    if (table->grid) ABM__TRY(abm__relocate(table, index, (const char *)value, at));
    ABM__TRY(abm__transfer_structs(table, index, 1, value, ABM__WRITING));
    return table->grid ? abm__transfer_position(table, index, at, ABM__WRITING)
                       : abm__confine_agents(table, index, index + 1, 0);
}

static abm_status abm__append(abm_table *table, const void *values, abm_i64 count,
                              const abm_u64 *ids) {
    ABM__TRY(abm__check_table(table));
    abm_sim *sim = table->sim;
    ABM__REQUIRE(sim, table->role != ABM__PLACE, "a grid cannot grow: \"%s\" holds places",
                 table->name);
    ABM__REQUIRE(sim, count >= 0 && count <= ABM__ROWS && (values || !count),
                 "inserting needs structs, and a count from 0 to 2^31 - 2^16");
    for (abm_i64 n = 0; ids && n < count; n++)
        ABM__REQUIRE(sim, ids[n] >= (n ? ids[n - 1] + 1 : sim->next_id) && !(ids[n] >> 63),
                     "the id %llu must be above every id before it, and below 2^63",
                     (unsigned long long)ids[n]);
    if (!count) return ABM_OK;
    if (table->count + count > table->capacity) ABM__TRY(abm__ready(table));
    abm_i64 first = table->count, end = first + count;
    ABM__TRY(abm__reserve(table, end));
    ABM__TRY(abm__transfer_structs(table, first, count, values, ABM__WRITING));
    ABM__TRY(abm__number_agents(table, first, end, sim->next_id));
    if (ids) ABM__TRY(abm__put(ABM__HIDDEN_COLUMN(table, ABM__IDS), 8 * first, 8 * count, ids));
    ABM__TRY(abm__let_in(table, first, end));
    if (abm__is_agents(table))
        sim->next_id = ids ? ids[count - 1] + 1 : sim->next_id + (abm_u64)count;
    abm__set_count(table, end);
    return ABM_OK;
}

ABM_API abm_status abm_insert(abm_table *table, const void *values, abm_i64 count, abm_u64 *keys) {
    ABM__TRY(abm__append(table, values, count, NULL));
    abm_u64 end = abm__is_agents(table) ? table->sim->next_id : (abm_u64)table->count;
    for (abm_i64 n = 0; keys && n < count; n++) keys[n] = end - (abm_u64)(count - n);
    return ABM_OK;
}

ABM_API abm_status abm_insert_as(abm_table *agents, const void *values, abm_i64 count,
                                 const abm_u64 *ids) {
    if (!agents) return ABM_INVALID;
    ABM__REQUIRE(agents->sim, abm__is_agents(agents) && (ids || !count),
                 "abm_insert_as needs agents and their ids");
    return abm__append(agents, values, count, ids);
}

ABM_API abm_status abm_remove(abm_table *agents, abm_u64 id) {
    const abm_u8 flags = ABM__REMOVED;
    abm_i64 slot = 0;
    ABM__TRY(abm__find_member(agents, id, &slot));
    ABM__REQUIRE(agents->sim, abm__is_agents(agents),
                 "abm_remove is for agents; for rows, see abm_compact");
    ABM__TRY(abm__put(ABM__HIDDEN_COLUMN(agents, ABM__FLAGS), slot, 1, &flags));
    agents->removed++;
    return abm__recount(agents, slot, slot + 1, abm__occupancy(agents), -1);
}

/* Finds what abm_read or abm_write is to copy: a column, its past, or with -1 whole structs. */
static abm_status abm__find_range_of(abm_table *table, const char *field, abm_i64 first,
                                     abm_i64 count, const void *values, int *k, int *past) {
    ABM__TRY(abm__ready(table));
    *past = field && table->role == ABM__PLACE && !strncmp(field, "past.", 5);
    if (field) ABM__TRY(abm__find_field(table, *past ? field + 5 : field, k));
    ABM__REQUIRE(table->sim,
                 first >= 0 && count >= 0 && first <= table->count && count <= table->count - first,
                 "%lld values from index %lld are not within the %lld of \"%s\"", (long long)count,
                 (long long)first, (long long)table->count, table->name);
    ABM__REQUIRE(table->sim, values || !count, "reading or writing \"%s\" needs an array",
                 table->name);
    return ABM_OK;
}

ABM_API abm_status abm_read(abm_table *table, const char *field, abm_i64 first, abm_i64 count,
                            void *values) {
    int k = -1, past = 0;
    ABM__TRY(abm__find_range_of(table, field, first, count, values, &k, &past));
    if (!count) return ABM_OK;
    if (k < 0) return abm__transfer_structs(table, first, count, values, 0);
    return abm__read_column(table, k, first, count, values,
                            past && abm__has_bit(table->history, k) ? ABM__PAST : 0);
}

ABM_API abm_status abm_write(abm_table *table, const char *field, abm_i64 first, abm_i64 count,
                             const void *values) {
    int k = -1, past = 0;
    ABM__TRY(abm__find_range_of(table, field, first, count, values, &k, &past));
    ABM__REQUIRE(table->sim, k < ABM__HIDDEN, "an agent's id is read-only");
    abm_u32 fields = k < 0 ? abm__all_fields(table) : 1u << k,
            moves = fields & abm__position_fields(table);
    ABM__REQUIRE(table->sim, !moves || !table->grid,
                 "on places, only abm_set and rules can change the position of \"%s\"",
                 table->name);
    if (past) ABM__TRY(abm__agree(table->sim, abm__start_history(table, fields)));
    if (!count) return ABM_OK;
    abm__changed(table, fields);
    ABM__TRY(k < 0 ? abm__transfer_structs(table, first, count, values, ABM__WRITING)
                   : abm__agree(table->sim, abm__transfer_column(
                                                table, k, first, count, (void *)(uintptr_t)values,
                                                ABM__WRITING | (past ? ABM__PAST : 0))));
    return moves ? abm__confine_agents(table, first, first + count, 0) : ABM_OK;
}

/* == [9] agents: settling requests ============================================================= */
/* Claims, moves and births are settled by one contest. Entrants of all kinds are numbered in the
 * scratch list, and sorted by what they want. The lowest tickets win, and become 1, the rest 0. */

ABM__HOT
// clang-format off
ABM__SHARED(abm__contests_text,
enum { ABM__DEATHS = ABM__NONZERO, ABM__CLAIMANTS, ABM__MOVERS, ABM__CHILDREN, ABM__CENSUS };

ABM__PASS(abm__take_census, 10000) {
    ABM__ARRAY(0, abm_u8, flags); ABM__ARRAY(2, abm_u32, litters);
    ABM__NUMBER(0, abm_i64, segments);
    abm_u32 deaths = 0, claimants = 0, movers = 0;
    abm_u64 children = 0;
    for (abm_i64 s = i; s < segments; s += p->given.end) {
        abm__segment segment = abm__segment_of(p, s);
        for (abm_i64 slot = segment.slot; slot < segment.slot + segment.count; slot++) {
            deaths += flags[slot] & ABM__DIE;
            claimants += (flags[slot] & (ABM__DIE | ABM__CLAIM)) == ABM__CLAIM;
            movers += (flags[slot] & (ABM__DIE | ABM__MOVE)) == ABM__MOVE;
            if (litters) children += litters[slot] & (0u - ((flags[slot] & ABM__SPAWN) != 0));
        }
    }
    ABM_GLOBAL abm_u64 *census = abm__open_partial(p, i);
    census[ABM__DEATHS] = deaths, census[ABM__CLAIMANTS] = claimants;
    census[ABM__MOVERS] = movers, census[ABM__CHILDREN] = children;
}

ABM__PASS(abm__mask_flags, 0.05) {
    ABM__ARRAY(0, abm_u8, flags);
    flags[i] &= (abm_u8)p->given.number[0];
}

/* Forgets the last round's litters, and frees the places of the dead. */
ABM__PASS(abm__open_round, 1) {
    ABM__ARRAY(3, abm_u8, flags);
    ABM__ARRAY(4, abm_u32, litters);
    ABM__ARRAY(5, abm_u32, occupancy);
    if (litters) litters[i] &= 0u - ((flags[i] & ABM__SPAWN) != 0);
    if (occupancy && flags[i] & ABM__DIE)
        abm__count_in(occupancy, abm__home_of(p, 0, i), -1, p->given.number[0]);
}

/* Entrants who want a place: those listed, or else the newborn from slot i + `offset` on. */
ABM__PASS(abm__enter_movers, 3) {
    ABM__ARRAY(0, abm_u64, items); ABM__ARRAY(1, abm_u64, tickets); ABM__ARRAY(2, abm_u32, list);
    ABM__ARRAY(3, abm_u64, ids); ABM__ARRAY(4, abm_u32, goals);
    ABM__NUMBER(0, abm_u64, key); ABM__NUMBER(1, abm_i64, nothing); ABM__NUMBER(2, abm_i64, offset);
    abm_i64 slot = list ? list[i] : i + offset;
    items[i] = (abm_u64)abm__earlier(goals[slot], nothing) << 32 | (abm_u64)i;
    tickets[i] = abm__draw(key, ~key, ids[slot], 0);
}

/* The shape is that of the table that is claimed from. */
ABM__PASS(abm__enter_claimants, 20) {
    ABM__ARRAY(0, abm_u64, items); ABM__ARRAY(1, abm_u64, tickets); ABM__ARRAY(2, abm_u32, list);
    ABM__ARRAY(3, abm_u64, ids);
    ABM__ARRAY(4, abm_u64, claimed);
    ABM__ARRAY(6, abm_u8, their_flags);
    ABM__NUMBER(0, abm_u64, key); ABM__NUMBER(1, abm_u64, nothing);
    abm_i64 slot = abm__find(&p->given.shape, p->array[5], claimed[list[i]]);
    abm_u64 wanted = their_flags ? (abm_u64)slot : claimed[list[i]];
    if (slot == p->given.shape.nowhere || (their_flags && their_flags[slot] & ABM__DIE))
        wanted = nothing;
    items[i] = wanted << 32 | (abm_u64)i;
    tickets[i] = abm__draw(key, ~key, ids[list[i]], 0);
}

/* The highest winning ticket among more entrants than there is room for. No two tickets are equal,
 * and each in turn that lies within the bounds narrows them, as a pivot does in quickselect. */
ABM__FN abm_u64 abm__last_winner(const abm__args *p, abm_i64 first, abm_i64 end, abm_i64 room) {
    ABM__ARRAY(0, abm_u64, items); ABM__ARRAY(1, abm_u64, tickets);
    abm_u64 low = 0, high = ABM_NOBODY;
    for (abm_i64 j = first; j < end; j++) {
        abm_u64 pivot = tickets[(abm_u32)items[j]];
        abm_i64 rank = 0;
        if (pivot < low || pivot > high) continue;
        for (abm_i64 k = first; room > 1 && k < end; k++)
            rank += tickets[(abm_u32)items[k]] <= pivot;
        if (room == 1 || rank >= room) high = pivot;
        else low = pivot;
    }
    return high;
}

ABM__PASS(abm__judge, 8) {
    ABM__ARRAY(0, abm_u64, items);
    ABM__ARRAY(1, abm_u64, tickets);
    ABM__ARRAY(2, abm_u32, occupancy);
    ABM__NUMBER(0, abm_u64, nothing); ABM__NUMBER(1, abm_i64, capacity);
    abm_u64 wanted = items[i] >> 32;
    abm_i64 end = i + 1;
    if (wanted == nothing) tickets[(abm_u32)items[i]] = 0;
    if (wanted == nothing || (i > 0 && items[i - 1] >> 32 == wanted)) return;
    while (end < p->given.end && items[end] >> 32 == wanted) end++;
    abm_i64 room = capacity - (occupancy ? occupancy[wanted] : 0);
    abm_u64 last = room > 0 && room < end - i ? abm__last_winner(p, i, end, room) : ABM_NOBODY;
    for (abm_i64 j = i; j < end; j++)
        tickets[(abm_u32)items[j]] = room > 0 && tickets[(abm_u32)items[j]] <= last;
}

/* All is taken before anything is given, as a claimant may itself be claimed from. */
ABM__PASS(abm__take_claims, 20) {
    ABM__ARRAY(1, abm_u64, tickets); ABM__ARRAY(2, abm_u32, list); ABM__ARRAY(3, abm_u8, flags);
    ABM__ARRAY(4, abm_u64, claimed);
    ABM__NUMBER(0, int, width);
    if (!tickets[i]) return;
    abm_i64 slot = abm__find(&p->given.shape, p->array[5], claimed[list[i]]);
    tickets[i] = abm__word(p->array[0], slot, width);
    abm__set_word(p->array[0], slot, width, 0);
    flags[list[i]] |= ABM__WON;
}

ABM__PASS(abm__give_claims, 3) {
    ABM__ARRAY(1, abm_u64, amounts); ABM__ARRAY(2, abm_u32, list); ABM__ARRAY(3, abm_u8, flags);
    ABM__NUMBER(0, int, scalar);
    abm_i64 slot = list[i];
    if (!(flags[slot] & ABM__WON)) return;
    if (scalar == ABM_F32) abm__floats(p->array[0])[slot] += abm__bits_float((abm_u32)amounts[i]);
    else if (scalar == ABM_F64)
        ((ABM_GLOBAL abm__real *)p->array[0])[slot] += ((ABM_GLOBAL abm__real *)p->array[1])[i];
    else
        abm__set_word(p->array[0], slot, abm__width(scalar),
                      abm__word(p->array[0], slot, abm__width(scalar)) + amounts[i]);
}

/* Arrays 3 and 4 are the flags and the occupancy, and number 0 is the room of a place. */
ABM__FN void abm__arrive(const abm__args *p, abm_i64 slot, abm_u32 place) {
    ABM__ARRAY(3, abm_u8, flags); ABM__ARRAY(4, abm_u32, occupancy);
    if (occupancy) abm__count_in(occupancy, abm__home_of(p, 0, slot), -1, p->given.number[0]);
    abm__count_in(occupancy, place, 1, p->given.number[0]);
    abm__go(p, slot, place);
    flags[slot] |= ABM__MOVED;
}

ABM__PASS(abm__move_winners, 4) {
    ABM__ARRAY(5, abm_u32, goals); ABM__ARRAY(6, abm_u32, list); ABM__ARRAY(7, abm_u64, tickets);
    if (tickets[i]) abm__arrive(p, list[i], goals[list[i]]);
}

/* Where places hold any number, all who asked. Array 0 is written last: it may stand in for others.
 */
ABM__WIDE_PASS(abm__move_all, 1) {
    const abm__shape *shape = &p->given.shape;
    ABM__ARRAY(0, int, x); ABM__ARRAY(1, int, y); ABM__ARRAY(2, int, z);
    ABM__ARRAY(3, abm_u8, flags); ABM__ARRAY(5, int, goals);
    int goes = -((flags[i] & (ABM__DIE | ABM__MOVE)) == ABM__MOVE), goal = goals[i] & goes;
    int row = abm__quotient(goal, shape->size[0]), layer = abm__quotient(row, shape->size[1]);
    z[i] ^= (z[i] ^ layer) & goes;
    y[i] ^= (y[i] ^ (row - layer * shape->size[1])) & goes;
    x[i] ^= (x[i] ^ (goal - row * shape->size[0])) & goes;
    flags[i] |= (abm_u8)(ABM__MOVED & goes);
}

/* A permutation matches jumpers to vacancies. `totals` counts those, and then each kind's jumpers.
 */
ABM__PASS(abm__jump_walkers, 40) {
    ABM__ARRAY(5, abm_u32, vacancies); ABM__ARRAY(6, abm_u32, list); ABM__ARRAY(7, abm_i64, totals);
    ABM__NUMBER(1, abm_u64, key); ABM__NUMBER(2, abm_i64, base); ABM__NUMBER(3, int, tally);
    ABM__NUMBER(4, int, tallies);
    abm_i64 rank = i, all = 0;
    if (i >= totals[tally]) return;
    for (int t = 1; t < tallies; t++) rank += t < tally ? totals[t] : 0, all += totals[t];
    abm_u32 pick = abm__shuffle((abm_u32)rank, (abm_u32)(all > totals[0] ? all : totals[0]), key);
    if (pick < totals[0]) abm__arrive(p, list[base + i], vacancies[pick]);
}

ABM__PASS(abm__link_children, 2) {
    ABM__ARRAY(0, abm_u32, litters); ABM__ARRAY(1, abm_u32, before); ABM__ARRAY(2, abm_u32, links);
    for (abm_u32 n = 0; n < litters[i]; n++) links[p->given.number[0] + before[i] + n] = (abm_u32)i;
}

/* A coordinate beyond the grid stays there, so that the child is not born. */
ABM__FN int abm__beside(const abm__shape *shape, int axis, int at, int offset) {
    at += offset;
    return shape->edge[axis] == ABM_WRAP ? abm__fold(at, shape->size[axis], ABM_WRAP) : at;
}

/* Steps a child to a Moore neighbour, each as likely. `pick` counts them, skipping its own place.
 */
ABM__PASS(abm__scatter_children, 20) {
    const abm__shape *shape = &p->given.shape;
    ABM__ARRAY(3, abm_u64, ids);
    ABM__NUMBER(0, abm_u64, key);
    int back[3] = {0, 0, 0}, ways[3] = {1, 1, 1}, all = 1, own = 0;
    for (int axis = 0; axis < shape->dims; axis++) {
        int at = abm__ints(p->array[axis])[i], size = shape->size[axis];
        int round = shape->edge[axis] == ABM_WRAP && size > 2;
        back[axis] = round || at > 0, ways[axis] = back[axis] + 1 + (round || at < size - 1);
        own += back[axis] * all, all *= ways[axis];
    }
    int pick = (int)abm__scale(abm__draw(key, ~key, ids[i], 0), (abm_u32)all - 1);
    pick += all > 1 && pick >= own;
    for (int axis = 0; axis < shape->dims; pick /= ways[axis++])
        abm__ints(p->array[axis])[i] =
            abm__beside(shape, axis, abm__ints(p->array[axis])[i], pick % ways[axis] - back[axis]);
}

ABM__PASS(abm__aim_children, 8) { abm__u32s(p->array[3])[i] = abm__place_of(p, i); }

/* A child with no place is marked dead, and taken off its parent's litter. */
ABM__PASS(abm__lodge_children, 5) {
    ABM__ARRAY(3, abm_u8, flags); ABM__ARRAY(4, abm_u32, occupancy); ABM__ARRAY(5, abm_u32, goals);
    ABM__ARRAY(6, abm_u32, links); ABM__ARRAY(7, abm_u64, tickets); ABM__ARRAY(8, abm_u32, litters);
    if (tickets ? tickets[i + p->given.number[1]] != 0 : goals[i] != abm__outside()) {
        abm__count_in(occupancy, goals[i], 1, p->given.number[0]);
        abm__go(p, i, goals[i]);
    } else {
        flags[i] = ABM__DIE;
        abm__atomic_add(litters + links[i], ~0u);
    }
}
)
// clang-format on
ABM__COLD

#define ABM__EACH_TABLE(table, sim) \
    for (abm_table *table = (sim)->tables; table; table = table->next)

/* Each kind of request in each round has its own random key. */
static abm_i64 abm__round_key(const abm_sim *sim, int request) {
    return (abm_i64)abm__frame_for(sim, 0 - (abm_u64)request, sim->managed).key[0];
}

static abm_status abm__list_requesters(abm_table *kind, int request, abm_i64 base, int tally) {
    abm__selection living = {
        ABM__HIDDEN_COLUMN(kind, ABM__FLAGS), 1, kind->count, ABM__DIE | request, request, 1};
    kind->round.base = base;
    return abm__select(living, kind->slabs->device->scratch.list, base, tally);
}

/* `wanted` is the table of what they want, and its count stands for nothing that can be had. */
static abm_status abm__hold_contest(const abm_table *wanted, abm_i64 entrants,
                                    abm_buffer *occupancy, int room) {
    abm__device *device = wanted->slabs->device;
    ABM__TRY(abm__sort_items(device, entrants, abm__bit_length((abm_u64)wanted->count)));
    ABM__RUN(device, abm__judge, 0, entrants, NULL,
             (device->scratch.items, device->scratch.tickets, occupancy), (wanted->count, room));
    return ABM_OK;
}

static int abm__claims_from(const abm_table *kind, const abm_table *target, int field) {
    return kind->round.claims && kind->requests.claimed == target && kind->requests.field == field;
}

static abm_status abm__settle_claims(abm_table *target, int field) {
    abm_sim *sim = target->sim;
    abm__device *device = target->slabs->device;
    abm__scratch *scratch = &device->scratch;
    abm_buffer *their_ids = ABM__HIDDEN_COLUMN(target, ABM__IDS);
    abm_i64 entrants = 0;
    ABM__EACH_TABLE (kind, sim) {
        if (!abm__claims_from(kind, target, field)) continue;
        ABM__TRY(abm__list_requesters(kind, ABM__CLAIM, entrants, 0));
        entrants += kind->round.claims;
        ABM__RUN(device, abm__enter_claimants, kind->round.base, entrants, &target->slabs->shape,
                 (scratch->items, scratch->tickets, scratch->list,
                  ABM__HIDDEN_COLUMN(kind, ABM__IDS), ABM__HIDDEN_COLUMN(kind, ABM__CLAIMED),
                  their_ids, ABM__HIDDEN_COLUMN(target, ABM__FLAGS)),
                 (abm__round_key(sim, ABM__CLAIM), target->count));
    }
    ABM__TRY(abm__hold_contest(target, entrants, NULL, 1));
    ABM__EACH_TABLE (kind, sim) {
        if (!abm__claims_from(kind, target, field)) continue;
        ABM__RUN(device, abm__take_claims, kind->round.base, kind->round.base + kind->round.claims,
                 &target->slabs->shape,
                 (target->slabs->front[field], scratch->tickets, scratch->list,
                  ABM__HIDDEN_COLUMN(kind, ABM__FLAGS), ABM__HIDDEN_COLUMN(kind, ABM__CLAIMED),
                  their_ids),
                 (target->columns[field].width));
    }
    ABM__EACH_TABLE (kind, sim) {
        if (!abm__claims_from(kind, target, field)) continue;
        ABM__RUN(device, abm__give_claims, kind->round.base, kind->round.base + kind->round.claims,
                 NULL,
                 (kind->slabs->front[kind->requests.into], scratch->tickets, scratch->list,
                  ABM__HIDDEN_COLUMN(kind, ABM__FLAGS)),
                 (target->columns[field].scalar));
        abm__changed(kind, 1u << kind->requests.into), kind->round.claims = 0;
    }
    abm__changed(target, 1u << field);
    return ABM_OK;
}

static int abm__asks_on(const abm_table *kind, const abm_table *grid, int request) {
    return kind->grid == grid && kind->requests.kinds & request;
}

static abm_status abm__settle_moves(abm_table *grid) {
    abm__device *device = grid->slabs->device;
    abm__scratch *scratch = &device->scratch;
    abm_i64 entrants = 0;
    ABM__EACH_TABLE (kind, grid->sim) {
        if (!grid->room || kind->grid != grid || !kind->round.moves) continue;
        ABM__TRY(abm__list_requesters(kind, ABM__MOVE, entrants, 0));
        entrants += kind->round.moves;
        ABM__RUN(device, abm__enter_movers, kind->round.base, entrants, NULL,
                 (scratch->items, scratch->tickets, scratch->list,
                  ABM__HIDDEN_COLUMN(kind, ABM__IDS), ABM__HIDDEN_COLUMN(kind, ABM__GOAL)),
                 (abm__round_key(grid->sim, ABM__MOVE), grid->count));
    }
    ABM__TRY(abm__hold_contest(grid, entrants, grid->occupancy, grid->room));
    ABM__EACH_TABLE (kind, grid->sim) {
        if (!abm__asks_on(kind, grid, ABM__MOVE) || (grid->room && !kind->round.moves)) continue;
        abm_i64 first = grid->room ? kind->round.base : 0,
                count = grid->room ? kind->round.moves : kind->count;
        ABM__RUN(device, *(grid->room ? &abm__move_winners : &abm__move_all), first, first + count,
                 &kind->slabs->shape,
                 (ABM__POSITION(kind), ABM__HIDDEN_COLUMN(kind, ABM__FLAGS), abm__occupancy(kind),
                  ABM__HIDDEN_COLUMN(kind, ABM__GOAL), scratch->list, scratch->tickets),
                 (grid->room));
        abm__changed(kind, abm__position_fields(kind));
    }
    return ABM_OK;
}

/* Where the dead were never counted out, they are now. */
static abm_status abm__count_living(abm_table *grid) {
    ABM__TRY(abm__count_occupants(grid));
    ABM__EACH_TABLE (kind, grid->sim) {
        if (kind->grid == grid && kind->round.deaths)
            ABM__RUN(
                kind->slabs->device, abm__open_round, 0, kind->count, &kind->slabs->shape,
                (ABM__POSITION(kind), ABM__HIDDEN_COLUMN(kind, ABM__FLAGS), NULL, grid->occupancy),
                (0));
    }
    return ABM_OK;
}

/* The counts stay on the device, so a GPU does not wait for the host. */
static abm_status abm__settle_jumps(abm_table *grid) {
    abm__device *device = grid->slabs->device;
    abm__scratch *scratch = &device->scratch;
    abm__selection empty = {grid->occupancy, 4, grid->count, -1, 0, 1};
    abm_i64 listed = 0, tallies = 1, asked = 0;
    ABM__EACH_TABLE (kind, grid->sim) asked |= abm__asks_on(kind, grid, ABM__JUMP), tallies++;
    if (!asked) return ABM_OK;
    ABM__RUN(device, abm__fill, 0, tallies, NULL, (scratch->totals), (8));
    ABM__EACH_TABLE (kind, grid->sim) {
        if (!abm__asks_on(kind, grid, ABM__JUMP)) continue;
        ABM__TRY(abm__list_requesters(kind, ABM__JUMP, listed, kind->number + 1));
        kind->round.jumps = kind->count;
        if (!device->driver.is_wide)
            ABM__TRY(
                abm__fetch(scratch->totals, 8 * (abm_i64)kind->number + 8, 8, &kind->round.jumps));
        listed += kind->round.jumps;
    }
    if (!listed) return ABM_OK;
    if (!grid->room) ABM__TRY(abm__count_living(grid));
    ABM__TRY(abm__select(empty, scratch->vacancies, 0, 0));
    ABM__EACH_TABLE (kind, grid->sim) {
        if (!abm__asks_on(kind, grid, ABM__JUMP)) continue;
        ABM__RUN(device, abm__jump_walkers, 0, kind->round.jumps, &kind->slabs->shape,
                 (ABM__POSITION(kind), ABM__HIDDEN_COLUMN(kind, ABM__FLAGS), abm__occupancy(kind),
                  scratch->vacancies, scratch->list, scratch->totals),
                 (grid->room, abm__round_key(grid->sim, ABM__JUMP) + grid->number, kind->round.base,
                  kind->number + 1, tallies));
        abm__changed(kind, abm__position_fields(kind));
    }
    return ABM_OK;
}

/* Finds the kind that a birth rule fills, and plans the rule there. */
static abm_status abm__plan_birth(abm__plan *plan, abm_table *parent, const abm_rule *birth,
                                  const abm_call *call) {
    abm_table *nursery = NULL;
    const abm__clause *clause = abm__clause_of(birth, ABM__PARENT);
    plan->table = parent, plan->rule = birth, plan->call = call;
    ABM__TRY(abm__find_table(plan, "", birth->type, &nursery));
    ABM__REQUIRE(parent->sim, abm__is_agents(nursery),
                 "the birth rule %s needs agents, and \"%s\" holds %ss", birth->name, nursery->name,
                 abm__noun(nursery));
    ABM__REQUIRE(parent->sim, !clause || abm__same_type(clause->type, parent->type),
                 "the birth rule %s names the wrong parent: it is a %s", birth->name,
                 parent->type->name);
    ABM__TRY(abm__make_plain_plan(plan, nursery, birth, call, ABM__BIRTH_CLAUSES));
    if (clause) plan->targets[clause - birth->clauses].table = parent;
    if (clause) plan->targets[clause - birth->clauses].buffer = nursery->links;
    abm__kernel *kernel = NULL;
    return abm__rule_kernel(nursery->slabs->device, plan, &kernel);
}

static abm_status abm__inherit(abm_table *nursery, const abm_table *parent, abm_i64 first,
                               abm_i64 end) {
    abm__slab *slab = nursery->slabs;
    for (int k = 0; k < nursery->fields; k++) {
        const abm__column *column = &nursery->columns[k];
        int theirs = abm__field_number(parent, column->name);
        int same = theirs >= 0 && parent->columns[theirs].scalar == column->scalar &&
                   parent->columns[theirs].length == column->length;
        for (abm_i64 e = 0, plane = 0; e < column->length; e++, plane += slab->shape.stride) {
            if (same)
                ABM__RUN(slab->device, abm__gather, first, end, NULL,
                         (slab->front[k], parent->slabs->front[theirs], nursery->links),
                         (column->width, plane, e * parent->slabs->shape.stride));
            else
                ABM__RUN(slab->device, abm__fill, plane + first, plane + end, NULL,
                         (slab->front[k]), (column->width));
        }
    }
    return ABM_OK;
}

/* Stages a kind's children after the last agent of theirs, and runs the birth rule on them. */
static abm_status abm__conceive(abm_table *parent, abm_status *fault) {
    abm_sim *sim = parent->sim;
    abm__device *device = parent->slabs->device;
    abm_buffer *litters = ABM__HIDDEN_COLUMN(parent, ABM__LITTER);
    abm_table *nursery = parent->round.nursery;
    abm_i64 first = parent->round.first_child, end = first + parent->round.litter;
    abm__plan plan;
    ABM__TRY(abm__plan_birth(&plan, parent, parent->requests.birth, &parent->requests.birth_call));
    ABM__TRY(abm__scan(litters, ABM_U32, device->scratch.list, 4, parent->count));
    ABM__RUN(device, abm__link_children, 0, parent->count, NULL,
             (litters, device->scratch.list, nursery->links), (first));
    ABM__TRY(abm__inherit(nursery, parent, first, end));
    ABM__TRY(abm__number_agents(nursery, first, end, sim->next_id));
    sim->next_id += (abm_u64)parent->round.litter;
    if (nursery->grid)
        ABM__RUN(device, abm__scatter_children, first, end, &nursery->slabs->shape,
                 (ABM__POSITION(nursery), ABM__HIDDEN_COLUMN(nursery, ABM__IDS)),
                 (abm__round_key(sim, ABM__MOVED)));
    ABM__TRY(abm__run_on_staged(&plan, first, end));
    if (nursery->grid)
        ABM__RUN(device, abm__aim_children, first, end, &nursery->slabs->shape,
                 (ABM__POSITION(nursery), ABM__HIDDEN_COLUMN(nursery, ABM__GOAL)), (0));
    if (!*fault) *fault = abm__collect_fault(&plan);
    return ABM_OK;
}

static abm_status abm__settle_births(abm_table *grid) {
    abm__device *device = grid->slabs->device;
    abm__scratch *scratch = &device->scratch;
    abm_i64 entrants = 0;
    ABM__EACH_TABLE (kind, grid->sim) {
        abm__round *round = &kind->round;
        if (!grid->room || !round->litter || round->nursery->grid != grid) continue;
        round->base = entrants, entrants += round->litter;
        ABM__RUN(
            device, abm__enter_movers, round->base, entrants, NULL,
            (scratch->items, scratch->tickets, NULL, ABM__HIDDEN_COLUMN(round->nursery, ABM__IDS),
             ABM__HIDDEN_COLUMN(round->nursery, ABM__GOAL)),
            (abm__round_key(grid->sim, ABM__SPAWN), grid->count, round->first_child - round->base));
    }
    ABM__TRY(abm__hold_contest(grid, entrants, grid->occupancy, grid->room));
    ABM__EACH_TABLE (kind, grid->sim) {
        const abm__round *round = &kind->round;
        const abm_table *nursery = round->nursery;
        if (!round->litter || nursery->grid != grid) continue;
        ABM__RUN(device, abm__lodge_children, round->first_child,
                 round->first_child + round->litter, &nursery->slabs->shape,
                 (ABM__POSITION(nursery), ABM__HIDDEN_COLUMN(nursery, ABM__FLAGS),
                  abm__occupancy(nursery), ABM__HIDDEN_COLUMN(nursery, ABM__GOAL), nursery->links,
                  grid->room ? scratch->tickets : NULL, ABM__HIDDEN_COLUMN(kind, ABM__LITTER)),
                 (grid->room, round->base - round->first_child));
    }
    return ABM_OK;
}

/* == [9] agents: manage all ==================================================================== */

/* The requests for which the host must know how many there are. */
static int abm__counted_requests(const abm_table *kind) {
    return kind->requests.kinds &
           (ABM__DIE | ABM__CLAIM | ABM__SPAWN | (abm__occupancy(kind) ? ABM__MOVE : 0));
}

static abm_status abm__count_requests(abm_table *kind) {
    abm_u64 census[ABM__CENSUS] = {0}, fetched[ABM__CENSUS];
    abm__survey survey = {&abm__take_census,
                          ABM__HIDDEN + (int)ABM__FLAGS,
                          0,
                          ABM__CENSUS,
                          {0, 0},
                          ABM__HIDDEN_COLUMN(kind, ABM__LITTER),
                          census,
                          fetched};
    abm__round *round = &kind->round;
    abm__plan plan;
    if (abm__counted_requests(kind)) ABM__TRY(abm__survey_column(kind, survey));
    round->deaths = (abm_i64)census[ABM__DEATHS], round->claims = (abm_i64)census[ABM__CLAIMANTS];
    round->moves = (abm_i64)census[ABM__MOVERS], round->litter = (abm_i64)census[ABM__CHILDREN];
    if (!kind->requests.birth) return ABM_OK;
    ABM__TRY(abm__plan_birth(&plan, kind, kind->requests.birth, &kind->requests.birth_call));
    abm_table *nursery = round->nursery = plan.table;
    round->first_child = nursery->count + nursery->round.unborn;
    nursery->round.unborn += round->litter;
    if (nursery->grid) ABM__TRY(abm__need_hidden(nursery, ABM__GOAL));
    ABM__TRY(abm__reserve(nursery, nursery->count + nursery->round.unborn));
    return abm__need(nursery->slabs->device, &nursery->links, 4 * nursery->capacity);
}

/* Gets all the memory that settling can need, for what was declared and not just what was asked,
 * so that nothing fails part-way and later rounds need no more. */
static abm_status abm__reserve_round(abm_sim *sim) {
    abm__device *device = sim->devices[0];
    abm_i64 slots = 0, agents = 0, largest = 0;
    int requests = 0, contested = 0;
    ABM__EACH_TABLE (kind, sim) {
        const abm_table *nursery = kind->round.nursery;
        if (!abm__is_agents(kind)) continue;
        slots += kind->capacity, agents += kind->count + kind->round.unborn;
        largest = abm__most(largest, kind->capacity), requests |= kind->requests.kinds;
        contested |= abm__counted_requests(kind) & (ABM__CLAIM | ABM__MOVE) ||
                     (nursery && abm__occupancy(nursery));
        if (!(kind->requests.kinds & ABM__JUMP)) continue;
        ABM__TRY(abm__need_zeros(device, &kind->grid->occupancy, 4 * kind->grid->count,
                                 ABM_AUTO_SCHEME));
        ABM__TRY(abm__need(device, &device->scratch.vacancies, 4 * kind->grid->count));
        ABM__TRY(abm__reserve_scans(device, abm__most(kind->grid->count, kind->capacity)));
    }
    ABM__REQUIRE(sim, agents <= ABM__ROWS || !requests,
                 "more than 2^31 - 2^16 agents cannot be managed at once");
    if (requests & (ABM__DIE | ABM__SPAWN)) ABM__TRY(abm__reserve_reorder(device, largest));
    if (contested || requests & ABM__JUMP)
        ABM__TRY(abm__need(device, &device->scratch.list, 4 * slots));
    if (contested) ABM__TRY(abm__need(device, &device->scratch.tickets, 8 * slots));
    return contested ? abm__reserve_sort(device, slots) : ABM_OK;
}

static abm_status abm__start_round(abm_table *kind) {
    abm__slab *slab = kind->slabs;
    abm_buffer *flags = ABM__HIDDEN_COLUMN(kind, ABM__FLAGS),
               *litters = ABM__HIDDEN_COLUMN(kind, ABM__LITTER);
    if (!kind->has_outcomes && !kind->requests.kinds) return ABM_OK;
    ABM__RUN(slab->device, abm__mask_flags, 0, kind->count, NULL, (flags),
             (~(ABM__MOVED | ABM__WON)));
    if (litters || (kind->round.deaths && abm__occupancy(kind)))
        ABM__RUN(slab->device, abm__open_round, 0, kind->count, &slab->shape,
                 (ABM__POSITION(kind), flags, litters, abm__occupancy(kind)),
                 (kind->grid ? kind->grid->room : 0));
    return ABM_OK;
}

/* Takes in the newborn, sweeps out the dead, and leaves only the outcomes in the flags. */
static abm_status abm__finish_round(abm_table *kind, abm_changes *changes) {
    const abm__round *round = &kind->round;
    abm_i64 survivors = kind->count - round->deaths;
    int may_fail = round->unborn && kind->grid;
    if (round->unborn) abm__set_count(kind, kind->count + round->unborn);
    abm__selection living = {ABM__HIDDEN_COLUMN(kind, ABM__FLAGS), 1, kind->count, ABM__DIE, 0, 1};
    if (round->deaths || may_fail)
        ABM__TRY(abm__keep(kind, living, may_fail ? -1 : survivors + round->unborn));
    changes->deaths += round->deaths, changes->births += kind->count - survivors;
    if ((kind->has_outcomes = kind->requests.kinds) != 0)
        ABM__RUN(kind->slabs->device, abm__mask_flags, 0, kind->count, NULL,
                 (ABM__HIDDEN_COLUMN(kind, ABM__FLAGS)), (ABM__MOVED | ABM__WON));
    memset(&kind->requests, 0, sizeof kind->requests);
    return ABM_OK;
}

ABM_API abm_status abm_manage_all(abm_sim *sim, abm_changes *changes) {
    abm_changes ignored;
    abm_status fault = ABM_OK;
    memset(changes = changes ? changes : &ignored, 0, sizeof ignored);
    ABM__TRY(abm__check_open(sim));
    ABM__EACH_TABLE (table, sim) {
        memset(&table->round, 0, sizeof table->round);
        if (abm__is_agents(table)) ABM__TRY(abm__ready(table));
        ABM__TRY(table->requests.claimed ? abm__check_table(table->requests.claimed) : ABM_OK);
    }
    ABM__EACH_TABLE (kind, sim)
        if (kind->requests.kinds) ABM__TRY(abm__count_requests(kind));
    ABM__TRY(abm__reserve_round(sim));
    ABM__EACH_TABLE (kind, sim) ABM__TRY(abm__start_round(kind));
    ABM__EACH_TABLE (kind, sim)
        if (kind->round.claims)
            ABM__TRY(abm__settle_claims(kind->requests.claimed, kind->requests.field));
    ABM__EACH_TABLE (grid, sim)
        if (grid->role == ABM__PLACE) ABM__TRY(abm__settle_moves(grid));
    ABM__EACH_TABLE (grid, sim)
        if (grid->role == ABM__PLACE) ABM__TRY(abm__settle_jumps(grid));
    ABM__EACH_TABLE (kind, sim)
        if (kind->round.litter) ABM__TRY(abm__conceive(kind, &fault));
    ABM__EACH_TABLE (grid, sim)
        if (grid->role == ABM__PLACE) ABM__TRY(abm__settle_births(grid));
    ABM__EACH_TABLE (kind, sim)
        if (abm__is_agents(kind)) ABM__TRY(abm__finish_round(kind, changes));
    sim->managed++;
    return fault;
}

/* == [10] neighbours: indices and pair rules =================================================== */

ABM__HOT
// clang-format off
ABM__SHARED(abm__neighbours_text,
/* For a chunk of buckets, finds where each starts among sorted keys. */
ABM__PASS(abm__list_starts, 8000) {
    ABM__ARRAY(0, abm_u64, sorted); ABM__ARRAY(1, abm_u32, starts);
    ABM__NUMBER(0, abm_i64, count); ABM__NUMBER(1, int, shift); ABM__NUMBER(2, abm_i64, buckets);
    ABM__NUMBER(3, abm_i64, chunk);
    abm_i64 first = i * chunk, end = abm__earlier(first + chunk, buckets), at = 0;
    for (abm_i64 high = count; at < high;) {
        abm_i64 middle = (at + high) >> 1;
        if (sorted[middle] >> shift < (abm_u64)first) at = middle + 1;
        else high = middle;
    }
    abm_u32 start = starts[first] = (abm_u32)at;
    for (abm_i64 b = first + 1; b < end; b++) starts[b] = 0;
    for (; chunk > 1 && at < count && sorted[at] >> shift < (abm_u64)end - 1; at++)
        starts[(sorted[at] >> shift) + 1] = (abm_u32)at + 1;
    for (abm_i64 b = first + 1; b < end; b++)
        starts[b] = start = starts[b] > start ? starts[b] : start;
}

/* Arrays 0 to 3 are the positions and ids of those who look; the rest and the shape, the others'.
 */
ABM__PASS(abm__find_limits, 500) {
    ABM__NUMBER(0, int, nearest);
    abm__source others = {p->given.shape, {0}, {0}}, own = others;
    others.shape.limited = 0; /* the limits are what this finds */
    own.extra[ABM__X] = p->array[0], own.extra[ABM__Y] = p->array[1],
    own.extra[ABM__Z] = p->array[2];
    others.extra[ABM__X] = p->array[4], others.extra[ABM__Y] = p->array[5],
    others.extra[ABM__Z] = p->array[6];
    others.extra[ABM__IDS] = p->array[7], others.extra[ABM__ORDER] = p->array[8];
    others.extra[ABM__STARTS] = p->array[9], others.extra[ABM__KEYS] = p->array[10];
    abm__self self = {i, i, 0, 0, 0, abm__u64s(p->array[3])[i], 0, {0, 0},
                      abm__point_in(&own, i, others.shape.role, others.shape.dims)};
    abm__limit limit = {abm__infinity(), 0};
    float closest[ABM__NEAREST];
    int count = 0;
    for (abm_list list = abm_near(abm__view(&others, self)); abm__next_nearby(&list);) {
        if (!(list.d2 < limit.d2)) continue;
        int at = count < nearest ? count++ : count - 1;
        for (; at > 0 && closest[at - 1] > list.d2; at--) closest[at] = closest[at - 1];
        closest[at] = list.d2;
        if (count == nearest) limit.d2 = closest[count - 1];
    }
    while (count > 0 && closest[--count] == limit.d2) limit.ties++;
    ((ABM_GLOBAL abm__limit *)p->array[11])[i] = limit;
}

ABM__PASS(abm__apply_totals, 0.5) {
    ABM__ARRAY(1, abm_u32, totals);
    ABM__NUMBER(0, int, scalar);
    abm_u64 total = (abm_u64)totals[2 * i + 1] << 32 | totals[2 * i];
    if (!total) return;
    totals[2 * i] = totals[2 * i + 1] = 0;
    if (scalar == ABM_F32)
        abm__floats(p->array[0])[i] += (float)(abm_i64)total * (1 / 4294967296.0f);
    else if (scalar == ABM_F64)
        ((ABM_GLOBAL abm__real *)p->array[0])[i] +=
            (abm__real)(abm_i64)total / (abm__real)4294967296.0f;
    else
        abm__set_word(p->array[0], i, abm__width(scalar),
                      abm__word(p->array[0], i, abm__width(scalar)) + total);
}
)
// clang-format on

/* The cells fix the order of every sum, so they depend on the world and the radius alone. They are
 * narrow along x, where a row of them is searched as one run. Walkers' cells are their places. */
static void abm__shape_cells(abm__shape *shape, float radius) {
    float farthest = 0;
    shape->radius = shape->margin = shape->role == ABM__WALKER ? abm_floor(radius) : radius;
    for (int axis = 0; shape->role == ABM__FLOATER && axis < shape->dims; axis++) {
        float cells = shape->extent[axis] / radius * (axis ? 1.0f : 4.0f);
        shape->cells[axis] = (int)abm_clamp(cells, 1, (float)ABM__CELLS);
        shape->density[axis] = (float)shape->cells[axis] / shape->extent[axis];
        farthest = abm_max(farthest, abm_abs(shape->low[axis]) + shape->extent[axis]);
        shape->margin = radius + (radius + farthest) * 4.8e-7f;
    }
    shape->least = 0;
    shape->span =
        (abm_u64)shape->cells[0] * (abm_u64)shape->cells[1] * (abm_u64)shape->cells[2] - 1;
}

/* The least and the most of a block's coordinates along one axis. NaNs are left out. */
static inline void abm__bound(const void *column, const abm__block *block, float *least,
                              float *most) {
    const float *at = (const float *)column + block->first;
    float low[4], high[4];
    for (int k = 0; k < 4; k++) low[k] = abm__infinity(), high[k] = -abm__infinity();
    for (int j = 0; j < (block->count & ~3); j += 4)
        ABM__ROLLED for (int k = 0; k < 4; k++) low[k] = abm_min(low[k], at[j + k]),
                                                high[k] = abm_max(high[k], at[j + k]);
    *least = abm_min(abm_min(low[0], low[1]), abm_min(low[2], low[3]));
    *most = abm_max(abm_max(high[0], high[1]), abm_max(high[2], high[3]));
    for (int j = block->count & ~3; j < block->count; j++)
        *least = abm_min(*least, at[j]), *most = abm_max(*most, at[j]);
}

/* Where the row of cells ends that holds the agent at `rank` in cell order. */
static inline abm_i64 abm__end_of_row(const abm__source *own, abm_i64 rank) {
    const abm__shape *shape = &own->shape;
    abm__point at = abm__point_in(own, rank, shape->role, shape->dims);
    abm_i64 row = 0;
    for (int axis = shape->dims - 1; axis > 0; axis--) {
        int cell = abm__cell(shape, axis, axis == 1 ? at.fy : at.fz);
        row = row * shape->cells[axis] + abm_imax(abm_imin(cell, shape->cells[axis] - 1), 0);
    }
    return abm__most(abm__rank_of(own, (abm_u64)((row + 1) * shape->cells[0])), rank + 1);
}

/* Fills a block from a row of cells, up to `stop` or a wide gap, and finds the cells to search. */
static inline void abm__fill_block(abm__block *block, const abm__job *job, abm_i64 stop) {
    const abm__source *own = job->own;
    const abm__shape *theirs = &job->other->shape;
    int role = own->shape.role, dims = own->shape.dims;
    abm__point least = abm__point_in(own, block->first, role, dims), most = least;
    float edge = least.fx + 32 * (theirs->margin + 1 / theirs->density[0]);
    for (block->count = (int)abm__least(ABM__LANES, stop - block->first);; block->count--) {
        most.fx = abm__coordinate(own->extra[ABM__X], role, block->first + block->count - 1);
        if (most.fx <= edge || block->count == 1) break;
    }
    if (role == ABM__FLOATER) { /* walkers are in order along x, and alike along the rest */
        abm__bound(own->extra[ABM__X], block, &least.fx, &most.fx);
        if (dims > 1) abm__bound(own->extra[ABM__Y], block, &least.fy, &most.fy);
        if (dims > 2) abm__bound(own->extra[ABM__Z], block, &least.fz, &most.fz);
    }
    block->box = abm__box_of(theirs, least, most);
}

static inline void abm__fill_sight(abm__block *block, const abm__shape *theirs) {
    float sight = abm__sight(theirs, theirs->role), *all = block->sight[ABM__LANES];
    for (int lane = 0; lane < ABM__LANES; lane++) all[lane] = lane < block->count ? sight : -1;
    ABM__ROLLED for (int k = 0; k < ABM__LANES; k++)
        memcpy(block->sight[k], all, sizeof block->sight[k]),
        block->sight[k][k] = -1;
}

/* Offering and sifting give the same bits, so the clock chooses. They take turns on some blocks,
 * and the one that wins more of these heats is used, which a noisy machine does not upset. */
typedef struct abm__race {
    int blocks_left, lead;
    double offering; /* seconds an agent */
} abm__race;

static inline void abm__run_heat(abm__race *race, const abm__launch *launch, abm__block *block) {
    int sifts = block->sifts;
    double start = abm_seconds();
    block->sifts = race->blocks_left-- % 2;
    launch->loop(&launch->job, block);
    double took = (abm_seconds() - start) / block->count;
    if (block->sifts) race->lead += took < race->offering ? 1 : -1;
    launch->plan->record->sifting_won = race->lead > 0;
    race->offering = took, block->sifts = sifts;
}

ABM__FLAT static void abm__run_blocks(const void *context, abm_i64 first, abm_i64 end) {
    const abm__launch *launch = (const abm__launch *)context;
    const abm__record *record = launch->plan->record;
    const abm__job *job = &launch->job;
    const abm_i64 middle = job->own->shape.count / 2;
    const int limited = job->other->shape.limited;
    const int own_kind = job->own->extra[ABM__IDS] == job->other->extra[ABM__IDS];
    const int races = !limited && record->step % 32 == 0 && first <= middle && middle < end;
    abm__race race = {races ? 32 : 0, 0, 0};
    abm__block block;
    block.frame = abm__frame_for(launch->plan->table->sim, record->key, record->step);
    block.sifts = record->sifts | limited, block.count = 0;
    for (block.first = (int)first; block.first < end;) {
        abm_i64 stop = abm__least(abm__end_of_row(job->own, block.first), end);
        for (; block.first < stop; block.first += block.count) {
            int lanes = block.count;
            abm__fill_block(&block, job, stop);
            if (block.count != lanes) abm__fill_sight(&block, &job->other->shape);
            block.self = own_kind ? block.first : -ABM__LANES;
            if (race.blocks_left) abm__run_heat(&race, launch, &block);
            else launch->loop(job, &block);
        }
    }
}
ABM__COLD

static int abm__index_is_fresh(const abm_table *table, int k, float radius) {
    const abm__index *index = &table->indices[k];
    abm_u32 fields = k == ABM__FIELDS ? abm__position_fields(table) : 1u << k;
    for (int f = 0; f < table->fields; f++)
        if (abm__has_bit(fields, f) && table->slabs->front[f]->written > index->built) return 0;
    return index->built && (k < ABM__FIELDS || index->shape.radius == radius);
}

/* Indexes by field `k`, or by cell. If keys far outnumber members, several share a bucket, in which
 * a rule searches; so memory follows the members and not the world. */
static abm_status abm__build_index(abm_table *table, int k, float radius,
                                   const abm__index **built) {
    abm__index *index = &table->indices[k];
    abm__device *device = table->slabs->device;
    abm__shape *shape = &index->shape;
    abm_i64 most = 4 * table->capacity + 65536;
    *built = index;
    if (abm__index_is_fresh(table, k, table->role == ABM__WALKER ? abm_floor(radius) : radius))
        return ABM_OK;
    index->built = 0, *shape = table->slabs->shape;
    if (k < ABM__FIELDS) ABM__TRY(abm__find_range(table, k, shape));
    else abm__shape_cells(shape, radius);
    if (shape->span >= (abm_u64)most)
        shape->shift =
            abm_imax(abm__bit_length(shape->span) - abm__bit_length((abm_u64)table->capacity), 0);
    abm_i64 buckets = (abm_i64)(shape->span >> shape->shift) + 3, is_long = shape->span >> 32 != 0;
    abm_i64 chunk = device->driver.is_wide ? 1 : 4096;
    ABM__TRY(abm__need(device, &index->order, 4 * table->capacity));
    ABM__TRY(abm__need(device, &index->starts, 4 * (table->is_reserved ? most + 3 : buckets)));
    if (shape->shift || table->is_reserved)
        ABM__TRY(abm__need(device, &index->keys, 8 * table->capacity));
    ABM__TRY(abm__sort_slots(table, k, shape, index->order, shape->shift ? index->keys : NULL));
    ABM__RUN(device, abm__list_starts, 0, abm__parts(buckets, chunk), NULL,
             (is_long ? index->keys : device->scratch.items, index->starts),
             (table->count, shape->shift + (is_long ? 0 : 32), buckets, chunk));
    index->built = table->sim->clock;
    return ABM_OK;
}

static abm_status abm__check_worlds(const abm__plan *plan, const abm_table *others) {
    const abm_table *table = plan->table;
    const abm__shape *own = &table->slabs->shape, *theirs = &others->slabs->shape;
    abm_sim *sim = table->sim;
    int on_places = table->role == ABM__PLACE || table->role == ABM__WALKER;
    ABM__REQUIRE(sim,
                 own->dims && own->dims == theirs->dims && !own->packed &&
                     others->role == (on_places ? ABM__WALKER : ABM__FLOATER) &&
                     !memcmp(own->size, theirs->size, sizeof own->size),
                 "rule %s looks for neighbours of \"%s\" in \"%s\": "
                 "they must be on grids of one size, or both "
                 "in continuous space with the same axes",
                 plan->rule->name, table->name, others->name);
    ABM__REQUIRE(sim, plan->call->radius > 0 || (on_places && plan->call->radius == 0),
                 "rule %s needs abm_call.radius, above 0", plan->rule->name);
    ABM__REQUIRE(sim,
                 plan->call->radius == 0 ||
                     abm_imax(own->size[0], abm_imax(own->size[1], own->size[2])) <= 1 << 24,
                 "a search by radius needs a grid of at most 2^24 places an axis");
    ABM__REQUIRE(sim, !plan->call->nearest || table->role != ABM__PLACE,
                 "abm_call.nearest is for agent rules");
    return ABM_OK;
}

/* Readies the cell list of the agents that clause `c` looks among, and each looker's k nearest. */
static abm_status abm__prepare_search(const abm__plan *plan, int c, abm__target *target) {
    abm_table *table = plan->table, *others = target->table;
    abm__device *device = table->slabs->device;
    ABM__TRY(abm__check_worlds(plan, others));
    ABM__TRY(abm__build_index(others, ABM__FIELDS, plan->call->radius, &target->index));
    if (!plan->call->nearest) return ABM_OK;
    const abm__index *index = target->index;
    abm__shape shape = index->shape;
    ABM__TRY(abm__need(device, &plan->record->limits[c], 8 * table->capacity));
    target->buffer = plan->record->limits[c];
    ABM__RUN(device, abm__find_limits, 0, table->count, &shape,
             (ABM__POSITION(table), ABM__HIDDEN_COLUMN(table, ABM__IDS), ABM__POSITION(others),
              ABM__HIDDEN_COLUMN(others, ABM__IDS), index->order, index->starts, index->keys,
              target->buffer),
             (plan->call->nearest));
    return ABM_OK;
}

/* Copies a kind into its second buffers in cell order, so that neighbours lie together. */
static abm_status abm__bind_gathered(abm__source *source, abm_table *kind,
                                     const abm__target *target, int gather) {
    ABM__TRY(abm__need_backs(kind, abm__all_fields(kind)));
    abm__bind_table(source, kind, 0);
    abm__bind_index(source, target->index, target->buffer);
    for (int k = 0; k < kind->fields; k++) {
        if (gather) ABM__TRY(abm__gather_back(kind, k, target->index->order, kind->count));
        source->column[k] = kind->slabs->back[k]->handle;
    }
    for (int axis = 0; axis < source->shape.dims; axis++)
        source->extra[ABM__X + axis] = source->column[kind->position[axis]];
    return ABM_OK;
}

/* A rule hands its params on to its pair and birth rules. */
static abm_status abm__check_params(const abm__plan *plan, const abm_rule *helper) {
    const abm__clause *mine = abm__clause_of(plan->rule, ABM__PARAMS),
                      *its = abm__clause_of(helper, ABM__PARAMS);
    ABM__REQUIRE(plan->table->sim, !mine || !its || !strcmp(mine->field, its->field),
                 "rules %s and %s must have the same ABM_PARAMS", plan->rule->name, helper->name);
    return ABM_OK;
}

/* The sums of clause `c` go in a table of their own, by the agents' slots. */
static abm_status abm__need_sums(const abm__plan *plan, int c) {
    abm_table **sums = &plan->record->sums[c], *made = NULL;
    const abm__clause *clause = &plan->rule->clauses[c];
    ABM__REQUIRE(plan->table->sim, abm__same_type(clause->type, clause->rule->sum),
                 "the pair rule %s sums into a %s, not a %s", clause->rule->name,
                 clause->rule->sum->name, clause->type->name);
    if (!*sums || !abm__same_type((*sums)->type, clause->type)) {
        abm_status status = abm__new_table(plan->table->sim, &made, clause->type, ABM__ROW, NULL,
                                           plan->table->scheme);
        abm__free_table(status ? made : *sums);
        ABM__TRY(status);
        *sums = made;
    }
    return abm__reserve(*sums, plan->table->capacity);
}

static abm_status abm__sum_pairs(abm__plan *plan, int c) {
    abm_table *kind = plan->table;
    const abm_rule *rule = plan->rule->clauses[c].rule;
    abm__target others = {NULL, NULL, NULL, 0, 0}, own = others;
    abm__plan pairs;
    abm__launch launch;
    ABM__TRY(abm__check_params(plan, rule));
    ABM__TRY(abm__make_plain_plan(&pairs, kind, rule, plan->call, ABM__PLAIN_CLAUSES));
    ABM__TRY(abm__find_table(&pairs, "", rule->other, &others.table));
    ABM__TRY(abm__ready(others.table));
    ABM__TRY(abm__need_sums(plan, c));
    ABM__TRY(abm__prepare_search(plan, c, &others));
    ABM__TRY(abm__build_index(kind, ABM__FIELDS, plan->call->radius, &own.index));
    abm__bind(&launch, &pairs, 0);
    abm__bind_table(&launch.sources[ABM__OUT], plan->targets[c].table = plan->record->sums[c], 0);
    ABM__TRY(abm__bind_gathered(&launch.sources[ABM__OWN], kind, &own, 1));
    ABM__TRY(abm__bind_gathered(&launch.sources[ABM__OTHER], others.table, &others,
                                others.table != kind));
    pairs.record->step = plan->record->step;
    pairs.record->sifts = pairs.record->sifting_won;
    ABM__TRY(abm__run_list(&launch, 0, kind->count, abm__run_blocks));
    return abm__collect_fault(&pairs);
}

/* == [10] neighbours: calls ==================================================================== */

static abm_status abm__prepare_grid(const abm__plan *plan, const abm__clause *clause,
                                    abm_table *grid) {
    const abm_table *table = plan->table;
    abm_sim *sim = table->sim;
    const abm__shape *own = &table->slabs->shape, *theirs = &grid->slabs->shape;
    if (table->role != ABM__PLACE || clause->kind != ABM__GRID)
        ABM__TRY(abm__check_walkable(sim, grid));
    if (clause->kind == ABM__GRID)
        ABM__REQUIRE(sim,
                     grid->role == ABM__PLACE && own->dims &&
                         (table->role != ABM__PLACE ||
                          (own->packed == theirs->packed && own->dims == theirs->dims &&
                           !memcmp(own->size, theirs->size, sizeof own->size))),
                     "rule %s: ABM_GRID(%s) needs agents with a position, "
                     "or a grid of the same size and kind as \"%s\"",
                     plan->rule->name, clause->name, table->name);
    return table->role == ABM__PLACE ? abm_exchange_boundary(grid) : ABM_OK;
}

static abm_status abm__prepare_claims(const abm__plan *plan, const abm__target *target) {
    abm_table *kind = plan->table;
    const abm__requests *requests = &kind->requests;
    ABM__REQUIRE(kind->sim,
                 kind->columns[target->into].scalar ==
                         target->table->columns[target->field].scalar &&
                     !abm__has_bit(abm__position_fields(kind), target->into),
                 "rule %s: the two fields of ABM_CLAIMS must have one type, and be no position",
                 plan->rule->name);
    for (const abm__target *other = plan->targets; other < target; other++)
        ABM__REQUIRE(kind->sim, plan->rule->clauses[other - plan->targets].kind != ABM__CLAIMS,
                     "rule %s can have only one ABM_CLAIMS", plan->rule->name);
    ABM__REQUIRE(kind->sim,
                 !requests->claimed ||
                     (requests->claimed == target->table && requests->field == target->field &&
                      requests->into == target->into),
                 "\"%s\" has claims of another sort waiting: call abm_manage_all before rule %s",
                 kind->name, plan->rule->name);
    return abm__need_hidden(kind, ABM__CLAIMED);
}

static abm_status abm__prepare_spawns(const abm__plan *plan, const abm_rule *birth) {
    abm_table *kind = plan->table;
    const abm__clause *params = abm__clause_of(birth, ABM__PARAMS);
    abm__plan trial;
    ABM__REQUIRE(kind->sim,
                 abm__clause_of(plan->rule, ABM__SPAWNS)->rule == birth &&
                     (!kind->requests.birth || !strcmp(kind->requests.birth->name, birth->name)),
                 "\"%s\" has children of another birth rule waiting: call abm_manage_all before %s",
                 kind->name, birth->name);
    ABM__TRY(abm__check_params(plan, birth));
    ABM__TRY(abm__plan_birth(&trial, kind, birth, plan->call));
    if (params && params->size > kind->birth_params_size) {
        void *larger = abm__allocate(kind->sim, params->size);
        if (!larger) return ABM_NO_MEMORY;
        abm__release(kind->sim, kind->birth_params);
        kind->birth_params = larger, kind->birth_params_size = params->size;
    }
    return abm__need_hidden(kind, ABM__LITTER);
}

/* Brings up to date all that a clause shows, and gets all the memory that it needs. */
static abm_status abm__prepare_clause(abm__plan *plan, int c) {
    const abm__clause *clause = &plan->rule->clauses[c];
    abm__target *target = &plan->targets[c];
    abm_table *other = target->table;
    if (clause->kind == ABM__SUMS) return abm__sum_pairs(plan, c);
    if (clause->kind == ABM__SPAWNS) return abm__prepare_spawns(plan, clause->rule);
    if (!abm__is_view(clause->kind)) return ABM_OK;
    ABM__TRY(abm__ready(other));
    if (other->role == ABM__PLACE || clause->kind == ABM__GRID)
        ABM__TRY(abm__prepare_grid(plan, clause, other));
    if (clause->kind == ABM__NEAR) return abm__prepare_search(plan, c, target);
    if (clause->kind == ABM__GROUP) {
        ABM__REQUIRE(other->sim, other->role != ABM__PLACE && target->field < ABM__FIELDS,
                     "rule %s: ABM_GROUP is for a field of agents or rows", plan->rule->name);
        return abm__build_index(other, target->field, 0, &target->index);
    }
    if (clause->kind != ABM__ADDS && clause->kind != ABM__CLAIMS) return ABM_OK;
    ABM__REQUIRE(other->sim,
                 target->field < ABM__FIELDS && target->into < ABM__FIELDS &&
                     !abm__has_bit(abm__position_fields(other), target->field),
                 "rule %s cannot add to or claim an id or a position", plan->rule->name);
    if (clause->kind == ABM__CLAIMS) return abm__prepare_claims(plan, target);
    ABM__TRY(abm__need_zeros(other->slabs->device, &other->totals[target->field],
                             8 * other->slabs->shape.stride, ABM_AUTO_SCHEME));
    target->buffer = other->totals[target->field];
    return ABM_OK;
}

/* Applies a clause's additions, or notes what it may have asked of abm_manage_all. */
static abm_status abm__finish_clause(const abm__plan *plan, int c) {
    const abm__clause *clause = &plan->rule->clauses[c];
    const abm__target *target = &plan->targets[c];
    abm__requests *requests = &plan->table->requests;
    abm_table *other = target->table;
    requests->kinds |= clause->kind == ABM__DIES    ? ABM__DIE
                       : clause->kind == ABM__JUMPS ? ABM__JUMP
                                                    : 0;
    if (clause->kind == ABM__OUTPUT) abm__touch(target->buffer);
    if (clause->kind == ABM__CLAIMS) {
        requests->kinds |= ABM__CLAIM, requests->claimed = other;
        requests->field = target->field, requests->into = target->into;
    }
    if (clause->kind == ABM__SPAWNS) {
        const abm__clause *params = abm__clause_of(clause->rule, ABM__PARAMS);
        requests->kinds |= ABM__SPAWN, requests->birth = clause->rule,
                                       requests->birth_call = *plan->call;
        if (params)
            requests->birth_call.params =
                memcpy(plan->table->birth_params, plan->call->params, params->size);
    }
    if (clause->kind != ABM__ADDS) return ABM_OK;
    abm__changed(other, 1u << target->field);
    ABM__RUN(other->slabs->device, abm__apply_totals, 0,
             other->role == ABM__PLACE ? other->slabs->shape.stride : other->count, NULL,
             (other->slabs->front[target->field], target->buffer),
             (other->columns[target->field].scalar));
    return ABM_OK;
}

/* A walker's new coordinates are only a request, so the rule writes them to scratch. */
static abm_status abm__step_walkers(abm__launch *launch, abm_u32 moves) {
    abm_table *kind = launch->plan->table;
    abm__device *device = launch->device;
    abm_buffer **spare[3] = {&device->scratch.items, &device->scratch.spare, &device->scratch.list};
    abm_buffer *wanted[3] = {ABM__POSITION(kind)};
    ABM__TRY(abm__need_hidden(kind, ABM__GOAL));
    for (int axis = 0; axis < kind->slabs->shape.dims; axis++) {
        if (!abm__has_bit(moves, kind->position[axis])) continue;
        ABM__TRY(abm__need(device, spare[axis], 4 * kind->capacity));
        wanted[axis] = *spare[axis];
        launch->sources[ABM__OUT].column[kind->position[axis]] = wanted[axis]->handle;
    }
    ABM__TRY(abm__run_list(launch, 0, kind->count, abm__run_slots));
    kind->requests.kinds |= ABM__MOVE;
    ABM__RUN(device, abm__note_moves, 0, kind->count, &kind->slabs->shape,
             (wanted[0], wanted[1], wanted[2], ABM__POSITION(kind),
              ABM__HIDDEN_COLUMN(kind, ABM__FLAGS), ABM__HIDDEN_COLUMN(kind, ABM__GOAL)),
             (0));
    if (launch->plan->rule->checked)
        ABM__RUN(
            device, abm__report_strays, 0, kind->count, &kind->slabs->shape,
            (wanted[0], wanted[1], wanted[2], ABM__HIDDEN_COLUMN(kind, ABM__IDS), device->fault),
            (0));
    return ABM_OK;
}

static abm_status abm__step_list(const abm__plan *plan) {
    abm_table *table = plan->table;
    abm_u32 moves = plan->writes & abm__position_fields(table), asked = table->grid ? moves : 0;
    abm__launch launch;
    abm__bind(&launch, plan, 0);
    ABM__TRY(asked ? abm__step_walkers(&launch, asked)
                   : abm__run_list(&launch, 0, table->count, abm__run_slots));
    abm__exchange_buffers(table, plan->flips);
    abm__changed(table, plan->writes & ~asked);
    return moves ? abm__confine_agents(table, 0, table->count, plan->rule->checked) : ABM_OK;
}

static int abm__allowed_clauses(const abm_table *table) {
    int shared = 1 << ABM__PARAMS | 1 << ABM__INPUT | 1 << ABM__WRITES | 1 << ABM__GRID;
    int whole =
        1 << ABM__OUTPUT | 1 << ABM__TABLE | 1 << ABM__NEAR | 1 << ABM__GROUP | 1 << ABM__ADDS;
    int agents = 1 << ABM__CLAIMS | 1 << ABM__SUMS | 1 << ABM__DIES | 1 << ABM__SPAWNS;
    if (table->role == ABM__PLACE)
        return shared | 1 << ABM__HISTORY | 1 << ABM__ALONE | (table->is_split ? 0 : whole);
    return shared | whole | (abm__is_agents(table) ? agents : 0) |
           (table->grid ? 1 << ABM__JUMPS : 0);
}

/* Builds all that a call will launch, so that no build can fail after the rule has run. */
static abm_status abm__build_for_call(abm__device *device, const abm__plan *plan) {
    const abm__shape *shape = &plan->table->slabs->shape;
    int ends_in_a_pass = abm__is_agents(plan->table) || plan->kinds >> ABM__ADDS & 1 ||
                         shape->packed || shape->edge[0] || shape->edge[1] || shape->edge[2];
    abm__kernel *kernel = NULL;
    ABM__TRY(abm__rule_kernel(device, plan, &kernel));
    if (!device->queue || !ends_in_a_pass || abm__pass_program(device)) return ABM_OK;
    return abm__failure(device->sim);
}

/* A rule runs in place unless another member could see what it writes. */
static abm_status abm__plan_call(abm__plan *plan, abm_table *table, const abm_rule *rule,
                                 const abm_call *call) {
    static const char *const kinds[] = {"a row", "a place", "an agent", "a pair"};
    abm_sim *sim = table->sim;
    ABM__TRY(abm__ready(table));
    ABM__REQUIRE(sim, rule, "abm_call_all needs a rule");
    ABM__REQUIRE(sim, rule->kind == abm_imin(table->role, ABM__AGENT_RULE),
                 "%s is %s rule, and \"%s\" holds %ss%s", rule->name, kinds[rule->kind],
                 table->name, abm__noun(table),
                 rule->sum ? ": name it in the ABM_SUMS of an agent rule" : "");
    ABM__REQUIRE(sim, call->steps >= 0, "abm_call.steps is negative");
    ABM__REQUIRE(sim, call->nearest >= 0 && call->nearest <= ABM__NEAREST,
                 "abm_call.nearest must be from 0 to 64");
    ABM__TRY(abm__make_plan(plan, table, rule, call, abm__allowed_clauses(table)));
    ABM__TRY(abm__start_history(table, plan->history));
    int is_seen =
        plan->sees_itself || (table->role == ABM__PLACE && !(plan->kinds >> ABM__ALONE & 1));
    plan->flips = plan->writes &
                  (is_seen ? ~(table->grid ? abm__position_fields(table) : 0) : table->history);
    for (int d = 0; d < table->slab_count; d++)
        ABM__TRY(abm__build_for_call(table->slabs[d].device, plan));
    return abm__need_backs(table, plan->flips);
}

ABM_API abm_status abm_call_all(abm_table *table, const abm_rule *rule, const abm_call *call) {
    static const abm_call defaults = {NULL, 0, 0, 0, {NULL}};
    abm__plan plan;
    if (!table) return ABM_INVALID;
    call = call ? call : &defaults;
    abm_status planned = abm__plan_call(&plan, table, rule, call);
    if (abm__agree(table->sim, planned) || planned) return abm__failure(table->sim);
    int fuses = table->role == ABM__PLACE && !plan.sees_itself && !rule->checked &&
                !(plan.kinds >> ABM__ADDS & 1);
    for (abm_i64 left = abm__most(call->steps, 1), steps; left; left -= steps) {
        steps = fuses ? left : 1;
        for (int c = 0; c < plan.clauses; c++) ABM__TRY(abm__prepare_clause(&plan, c));
        ABM__TRY(table->role == ABM__PLACE ? abm__run_round(&plan, &steps) : abm__step_list(&plan));
        for (int c = 0; c < plan.clauses; c++) ABM__TRY(abm__finish_clause(&plan, c));
        if (rule->checked) ABM__TRY(abm__agree(table->sim, abm__collect_fault(&plan)));
    }
    return ABM_OK;
}

static void abm__print_passes(abm__text *out) {
    abm__print(out, "%s\n%s\n%s\n%s\n", abm__passes_text, abm__scans_text, abm__surveys_text,
               abm__sorts_text);
    abm__print(out, "%s\n%s\n%s\n%s\n", abm__halos_text, abm__positions_text, abm__contests_text,
               abm__neighbours_text);
}

/* == [11] checkpoints ========================================================================== */
/* Format version 1. Numbers are little-endian, and floats are IEEE 754. A name is a u8 length and
 * so many bytes. A type is a u8, the value of its abm_scalar. A check is a u32, zlib's CRC-32 of
 * all that comes before it in the file.
 *
 *   file    the bytes 89 41 42 4d 0d 0a 1a 0a; u32 version; u32 n, and n values; check;
 *           u64 seed; u64 next id; u64 calls of abm_manage_all; u32 n, and n tables; check
 *   value   name; type; u64 n, and n numbers
 *   table   name; u8 0 rows, 1 places, 2 agents on places, 3 other agents; u8 whether it holds
 *           bits; three u32, the size of its grid; u64 members; u32 a bit for each field with a
 *           history; u8 whether children follow; u8 n, and n fields; u32 n, and n rules; columns
 *   field   name; type; u32 elements
 *   rule    name; u64 the times it has run
 *   columns each field, followed by its past if it has a history; then for agents u64 ids, u8
 *           outcomes (32 moved, 64 won) and perhaps u32 children. A column is as abm_read gives
 *           it, except that bits go eight to a byte, the first in the lowest. */

enum { ABM__FORMAT = 1, ABM__CHUNK = 1 << 19, ABM__SAVED_RULES = 4096 };
enum { ABM__SAVING, ABM__CHECKING, ABM__LOADING };

/* One walk over the format saves, checks and loads. The first fault stops it. */
typedef struct abm__file {
    abm_sim *sim;
    FILE *stream; /* NULL on a rank that does not write */
    int mode;
    abm_status status; /* a failure that has been reported, */
    char fault[512];   /* or one of the file's that has not */
    abm_u32 crc, table[256];
    abm_u64 next_id, last_id;
    abm_u64 chunk[ABM__CHUNK / 8];
} abm__file;

static int abm__is_sound(const abm__file *file) { return !file->status && !file->fault[0]; }

ABM__PRINTF(3) static void abm__expect(abm__file *file, int holds, const char *format, ...) {
    va_list values;
    if (holds || !abm__is_sound(file)) return;
    va_start(values, format);
    vsnprintf(file->fault, sizeof file->fault, format, values);
    va_end(values);
    for (char *c = file->fault; *c; c++) /* the file's names must not steer a terminal */
        if ((abm_u8)*c < ' ' || *c == 127) *c = '?';
}

static void abm__add_to_check(abm__file *file, const void *data, size_t size) {
    abm_u32 crc = file->crc;
    for (size_t n = 0; n < size; n++)
        crc = file->table[(crc ^ ((const abm_u8 *)data)[n]) & 255] ^ crc >> 8;
    file->crc = crc;
}

static void abm__pass_bytes(abm__file *file, void *data, size_t size) {
    if (file->mode == ABM__SAVING) {
        if (!file->stream || file->fault[0]) return;
        if (fwrite(data, 1, size, file->stream) < size) abm__expect(file, 0, "%s", strerror(errno));
    } else {
        size_t got = abm__is_sound(file) ? fread(data, 1, size, file->stream) : 0;
        memset((char *)data + got, 0, size - got);
        abm__expect(file, got == size, "is cut short");
        size = got;
    }
    abm__add_to_check(file, data, size);
}

/* Between the host's byte order and the file's, either way. */
static void abm__reorder_bytes(void *data, abm_i64 count, int width) {
    const abm_u16 one = 1;
    for (abm_u8 *number = (abm_u8 *)data; !*(const abm_u8 *)&one && count--; number += width)
        for (int a = 0, b = width - 1; a < b; a++, b--) {
            abm_u8 byte = number[a];
            number[a] = number[b], number[b] = byte;
        }
}

static void abm__pass_numbers(abm__file *file, void *data, abm_i64 count, int width) {
    if (file->mode == ABM__SAVING) abm__reorder_bytes(data, count, width);
    abm__pass_bytes(file, data, (size_t)(count * width));
    if (file->mode != ABM__SAVING) abm__reorder_bytes(data, count, width);
}

/* Gives the number that is in the file: when saving, the one given. */
static abm_u64 abm__pass_number(abm__file *file, abm_u64 number, int width) {
    abm_u8 bytes[8];
    for (int n = 0; n < width; n++) bytes[n] = (abm_u8)(number >> 8 * n);
    abm__pass_bytes(file, bytes, (size_t)width);
    for (number = 0; width--;) number = number << 8 | bytes[width];
    return number;
}

/* `found` has room for ABM__NAME bytes. */
static void abm__pass_name(abm__file *file, const char *name, char *found) {
    size_t length = (size_t)abm__pass_number(file, strlen(name), 1);
    abm__expect(file, length < ABM__NAME, "has a name that is too long");
    snprintf(found, ABM__NAME, "%s", name);
    abm__pass_bytes(file, found, length %= ABM__NAME);
    found[length] = 0;
}

static void abm__pass_check(abm__file *file) {
    abm_u32 check = ~file->crc;
    abm__expect(file, abm__pass_number(file, check, 4) == check,
                "is damaged: its checksum is wrong");
}

static void abm__pass_value(abm__file *file, const abm_value *given, abm_value *wanted, int count) {
    char name[ABM__NAME];
    abm__pass_name(file, given ? given->name : "", name);
    abm_u64 scalar = abm__pass_number(file, given ? (abm_u64)given->scalar : 0, 1);
    abm_u64 total = abm__pass_number(file, given ? (abm_u64)given->count : 0, 8);
    abm__expect(file, scalar <= ABM_F64 && total >> 56 == 0,
                "is damaged: a value has no valid type or size");
    abm_value *value = NULL;
    while (count-- > 0)
        if (!strcmp(wanted[count].name, name)) value = &wanted[count];
    if (value && value->data && file->mode == ABM__CHECKING)
        abm__expect(file, value->scalar == scalar && total <= (abm_u64)value->count,
                    "has \"%s\" with another type, or with more numbers than there is room for",
                    name);
    int width = abm__width((int)(scalar % 10)), keeps = value && file->mode == ABM__LOADING;
    for (abm_i64 at = 0, part; at < (abm_i64)total && abm__is_sound(file); at += part) {
        part = abm__least((abm_i64)total - at, ABM__CHUNK / 8);
        if (given)
            memcpy(file->chunk, (const char *)given->data + at * width, (size_t)(part * width));
        abm__pass_numbers(file, file->chunk, part, width);
        if (keeps && value->data && at + part <= -2 - value->count)
            memcpy((char *)value->data + at * width, file->chunk, (size_t)(part * width));
    }
    if (keeps) value->count = (abm_i64)total;
}

/* While loading, a wanted value that has not come yet holds its room as -2 - room. */
static void abm__pass_head(abm__file *file, const abm_value *given, abm_value *wanted, int count) {
    const abm_u64 magic = 0x0a1a0a0d4d424189u;
    if (abm__pass_number(file, magic, 8) != magic)
        snprintf(file->fault, sizeof file->fault, "is not a checkpoint");
    abm_u64 version = abm__pass_number(file, ABM__FORMAT, 4);
    abm__expect(file, version == ABM__FORMAT,
                "has format version %u, and abm.h " ABM_VERSION " reads version 1",
                (unsigned)version);
    abm_u64 values = abm__pass_number(file, given ? (abm_u64)count : 0, 4);
    for (abm_u64 n = 0; n < values && abm__is_sound(file); n++)
        abm__pass_value(file, given ? given + n : NULL, wanted, wanted ? count : 0);
    abm__pass_check(file);
}

/* What would take a pass out of bounds is refused, even under a good checksum. */
static void abm__check_agents(abm__file *file, const abm_table *kind, int k, abm_i64 first,
                              abm_i64 count) {
    int sound = 1;
    for (abm_i64 n = 0; n < count; n++) {
        abm_u64 word = abm__word(file->chunk, n, kind->columns[k].width);
        if (k == ABM__HIDDEN + (int)ABM__FLAGS)
            sound &= !(word & ~(abm_u64)(ABM__MOVED | ABM__WON));
        if (k == ABM__HIDDEN + (int)ABM__IDS)
            sound &= word < file->next_id && (first + n == 0 || word > file->last_id),
                file->last_id = word;
        for (int axis = 0; kind->grid && axis < kind->slabs->shape.dims; axis++)
            sound &= k != kind->position[axis] || word < (abm_u64)kind->slabs->shape.size[axis];
    }
    abm__expect(file, sound, "is damaged: \"%s\" has an impossible %s", kind->name,
                kind->columns[k].name ? kind->columns[k].name : "number");
}

static void abm__pass_bits(abm__file *file, abm_i64 count) {
    abm_u8 *bytes = (abm_u8 *)file->chunk;
    for (abm_i64 n = 0; file->mode == ABM__SAVING && n < count; n++)
        bytes[n / 8] = (abm_u8)((n % 8 ? bytes[n / 8] : 0) | bytes[n] << n % 8);
    abm__pass_bytes(file, bytes, (size_t)abm__parts(count, 8));
    while (file->mode == ABM__LOADING && count--) bytes[count] = bytes[count / 8] >> count % 8 & 1;
}

/* A save goes on after a fault, since the other ranks share in every read. */
static int abm__goes_on(const abm__file *file) {
    return !file->status && (!file->fault[0] || file->mode == ABM__SAVING);
}

static void abm__pass_column(abm__file *file, abm_table *table, int k, abm_i64 members, int how) {
    const abm__column *column = &table->columns[k];
    if (!abm__goes_on(file)) return; /* the column may not exist */
    abm_i64 most = ABM__CHUNK / abm__host_size(table, k) / 8 * 8;
    for (abm_i64 at = 0; at < members && abm__goes_on(file); at += most) {
        abm_i64 count = abm__least(members - at, most);
        if (file->mode == ABM__SAVING)
            file->status = abm__read_column(table, k, at, count, file->chunk, how);
        if (table->slabs->shape.packed) abm__pass_bits(file, count * column->length);
        else abm__pass_numbers(file, file->chunk, count * column->length, column->width);
        if (file->mode != ABM__SAVING && abm__is_agents(table))
            abm__check_agents(file, table, k, at, count);
        if (file->mode == ABM__LOADING && abm__is_sound(file))
            file->status =
                abm__transfer_column(table, k, at, count, file->chunk, how | ABM__WRITING);
    }
}

static void abm__pass_fields(abm__file *file, const abm_table *table) {
    char name[ABM__NAME];
    abm_u64 fields = abm__pass_number(file, (abm_u64)table->fields, 1);
    abm__expect(file, fields == (abm_u64)table->fields,
                "has %d fields in \"%s\", and the model has %d", (int)fields, table->name,
                table->fields);
    for (const abm__column *column = table->columns; column < table->columns + table->fields;
         column++) {
        abm__pass_name(file, column->name, name);
        abm_u64 scalar = abm__pass_number(file, (abm_u64)column->scalar, 1),
                length = abm__pass_number(file, (abm_u64)column->length, 4);
        abm__expect(file, !strcmp(name, column->name), "has the field %s where \"%s\" has %s", name,
                    table->name, column->name);
        abm__expect(file, scalar == (abm_u64)column->scalar && length == (abm_u64)column->length,
                    "has another type for the field %s of \"%s\"", name, table->name);
    }
}

static void abm__pass_rules(abm__file *file, abm_table *table) {
    abm_u64 count = 0;
    for (abm__record *record = table->records; record; record = record->next) {
        count += record->step > 0;
        if (file->mode == ABM__LOADING) record->step = 0;
    }
    count = abm__pass_number(file, count, 4);
    abm__expect(file, count <= ABM__SAVED_RULES, "has more than 4,096 rules for \"%s\"",
                table->name);
    for (abm__record *next = table->records, *record = NULL; count && abm__is_sound(file);
         count--) {
        char name[ABM__NAME];
        if (file->mode == ABM__SAVING) {
            for (record = next; !record->step;) record = record->next;
            next = record->next;
        }
        abm__pass_name(file, record ? record->name : "", name);
        abm_u64 step = abm__pass_number(file, record ? record->step : 0, 8);
        if (file->mode != ABM__SAVING && abm__is_sound(file))
            file->status = abm__find_record(table, name, &record);
        if (file->mode == ABM__LOADING && abm__is_sound(file)) record->step = step;
    }
}

/* Gives the members. */
static abm_i64 abm__pass_outline(abm__file *file, const abm_table *table) {
    const abm__shape *shape = &table->slabs->shape;
    char name[ABM__NAME];
    abm__pass_name(file, table->name, name);
    abm__expect(file, !strcmp(name, table->name), "has the table \"%s\" where the model has \"%s\"",
                name, table->name);
    int same = abm__pass_number(file, (abm_u64)table->role, 1) == (abm_u64)table->role;
    same &= abm__pass_number(file, (abm_u64)shape->packed, 1) == (abm_u64)shape->packed;
    abm__expect(file, same, "has another kind of table as \"%s\"", name);
    for (int axis = 0; axis < 3; axis++) {
        abm_u64 size = abm__pass_number(file, (abm_u64)shape->size[axis], 4);
        abm__expect(file, size == (abm_u64)shape->size[axis],
                    "has a grid of size %u along %c for \"%s\", and the model has %d",
                    (unsigned)size, "xyz"[axis], name, shape -> size[axis]);
    }
    abm_u64 members = abm__pass_number(file, (abm_u64)table->count, 8);
    abm__expect(file,
                table->role == ABM__PLACE ? members == (abm_u64)table->count : members <= ABM__ROWS,
                "is damaged: \"%s\" has an impossible count", name);
    return abm__is_sound(file) || file->mode == ABM__SAVING ? (abm_i64)members : 0;
}

/* Checking gets the memory that loading will need, once real bytes have borne the counts out. */
static void abm__pass_table(abm__file *file, abm_table *table) {
    abm_i64 members = abm__pass_outline(file, table);
    abm_u32 history = (abm_u32)abm__pass_number(file, table->history, 4);
    int children = (int)abm__pass_number(file, ABM__HIDDEN_COLUMN(table, ABM__LITTER) != NULL, 1);
    abm__expect(file,
                !(history & ~(table->role == ABM__PLACE ? abm__all_fields(table) : 0)) &&
                    children <= abm__is_agents(table),
                "is damaged: \"%s\" has impossible columns", table->name);
    abm__pass_fields(file, table);
    abm__pass_rules(file, table);
    if (children && abm__is_sound(file)) file->status = abm__need_hidden(table, ABM__LITTER);
    for (int k = 0; k < table->fields; k++) {
        abm__pass_column(file, table, k, members, 0);
        if (abm__has_bit(history, k)) abm__pass_column(file, table, k, members, ABM__PAST);
    }
    for (int extra = ABM__IDS; abm__is_agents(table) && extra <= ABM__LITTER; extra++)
        if (extra <= ABM__FLAGS || (extra == ABM__LITTER && children))
            abm__pass_column(file, table, ABM__HIDDEN + extra, members, 0);
    if (file->mode == ABM__SAVING || !abm__is_sound(file)) return;
    if (file->mode == ABM__CHECKING) {
        file->status = table->role == ABM__PLACE ? abm__need_backs(table, history)
                                                 : abm__reserve(table, members);
        return;
    }
    abm_buffer *litters = ABM__HIDDEN_COLUMN(table, ABM__LITTER);
    if (litters && !children) file->status = abm__clear(litters, 0, 4 * members);
    if (table->role != ABM__PLACE) abm__set_count(table, members);
    abm__changed(table, abm__all_fields(table));
    memset(&table->requests, 0, sizeof table->requests);
    table->history = history, table->removed = 0, table->has_outcomes = abm__is_agents(table);
}

static void abm__pass_state(abm__file *file) {
    abm_sim *sim = file->sim;
    abm_u64 tables = 0, seed = abm__pass_number(file, sim->seed, 8);
    file->next_id = abm__pass_number(file, sim->next_id, 8);
    abm_u64 managed = abm__pass_number(file, sim->managed, 8);
    ABM__EACH_TABLE (table, sim) tables++;
    abm_u64 saved = abm__pass_number(file, tables, 4);
    abm__expect(file, saved == tables, "has %u tables, and the model has made %u", (unsigned)saved,
                (unsigned)tables);
    abm__expect(file, file->next_id <= (abm_u64)3 << 62, "is damaged: its next id is impossible");
    ABM__EACH_TABLE (table, sim) abm__pass_table(file, table);
    abm__pass_check(file);
    if (file->mode != ABM__SAVING && abm__is_sound(file))
        abm__expect(file, fgetc(file->stream) == EOF, "is damaged: it goes on after its end");
    if (file->mode != ABM__LOADING || !abm__is_sound(file)) return;
    sim->seed = seed, sim->next_id = file->next_id, sim->managed = managed;
    ABM__EACH_TABLE (grid, sim)
        if (grid->room && grid->occupancy && !file->status)
            file->status = abm__count_occupants(grid);
}

/* Damage can look like another model's file, so the checksum of the whole has the last word. The
 * CRC of any bytes followed by their own CRC is one constant. */
static void abm__blame_damage(abm__file *file) {
    if (strncmp(file->fault, "has", 3) || strstr(file->fault, "version")) return;
    for (size_t got = 1; got;)
        abm__add_to_check(file, file->chunk, got = fread(file->chunk, 1, ABM__CHUNK, file->stream));
    if (~file->crc != 0x2144df1cu)
        snprintf(file->fault, sizeof file->fault, "is damaged: its checksum is wrong");
}

static abm_status abm__start_file(abm_sim *sim, abm__file **made, const char *path,
                                  const abm_value *values, int count) {
    ABM__REQUIRE(sim, path && *path && strlen(path) < ABM__PATH - 16,
                 "a checkpoint needs a path, of under 4,080 bytes");
    ABM__REQUIRE(sim, count >= 0 && (values || !count), "a checkpoint's values are missing");
    for (const abm_value *value = values; count && value < values + count; value++) {
        ABM__REQUIRE(sim,
                     value->name && strlen(value->name) < ABM__NAME &&
                         (unsigned)value->scalar <= ABM_F64 && value->count >= 0,
                     "value %d needs a name of up to 63 bytes, a type and a count",
                     (int)(value - values));
        for (const abm_value *other = values; other < value; other++)
            ABM__REQUIRE(sim, strcmp(other->name, value->name), "two values are named \"%s\"",
                         value->name);
    }
    abm__file *file = *made = (abm__file *)abm__allocate_raw(sim, sizeof *file);
    if (!file) return ABM_NO_MEMORY;
    memset(file, 0, offsetof(abm__file, chunk));
    file->sim = sim, file->crc = ~0u;
    for (abm_u32 byte = 0; byte < 256; byte++) {
        abm_u32 crc = byte;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
        file->table[byte] = crc;
    }
    return ABM_OK;
}

#ifdef _WIN32
static int abm__sync(FILE *stream) { return _commit(_fileno(stream)); }
static int abm__replace(const char *from, const char *to) {
    wchar_t old_name[ABM__PATH], new_name[ABM__PATH];
    errno = EACCES;
    return !MoveFileExW(abm__wide(from, old_name), abm__wide(to, new_name),
                        MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
}
static void abm__delete(const char *path) {
    wchar_t name[ABM__PATH];
    _wremove(abm__wide(path, name));
}
#define abm__is_special(path) 0 /* Windows renames nothing onto a device */
#else
static int abm__sync(FILE *stream) { return abm__fsync(abm__fileno(stream)); }
static int abm__is_special(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && !S_ISREG(about.st_mode);
}
#define abm__replace rename
#define abm__delete remove
#endif

static abm_status abm__save(abm__file *file, const char *path, const abm_value *values, int count) {
    abm_sim *sim = file->sim;
    char partial[ABM__PATH];
    for (int n = 0; n < count; n++)
        ABM__REQUIRE(sim, values[n].data || !values[n].count, "the value \"%s\" has no data",
                     values[n].name);
    ABM__EACH_TABLE (table, sim) {
        ABM__TRY(abm__ready(table));
        ABM__REQUIRE(sim, !table->requests.kinds,
                     "\"%s\" may have requests waiting: call abm_manage_all before abm_save",
                     table->name);
    }
    snprintf(partial, sizeof partial, "%s.abm-part", path);
    abm__expect(file, sim->rank || !abm__is_special(path), "it is there, and is not a plain file");
    if (sim->rank == 0 && !file->fault[0] && !(file->stream = abm__open_file(partial, 1)))
        abm__expect(file, 0, "%s", strerror(errno));
    abm__pass_head(file, values, NULL, count);
    abm__pass_state(file);
    if (file->stream) {
        if (fflush(file->stream) || abm__sync(file->stream))
            abm__expect(file, 0, "%s", strerror(errno));
        if (fclose(file->stream) || (abm__is_sound(file) && abm__replace(partial, path)))
            abm__expect(file, 0, "%s", strerror(errno));
        if (!abm__is_sound(file)) abm__delete(partial);
    }
    if (!file->fault[0]) return file->status;
    return ABM__FAIL(sim, ABM_WRITE_FAILED, "cannot write %.3000s: %s", path, file->fault);
}

ABM_API abm_status abm_save(abm_sim *sim, const char *path, const abm_value *values, int count) {
    abm__file *file = NULL;
    ABM__TRY(abm__check_open(sim));
    abm_status status = abm__agree(sim, abm__start_file(sim, &file, path, values, count));
    if (!status && file) status = abm__agree(sim, abm__save(file, path, values, count));
    abm__release(sim, file);
    return status;
}

static abm_status abm__read_pass(abm__file *file, const char *path, int mode, abm_value *values,
                                 int count, int whole) {
    file->mode = mode, file->crc = ~0u;
    for (int n = 0; mode == ABM__LOADING && n < count; n++) values[n].count = -2 - values[n].count;
    abm__expect(file, !fseek(file->stream, 0, SEEK_SET), "is not a plain file");
    abm__pass_head(file, NULL, values, count);
    if (whole) abm__pass_state(file);
    for (int n = 0; n < count; n++) values[n].count = abm__most(values[n].count, -1);
    abm__blame_damage(file);
    if (!file->fault[0]) return file->status;
    return ABM__FAIL(file->sim, ABM_BAD_FILE, "%.3000s %s", path, file->fault);
}

/* Nothing changes until all that is to be read has been checked. */
static abm_status abm__read_checkpoint(abm_sim *sim, const char *path, abm_value *values, int count,
                                       int whole) {
    abm__file *file = NULL;
    abm_status status = abm__start_file(sim, &file, path, values, count);
    ABM__EACH_TABLE (table, sim)
        if (whole && !status) status = abm__check_table(table);
    if (!status && !(file->stream = abm__open_file(path, 0)))
        status = ABM__FAIL(sim, ABM_BAD_FILE, "cannot read %.3000s: %s", path, strerror(errno));
    status = abm__agree(
        sim, status ? status : abm__read_pass(file, path, ABM__CHECKING, values, count, whole));
    if (!status && file)
        status = abm__agree(sim, abm__read_pass(file, path, ABM__LOADING, values, count, whole));
    if (file && file->stream) fclose(file->stream);
    abm__release(sim, file);
    return status;
}

ABM_API abm_status abm_peek(abm_sim *sim, const char *path, abm_value *values, int count) {
    ABM__TRY(abm__check_open(sim));
    return abm__read_checkpoint(sim, path, values, count, 0);
}

ABM_API abm_status abm_load(abm_sim *sim, const char *path) {
    ABM__TRY(abm__check_open(sim));
    return abm__read_checkpoint(sim, path, NULL, 0, 1);
}

/* == [11] checkpoints: comparing two simulations =============================================== */

/* `chunks` has room for a chunk of each. */
static abm_status abm__compare_column(abm_table *a, abm_table *b, int k, char *chunks,
                                      abm_difference *found) {
    const abm__column *column = &a->columns[k];
    int scalar = a->slabs->shape.packed ? ABM_U8 : column->scalar;
    abm_i64 most = column->length ? ABM__CHUNK / abm__host_size(a, k) : 0;
    for (abm_i64 at = 0; most && at < a->count && !found->found; at += most) {
        abm_i64 count = abm__least(a->count - at, most);
        ABM__TRY(abm__read_column(a, k, at, count, chunks, 0));
        if (abm__read_column(b, k, at, count, chunks + ABM__CHUNK, 0))
            return ABM__FAIL(a->sim, abm__failure(b->sim), "in the second simulation: %.4000s",
                             b->sim->message);
        for (abm_i64 n = 0; n < count * column->length && !found->found; n++) {
            abm_u64 x = abm__word(chunks, n, abm__width(scalar)),
                    y = abm__word(chunks + ABM__CHUNK, n, abm__width(scalar));
            if (abm__canonical(x, scalar) == abm__canonical(y, scalar)) continue;
            abm_difference first = {1,
                                    a->name,
                                    column->name,
                                    at + n / column->length,
                                    abm__value_of(abm__key(x, scalar), scalar),
                                    abm__value_of(abm__key(y, scalar), scalar)};
            *found = first;
        }
    }
    return ABM_OK;
}

static abm_status abm__compare_tables(abm_sim *sim, abm_table *b, char *chunks,
                                      abm_difference *found) {
    for (abm_table *a = sim->tables; (a || b) && !found->found; a = a->next, b = b->next) {
        ABM__REQUIRE(sim, a && b && a->role == b->role && abm__same_type(a->type, b->type),
                     "abm_compare needs two simulations with the same tables");
        ABM__TRY(abm__ready(a));
        ABM__TRY(abm__ready(b));
        abm_difference lengths = {1, a->name, "count", 0, (double)a->count, (double)b->count};
        if (a->count != b->count) *found = lengths;
        ABM__TRY(abm__compare_column(a, b, ABM__HIDDEN + (int)ABM__IDS, chunks, found));
        for (int k = 0; k < a->fields; k++) ABM__TRY(abm__compare_column(a, b, k, chunks, found));
    }
    return ABM_OK;
}

ABM_API abm_status abm_compare(abm_sim *a, abm_sim *b, abm_difference *difference) {
    ABM__TRY(abm__check_open(a));
    ABM__REQUIRE(a, !abm__check_open(b) && difference,
                 "abm_compare needs two open simulations and a result");
    memset(difference, 0, sizeof *difference);
    char *chunks = (char *)abm__allocate(a, 2 * (size_t)ABM__CHUNK);
    abm_status status =
        chunks ? abm__compare_tables(a, b->tables, chunks, difference) : ABM_NO_MEMORY;
    abm__release(a, chunks);
    return status;
}

/* == [12] opening and closing ================================================================== */

enum { ABM__PROBES = 256 };

ABM__HOT
/* The arithmetic of the kernel abm__probe. */
ABM_TASK(abm__probe, float *) {
    for (float *x = (float *)*arg; x < *arg + 4 * (abm_i64)ABM__PROBES; x += 4) {
        float a = x[0], b = x[1];
        x[0] = a / b, x[1] = abm_sqrt(a), x[2] = a * b - x[2], x[3] = x[3] * 0.5f;
    }
}
ABM__COLD

/* Whether a device divides, takes roots, leaves products uncontracted and keeps denormals as IEEE
 * 754 says. A double holds enough bits that rounding its result again gives the right float. */
static abm_status abm__probe_floats(abm__device *device) {
    float given[4 * ABM__PROBES], got[4 * ABM__PROBES], *values = got;
    abm_buffer *buffer = NULL;
    abm_status status = ABM_OK;
    int same = device->queue ? device->driver.info.same_bits : sizeof(float_t) == sizeof(float);
    for (abm_u32 n = 0; n < 4 * ABM__PROBES; n++) {
        volatile float product = n % 4 == 2 ? given[n - 2] * given[n - 1] : 0;
        given[n] = n % 4 == 3   ? abm__bits_float(2 * n)
                   : n % 4 == 2 ? product
                                : 1 + abm__unit(abm__mix(n, 1));
    }
    memcpy(got, given, sizeof got);
    if (device->queue) {
        status = abm__new_buffer(device, &buffer, (abm_i64)sizeof got, ABM_COPIED, ABM_READ_WRITE);
        if (!status) status = abm__put(buffer, 0, (abm_i64)sizeof got, given);
        if (!status) status = abm__run_instrument("abm__probe", buffer);
        if (!status) status = abm__fetch(buffer, 0, (abm_i64)sizeof got, got);
        abm__drop(&buffer);
    } else {
        status = abm_run_tasks(device->sim, &abm__probe, 1, &values);
    }
    for (abm_u32 n = 0; n < 4 * ABM__PROBES; n += 4)
        same &= got[n] == (float)((double)given[n] / (double)given[n + 1]) &&
                got[n + 1] == (float)sqrt((double)given[n]) && got[n + 2] == 0 &&
                abm__float_bits(got[n + 3]) == n + 3;
#ifdef ABM_FAST_MATH
    same = 0;
#endif
    device->driver.info.same_bits = same;
    return status;
}

static void abm__drop_scratch(abm__device *device) {
    abm__scratch *s = &device->scratch;
    abm_buffer **all[] = {&s->items,     &s->spare,      &s->list,     &s->tickets,
                          &s->vacancies, &s->digits,     &s->partials, &s->totals,
                          &s->bounds,    &device->fault, NULL};
    for (abm_buffer ***owner = all; *owner; owner++) abm__drop(*owner);
}

static void abm__close_devices(abm_sim *sim) {
    for (; sim->device_count; sim->device_count--) {
        abm__device *device = sim->devices[sim->device_count - 1];
        abm__drop_scratch(device);
        if (device->queue && sim->cl->Finish(device->queue)) sim->cl->Finish(device->queue);
        for (; device->retired < device->launched; device->retired++)
            sim->cl->ReleaseEvent(device->events[device->retired % ABM__QUEUED]);
        for (abm__program *program = device->programs, *next; program; program = next)
            next = program->next, abm__free_program(sim, program);
        if (device->queue) sim->cl->ReleaseCommandQueue(device->queue);
        if (device->context) sim->cl->ReleaseContext(device->context);
        abm__release(sim, device);
    }
}

static abm_status abm__add_device(abm_sim *sim, const abm__driver *driver) {
    abm__device *device = (abm__device *)abm__allocate(sim, sizeof *device);
    const intptr_t properties[] = {ABM__CL_CONTEXT_PLATFORM, (intptr_t)driver->platform, 0};
    int code = 0;
    if (!device) return ABM_NO_MEMORY;
    device->sim = sim, device->driver = *driver, device->number = sim->device_count;
    device->driver.info.rank = sim->rank, device->driver.info.ranks = sim->ranks;
    device->driver.info.units = abm_imax(driver->info.units, 1);
    sim->devices[sim->device_count++] = device;
    if (driver->id) {
        device->context = sim->cl->CreateContext(properties, 1, &driver->id, NULL, NULL, &code);
        ABM__TRY(abm__cl_status(device, code, "CreateContext"));
        device->queue = sim->cl->CreateCommandQueue(device->context, driver->id,
                                                    ABM__CL_QUEUE_PROFILING_ENABLE, &code);
        ABM__TRY(abm__cl_status(device, code, "CreateCommandQueue"));
    }
    abm__float_mode mode = abm__enter_float_mode();
    abm_status status = abm__probe_floats(device);
    abm__leave_float_mode(mode);
    return status;
}

static const char *const abm__vectors[] = {"base", "avx2", "avx512"};

static abm_status abm__open_processor(abm_sim *sim, const char *note) {
    ABM__ZEROED(abm__driver, driver);
    abm_device_info *info = &driver.info;
    snprintf(info->name, sizeof info->name, "cpu");
    snprintf(info->platform, sizeof info->platform, "%s", abm__vectors[sim->vector]);
    snprintf(info->note, sizeof info->note, "%.255s", note);
    info->index = -1, info->units = sim->threads, info->shares_memory = info->has_doubles = 1;
    info->memory = driver.largest = abm__machine_memory();
    return abm__add_device(sim, &driver);
}

/* The ranks of a node take turns over the best devices: GPUs first, and of them the discrete. */
static int abm__best_driver(const abm__driver *drivers, int count, int turn) {
    int best[ABM__LISTED] = {0}, found = 0, top = -1;
    for (int k = 0; k < count; k++) {
        int merit =
            drivers[k].info.is_gpu ? 3 - drivers[k].info.shares_memory : drivers[k].info.same_bits;
        if (merit > top) top = merit, found = 0;
        if (merit == top) best[found++] = k;
    }
    return best[turn % abm_imax(found, 1)];
}

static abm_status abm__parse_devices(abm_sim *sim, const char *text, int *chosen, int *count) {
    for (const char *at = text;; at++) {
        int length = 0, index = -1;
        sscanf(at, "opencl:%4d%n", &index, &length);
        ABM__REQUIRE(sim,
                     length && index >= 0 && (at[length] == ',' || !at[length]) &&
                         *count < ABM__DEVICES,
                     "the device \"%.99s\" is not auto, cpu, opencl, opencl:N, "
                     "or a list of up to 8 of those last",
                     text);
        chosen[(*count)++] = index;
        if (!*(at += length)) return ABM_OK;
    }
}

/* `turn` is this rank's number on its node. */
static abm_status abm__open_opencl(abm_sim *sim, const char *text, int turn) {
    abm__driver drivers[ABM__LISTED];
    int chosen[ABM__DEVICES] = {0}, count = 0, is_auto = !strcmp(text, "auto");
    if (!is_auto && strcmp(text, "opencl")) ABM__TRY(abm__parse_devices(sim, text, chosen, &count));
    if (!(sim->cl = (abm__opencl *)abm__allocate(sim, sizeof *sim->cl))) return ABM_NO_MEMORY;
    int found = abm__list_drivers(sim->cl, drivers);
    if (!found)
        return ABM__FAIL(sim, ABM_NO_DEVICE, "there is no OpenCL device: " ABM_DRIVER_ADVICE);
    if (!count) chosen[count++] = abm__best_driver(drivers, found, turn);
    if (sim->ranks > 1) chosen[0] = chosen[turn % count], count = 1;
    if (is_auto && !drivers[chosen[0]].info.is_gpu)
        return ABM__FAIL(sim, ABM_NO_DEVICE, "no OpenCL device is a GPU");
    for (int k = 0; k < count; k++) {
        if (chosen[k] >= found)
            return ABM__FAIL(sim, ABM_NO_DEVICE,
                             "there is no device opencl:%d: the last is opencl:%d", chosen[k],
                             found - 1);
        ABM__TRY(abm__add_device(sim, &drivers[chosen[k]]));
    }
    abm__text vocabulary = {sim, NULL, 0, 0, ABM_OK};
    abm_status status = is_auto ? abm__find_source(&vocabulary, "abm_rule.cl", "") : ABM_OK;
    abm__release(sim, vocabulary.data);
    return status;
}

/* Loading a driver can take longer than a small run, so "auto" first asks whether there is a GPU.
 */
static int abm__may_have_gpu(void) {
#ifdef __linux__
    static const char *const nodes[] = {"/dev/nvidiactl", "/dev/dri",   "/dev/kfd",
                                        "/dev/dxg",       "/dev/mali0", NULL};
    for (const char *const *node = nodes; *node; node++)
        if (access(*node, F_OK) == 0) return 1;
    return getenv("ABM_OPENCL_LIBRARY") != NULL;
#else
    return 1;
#endif
}

static abm_status abm__open_devices(abm_sim *sim, const char *text, int turn) {
    char note[256] = "there is no GPU";
    if (!strcmp(text, "cpu")) return abm__open_processor(sim, "");
    if (strcmp(text, "auto")) return abm__open_opencl(sim, text, turn);
    sim->quiet = 1;
    abm_status status = abm__may_have_gpu() ? abm__open_opencl(sim, text, turn) : ABM_NO_DEVICE;
    if (sim->status) snprintf(note, sizeof note, "%.255s", sim->message);
    sim->quiet = 0, sim->status = ABM_OK, sim->message[0] = 0;
    if (!status) return ABM_OK;
    abm__close_devices(sim);
    return abm__open_processor(sim, note);
}

/* Gives this rank's number on its node, and how many ranks share that. */
static abm_status abm__join_ranks(abm_sim *sim, int *turn, int *neighbours) {
    *turn = 0, *neighbours = 1;
    if (!sim->desc.communicator) return ABM_OK;
#ifdef ABM_MPI
    MPI_Comm node;
    int started = 0;
    MPI_Initialized(&started);
    ABM__REQUIRE(sim, started, "call MPI_Init before abm_open");
    ABM__TRY(
        abm__mpi(sim, MPI_Comm_dup(*(const MPI_Comm *)sim->desc.communicator, &sim->communicator)));
    sim->has_communicator = 1;
    MPI_Comm_set_errhandler(sim->communicator, MPI_ERRORS_RETURN);
    MPI_Comm_rank(sim->communicator, &sim->rank), MPI_Comm_size(sim->communicator, &sim->ranks);
    ABM__TRY(abm__mpi(sim, MPI_Comm_split_type(sim->communicator, MPI_COMM_TYPE_SHARED, 0,
                                               MPI_INFO_NULL, &node)));
    MPI_Comm_rank(node, turn), MPI_Comm_size(node, neighbours);
    return abm__mpi(sim, MPI_Comm_free(&node));
#else
    return ABM__FAIL(sim, ABM_INVALID,
                     "abm_desc.communicator needs ABM_MPI, defined with ABM_IMPLEMENTATION");
#endif
}

static const char *abm__setting(const char *given, const char *variable, const char *otherwise) {
    const char *value = given ? given : getenv(variable);
    return value && *value ? value : otherwise;
}

static abm_status abm__take_bandwidth(abm_sim *sim, const abm_bandwidth *bandwidth) {
    double rates[sizeof *bandwidth / sizeof(double)];
    memcpy(rates, bandwidth, sizeof rates);
    for (size_t n = 0; n < sizeof rates / sizeof *rates; n++)
        ABM__REQUIRE(sim, rates[n] > 0, "every figure in abm_desc.bandwidth must be above 0");
    sim->bandwidth = *bandwidth;
    return ABM_OK;
}

static abm_status abm__configure(abm_sim *sim, int turn, int neighbours) {
    const abm_desc *desc = &sim->desc;
    const char *vector = abm__setting(desc->vector, "ABM_VECTOR", "avx512");
    char *rest = NULL;
    long fuse = desc->fuse ? desc->fuse : strtol(abm__setting(NULL, "ABM_FUSE", "0"), &rest, 10);
    ABM__REQUIRE(sim, fuse >= 0 && !(rest && *rest),
                 "abm_desc.fuse or ABM_FUSE must be a number of steps");
    long threads =
        desc->threads ? desc->threads : strtol(abm__setting(NULL, "ABM_THREADS", "0"), &rest, 10);
    ABM__REQUIRE(sim, threads >= 0 && threads <= ABM__THREADS && !(rest && *rest),
                 "the threads, from abm_desc or ABM_THREADS, must be from 1 to 1,024");
    while (sim->vector < 3 && strcmp(vector, abm__vectors[sim->vector])) sim->vector++;
    ABM__REQUIRE(sim, sim->vector < 3, "the vector width \"%.63s\" is not base, avx2 or avx512",
                 vector);
    sim->vector = abm_imin(sim->vector, abm__machine_vector()),
    sim->fuse = (int)abm__least(fuse, 1024);
    sim->threads = threads ? (int)threads
                           : abm_imin(abm_imax(abm__machine_cores() / neighbours, 1), ABM__THREADS);
#ifdef ABM__ONE_THREAD
    sim->threads = 1;
#endif
    sim->cache = abm__machine_cache();
    if (desc->bandwidth) ABM__TRY(abm__take_bandwidth(sim, desc->bandwidth));
    sim->kernel_path = abm__keep_text(sim, abm__setting(desc->kernel_path, "ABM_KERNEL_PATH", ""));
    if (!sim->kernel_path) return ABM_NO_MEMORY;
    ABM__TRY(abm__start_pool(sim));
    return abm__open_devices(sim, abm__setting(desc->device, "ABM_DEVICE", "auto"), turn);
}

ABM_API abm_status abm_open(abm_sim **sim, const abm_desc *desc) {
    ABM__ZEROED(abm_sim, first);
    int turn = 0, neighbours = 1;
    if (!sim) return ABM_INVALID;
    if (desc) first.desc = *desc;
    int is_paired = !first.desc.allocate == !first.desc.release;
    if (!is_paired) first.desc.allocate = NULL, first.desc.release = NULL;
    first.seed = first.desc.seed, first.ranks = 1;
    if (!(*sim = (abm_sim *)abm__allocate(&first, sizeof first))) return ABM_NO_MEMORY;
    **sim = first;
    ABM__REQUIRE(*sim, is_paired, "abm_desc needs both allocate and release, or neither");
    ABM__TRY(abm__join_ranks(*sim, &turn, &neighbours));
    abm_status status = abm__agree(*sim, abm__configure(*sim, turn, neighbours));
    if (status) abm__close_devices(*sim);
    memset(&(*sim)->counters, 0, offsetof(abm_counters, kernel_seconds)); /* the probe's */
    (*sim)->counters.kernel_seconds = (*sim)->counters.transfer_seconds = 0;
    return status;
}

ABM_API abm_status abm_reset(abm_sim *sim, abm_u64 seed) {
    ABM__TRY(abm__check_open(sim));
    while (sim->buffers) abm_free_buffer(sim->buffers);
    for (abm_table *next; sim->tables; sim->tables = next)
        next = sim->tables->next, abm__free_table(sim->tables);
    for (int d = 0; d < sim->device_count; d++) abm__drop_scratch(sim->devices[d]);
    sim->seed = seed, sim->next_id = sim->managed = 0;
    sim->status = ABM_OK, sim->message[0] = 0;
    return ABM_OK;
}

ABM_API void abm_close(abm_sim *sim) {
    if (!sim) return;
    abm_reset(sim, 0);
    abm__close_devices(sim);
    abm__stop_pool(sim);
#ifdef ABM_MPI
    int ended = 0;
    if (sim->has_communicator && !MPI_Finalized(&ended) && !ended)
        MPI_Comm_free(&sim->communicator);
#endif
    abm__release(sim, sim->cl), abm__release(sim, sim->kernel_path);
    abm__release(sim, sim);
}

ABM_API const abm_device_info *abm_device(const abm_sim *sim) {
    static const abm_device_info none = {"none", "", "", -1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0};
    return sim && sim->device_count ? &sim->devices[0]->driver.info : &none;
}

ABM_API abm_native abm_native_device(const abm_sim *sim) {
    abm_native native = {NULL, NULL, NULL};
    if (!sim || !sim->device_count) return native;
    native.device = sim->devices[0]->driver.id;
    native.context = sim->devices[0]->context, native.queue = sim->devices[0]->queue;
    return native;
}

ABM__END_THRIFT
#ifdef ABM__GNU
#pragma GCC diagnostic pop
#endif
#endif /* ABM_IMPLEMENTATION */
