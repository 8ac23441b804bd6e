/* The figures that every run has, and the summary, which shows them with the model's own. */
#include "demos/common/ranks.h"
#include "demos/common/run.h"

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
    demo_add_figure(d, "seed", FIGURE_NUMBER, text, (double)seed);
}

void summary_add_totals(demo *d, uint64_t hash) {
    char text[TEXT_NUMBER];
    snprintf(text, sizeof text, "%016llx", (unsigned long long)hash);

    demo_integer(d, "steps", d->step - d->first_step);
    demo_real(d, "seconds", round(d->seconds * 1e9) / 1e9);
    demo_real(d, "updates_per_second", d->seconds > 0 ? round(d->updates / d->seconds) : 0);
    demo_text(d, "hash", text);
}

/* ---- The profile ---- */

void summary_add_profile(demo *d) {
    enum { MOST = 256 };
    abm_timing timings[MOST];
    int count = abm_imin(abm_profile(d->sim, timings, MOST), MOST);

    demo_begin_list(d, "profile");
    for (const abm_timing *timing = timings; timing < timings + count; timing++) {
        demo_begin_object(d, NULL);
        demo_text(d, "name", timing->name);
        demo_integer(d, "calls", timing->calls);
        demo_real(d, "seconds", timing->seconds);
        demo_end(d);
    }
    demo_end(d);
}

void summary_put_profile(demo *d) {
    if (!d->common.json && ranks_mine() == 0) printf("\n%s", abm_profile_text(d->sim));
}

/* ---- The summary ---- */

static int is_rate(const figure *item) { return !strcmp(item->key, "updates_per_second"); }

static void put_rate(const program *p, double rate) {
    static const char *const scales[] = {"", " thousand", " million", " billion", " trillion"};
    const double rounds_to_1000 = 999.5;
    size_t scale = 0;
    for (; rate >= rounds_to_1000 && scale + 1 < sizeof scales / sizeof *scales; scale++)
        rate /= 1000;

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

static const char *label_of(const figure *item) { return is_rate(item) ? "rate" : item->key; }

static void put_table(const program *p, const figures *f) {
    const figure *end = f->items + f->count;
    int width = 0;
    for (const figure *item = f->items; item < end; item++)
        if (is_shown(item)) width = abm_imax(width, (int)strlen(label_of(item)));

    for (const figure *item = f->items; item < end; item++) {
        if (!is_shown(item)) continue;
        text_put_plain(stdout, label_of(item));
        printf("%*s", width + 2 - (int)strlen(label_of(item)), "");
        put_value(p, item);
        putchar('\n');
    }
}

void summary_put(const program *p, const figures *f) {
    if (ranks_mine() > 0) return;

    if (p->common.json) figures_put_json(stdout, f);
    else put_table(p, f);
}
