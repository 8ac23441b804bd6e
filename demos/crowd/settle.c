/* Once a scene is read: joins its floors by their stairs and ramps, and puts each area and line on
 * a deck. */
#include "demos/crowd/building.h"
#include "demos/crowd/outline.h"
#include "demos/crowd/reader.h"
#include "demos/crowd/wkt.h"

ABM_BEGIN
/* ---- Floors ---- */

static int find_deck(const reader *r, int name_index) {
    const scene_name *name = &r->deck_names.at[name_index];
    int index = scene_find_deck(r->scene, name->text);
    if (index == NONE) loader_refuse(r->l, name->line, "unknown floor '%s'", name->text);
    return index;
}

static bounds deck_bounds(const scene_deck *d) {
    if (is_flight(d))
        return bounds_union(edge_bounds(flight_mouth(d, FOOT)), edge_bounds(flight_mouth(d, HEAD)));

    bounds box = {d->plan.points.at[0], d->plan.points.at[0]};
    for (int i = 1; i < d->plan.points.count; i++) box = bounds_with(box, d->plan.points.at[i]);
    return box;
}

/* The origin is a whole number of metres, and leaves a metre of raster around the building. */
static void find_origin(loader *l, crowd_scene *scene) {
    const double smallest = 0.3; /* m */
    bounds all = deck_bounds(&scene->decks.at[0]);
    double square_metres = 0;

    for (const scene_deck *d = scene->decks.at; d < scene->decks.at + scene->decks.count; d++) {
        bounds box = deck_bounds(d);
        point own = minus(box.high, box.low);
        all = bounds_union(all, box);
        point size = minus(all.high, all.low);
        square_metres += own.x * own.y;

        if (greater(size.x, size.y) > LONGEST_SIDE || square_metres > LARGEST_FLOOR)
            loader_refuse(
                l, d->name.line,
                "the plan is too large: it spans %.0f by %.0f m, and the limits are %d m a "
                "side and %d square metres in all. Is it in metres?",
                size.x, size.y, LONGEST_SIDE, LARGEST_FLOOR);
        if (lesser(own.x, own.y) < smallest && !is_flight(d))
            loader_refuse(l, d->name.line, "the plan spans only %.2g by %.2g m. Is it in metres?",
                          own.x, own.y);
    }

    scene->origin = (point){floor(all.low.x) - 1, floor(all.low.y) - 1};
    scene->box = (bounds){minus(all.low, scene->origin), minus(all.high, scene->origin)};
}

/* A sloping polygon, or a `floor` statement, may have put two storeys into one floor. */
static void refuse_storeys(loader *l, const shape *plan) {
    const ring *end = plan->rings.at + plan->rings.count;
    for (const ring *low = plan->rings.at; low < end; low = polygon_end(plan, low))
        for (const ring *high = plan->rings.at; high < end; high = polygon_end(plan, high))
            if (high->lowest - low->highest >= LEAST_STOREY && rings_meet(plan, low, plan, high))
                loader_refuse(l, high->line,
                              "polygons at z = %g and %g would be merged into one floor: draw each "
                              "storey level, and join them with a 'stair' or 'ramp' statement",
                              low->highest, high->lowest);
}

static void settle_floor(reader *r, scene_deck *d) {
    r->l->file = d->file;
    shape_settle(r->l, &d->plan, r->scene->origin);
    refuse_storeys(r->l, &d->plan);
    outline_thicken_hairs(r->l, &d->plan);
    r->l->file = r->source->path;
}

/* ---- Stairs and ramps ---- */

static void find_ends(reader *r, scene_deck *flight) {
    const scene_deck *decks = r->scene->decks.at;
    for (int end = FOOT; end < ENDS; end++) {
        flight->floors[end] = find_deck(r, flight->floors[end]);
        if (is_flight(&decks[flight->floors[end]]))
            loader_refuse(r->l, flight->name.line,
                          "'%s' is no floor: put a landing between the two",
                          decks[flight->floors[end]].name.text);
    }

    int from = flight->floors[FOOT];
    int to = flight->floors[HEAD];
    double rise = decks[to].height - decks[from].height;
    if (from == to || (rise == 0 && flight->kind == DECK_STAIR))
        loader_refuse(r->l, flight->name.line, "%s '%s' leads nowhere: both ends are at z = %g",
                      deck_noun(flight), flight->name.text, decks[to].height);

    flight->axis =
        (edge){minus(flight->axis.a, r->scene->origin), minus(flight->axis.b, r->scene->origin)};
    if (rise >= 0) return;
    flight->floors[FOOT] = to;
    flight->floors[HEAD] = from;
    flight->axis = reversed(flight->axis);
}

/* A flight is cut out of every floor from its foot to its head. Each of those two gains a sill,
 * which bridges what the rounding of a drawing leaves between them. */
