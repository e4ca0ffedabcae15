/* Reading the system's clocks. */
#ifndef LAPSE_VM_CLOCK_H
#define LAPSE_VM_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_nanoseconds(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

#endif
