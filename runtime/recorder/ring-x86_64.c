#include "runtime/recorder/ring.h"

/* perf numbers ax, bx, cx, dx, si, di, bp, sp and ip from 0, and r8 to r15 from 16. */
const uint64_t ring_register_mask = 0xff01ff;

void ring_read_registers(const uint64_t *values, cpu_registers *registers)
{
    static const uint8_t dwarf_numbers[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t i = 0; i < sizeof dwarf_numbers; i++)
        registers->value[cpu_role_of(dwarf_numbers[i])] = values[i];
}
