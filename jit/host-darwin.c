#include "jit/host.h"

#include <pthread.h>
#include <sys/mman.h>

void *host_map_code(size_t size)
{
    void *range =
        mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON | MAP_JIT, -1, 0);
    return range == MAP_FAILED ? NULL : range;
}

/* On Apple's own CPUs each thread either writes such memory or runs it. Elsewhere this does nothing. */
void host_set_code_writable(bool writable)
{
    pthread_jit_write_protect_np(!writable);
}

bool host_stack_limit_distance(uintptr_t *distance)
{
    (void)distance;
    return false;
}
