/* A stack that was copied out of another process. */
#ifndef LAPSE_UNWIND_COPIED_STACK_H
#define LAPSE_UNWIND_COPIED_STACK_H

#include "runtime/process/other-process.h"
#include "runtime/unwind/kept-stack.h"

typedef struct {
    cpu_registers registers;
    address_range stack, copied; /* the thread's whole stack, and the part of it that `bytes` holds */
    const char *bytes;
    uintptr_t *frame_starts; /* as in stack_walk, with room for STACK_ENTRY_LIMIT */
    other_pages *others;     /* or null */
} copied_stack;

typedef struct {
    uintptr_t last_sp;     /* of the outermost frame that was found */
    uintptr_t beyond_copy; /* as in stack_walk */
    bool too_deep, has_met_go;
} copied_reach;

/* Uses the mappings that the process had at `time_ns`. An entry in a file gets that file's own address, so it
 * is the same in every process. Any other has no owner, and keeps the process's address.
 * `scratch` has room for STACK_ENTRY_LIMIT entries. This takes LOCK_CODE. */
copied_reach copied_stack_walk(const profiled_process *process, uint64_t time_ns, const copied_stack *copy,
                               kept_stack *into, lapse_entry *scratch);

/* Go moves between stacks, and changes them as soon as it runs on. Call this while such a thread is still
 * stopped or blocked. It adds the parts of other stacks that a walk will need, which last until the next
 * call. This takes LOCK_CODE. */
void copied_stack_add_others(const profiled_process *process, copied_stack *copy);

#endif
