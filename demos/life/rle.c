#include "demos/life/rle.h"

enum { LONGEST_LINE = 70 };

static void put_run(rle_writer *w, int64_t count, char tag) {
    char text[24], *end = text + sizeof text, *start = end;
    if (count == 0) return;
    *--start = tag;
    for (int64_t n = count == 1 ? 0 : count; n; n /= 10) *--start = (char)('0' + n % 10);
    if (w->column + (end - start) > LONGEST_LINE) fputc('\n', w->out), w->column = 0;
    w->column += (int)fwrite(start, 1, (size_t)(end - start), w->out);
}

rle_writer rle_begin(FILE *out, const life_rule *rule) {
    char name[LIFE_RULE_NAME];
    fprintf(out, "x = %d, y = %d, rule = %s\n", (int)rule->width, (int)rule->height,
            life_rule_name(name, rule));
    return (rle_writer){out, rule->width, 0, 0};
}

void rle_row(rle_writer *w, const uint8_t *cells) {
    for (int64_t x = 0, end = 0; x < w->width; x = end) {
        while (end < w->width && cells[end] == cells[x]) end++;
        if (end == w->width && !cells[x]) break;
        put_run(w, w->row_ends, '$');
        put_run(w, end - x, cells[x] ? 'o' : 'b');
        w->row_ends = 0;
    }
    w->row_ends++;
}

void rle_end(rle_writer *w) {
    put_run(w, 1, '!');
    fputc('\n', w->out);
}
