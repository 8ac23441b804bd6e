/* What a call costs beyond its work: a trivial rule on 100 agents, on the CPU path. */
#include "abm.h"

ABM_BEGIN
#define COUNTER(F) F(int, ticks)
ABM_TYPE(counter, COUNTER)

ABM_AGENT_RULE(tick, counter) { me->ticks++; }
ABM_END

enum { CALLS = 1000000 };

int main(void) {
    abm_sim *sim;
    int ticks = 0;
    abm_open(&sim, &(abm_desc){.device = "cpu"});
    abm_table *agents = abm_make_agents(sim, &counter_type, &(abm_agents_desc){.count = 100});
    double start = abm_seconds();
    for (int call = 0; call < CALLS; call++) abm_call_all(agents, &tick, NULL);
    printf("a rule call on 100 agents: %.0f ns\n", 1e9 * (abm_seconds() - start) / CALLS);
    abm_read(agents, "ticks", 99, 1, &ticks);
    abm_close(sim);
    return ticks != CALLS;
}
