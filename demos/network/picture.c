#include "demos/network/picture.h"
#include "demos/common/agents.h"

enum { MOST_SHOWN = 1200, MOST_SHOWN_LINKS = 50000, MOST_ROUNDS = 120, DEGREES = 41 };

static const canvas_colour colours[2] = {CANVAS_BLUE, CANVAS_RED};
static const char *const states[2] = {"healthy", "sick"};

/* People start on a ring, in order, which suits a small world. A unit is a spring's length. */
static void begin(demo *d, network_picture *p, abm_table *people, abm_table *ties) {
    p->people = abm_count(people);
    p->links = abm_count(ties);
    p->shown = p->people < MOST_SHOWN ? (int)p->people : MOST_SHOWN;
    p->step = -MOST_ROUNDS;

    p->edges = demo_alloc(d, (size_t)p->links, sizeof *p->edges);
    p->is_sick = demo_alloc(d, (size_t)p->people, sizeof *p->is_sick);
    p->degrees = demo_alloc(d, (size_t)p->people, sizeof *p->degrees);
    p->at = demo_alloc(d, (size_t)p->shown, sizeof *p->at);
    p->push = demo_alloc(d, (size_t)p->shown, sizeof *p->push);

    for (int i = 0; i < p->shown; i++) {
        double angle = 2 * ABM_DPI * i / p->shown, radius = sqrt(p->shown) / 2;
        p->at[i] = (network_point){radius * abm_dcos(angle), radius * abm_dsin(angle)};
    }
}

static void read_state(network_picture *p, abm_table *people, abm_table *ties) {
    abm_read(people, "is_sick", 0, p->people, p->is_sick);
    abm_read(ties, NULL, 0, p->links, p->edges);
    memset(p->degrees, 0, (size_t)p->people * sizeof *p->degrees);
    p->shown_links = 0;

    for (int64_t e = 0; e < p->links; e++) {
        graph_edge edge = p->edges[e];
        p->degrees[edge.from]++;
        p->degrees[edge.to]++;
        if (edge.to < (uint32_t)p->shown && p->shown_links < MOST_SHOWN_LINKS)
            p->edges[p->shown_links++] = edge;
    }
}

/* ---- The layout, after Fruchterman and Reingold (1991) ---- */

/* Pushes two people apart by `strength` times their offset. */
static void part(network_picture *p, int a, int b, double strength) {
    double x = strength * (p->at[a].x - p->at[b].x);
    double y = strength * (p->at[a].y - p->at[b].y);

    p->push[a].x += x;
    p->push[a].y += y;
    p->push[b].x -= x;
    p->push[b].y -= y;
}

static double squared_distance(network_point a, network_point b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* All repel, friends attract, and a pull to the middle keeps the friendless in view. */
static void relax(network_picture *p, double longest_move) {
    const double pull = 1, softness = 0.01, stiffness = 0.12, ease = 0.05;

    for (int i = 0; i < p->shown; i++) {
        p->push[i] = (network_point){-pull * p->at[i].x, -pull * p->at[i].y};
        for (int j = 0; j < i; j++)
            part(p, i, j, 1 / (squared_distance(p->at[i], p->at[j]) + softness));
    }

    for (const graph_edge *e = p->edges; e < p->edges + p->shown_links; e++)
        part(p, (int)e->from, (int)e->to,
             -stiffness * sqrt(squared_distance(p->at[e->from], p->at[e->to])));

    for (int i = 0; i < p->shown; i++) {
        double force = sqrt(squared_distance(p->push[i], (network_point){0, 0}));
        double share = force * ease > longest_move ? longest_move / force : ease;
        p->at[i].x += share * p->push[i].x;
        p->at[i].y += share * p->push[i].y;
    }
}

/* The longer since the last frame, the more rounds, and the bolder the first of them. */
static void lay_out(network_picture *p, int64_t step) {
    int64_t rounds = 2 * (step - p->step);
    if (rounds > MOST_ROUNDS) rounds = MOST_ROUNDS;

    for (; rounds > 0; rounds--) relax(p, 0.2 + 0.04 * (double)rounds);
    p->step = step;
}

/* ---- Drawing ---- */

static void draw_network(demo *d, const network_picture *p, abm_table *people, canvas *c,
                         canvas_box box) {
    const double x = box.x + box.width / 2, y = box.y + box.height / 2;
    double farthest = 1;
    for (int i = 0; i < p->shown; i++)
        farthest = fmax(farthest, fmax(fabs(p->at[i].x), fabs(p->at[i].y)));
    const double scale = 0.48 * box.width / farthest;

    for (const graph_edge *e = p->edges; e < p->edges + p->shown_links; e++) {
        network_point a = p->at[e->from], b = p->at[e->to];
        int may_infect = p->is_sick[e->from] != p->is_sick[e->to];
        canvas_line(c, x + scale * a.x, y + scale * a.y, x + scale * b.x, y + scale * b.y, 1,
                    may_infect ? CANVAS_YELLOW : CANVAS_SILVER);
    }

    for (int i = 0; i < p->shown; i++) {
        double radius = fmin(2 + 0.6 * sqrt(p->degrees[i]), 10);
        network_point at = {x + scale * p->at[i].x, y + scale * p->at[i].y};
        canvas_disc(c, at.x, at.y, radius, colours[p->is_sick[i]]);
        demo_mark(d, people, (abm_u64)i, at.x, at.y);
    }
}

static void draw_degrees(const network_picture *p, canvas *c, canvas_box box) {
    double counts[2][DEGREES] = {{0}};
    int highest = 0;

    for (int64_t i = 0; i < p->people; i++) {
        int degree = abm_imin(p->degrees[i], DEGREES - 1);
        counts[p->is_sick[i]][degree]++;
        highest = abm_imax(highest, degree);
    }

    canvas_chart chart = {highest < DEGREES - 1 ? "friends" : "friends, 40 and over together",
                          .y_label = "people"};
    for (int s = 0; s < 2; s++)
        chart.series[s] =
            (canvas_series){.y = counts[s], .count = (size_t)highest + 1, .colour = colours[s]};
    canvas_plot(c, box, &chart);
}

void network_draw(demo *d, network_picture *p, abm_table *people, abm_table *ties, canvas *c) {
    if (!p->at) begin(d, p, people, ties);
    read_state(p, people, ties);
    lay_out(p, demo_step(d));

    const int is_whole = p->shown == p->people;
    agents_layout layout = agents_lay_out(
        d, c, is_whole ? "A network that rewires" : "Part of a network that rewires", 1);
    draw_network(d, p, people, c, layout.world);

    double x = layout.world.x;
    for (int s = 0; s < 2; s++) x = canvas_key(c, x, layout.legend_y, colours[s], states[s]);
    canvas_key(c, x, layout.legend_y, CANVAS_YELLOW, "a link that may infect");

    canvas_plot(c, layout.upper,
                &(canvas_chart){"step", "infected", .y_max = (double)p->people,
                                .series = {demo_series(d, "infected", CANVAS_RED)}});
    draw_degrees(p, c, layout.lower);
}
