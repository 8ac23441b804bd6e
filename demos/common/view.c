#include "demos/common/view.h"
#include "demos/common/picture.h"
#include "demos/common/system.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Without a character, a cell is a half block: `front` above and `back` below. */
typedef struct {
    char character;
    canvas_colour front, back;
} cell;

struct view {
    canvas *canvas;
    cell *screen; /* what the terminal shows */
    int columns, rows, true_colour;
    int front, back; /* the terminal's present colours, or -1 */
};

view *view_open(void) {
    view *v = calloc(1, sizeof *v);
    if (!v) return NULL;
    v->true_colour = system_has_true_colour();
    fflush(stdout);
    system_enter_screen();
    return v;
}

int view_is_stale(view *v) {
    int columns, rows;
    system_terminal_size(&columns, &rows);
    if (system_screen_was_lost()) v->columns = 0;
    return columns != v->columns || rows != v->rows;
}

canvas *view_canvas(view *v, int width, int height) {
    if (view_is_stale(v)) {
        system_terminal_size(&v->columns, &v->rows);
        double scale = fmin((double)v->columns / width, 2.0 * (v->rows - 1) / height);
        picture_free(v->canvas), free(v->screen);
        v->canvas = picture_new(width, height, fmax(scale, 1e-3), 1);
        if (!v->canvas) return v->screen = NULL, NULL;
        size_t size = (size_t)v->canvas->width * (size_t)v->canvas->height / 2 * sizeof(cell);
        if (!(v->screen = malloc(size))) return NULL;
        memset(v->screen, PICTURE_CLEAR, size);
        fputs("\033[0m\033[2J", stdout);
    }
    picture_clear(v->canvas);
    return v->canvas;
}

/* The nearest of xterm's 6x6x6 cube, or of its 24 greys. */
static int xterm_colour(const uint8_t rgb[3]) {
    int cube = 0, cube_error = 0, grey_error = 0, grey = (rgb[0] + rgb[1] + rgb[2] - 9) / 30;
    if (grey > 23) grey = 23;
    for (int i = 0; i < 3; i++) {
        int level = rgb[i] < 48 ? 0 : rgb[i] < 115 ? 1 : (rgb[i] - 35) / 40;
        int off_cube = rgb[i] - (level ? 55 + 40 * level : 0), off_grey = rgb[i] - (8 + 10 * grey);
        cube = cube * 6 + level;
        cube_error += off_cube * off_cube, grey_error += off_grey * off_grey;
    }
    return grey_error < cube_error ? 232 + grey : 16 + cube;
}

static void set_colour(const view *v, int layer, int *present, canvas_colour colour) {
    const uint8_t *rgb = v->canvas->palette[colour];
    if (*present == colour) return;
    if (v->true_colour) printf("\033[%d;2;%d;%d;%dm", layer, rgb[0], rgb[1], rgb[2]);
    else printf("\033[%d;5;%dm", layer, xterm_colour(rgb));
    *present = colour;
}

static void put_cell(view *v, cell here) {
    set_colour(v, 48, &v->back, here.back);
    if (here.character != ' ') set_colour(v, 38, &v->front, here.front);
    if (here.character) putchar(here.character);
    else fputs("\xE2\x96\x80", stdout);
}

static cell cell_at(const canvas *c, int column, int row) {
    size_t width = (size_t)c->width, top = 2 * (size_t)row * width + (size_t)column;
    picture_letter letter = c->letters[(size_t)row * width + (size_t)column];
    cell here = {0, c->pixels[top], c->pixels[top + width]};
    if (letter.character)
        return (cell){letter.character, letter.colour,
                      here.front < here.back ? here.front : here.back};
    return here;
}

void view_present(view *v, const char *status) {
    const canvas *c = v->canvas;
    cell *shown = v->screen;
    int indent = (v->columns - c->width) / 2;
    v->front = v->back = -1;
    for (int row = 0; row < c->height / 2; row++)
        for (int column = 0, cursor = -1; column < c->width; column++, shown++) {
            cell here = cell_at(c, column, row);
            if (!memcmp(&here, shown, sizeof here)) continue;
            if (cursor != column) printf("\033[%d;%dH", row + 1, indent + column + 1);
            put_cell(v, *shown = here);
            cursor = column + 1;
        }
    printf("\033[0m\033[%d;1H%.*s\033[K", c->height / 2 + 1, v->columns - 1, status);
    fflush(stdout);
}

void view_close(view *v) {
    fflush(stdout);
    system_leave_screen();
    for (int row = 0; v->canvas && row < v->canvas->height / 2; row++) {
        v->front = v->back = -1;
        for (int column = 0; column < v->canvas->width; column++)
            put_cell(v, cell_at(v->canvas, column, row));
        fputs("\033[0m\n", stdout);
    }
    picture_free(v->canvas), free(v->screen), free(v);
}
