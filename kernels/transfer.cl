/* The four memory-bound kernels of the transfer demo, on 32-bit words that wrap.
 *
 * Each work-group loops over its own stretch of the data, so that the host can choose how many
 * compute units are busy. All kernels take the same arguments. The CPU path, at the end, gives each
 * stretch to a task. */
ABM_BEGIN
enum { GROUP = 256, SCRATCH_WORDS = 4 * 256 };

typedef struct {
    abm_u64 bytes; /* of data, after which come zeros up to a multiple of 16 */
    abm_u64 span;  /* words in a stretch: a multiple of 4 * GROUP */
} extent;

static inline abm_u64 stretch_end(extent e, abm_u64 stretch) {
    abm_u64 end = (stretch + 1) * e.span, words = (e.bytes + 3) / 4;
    return end < words ? end : words;
}

/* CRC-32 is the remainder of a polynomial, in which a word that starts n bytes before the end is
 * multiplied by x^(8n). So words can be taken in any order. Bit 31 holds x^0, as in zlib. */
static inline abm_u32 crc_times(abm_u32 a, abm_u32 b) {
    abm_u32 product = 0;
    for (int bit = 31; bit >= 0; bit--) {
        product ^= b * (a >> bit & 1);
        b = b >> 1 ^ 0xedb88320u * (b & 1);
    }
    return product;
}

static inline abm_u32 crc_shift(abm_u32 a, abm_u64 bytes) {
    for (abm_u32 power = 1u << 23; bytes; bytes >>= 1, power = crc_times(power, power))
        if (bytes & 1) a = crc_times(a, power);
    return a;
}

/* Shifts by a fixed distance through a table of SCRATCH_WORDS, which has a quarter for each byte.
 */
#define CRC_ENTRY(k, bytes) crc_shift((abm_u32)((k) % 256) << (k) / 256 * 8, bytes)
#define CRC_LOOK_UP(table, a) \
    (table[(a) % 256] ^ table[256 + (a) / 256 % 256] ^ table[512 + (a) / 65536 % 256] ^ \
     table[768 + (a) / 16777216])

/* The register starts as all ones, and is inverted at the end. */
static inline abm_u32 crc_frame(abm_u64 bytes) { return ~crc_shift(~0u, bytes); }

#ifdef ABM_ON_DEVICE
#define KERNEL(name) \
    kernel void name(global const uint *a, global const uint *b, global uint *out, extent e, \
                     local uint *scratch)

/* Adjacent items take adjacent words, as a GPU needs. The barrier keeps a group on one tile, as a
 * CPU device's cache needs. */
#define EACH_TILE(tile, end, words) \
    for (ulong tile = get_group_id(0) * e.span, end = stretch_end(e, get_group_id(0)); tile < end; \
         tile += (words)) \
        for (int once = 1; once; once = 0, barrier(CLK_LOCAL_MEM_FENCE))

