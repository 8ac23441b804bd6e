/* Circles, the benchmark of neighbour search that FLAME GPU uses: points in a cube, one to a unit
 * of volume, settle into hollow clumps. It takes the flags that all demos share, such as --device.
 */
#include "demos/common/agents.h"
#include "demos/common/text.h"
#include "test/bench/circles.cl"

typedef struct {
    int64_t agents;
    spring rule;
    abm_table *circles;
} model;

static const flag flags[] = {{"agents", FLAG_INT(model, agents), .value = "1000000", .min = 1,
                              .max = 2e9, .help = "how many points"},
                             {"radius", FLAG_REAL(model, rule.radius), .value = "2", .min = 1e-3,
                              .max = 1e4, .help = "how far the force reaches"},
                             {"strength", FLAG_REAL(model, rule.strength), .value = "0.05",
                              .max = 100, .help = "the greatest move in a step"},
                             {0}};

static void setup(demo *d, void *self) {
    model *m = self;
    float side = abm_pow((float)m->agents, 1.0f / 3);
    m->circles =
        abm_make_agents(demo_sim(d), &circle_type,
                        &(abm_agents_desc){.count = m->agents, .size = {side, side, side}});
}

static int64_t step(demo *d, void *self, int64_t steps) {
    model *m = self;
    abm_call_all(m->circles, &give_way,
                 &(abm_call){.params = &m->rule, .radius = m->rule.radius, .steps = steps});
    demo_add_updates(d, (double)m->agents * (double)steps);
    return steps;
}

static void write_csv(demo *d, void *self, FILE *out) {
    model *m = self;
    char x[TEXT_NUMBER], y[TEXT_NUMBER], z[TEXT_NUMBER];
    circle p;
    (void)d;
    fputs("id,x,y,z\n", out);
    for (agents_walk w = {.table = m->circles}; agents_next(&w, &p, sizeof p);)
        fprintf(out, "%lld,%s,%s,%s\n", (long long)w.id, text_from_float(x, p.x),
                text_from_float(y, p.y), text_from_float(z, p.z));
}

int main(int argc, char **argv) {
    static const demo_output outputs[] = {{".csv", "one row a point: id,x,y,z", .write = write_csv},
                                          {0}};
    static const demo_desc desc = {
        .name = "circles",
        .about = "A benchmark of neighbour search in three dimensions.",
        .model_size = sizeof(model),
        .flags = flags,
        .outputs = outputs,
        .steps = 20,
        .setup = setup,
        .step = step,
    };
    return demo_main(&desc, argc, argv);
}
