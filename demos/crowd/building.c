#include "demos/crowd/building.h"
#include "demos/common/text.h"

ABM_BEGIN
const char *deck_noun(const scene_deck *d) {
    static const char *const nouns[] = {"floor", "landing", "stair", "ramp"};
    return nouns[d->kind];
}

edge flight_mouth(const scene_deck *flight, int end) {
    edge outward = end == HEAD ? flight->axis : reversed(flight->axis);
    point left = left_of(edge_way(outward));
    return (edge){moved(outward.b, left, flight->width / 2),
                  moved(outward.b, left, -flight->width / 2)};
}

edge_list deck_mouths(loader *l, const crowd_scene *scene, int index) {
    edge_list mouths = {0};
    for (int i = 0; i < scene->decks.count; i++) {
        const scene_deck *d = &scene->decks.at[i];
        for (int end = FOOT; end < ENDS && is_flight(d); end++) {
            if (i == index) PUSH(l, mouths, reversed(flight_mouth(d, end)));
            if (d->floors[end] == index) PUSH(l, mouths, flight_mouth(d, end));
        }
    }
    return mouths;
}

int decks_join(loader *l, const crowd_scene *scene, int first, int second) {
    char *is_reached = NEW(l, char, scene->decks.count);
    is_reached[first] = 1;

    for (int round = 0; round < scene->decks.count; round++)
        for (int i = 0; i < scene->decks.count; i++) {
            const int *floors = scene->decks.at[i].floors;
            if (!is_flight(&scene->decks.at[i])) continue;
            if (is_reached[i] || is_reached[floors[FOOT]] || is_reached[floors[HEAD]])
                is_reached[i] = is_reached[floors[FOOT]] = is_reached[floors[HEAD]] = 1;
        }

    int joins = is_reached[second] != 0;
    loader_release(l, is_reached);
    return joins;
}

int scene_find_deck(const crowd_scene *scene, const char *name) {
    const double same_height = 0.05; /* m */
    const scene_deck *decks = scene->decks.at;
    for (int i = 0; i < scene->decks.count; i++)
        if (text_same(decks[i].name.text, strlen(decks[i].name.text), name, strlen(name))) return i;

    double height;
    for (int i = 0; i < scene->decks.count && text_to_real(name, &height); i++)
        if (!is_flight(&decks[i]) && fabs(decks[i].height - height) < same_height) return i;
    return NONE;
}
ABM_END
