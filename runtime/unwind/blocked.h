/* The kernel gives only the pc and the stack pointer of a blocked thread. One file for each CPU. */
#ifndef LAPSE_SAMPLER_BLOCKED_H
#define LAPSE_SAMPLER_BLOCKED_H

#include "runtime/support/system.h"
#include "runtime/unwind/rule.h"

/* The memory and the code of a process, which need not be this one. These may take LOCK_CODE. */
typedef struct {
    bool (*read)(uintptr_t address, void *into, size_t size);
    lapse_code (*code_at)(uintptr_t address);
    bool (*rule_at)(uintptr_t address, unwind_rule *rule);
    bool (*function_at)(uintptr_t address, address_range *extent);
} process_view;

extern const process_view proc_own_view;

/* Works out the frame pointer from the code and the stack, if a walk will need it. It stays zero where it
 * is in doubt. This takes LOCK_CODE, and only one thread at a time may call it. */
void blocked_find_frame_pointer(cpu_registers *registers, const process_view *process);

#endif
