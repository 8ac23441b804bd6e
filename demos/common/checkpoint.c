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

/* An array's elements go as integers of their size, which is all that byte order needs. */
static abm_value field_value(demo *d, const char *prefix, const flag *f) {
    size_t count = f->type == FLAG_IS_ARRAY ? f->count : f->type == FLAG_IS_SIZE ? 2 : 1;
    size_t size = f->size / count;
    abm_scalar scalar = size == 8 ? ABM_I64 : size == 4 ? ABM_I32 : size == 2 ? ABM_I16 : ABM_I8;
    if (f->type == FLAG_IS_REAL) scalar = size == sizeof(float) ? ABM_F32 : ABM_F64;
    return (abm_value){join(d, prefix, f->name), scalar,
                       (abm_i64)(scalar == ABM_I8 ? f->size : count), (char *)d->model + f->offset};
}

/* ---- Saving ---- */

static abm_value bytes_value(const char *name, const char *bytes, size_t size) {
    return (abm_value){name, ABM_U8, (abm_i64)size, (void *)bytes};
}

static abm_value *add_fields(demo *d, abm_value *next, const char *prefix, const flag *flags) {
    for (const flag *f = flags; f && f->name; f++) {
        if (f->tuning) continue;
        const char *text =
            is_text(f) ? flag_format(f, d->model, demo_alloc(d, FLAG_VALUE, 1)) : NULL;
        if (text) *next++ = bytes_value(join(d, prefix, f->name), text, strlen(text));
        else if (!is_text(f)) *next++ = field_value(d, prefix, f);
    }
    return next;
}

static size_t count_flags(const flag *flags) {
    size_t count = 0;
    while (flags && flags[count].name) count++;
    return count;
}

void checkpoint_save(demo *d) {
    const program *p = d->program;
    const demo_desc *desc = p->desc;
    const input *inputs = desc->keeps_inputs ? p->inputs : NULL;
    size_t most = 3 + count_flags(desc->flags) + count_flags(desc->kept);
    for (const input *in = inputs; in; in = in->next) most += 2;

    abm_value *values = demo_alloc(d, most, sizeof *values), *next = values;
    *next++ = bytes_value("demo.model", desc->name, strlen(desc->name));
    *next++ = (abm_value){"demo.seed", ABM_U64, 1, &d->options.seed};
    *next++ = (abm_value){"demo.step", ABM_I64, 1, &d->step};
    next = add_fields(d, next, "flag", desc->flags);
    next = add_fields(d, next, "kept", desc->kept);
    for (int number = 0; inputs; inputs = inputs->next, number++) {
        *next++ = bytes_value(input_name(d, number, "path"), inputs->path, strlen(inputs->path));
        *next++ = bytes_value(input_name(d, number, "bytes"), inputs->bytes, inputs->size);
    }
    abm_save(d->sim, p->save_target ? p->save_target : p->common.save, values,
             (int)(next - values));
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

static void read_field(demo *d, const char *prefix, const flag *f) {
    char message[FLAG_MESSAGE];
    if (!is_text(f)) {
        read_exactly(d, field_value(d, prefix, f));
        return;
    }
    const char *text = read_bytes(d, join(d, prefix, f->name), NULL);
    if (f->type != FLAG_IS_CHOICE) memcpy((char *)d->model + f->offset, (void *)&text, sizeof text);
    else if (!flag_parse(f, d->model, text ? text : "", message))
        demo_refuse(d, "--resume %s: its %s", d->common.resume, message);
}

DEMO_NORETURN static void refuse_change(demo *d, const char *name, const char *saved) {
    demo_refuse(d, "--%s cannot change with --resume: in %s it is %s", name, d->common.resume,
                saved ? saved : "not given");
}

/* A parameter may be typed again, but only with the value that it had. */
static void read_flag(demo *d, const flag *f) {
    char typed_text[FLAG_VALUE], saved_text[FLAG_VALUE];
    const char *typed = flag_format(f, d->model, typed_text);
    read_field(d, "flag", f);
    const char *saved = flag_format(f, d->model, saved_text);
    if (demo_given(d, f->name) && (!saved || strcmp(typed, saved) != 0))
        refuse_change(d, f->name, saved);
    if (f->type == FLAG_IS_FILE && !d->program->desc->keeps_inputs)
        memset((char *)d->model + f->offset, 0, f->size);
}

static void read_kept(demo *d) {
    for (const flag *f = d->program->desc->kept; f && f->name; f++) read_field(d, "kept", f);
}

static void read_inputs(demo *d) {
    const char *path;
    for (int number = 0; (path = read_bytes(d, input_name(d, number, "path"), NULL)); number++) {
        size_t size = 0;
        const char *bytes = read_bytes(d, input_name(d, number, "bytes"), &size);
        char *copy = calloc(size + 1, 1);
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
    abm_load(d->sim, d->common.resume);
    read_kept(d);
}
