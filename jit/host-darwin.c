#include "jit/host.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

size_t host_page_size(void)
{
    return (size_t)getpagesize();
}

void *host_reserve_code(size_t size)
{
    void *range =
        mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON | MAP_JIT, -1, 0);
    return range == MAP_FAILED ? NULL : range;
}

/* On Apple's own CPUs each thread either writes such memory or runs it, whatever its protection says. */
bool host_protect_code(void *memory, size_t size, CodeAccess access)
{
    if (!pthread_jit_write_protect_supported_np())
        return mprotect(memory, size, PROT_READ | (access == CODE_WRITABLE ? PROT_WRITE : PROT_EXEC)) == 0;
    pthread_jit_write_protect_np(access == CODE_EXECUTABLE);
    return true;
}

bool host_stack_limit_distance(uintptr_t *distance)
{
    (void)distance;
    return false;
}
