/* Maths that gives the same bits everywhere, and vectorises. It is made only of operations that
 * IEEE 754 rounds correctly. Each `?:` becomes a blend of two vectors, where an `if` might not. */

#define ABM__SIGN 0x80000000u
#define ABM__TWO_TO_23 8388608.0f /* from here on, every float is a whole number */

/* Adding 1.5 * 2^23 rounds to a whole number, which the low bits of the sum then hold. */
#define ABM__ROUNDER 12582912.0f
#define ABM__ROUNDER_BITS 0x4b400000u

typedef union abm__float_pun {
    float value;
    abm_u32 bits;
} abm__float_pun;

typedef union abm__real_pun {
    abm__real value;
    abm_u64 bits;
} abm__real_pun;

ABM__FN abm_u32 abm__float_bits(float x) {
    abm__float_pun pun;
    pun.value = x;
    return pun.bits;
}

ABM__FN float abm__bits_float(abm_u32 x) {
    abm__float_pun pun;
    pun.bits = x;
    return pun.value;
}

ABM__FN abm_u64 abm__real_bits(abm__real x) {
    abm__real_pun pun;
    pun.value = x;
    return pun.bits;
}

ABM__FN abm__real abm__bits_real(abm_u64 x) {
    abm__real_pun pun;
    pun.bits = x;
    return pun.value;
}

ABM__FN float abm__infinity(void) { return abm__bits_float(0x7f800000u); }
ABM__FN float abm__nan(void) { return abm__bits_float(0x7fc00000u); }

/* Negates x if the top bit of `sign` is set. */
ABM__FN float abm__flip(float x, abm_u32 sign) {
    return abm__bits_float(abm__float_bits(x) ^ (sign & ABM__SIGN));
}

ABM__FN float abm_min(float a, float b) { return b < a ? b : a; }
ABM__FN float abm_max(float a, float b) { return b > a ? b : a; }
ABM__FN float abm_clamp(float x, float low, float high) { return abm_min(abm_max(x, low), high); }
ABM__FN float abm_abs(float x) { return abm__bits_float(abm__float_bits(x) & ~ABM__SIGN); }
ABM__FN float abm_sqrt(float x) { return abm__root(x); }

ABM__FN int abm_imin(int a, int b) { return b < a ? b : a; }
ABM__FN int abm_imax(int a, int b) { return b > a ? b : a; }
ABM__FN int abm_iabs(int x) { return x < 0 ? -x : x; }
ABM__FN abm_u32 abm__umin(abm_u32 a, abm_u32 b) { return b < a ? b : a; }

/* gcc will not vectorise (float)(int)x, so an addition does the rounding. */
ABM__FN float abm_floor(float x) {
    abm_u32 sum = abm__float_bits(abm_abs(x) + ABM__TWO_TO_23);
    float size = (float)(int)(sum - abm__float_bits(ABM__TWO_TO_23));
    float nearest = abm__flip(size, abm__float_bits(x));

    return abm_abs(x) < ABM__TWO_TO_23 ? nearest - (nearest > x ? 1.0f : 0.0f) : x;
}

