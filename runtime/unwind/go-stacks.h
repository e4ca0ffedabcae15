/* Steps from one of Go's stacks to another, on x86-64. Each goroutine has a stack, and so has each thread,
 * for the runtime's own work and for C. This may be called from a signal handler. */
#ifndef LAPSE_UNWIND_GO_STACKS_H
#define LAPSE_UNWIND_GO_STACKS_H

#include "runtime/unwind/unwind.h"

/* For a rule with one of RULE_GO_SWITCHES. Gives the caller's registers. False if they cannot be found. */
bool go_find_caller(const profiled_process *process, stack_walk *walk, const unwind_rule *rule,
                    cpu_registers *caller);

/* What Go keeps in r14, if the registers are those of an interrupted frame of Go's: the goroutine. */
uintptr_t go_goroutine_register(const cpu_registers *registers);

#endif
