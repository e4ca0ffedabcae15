#include "runtime/sampler/cpu.h"

#include <ucontext.h>

void cpu_registers_from_signal(cpu_registers *registers, const void *context)
{
    const mcontext_t *saved = &((const ucontext_t *)context)->uc_mcontext;
    for (int role = CPU_FP; role < CPU_REGISTER_COUNT; role++)
        if (role != CPU_FRAME)
            registers->value[role] = saved->regs[cpu_dwarf_number(role)];
    registers->value[CPU_SP] = saved->sp;
    registers->value[CPU_PC] = saved->pc;
}