ABM__FN int abm_popcount(abm_u64 x) {
    x -= x >> 1 & 0x5555555555555555u;
    x = (x & 0x3333333333333333u) + (x >> 2 & 0x3333333333333333u);
    return (int)(((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

/* The whole number in a sum with ABM__ROUNDER. To subtract that again would round nothing under
 * fast maths, or on x87. */
ABM__FN float abm__rounded(float sum) {
    return (float)(int)(abm__float_bits(sum) - ABM__ROUNDER_BITS);
}

/* The sine of x, turned on by so many quarters. */
ABM__FN float abm__sine(float x, abm_u32 quarter_turns) {
    float shifted = x * 0.636619772f + ABM__ROUNDER;
    float k = abm__rounded(shifted);
    abm_u32 quadrant = abm__float_bits(shifted) + quarter_turns;

    /* pi/2 comes in three parts, the first two so short that k times them is exact. */
    float r = abm_clamp(x - k * 1.5703125f - k * 4.83751297e-4f - k * 7.54979013e-8f, -1, 1);
    float q = r * r + (x - x); /* NaN for an infinite x */

    float sine_tail = 8.33333333e-3f + q * (-1.98412698e-4f + q * 2.75573192e-6f);
    float sine = r + r * q * (-0.166666667f + q * sine_tail);
    float cosine_tail = -1.38888889e-3f + q * (2.48015873e-5f - q * 2.75573192e-7f);
    float cosine = 1 + q * (-0.5f + q * (4.16666667e-2f + q * cosine_tail));

    return abm__flip(quadrant & 1 ? cosine : sine, quadrant << 30);
}

ABM__FN float abm_sin(float x) { return abm__sine(x, 0); }
ABM__FN float abm_cos(float x) { return abm__sine(x, 1); }

/* For t from 0 to 1. Above tan(pi/8), the series is taken about pi/4. */
ABM__FN float abm__arctangent(float t) {
    int is_steep = t > 0.414213562f;
    float u = is_steep ? (t - 1) / (t + 1) : t;
    float q = u * u;

    float tail = -9.09090909e-2f + q * (7.69230769e-2f + q * (-6.66666667e-2f + q * 5.8823529e-2f));
    float series = -0.333333333f + q * (0.2f + q * (-0.142857143f + q * (0.111111111f + q * tail)));
    float angle = u + u * q * series;

    return is_steep ? angle + 0.785398163f : angle;
}

ABM__FN float abm_atan2(float y, float x) {
    float ax = abm_abs(x);
    float ay = abm_abs(y);
    float ratio = ay > ax ? ax / ay : ay / ax;
    float diagonal = ax == 0 ? 0.0f : 1.0f; /* for 0 / 0, and infinity over infinity */

    float angle = abm__arctangent(ax == ay ? diagonal : ratio);
    angle = ay > ax ? 1.57079633f - angle : angle;
    angle = abm__float_bits(x) >> 31 ? ABM_PI - angle : angle;

    return abm__flip(angle, abm__float_bits(y));
}

/* e^r * 2^k for |r| <= 0.35, where `shifted` is k plus ABM__ROUNDER and |k| <= 250. Scaling twice
 * reaches the denormals and infinity. */
ABM__FN float abm__scaled_exp(float r, float shifted) {
    abm_u32 exponents = abm__float_bits(shifted) - ABM__ROUNDER_BITS + 2 * 127;
    abm_u32 first = exponents >> 1;

    float tail = 8.33333333e-3f + r * (1.38888889e-3f + r * 1.98412698e-4f);
    float e = 1 + (r + r * r * (0.5f + r * (0.166666667f + r * (4.16666667e-2f + r * tail))));

    return e * abm__bits_float(first << 23) * abm__bits_float((exponents - first) << 23);
}

/* abm_max(x, least) for a negative `least`, by their bits. With a choice between floats, gcc gives
 * `least` to the lanes that a rule's `if` leaves out, and Intel's processors are slow to underflow.
 * The offset takes the negative NaNs round to the smallest numbers, so that they stay. */
ABM__FN float abm__at_least(float x, float least) {
    const abm_u32 offset = 0x007fffffu;
    return abm__bits_float(abm__umin(abm__float_bits(x) + offset, abm__float_bits(least) + offset) -
                           offset);
}

/* ln 2 is 0.693359375 - 2.12194440e-4. The first part is so short that k times it is exact. */
ABM__FN float abm_exp(float x) {
    x = abm_min(abm__at_least(x, -105), 89);
    float shifted = x * 1.44269504f + ABM__ROUNDER;
    float k = abm__rounded(shifted);

    return abm__scaled_exp(x - k * 0.693359375f + k * 2.12194440e-4f, shifted);
}

/* x = m * 2^power with m within a factor of root 2 of 1, and rest = ln m. */
typedef struct abm__logarithm {
    float power, rest;
} abm__logarithm;

ABM__FN abm__logarithm abm__split_log(float x) {
    const abm_u32 root_half = 0x3f3504f3u;
    int is_denormal = x < 1.17549435e-38f;
    abm_u32 bits = abm__float_bits(x * (is_denormal ? ABM__TWO_TO_23 : 1.0f));
    bits += abm__float_bits(1.0f) - root_half;

    float f = abm__bits_float((bits & 0x007fffffu) + root_half) - 1;
    float s = f / (2 + f);
    float q = s * s;
    float h = 0.5f * f * f;
    float series = q * (0.666666667f + q * (0.4f + q * (0.285714286f + q * 0.222222222f)));

    abm__logarithm parts;
    parts.power = (float)((int)(bits >> 23) - (is_denormal ? 127 + 23 : 127));
    parts.rest = f - (h - s * (h + series));
    return parts;
}

ABM__FN float abm_log(float x) {
    abm__logarithm parts = abm__split_log(x);
    float y = parts.rest - parts.power * 2.12194440e-4f + parts.power * 0.693359375f;
    float not_positive = x == 0 ? -abm__infinity() : abm__nan();

    y = x > 0 ? y : not_positive;
    return x == abm__infinity() ? x : y;
}

/* size^y, for a size that is finite and above 0. */
ABM__FN float abm__power(float size, float y) {
    abm__logarithm parts = abm__split_log(size);
    float finite = abm_clamp(y, -1e30f, 1e30f);
    float high = abm__bits_float(abm__float_bits(finite) & 0xfffff000u); /* high * power is exact */

    float rest = finite * (parts.rest * 1.44269504f);
    float total = finite * parts.power + rest;
    float shifted = abm_clamp(total, -200, 200) + ABM__ROUNDER;
    float r = high * parts.power - abm__rounded(shifted) + (finite - high) * parts.power + rest;

    return abm__scaled_exp(abm_abs(total) < 200 ? r * 0.693147181f : 0.0f, shifted);
}

ABM__FN float abm_pow(float x, float y) {
    float size = abm_abs(x);
    int is_whole = abm_floor(y) == y;
    int is_odd = is_whole & (abm_floor(0.5f * y) != 0.5f * y);

    float z = abm__power(size, y);
    float extreme = (y > 0) == (size > 1) ? abm__infinity() : 0;
    z = size == 0 || size == abm__infinity() ? extreme : z;
    z = abm__flip(z, is_odd ? abm__float_bits(x) : 0);

    z = (x < 0 && !is_whole && size != abm__infinity()) || x != x || y != y ? abm__nan() : z;
    return y == 0 || x == 1 ? 1.0f : z;
}
