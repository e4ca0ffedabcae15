#include "jit/host.h"

#include <windows.h>

size_t host_page_size(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

void *host_reserve_code(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
}

bool host_protect_code(void *memory, size_t size, CodeAccess access)
{
    DWORD wanted = access == CODE_WRITABLE ? PAGE_READWRITE : PAGE_EXECUTE_READ, previous;
    return VirtualAlloc(memory, size, MEM_COMMIT, PAGE_READWRITE) &&
           VirtualProtect(memory, size, wanted, &previous);
}

bool host_stack_limit_distance(uintptr_t *distance)
{
    (void)distance;
    return false;
}
