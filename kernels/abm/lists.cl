/* Lists. The compiler knows a list's kind, so ABM_EACH becomes the loop that suits that kind alone.
 * Each kind comes in batches, and a batch has candidates, of which some are members:
 *
 *   kind        a batch                                  a candidate
 *   EVERYONE    the table                                each index
 *   RANKS       a run of the index                       each rank
 *   NEARBY      on the CPU path, up to 64 candidates     each that a vector search found near
 *               on a device, a run of the index          each rank
 *               in turns, one agent from the chains       that agent
 *   ADJACENT    the neighbourhood                        each offset
 *   STENCIL     one point of a stencil                   that point; the batches are unrolled
 *   NEXT_DOOR   the same, on a map of agents             whoever is at that point */

enum { ABM__EVERYONE, ABM__RANKS, ABM__NEARBY, ABM__ADJACENT, ABM__STENCIL, ABM__NEXT_DOOR };

/* Counts the one turn of a loop in ABM_EACH. On the CPU path it is a pointer, since gcc folds a
 * number early, and then takes an `if` in the body for a loop of its own. It points to nothing on
 * the stack: the end of such an object's life, under a condition, would stop vectorising. */
// clang-format off
#ifdef ABM_ON_DEVICE
typedef int abm__once;
#define ABM__ONCE 0
#define ABM__WITH_ROOM(room, once) abm__hits room[1], *once = room; once < room + 1; once++
#else
typedef struct abm__hits *const *abm__once;
ABM__UNUSED static struct abm__hits *const ABM__ONCE[1] = {0};
#define ABM__WITH_ROOM(room, once) \
    abm__hits room[1], *const *once = ABM__ONCE; once < ABM__ONCE + 1; once++
#endif
// clang-format on

struct abm_list {
    abm_u64 id; /* this and the next four describe the present member */
    float dx, dy, dz, d2;

    abm_view view;
    int kind;
    abm_u32 begin, end; /* the candidates; for ABM__NEARBY, what to add to each rank found */

    int batch, batches;
    abm_u32 rank;
    abm_u64 left; /* how many candidates the batch has left, or a bit for each */

    abm_i64 slot;
    abm_i64 listed_at; /* the slot in the columns that the list reads */
    int is_member;
    int is_busy;    /* the body has begun and not ended, so a `break` leaves this set */
    abm_u32 inside; /* a stencil's members. Its loop goes on after a `break`, but with none */
    const struct abm__hits *found;
    abm__once turn, point; /* of the body; and of the loop over a point's one candidate */
};

#ifdef ABM_ON_DEVICE
typedef struct abm__hits {
    abm__search search;
    abm__trail trail;
} abm__hits;
#else
enum { ABM__HITS = 64, ABM__HITS_ROOM = ABM__HITS + ABM__LANES };

/* A batch of candidates, measured. */
typedef struct abm__hits {
    float dx[ABM__HITS_ROOM], dy[ABM__HITS_ROOM], dz[ABM__HITS_ROOM], d2[ABM__HITS_ROOM];
    abm_u32 rank[ABM__HITS_ROOM];
    abm_u64 members; /* a bit for each */
    int has_more;

    abm__search search;
    abm_i64 slot; /* that of the agent who looks, until its search has started; then -1 */
    abm__trail trail;

    int row_length, length; /* of a map's pattern, whose ranks run on along each row */
} abm__hits;

/* A bit for each place of a map's pattern that has an agent, when it is laid over `place`. The
 * map's bits fit the nearest cache, so the loop that follows learns its length soon. */
ABM__FN abm_u64 abm__present_around(const abm__source *map, abm_u32 place, abm_i64 slot) {
    const abm__hits *pattern = map->pattern;
    const abm_u64 in_row = ((abm_u64)1 << pattern->row_length) - 1;
    const abm_u32 later =
        map->terms.is_own ? abm__u32s(map->extra[ABM__KEYS])[slot + ABM__LANES] : place;
    abm_u64 present = 0;

    ABM__ROLLED
    for (int at = 0; at < pattern->length; at += pattern->row_length) {
        const abm_u32 first = place + pattern->rank[at];
        abm_u64 word;

        if (!map->terms.is_ranked)
            ABM__PREFETCH_TO_READ(abm__u32s(map->extra[ABM__ORDER]) +
                                  (int)(later + pattern->rank[at + 1]));
        memcpy(&word, abm__u8s(map->extra[ABM__STARTS]) + first / 8, sizeof word);
        present |= (word >> first % 8 & in_row) << at;
    }
    return present & pattern->members;
}
#endif

