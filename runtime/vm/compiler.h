/* What the runtime asks of a JIT. The command installs one, so that the runtime does not depend on it. */
#ifndef LAPSE_VM_COMPILER_H
#define LAPSE_VM_COMPILER_H

#include "runtime/vm/dispatch.h"
#include "runtime/vm/vm.h"

/* All but `return_type` are null in a build that only interprets. */
struct Compiler {
    /* An upper bound on the result of a call with arguments of these types. */
    Type *(*return_type)(Type *const *types, size_t count);
    /* Replaces the instance's entry, or gives false. */
    bool (*compile)(Instance *instance);
    /* Compiles the rest of an activation from a position, such as the head of a loop. The result's entry
     * takes the slots, and enters the handlers that are in force there. Null if that cannot be done. */
    Instance *(*compile_loop)(Instance *instance, uint32_t position, const Value *slots);
    /* Whether an address is in compiled code. Safe in a signal handler. */
    bool (*owns)(uintptr_t address);
};

#endif
