/* A run in the live view: its pace, its keys and its line of status. */
#include "demos/common/run.h"
#include "demos/common/system.h"
#include "demos/common/view.h"

#define FRAME_SECONDS 0.04

typedef struct {
    demo *d;
    view *view;
    int is_paused, has_quit;
    double interval; /* between samples, in seconds */
    double due;      /* when the next sample is */
    double shown_at, drawing_seconds;
} live;

static void show(live *l) {
    demo *d = l->d;
    char status[200];
    double start = system_seconds();
    run_draw(d, view_canvas(l->view, d->width, d->height));
    snprintf(status, sizeof status, "step %lld of %lld%s   space %s   s step   + - speed   q quit",
             (long long)d->step, (long long)demo_last_step(d), l->is_paused ? ", paused" : "",
             l->is_paused ? "go on" : "pause");
    view_present(l->view, status);
    l->shown_at = system_seconds();
    l->drawing_seconds = l->shown_at - start;
}

static void press(live *l, int key) {
    switch (key) {
    case 'q':
    case 'Q': l->has_quit = 1; return;
    case '+':
    case '=': l->interval = fmax(l->interval / 2, FRAME_SECONDS / 64), l->due = 0; return;
    case '-': l->interval = fmin(l->interval * 2, FRAME_SECONDS * 32); return;
    case ' ':
    case 'p': l->is_paused = !l->is_paused; break;
    case 's':
    case 'n':
    case '.':
        l->is_paused = 1;
        run_advance(l->d, 1, 0);
        break;
    default: return;
    }
    show(l);
}

static int is_over(const live *l) { return l->has_quit || l->d->is_finished; }

/* Takes keys until it is time to go on. */
static void wait_for_turn(live *l) {
    while (!is_over(l) && !system_interrupted()) {
        double wait = l->is_paused ? 0.1 : fmin(l->due - system_seconds(), 0.1);
        int key = system_key(wait);
        if (key == SYSTEM_NO_KEYBOARD) l->is_paused = 0, system_sleep(l->due - system_seconds());
        if (key >= 0) press(l, key);
        if (view_is_stale(l->view)) show(l);
        if (!l->is_paused && system_seconds() >= l->due) return;
    }
}

void live_run(demo *d) {
    live l = {.d = d, .view = view_open(), .interval = FRAME_SECONDS};
    program_need(d->program, l.view != NULL);
    d->is_quiet = 1;
    run_sample(d);
    show(&l);
    for (;;) {
        wait_for_turn(&l);
        if (is_over(&l)) break;
        /* Drawing gets at most half of the time, however large the model. */
        double start = system_seconds(), gap = fmax(0.75 * FRAME_SECONDS, l.drawing_seconds);
        run_advance(d, INT64_MAX, gap);
        if (d->sampled_step == d->step) l.due = start + l.interval;
        if (fmax(system_seconds(), l.due) >= l.shown_at + gap) show(&l);
    }
    d->is_finished = 1;
    run_sample(d);
    show(&l);
    view_close(l.view);
    d->is_quiet = 0;
}
