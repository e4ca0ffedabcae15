#include "runtime/recorder/ring.h"

/* perf numbers x0 to x30 and sp as DWARF does, and then the pc. */
enum { PERF_SP = 31, PERF_PC };

const uint64_t ring_register_mask = (UINT64_C(2) << PERF_PC) - 1;

void ring_read_registers(const uint64_t *values, cpu_registers *registers)
{
    for (int role = CPU_FP; role < CPU_REGISTER_COUNT; role++)
        if (role != CPU_PC && role != CPU_FRAME)
            registers->value[role] = values[cpu_dwarf_number(role)];
    registers->value[CPU_SP] = values[PERF_SP];
    registers->value[CPU_PC] = values[PERF_PC];
}
