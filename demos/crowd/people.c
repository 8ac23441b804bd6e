#include "demos/crowd/people.h"
#include <stdlib.h>

ABM_BEGIN
enum { MOST_SAMPLES = 300 };  /* along each side of an area */
enum { MOST_MISSES = 20000 }; /* darts in a row that hit somebody, before an area counts as full */

static point point_in(bounds box, double across, double up) {
    return (point){box.low.x + across * (box.high.x - box.low.x),
                   box.low.y + up * (box.high.y - box.low.y)};
}

/* The region of a point of an area if a body can stand there, and else NO_REGION. */
static int standing_region(const crowd_floor *f, const shape *place, point p) {
    int here = region_at(f, p);
    int fits = !f->extents.at[here].pocket && clearance_at(f->ground, to_vec(p)) >= f->radius;
    return fits && shape_contains(place, p) ? here : NO_REGION;
}

/* Samples a party's area on a grid. Gives the share of its box that is floor, and counts by region.
 */
static double sample_floor(const crowd_floor *f, const shape *place, double *hits) {
    bounds box = on_raster(f, place->box);
    int columns = (int)lesser((box.high.x - box.low.x) * CELLS_A_METRE + 4, MOST_SAMPLES);
    int rows = (int)lesser((box.high.y - box.low.y) * CELLS_A_METRE + 4, MOST_SAMPLES), found = 0;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            point p = point_in(box, (column + 0.5) / columns, (row + 0.5) / rows);
            int here = standing_region(f, place, p);
            found += here != NO_REGION;
            if (hits && here != NO_REGION) hits[here]++;
        }
    return (double)found / (columns * rows);
}

DEMO_NORETURN static void refuse_party(loader *l, const crowd_scene *scene,
                                       const scene_party *party, double room) {
    loader_refuse(l, party->line, "%d people do not fit in area '%s': there is room for about %.0f",
                  party->count, scene->area_names.at[party->area].text, room);
}

double *people_by_region(loader *l, const crowd_scene *scene, const crowd_floor *f,
                         const scene_party *party) {
    const shape *place = &scene->areas.at[party->area];
    double *people = NEW(l, double, f->regions.count), share = sample_floor(f, place, people),
           hits = 0;
    if (share == 0)
        loader_refuse(l, party->line,
                      "nobody fits in area '%s': it is not on the floor, or is too near the walls",
                      scene->area_names.at[party->area].text);
    /* Bodies that are dropped at random come to cover just over half of the floor. */
    bounds box = on_raster(f, place->box);
    point size = moved(minus(box.high, box.low), (point){1, 1}, f->radius);
    double room = 0.52 * share * size.x * size.y / (ABM_PI * f->radius * f->radius);
    if (party->count > 2 * room + 100 || (party->count > 1.15 * room && room > 10000))
        refuse_party(l, scene, party, room);
    for (int r = 0; r < f->regions.count; r++) hits += people[r];
    for (int r = 0; r < f->regions.count; r++) people[r] *= party->count / hits;
    return people;
}

typedef struct {
    const crowd_floor *f;
    abm_u64 random;
    vec *places;
    int count;
    int *occupant, columns; /* 1 + whoever is in a square so small that it holds only one */
    double side;
} placer;

/* SplitMix64. */
static double uniform(placer *p) {
    abm_u64 x = p->random += 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return (double)((x ^ x >> 31) >> 11) / 9007199254740992.0;
}

static int take_place(placer *p, point at) {
    int *square = p->occupant + (int)(at.y / p->side) * p->columns + (int)(at.x / p->side);
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) {
            int other = square[dy * p->columns + dx];
            if (other && apart(at, to_point(p->places[other - 1])) < 2 * p->f->radius) return 0;
        }
    p->places[p->count++] = to_vec(at);
    *square = p->count;
    return 1;
}

static void place_party(loader *l, placer *p, const crowd_scene *scene, const scene_party *party) {
    const shape *place = &scene->areas.at[party->area];
    bounds box = on_raster(p->f, place->box);
    double most_misses = lesser(MOST_MISSES / sample_floor(p->f, place, NULL), 1e8);
    double darts = 10 * most_misses + 100 * (double)party->count * most_misses / MOST_MISSES;
    for (int placed = 0, misses = 0; placed < party->count;) {
        double across = uniform(p), up = uniform(p);
        point at = to_point(to_vec(point_in(box, across, up)));
        if (standing_region(p->f, place, at) && take_place(p, at)) placed++, misses = 0;
        else if (++misses > most_misses || --darts < 0) refuse_party(l, scene, party, placed);
    }
}

/* In bands across the floor, so that neighbours in memory read the same cells and people. */
static int by_band(const void *first, const void *second) {
    const vec *a = first, *b = second;
    if ((int)a->y / 4 != (int)b->y / 4 || a->x == b->x) return (a->y > b->y) - (a->y < b->y);
    return a->x < b->x ? -1 : 1;
}

vec *people_place(loader *l, const crowd_scene *scene, const crowd_floor *f, abm_u64 seed) {
    placer p = {f, seed, NEW(l, vec, scene->people), 0, NULL, 0, 1.41 * f->radius};
    double squares_a_cell = 1 / (p.side * CELLS_A_METRE);
    p.columns = (int)(f->ground.columns * squares_a_cell) + 3;
    p.occupant = NEW(l, int, p.columns *((int)(f->ground.rows * squares_a_cell) + 3));
    for (int i = 0; i < scene->parties.count; i++) place_party(l, &p, scene, &scene->parties.at[i]);
    loader_release(l, p.occupant);
    vec *party = p.places;
    for (int i = 0; i < scene->parties.count; party += scene->parties.at[i++].count)
        qsort(party, (size_t)scene->parties.at[i].count, sizeof *party, by_band);
    return p.places;
}
ABM_END
