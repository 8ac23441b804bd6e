/* The vocabulary's maths against libm in doubles, within the bounds that abm.h states.
 * Build with -DSTRIDE=1 to try every float, which takes some minutes. */
#include "abm.h"
#include "test/test.h"
#include <float.h>

#ifndef STRIDE
#define STRIDE 8191
#endif
#define PAIRS (UINT32_MAX / STRIDE / 2)

static float from_bits(uint64_t bits) {
    uint32_t low = (uint32_t)bits;
    float x;
    memcpy(&x, &low, sizeof x);
    return x;
}

static float uniform(uint64_t *state, double low, double high) {
    return (float)(low + (high - low) * ldexp((double)(test_random(state) >> 11), -53));
}

/* The error in units of the last place of a float, in which infinity follows the largest. */
static double ulps(float got, double want) {
    const double top = ldexp(1, 128);
    int exponent;
    if (got != got || want != want) return got != got && want != want ? 0 : HUGE_VAL;
    want = fmax(-top, fmin(want, top));
    frexp(fmin(fmax(fabs(want), (double)FLT_MIN), (double)FLT_MAX), &exponent);
    return ldexp(fabs(fmax(-top, fmin((double)got, top)) - want), 24 - exponent);
}

typedef struct {
    double share; /* of the bound */
    float x, y;
} worst_case;

static void note(worst_case *worst, double share, float x, float y) {
    if (!(share <= worst->share)) *worst = (worst_case){share == share ? share : HUGE_VAL, x, y};
}

static void check_within_bound(worst_case worst) {
    if (!CHECK(worst.share <= 1) || STRIDE == 1)
        printf("    %.3f of the bound at %.9g, %.9g\n", worst.share, (double)worst.x,
               (double)worst.y);
}

static void check_ulps(float (*ours)(float), double (*exact)(double), double bound) {
    worst_case worst = {0};
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += STRIDE) {
        float x = from_bits(bits);
        note(&worst, ulps(ours(x), exact((double)x)) / bound, x, 0);
    }
    check_within_bound(worst);
}

static void sqrt_rounds_correctly(void) { check_ulps(abm_sqrt, sqrt, 0.5); }
static void floor_is_exact(void) { check_ulps(abm_floor, floor, 1e-9); }
static void exp_is_within_2_ulp(void) { check_ulps(abm_exp, exp, 2); }
static void log_is_within_2_ulp(void) { check_ulps(abm_log, log, 2); }

static void sin_and_cos_are_within_their_bounds(void) {
    worst_case near = {0}, far = {0};
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += STRIDE) {
        float x = from_bits(bits);
        double size = fabs((double)x);
        if (!isfinite(x)) continue;
        double error = fabs((double)abm_sin(x) - sin((double)x));
        double other = fabs((double)abm_cos(x) - cos((double)x));
        error = other <= error ? error : other;
        if (size <= 8192) note(&near, error / 1.2e-7, x, 0);
        else if (size <= 6e6) note(&far, error / (1e-7 * size), x, 0);
        CHECK(abm_abs(abm_sin(x)) <= 1 && abm_abs(abm_cos(x)) <= 1);
    }
    check_within_bound(near);
    check_within_bound(far);
}

static void atan2_is_within_4_ulp(void) {
    worst_case worst = {0};
    uint64_t state = 1;
    for (uint32_t i = 0; i < PAIRS; i++) {
        float x = i % 4 ? uniform(&state, -2, 2) : from_bits(test_random(&state) >> 32);
        float y = i % 4 ? uniform(&state, -2, 2) : from_bits(test_random(&state) >> 32);
        note(&worst, ulps(abm_atan2(y, x), atan2((double)y, (double)x)) / 4, y, x);
    }
    check_within_bound(worst);
}

