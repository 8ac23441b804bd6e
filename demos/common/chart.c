/* Titles, legends, colour scales and charts. */
#include "demos/common/picture.h"
#include <math.h>
#include <stdarg.h>

enum { LABEL = 14, TITLE = 22, MARGIN = 20 };
#define SERIES(chart) ((int)(sizeof(chart)->series / sizeof *(chart)->series))

canvas_box canvas_title(canvas *c, const char *title, const char *note_format, ...) {
    char note[128];
    va_list arguments;
    va_start(arguments, note_format);
    vsnprintf(note, sizeof note, note_format, arguments);
    va_end(arguments);
    canvas_box all = c->bounds;
    canvas_text(c, MARGIN, 26, TITLE, CANVAS_LEFT, CANVAS_INK, "%s", title);
    canvas_text(c, all.width - MARGIN, c->letters ? 26 : 28, LABEL, CANVAS_RIGHT, CANVAS_SLATE,
                "%s", note);
    return (canvas_box){MARGIN, 52, all.width - 2 * MARGIN, all.height - 52 - 16};
}

static double key_width(const canvas *c, const char *label) {
    return fmax(16, 2 / c->scale) + picture_text_width(c, LABEL, label) + 14;
}

double canvas_key(canvas *c, double x, double y, canvas_colour colour, const char *label) {
    canvas_box swatch = {x, y - 5, 11, 11};
    if (c->letters) /* one whole character */
        swatch =
            (canvas_box){x, floor(y * c->scale / 2) * 2 / c->scale, 1 / c->scale, 2 / c->scale};
    canvas_rect(c, swatch, colour);
    canvas_text(c, x + fmax(16, 2 / c->scale), y, LABEL, CANVAS_LEFT, CANVAS_INK, "%s", label);
    return x + key_width(c, label);
}

/* Four digits are plenty on an axis: 0.25, 1500, 25k, 1.5M. */
static const char *short_number(char text[32], double value, double largest, int digits) {
    double unit = largest >= 1e12 || value == 0 ? 1
                  : largest >= 1e9              ? 1e9
                  : largest >= 1e6              ? 1e6
                  : largest >= 1e4              ? 1e3
                                                : 1;
    snprintf(text, 32, "%.*g%s", digits, value / unit + 0.0,
             unit == 1e9   ? "G"
             : unit == 1e6 ? "M"
             : unit == 1e3 ? "k"
                           : "");
    return text;
}

void canvas_scale(canvas *c, canvas_box box, canvas_map map, double low, double high,
                  const char *label) {
    canvas_colour shades[128];
    char text[32];
    double y = box.y + box.height - 8, largest = fmax(fabs(low), fabs(high));
    for (int i = 0; i < 128; i++) shades[i] = canvas_shade(map, i / 127.0);
    canvas_grid(c, (canvas_box){box.x, box.y, box.width, fmax(4, box.height - 22)}, 128, 1, shades);
    canvas_text(c, box.x, y, LABEL, CANVAS_LEFT, CANVAS_SLATE, "%s",
                short_number(text, low, largest, 4));
    canvas_text(c, box.x + box.width, y, LABEL, CANVAS_RIGHT, CANVAS_SLATE, "%s",
                short_number(text, high, largest, 4));
    if (label)
        canvas_text(c, box.x + box.width / 2, y, LABEL, CANVAS_CENTRE, CANVAS_INK, "%s", label);
}

/* ---- Axes ---- */

enum { MAX_TICKS = 64 };

typedef struct {
    double min, max, step; /* ticks lie on the multiples of step */
    double start, length;  /* on the canvas; the length is negative for y */
} axis;

static double position(const axis *a, double value) {
    return a->start + (value - a->min) / (a->max - a->min) * a->length;
}

static double point_x(const canvas_chart *chart, const canvas_series *s, size_t i) {
    return (s->x ? s->x[i] : (double)i) * (chart->x_unit != 0 ? chart->x_unit : 1);
}

