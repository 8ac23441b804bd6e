/* demo_main, which does what a command line asks. A page has its own, in demos/web/. */
#include "demos/common/ranks.h"
#include "demos/common/run.h"
#include "demos/common/system.h"
#include <errno.h>

static program *volatile running; /* for signal handlers */

static void tidy(void) {
    if (running) program_remove_temporaries(running);
}

static void run_model(demo *d) {
    const program *p = d->program;
    if (p->desc->run) {
        double start = system_seconds();
        p->desc->run(d, d->model);
        d->seconds = system_seconds() - start;
    } else if (p->is_live) {
        live_run(d);
    } else {
        run_to_end(d);
    }
}

static void run_once(program *p) {
    demo d = {0};
    run_new(&d, p);
    run_configure(&d);
    run_start(&d);

    if (p->common.save) system_defer_interrupt();
    run_model(&d);
    program_clear_progress(p);

    if (p->common.save) checkpoint_save(&d);
    run_summarise(&d);
    outputs_write(&d);
    outputs_commit(p);
    if (p->common.profile) summary_add_profile(&d);
    summary_put(p, &d.figures);
    if (p->common.profile) summary_put_profile(&d);

    run_end(&d);
    abm_close(d.sim);
}

static void run_program(program *p) {
    outputs_open(p);
    p->has_progress = !p->is_live && ranks_mine() == 0 && system_is_terminal(stderr);

    if (p->common.compare) compare_run(p);
    else if (p->is_sweep) sweep_run(p);
    else run_once(p);
}

static int is_question(const common_options *c) {
    return c->help || c->version || (c->device && text_find_word("list", c->device) == 0);
}

static void answer(const program *p) {
    if (ranks_mine() > 0) return;

    if (p->common.help) help_put_flags(p);
    else if (p->common.version) printf("%s, with abm.h %s\n", p->desc->name, ABM_VERSION);
    else help_put_devices();
}

int demo_main(const demo_desc *desc, int argc, char **argv) {
    program p = {.desc = desc};
    ranks_start(&argc, &argv);
    system_start(&argc, &argv);
    running = &p;
    system_on_interrupt(tidy);

    options_parse(&p, argc, argv);
    if (is_question(&p.common)) answer(&p);
    else run_program(&p);
    if (fflush(stdout) || ferror(stdout)) program_fail(&p, "standard output: %s", strerror(errno));

    running = NULL;
    program_free(&p);
    ranks_stop();
    return p.is_spoilt ? STATUS_FAILED : 0;
}
