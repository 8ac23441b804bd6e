/* The command line: the shared flags, and what may go with what. */
#include "demos/common/ranks.h"
#include "demos/common/run.h"
#include "demos/common/system.h"
#include <errno.h>
#include <stdlib.h>

#define MAX_STEPS 1e15 /* a double holds any such count exactly */

const flag options_for_all[] = {
    {"device", FLAG_TEXT(common_options, device), .placeholder = "NAME",
     .help = "auto, cpu, opencl, opencl:N, or list to see them; a model can be cut over "
             "opencl:0,opencl:1 (default ABM_DEVICE, or auto: a GPU if one works)"},
    {"threads", FLAG_INT(common_options, threads), .min = 1, .max = 1024,
     .help = "threads of the CPU path (default one a core)"},
    {"seed", FLAG_TEXT(common_options, seed), .value = "1", .placeholder = "N",
     .help = "settles every random number"},
    {"profile", FLAG_SWITCH(common_options, profile),
     .help = "also give the time of each rule, and of each phase of the runtime"},
    {"json", FLAG_SWITCH(common_options, json), .help = "print the summary as one JSON object"},
    {"help", FLAG_SWITCH(common_options, help), .help = "print this"},
    {"version", FLAG_SWITCH(common_options, version), .help = "print the version of abm.h"},
    {"out", FLAG_TEXT(common_options, out), .placeholder = "FILE",
     .help = "write a file; may be repeated. The ending picks the format:"},
    {0}};

const flag options_for_simulations[] = {
    {"steps", FLAG_INT(common_options, steps), .min = 0, .max = MAX_STEPS,
     .help = "steps to take; 0 gives the initial state"},
    {"every", FLAG_INT(common_options, every), .min = 1, .max = MAX_STEPS,
     .help = "steps between frames and samples"},
    {"stats", FLAG_TEXT(common_options, stats), .placeholder = "FILE.csv",
     .help = "write the model's figures over time, one row a sample"},
    {"show", FLAG_SWITCH(common_options, show),
     .help = "draw in the terminal: space pauses, s steps, q quits (default in a terminal, if "
             "no file or --json is asked for)"},
    {"no-show", FLAG_SWITCH(common_options, no_show), .help = "print only the summary"},
    {"save", FLAG_TEXT(common_options, save), .placeholder = "FILE",
     .help = "write a checkpoint at the end, or at Ctrl-C"},
    {"resume", FLAG_TEXT(common_options, resume), .placeholder = "FILE",
     .help = "go on from a checkpoint, with its parameters, for --steps more"},
    {"sweep", FLAG_TEXT(common_options, sweep), .placeholder = "NAME=FROM:TO:STEP",
     .help = "run for each value of the flag NAME, or of NAME=A,B,C; may be repeated. "
             "--out FILE.csv then has a row a run"},
    {"repeat", FLAG_INT(common_options, repeat), .value = "1", .min = 1, .max = MAX_RUNS,
     .help = "runs for each value, each with its own seed"},
    {"compare", FLAG_TEXT(common_options, compare), .placeholder = "DEVICE",
     .help = "run on that device too, and report the first value that differs"},
    {0}};

int options_is_common(const flag *f) {
    size_t size = strlen(f->name);
    return f == flag_find(options_for_all, f->name, size) ||
           f == flag_find(options_for_simulations, f->name, size);
}

/* ---- Parsing ---- */

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* The fewest letters to add, drop or change. row[i] holds that for the first i letters of `a`. */
static size_t edit_distance(const char *a, size_t a_size, const char *b) {
    size_t row[FLAG_VALUE];
    if (a_size >= FLAG_VALUE) return a_size;
    for (size_t i = 0; i <= a_size; i++) row[i] = i;

    for (; *b; b++) {
        size_t diagonal = row[0];
        row[0]++;

        for (size_t i = 1; i <= a_size; i++) {
            size_t change = diagonal + !text_same(a + i - 1, 1, b, 1);
            size_t add_or_drop = 1 + least(row[i], row[i - 1]);
            diagonal = row[i];
            row[i] = least(change, add_or_drop);
        }
    }
    return row[a_size];
}

const flag *options_find(program *p, const char *name, size_t name_size) {
    enum { TABLES = 3, MOST_SHOWN = 60 };
    const flag *tables[TABLES] = {p->desc->flags, options_for_all, options_for_simulations};
    if (p->desc->run) tables[TABLES - 1] = NULL;

    const flag *nearest = NULL;
    size_t too_far = name_size > 3 ? 3 : 2; /* two slips make a short name into any other */
    for (int i = 0; i < TABLES; i++) {
        const flag *found = flag_find(tables[i], name, name_size);
        if (found) return found;

        for (const flag *f = tables[i]; f && f->name; f++) {
            size_t distance = edit_distance(name, name_size, f->name);
            if (distance >= too_far) continue;
            too_far = distance;
            nearest = f;
        }
    }

    int shown = (int)least(name_size, MOST_SHOWN);
    if (!nearest) program_refuse(p, "unknown flag --%.*s; --help lists them", shown, name);
    program_refuse(p, "unknown flag --%.*s; did you mean --%s?", shown, name, nearest->name);
    return NULL;
}

