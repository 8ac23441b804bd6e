/* abm_add. Amounts are summed as whole numbers of a small unit, so no total depends on who comes
 * first. A total is several words of 32 bits, since 64-bit atomics are optional on a device. Word w
 * of a slot's total is at w * stride + slot, the lowest first, in two's complement. */

enum {
    ABM__FLOAT_WORDS = 3,
    ABM__FLOAT_UNIT = -32, /* a power of two, as are the limits */
    ABM__FLOAT_LIMIT = 31,
    ABM__DOUBLE_WORDS = 8,
    ABM__DOUBLE_UNIT = -144,
    ABM__DOUBLE_LIMIT = 80
};

/* ABM_F32 or ABM_F64 for such a field, and else ABM_I64. The field itself is never read. */
#define ABM__AMOUNTS_OF(field) \
    ((1 ? 1 : field) / 2 == 0 ? ABM_I64 : sizeof(field) == 4 ? ABM_F32 : ABM_F64)

/* An amount travels as the bits of a number of the field's kind. */
#define abm_add(adds, key, amount) \
    abm__add(adds, key, \
             (adds).amounts == ABM_F32   ? abm__float_bits((float)(amount)) \
             : (adds).amounts == ABM_F64 ? abm__real_bits((abm__real)(amount)) \
                                         : (abm_u64)(abm_i64)(amount))

/* An amount's size is `digits`, moved up by `shift` bits from the total's lowest. */
typedef struct abm__amount {
    abm_u64 digits;
    int shift, is_negative;
    int is_huge; /* or a NaN */
} abm__amount;

/* Takes a float or a double apart, given where its exponent starts and how many bits that has. */
ABM__FN abm__amount abm__decode(abm_u64 bits, int point, int exponent_bits, int unit, int limit) {
    const abm_u64 hidden_bit = (abm_u64)1 << point;
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const int power = (int)(bits >> point & (abm_u64)(2 * bias + 1)) - bias;
    const int shift = power - point - unit;

    abm__amount amount;
    amount.digits = ((bits & (hidden_bit - 1)) | hidden_bit) >> abm_imin(abm_imax(-shift, 0), 63);
    amount.shift = abm_imax(shift, 0);
    amount.is_negative = (int)(bits >> (point + exponent_bits));
    amount.is_huge = power >= limit;
    return amount;
}

ABM__FN abm__amount abm__amount_of(abm_u64 bits, int amounts) {
    abm__amount whole = {bits, 0, 0, 0};

    if (amounts == ABM_F32) return abm__decode(bits, 23, 8, ABM__FLOAT_UNIT, ABM__FLOAT_LIMIT);
    if (amounts == ABM_F64) return abm__decode(bits, 52, 11, ABM__DOUBLE_UNIT, ABM__DOUBLE_LIMIT);
    return whole;
}

/* How many words a total has, for a field of this scalar. */
ABM__FN int abm__words_of_total(int scalar) {
    if (scalar == ABM_F32) return ABM__FLOAT_WORDS;
    if (scalar == ABM_F64) return ABM__DOUBLE_WORDS;
    return scalar == ABM_I64 || scalar == ABM_U64 ? 2 : 1;
}

/* Adds an amount to a total, or takes it away, and carries for as long as there is a carry. */
ABM__FN void abm__deposit(ABM_GLOBAL abm_u32 *total, abm_i64 stride, int words, abm__amount amount,
                          int is_shared) {
    abm_u64 rest = amount.digits >> 1 >> (31 - (amount.shift & 31));
    abm_u32 part = (abm_u32)amount.digits << (amount.shift & 31);

    for (int w = amount.shift >> 5; w < words && (part | rest); w++) {
        ABM_GLOBAL abm_u32 *word = total + w * stride;
        abm_u32 change = amount.is_negative ? 0 - part : part;

        if (part) {
            abm_u32 before = is_shared ? abm__atomic_add(word, change) : *word;
            if (!is_shared) *word = before + change;
            rest += amount.is_negative ? before < part : before + part < part;
        }

        part = (abm_u32)rest;
        rest >>= 32;
    }
}

#ifdef ABM_ON_DEVICE
#define ABM__OPEN_POSTBAG(name)
#define ABM__TEND_POSTBAG(name)

