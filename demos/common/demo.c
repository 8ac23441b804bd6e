/* demo_main, the ways out of it, and what a model's callbacks may ask for. */
#include "demos/common/ranks.h"
#include "demos/common/run.h"
#include "demos/common/system.h"
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

/* ---- Ending early ---- */

static program *volatile running; /* for signal handlers */

static void tidy(void) {
    if (running) outputs_remove_temporaries(running);
}

static void report(const char *message) {
    text_put_plain(stderr, message);
    fputc('\n', stderr);
    fflush(stderr);
}

/* Needs the lock. */
static const char *compose(const program *p, const char *label, const char *format,
                           va_list arguments) {
    static char message[16384]; /* room for a build log */
    int start = snprintf(message, sizeof message, "%.64s: %s", p->desc->name, label);
    vsnprintf(message + start, sizeof message - (size_t)start, format, arguments);
    return message;
}

DEMO_NORETURN static void leave(program *p, const char *label, int status, const char *format,
                                va_list arguments) {
    system_lock(); /* for good: of a sweep's threads, only the first speaks */
    const char *message = compose(p, label, format, arguments);
    fflush(stdout);
    system_leave_screen();
    program_clear_progress(p);
    tidy();
    ranks_exit(status, report, message);
}

#define LEAVE(p, label, status) \
    va_list arguments; \
    va_start(arguments, format); \
    leave(p, label, status, format, arguments)

void program_refuse(program *p, const char *format, ...) { LEAVE(p, "", STATUS_REFUSED); }
void program_fail(program *p, const char *format, ...) { LEAVE(p, "", STATUS_FAILED); }
void demo_refuse(demo *d, const char *format, ...) { LEAVE(d->program, d->label, STATUS_REFUSED); }
void demo_fail(demo *d, const char *format, ...) { LEAVE(d->program, d->label, STATUS_FAILED); }

void demo_spoil(demo *d, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    system_lock();
    d->program->is_spoilt = 1;
    program_clear_progress(d->program);
    if (ranks_mine() == 0) report(compose(d->program, d->label, format, arguments));
    system_unlock();
    va_end(arguments);
}

void program_need(program *p, int has_memory) {
    if (!has_memory) program_fail(p, "out of memory");
}

/* ---- Progress ---- */

void program_progress(program *p, const char *unit, int64_t done, int64_t total) {
    double now = system_seconds(), spent = now - p->started;
    if (!p->has_progress || done == 0 || spent < 1 || now < p->progress_time + 0.2) return;
    double share = (double)done / (double)total, left = spent / share - spent;
    fprintf(stderr, "\r%s %lld of %lld, %.0f%%, about %.0f %s left\033[K", unit, (long long)done,
            (long long)total, floor(100 * share), left < 120 ? left : left / 60,
            left < 120 ? "s" : "min");
    fflush(stderr);
    p->progress_time = now, p->progress_shown = 1;
}

void program_clear_progress(program *p) {
    if (p->progress_shown) fputs("\r\033[K", stderr);
    p->progress_shown = 0;
}

/* ---- The run ---- */

abm_sim *demo_sim(demo *d) { return d->sim; }
abm_desc *demo_options(demo *d) { return &d->options; }
uint64_t demo_seed(const demo *d) { return d->options.seed; }
int demo_resuming(const demo *d) { return d->common.resume != NULL; }
int demo_draws(const demo *d) { return d->program->draws; }
int64_t demo_step(const demo *d) { return d->step; }
int64_t demo_last_step(const demo *d) { return d->first_step + d->steps; }
void demo_add_updates(demo *d, double updates) { d->updates += updates; }

int64_t demo_every(const demo *d) {
    int64_t samples = d->program->is_live && !d->program->output_count ? 400 : 100;
    return d->every ? d->every : d->steps > samples ? (d->steps + samples - 1) / samples : 1;
}

int demo_given(const demo *d, const char *flag_name) {
    for (const setting *s = d->swept; s->flag; s++)
        if (!strcmp(s->flag->name, flag_name)) return 1;
    return options_typed(d->program, flag_name) != NULL;
}

void demo_default_steps(demo *d, int64_t steps, int64_t every) {
    if (steps > 0 && !demo_given(d, "steps")) d->steps = steps;
    if (every > 0 && !demo_given(d, "every")) d->every = every;
}

