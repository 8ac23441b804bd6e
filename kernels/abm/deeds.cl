/* What a turn changes, and one whole turn, which each back end puts in its loops. */

/* -- Ghosts --
 * A place reads across an edge from the halo, so a change near one goes there too. */

enum { ABM__NO_IMAGE = 0x7fffffff };

/* `role` is that of whoever takes the turn. */
ABM__FN int abm__has_ghosts(int role, const abm__source *table, abm__point at) {
    const abm__shape *shape = &table->shape;

    return role == ABM__PLACE && shape->role == ABM__PLACE && shape->reach > 0 &&
           (shape->edge[0] | shape->edge[1] | shape->edge[2]) &&
           !abm__is_inland(shape, at, shape->reach);
}

/* The first coordinate from `from` on, in the grid or its halo, that stands for `at`. */
ABM__FN int abm__image_from(const abm__source *grid, int axis, int at, int from) {
    const int size = grid->shape.size[axis],
              depth = axis < grid->shape.dims ? grid->shape.reach : 0;

    for (int image = abm_imax(from, -depth); image < size + depth; image++) {
        if (image >= 0 && image <= at) return at;
        if (image >= 0 && image < size) image = size - 1;
        else if (abm__fold_along(grid->keying.axes + axis, image, 0) == at) return image;
    }
    return ABM__NO_IMAGE;
}

// clang-format off
#define ABM__IMAGES(image, grid, axis, at) \
    ABM__LOOP(int image = abm__image_from(grid, axis, at, -ABM__NO_IMAGE); \
              image != ABM__NO_IMAGE; image = abm__image_from(grid, axis, at, image + 1))

/* Runs a statement with `abm__ghost` as the slot of each copy of a place, its own included. */
#define ABM__FOR_GHOSTS(role, grid, at, statement) \
    if (abm__has_ghosts(role, grid, at)) \
        ABM__IMAGES(abm__gz, grid, 2, (at).z) \
        ABM__IMAGES(abm__gy, grid, 1, (at).y) \
        ABM__IMAGES(abm__gx, grid, 0, (at).x) { \
            const abm_i64 abm__ghost = (grid)->shape.origin + abm__gx + \
                                       abm__gy * (grid)->shape.pitch[1] + \
                                       abm__gz * (grid)->shape.pitch[2]; \
            statement; \
        }
// clang-format on

/* -- Changing others -- */

/* A change beyond the reach could meet another thread's, so any build looks for that. */
ABM__FN abm_i64 abm__slot_to_change(abm_view view, int kind, abm_u64 key) {
    const abm_i64 slot = abm__slot_of(view, key);

    if (abm__comes_from(view, kind) && abm__keeps_to_reach(view, key, slot)) return slot;
    return view.source->shape.nowhere;
}

ABM__FN int abm__is_myself(abm_view view, abm_i64 slot) {
    return view.source->terms.is_own && slot == view.self->slot;
}

/* Tells the agenda of events that these fields of a member have changed. */
ABM__FN void abm__note_change(const abm__source *table ABM__UNUSED, abm_i64 slot ABM__UNUSED,
                              abm_u32 fields ABM__UNUSED) {
#ifndef ABM_ON_DEVICE
    if (fields & table->terms.turns.timed) table->ledger->reschedule(table->ledger, slot);
#endif
}

/* Of the fields in which a new value differs, those that may be stored. */
ABM__FN abm_u32 abm__storable(const abm__self *self, const abm__source *table, abm_u32 fields) {
    const abm_u32 fixed = table->terms.turns.fixed;

    abm__insist(self, !(fields & fixed), ABM__FIXED_FIELD, 0);
    return fields & ~fixed;
}

// clang-format off
#define abm_put(T, puts, key, value) \
    do { \
        const abm_view abm__into = (puts); \
        const abm_u64 abm__whom = (key); \
        const struct T abm__value = (value); \
        const abm__source *const abm__table = abm__into.source; \
        const abm_i64 abm__there = abm__slot_to_change(abm__into, ABM__PUTS, abm__whom); \
        if (abm__there == abm__table->shape.nowhere || !T##__is_in(abm__into)) break; \
        const struct T abm__was = T##__load(abm__table, abm__there); \
        const abm_u32 abm__fields = \
            abm__storable(abm__into.self, abm__table, T##__differences(&abm__value, &abm__was)); \
        const abm__point abm__spot_put = abm__point_of_place(abm__table, (abm_u32)abm__whom); \
        T##__store(abm__table->column, abm__table->shape.stride, abm__there, &abm__value, \
                   abm__fields); \
        ABM__FOR_GHOSTS(abm__into.role, abm__table, abm__spot_put, \
                        T##__store(abm__table->column, abm__table->shape.stride, abm__ghost, \
                                   &abm__value, abm__fields)) \
        abm__note_change(abm__table, abm__there, abm__fields); \
    } while (0)
