/* A view is a source as one member sees it. A rule is inlined into its loop, so the compiler keeps
 * only what the rule uses, and settles each test on a view's kind or a member's role. */

/* One launch: a step, its random key, and a box of places or a range of rows. */
typedef struct abm__frame {
    abm_u64 step, key[2];
    int low[3], high[3];
} abm__frame;

typedef struct abm__point {
    int x, y, z, dims, role;
    float fx, fy, fz;
} abm__point;

/* What a rule does at all, as far as its compiler can tell. See ABM__PROBE. */
enum {
    ABM__LISTS_NEIGHBOURS,
    ABM__SEARCHES,
    ABM__USES_KEYS,
    ABM__ERRS,
    ABM__DRAWS,

    /* These tell ranks what a rule must see of each other's shares. */
    ABM__USES_INDEX,
    ABM__LOOKS_ASIDE,   /* by offset, into other layers */
    ABM__LOOKS_FURTHER, /* so, and more than ABM__ASIDE away */
    ABM__LOOKS_FAR,     /* by key, through a clause other than ABM_TABLE and ABM_GROUP */
    ABM__HABITS
};

enum { ABM__ASIDE = 8 };

/* What a member asks while its rule runs. It is filed when the rule ends. */
typedef struct abm__asks {
    int requests, children;
    abm_u64 claimed;
    int habits[ABM__HABITS];
    abm_u64 share; /* the amount that is claimed, as the bits of a number of the field's kind */
    float priority;
} abm__asks;

/* Checked mode runs a rule again with something changed that ought not to matter. */
enum { ABM__FOR_REAL, ABM__OTHER_PADDING, ABM__OTHER_PAST, ABM__AT_ORIGIN, ABM__TRIALS };

/* A grid's neighbourhood, for a loop that is compiled for so many points. */
enum { ABM__POINTS = 26 };

typedef struct abm__stencil {
    abm_i64 slots[ABM__POINTS]; /* from mine; 0 for a spare point */
    int dx[ABM__POINTS], dy[ABM__POINTS], dz[ABM__POINTS];
} abm__stencil;

#define ABM__GOLDEN 0x9e3779b97f4a7c15u /* 2^64 over the golden ratio */

/* Who is running. */
typedef struct abm__self {
    abm_i64 slot, index;
    abm_i64 column, row, layer; /* a place's, within its slab. In a canvass, `column` is a key */
    abm_u64 id, step, key[2];
    abm_u64 counter; /* of its draws: the id times ABM__GOLDEN */
    abm__point at;
    const abm__source *own;
    abm__asks *asks;
    int trial;

    int points;     /* of the stencil, or 0 for none */
    abm_u32 inside; /* a bit for each point that is one of my neighbours */
    const abm__stencil *stencil;
    const void *around; /* the structs of the nine places around me, if they have been read */
    int is_in_turn;
    int is_inland; /* known only for a place in its turn */
} abm__self;

#define ABM__NO_TAKER 0xffffffffu

/* What a member has done through one clause. */
typedef struct abm__notes {
    int has_key; /* the last key that the view gave out, and its slot */
    abm_u64 key;
    abm_i64 slot;

    abm_u32 taker; /* the last addition: its slot, or ABM__NO_TAKER, and its amount */
    abm_u64 amount;
    struct abm__postbag *postbag; /* for those before it */
    struct abm__tray *tray;       /* for requests to change links */
} abm__notes;

struct abm_view {
    const abm__source *source;
    const abm__self *self;
    abm__notes *notes; /* a clause's; `here` has none */
    int kind;          /* of the clause */
    int dims;          /* the position fields that its type has */
    int amounts;       /* ABM_ADDS, ABM_SHARES: ABM_F32, ABM_F64, or ABM_I64 for any integer */

    /* As `self` has them. gcc sees these copies before it judges which loops are short enough to
     * unroll, and a loop around a rule is vectorised only if the rule's own loops are unrolled. */
    int is_in_turn, is_canvassed, role;
    const void *around;
};

/* The vocabulary turns off to these in a rule that takes turns. A device builds one rule at a time.
 */
#ifdef ABM_ON_DEVICE
#define ABM__IN_TURN(view) ABM__TAKES_TURNS
#else
#define ABM__IN_TURN(view) (view).is_in_turn
#endif

#define ABM__IS_OWN_TURN(view) (ABM__IN_TURN(view) && (view).kind == ABM__HERE)

ABM__FN abm_i64 abm__slot_in_turn(abm_view view, abm_u64 key, abm_i64 slot);
ABM__FN void abm__check_look(abm_view view, abm__point place);
ABM__FN void abm__check_offset(abm_view view, int dx, int dy, int dz);
ABM__FN void abm__add_in_turn(abm_view adds, abm_u64 key, abm_i64 slot, abm_u64 word);

ABM__FN abm__asks abm__no_asks(void) {
    abm__asks none = {0, 0, 0, {0}, 0, 0};
    return none;
}

ABM__FN abm__notes abm__no_notes(void) {
    abm__notes none = {0, 0, 0, ABM__NO_TAKER, 0, 0, 0};
    return none;
}

/* Field by field: g++ clears a struct to initialise it, and then loses track of the zeros. */
ABM__FN abm_view abm__view(const abm__source *source, const abm__self *self) {
    abm_view here;
    here.source = source;
    here.self = self;
    here.notes = 0;

    here.kind = ABM__HERE;
    here.dims = 0;
    here.amounts = 0;

    here.is_in_turn = self->is_in_turn;
    here.is_canvassed = self->points > 0 && self->at.role == ABM__WALKER;
    here.role = self->at.role;
    here.around = self->around;
    return here;
}

