#include "runtime/unwind/context-darwin.h"

#include <sys/ucontext.h>

static void convert(cpu_registers *registers, const x86_thread_state64_t *state)
{
    *registers = (cpu_registers){{[CPU_SP] = state->__rsp,
                                  [CPU_FP] = state->__rbp,
                                  [CPU_KEPT] = state->__rbx,
                                  [CPU_PC] = state->__rip}};
}

void cpu_registers_from_signal(cpu_registers *registers, const void *context)
{
    convert(registers, &((const ucontext_t *)context)->uc_mcontext->__ss);
}

bool context_of_thread(thread_act_t thread, cpu_registers *registers)
{
    x86_thread_state64_t state = {0};
    mach_msg_type_number_t count = x86_THREAD_STATE64_COUNT;
    kern_return_t result = thread_get_state(thread, x86_THREAD_STATE64, (thread_state_t)&state, &count);
    convert(registers, &state);
    return result == KERN_SUCCESS;
}
