/* Clocks, and conversions between nanoseconds and POSIX's times. They may be used in a signal handler. */
#ifndef LAPSE_SUPPORT_CLOCK_H
#define LAPSE_SUPPORT_CLOCK_H

#include <stdint.h>
#include <time.h>

enum { NS_PER_SECOND = 1000000000 };

static inline struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / NS_PER_SECOND), (long)(nanoseconds % NS_PER_SECOND)};
}

static inline uint64_t nanoseconds_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* Zero if the clock cannot be read, as that of a thread that has ended cannot. */
static inline uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return nanoseconds_of(time);
}

/* The monotonic clock, and the calling thread's CPU time. */
uint64_t system_now_ns(void);
uint64_t system_own_cpu_ns(void);

#endif