// clang-format on

/* Gives 0 if the member is out of reach. In turns, ABM__TOTALS is the very field that is added to
 * or claimed, or that a claim goes into. */
ABM__FN int abm__add_from(const abm__source *table, abm__point from, abm_u64 key, abm_i64 slot,
                          abm_u64 word) {
    ABM_GLOBAL void *column = table->extra[ABM__TOTALS];
    const int scalar = table->terms.added, width = abm__width(scalar);
    const abm__point at = abm__point_of_place(table, (abm_u32)key);
    if (!abm__reaches_member(table, from, key, slot)) return 0;

    abm__give(column, slot, scalar, word);
    ABM__FOR_GHOSTS(from.role, table, at,
                    abm__set_word(column, abm__ghost, width, abm__word(column, slot, width)))
    abm__note_change(table, slot, ~0u);
    return 1;
}

/* The host compiles that once, since every abm_add would otherwise carry it for a while. */
ABM__FN void abm__add_now(abm_view adds, abm_u64 key, abm_i64 slot, abm_u64 word) {
#ifdef ABM_ON_DEVICE
    const int is_added = abm__add_from(adds.source, adds.self->at, key, slot, word);
#else
    const abm__point from = adds.self->at; /* by value, clang would keep all of `self` in memory */
    const int is_added = adds.source->ledger->add(adds.source->original, &from, key, slot, word);
#endif
    abm__insist(adds.self, is_added, ABM__OUT_OF_REACH, 0);
}

/* What I add to myself waits in my notes until `me` is stored, which would overwrite it. */
ABM__FN void abm__add_in_turn(abm_view adds, abm_u64 key, abm_i64 slot, abm_u64 word) {
    if (abm__is_myself(adds, slot)) {
        adds.notes->taker = (abm_u32)slot;
        adds.notes->amount = abm__sum_of_words(adds.notes->amount, word, adds.amounts);
    } else if (slot != adds.source->shape.nowhere) {
        abm__add_now(adds, key, slot, word);
    }
}

/* A claimant has won if it got anything. */
ABM__FN void abm__claim_in_turn(abm_view claims) {
    const abm__self *self = claims.self;
    const abm__source *table = claims.source;
    const abm_i64 slot = abm__slot_to_change(claims, claims.kind, self->asks->claimed);
    if (slot == table->shape.nowhere) return;

    const int scalar = table->terms.added, width = abm__width(scalar);
    const abm_u64 stock = abm__word(table->extra[ABM__TOTALS], slot, width);
    abm_u64 grant = stock, rest = 0;

    if (claims.kind == ABM__SHARES) {
        const abm_u64 held = abm__positive_word(stock, scalar);
        grant = abm__positive_word(self->asks->share, scalar < ABM_F32 ? ABM_I64 : scalar);

        if (grant >= held) grant = held;
        else rest = abm__sum_of_words(held, abm__negated_word(grant, scalar), scalar);
    }
    if (!grant) return;

    abm__set_word(table->extra[ABM__TOTALS], slot, width, rest);
    abm__give(self->own->extra[ABM__TOTALS], self->slot, scalar, grant);
    abm__u8s(self->own->extra[ABM__FLAGS])[self->slot] |= ABM__WON;
    abm__note_change(table, slot, ~0u);
}

/* Follows the storing of `me`, for each clause that is a view. */
ABM__FN void abm__close_view(const abm__self *self, const abm__source *table, abm__notes *notes,
                             int kind) {
    const abm_view view = {table, self, notes, kind, 0, 0, 1, 0, self->at.role, 0};
    const int claims = (self->asks->requests & (ABM__CLAIM | ABM__DIE)) == ABM__CLAIM;

    if (kind == ABM__ADDS && notes->taker != ABM__NO_TAKER)
        abm__add_now(view, self->id, self->slot, notes->amount);
    if (ABM__CLAIMING >> kind & 1 && claims) abm__claim_in_turn(view);
}

