#include "runtime/sampler/system.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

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
