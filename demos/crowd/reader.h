/* What the parts of the scene reader share. */
#ifndef CROWD_READER_H
#define CROWD_READER_H
#include "demos/crowd/scene.h"

enum { LONGEST_TIME = 86400 }; /* s */
#define SLOWEST 0.1            /* m/s */
#define FASTEST 5.0

#define LEAST_STOREY 1.5 /* m: heights in a plan that differ less are one floor */

typedef struct {
    words in;
    loader *l;
    crowd_scene *scene;
    const scene_source *source;
    /* A deck may be named before it is defined. Until the end, what should be a deck's index is an
     * index into these. */
    scene_names deck_names;
    int plan_line, area_corners;
} reader;

/* ---- reader.c ---- */

/* The index of the next word among `names`, which gains it if it is new. */
int read_name(reader *r, scene_names *names, const char *what);
void define_name(reader *r, scene_name *name, const char *kind);
int read_area_name(reader *r);

point read_point(reader *r, const char *x, const char *y);
shape read_rectangle(reader *r);
float read_speed(reader *r, const char *what);
distribution read_distribution(reader *r, const char *what, double least, double most);

/* ---- goals.c ---- */

/* Reads the rest of the line as a sequence of actions, and gives the root of its tree. With a
 * `delay`, a wait comes first. */
int read_actions(reader *r, const distribution *delay);

/* ---- decks.c ---- */

void read_plan(reader *r);
void read_floor(reader *r, deck_kind kind);
void read_flight(reader *r, deck_kind kind);
int read_deck_name(reader *r);

/* ---- settle.c ---- */

/* Once all is read: finds the origin, joins the decks, and puts each area and line on one. */
void settle_building(reader *r);
#endif
