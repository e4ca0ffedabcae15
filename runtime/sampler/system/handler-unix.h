/* What signals-unix.c shares with the handler, which has a file of its own so that it can be checked. */
#ifndef LAPSE_SAMPLER_HANDLER_UNIX_H
#define LAPSE_SAMPLER_HANDLER_UNIX_H

#include "runtime/support/system.h"

#include <signal.h>
#include <stdint.h>
#include <time.h>

/* Not SIGPROF, which stays the host's. SIGURG is ignored by default, so one that outlives an exec or a
 * reset of the handlers kills nothing, and debuggers pass it on silently. */
#define HANDLER_SIGNAL SIGURG

/* The action that the handler replaced. Its address is the value that the sampler's signals carry. */
extern struct sigaction handler_previous;

/* Where the handler last ran, or -1. */
extern _Atomic int handler_last_cpu;

/* Whether the calling thread is in the handler. */
extern SYSTEM_THREAD_LOCAL bool handler_is_running;

/* The futex on which the sampler thread sleeps. */
extern _Atomic uint32_t timer_is_woken;

static inline struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};
}

void handler_on_signal(int number, siginfo_t *info, void *context);

#endif
