/* What the test host needs from each system. */
#ifndef LAPSE_TEST_PLATFORMS_HOST_H
#define LAPSE_TEST_PLATFORMS_HOST_H

#include "runtime/api/lapse.h"

typedef void caller(void (*callback)(void));

/* Writes a function that calls its argument, as a JIT would, and registers it. Null on failure. */
caller *generate_caller(lapse_code *code);
/* Blocks in the system, without running. */
void block_for(unsigned milliseconds);

#endif
