#include "runtime/unwind/context-darwin.h"

#include <sys/ucontext.h>

/* The system's libraries sign pointers even in a process that does not. */
static void convert(cpu_registers *registers, const arm_thread_state64_t *state)
{
    *registers = (cpu_registers){{[CPU_SP] = arm_thread_state64_get_sp(*state) & cpu_address_mask,
                                  [CPU_FP] = arm_thread_state64_get_fp(*state) & cpu_address_mask,
                                  [CPU_KEPT] = arm_thread_state64_get_lr(*state) & cpu_address_mask,
                                  [CPU_PC] = arm_thread_state64_get_pc(*state) & cpu_address_mask}};
}

void cpu_registers_from_signal(cpu_registers *registers, const void *context)
{
    convert(registers, &((const ucontext_t *)context)->uc_mcontext->__ss);
}

bool context_of_thread(thread_act_t thread, cpu_registers *registers)
{
    arm_thread_state64_t state = {0};
    mach_msg_type_number_t count = ARM_THREAD_STATE64_COUNT;
    kern_return_t result = thread_get_state(thread, ARM_THREAD_STATE64, (thread_state_t)&state, &count);
    convert(registers, &state);
    return result == KERN_SUCCESS;
}
