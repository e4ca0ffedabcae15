#include "runtime/support/clock.h"
#include "runtime/support/system.h"

#include <mach/mach.h>
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>

/* The clock of mach_absolute_time. */
uint64_t system_now_ns(void)
{
    return clock_gettime_nsec_np(CLOCK_UPTIME_RAW);
}

bool system_read(uintptr_t address, void *into, size_t size)
{
    vm_size_t count = 0;
    return vm_read_overwrite(mach_task_self(), address, size, (vm_address_t)into, &count) == KERN_SUCCESS &&
           count == size;
}

void *system_map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

bool system_stack_range(address_range *stack)
{
    uintptr_t high = (uintptr_t)pthread_get_stackaddr_np(pthread_self());
    *stack = (address_range){high - pthread_get_stacksize_np(pthread_self()), high};
    return true;
}