void demo_picture_size(demo *d, int width, int height) {
    if (width > 0) d->width = width;
    if (height > 0) d->height = height;
}

void demo_print(demo *d, const char *format, ...) {
    char text[4096];
    va_list arguments;
    if (d->is_quiet || d->common.json || ranks_mine() > 0) return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    program_clear_progress(d->program);
    text_put_plain(stdout, text);
}

/* ---- Memory and input ---- */

struct block {
    union {
        block *next;
        char padding[16]; /* keeps malloc's alignment for what follows */
    } link;
};

void *demo_alloc(demo *d, size_t count, size_t size) {
    int fits = size == 0 || count <= SIZE_MAX / 2 / size;
    block *b = fits ? calloc(1, sizeof *b + count * size) : NULL;
    if (!b)
        (d->is_running ? demo_fail : demo_refuse)(d, "out of memory: %.0f MB more are needed",
                                                  ceil((double)count * (double)size / 1e6));
    b->link.next = d->blocks;
    d->blocks = b;
    return b + 1;
}

void demo_free_blocks(demo *d) {
    for (block *next; d->blocks; d->blocks = next) next = d->blocks->link.next, free(d->blocks);
}

input *program_add_input(program *p, const char *path, char *bytes, size_t size) {
    input *in = malloc(sizeof *in + strlen(path) + 1);
    if (!in) return free(bytes), NULL;
    in->next = p->inputs, in->bytes = bytes, in->size = size;
    memcpy(in->path, path, strlen(path) + 1);
    return p->inputs = in;
}

const char *demo_read(demo *d, const char *path, size_t limit, size_t *size) {
    const char *cause = NULL;
    char *bytes;
    size_t length;
    system_lock();
    const input *in = d->program->inputs;
    while (in && strcmp(in->path, path) != 0) in = in->next;
    if (!in && !(cause = file_read(path, limit, &bytes, &length)))
        in = program_add_input(d->program, path, bytes, length);
    system_unlock();
    if (cause == file_too_large || (in && in->size > limit))
        demo_refuse(d, "%s: %s: the limit is %llu bytes", path, file_too_large,
                    (unsigned long long)limit);
    if (!in) demo_refuse(d, "%s: %s", path, cause ? cause : "out of memory");
    if (size) *size = in->size;
    return in->bytes;
}

/* ---- The program ---- */

static void run_once(program *p) {
    demo d = {0};
    run_new(&d, p);
    run_configure(&d);
    run_start(&d);
    if (p->common.save) system_defer_interrupt();
    if (p->desc->run) {
        double start = system_seconds();
        p->desc->run(&d, d.model);
        d.seconds = system_seconds() - start;
    } else (p->is_live ? live_run : run_to_end)(&d);
    program_clear_progress(p);
    if (p->common.save) checkpoint_save(&d);
    run_summarise(&d);
    outputs_write(&d);
    outputs_commit(p);
    summary_put(p, &d.figures);
    run_end(&d);
    abm_close(d.sim);
}

static int run_program(program *p) {
    outputs_open(p);
    p->has_progress = !p->is_live && ranks_mine() == 0 && system_is_terminal(stderr);
    (p->common.compare ? compare_run : p->is_sweep ? sweep_run : run_once)(p);
    return p->is_spoilt ? STATUS_FAILED : 0;
}

static void free_program(program *p) {
    for (input *next; p->inputs; p->inputs = next)
        next = p->inputs->next, free(p->inputs->bytes), free(p->inputs);
    free(p->settings), free(p->save_target);
}

int demo_main(const demo_desc *desc, int argc, char **argv) {
    program p = {.desc = desc};
    int status = 0;
    ranks_start(&argc, &argv);
    system_start(&argc, &argv);
    running = &p;
    system_on_interrupt(tidy);
    options_parse(&p, argc, argv);
    int lists = p.common.device && text_find_word("list", p.common.device) == 0;
    if (!p.common.help && !p.common.version && !lists) status = run_program(&p);
    else if (ranks_mine() == 0) {
        if (p.common.help) options_put_help(&p);
        else if (p.common.version) printf("%s, with abm.h %s\n", desc->name, ABM_VERSION);
        else options_put_devices();
    }
    if (fflush(stdout) || ferror(stdout)) program_fail(&p, "standard output: %s", strerror(errno));
    running = NULL;
    free_program(&p);
    ranks_stop();
    return status;
}
