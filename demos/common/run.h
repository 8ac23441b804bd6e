/* The inside of demo_main: a program is one command line, and a demo is one run of it. Models need
 * only demo.h. The files stand here from the bottom up, and each calls only those before it. */
#ifndef RUN_H
#define RUN_H
#include "demos/common/figures.h"
#include "demos/common/program.h"
#include "demos/common/text.h"

typedef struct block block;

/* A member of a table, and the point of the picture at which it was drawn. */
typedef struct {
    abm_table *table; /* NULL for none */
    abm_u64 key;
    double x, y;
} mark;

struct demo {
    program *program;
    void *model;
    block *blocks; /* of demo_alloc */
    common_options common;
    setting swept[MAX_AXES + 1]; /* ends with a NULL flag */
    uint64_t seed_offset;        /* added to --seed */
    char label[256];             /* starts its messages, to tell it from other runs */
    int is_quiet, is_running, is_finished, was_interrupted;

    abm_sim *sim; /* outlives the run, for the next one of a sweep */
    abm_desc options, opened_with;

    int64_t step, first_step, sampled_step; /* sampled_step is -1 before any sample */
    int64_t steps, every;
    int64_t stride; /* steps a call, where someone is waiting between calls */
    double updates, seconds;
    int64_t launches;

    figures figures;
    history history;
    int width, height;
    canvas *canvas;

    /* Only a page sets these. They hear what draw says with demo_mark and demo_mark_grid. */
    void (*on_mark)(mark member);
    void (*on_grid)(abm_table *places, canvas_box box, int64_t width, int64_t height);
};

/* ---- demo.c: all that a model's callbacks may ask for, and these ---- */

void demo_free_blocks(demo *d);
void demo_add_figure(demo *d, const char *key, figure_kind kind, const char *text, double number);
void demo_draw_on(demo *d, canvas *c); /* fails if c is NULL */
int demo_knows_its_end(const demo *d); /* else demo_last_step is only a cap */

/* ---- options.c: the command line ---- */

extern const flag options_for_all[], options_for_simulations[];

void options_parse(program *p, int argc, char **argv);
const flag *options_find(program *p, const char *name, size_t name_size); /* or refuses */
int options_is_common(const flag *f);
void options_apply(demo *d); /* the defaults, what was typed, then what is swept */

/* ---- summary.c ---- */

void summary_add_device(demo *d, const char *key, abm_sim *sim);
void summary_add_totals(demo *d, uint64_t hash); /* steps, seconds, the rate and the hash */
void summary_add_seed(demo *d, uint64_t seed);
void summary_add_profile(demo *d); /* for JSON */
void summary_put_profile(demo *d); /* as text, unless the summary is JSON */
void summary_put(const program *p, const figures *f);

/* ---- outputs.c ---- */

void outputs_open(program *p); /* refuses what cannot be written */
void outputs_add_sample(demo *d, int first, int on_beat);
void outputs_write(demo *d);
void outputs_commit(program *p);

/* ---- checkpoint.c ---- */

void checkpoint_read_parameters(demo *d);
void checkpoint_read_state(demo *d);
void checkpoint_save(demo *d);

/* ---- run.c: the stages of a run, in order ---- */

void run_new(demo *d, program *p); /* d is zeroed, or has been through run_end */
void run_configure(demo *d);
void run_start(demo *d);
void run_take(demo *d, int64_t steps);
void run_advance(demo *d, int64_t most, double seconds); /* for about so long; samples when due */
void run_sample(demo *d);
void run_to_end(demo *d);
void run_summarise(demo *d);
void run_end(demo *d); /* keeps d->sim */

int run_cores(void); /* that this process may use */

/* ---- help.c, live.c, sweep.c and compare.c, among which command.c chooses ---- */

void help_put_flags(const program *p);
void help_put_devices(void);
void live_run(demo *d);
void sweep_run(program *p);
void compare_run(program *p);
#endif