/* The sum of `value` over the whole group, or with `exclusive_or` the sum of polynomials. */
static inline uint group_total(uint value, int exclusive_or, local uint *scratch) {
    uint item = get_local_id(0);
    scratch[item] = value;
    for (uint gap = GROUP / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < gap) {
            uint mine = scratch[item], other = scratch[item + gap];
            scratch[item] = exclusive_or ? mine ^ other : mine + other;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint total = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}

/* Leaves in scratch[item] the sum of `value` over the items up to that one. */
static inline void group_scan(uint value, local uint *scratch) {
    uint item = get_local_id(0);
    scratch[item] = value;
    for (uint gap = 1; gap < GROUP; gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        value += item >= gap ? scratch[item - gap] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        scratch[item] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

KERNEL(vector_add) {
    EACH_TILE(tile, end, 4 * GROUP) {
        ulong i = tile + 4 * get_local_id(0);
        if (i < end) vstore4(vload4(0, a + i) + vload4(0, b + i), 0, out + i);
    }
}

/* Gives a word for each stretch. */
KERNEL(sum_stretches) {
    uint4 sums = 0;
    EACH_TILE(tile, end, 4 * GROUP) {
        ulong i = tile + 4 * get_local_id(0);
        if (i < end) sums += vload4(0, a + i);
    }
    uint total = group_total(sums.x + sums.y + sums.z + sums.w, 0, scratch);
    if (get_local_id(0) == 0) out[get_group_id(0)] = total;
}

/* `b` holds the stretches' sums. */
KERNEL(scan_stretches) {
    uint item = get_local_id(0), carry = 0;
    for (uint k = item; k < get_group_id(0); k += GROUP) carry += b[k];
    carry = group_total(carry, 0, scratch);
    EACH_TILE(tile, end, 4 * GROUP) {
        ulong i = tile + 4 * item;
        uint4 v = i < end ? vload4(0, a + i) : (uint4)0;
        uint4 before = (uint4)(0, v.x, v.x + v.y, v.x + v.y + v.z);
        group_scan(before.w + v.w, scratch);
        if (i < end) vstore4(before + carry + (item ? scratch[item - 1] : 0), 0, out + i);
        carry += scratch[GROUP - 1];
    }
}

/* Gives a word for each stretch. An item takes every GROUP-th word, by Horner's rule. */
KERNEL(crc_stretches) {
    uint item = get_local_id(0), crc = 0;
    ulong last = 0;
    for (uint k = item; k < SCRATCH_WORDS; k += GROUP) scratch[k] = CRC_ENTRY(k, 4 * GROUP);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_TILE(tile, end, GROUP) {
        if (tile + item < end) last = tile + item, crc = CRC_LOOK_UP(scratch, crc) ^ a[last];
    }
    crc = group_total(crc_shift(crc, e.bytes - 4 * last), 1, scratch);
    if (item == 0) out[get_group_id(0)] = crc ^ (get_group_id(0) ? 0 : crc_frame(e.bytes));
}

/* These two run as one group, and fold the stretches' words into one. */
static inline void fold(global const uint *a, global uint *out, extent e, int exclusive_or,
                        local uint *scratch) {
    uint total = 0;
    for (uint k = get_local_id(0); k < e.bytes / 4; k += GROUP)
        total = exclusive_or ? total ^ a[k] : total + a[k];
    total = group_total(total, exclusive_or, scratch);
    if (get_local_id(0) == 0) *out = total;
}
KERNEL(fold_sums) { fold(a, out, e, 0, scratch); }
KERNEL(fold_crcs) { fold(a, out, e, 1, scratch); }

#else
typedef struct {
    const abm_u32 *a, *b;
    abm_u32 *out;
    extent e;
} arguments;

#define EACH_WORD(i) \
    for (abm_u64 i = (abm_u64)task * arg->e.span, end = stretch_end(arg->e, (abm_u64)task); \
         i < end; i++)

ABM_TASK(vector_add, arguments) { EACH_WORD(i) arg->out[i] = arg->a[i] + arg->b[i]; }

ABM_TASK(sum_stretches, arguments) {
    abm_u32 sum = 0;
    EACH_WORD(i) sum += arg->a[i];
    arg->out[task] = sum;
}

ABM_TASK(scan_stretches, arguments) {
    abm_u32 carry = 0;
    for (abm_i64 k = 0; k < task; k++) carry += arg->b[k];
    EACH_WORD(i) arg->out[i] = carry, carry += arg->a[i];
}

ABM_TASK(crc_stretches, arguments) {
    abm_u32 table[SCRATCH_WORDS], crc = 0;
    abm_u64 last = 0;
    for (int k = 0; k < SCRATCH_WORDS; k++) table[k] = CRC_ENTRY(k, 4);
    EACH_WORD(i) last = i, crc = CRC_LOOK_UP(table, crc) ^ arg->a[i];
    arg->out[task] = crc_shift(crc, arg->e.bytes - 4 * last) ^ (task ? 0 : crc_frame(arg->e.bytes));
}

ABM_TASK(fold_sums, arguments) {
    *arg->out = 0;
    EACH_WORD(i) *arg->out += arg->a[i];
}

ABM_TASK(fold_crcs, arguments) {
    *arg->out = 0;
    EACH_WORD(i) *arg->out ^= arg->a[i];
}
#endif
ABM_END