/* -- Deaths and moves -- */

ABM__FN void abm__lodge(const abm__source *kind, abm__point at, int change) {
    ABM_GLOBAL abm_u32 *occupants = abm__u32s(kind->extra[ABM__OCCUPANCY]);
    if (!occupants) return;

    occupants += abm__key_of_place(&kind->shape, at);
#ifndef ABM_ON_DEVICE
    if (kind->ledger->vacancies)
        *kind->ledger->vacancies += (*occupants + (abm_u32)change == 0) - (*occupants == 0);
#endif
    *occupants += (abm_u32)change;
}

/* One with children waiting is dead to all turns, but is left for abm_manage_all to take out. */
ABM__FN void abm__die_in_turn(const abm__source *kind, abm_i64 slot) {
    ABM_GLOBAL abm_u8 *flags = abm__u8s(kind->extra[ABM__FLAGS]) + slot;

    if (*flags & ABM__SPAWN) {
        *flags |= ABM__DIE;
    } else {
        *flags = ABM__REMOVED;
        if (kind->shape.role == ABM__WALKER)
            abm__lodge(kind, abm__point_in(kind, slot, ABM__WALKER, kind->shape.dims), -1);
    }

#ifndef ABM_ON_DEVICE
    if (kind->terms.turns.reach <= 0) kind->ledger->note_death(kind->ledger, slot);
#endif
}

ABM__FN void abm_kill(abm_view puts, abm_u64 id) {
    const abm__source *kind = puts.source;
    if (!abm__insist(puts.self, kind->shape.role >= ABM__WALKER, ABM__IMMORTAL, 0)) return;

    const abm_i64 slot = abm__slot_to_change(puts, ABM__PUTS, id);
    if (slot == kind->shape.nowhere) return;

    if (abm__is_myself(puts, slot)) abm__request(puts, ABM__DIE);
    else abm__die_in_turn(kind, slot);
}

ABM__FN void abm__store_coordinate(ABM_GLOBAL void *column, abm_i64 slot, int role, int whole,
                                   float real) {
    if (role == ABM__FLOATER) abm__floats(column)[slot] = real;
    else abm__ints(column)[slot] = whole;
}

ABM__FN void abm__store_position(const abm__self *self, abm__point at) {
    ABM_GLOBAL void *const *extra = self->own->extra;
    const int role = self->at.role, dims = self->at.dims;

    abm__store_coordinate(extra[ABM__X], self->slot, role, at.x, at.fx);
    if (dims > 1) abm__store_coordinate(extra[ABM__Y], self->slot, role, at.y, at.fy);
    if (dims > 2) abm__store_coordinate(extra[ABM__Z], self->slot, role, at.z, at.fz);
}

ABM__FN void abm__move_in_turn(const abm__self *self, abm__point from, abm__point to) {
    abm__store_position(self, to);
    abm__rechain(self->own, (abm_u32)self->slot, from, to);
    if (self->at.role == ABM__FLOATER) return;

    abm__lodge(self->own, from, -1);
    abm__lodge(self->own, to, 1);
    abm__u8s(self->own->extra[ABM__FLAGS])[self->slot] |= ABM__MOVED;
}

/* A mirror stops a walker as a fixed edge does. */
ABM__FN int abm__walked_to(const abm__source *kind, int axis, int at) {
    if ((abm_u32)at < (abm_u32)kind->shape.size[axis]) return at;
    return kind->shape.edge[axis] == ABM_WRAP ? abm__fold_along(kind->keying.axes + axis, at, 0)
                                              : -1;
}

/* Gives where the walker then stands. */
ABM__FN abm__point abm__walk_in_turn(const abm__self *self, abm__point to) {
    const abm__source *own = self->own;
    const abm_u32 room = own->terms.turns.room;

    to.x = abm__walked_to(own, 0, to.x);
    to.y = abm__walked_to(own, 1, to.y);
    to.z = abm__walked_to(own, 2, to.z);
    const abm_u64 place = abm__key_of_place(&own->shape, to);

    abm__check(abm__view(own, self), place != ABM_NOBODY, ABM__LEFT_WORLD, 0);
    if (place == ABM_NOBODY || place == abm__key_of_place(&own->shape, self->at)) return self->at;
    if (!abm__insist(self, abm__reaches(own, self->at, to), ABM__OUT_OF_REACH, 0)) return self->at;
    if (room && abm__u32s(own->extra[ABM__OCCUPANCY])[place] >= room) return self->at;

    abm__move_in_turn(self, self->at, to);
    return to;
}

