/* A thread's CPU clock that moves in steps, smoothed so that the thread is seen to run between them. */
#ifndef LAPSE_SAMPLER_COARSE_CLOCK_H
#define LAPSE_SAMPLER_COARSE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Windows counts in ticks of 15.6 ms, and Wine in two parts of 10 ms each. */
enum { COARSE_CLOCK_LAG_NS = 20000000 };
/* It moves too seldom to be worth asking more often. */
enum { COARSE_CLOCK_ASK_NS = 4000000 };

/* It starts zeroed. */
typedef struct {
    uint64_t estimate_ns, read_ns;
} coarse_clock;

/* Follows the wall clock while the thread may be running. It never goes back, and stays between
 * `reported_ns` and COARSE_CLOCK_LAG_NS more, so its error does not add up. */
uint64_t coarse_clock_read(coarse_clock *self, uint64_t reported_ns, uint64_t now_ns, bool may_be_running);

#endif
