/* The figures that a model gives, those that every run has, and the summary that shows both. */
#include "demos/common/ranks.h"
#include "demos/common/run.h"

static void add(demo *d, const char *key, figure_kind kind, const char *text, double number) {
    program_need(d->program, figures_add(&d->figures, key, kind, text, number));
}

void demo_integer(demo *d, const char *key, int64_t value) {
    char text[TEXT_NUMBER];
    snprintf(text, sizeof text, "%lld", (long long)value);
    add(d, key, FIGURE_NUMBER, text, (double)value);
}

void demo_real(demo *d, const char *key, double value) {
    char text[TEXT_NUMBER] = "";
    int is_finite = fabs(value) < HUGE_VAL;
    if (is_finite) text_from_real(text, value);
    add(d, key, FIGURE_NUMBER, text, is_finite ? value : (double)NAN);
}

void demo_text(demo *d, const char *key, const char *value) {
    add(d, key, value ? FIGURE_TEXT : FIGURE_NUMBER, value ? value : "", NAN);
}

void demo_boolean(demo *d, const char *key, int value) {
    add(d, key, FIGURE_NUMBER, value ? "true" : "false", value != 0);
}

void demo_begin_list(demo *d, const char *key) { add(d, key, FIGURE_LIST, "", NAN); }
void demo_begin_object(demo *d, const char *key) { add(d, key, FIGURE_OBJECT, "", NAN); }
void demo_end(demo *d) { add(d, NULL, FIGURE_END, "", NAN); }

canvas_series demo_series(demo *d, const char *key, canvas_colour colour) {
    const history *h = &d->history;
    const double *values = history_column(h, key);
    if (!values) demo_fail(d, "demo_series: measure gives no figure named '%s'", key);
    return (canvas_series){history_column(h, "step"), values, h->count, colour, key, CANVAS_LINES};
}

/* ---- The common figures ---- */

void summary_add_device(demo *d, const char *key, abm_sim *sim) {
    const abm_device_info *info = abm_device(sim);
    char text[sizeof info->name + 32] = "cpu";
    if (info->index >= 0) snprintf(text, sizeof text, "opencl:%d %s", info->index, info->name);
    demo_text(d, key, text);
}

void summary_add_seed(demo *d, uint64_t seed) {
    char text[TEXT_NUMBER];
    snprintf(text, sizeof text, "%llu", (unsigned long long)seed);
    add(d, "seed", FIGURE_NUMBER, text, (double)seed);
}

void summary_add_totals(demo *d, uint64_t hash) {
    char text[TEXT_NUMBER];
    snprintf(text, sizeof text, "%016llx", (unsigned long long)hash);
    demo_integer(d, "steps", d->step - d->first_step);
    demo_real(d, "seconds", round(d->seconds * 1e9) / 1e9);
    demo_real(d, "updates_per_second", d->seconds > 0 ? round(d->updates / d->seconds) : 0);
    demo_text(d, "hash", text);
}

/* ---- The summary ---- */

static int is_rate(const figure *item) { return !strcmp(item->key, "updates_per_second"); }

static void put_rate(const program *p, double rate) {
    static const char *const scales[] = {"", " thousand", " million", " billion", " trillion"};
    int scale = 0;
    for (; rate >= 999.5 && scale < 4; scale++) rate /= 1000;
    printf("%.3g%s %s a second", rate, scales[scale], p->desc->unit ? p->desc->unit : "agents");
}

static void put_value(const program *p, const figure *item) {
    if (is_rate(item)) put_rate(p, item->number);
    else if (item->kind == FIGURE_NUMBER && strchr(item->text, '.')) printf("%.6g", item->number);
    else text_put_plain(stdout, item->text[0] ? item->text : "-");
}

static int is_shown(const figure *item) {
    return figure_is_plain(item) && !(is_rate(item) && item->number == 0);
}

void summary_put(const program *p, const figures *f) {
    int width = 0;
    if (ranks_mine() > 0) return;
    if (p->common.json) {
        figures_put_json(stdout, f);
        return;
    }
    for (const figure *item = f->items; item < f->items + f->count; item++)
        if (is_shown(item) && !is_rate(item)) width = abm_imax(width, (int)strlen(item->key));
    for (const figure *item = f->items; item < f->items + f->count; item++) {
        if (!is_shown(item)) continue;
        const char *key = is_rate(item) ? "rate" : item->key;
        text_put_plain(stdout, key);
        printf("%*s", width + 2 - (int)strlen(key), "");
        put_value(p, item);
        putchar('\n');
    }
}
