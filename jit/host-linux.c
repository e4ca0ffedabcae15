#include "jit/host.h"
#include "runtime/vm/thread.h"

#include <sys/mman.h>

void *host_map_code(size_t size)
{
    void *range = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return range == MAP_FAILED ? NULL : range;
}

void host_set_code_writable(bool writable)
{
    (void)writable;
}

bool host_stack_limit_distance(uintptr_t *distance)
{
    *distance = (uintptr_t)&thread_stack_limit - (uintptr_t)__builtin_thread_pointer();
    return true;
}
