#include "runtime/sampler/system.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <time.h>

void *system_map(size_t size)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* A first touch in the handler must not clear a huge page. */
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

void system_unmap(void *memory, size_t size)
{
    if (memory)
        munmap(memory, size);
}

bool system_stack_range(address_range *stack)
{
    pthread_attr_t attributes;
    int error = pthread_getattr_np(pthread_self(), &attributes);
    if (error) {
        errno = error;
        return false;
    }
    void *low;
    size_t size;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    *stack = (address_range){(uintptr_t)low, (uintptr_t)low + size};
    return true;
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

uint64_t system_own_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}
