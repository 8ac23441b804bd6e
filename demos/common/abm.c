/* The one copy of the runtime that the demos and tests link with. */
#define ABM_IMPLEMENTATION
#include "abm.h"
