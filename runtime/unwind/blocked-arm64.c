#include "runtime/unwind/blocked.h"

/* On this CPU gcc finds a frame from the stack pointer unless its size varies, and a function that calls
 * another saves the frame pointer, so the walk has it from the first such frame on. */
void blocked_find_frame_pointer(cpu_registers *registers, const process_view *process)
{
    (void)registers, (void)process;
}