ABM__FN float abm__floated_to(const abm__self *self, int axis, float at) {
    const abm__shape *shape = &self->own->shape;
    const float inside =
        abm__brought_in(shape->low[axis], shape->extent[axis], shape->edge[axis], at);

    abm__check(abm__view(self->own, self), shape->edge[axis] == ABM_WRAP || inside == at,
               ABM__LEFT_WORLD, 0);
    return inside;
}

ABM__FN void abm__float_in_turn(const abm__self *self, abm__point to) {
    to.fx = abm__floated_to(self, 0, to.fx);
    if (to.dims > 1) to.fy = abm__floated_to(self, 1, to.fy);
    if (to.dims > 2) to.fz = abm__floated_to(self, 2, to.fz);

    if (abm__insist(self, abm__reaches(self->own, self->at, to), ABM__OUT_OF_REACH, 0))
        abm__move_in_turn(self, self->at, to);
}

/* A rule's own draws have numbers below this. It orders a shuffle, and those above it are jumps. */
#define ABM__SHUFFLING_DRAW ((abm_u64)1 << 32)

/* Draws places until one is empty. A jump has no reach, so no device runs one. */
ABM__FN void abm__jump_in_turn(const abm__self *self ABM__UNUSED, abm__point from ABM__UNUSED) {
#ifndef ABM_ON_DEVICE
    const abm__source *own = self->own;
    const int *size = own->shape.size;
    const abm_u32 places = (abm_u32)size[0] * (abm_u32)size[1] * (abm_u32)size[2];

    for (abm_u64 draw = ABM__SHUFFLING_DRAW + 1; *own->ledger->vacancies; draw++) {
        const abm_u32 place =
            abm__scale(abm__draw(self->key[0], self->key[1], self->id, draw), places);
        if (abm__u32s(own->extra[ABM__OCCUPANCY])[place]) continue;

        abm__move_in_turn(self, from, abm__point_of_place(own, place));
        return;
    }
#endif
}

/* -- A whole turn -- */

ABM__FN void abm__forget_outcomes(const abm__self *self) {
    const abm_u32 outcomes = self->own->terms.turns.outcomes;
    if (outcomes) abm__u8s(self->own->extra[ABM__FLAGS])[self->slot] &= (abm_u8)~outcomes;
}

/* The columns have the position that the rule asked for. Only children wait for abm_manage_all. */
ABM__FN void abm__end_agents_turn(const abm__self *self, abm__point asked, int kinds) {
    const abm__source *own = self->own;
    const int requests = self->asks->requests, is_floater = self->at.role == ABM__FLOATER;
    const int differs =
        is_floater ? asked.fx != self->at.fx || asked.fy != self->at.fy || asked.fz != self->at.fz
                   : asked.x != self->at.x || asked.y != self->at.y || asked.z != self->at.z;
    abm__asks births = *self->asks;
    abm__point at = self->at;

    births.requests &= ABM__SPAWN;
    abm__file_asks(own, self->slot, births, kinds & 1 << ABM__SPAWNS);

    if (self->at.dims && own->shape.dims && differs) {
        const abm__point to = abm__point_in(own, self->slot, self->at.role, self->at.dims);
        abm__store_position(self, self->at);

        if (!(requests & ABM__DIE) && is_floater) abm__float_in_turn(self, to);
        if (!(requests & ABM__DIE) && !is_floater) at = abm__walk_in_turn(self, to);
    }

    if (requests & ABM__DIE) abm__die_in_turn(own, self->slot);
    else if (requests & ABM__JUMP) abm__jump_in_turn(self, at);
}

ABM__FN abm__actor abm__place_actor(const abm__source *own, abm_u32 index) {
    const abm__shape *shape = &own->shape;
    const abm__point at = abm__point_of_place(own, index);
    const int is_inland = abm__is_inland(shape, at, abm_imax(shape->reach, 1));

    const abm__actor actor = {index, abm__slot_of_place(shape, at), at.x, at.y, at.z, is_inland};
    return actor;
}

