/* The inside of demo_main: a program is one command line, and a demo is one run of it. Models need
 * only demo.h. */
#ifndef RUN_H
#define RUN_H
#include "demos/common/demo.h"
#include "demos/common/figures.h"
#include "demos/common/picture.h"
#include "demos/common/text.h"

enum { STATUS_FAILED = 1, STATUS_REFUSED = 2 };
enum { MAX_OUTPUTS = 32, MAX_AXES = 8, MAX_RUNS = 100000 };

/* The values of the flags that all demos share. */
typedef struct {
    const char *device, *seed, *out, *stats, *save, *resume, *sweep, *compare;
    int64_t steps, every;
    int threads, repeat, show, no_show, json, help, version;
} common_options;

typedef struct {
    const flag *flag;
    const char *text;
} setting;

typedef enum { OUTPUT_MODEL, OUTPUT_PNG, OUTPUT_GIF, OUTPUT_STATS, OUTPUT_RUNS } output_kind;

typedef struct {
    output_kind kind;
    const char *flag_name, *path;
    const demo_output *format; /* of OUTPUT_MODEL */
    file_output file;
    picture_gif *gif;
} output;

/* An input file is read once, so that a pipe can serve many runs. */
typedef struct input {
    struct input *next;
    char *bytes;
    size_t size;
    char path[];
} input;

typedef struct {
    const demo_desc *desc;
    common_options common;
    setting *settings; /* as typed, in order */
    size_t setting_count;
    output outputs[MAX_OUTPUTS];
    int output_count;
    char *save_target; /* where --save leads, past any links */
    input *inputs;
    int is_sweep, is_live, draws, samples;
    int is_spoilt, has_progress, progress_shown;
    double started, progress_time;
} program;

typedef struct block block;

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

    figures figures;
    history history;
    int width, height;
    canvas *canvas;
};

/* ---- demo.c ---- */

DEMO_NORETURN void program_refuse(program *p, const char *format, ...) DEMO_PRINTF(2);
DEMO_NORETURN void program_fail(program *p, const char *format, ...) DEMO_PRINTF(2);
void program_need(program *p, int has_memory); /* fails unless it has */
void program_progress(program *p, const char *unit, int64_t done, int64_t total);
void program_clear_progress(program *p);
input *program_add_input(program *p, const char *path, char *bytes, size_t size); /* takes bytes */
void demo_free_blocks(demo *d);

/* ---- options.c ---- */

void options_parse(program *p, int argc, char **argv);
const flag *options_find(program *p, const char *name, size_t name_size); /* or refuses */
const char *options_typed(const program *p, const char *name); /* its last value, or NULL */
int options_is_common(const flag *f);
void options_apply(demo *d); /* the defaults, what was typed, then what is swept */
void options_put_help(const program *p);
void options_put_devices(void);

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

void run_draw(demo *d, canvas *c);
int run_cores(void); /* that this process may use */

/* ---- summary.c ---- */

void summary_add_device(demo *d, const char *key, abm_sim *sim);
void summary_add_totals(demo *d, uint64_t hash); /* steps, seconds, the rate and the hash */
void summary_add_seed(demo *d, uint64_t seed);
void summary_put(const program *p, const figures *f);

/* ---- outputs.c ---- */

void outputs_open(program *p); /* refuses what cannot be written */
void outputs_add_sample(demo *d, int first, int on_beat);
void outputs_write(demo *d);
void outputs_commit(program *p);
void outputs_remove_temporaries(const program *p); /* safe in a signal handler */

/* ---- checkpoint.c ---- */

void checkpoint_read_parameters(demo *d);
void checkpoint_read_state(demo *d);
void checkpoint_save(demo *d);

/* ---- The other ways to run ---- */

void live_run(demo *d);
void sweep_run(program *p);
void compare_run(program *p);
#endif