/* Each member starts with clean notes. */
ABM__FN abm_view abm__clause_view(const abm__source *source, const abm__self *self,
                                  abm__notes *notes, int kind, int dims, int amounts) {
    abm_view view = abm__view(source, self);
    view.notes = notes;
    view.kind = kind;
    view.dims = dims;
    view.amounts = amounts;
    view.around = 0;

    notes->has_key = 0;
    if (self->trial) return view;

    notes->taker = ABM__NO_TAKER;
    notes->amount = 0;
    return view;
}

ABM__FN abm__self abm__self_in(const abm__source *own, const abm__frame *frame, abm__asks *asks,
                               abm__point at, abm_i64 slot, abm_u64 id) {
    // clang-format off
    abm__self self = {slot, slot, 0, 0, 0,
                      id, frame->step, {frame->key[0], frame->key[1]}, id * ABM__GOLDEN,
                      at, own, asks, 0, 0, 0, 0, 0, 0, 0};
    // clang-format on
    return self;
}

ABM__FN abm__self abm__row_self(const abm__source *own, const abm__frame *frame, abm__asks *asks,
                                abm__point at, abm_i64 slot, int is_agent) {
    if (!is_agent) {
        at.role = ABM__ROW;
        return abm__self_in(own, frame, asks, at, slot, (abm_u64)slot);
    }

    abm__self self =
        abm__self_in(own, frame, asks, at, slot, abm__u64s(own->extra[ABM__IDS])[slot]);
    self.index += own->shape.first_index;
    return self;
}

/* A slab also computes ghost layers, which on a wrapped axis stand for the far side. */
ABM__FN int abm__unslab(int local_at, int first, int size) {
    int at = local_at + first;
    return at + (size & -(at < 0)) - (size & -(at >= size)); /* a branch would stop vectorising */
}

ABM__FN abm__self abm__place_self(const abm__source *own, const abm__frame *frame, abm__asks *asks,
                                  abm_i64 column, int row, int layer) {
    const abm__shape *shape = &own->shape;
    int x = (int)column + shape->first[0];
    int y = abm__unslab(row, shape->first[1], shape->size[1]);
    int z = abm__unslab(layer, shape->first[2], shape->size[2]);
    abm__point at = {x, y, z, shape->dims, ABM__PLACE, (float)x, (float)y, (float)z};

    abm_i64 index = column + (shape->first[0] + shape->words * (y + (abm_i64)shape->size[1] * z));
    abm_i64 slot = column + (shape->origin + row * shape->pitch[1] + layer * shape->pitch[2]);

    abm__self self = abm__self_in(own, frame, asks, at, slot, (abm_u64)index);
    self.index = index;
    self.column = column;
    self.row = row;
    self.layer = layer;
    return self;
}

/* The slot of my sums, or of my parent. */
ABM__FN abm_i64 abm__linked(const abm__source *source, const abm__self *self, int kind) {
    if (kind == ABM__PARENT) return abm__u32s(source->extra[ABM__LINEAGE])[self->slot];
    return self->slot;
}

ABM__FN abm_u64 abm_id(abm_view here) { return here.self->id; }
ABM__FN abm_u64 abm_step(abm_view here) { return here.self->step; }

ABM__FN abm_i64 abm_index(abm_view here) {
    here.self->asks->habits[ABM__USES_INDEX] = 1;
    return here.self->index;
}

ABM__FN void abm__note_far_look(abm_view view) {
    if (view.kind != ABM__TABLE && view.kind != ABM__GROUP)
        view.self->asks->habits[ABM__LOOKS_FAR] = 1;
}

ABM__FN int abm__is_far(int offset) { return (offset < -ABM__ASIDE) | (offset > ABM__ASIDE); }

/* Only a place's compiler does not know the number of axes. A world is cut along its last axis. */
ABM__FN void abm__note_look(abm_view view, int dx, int dy, int dz) {
    const int dims = view.role == ABM__PLACE ? 0 : view.self->at.dims;
    const int along[3] = {dims <= 1 ? dx : 0, dims % 2 ? 0 : dy, dims % 3 ? 0 : dz};

    if (along[0] | along[1] | along[2]) view.self->asks->habits[ABM__LOOKS_ASIDE] = 1;
    if (abm__is_far(along[0]) | abm__is_far(along[1]) | abm__is_far(along[2]))
        view.self->asks->habits[ABM__LOOKS_FURTHER] = 1;
    if (ABM__IN_TURN(view)) return;
    if (ABM__CHECKED) abm__check_offset(view, dx, dy, dz);
}

ABM__FN int abm_x(abm_view here) { return here.self->at.x; }
ABM__FN int abm_y(abm_view here) { return here.self->at.y; }
ABM__FN int abm_z(abm_view here) { return here.self->at.z; }

ABM__FN int abm_bit_x(abm_view here, int bit) {
    return here.self->at.x + bit * here.source->shape.words;
}

/* An index that varies would keep the whole source in memory. */
ABM__FN int abm_size(abm_view view, int axis) {
    const abm__shape *shape = &view.source->shape;
    int x = shape->size[0], y = shape->size[1], z = shape->size[2];

    if (axis == 0) return x;
    return axis == 1 ? y : z;
}
