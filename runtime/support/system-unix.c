/* The part of system.h that Linux and macOS share. */
#include "runtime/support/clock.h"
#include "runtime/support/system.h"

#include <sched.h>
#include <sys/mman.h>
#include <time.h>

void system_unmap(void *memory, size_t size)
{
    if (memory)
        munmap(memory, size);
}

void system_yield(void)
{
    sched_yield();
}

void system_sleep(uint64_t nanoseconds)
{
    const struct timespec span = timespec_of(nanoseconds);
    nanosleep(&span, NULL);
}