ABM__FN abm__self abm__place_in_turn(const abm__source *own, const abm__frame *frame,
                                     abm__asks *asks, abm__actor actor) {
    const abm__point at = {actor.x,    actor.y,        actor.z,        own->shape.dims,
                           ABM__PLACE, (float)actor.x, (float)actor.y, (float)actor.z};
    abm__self self = abm__self_in(own, frame, asks, at, actor.slot, actor.index);

    self.index = actor.index;
    self.column = actor.x;
    self.row = actor.y;
    self.layer = actor.z;
    self.is_inland = actor.is_inland;
    return abm__in_turn(self);
}

// clang-format off
/* A clause's form, with a suffix, is a macro only where that matters. It then supplies the second
 * argument, in place of a default. */
#define ABM__SECOND(first, second, ...) second
#define ABM__SECOND_OF(...) ABM__SECOND(__VA_ARGS__)

#define ABM__AS_VIEW_CLOSES , ABM__CLOSE_VIEW
#define ABM__AS_ADDS_CLOSES , ABM__CLOSE_VIEW
#define ABM__AS_SHARES_CLOSES , ABM__CLOSE_VIEW
#define ABM__CLOSE_VIEW(kind, name) \
    abm__close_view(&abm__me, &name##__source, &name##__notes, kind);
#define ABM__CLOSE_NOTHING(kind, name)
#define ABM__CLOSE(closes, kind, name) ABM__SECOND_OF(closes, ABM__CLOSE_NOTHING, )(kind, name)
#define ABM__CLOSE_A(more, f, k, n, T, a, b, r) ABM__CLOSE(f##_CLOSES, k, n) more(ABM__CLOSE_B)
#define ABM__CLOSE_B(more, f, k, n, T, a, b, r) ABM__CLOSE(f##_CLOSES, k, n) more(ABM__CLOSE_A)

#if ABM__CHECKED
#define ABM__AUDIT_TURN(T) \
    T##__audit(abm__view(&abm__own, &abm__me), &abm__new, &abm__old, abm__writes);
#else
#define ABM__AUDIT_TURN(T)
#endif

/* Stores the fields that the rule may change. If it could have put a value to itself, or might
 * change a group, only those that it did change. It leaves them in `abm__stored`. */
#define ABM__STORE_TURN(T, changes) \
    ABM__AUDIT_TURN(T) \
    abm_u32 abm__stored = abm__writes & (changes); \
    if (abm__kinds & (1 << ABM__PUTS | 1 << ABM__GROUP)) \
        abm__stored = abm__storable(&abm__me, &abm__own, \
                                    abm__stored & T##__differences(&abm__new, &abm__old)); \
    T##__store(abm__own.column, abm__own.shape.stride, abm__me.slot, &abm__new, abm__stored);

#define ABM__PLACES_TURN(name, T, clauses, frame, actor, changes) \
    abm__asks abm__asked = abm__no_asks(); \
    const abm__self abm__me = abm__place_in_turn(&abm__own, &frame, &abm__asked, actor); \
    const struct T abm__old = T##__load(&abm__own, abm__me.slot), abm__past = abm__old; \
    struct T abm__new = abm__old; \
    ABM__CALL_ON_PLACE(name, &abm__new, clauses) \
    ABM__STORE_TURN(T, changes) \
    if (!abm__me.is_inland) { \
        ABM__FOR_GHOSTS(ABM__PLACE, &abm__own, abm__me.at, \
                        T##__store(abm__own.column, abm__own.shape.stride, abm__ghost, &abm__new, \
                                   abm__stored)) \
    } \
    ABM__FOR(CLOSE, clauses)

#define ABM__LISTS_TURN(name, kind, T, clauses, frame, index, changes) \
    if (!abm__is_dead(&abm__own, index)) { \
        abm__asks abm__asked = abm__no_asks(); \
        const struct T abm__old = T##__load(&abm__own, index); \
        struct T abm__new = abm__old; \
        const abm__self abm__me = abm__in_turn(abm__row_self( \
            &abm__own, &frame, &abm__asked, T##__where(&abm__old), index, \
            (kind) == ABM__AGENT_RULE)); \
        ABM__CALL_ON_LIST(name, &abm__new, clauses) \
        ABM__STORE_TURN(T, changes) \
        if ((kind) == ABM__AGENT_RULE) abm__forget_outcomes(&abm__me); \
        ABM__FOR(CLOSE, clauses) \
        if ((kind) == ABM__AGENT_RULE) \
            abm__end_agents_turn(&abm__me, T##__where(&abm__new), abm__kinds); \
    }
// clang-format on
