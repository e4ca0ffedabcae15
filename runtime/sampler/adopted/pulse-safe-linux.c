/* The part of pulse-clocks.h that the sampling handler uses. */
#include "runtime/sampler/adopted/pulse-clocks.h"

#include <time.h>

/* The calling thread's clocks behind ITIMER_PROF and ITIMER_VIRTUAL, for which glibc has no names. */
enum { OWN_TICKS_CLOCK = -4, OWN_USER_TICKS_CLOCK = -3 };

static uint64_t read_clock(clockid_t clock)
{
    struct timespec used = {0};
    clock_gettime(clock, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

bool pulse_tick_was_in_kernel(uint64_t *kernel_ns)
{
    const uint64_t before = *kernel_ns, user_ns = read_clock(OWN_USER_TICKS_CLOCK);
    *kernel_ns = read_clock(OWN_TICKS_CLOCK) - user_ns;
    return *kernel_ns > before;
}
