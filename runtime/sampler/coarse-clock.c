#include "runtime/sampler/coarse-clock.h"

uint64_t coarse_clock_read(coarse_clock *self, uint64_t reported_ns, uint64_t now_ns, bool may_be_running)
{
    uint64_t guess = self->estimate_ns + (may_be_running && self->read_ns ? now_ns - self->read_ns : 0);
    if (guess < reported_ns)
        guess = reported_ns;
    if (guess > reported_ns + COARSE_CLOCK_LAG_NS)
        guess = reported_ns + COARSE_CLOCK_LAG_NS;
    if (guess > self->estimate_ns)
        self->estimate_ns = guess;
    self->read_ns = now_ns;
    return self->estimate_ns;
}
