/* The kernel gives only the pc and the stack pointer of a blocked thread. One file for each CPU. */
#ifndef LAPSE_SAMPLER_BLOCKED_H
#define LAPSE_SAMPLER_BLOCKED_H

#include "runtime/sampler/resolve.h"

/* Works out the frame pointer from the code and the stack, if a walk will need it. It stays zero where it
 * is in doubt. This takes LOCK_CODE, and only one thread at a time may call it. */
void blocked_find_frame_pointer(cpu_registers *registers, const process_view *process);

#endif