static int is_flag(const char *word) { return !strncmp(word, "--", 2); }

/* Takes --name, --name=value or --name value. Gives how many words that was. */
static int read_setting(program *p, char **words, setting *s) {
    const char *word = !strcmp(words[0], "-h") ? "--help" : words[0];
    if (!is_flag(word))
        program_refuse(p, "'%.60s' is not a flag: they start with --, and --help lists them", word);

    const char *name = word + strlen("--");
    size_t size = strcspn(name, "=");
    s->flag = options_find(p, name, size);

    if (name[size] == '=') {
        s->text = name + size + 1;
        return 1;
    }

    if (s->flag->type == FLAG_IS_SWITCH) {
        s->text = "1";
        return 1;
    }

    if (!words[1] || is_flag(words[1])) program_refuse(p, "%s needs a value", word);
    s->text = words[1];
    return 2;
}

static void store(program *p, const flag *f, void *base, const char *text) {
    char message[FLAG_MESSAGE];
    if (!flag_parse(f, base, text, message)) program_refuse(p, "%s", message);
}

static void store_defaults(program *p, const flag *flags, void *base) {
    for (const flag *f = flags; f && f->name; f++)
        if (f->value) store(p, f, base, f->value);
}

static void refuse_together(program *p, const char *name, const char *others) {
    if (!program_typed(p, name)) return;
    for (size_t i = 0; i < p->setting_count; i++) {
        const char *other = p->settings[i].flag->name;
        if (options_is_common(p->settings[i].flag) && text_find_word(others, other) >= 0)
            program_refuse(p, "--%s cannot go with --%s", name, other);
    }
}

static void refuse_clashes(program *p, int shows) {
    refuse_together(p, "sweep", "show|save|resume|compare|profile");
    refuse_together(p, "repeat", "show|save|resume|compare|profile");
    refuse_together(p, "compare", "show|save|out|stats|profile");
    if (shows && p->common.json) program_refuse(p, "--show cannot go with --json");
    if (shows && !p->desc->draw) program_refuse(p, "--show: this model has no picture");
    if (shows && ranks_count() > 1) program_refuse(p, "--show needs a single rank");
}

static void settle_mode(program *p) {
    const common_options *c = &p->common;
    int shows = c->show && !c->no_show;
    p->is_sweep = c->sweep || program_typed(p, "repeat");
    refuse_clashes(p, shows);

    int has_other_use = c->json || c->out || c->stats || c->save || c->compare || p->is_sweep;
    int can_show = p->desc->draw && !p->desc->run && ranks_count() == 1;
    p->is_live = shows || (can_show && !c->no_show && !has_other_use && system_is_terminal(stdout));
}

void options_parse(program *p, int argc, char **argv) {
    p->settings = calloc((size_t)argc + 1, sizeof *p->settings);
    program_need(p, p->settings != NULL);
    store_defaults(p, options_for_all, &p->common);
    store_defaults(p, options_for_simulations, &p->common);

    for (int at = 1; at < argc && !p->common.help; p->setting_count++) {
        setting *s = &p->settings[p->setting_count];
        at += read_setting(p, argv + at, s);
        if (options_is_common(s->flag)) store(p, s->flag, &p->common, s->text);
    }
    if (!p->common.help) settle_mode(p);
}

/* A seed has all 64 bits, which an integer flag does not. */
static uint64_t parse_seed(program *p, const char *text) {
    int64_t small;
    if (text_to_integer(text, &small) && small >= 0) return (uint64_t)small;

    errno = 0;
    uint64_t large = strtoull(text, NULL, 10);
    if (errno || text[strspn(text, "0123456789")])
        program_refuse(p, "--seed is '%.60s', but must be a whole number from 0 to 2^64 - 1", text);
    return large;
}

void options_apply(demo *d) {
    program *p = d->program;
    store_defaults(p, p->desc->flags, d->model);
    for (const setting *s = p->settings; s->flag; s++)
        if (!options_is_common(s->flag)) store(p, s->flag, d->model, s->text);
    for (const setting *s = d->swept; s->flag; s++)
        store(p, s->flag, options_is_common(s->flag) ? (void *)&d->common : d->model, s->text);

    d->options.seed = parse_seed(p, d->common.seed) + d->seed_offset;
    d->options.device = d->common.device;
    d->options.threads = d->common.threads;
    d->options.profile = d->common.profile;
    d->steps = demo_given(d, "steps") ? d->common.steps : p->desc->steps;
    d->every = demo_given(d, "every") ? d->common.every : p->desc->every;
}
