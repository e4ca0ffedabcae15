/* The part of clock.h that Linux and macOS share. The sampling handler uses it. */
#include "runtime/support/clock.h"

uint64_t system_own_cpu_ns(void)
{
    return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}