static double bar_width(const canvas_chart *chart, const canvas_series *s) {
    if (s->style != CANVAS_BARS) return 0;
    return s->count > 1 ? fabs(point_x(chart, s, 1) - point_x(chart, s, 0)) : 1;
}

static void include(axis *a, double value) {
    if (fabs(value) < 1e300) a->min = fmin(a->min, value), a->max = fmax(a->max, value);
}

/* Chooses a step of 1, 2 or 5 times a power of ten, for about `wanted` ticks. */
static void choose_step(axis *a, double wanted, int round_ends) {
    if (!(a->min <= a->max)) a->min = a->max = 0;
    if (!(a->max - a->min > fmax(1e-9 * fabs(a->max), 1e-300)))
        a->max = a->min + fmax(1, fabs(a->min));
    double rough = (a->max - a->min) / fmax(1.5, fmin(wanted, 12)),
           power = pow(10, floor(log10(rough)));
    a->step = power * (rough > 7 * power     ? 10
                       : rough > 3 * power   ? 5
                       : rough > 1.4 * power ? 2
                                             : 1);
    if (!round_ends) return;
    a->min = floor(a->min / a->step + 1e-9) * a->step;
    a->max = ceil(a->max / a->step - 1e-9) * a->step;
}

static void choose_ranges(const canvas *c, canvas_box box, const canvas_chart *chart, axis *x,
                          axis *y) {
    int fit_x = chart->x_min == chart->x_max, fit_y = chart->y_min == chart->y_max;
    *x = (axis){.min = fit_x ? HUGE_VAL : chart->x_min, .max = fit_x ? -HUGE_VAL : chart->x_max};
    *y = (axis){.min = chart->y_min, .max = chart->y_max};
    for (const canvas_series *s = chart->series; s < chart->series + SERIES(chart); s++)
        for (size_t i = 0; i < s->count; i++) {
            if (fit_x) include(x, point_x(chart, s, i) - bar_width(chart, s) / 2);
            if (fit_x) include(x, point_x(chart, s, i) + bar_width(chart, s) / 2);
            if (fit_y) include(y, s->y[i]);
        }
    choose_step(x, box.width / fmax(100, 12 / c->scale), 0);
    choose_step(y, (box.height - 60) / fmax(50, 7 / c->scale), fit_y);
}

/* The value and label of a tick; 0 past the last. */
static int tick(const axis *a, int index, double *value, char label[32]) {
    *value = (ceil(a->min / a->step - 1e-6) + index) * a->step;
    short_number(label, *value, fmax(fabs(a->min), fabs(a->max)), 10);
    return index < MAX_TICKS && *value <= a->max + a->step * 1e-6;
}

/* Between the y axis and its labels. In a terminal the axis is a whole character wide. */
static double label_gap(const canvas *c) { return fmax(7, 1.5 / c->scale); }

static void draw_axes(canvas *c, canvas_box inside, const axis *x, const axis *y, int with_grid) {
    double value, bottom = inside.y + inside.height, row = fmax(LABEL, 2 / c->scale);
    char label[32];
    for (int i = 0; tick(y, i, &value, label); i++) {
        double at = position(y, value);
        if (!c->letters) canvas_line(c, inside.x - 4, at, inside.x - 1, at, 1, CANVAS_GREY);
        if (with_grid)
            canvas_line(c, inside.x, at, inside.x + inside.width, at, 1,
                        c->letters ? CANVAS_PANEL : CANVAS_SILVER);
        canvas_text(c, inside.x - label_gap(c), at, LABEL, CANVAS_RIGHT, CANVAS_SLATE, "%s", label);
    }
    for (int i = 0; tick(x, i, &value, label); i++) {
        double at = position(x, value);
        if (!c->letters) canvas_line(c, at, bottom + 1, at, bottom + 4, 1, CANVAS_GREY);
        canvas_text(c, at, bottom + row, LABEL, CANVAS_CENTRE, CANVAS_SLATE, "%s", label);
    }
    double line = 1 / fmin(1, c->scale);
    canvas_rect(c, (canvas_box){inside.x - line, inside.y, line, inside.height + line},
                CANVAS_GREY);
    canvas_rect(c, (canvas_box){inside.x, bottom, inside.width, line}, CANVAS_GREY);
}

