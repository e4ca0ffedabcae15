#include "runtime/process/process.h"

static bool read_memory(const profiled_process *self, uintptr_t address, void *into, size_t size)
{
    (void)self;
    return system_read(address, into, size);
}

static bool read_code(const profiled_process *self, uint64_t time_ns, uintptr_t address, void *into,
                      size_t size)
{
    (void)time_ns;
    return read_memory(self, address, into, size);
}

static code_place find_code(const profiled_process *self, uint64_t time_ns, uintptr_t address)
{
    (void)self, (void)time_ns;
    return (code_place){code_find(address), address};
}

const profiled_process own_process = {
    .is_own = true, .read_memory = read_memory, .read_code = read_code, .find_code = find_code};
