/* Linux gives only the pc and the stack pointer of a blocked thread. One file for each CPU adds what
 * it can. */
#ifndef LAPSE_UNWIND_BLOCKED_H
#define LAPSE_UNWIND_BLOCKED_H

#include "runtime/process/process.h"
#include "runtime/unwind/cpu.h"

/* Works out the frame pointer from the code and the stack, if a walk will need it. It stays zero where it
 * is in doubt. This takes LOCK_CODE, and only one thread at a time may call it. */
void blocked_find_frame_pointer(const profiled_process *process, cpu_registers *registers);

/* Whether a call ends at an address. `callee` is where it goes, past any stubs, or zero if that is not known.
 */
bool blocked_follows_call(const profiled_process *process, uintptr_t address, uintptr_t *callee);

#endif
