#include "runtime/support/clock.h"
#include "runtime/support/system.h"

#include <windows.h>

enum { NS_PER_MILLISECOND = 1000000 };

uint64_t system_now_ns(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(count.QuadPart / rate.QuadPart * NS_PER_SECOND +
                      count.QuadPart % rate.QuadPart * NS_PER_SECOND / rate.QuadPart);
}

/* The last error is kept, because the host may be about to ask for it. */
bool system_read(uintptr_t address, void *into, size_t size)
{
    DWORD saved = GetLastError();
    bool read = ReadProcessMemory(GetCurrentProcess(), (const void *)address, into, size, NULL);
    SetLastError(saved);
    return read;
}

void *system_map(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void system_unmap(void *memory, size_t size)
{
    (void)size;
    if (memory)
        VirtualFree(memory, 0, MEM_RELEASE);
}

bool system_stack_range(address_range *stack)
{
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    *stack = (address_range){low, high};
    return true;
}

void system_yield(void)
{
    SwitchToThread();
}

void system_sleep(uint64_t nanoseconds)
{
    Sleep((DWORD)((nanoseconds + NS_PER_MILLISECOND - 1) / NS_PER_MILLISECOND));
}
