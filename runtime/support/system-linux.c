#include "runtime/support/system.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* If the stack has no limit, glibc says that the first thread's reaches down to the heap. The heap then grows
 * into that range, so it is cut to this size. */
#define LARGEST_STACK ((size_t)16 << 30)

void *system_map(size_t size)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* Otherwise the handler's first write could make the kernel clear a whole huge page. */
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static address_range stack_below(uintptr_t high, size_t size)
{
    return (address_range){high - (size < LARGEST_STACK ? size : LARGEST_STACK), high};
}

/* For when glibc cannot read the first thread's stack from /proc. The kernel puts the bytes of AT_RANDOM just
 * above that thread's first frame. */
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