ABM__FN abm_list abm__list(abm_view view, int kind, abm_u32 begin, abm_u32 end) {
    abm_list list = {0, 0, 0, 0, 0, view, kind, begin, end, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    return list;
}

/* -- Making a list -- */

/* In turns, those on a place. `end` is its key plus 1. */
ABM__FN abm_list abm__chain_of(abm_view agents, abm_u64 place, int is_indexed) {
    abm_list list = abm__list(agents, ABM__NEARBY, 0, (abm_u32)place + 1);
    list.batches = is_indexed && place <= agents.source->lookup.span;

    abm__look_far(agents);
    if (ABM__CHECKED && list.batches)
        abm__check_look(agents, abm__point_of_place(agents.source, (abm_u32)place));
    return list;
}

ABM__FN abm_list abm__members(abm_view view, abm_u64 key, int is_indexed) {
    const abm__source *source = view.source;
    abm_list list = abm__list(view, ABM__RANKS, 0, 0);
    if (ABM__IN_TURN(view) && view.kind == ABM__NEAR) return abm__chain_of(view, key, is_indexed);
    if (!is_indexed || !ABM__OFTEN(key <= source->lookup.span)) return list;

    if (view.kind == ABM__NEAR && source->lookup.is_map) {
        list.begin = (abm_u32)key;
        list.end =
            list.begin + (abm__u32s(source->extra[ABM__ORDER])[key] != source->shape.nowhere);
        return list;
    }

    list.begin = abm__rank_of(source, key);
    list.end = (abm_u32)source->shape.count;
    if (ABM__OFTEN(key < source->lookup.span)) list.end = abm__rank_of(source, key + 1);
    return list;
}

ABM__FN abm_list abm_all(abm_view view) {
    abm_list list = abm__list(view, ABM__EVERYONE, 0, 0);
    if (ABM__IN_TURN(view)) abm__look_everywhere(view);
    abm__note_far_look(view);
    if (abm__check(view, view.kind != ABM__HERE, ABM__OWN_KEY, 0) && abm__is_whole(view))
        list.end = (abm_u32)view.source->shape.count;
    return list;
}

/* Agents on places are grouped by their place's key. */
ABM__FN abm_list abm_group(abm_view group, abm_u64 value) {
    int is_indexed = group.kind == ABM__NEAR || abm__comes_from(group, ABM__GROUP);
    abm__note_far_look(group);
    return abm__members(group, value - group.source->lookup.least, is_indexed);
}

ABM__FN abm_list abm_on3(abm_view agents, int dx, int dy, int dz) {
    abm_u64 place = abm__key_of_place(&agents.source->shape, abm__offset(agents, dx, dy, dz));
    int is_indexed = abm__comes_from(agents, ABM__NEAR);
    abm__note_look(agents, dx, dy, dz);
    return abm__members(agents, place, is_indexed && agents.role != ABM__FLOATER);
}

ABM__FN abm_list abm_on(abm_view agents, int dx, int dy) { return abm_on3(agents, dx, dy, 0); }

ABM__FN abm_list abm__stencil_list(abm_view view, int kind) {
    abm_list list = abm__list(view, kind, 0, 0);
    list.batches = view.self->points;
    list.inside = view.self->inside;
    return list;
}

ABM__FN abm_list abm_near(abm_view agents) {
    agents.self->asks->habits[ABM__SEARCHES] = 1;
#ifndef ABM_ON_DEVICE /* where the choice of two sources would put one on the stack */
    if (agents.kind == ABM__NEAR && agents.is_canvassed) {
        agents.source = agents.self->own;
        return abm__stencil_list(agents, ABM__NEXT_DOOR);
    }
#endif
    return abm__list(agents, abm__comes_from(agents, ABM__NEAR) ? ABM__NEARBY : ABM__RANKS, 0, 0);
}

ABM__FN abm_list abm_neighbours(abm_view grid) {
    abm_list list = abm__list(grid, ABM__ADJACENT, 0, 0);
    if (grid.kind == ABM__HERE) grid.self->asks->habits[ABM__LISTS_NEIGHBOURS] = 1;
    else grid.self->asks->habits[ABM__LOOKS_ASIDE] = 1;

    if (grid.kind == ABM__HERE && grid.role == ABM__PLACE && grid.self->points)
        return abm__stencil_list(grid, ABM__STENCIL);

    if (abm__is_grid(grid)) list.end = (abm_u32)grid.source->shape.neighbours;
    return list;
}

/* -- Visiting a candidate -- */

/* `rank` counts in the order of abm_read. Only the keys of agents are not their indices. */
ABM__FN void abm__visit_index(abm_list *list) {
    const abm__source *source = list->view.source;

    list->slot = list->listed_at = abm__slot_of_index(source, list->rank);
    list->id = list->rank;
    if (source->shape.role >= ABM__WALKER)
        list->id = abm__u64s(source->extra[ABM__IDS])[list->rank];
}

ABM__FN void abm__visit_rank(abm_list *list, abm_u32 rank) {
    const abm__source *source = list->view.source;

    /* Unless the rule asks for the id, a ranked list never reads the order. */
    list->listed_at = rank;
    if (list->view.kind == ABM__LINKS || !source->terms.is_ranked)
        list->listed_at = abm__u32s(source->extra[ABM__ORDER])[rank];
    list->slot = abm__u32s(source->extra[ABM__ORDER])[rank];
    list->id = (abm_u64)list->slot;
    if (source->shape.role != ABM__ROW) list->id = abm__u64s(source->extra[ABM__IDS])[list->slot];
}

ABM__FN void abm__visit_nearby(abm_list *list, abm__hits *hits) {
#if defined(ABM_ON_DEVICE) && ABM__TAKES_TURNS
    const abm_u32 rank = hits->trail.slot;
    const abm_pair pair = hits->trail.pair;
#elif defined(ABM_ON_DEVICE)
    const abm_u32 rank = list->rank;
    abm_pair pair;
    list->is_member = abm__meet_candidate(&hits->search, list->view.source, rank, &pair);
#else
    const int hit = abm__lowest_bit(list->left), on_places = list->view.role != ABM__FLOATER;
    const abm__hits *found = on_places ? list->found : hits;
    const abm_u32 rank = found->rank[hit] + list->begin;
    const abm_pair pair = {0, found->dx[hit], found->dy[hit], found->dz[hit], found->d2[hit]};
#endif

    list->dx = pair.dx;
    list->dy = pair.dy;
    list->dz = pair.dz;
    list->d2 = pair.d2;
    abm__visit_rank(list, rank);
}

ABM__FN void abm__measure_offset(abm_list *list, int dx, int dy, int dz) {
    list->dx = (float)dx;
    list->dy = (float)dy;
    list->dz = (float)dz;
    list->d2 = (float)(dx * dx + dy * dy + dz * dz);
}

ABM__FN void abm__visit_offset(abm_list *list, int dx, int dy, int dz) {
    abm__measure_offset(list, dx, dy, dz);
    list->id = abm__key_of_place(&list->view.source->shape, abm__offset(list->view, dx, dy, dz));
}

ABM__FN int abm__stays_in(const abm__shape *shape, int axis, int at) {
    return (shape->edge[axis] == ABM_WRAP) | ((abm_u32)at < (abm_u32)shape->size[axis]);
}

ABM__FN void abm__visit_adjacent(abm_list *list) {
    const abm__shape *shape = &list->view.source->shape;
    ABM_GLOBAL const int *offset = abm__ints(list->view.source->extra[ABM__OFFSETS]);
    offset += 3 * (abm_i64)list->rank;

    const int dx = offset[0], dy = offset[1], dz = offset[2];
    const abm__point at = abm__standing(list->view);
    abm__visit_offset(list, dx, dy, dz);

    const int reach = abm_imax(shape->reach, 1);
    const int is_known = ABM__IS_OWN_TURN(list->view) && at.role == ABM__PLACE;
    const int is_inland = is_known ? list->view.self->is_inland : abm__is_inland(shape, at, reach);
    if (!is_inland) {
        const abm__point mine = is_known ? at : abm__offset(list->view, 0, 0, 0);
        list->is_member = abm__stays_in(shape, 0, mine.x + dx) &
                          abm__stays_in(shape, 1, mine.y + dy) &
                          abm__stays_in(shape, 2, mine.z + dz);
    }

    /* A place reads its halo, which other threads and slabs leave alone. */
    if (!list->is_member) list->slot = shape->nowhere;
    else if (at.role == ABM__PLACE) list->slot = abm__slot_at(list->view, dx, dy, dz);
    else if (!is_inland)
        list->slot = abm__slot_of_place(shape, abm__offset(list->view, dx, dy, dz));
    else
        list->slot = (abm_i64)abm__slot_of_place(shape, at) + dx + dy * shape->pitch[1] +
                     dz * shape->pitch[2];
    list->listed_at = list->slot;
}

ABM__FN void abm__visit_point(abm_list *list) {
    const abm__self *self = list->view.self;
    const abm__stencil *stencil = self->stencil;
    const int point = list->batch;

    list->is_member = (list->inside & 1u << point) != 0;
    list->slot = list->listed_at = self->slot + stencil->slots[point];
    abm__visit_offset(list, stencil->dx[point], stencil->dy[point], stencil->dz[point]);
}

ABM__FN void abm__visit_door(abm_list *list) {
    const abm__source *map = list->view.source;
    const abm__stencil *stencil = list->view.self->stencil;
    const int point = list->batch;

    list->listed_at = list->view.self->column + stencil->slots[point];
    const abm_u32 slot = abm__u32s(map->extra[ABM__ORDER])[list->listed_at];
    list->is_member = ((list->inside & 1u << point) != 0) & (slot != (abm_u32)map->shape.nowhere);
    list->slot = (int)slot;
    list->id = abm__u64s(map->extra[ABM__IDS])[list->slot];
    abm__measure_offset(list, stencil->dx[point], stencil->dy[point], stencil->dz[point]);
}

/* Describes the present candidate, and gives where to read it. */
ABM__FN abm_i64 abm__visit(abm_list *list, abm__hits *hits) {
    list->is_member = 1;
    list->turn = ABM__ONCE;

    if (list->kind == ABM__EVERYONE) abm__visit_index(list);
    else if (list->kind == ABM__RANKS) abm__visit_rank(list, list->rank);
    else if (list->kind == ABM__NEARBY) abm__visit_nearby(list, hits);
    else if (list->kind == ABM__ADJACENT) abm__visit_adjacent(list);
    else if (list->kind == ABM__STENCIL) abm__visit_point(list);
    else abm__visit_door(list);

    if (ABM__IN_TURN(list->view) && list->kind <= ABM__RANKS)
        list->is_member = abm__slot_in_turn(list->view, list->id, list->slot) == list->slot;
    return list->listed_at;
}

ABM__FN ABM_GLOBAL void *const *abm__columns_of(const abm_list *list) {
#ifndef ABM_ON_DEVICE
    if (list->kind == ABM__RANKS || list->kind == ABM__NEARBY || list->kind == ABM__NEXT_DOOR)
        return list->view.source->listed;
#endif
    return list->view.source->column;
}

/* -- Walking -- */

ABM__FN abm_list abm__open_list(abm_list list, abm__hits *hits ABM__UNUSED) {
#if defined(ABM_ON_DEVICE) && !ABM__TAKES_TURNS
    if (list.kind != ABM__NEARBY) return list;

    hits->search.me = list.view.self->at;
    abm__start_search(&hits->search, list.view.source, list.view.self->slot);
    list.batches = hits->search.runs;
#endif
    return list;
}

ABM__FN void abm__open_batch(abm_list *list, abm__hits *hits) {
    const abm__source *source = list->view.source;
    list->rank = list->begin;
    list->left = list->end - list->begin;
    list->point = ABM__ONCE;
    if (list->kind != ABM__NEARBY) return;

#if defined(ABM_ON_DEVICE) && ABM__TAKES_TURNS
    const abm__self *self = list->view.self;
    if (list->batch == 0) abm__start_trail(source, &hits->trail, self->at, self->slot, list->end);

    list->left = abm__follow_trail(source, &hits->trail);
    list->batches += (int)list->left;
#elif defined(ABM_ON_DEVICE)
    abm__open_run(&hits->search, source);
    list->rank = hits->search.run.begin;
    list->left = hits->search.run.end - hits->search.run.begin;
#else
    const abm__point me = list->view.self->at;
    if (me.role != ABM__FLOATER && source->pattern &&
        abm__is_inland(&source->shape, me, (int)source->lookup.radius)) {
        list->found = source->pattern;
        list->begin = (abm_u32)abm__key_of_place(&source->shape, me);
        list->left = abm__present_around(source, list->begin, list->view.self->slot);
        return;
    }

    if (list->batch == 0) {
        hits->search.me = me;
        hits->slot = list->view.self->slot;
        if (ABM__IN_TURN(list->view)) hits->trail.place = list->end;
    }
    source->search(source->original, hits);
    list->found = hits;
    list->left = hits->members;
    list->batches += hits->has_more;
#endif
}

ABM__FN int abm__has_candidate(const abm_list *list) {
    return list->kind >= ABM__STENCIL ? list->point < ABM__ONCE + 1 : list->left > 0;
}

ABM__FN void abm__next_candidate(abm_list *list) {
    abm_u64 left = list->left - 1;
#ifndef ABM_ON_DEVICE
    if (list->kind == ABM__NEARBY) left &= list->left;
#endif

    list->rank++;
    if (list->kind >= ABM__STENCIL) list->point++;
    list->left = list->is_busy ? 0 : left;
}

ABM__FN void abm__next_batch(abm_list *list) {
    if (list->is_busy) list->inside = 0;
    list->batch = list->is_busy && list->kind < ABM__STENCIL ? list->batches : list->batch + 1;
}

// clang-format off
/* Runs the next statement for each candidate. The outermost loop only makes room for the hits. */
#define ABM__WALK(at, list) \
    ABM__UNROLL_SINGLE ABM__LOOP(ABM__WITH_ROOM(at##_room, at##_once)) \
    ABM__UNROLL_POINTS ABM__LOOP(abm_list at = abm__open_list(list, at##_room); \
                                 at.batch < at.batches; abm__next_batch(&at)) \
    ABM__LOOP(abm__open_batch(&at, at##_room); abm__has_candidate(&at); abm__next_candidate(&at))

/* The innermost loop declares the member, and turns once, or not at all. */
#define ABM_EACH(T, name, list) \
    ABM__WALK(name##_at, list) \
        ABM__LOOP(T name = T##__visit(&name##_at, name##_at_room); \
                  name##_at.turn < ABM__ONCE + 1 && \
                  (name##_at.is_busy = name##_at.is_member) != 0; \
                  name##_at.turn++, name##_at.is_busy = 0, (void)name)
// clang-format on

ABM__FN int abm__is_counted(abm_list list) {
    return list.kind == ABM__EVERYONE || (list.kind == ABM__RANKS && !abm__has_dead(list.view));
}

ABM__FN int abm_length(abm_list list) {
    int count = 0;
    if (list.kind == ABM__EVERYONE && abm__has_dead(list.view)) return (int)abm_total(list.view);
    if (abm__is_counted(list)) return (int)(list.end - list.begin);

    ABM__WALK (at, list) {
        abm__visit(&at, at_room);
        count += at.is_member;
    }
    return count;
}

ABM__FN abm_u64 abm_pick(abm_list list, int draw) {
    const int length = abm_length(list);
    int skip = abm_below(list.view, draw, length);
    abm_u64 id = ABM_NOBODY;
    abm_i64 slot = list.view.source->shape.nowhere;

    if (!abm__is_counted(list)) {
        ABM__WALK (at, list) {
            abm__visit(&at, at_room);
            skip -= at.is_member;
            if (at.is_member & (skip == -1)) id = at.id;
        }
        return id;
    }

    if (length) {
        list.rank = list.begin + (abm_u32)skip;
        if (abm__has_dead(list.view)) list.rank = abm__find_living(list.view.source, list.rank);
        abm__visit(&list, 0);
        id = list.id;
        slot = list.slot;
    }
    return abm__give_key(list.view, id, slot);
}
