#include "runtime/support/system.h"
#include "runtime/unwind/cpu.h"

#include <errno.h>
#include <ucontext.h>

void cpu_registers_from_signal(cpu_registers *registers, const void *context)
{
    const mcontext_t *saved = &((const ucontext_t *)context)->uc_mcontext;
    for (int role = CPU_FP; role < CPU_REGISTER_COUNT; role++)
        if (role != CPU_PC && role != CPU_FRAME)
            registers->value[role] = saved->regs[cpu_dwarf_number(role)];
    registers->value[CPU_SP] = saved->sp;
    registers->value[CPU_PC] = saved->pc;
}

/* To restart a call, the kernel steps back to its `svc #0`. */
cpu_landing cpu_landing_of(const void *context)
{
    const uint32_t system_call = 0xd4000001;
    const mcontext_t *saved = &((const ucontext_t *)context)->uc_mcontext;
    uint32_t around[2];
    if (!system_read(saved->pc - sizeof *around, around, sizeof around))
        return CPU_LANDED_IN_CODE;
    if (around[0] == system_call)
        return (int64_t)saved->regs[0] == -EINTR ? CPU_LANDED_BLOCKED : CPU_LANDED_AFTER_CALL;
    return around[1] == system_call ? CPU_LANDED_BLOCKED : CPU_LANDED_IN_CODE;
}
