#include "runtime/support/system.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* With no limit, glibc gives the first thread all the room down to the heap, which then grows into it. */
#define LARGEST_STACK ((size_t)16 << 30)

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

static address_range stack_below(uintptr_t high, size_t size)
{
    return (address_range){high - (size < LARGEST_STACK ? size : LARGEST_STACK), high};
}

/* glibc finds this one in /proc. The kernel puts the random bytes above its first frame. */
static bool first_stack_range(address_range *stack)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0)
        return false;
    *stack = stack_below(getauxval(AT_RANDOM), limit.rlim_cur);
    return range_holds(*stack, (uintptr_t)__builtin_frame_address(0), 1);
}

bool system_stack_range(address_range *stack)
{
    pthread_attr_t attributes;
    int error = pthread_getattr_np(pthread_self(), &attributes);
    if (error) {
        errno = error;
        return gettid() == getpid() && first_stack_range(stack);
    }
    void *low;
    size_t size;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    *stack = stack_below((uintptr_t)low + size, size);
    return true;
}
