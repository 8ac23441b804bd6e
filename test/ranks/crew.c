/* A list of devices under ABM_MULTI_DEVICE, without MPI, for slow/ranks.sh. A story is played on
 * the CPU path and on the list, and must end in the same state. */
#define ABM_IMPLEMENTATION
#define ABM_MULTI_DEVICE
#include "test/sim.h"

#include "crew.cl"

static const char LIST[] = "opencl:0,opencl:0,opencl:0";

typedef struct {
    abm_sim *sim;
    abm_table *meadow, *bees, *lamps;
    abm_buffer *weather;
} story;

static story begin(abm_sim *sim, int bees) {
    const abm_places_desc torus = {.size = {70, 30}, .edge = {ABM_WRAP, ABM_WRAP}};
    story s = {.sim = sim};
    abm_reset(sim, 3);

    abm_buffer *unused = abm_make_buffer(sim, &(abm_buffer_desc){.size = 8});
    s.weather = abm_make_buffer(sim, &(abm_buffer_desc){.name = "weather", .size = 16});
    abm_free_buffer(unused);

    s.meadow = abm_make_places(sim, &bloom_type, &torus);
    s.lamps = abm_make_places(sim, &lamp_type, &torus);
    s.bees = abm_make_agents(sim, &bee_type, &(abm_agents_desc){.count = bees, .places = s.meadow});
    return s;
}

static void go_on(const story *s, int steps) {
    for (int step = 0; step < steps; step++) {
        int *weather = abm_map(s->weather, ABM_READ_WRITE, 4, 12);
        if (weather) weather[step % 3] += 1 + step;
        if (weather) abm_unmap(s->weather);

        abm_call_all(s->meadow, &flower, &(abm_call){.steps = 2});
        abm_call_all(s->lamps, &flicker, NULL);
        abm_call_all(s->bees, &forage, &(abm_call){.with = {s->meadow}});
        abm_manage_all(s->sim, NULL);
    }
}

static abm_u64 plain_story(abm_sim *sim) {
    const story s = begin(sim, 900);
    go_on(&s, 3);
    return abm_hash(sim);
}

/* It goes down while requests are waiting. */
static abm_u64 story_with_a_column(abm_sim *sim) {
    const story s = begin(sim, 900);
    go_on(&s, 2);
    abm_call_all(s.bees, &forage, NULL);

    abm_buffer *column = abm_column(s.bees, "honey");
    int *honey = abm_map(column, ABM_READ_WRITE, 0, (size_t)abm_count(s.bees) * sizeof *honey);
    for (int i = 0; honey && i < abm_count(s.bees); i++) honey[i] += i;
    abm_unmap(column);

    abm_manage_all(sim, NULL);
    go_on(&s, 2);
    return abm_hash(sim);
}

static abm_sim *on_cpu, *on_list;

static void agents_are_cut_and_not_copied(void) {
    abm_sim *on_one = test_open((abm_desc){.device = "opencl:0"});
    const story one = begin(on_one, 200000), three = begin(on_list, 200000);
    const abm_counters before = abm_get_counters(on_list);
    go_on(&one, 1);
    go_on(&three, 1);

    const abm_counters alone = abm_get_counters(on_one), shared = abm_get_counters(on_list);
    CHECK(shared.launches - before.launches > 2 * alone.launches);
    CHECK(shared.bytes_held < 2 * alone.bytes_held);
    CHECK_HASH(abm_hash(on_list), abm_hash(on_one));
    CHECK_EQUAL(abm_device(on_list)->ranks, 1);
    test_close(on_one);
}

static void the_way_down_moves_the_model_until_a_reset(void) {
    CHECK_HASH(story_with_a_column(on_list), story_with_a_column(on_cpu));
    CHECK_EQUAL(abm_error(on_list), ABM_OK);
    CHECK_HASH(plain_story(on_list), plain_story(on_cpu));
}

