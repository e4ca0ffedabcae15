#include "jit/host.h"

#include <windows.h>

void *host_map_code(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_EXECUTE_READWRITE);
}

void host_set_code_writable(bool writable)
{
    (void)writable;
}

bool host_stack_limit_distance(uintptr_t *distance)
{
    (void)distance;
    return false;
}
