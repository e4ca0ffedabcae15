/* The part of system.h that Linux and macOS share, and that the sampling handler uses. */
#include "runtime/support/system.h"

#include <time.h>

uint64_t system_own_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}