/* Most exponents are chosen to land the result anywhere from the denormals to overflow. */
static void pow_is_within_3_plus_y_ulp(void) {
    worst_case worst = {0};
    uint64_t state = 2;
    for (uint32_t i = 0; i < PAIRS; i++) {
        float x = i % 2 ? uniform(&state, 0, 4) : from_bits(test_random(&state) >> 33);
        float y = i % 3 ? uniform(&state, -152, 130) / log2f(x) : uniform(&state, -3, 3);
        if (i % 5 == 0) x = -x, y = floorf(y);
        double error = ulps(abm_pow(x, y), pow((double)x, (double)y));
        note(&worst, error == 0 ? 0 : error / (3 + fmin(fabs((double)y), 1e7)), x, y);
    }
    check_within_bound(worst);
}

/* Zeros, infinities and NaNs must match exactly, sign included, and the rest closely. */
static int agrees(float got, double exact) {
    float want = (float)exact;
    if (want != want) return got != got;
    if (!signbit(got) != !signbit(want)) return 0;
    return want == 0 || isinf(want) ? got == want : ulps(got, exact) <= 8;
}

static void special_cases_are_those_of_c(void) {
    const float sizes[] = {0, 1e-45f, 0.5f, 1, 2, 3, 16777215.0f, 1e20f, FLT_MAX, INFINITY, NAN};
    enum { COUNT = 2 * sizeof sizes / sizeof *sizes };
    for (int i = 0; i < COUNT; i++) {
        float x = i % 2 ? -sizes[i / 2] : sizes[i / 2];
        double a = (double)x;
        int ok = CHECK(agrees(abm_exp(x), exp(a))) & CHECK(agrees(abm_log(x), log(a))) &
                 CHECK(agrees(abm_sqrt(x), sqrt(a))) & CHECK(agrees(abm_abs(x), fabs(a))) &
                 CHECK(isfinite(x) || (isnan(abm_sin(x)) && isnan(abm_cos(x))));
        if (!ok) printf("    at %g\n", a);
        for (int j = 0; j < COUNT; j++) {
            float y = j % 2 ? -sizes[j / 2] : sizes[j / 2];
            double b = (double)y;
            ok = CHECK(agrees(abm_atan2(x, y), atan2(a, b))) &
                 CHECK(agrees(abm_pow(x, y), pow(a, b)));
            if (!ok) printf("    at %g, %g\n", a, b);
        }
    }
}

static void min_and_max_keep_their_first_argument_in_a_tie(void) {
    CHECK(abm_min(1, 2) == 1 && abm_min(2, 1) == 1 && abm_max(1, 2) == 2 && abm_max(2, 1) == 2);
    CHECK(!signbit(abm_min(0.0f, -0.0f)) && signbit(abm_max(-0.0f, 0.0f)));
    CHECK(abm_min(1, NAN) == 1 && isnan(abm_max(NAN, 1)));
    CHECK(abm_clamp(-3, 1, 2) == 1 && abm_clamp(3, 1, 2) == 2 && abm_clamp(1.5f, 1, 2) == 1.5f);
    CHECK(abm_imin(-1, 1) == -1 && abm_imax(-1, 1) == 1);
}

static void popcount_counts_bits(void) {
    uint64_t state = 3;
    for (int i = 0; i < 1000; i++) {
        uint64_t word = i < 64 ? UINT64_MAX >> i : test_random(&state);
        int count = 0;
        for (int bit = 0; bit < 64; bit++) count += (int)(word >> bit & 1);
        CHECK_EQUAL(abm_popcount(word), count);
    }
}

int main(int argc, char **argv) {
    test_begin(argc, argv);
    RUN(sqrt_rounds_correctly);
    RUN(floor_is_exact);
    RUN(exp_is_within_2_ulp);
    RUN(log_is_within_2_ulp);
    RUN(sin_and_cos_are_within_their_bounds);
    RUN(atan2_is_within_4_ulp);
    RUN(pow_is_within_3_plus_y_ulp);
    RUN(special_cases_are_those_of_c);
    RUN(min_and_max_keep_their_first_argument_in_a_tie);
    RUN(popcount_counts_bits);
    return test_summary();
}
