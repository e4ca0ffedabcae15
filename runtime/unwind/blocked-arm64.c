#include "runtime/unwind/blocked.h"

/* There is nothing to do on this CPU. gcc bases a frame on the stack pointer unless its size varies. And
 * every function that calls another saves the frame pointer, so the walk finds it in the first such frame. */
void blocked_find_frame_pointer(const profiled_process *process, cpu_registers *registers)
{
    (void)registers, (void)process;
}

/* A routine's return address is in the link register here, so nothing needs this. */
bool blocked_follows_call(const profiled_process *process, uintptr_t address, uintptr_t *callee)
{
    (void)process, (void)address;
    *callee = 0;
    return false;
}