ABM__FN void abm__post_amount(abm_view adds, abm_i64 slot, abm_u64 bits) {
    const abm__source *table = adds.source;
    const abm__amount amount = abm__amount_of(bits, adds.amounts);
    ABM_GLOBAL abm_u64 *faults = abm__u64s(adds.self->own->extra[ABM__FAULT]);

    if (amount.is_huge) abm__fault(faults + ABM__FAULT_WORDS, ABM__HUGE_AMOUNT, 0, 0);
    else if (slot != table->shape.nowhere)
        abm__deposit(abm__u32s(table->extra[ABM__TOTALS]) + slot, table->shape.stride,
                     abm__words_of_total(table->terms.added), amount, 1);
}

#else
/* On the CPU path additions wait in a postbag, and are delivered together, so that their misses of
 * the cache overlap. A member's last addition stays in its notes until the member is done. A rule
 * that adds once thus only stores a slot and an amount in its lane, and vectorises. */
typedef struct abm__postbag {
    abm_u32 takers[2 * ABM__BLOCK];
    abm_u64 amounts[2 * ABM__BLOCK];
    int count; /* below ABM__BLOCK, except on the way to a delivery */
    int shard;
} abm__postbag;

typedef struct abm__last_adds {
    abm_u32 takers[ABM__BLOCK];
    abm_u64 amounts[ABM__BLOCK];
} abm__last_adds;

enum { ABM__AFTER_MEMBER, ABM__AFTER_BLOCK, ABM__AFTER_LOOP };

#define ABM__OPEN_POSTBAG(name) \
    abm__last_adds name##__last ABM__UNUSED; \
    abm__postbag name##__postbag; \
    name##__postbag.count = 0; \
    name##__postbag.shard = abm__of->shard; \
    name##__notes.postbag = &name##__postbag;
#define ABM__TEND_POSTBAG(name) \
    abm__tend_postbag(&name##__source, &name##__notes, &name##__last, abm__moment, abm__tended);

ABM__FN void abm__deliver_if(const abm__source *table, abm__postbag *postbag, int least) {
    if (postbag->count >= least) table->deliver(table->original, postbag);
}

ABM__FN void abm__post_amount(abm_view adds, abm_i64 slot, abm_u64 bits) {
    abm__notes *notes = adds.notes;
    abm__postbag *postbag = notes->postbag;

    if (notes->taker != ABM__NO_TAKER) {
        postbag->takers[postbag->count] = notes->taker;
        postbag->amounts[postbag->count++] = notes->amount;
        abm__deliver_if(adds.source, postbag, ABM__BLOCK);
    }

    notes->taker =
        (abm_u32)slot == (abm_u32)adds.source->shape.nowhere ? ABM__NO_TAKER : (abm_u32)slot;
    notes->amount = bits;
}

/* One who added nothing is overwritten by the next, so there is no branch to mispredict. */
ABM__FN void abm__bag_last_adds(abm__postbag *postbag, const abm__last_adds *last, int lanes) {
    abm_i64 count = postbag->count;

    for (int lane = 0; lane < lanes; lane++) {
        postbag->takers[count] = last->takers[lane];
        postbag->amounts[count] = last->amounts[lane];
        count += last->takers[lane] != ABM__NO_TAKER;
    }
    postbag->count = (int)count;
}

/* After a member, `lane` is its own. After a block, it is how many there were. */
ABM__FN void abm__tend_postbag(const abm__source *table, const abm__notes *notes,
                               abm__last_adds *last, int moment, int lane) {
    abm__postbag *postbag = notes->postbag;

    if (moment == ABM__AFTER_MEMBER) {
        last->takers[lane] = notes->taker;
        last->amounts[lane] = notes->amount;
    } else if (moment == ABM__AFTER_BLOCK) {
        abm__bag_last_adds(postbag, last, lane);
        abm__deliver_if(table, postbag, ABM__BLOCK);
    } else {
        abm__deliver_if(table, postbag, 1);
    }
}
#endif

ABM__FN void abm__add(abm_view adds, abm_u64 key, abm_u64 bits) {
    if (!abm__comes_from(adds, ABM__ADDS) || adds.self->trial) return;

    const abm_i64 slot = abm__slot_of(adds, key);
    if (ABM__IN_TURN(adds)) abm__add_in_turn(adds, key, slot, bits);
    else abm__post_amount(adds, slot, bits);
}
