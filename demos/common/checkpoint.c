/* --save and --resume. Beside the tables, a checkpoint has these values:
 *
 *     demo.model, demo.seed, demo.step   the program's name as text, and two 64-bit integers
 *     flag.NAME, kept.NAME               a field; choices and file names are text
 *     input.N.path, input.N.bytes        each input file, if the model keeps its inputs
 */
#include "demos/common/ranks.h"
#include "demos/common/run.h"
#include <stdlib.h>

enum { NAME_SIZE = 64 };

static const char *join(demo *d, const char *prefix, const char *name) {
    char *text = demo_alloc(d, NAME_SIZE, 1);
    snprintf(text, NAME_SIZE, "%s.%s", prefix, name);
    return text;
}

static const char *input_name(demo *d, int number, const char *part) {
    char prefix[TEXT_NUMBER];
    snprintf(prefix, sizeof prefix, "input.%d", number);
    return join(d, prefix, part);
}

static int is_text(const flag *f) {
    return f->type == FLAG_IS_TEXT || f->type == FLAG_IS_FILE || f->type == FLAG_IS_CHOICE;
}

static size_t element_count(const flag *f) {
    if (f->type == FLAG_IS_ARRAY) return f->count;
    return f->type == FLAG_IS_SIZE ? 2 : 1;
}

/* An array's elements go as integers of their size, which is all that byte order needs. */
static abm_scalar scalar_of(const flag *f) {
    size_t size = f->size / element_count(f);
    if (f->type == FLAG_IS_REAL) return size == sizeof(float) ? ABM_F32 : ABM_F64;

    switch (size) {
    case sizeof(int64_t): return ABM_I64;
    case sizeof(int32_t): return ABM_I32;
    case sizeof(int16_t): return ABM_I16;
    default: return ABM_I8;
    }
}

static void *field_of(demo *d, const flag *f) { return (char *)d->model + f->offset; }

static abm_value field_value(demo *d, const char *prefix, const flag *f) {
    abm_scalar scalar = scalar_of(f);
    size_t count = scalar == ABM_I8 ? f->size : element_count(f);
    return (abm_value){join(d, prefix, f->name), scalar, (abm_i64)count, field_of(d, f)};
}

/* ---- Saving ---- */

static abm_value bytes_value(const char *name, const char *bytes, size_t size) {
    return (abm_value){name, ABM_U8, (abm_i64)size, (void *)bytes};
}

static abm_value *add_fields(demo *d, abm_value *next, const char *prefix, const flag *flags) {
    for (const flag *f = flags; f && f->name; f++) {
        if (f->tuning) continue;
        if (!is_text(f)) {
            *next++ = field_value(d, prefix, f);
            continue;
        }

        const char *text = flag_format(f, d->model, demo_alloc(d, FLAG_VALUE, 1));
        if (text) *next++ = bytes_value(join(d, prefix, f->name), text, strlen(text));
    }
    return next;
}

static abm_value *add_inputs(demo *d, abm_value *next) {
    int number = 0;
    for (const input *in = d->program->inputs; in; in = in->next) {
        *next++ = bytes_value(input_name(d, number, "path"), in->path, strlen(in->path));
        *next++ = bytes_value(input_name(d, number, "bytes"), in->bytes, in->size);
        number++;
    }
    return next;
}

static size_t count_flags(const flag *flags) {
    size_t count = 0;
    while (flags && flags[count].name) count++;
    return count;
}

static size_t most_values(const program *p) {
    enum { OF_THE_DEMO = 3, OF_AN_INPUT = 2 };
    size_t most = OF_THE_DEMO + count_flags(p->desc->flags) + count_flags(p->desc->kept);
    for (const input *in = p->inputs; in; in = in->next) most += OF_AN_INPUT;
    return most;
}

void checkpoint_save(demo *d) {
    const program *p = d->program;
    const demo_desc *desc = p->desc;
    abm_value *values = demo_alloc(d, most_values(p), sizeof *values);

    abm_value *next = values;
    *next++ = bytes_value("demo.model", desc->name, strlen(desc->name));
    *next++ = (abm_value){"demo.seed", ABM_U64, 1, &d->options.seed};
    *next++ = (abm_value){"demo.step", ABM_I64, 1, &d->step};
    next = add_fields(d, next, "flag", desc->flags);
    next = add_fields(d, next, "kept", desc->kept);
    if (desc->keeps_inputs) next = add_inputs(d, next);

    const char *path = p->save_target ? p->save_target : p->common.save;
    abm_save(d->sim, path, values, (int)(next - values));
    if (d->was_interrupted && ranks_mine() == 0)
        fprintf(stderr, "%s: saved at step %lld; --resume goes on from there\n", desc->name,
                (long long)d->step);
}

/* ---- Resuming ---- */

static void read_exactly(demo *d, abm_value value) {
    abm_i64 wanted = value.count;
    abm_peek(d->sim, d->common.resume, &value, 1);
    if (value.count != wanted)
        demo_refuse(d, "--resume %s: it lacks this program's %s", d->common.resume, value.name);
}

