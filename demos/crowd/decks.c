/* The statements of a scene that make its decks: plan, floor, landing, stair and ramp. */
#include "demos/crowd/building.h"
#include "demos/common/text.h"
#include "demos/crowd/reader.h"
#include "demos/crowd/wkt.h"

ABM_BEGIN
static const double greatest_height = 1e4; /* m */
enum { MOST_STOREYS = 200 };

int read_deck_name(reader *r) { return read_name(r, &r->deck_names, "the name of a floor"); }

static scene_deck begin_deck(reader *r, deck_kind kind) {
    scene_deck d = {.kind = kind, .file = r->source->path};
    int index = read_name(r, &r->deck_names, "a name");
    define_name(r, &r->deck_names.at[index], deck_noun(&d));
    d.name = r->deck_names.at[index];
    return d;
}

/* The rest of the line as a path from the scene's folder. */
static const char *read_path(reader *r) {
    if (words_at_end(&r->in)) words_refuse(&r->in, "a WKT polygon or the name of a WKT file");
    const char *name = r->in.at;
    size_t size = strcspn(name, "\n");
    r->in.at += size;
    while (name[size - 1] == ' ') size--;
    if (size > 2 && name[0] == '"' && name[size - 1] == '"') {
        name++;
        size -= 2;
    }

    const char *scene_path = r->source->path;
    size_t folder = strlen(scene_path);
    while (folder && !strchr("/\\", scene_path[folder - 1])) folder--;
    int is_absolute = strchr("/\\", name[0]) || (size > 1 && name[1] == ':');
    if (is_absolute) folder = 0;

    char *path = NEW(r->l, char, folder + size + 1);
    snprintf(path, folder + size + 1, "%.*s%.*s", (int)folder, scene_path, (int)size, name);
    return path;
}

/* A file's name may start with a number too, but not with two. */
static int rectangle_follows(const reader *r) {
    words ahead = r->in;
    double number;
    for (int i = 0; i < 2; i++)
        if (!words_number_follows(&ahead) || !text_to_real(words_take(&ahead), &number)) return 0;
    return 1;
}

static void read_outline(reader *r, scene_deck *d) {
    if (wkt_follows(&r->in)) {
        d->plan = wkt_read(&r->in);
    } else if (rectangle_follows(r)) {
        d->plan = read_rectangle(r);
    } else {
        size_t size = 0;
        d->file = read_path(r);
        const char *bytes = r->source->read(r->source->user, d->file, &size);
        if (!bytes) loader_refuse(r->l, r->in.line, "cannot read the plan '%.400s'", d->file);

        r->l->file = d->file;
        d->plan = wkt_read_file(r->l, bytes, size);
        r->l->file = r->source->path;
    }
}

/* Moves the lowest polygons of `rest` into a shape of their own: all that heights link to the very
 * lowest. Gives that one's height. */
static double take_lowest_level(loader *l, shape *rest, shape *level) {
    ring *end = rest->rings.at + rest->rings.count;
    double bottom = HUGE_VAL;
    for (const ring *r = rest->rings.at; r < end; r = polygon_end(rest, r))
        bottom = lesser(bottom, r->lowest);

    double top = bottom;
    for (double before = -HUGE_VAL; top > before;) {
        before = top;
        for (const ring *r = rest->rings.at; r < end; r = polygon_end(rest, r))
            if (r->lowest - top < LEAST_STOREY) top = greater(top, r->highest);
    }

    int is_taken = 0;
    rest->rings.count = 0;
    for (const ring *r = rest->rings.at; r < end; r++) {
        if (r->kind == RING_SHELL) is_taken = r->lowest <= top;
        if (is_taken) shape_add_ring(l, level, *r, rest->points.at + r->first);
        else rest->rings.at[rest->rings.count++] = *r;
    }
    return bottom;
}

/* A plan with heights has a floor for each storey. The lowest is `ground`. */
void read_plan(reader *r) {
    if (r->plan_line)
        loader_refuse(r->l, r->in.line,
                      "there is already a plan on line %d; further storeys "
                      "each take a 'floor' statement",
                      r->plan_line);
    r->plan_line = r->in.line;
    scene_deck whole = {.name = {"ground", r->in.line, 1, 0}, .file = r->source->path};
    read_outline(r, &whole);

    for (int i = 0; i < whole.plan.rings.count && r->source->is_lenient; i++)
        whole.plan.rings.at[i].lowest = whole.plan.rings.at[i].highest = 0;

    for (int storey = 0; whole.plan.rings.count; storey++) {
        scene_deck d = whole;
        d.plan = (shape){0};
        d.height = take_lowest_level(r->l, &whole.plan, &d.plan);
        if (fabs(d.height) > greatest_height || storey == MOST_STOREYS)
            loader_refuse(r->l, r->plan_line, "the plan has a height of %g m. Is it in metres?",
                          d.height);
        if (storey > 0) snprintf(d.name.text, sizeof d.name.text, "%g", d.height);
        PUSH(r->l, r->scene->decks, d);
    }
}

void read_floor(reader *r, deck_kind kind) {
    scene_deck d = begin_deck(r, kind);
    words_expect(&r->in, "at", "'at' and a height");
    d.height = words_number(&r->in, "the height in m", -greatest_height, greatest_height);
    read_outline(r, &d);
    PUSH(r->l, r->scene->decks, d);
}

void read_flight(reader *r, deck_kind kind) {
    const double shortest = 0.5; /* m */
    scene_deck d = begin_deck(r, kind);

    words_expect(&r->in, "from", "'from', a floor, and the x and y of the middle of that end");
    d.floors[FOOT] = read_deck_name(r);
    d.axis.a = read_point(r, "the x of that end", "the y of that end");
    words_expect(&r->in, "to", "'to', a floor, and the x and y of the middle of that end");
    d.floors[HEAD] = read_deck_name(r);
    d.axis.b = read_point(r, "the x of that end", "the y of that end");
    words_expect(&r->in, "width", "'width' and the metres");
    d.width = words_number(&r->in, "the width in m", 0.3, LONGEST_SIDE);

    while (!words_at_end(&r->in)) {
        int is_down = words_choice(&r->in, "up|down", "up, down or the end of the line");
        *(is_down ? &d.down : &d.up) = read_speed(r, "the speed in m/s");
    }
    if (edge_length(d.axis) < shortest)
        loader_refuse(r->l, d.name.line, "the ends of %s '%s' must be at least %g m apart in plan",
                      deck_noun(&d), d.name.text, shortest);
    PUSH(r->l, r->scene->decks, d);
}
ABM_END
