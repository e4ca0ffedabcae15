#include "jit/host.h"
#include "runtime/vm/thread.h"

#include <sys/mman.h>
#include <unistd.h>

size_t host_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *host_reserve_code(size_t size)
{
    void *range = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return range == MAP_FAILED ? NULL : range;
}

bool host_protect_code(void *memory, size_t size, CodeAccess access)
{
    return mprotect(memory, size, PROT_READ | (access == CODE_WRITABLE ? PROT_WRITE : PROT_EXEC)) == 0;
}

bool host_stack_limit_distance(uintptr_t *distance)
{
    *distance = (uintptr_t)&thread_stack_limit - (uintptr_t)__builtin_thread_pointer();
    return true;
}