/* With a 0 after them, or NULL if there is no such value. */
static char *read_bytes(demo *d, const char *name, size_t *size) {
    abm_value value = {name, ABM_U8, 0, NULL};
    abm_peek(d->sim, d->common.resume, &value, 1);
    if (value.count < 0) return NULL;

    value.data = demo_alloc(d, (size_t)value.count + 1, 1);
    read_exactly(d, value);
    if (size) *size = (size_t)value.count;
    return value.data;
}

static int predates(demo *d, const char *prefix, const flag *f) {
    if (!f->optional) return 0;

    abm_scalar scalar = is_text(f) ? ABM_U8 : scalar_of(f);
    abm_value value = {join(d, prefix, f->name), scalar, 0, NULL};
    abm_peek(d->sim, d->common.resume, &value, 1);
    return value.count < 0;
}

static void parse_field(demo *d, const flag *f, const char *text) {
    char message[FLAG_MESSAGE];
    if (!flag_parse(f, d->model, text, message))
        demo_refuse(d, "--resume %s: its %s", d->common.resume, message);
}

static void read_field(demo *d, const char *prefix, const flag *f) {
    if (!is_text(f)) {
        read_exactly(d, field_value(d, prefix, f));
        return;
    }

    const char *text = read_bytes(d, join(d, prefix, f->name), NULL);
    if (f->type == FLAG_IS_CHOICE) parse_field(d, f, text ? text : "");
    else memcpy(field_of(d, f), (void *)&text, sizeof text);
}

static void restore_default(demo *d, const flag *f) {
    memset(field_of(d, f), 0, f->size);
    if (f->value) parse_field(d, f, f->value);
}

DEMO_NORETURN static void refuse_change(demo *d, const char *name, const char *saved) {
    demo_refuse(d, "--%s cannot change with --resume: in %s it is %s", name, d->common.resume,
                saved ? saved : "not given");
}

/* A parameter may be typed again, but only with the value that it had. */
static void read_flag(demo *d, const flag *f) {
    char typed_text[FLAG_VALUE], saved_text[FLAG_VALUE];
    const char *typed = flag_format(f, d->model, typed_text);

    if (predates(d, "flag", f)) restore_default(d, f);
    else read_field(d, "flag", f);

    const char *saved = flag_format(f, d->model, saved_text);
    if (demo_given(d, f->name) && (!saved || strcmp(typed, saved) != 0))
        refuse_change(d, f->name, saved);
    if (f->type == FLAG_IS_FILE && !d->program->desc->keeps_inputs)
        memset(field_of(d, f), 0, f->size);
}

static void read_kept(demo *d) {
    for (const flag *f = d->program->desc->kept; f && f->name; f++)
        if (!predates(d, "kept", f)) read_field(d, "kept", f);
}

static void read_inputs(demo *d) {
    for (int number = 0;; number++) {
        const char *path = read_bytes(d, input_name(d, number, "path"), NULL);
        if (!path) return;

        size_t size = 0;
        const char *bytes = read_bytes(d, input_name(d, number, "bytes"), &size);
        char *copy = calloc(size + 1, 1); /* the program's, which outlives the run's memory */
        if (copy && bytes) memcpy(copy, bytes, size);
        program_need(d->program, copy && program_add_input(d->program, path, copy, size));
    }
}

static void read_seed_and_step(demo *d) {
    char text[TEXT_NUMBER];
    uint64_t typed = d->options.seed;
    read_exactly(d, (abm_value){"demo.seed", ABM_U64, 1, &d->options.seed});
    read_exactly(d, (abm_value){"demo.step", ABM_I64, 1, &d->step});
    snprintf(text, sizeof text, "%llu", (unsigned long long)d->options.seed);
    if (demo_given(d, "seed") && typed != d->options.seed) refuse_change(d, "seed", text);
    if (d->step < 0 || d->step > INT64_MAX / 2)
        demo_refuse(d, "--resume %s: its step is out of range", d->common.resume);
    d->first_step = d->step;
}

void checkpoint_read_parameters(demo *d) {
    const demo_desc *desc = d->program->desc;
    const char *model = read_bytes(d, "demo.model", NULL);
    if (!model || strcmp(model, desc->name) != 0)
        demo_refuse(d, "--resume %s: it was saved by %.64s, not by %s", d->common.resume,
                    model ? model : "another program", desc->name);

    read_seed_and_step(d);
    for (const flag *f = desc->flags; f && f->name; f++)
        if (!f->tuning) read_flag(d, f);
    read_kept(d);
    if (desc->keeps_inputs) read_inputs(d);
    abm_reset(d->sim, d->options.seed);
}

void checkpoint_read_state(demo *d) {
    const demo_desc *desc = d->program->desc;
    if (desc->load) desc->load(d, d->model, d->common.resume);
    else abm_load(d->sim, d->common.resume);

    read_kept(d); /* again, since setup may have written to them */
}
