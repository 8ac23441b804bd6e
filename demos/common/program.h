/* One command line, and what all of its runs share: the settings, the files and the ways out. This
 * is the bottom of demo_main. run.h has the layers above it, and models need only demo.h. */
#ifndef PROGRAM_H
#define PROGRAM_H
#include "demos/common/demo.h"
#include "demos/common/picture.h"
#include <stdarg.h>

enum { STATUS_FAILED = 1, STATUS_REFUSED = 2 };
enum { MAX_OUTPUTS = 32, MAX_AXES = 8, MAX_RUNS = 100000 };

/* The values of the flags that all demos share. */
typedef struct {
    const char *device, *seed, *out, *stats, *save, *resume, *sweep, *compare;
    int64_t steps, every;
    int threads, repeat, show, no_show, profile, json, help, version;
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
    setting *settings; /* as typed, in order; ends with a NULL flag */
    size_t setting_count;

    output outputs[MAX_OUTPUTS];
    int output_count;
    char *save_target; /* where --save leads, past any links */
    input *inputs;

    int is_sweep;
    int is_live;   /* someone watches it run */
    int draws;     /* the model's draw will be called */
    int samples;   /* its measure will be called every --every steps */
    int is_spoilt; /* the exit status will be STATUS_FAILED */

    int has_progress, progress_shown;
    double started, progress_time; /* by system_seconds */
} program;

void program_free(program *p);

/* The last value that was typed for a flag, or NULL. */
const char *program_typed(const program *p, const char *name);

/* ---- Ending early. `label` starts the message, to tell one run from another. ---- */

DEMO_NORETURN void program_leave(program *p, int status, const char *label, const char *format,
                                 va_list arguments);
DEMO_NORETURN void program_refuse(program *p, const char *format, ...) DEMO_PRINTF(2);
DEMO_NORETURN void program_fail(program *p, const char *format, ...) DEMO_PRINTF(2);
void program_need(program *p, int has_memory); /* fails unless it has */

/* Reports a fault and goes on. */
void program_spoil(program *p, const char *label, const char *format, va_list arguments);

void program_remove_temporaries(const program *p); /* safe in a signal handler */

/* ---- Progress, on standard error ---- */

void program_progress(program *p, const char *unit, int64_t done, int64_t total); /* 0: unknown */
void program_clear_progress(program *p);

/* ---- Input files ---- */

/* Takes over `bytes`. Gives NULL without memory. */
input *program_add_input(program *p, const char *path, char *bytes, size_t size);

/* Reads a file, unless an earlier run has. Gives NULL, or the cause of a failure. */
const char *program_read(program *p, const char *path, size_t limit, const input **found);
#endif
