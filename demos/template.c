/* A model to copy: the contact process (Harris, 1974), in discrete time. A plant dies by chance,
 * and seeds the empty patches beside it. Watch it die out below a critical --spread.
 *
 * Copy this file and kernels/template.cl under a new name, and change the #include to match. In
 * demos/, `make` then builds it. Anywhere else, with ABM set to the folder of abm.h:
 *
 *     cc -O2 -Wfatal-errors -I$ABM mine.c $ABM/demos/common/[a-z]*.c -lm -pthread -o mine
 *
 * After `make install`, `pkg-config --cflags --libs abm-demo` gives all that follows mine.c.
 * `make web MODELS=path/to/mine.c` builds it as a page with sliders.
 * OpenCL reads your .cl file at run time, so keep it beside the program, or name its folder in
 * ABM_KERNEL_PATH. demos/common/demo.h explains the callbacks.
 */
#include "demos/common/demo.h"
#include "kernels/template.cl"

typedef struct {
    flag_size size;
    rates rates;
    abm_table *land;
} model;

/* On a page, a slider for a `live` flag acts at once, and any other starts the run again. */
static const flag flags[] = {
    {"size", FLAG_SIZE(model, size), .value = "100x100", .min = 1, .max = 16384, .unit = "patches",
     .help = "the land, which wraps"},
    {"fill", FLAG_REAL(model, rates.fill), .value = "0.002", .max = 1, .unit = "fraction",
     .help = "patches with a plant at the start"},
    {"spread", FLAG_REAL(model, rates.spread), .value = "0.4", .max = 1, .unit = "chance a step",
     .live = 1, .help = "how readily a patch with four planted neighbours is seeded"},
    {"decay", FLAG_REAL(model, rates.decay), .value = "0.1", .max = 1, .unit = "chance a step",
     .live = 1, .help = "how readily a plant dies"},
    {0},
};

static void setup(demo *d, void *user) {
    model *m = user;
    abm_places_desc torus = {.size = {(int)m->size.width, (int)m->size.height},
                             .edge = {ABM_WRAP, ABM_WRAP}};
    m->land = abm_make_places(demo_sim(d), &patch_type, &torus);
}

static void populate(demo *d, void *user) {
    model *m = user;
    (void)d;
    abm_call_all(m->land, &sow, &(abm_call){.params = &m->rates});
}

static int64_t step(demo *d, void *user, int64_t steps) {
    model *m = user;
    abm_call_all(m->land, &colonise, &(abm_call){.params = &m->rates, .steps = steps});
    demo_add_updates(d, (double)abm_count(m->land) * (double)steps);
    return steps;
}

static void measure(demo *d, void *user) {
    model *m = user;
    abm_summary plants;
    abm_reduce(m->land, "occupied", &plants);
    demo_real(d, "cover", plants.sum / (double)plants.count);
}

static void colour_row(void *user, int64_t y, canvas_colour *colours) {
    model *m = user;
    abm_read(m->land, "occupied", y * m->size.width, m->size.width, colours); /* a byte each */
    for (int64_t x = 0; x < m->size.width; x++)
        colours[x] = colours[x] ? CANVAS_GREEN : CANVAS_PANEL;
}

static void draw(demo *d, void *user, canvas *c) {
    model *m = user;
    canvas_box all = canvas_title(c, "Contact process", "step %lld", (long long)demo_step(d));
    canvas_box left = {all.x, all.y, 0.5 * all.width, all.height};
    canvas_box right = {all.x + 0.53 * all.width, all.y, 0.47 * all.width, all.height};

    canvas_box land = canvas_fit(left, (double)m->size.width, (double)m->size.height);
    canvas_grid_rows(c, land, m->size.width, m->size.height, colour_row, m);
    demo_mark_grid(d, m->land, land, m->size.width, m->size.height); /* for a click on a page */

    canvas_chart chart = {.x_label = "step", .y_label = "cover", .y_max = 1};
    chart.x_max = (double)demo_last_step(d);
    chart.series[0] = demo_series(d, "cover", CANVAS_GREEN);
    canvas_plot(c, right, &chart);
}

int main(int argc, char **argv) {
    static const demo_desc desc = {.name = "template",
                                   .about = "Plants that spread and die: a model to copy.",
                                   .model_size = sizeof(model),
                                   .flags = flags,
                                   .steps = 200,
                                   .unit = "patches",
                                   .setup = setup,
                                   .populate = populate,
                                   .step = step,
                                   .measure = measure,
                                   .draw = draw};
    return demo_main(&desc, argc, argv);
}
