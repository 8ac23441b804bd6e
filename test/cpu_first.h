/* For tests with so many rules that a cold OpenCL driver takes most of a minute to build them. They
 * run there only with TEST_ON=opencl, as test/slow/agents.sh has it. */
#ifndef TEST_CPU_FIRST_H
#define TEST_CPU_FIRST_H
#include "test/sim.h"

#define RUN_ON_OPENCL_IF_ASKED(test) (getenv("TEST_ON") ? RUN_ON_OPENCL(test) : (void)0)
#define RUN_CPU_FIRST(test) (RUN_ON_CPU(test), RUN_ON_OPENCL_IF_ASKED(test))
#endif
