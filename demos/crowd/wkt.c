#include "demos/crowd/wkt.h"
#include "demos/common/text.h"

enum { DEEPEST = 8 };

static point read_point(words *in) {
    point p;
    p.x = words_number(in, "an x coordinate", -FARTHEST_COORDINATE, FARTHEST_COORDINATE);
    p.y = words_number(in, "a y coordinate", -FARTHEST_COORDINATE, FARTHEST_COORDINATE);
    return p;
}

/* Every point must have as many numbers as the first, or a lost comma would lose a corner. */
static void skip_extras(words *in, int *expected) {
    int extras = 0;
    for (; words_number_follows(in) && extras < (*expected < 0 ? 2 : *expected); extras++)
        words_number(in, "a height or measure", -HUGE_VAL, HUGE_VAL);
    if (extras < *expected) words_refuse(in, "as many numbers as the ring's first point has");
    *expected = extras;
}

static void read_ring(words *in, shape *s, int is_hole) {
    words_expect(in, "(", "'(' to open a ring, as in POLYGON ((0 0, 1 0, 1 1, 0 0))");
    ring r = {.first = s->points.count, .is_hole = is_hole, .line = in->line};
    int extras = -1;
    do {
        if (s->points.count - s->rings.count > MOST_CORNERS)
            loader_refuse(in->l, in->line, "more than %d corners: simplify it", MOST_CORNERS);
        point p = read_point(in);
        PUSH(in->l, s->points, p);
        skip_extras(in, &extras);
    } while (words_accept(in, ","));
    words_expect(in, ")", "',' or ')' after a point");
    r.count = s->points.count - r.first - 1;
    point first = s->points.at[r.first], last = s->points.at[r.first + r.count];
    if (fabs(first.x - last.x) > 1e-6 || fabs(first.y - last.y) > 1e-6)
        loader_refuse(in->l, in->line, "the ring is not closed: it must end at (%.10g %.10g)",
                      first.x, first.y);
    if (r.count < 3) loader_refuse(in->l, in->line, "a ring needs at least three corners");
    PUSH(in->l, s->rings, r);
}

typedef enum { POLYGON, MULTIPOLYGON, COLLECTION } geometry;

static geometry read_tag(words *in) {
    static const char tags[] = "polygon|multipolygon|geometrycollection|"
                               "polygonz|multipolygonz|geometrycollectionz|"
                               "polygonm|multipolygonm|geometrycollectionm|"
                               "polygonzm|multipolygonzm|geometrycollectionzm";
    words before = *in;
    int tag = text_find_word(tags, words_take(in));
    if (tag < 0) words_refuse(&before, "POLYGON, MULTIPOLYGON or GEOMETRYCOLLECTION");
    if (!words_accept(in, "z") && !words_accept(in, "m")) words_accept(in, "zm");
    return (geometry)(tag % 3);
}

static void read_members(words *in, shape *s, geometry kind, int depth) {
    if (depth > DEEPEST) loader_refuse(in->l, in->line, "collections nest over %d deep", DEEPEST);
    if (words_accept(in, "empty")) return;
    words_expect(in, "(", "'('");
    int members = 0;
    do {
        if (kind == POLYGON) read_ring(in, s, members++ > 0);
        else read_members(in, s, kind == MULTIPOLYGON ? POLYGON : read_tag(in), depth + 1);
    } while (words_accept(in, ","));
    words_expect(in, ")", "',' or ')'");
}

static int srid_follows(words *in) {
    words_peek(in);
    return text_same(in->at, strcspn(in->at, "= \n"), "srid", 4);
}

int wkt_follows(words *in) {
    words ahead = *in;
    if (srid_follows(&ahead) || words_accept(&ahead, "polygon") ||
        words_accept(&ahead, "multipolygon") || words_accept(&ahead, "geometrycollection"))
        return 1;
    return ahead.at[strcspn(ahead.at, "(.\n")] == '(';
}

shape wkt_read(words *in) {
    shape s = {0};
    int spanned = in->spans_lines;
    in->spans_lines = 1;
    if (srid_follows(in)) words_take(in), words_expect(in, ";", "';' after the SRID");
    read_members(in, &s, read_tag(in), 0);
    if (!s.rings.count) loader_refuse(in->l, in->line, "the polygon is empty");
    in->spans_lines = spanned;
    return s;
}