static void either_side_of_a_comparison_may_be_a_list(void) {
    const story plain = begin(on_cpu, 900), cut = begin(on_list, 900);
    abm_difference found;
    go_on(&plain, 2);
    go_on(&cut, 2);
    CHECK(abm_compare(on_cpu, on_list, &found) == ABM_OK && !found.found);

    abm_write(cut.bees, "honey", 800, 1, &(int){-5});
    CHECK(abm_compare(on_list, on_cpu, &found) == ABM_OK && found.found);
    CHECK_EQUAL(found.index, 800);
}

static void a_refusal_leaves_the_list_working(void) {
    const story s = begin(on_list, 900);
    int honey = 0;
    CHECK_REFUSED(on_list, abm_read(s.bees, "honey", 0, INT64_MAX, &honey), ABM_INVALID, "900");
    CHECK_REFUSED(on_list, abm_peek(on_list, test_path("none.abm"), NULL, 0), ABM_BAD_FILE, "none");

    abm_map(s.weather, ABM_READ_ONLY, 0, 4);
    CHECK_REFUSED(on_list, abm_call_all(s.meadow, &flower, NULL), ABM_INVALID, "is mapped");
    abm_unmap(s.weather);

    go_on(&s, 3);
    CHECK_HASH(abm_hash(on_list), plain_story(on_cpu));
}

static int allocations_left = -1, held;

static void *allocate_while_allowed(size_t size, void *user) {
    (void)user;
    if (allocations_left >= 0 && allocations_left-- == 0) return NULL;
    held++;
    return malloc(size);
}

static void release(void *memory, void *user) {
    (void)user;
    held--;
    free(memory);
}

static const abm_desc starving = {
    .device = LIST, .allocate = allocate_while_allowed, .release = release};

/* Whichever device it is that fails, the story ends: with an error, or rightly. */
static void one_device_out_of_memory_fails_the_call(void) {
    const abm_u64 right = plain_story(on_cpu);
    abm_sim *sim = test_open(starving);
    int failures = 0;
    CHECK_HASH(plain_story(sim), right);

    for (int allowed = 0; allocations_left < 0; allowed += 7) {
        allocations_left = allowed;
        const abm_u64 hash = plain_story(sim);

        failures += abm_error(sim) != ABM_OK;
        if (abm_error(sim) == ABM_OK) CHECK_HASH(hash, right);
    }

    allocations_left = -1;
    CHECK(failures > 10);
    CHECK_HASH(plain_story(sim), right);
    test_close(sim);
    CHECK_EQUAL(held, 0);
}

static void a_list_that_cannot_open_says_why(void) {
    abm_sim *sim;
    CHECK_EQUAL(test_try_open(&sim, (abm_desc){.device = "opencl:0,opencl:99"}), ABM_NO_DEVICE);
    CHECK_CONTAINS(abm_message(sim), "opencl:99");
    abm_close(sim);

    for (int allowed = 0; allowed < 30; allowed += 3) {
        allocations_left = allowed;
        const abm_status status = test_try_open(&sim, starving);
        CHECK_EQUAL(status != ABM_OK, allocations_left < 0);
        abm_close(sim);
        CHECK_EQUAL(held, 0);
    }
    allocations_left = -1;
}

int main(int argc, char **argv) {
    test_begin(argc, argv);
    on_cpu = test_open((abm_desc){.device = "cpu"});
    on_list = test_open((abm_desc){.device = LIST});

    RUN(agents_are_cut_and_not_copied);
    RUN(the_way_down_moves_the_model_until_a_reset);
    RUN(either_side_of_a_comparison_may_be_a_list);
    RUN(a_refusal_leaves_the_list_working);
    RUN(one_device_out_of_memory_fails_the_call);
    RUN(a_list_that_cannot_open_says_why);

    abm_close(on_cpu);
    abm_close(on_list);
    return test_summary();
}
