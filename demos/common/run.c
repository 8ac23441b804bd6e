/* One run of a model, stage by stage. */
#include "demos/common/ranks.h"
#include "demos/common/run.h"
#include "demos/common/system.h"

enum { MAX_CHART_SAMPLES = 4096 };

int run_cores(void) {
    abm_sim *sim;
    int cores = abm_open(&sim, &(abm_desc){.device = "cpu"}) ? 1 : abm_device(sim)->units;
    abm_close(sim);
    return cores;
}

/* ---- Starting ---- */

/* Until the first step, a call that is turned down is the fault of a flag or an input file. */
static void on_error(abm_status status, const char *message, void *user) {
    demo *d = user;
    int is_refusal = status == ABM_INVALID || status == ABM_NO_MEMORY || status == ABM_NO_DEVICE ||
                     status == ABM_BAD_FILE;
    (is_refusal && !d->is_running ? demo_refuse : demo_fail)(d, "%s", message);
}

void run_new(demo *d, program *p) {
    *d = (demo){.program = p, .common = p->common, .sim = d->sim, .opened_with = d->opened_with};
    d->sampled_step = -1;
    d->stride = 1;
    d->width = 800, d->height = 450;
    demo_picture_size(d, p->desc->width, p->desc->height);
    d->model = demo_alloc(d, 1, p->desc->model_size);
    d->options.communicator = ranks_communicator();
    d->options.on_error = on_error;
    d->options.user = d;
}

void run_configure(demo *d) {
    options_apply(d);
    if (d->program->desc->configure && !demo_resuming(d)) d->program->desc->configure(d, d->model);
}

/* Whether a simulation opened with `a` will do for `b`, given a new seed. */
static int opens_alike(const abm_desc *a, const abm_desc *b) {
    return a->device == b->device && a->threads == b->threads && a->vector == b->vector &&
           a->fuse == b->fuse && a->kernel_path == b->kernel_path && a->sources == b->sources &&
           !a->bandwidth && !b->bandwidth && a->user == b->user;
}

static void open_sim(demo *d) {
    if (d->sim && opens_alike(&d->opened_with, &d->options)) {
        abm_reset(d->sim, d->options.seed);
        return;
    }
    const char *device = d->options.device;
    size_t length = strlen(d->label);
    abm_close(d->sim);
    d->opened_with = d->options;
    if (device && !length) snprintf(d->label, sizeof d->label, "--device %.60s: ", device);
    abm_status status = abm_open(&d->sim, &d->options);
    if (status) on_error(status, abm_message(d->sim), d);
    d->label[length] = 0;
}

void run_start(demo *d) {
    const demo_desc *desc = d->program->desc;
    open_sim(d);
    if (demo_resuming(d)) checkpoint_read_parameters(d);
    if (desc->setup) desc->setup(d, d->model);
    if (demo_resuming(d)) checkpoint_read_state(d);
    else if (desc->populate) desc->populate(d, d->model);
    d->is_running = 1;
    d->is_finished = d->steps == 0;
    if (!d->program->is_sweep) d->program->started = system_seconds();
}

/* ---- Stepping ---- */

void run_take(demo *d, int64_t steps) {
    double built = abm_get_counters(d->sim).build_seconds, start = system_seconds();
    int64_t taken = d->program->desc->step(d, d->model, steps);
    abm_finish(d->sim);
    double spent = system_seconds() - start;
    d->seconds += fmax(0, spent - (abm_get_counters(d->sim).build_seconds - built));
    d->step += taken;
    d->is_finished = taken < steps || d->step >= demo_last_step(d);
}

void run_sample(demo *d) {
    const program *p = d->program;
    if (!p->samples || d->sampled_step == d->step) return;
    figures_free(&d->figures);
    if (p->desc->measure) p->desc->measure(d, d->model);
    if (!p->is_sweep && d->history.count >= MAX_CHART_SAMPLES) history_thin(&d->history);
    program_need(d->program, history_add(&d->history, d->step, &d->figures));
    if (p->draws && p->desc->watch) p->desc->watch(d, d->model);
    if (!p->is_sweep)
        outputs_add_sample(d, d->sampled_step < 0, (d->step - d->first_step) % demo_every(d) == 0);
    d->sampled_step = d->step;
}

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

/* Long calls let the runtime fuse steps, so the stride is as long as the wait allows. */
static void adapt_stride(demo *d, int64_t steps, double spent, double wanted) {
    double fitting = (double)steps * wanted / fmax(spent, 1e-9);
    d->stride = ranks_max((int64_t)fmax(1, fmin(fitting, fmin(32 * (double)steps, 1e15))));
}

void run_advance(demo *d, int64_t most, double seconds) {
    int64_t every = demo_every(d), to_sample = every - (d->step - d->first_step) % every;
    int64_t steps = least(most, demo_last_step(d) - d->step);
    double before = d->seconds;
    if (d->program->samples) steps = least(steps, to_sample);
    if (seconds > 0) steps = least(steps, d->stride);
    run_take(d, steps);
    if (seconds > 0) adapt_stride(d, steps, d->seconds - before, seconds);
    if (d->common.save && ranks_max(system_interrupted()) && !d->is_finished)
        d->is_finished = d->was_interrupted = 1;
    if (steps == to_sample || d->is_finished) run_sample(d);
}

void run_to_end(demo *d) {
    program *p = d->program;
    int is_awaited = !p->is_sweep && ranks_max(p->has_progress || p->common.save);
    run_sample(d);
    while (!d->is_finished) {
        run_advance(d, INT64_MAX, is_awaited ? 0.4 : 0);
        if (is_awaited) program_progress(p, "step", d->step - d->first_step, d->steps);
    }
}

/* ---- Ending ---- */

void run_draw(demo *d, canvas *c) {
    if (c) d->program->desc->draw(d, d->model, c);
    program_need(d->program, c && !c->out_of_memory);
}

void run_summarise(demo *d) {
    const demo_desc *desc = d->program->desc;
    if (!desc->run) figures_free(&d->figures);
    if (desc->measure) desc->measure(d, d->model);
    if (desc->summarise) desc->summarise(d, d->model);
    figures own = d->figures;
    d->figures = (figures){0};
    demo_text(d, "model", desc->name);
    summary_add_device(d, "device", d->sim);
    if (ranks_count() > 1) demo_integer(d, "ranks", ranks_count());
    summary_add_seed(d, demo_seed(d));
    summary_add_totals(d, abm_hash(d->sim));
    if (demo_resuming(d)) demo_integer(d, "total_steps", d->step);
    if (d->was_interrupted) demo_boolean(d, "interrupted", 1);
    if (!abm_device(d->sim)->same_bits) demo_boolean(d, "same_bits", 0);
    program_need(d->program, figures_append(&d->figures, &own));
    figures_free(&own);
}

void run_end(demo *d) {
    if (d->program->desc->cleanup) d->program->desc->cleanup(d, d->model);
    figures_free(&d->figures);
    history_free(&d->history);
    picture_free(d->canvas);
    demo_free_blocks(d);
}
