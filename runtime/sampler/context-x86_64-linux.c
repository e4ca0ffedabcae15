#include "runtime/sampler/cpu.h"

#include <ucontext.h>

/* In the order of the System V ABI's DWARF numbers. */
static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

void cpu_registers_from_signal(cpu_registers *registers, const void *context)
{
    const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
    for (int number = 0; number < (int)sizeof places; number++)
        registers->value[cpu_role_of(number)] = (uintptr_t)saved[places[number]];
}