static void fit_flight(loader *l, crowd_scene *scene, scene_deck *flight) {
    const double sill = 0.02; /* m */
    scene_deck *foot = &scene->decks.at[flight->floors[FOOT]];
    scene_deck *head = &scene->decks.at[flight->floors[HEAD]];
    edge axis = flight->axis;
    point way = edge_way(axis);

    shape_add_strip(l, &flight->plan, RING_SHELL, axis, flight->width);
    shape_add_strip(l, &foot->plan, RING_SHELL, (edge){moved(axis.a, way, -sill), axis.a},
                    flight->width);
    shape_add_strip(l, &head->plan, RING_SHELL, (edge){axis.b, moved(axis.b, way, sill)},
                    flight->width);

    for (scene_deck *d = scene->decks.at; d < scene->decks.at + scene->decks.count; d++) {
        int is_passed = !is_flight(d) && foot->height <= d->height && d->height <= head->height;
        if (is_passed && bounds_within(d->plan.box, flight->plan.box, sill))
            shape_add_strip(l, &d->plan, RING_WELL, axis, flight->width);
    }
}

static void refuse_dead_end(loader *l, const crowd_scene *scene, const scene_deck *flight) {
    for (int end = FOOT; end < ENDS; end++) {
        const scene_deck *landing = &scene->decks.at[flight->floors[end]];
        edge_list mouths = deck_mouths(l, scene, flight->floors[end]);
        if (landing->kind == DECK_LANDING && mouths.count < 2)
            loader_refuse(l, flight->name.line,
                          "%s '%s' leads nowhere: no other stair or ramp goes on from landing '%s'",
                          deck_noun(flight), flight->name.text, landing->name.text);
        loader_release(l, mouths.at);
    }
}

/* ---- Areas and lines ---- */

static int shapes_meet(const shape *s, const shape *t) {
    for (const ring *r = s->rings.at; r < s->rings.at + s->rings.count; r++)
        for (const ring *q = t->rings.at; q < t->rings.at + t->rings.count; q++)
            if (r->kind == RING_SHELL && q->kind == RING_SHELL && rings_meet(s, r, t, q)) return 1;
    return 0;
}

/* One that names no deck is on the one floor that it touches; failing that, on such a landing, and
 * so on. */
static int deck_under(loader *l, const crowd_scene *scene, const shape *outline,
                      const scene_name *name) {
    const scene_deck *decks = scene->decks.at;
    int found = NONE;
    for (deck_kind kind = DECK_FLOOR; kind <= DECK_RAMP && found == NONE; kind++)
        for (int i = 0; i < scene->decks.count && scene->decks.count > 1; i++) {
            if (decks[i].kind != kind || !shapes_meet(&decks[i].plan, outline)) continue;
            if (found != NONE)
                loader_refuse(
                    l, name->line, "'%s' could be on %s '%s' or '%s': add 'on' and one of them",
                    name->text, deck_noun(&decks[i]), decks[found].name.text, decks[i].name.text);
            found = i;
        }
    return found == NONE ? 0 : found;
}

static void settle_places(reader *r, scene_places places, scene_names names) {
    point origin = r->scene->origin;
    for (int i = 0; i < places.count; i++) {
        scene_place *place = &places.at[i];
        shape_settle(r->l, &place->outline, origin);
        place->line = (edge){minus(place->line.a, origin), minus(place->line.b, origin)};

        if (place->deck != NONE) place->deck = find_deck(r, place->deck);
        else place->deck = deck_under(r->l, r->scene, &place->outline, &names.at[i]);
    }
}

static void check_names_and_corners(const reader *r) {
    const crowd_scene *scene = r->scene;
    int corners = 0;
    if (scene->decks.count > MOST_STATEMENTS)
        loader_refuse(r->l, 0, "more than %d floors, stairs and ramps", MOST_STATEMENTS);

    for (const scene_deck *d = scene->decks.at; d < scene->decks.at + scene->decks.count; d++) {
        corners += d->plan.points.count;
        if (corners > 10 * MOST_CORNERS)
            loader_refuse(r->l, d->name.line, "the floors have more than %d corners in all",
                          10 * MOST_CORNERS);

        const scene_deck *first = &scene->decks.at[scene_find_deck(scene, d->name.text)];
        if (first != d)
            loader_refuse(r->l, d->name.line, "floor '%s' is already defined on line %d",
                          d->name.text, first->name.line);
    }
}

void settle_building(reader *r) {
    crowd_scene *scene = r->scene;
    scene_deck *end = scene->decks.at + scene->decks.count;
    check_names_and_corners(r);
    find_origin(r->l, scene);

    for (scene_deck *d = scene->decks.at; d < end; d++) {
        if (is_flight(d)) find_ends(r, d);
        else settle_floor(r, d);
    }
    for (scene_deck *d = scene->decks.at; d < end; d++) {
        if (!is_flight(d)) continue;
        refuse_dead_end(r->l, scene, d);
        fit_flight(r->l, scene, d);
    }

    settle_places(r, scene->areas, scene->area_names);
    settle_places(r, scene->lines, scene->line_names);
    for (int i = 0; i < scene->lines.count; i++)
        if (!shapes_meet(&scene->decks.at[scene->lines.at[i].deck].plan,
                         &scene->lines.at[i].outline))
            loader_refuse(r->l, scene->line_names.at[i].line, "line '%s' is not on the floor",
                          scene->line_names.at[i].text);
}
ABM_END
