#include "demos/crowd/gates.h"
#include "demos/crowd/survey.h"

ABM_BEGIN
static const double lane_width = 0.7; /* m, of a turnstile */

/* The portals of the cuts in a gate's area. If it is itself a goal, also those of its border. */
static int_list portals_in(loader *l, const crowd_floor *f, const crowd_scene *scene,
                           scene_gate gate) {
    const shape *place = &scene->areas.at[gate.area];
    int_list found = {0};
    for (int i = 0; i < f->cut_of.count; i++)
        if (floor_line_in(place, f->cuts.at[f->cut_of.at[i]])) PUSH(l, found, i);
    if (gate.rule == GATE_ONEWAY || gate.rule == GATE_TURNSTILE) return found;
    for (int i = 0; i < scene->goals.count; i++) {
        int a = scene->goals.at[i].area;
        if (scene->goals.at[i].kind != GOTO || a != gate.area) continue;
        for (int border = f->borders[a]; border < f->borders[a + 1]; border++)
            PUSH(l, found, border);
        break;
    }
    return found;
}

/* Keeps every other lane for this direction. Posts make the lanes if there are any. */
static void make_turnstiles(loader *l, crowd_floor *f, portal *p) {
    edge whole = to_edge(f->segments.at[p->first]);
    int lanes = p->count > 1 ? p->count : 2 * (int)greater(p->width / (2 * lane_width) + 0.5, 1);
    int first = f->segments.count;
    for (int lane = lanes % 2 ? p->from < p->to : 1; lane < lanes; lane += 2) { /* keep right */
        point middle = edge_at(whole, (double)lane / (lanes - 1));
        segment s =
            p->count > 1 ? f->segments.at[p->first + lane] : to_segment((edge){middle, middle});
        PUSH(l, f->segments, s);
    }
    p->width *= (float)(f->segments.count - first) / (float)lanes;
    p->first = first, p->count = f->segments.count - first;
}

/* Of a portal's two directions, the one with the shorter walk to the area stays open. */
static void make_one_way(loader *l, crowd_floor *f, const crowd_scene *scene, scene_gate gate,
                         int_list portals) {
    survey s = survey_make(l, f, gate.towards, ~0u, NULL);
    for (int i = 0; i < portals.count; i++) {
        double onward = s.rest[portals.at[i]], back = s.rest[f->back.at[portals.at[i]]];
        if (onward == HUGE_VAL && back == HUGE_VAL)
            loader_refuse(l, gate.line, "area '%s' cannot be reached from the portals in '%s'",
                          scene->area_names.at[gate.towards].text,
                          scene->area_names.at[gate.area].text);
        if (onward > back) f->portals.at[portals.at[i]].groups = 0;
    }
    survey_release(l, s);
}

static void apply(loader *l, crowd_floor *f, const crowd_scene *scene, scene_gate gate,
                  char *laned) {
    int_list portals = portals_in(l, f, scene, gate);
    if (!portals.count)
        loader_refuse(l, gate.line,
                      "area '%s' has no portal: draw it over a door or across a passage",
                      scene->area_names.at[gate.area].text);
    if (gate.rule == GATE_ONEWAY) make_one_way(l, f, scene, gate, portals);
    for (int i = 0; i < portals.count; i++) {
        portal *p = &f->portals.at[portals.at[i]];
        if (gate.rule == GATE_CLOSED || gate.rule == GATE_ONLY) p->groups &= gate.groups;
        if (gate.rule == GATE_WEIGHT) p->weight += gate.weight;
        if (gate.rule == GATE_TURNSTILE && !laned[portals.at[i]])
            make_turnstiles(l, f, p), laned[portals.at[i]] = 1;
    }
    loader_release(l, portals.at);
}

void gates_apply(loader *l, crowd_floor *f, const crowd_scene *scene) {
    char *laned = NEW(l, char, f->portals.count);
    for (int oneway = 1; oneway >= 0; oneway--) /* directions first, on the floor as it is built */
        for (int i = 0; i < scene->gates.count; i++)
            if ((scene->gates.at[i].rule == GATE_ONEWAY) == oneway)
                apply(l, f, scene, scene->gates.at[i], laned);
    for (int i = 0; i < f->cut_of.count; i++) {
        const portal *p = &f->portals.at[i];
        if (p->groups != ~0u) f->regions.at[p->from].gated = f->regions.at[p->to].gated = 1;
    }
}
ABM_END
