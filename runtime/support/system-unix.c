/* The part of system.h that Linux and macOS share. */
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
    const struct timespec span = {(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};
    nanosleep(&span, NULL);
}