/* ---- Charts ---- */

static void draw_series(canvas *c, const canvas_chart *chart, const canvas_series *s, const axis *x,
                        const axis *y) {
    double bar = bar_width(chart, s) / (x->max - x->min) * x->length, base = position(y, 0);
    for (size_t i = 0; i < s->count; i++) {
        double px = position(x, point_x(chart, s, i)), py = position(y, s->y[i]);
        if (s->style == CANVAS_BARS)
            canvas_rect(
                c, (canvas_box){px - bar * 0.45, py < base ? py : base, bar * 0.9, fabs(py - base)},
                s->colour);
        else if (s->style == CANVAS_DOTS || s->count == 1) canvas_disc(c, px, py, 2.5, s->colour);
        else if (i > 0)
            canvas_line(c, position(x, point_x(chart, s, i - 1)), position(y, s->y[i - 1]), px, py,
                        2, s->colour);
    }
}

/* The y label and the legend, on as many lines as they need. Returns the y below them. */
static double draw_heading(canvas *c, canvas_box box, const canvas_chart *chart) {
    double row = fmax(20, 2 / c->scale), y = box.y + 8, used = 0, legend = 0;
    int labelled = 0;
    for (const canvas_series *s = chart->series; s < chart->series + SERIES(chart); s++)
        if (s->label) labelled++, legend += key_width(c, s->label);
    if (!chart->y_label && labelled < 2) return y;
    if (chart->y_label) {
        canvas_text(c, box.x, y, LABEL, CANVAS_LEFT, CANVAS_INK, "%s", chart->y_label);
        used = picture_text_width(c, LABEL, chart->y_label) + 20;
    }
    double x = box.x + box.width + 14 - legend;
    if (labelled > 1 && x < box.x + used) x = box.x, y += used > 0 ? row : 0;
    for (const canvas_series *s = chart->series; labelled > 1 && s < chart->series + SERIES(chart);
         s++) {
        if (!s->label) continue;
        if (x > box.x && x + key_width(c, s->label) > box.x + box.width + 15) x = box.x, y += row;
        x = canvas_key(c, x, y, s->colour, s->label);
    }
    return y + row;
}

canvas_box canvas_plot(canvas *c, canvas_box box, const canvas_chart *chart) {
    axis x, y;
    char label[32];
    double value, labels = 28, row = fmax(18, 2 / c->scale);
    int has_series = 0, left = c->left, top = c->top, right = c->right, bottom = c->bottom;
    choose_ranges(c, box, chart, &x, &y);
    for (int i = 0; tick(&y, i, &value, label); i++)
        labels = fmax(labels, picture_text_width(c, LABEL, label));
    for (int i = 0; i < SERIES(chart); i++) has_series |= chart->series[i].count > 0;

    double margin = labels + label_gap(c) + 1;
    canvas_box inside = {box.x + margin, draw_heading(c, box, chart), box.width - margin - 8, 0};
    inside.height = box.y + box.height - inside.y - 4 - row * (chart->x_label ? 2 : 1);
    x.start = inside.x, x.length = inside.width;
    y.start = inside.y + inside.height, y.length = -inside.height;
    draw_axes(c, inside, &x, &y, has_series);
    if (chart->x_label)
        canvas_text(c, inside.x + inside.width / 2, y.start + fmax(LABEL, 2 / c->scale) + row,
                    LABEL, CANVAS_CENTRE, CANVAS_INK, "%s", chart->x_label);

    canvas_clip(c, (canvas_box){inside.x - 3, inside.y - 3, inside.width + 6, inside.height + 6});
    for (int i = 0; i < SERIES(chart); i++) draw_series(c, chart, &chart->series[i], &x, &y);
    c->left = left, c->top = top, c->right = right, c->bottom = bottom;
    return inside;
}
