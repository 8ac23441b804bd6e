/* The files of --out and --stats: all opened before the run, and put in place after it. */
#include "demos/common/ranks.h"
#include "demos/common/run.h"
#include "demos/common/system.h"
#include <errno.h>

/* ---- Opening ---- */

DEMO_NORETURN static void refuse_ending(program *p, const char *path) {
    char endings[200];
    int size = snprintf(endings, sizeof endings, "%s%s", p->desc->draw ? " .png" : "",
                        p->desc->draw && !p->desc->run ? " .gif" : "");
    for (const demo_output *o = p->desc->outputs; o && o->ending && size < 180; o++)
        size += snprintf(endings + size, sizeof endings - (size_t)size, " %.16s", o->ending);
    program_refuse(p, "--out %s: the ending picks the format, and must be one of:%s", path,
                   p->is_sweep ? " .csv (in a sweep)" : endings);
}

static output classify(program *p, const char *path) {
    const demo_desc *desc = p->desc;
    output o = {.flag_name = "out", .path = path};
    if (p->is_sweep && text_ends_with(path, ".csv")) return o.kind = OUTPUT_RUNS, o;
    if (p->is_sweep) refuse_ending(p, path);
    for (o.format = desc->outputs; o.format && o.format->ending; o.format++)
        if (text_ends_with(path, o.format->ending)) return o.kind = OUTPUT_MODEL, o;
    o.format = NULL;
    if (desc->draw && text_ends_with(path, ".png")) return o.kind = OUTPUT_PNG, o;
    if (desc->draw && !desc->run && text_ends_with(path, ".gif")) o.kind = OUTPUT_GIF;
    else refuse_ending(p, path);
    return o;
}

/* A final state may replace the state that it came from. Nothing else may replace an input. */
static void spare_inputs(program *p, const output *o) {
    for (const setting *s = p->settings; s->flag; s++) {
        int is_checkpoint = s->text == p->common.resume;
        int is_successor =
            is_checkpoint ? o->path == p->common.save : o->format && o->format->write;
        if ((is_checkpoint || s->flag->type == FLAG_IS_FILE) && !is_successor &&
            system_same_file(s->text, o->path))
            program_refuse(p, "--%s %s would replace the file of --%s", o->flag_name, o->path,
                           s->flag->name);
    }
}

static void create(program *p, output *o) {
    const char *cause = NULL;
    /* Every rank runs the writers, since they read the tables together. */
    if (ranks_mine() == 0) cause = file_create(&o->file, o->path);
    else if (!(o->file.stream = fopen(SYSTEM_NOWHERE, "wb"))) cause = strerror(errno);
    if (cause) program_refuse(p, "--%s %s: %s", o->flag_name, o->path, cause);
    spare_inputs(p, o);
    for (const output *earlier = p->outputs; earlier < o; earlier++)
        if (file_same_target(&earlier->file, &o->file))
            program_refuse(p, "--%s %s is also the file of --%s", o->flag_name, o->path,
                           earlier->flag_name);
}

static output *add(program *p, output o) {
    if (p->output_count == MAX_OUTPUTS) program_refuse(p, "--out: over %d files", MAX_OUTPUTS);
    output *added = &p->outputs[p->output_count++];
    *added = o;
    create(p, added);
    return added;
}

/* abm_save does the writing. This only proves that it can. */
static void try_checkpoint(program *p) {
    output *o = add(p, (output){.flag_name = "save", .path = p->common.save});
    if (ranks_mine() == 0 && !o->file.temporary)
        program_refuse(p, "--save %s: a checkpoint must be a regular file", o->path);
    p->save_target = o->file.target;
    o->file.target = NULL;
    file_discard(&o->file);
    p->output_count--;
}

void outputs_open(program *p) {
    for (const setting *s = p->settings; s->flag; s++)
        if (!strcmp(s->flag->name, "out")) add(p, classify(p, s->text));
    if (p->common.stats)
        add(p, (output){.kind = OUTPUT_STATS, .flag_name = "stats", .path = p->common.stats});
    if (p->common.save) try_checkpoint(p);
    p->draws = p->samples = p->is_live;
    for (const output *o = p->outputs; o < p->outputs + p->output_count; o++) {
        p->draws |= o->kind == OUTPUT_PNG || o->kind == OUTPUT_GIF;
        p->samples |= p->draws || o->kind == OUTPUT_STATS || (o->format && o->format->append);
    }
}

/* ---- Writing ---- */

static const canvas *draw(demo *d) {
    if (d->canvas) picture_clear(d->canvas);
    else d->canvas = picture_new(d->width, d->height, 1, 0);
    run_draw(d, d->canvas);
    return d->canvas;
}

static void add_frame(demo *d, output *o) {
    enum { FRAME = 5, LAST_FRAME = 150 }; /* centiseconds */
    const canvas *c = draw(d);
    if (!o->gif) o->gif = picture_begin_gif(c, o->file.stream);
    program_need(d->program, o->gif != NULL);
    picture_add_frame(o->gif, c, d->is_finished ? LAST_FRAME : FRAME);
}

static void add_stats(const history *h, FILE *out, int first) {
    for (size_t k = 0; first && k < h->columns; k++) {
        text_put_csv(out, h->keys[k]);
        fputc(k + 1 < h->columns ? ',' : '\n', out);
    }
    for (size_t k = 0; k < h->columns; k++) {
        history_put_cell(out, h, h->keys[k], h->count - 1);
        fputc(k + 1 < h->columns ? ',' : '\n', out);
    }
}

void outputs_add_sample(demo *d, int first, int on_beat) {
    program *p = d->program;
    for (output *o = p->outputs; o < p->outputs + p->output_count; o++) {
        FILE *out = o->file.stream;
        if (o->kind == OUTPUT_GIF) add_frame(d, o);
        if (o->kind == OUTPUT_STATS) add_stats(&d->history, out, first);
        if (o->format && o->format->append && on_beat) o->format->append(d, d->model, out, first);
        if (ferror(out)) program_fail(p, "--%s %s: %s", o->flag_name, o->path, strerror(errno));
    }
}

void outputs_write(demo *d) {
    program *p = d->program;
    for (output *o = p->outputs; o < p->outputs + p->output_count; o++) {
        if (o->gif) picture_end_gif(o->gif), o->gif = NULL;
        if (o->kind == OUTPUT_PNG) program_need(p, picture_write_png(draw(d), o->file.stream));
        if (o->format && o->format->write) o->format->write(d, d->model, o->file.stream);
    }
}

/* One file that fails does not cost the others. */
void outputs_commit(program *p) {
    const output *failed = NULL;
    char first_cause[128];
    for (output *o = p->outputs; o < p->outputs + p->output_count; o++) {
        const char *cause = file_commit(&o->file);
        if (cause && !failed) failed = o, snprintf(first_cause, sizeof first_cause, "%s", cause);
    }
    if (failed) program_fail(p, "--%s %s: %s", failed->flag_name, failed->path, first_cause);
}

void outputs_remove_temporaries(const program *p) {
    for (const output *o = p->outputs; o < p->outputs + p->output_count; o++)
        if (o->file.temporary) system_remove(o->file.temporary);
}
