/* A frame's size does not count its return address. Any function that has a frame saves rbp at the top of it.
 */
#include "runtime/unwind/go-rules.h"

#include <string.h>

enum { WORD = 8 };
/* No function moves to another stack this early, and each has set rbp by then. */
enum { PROLOGUE_BYTES = 16 };
/* Offsets in the ucontext_t that the stack holds when a signal handler returns. */
enum { SAVED_RBP = 120, SAVED_RBX = 128, SAVED_RSP = 160, SAVED_RIP = 168 };

static bool is_named(const go_function *function, const char *name)
{
    return strcmp(function->name, name) == 0;
}

static unsigned flags_of(const go_function *function, uint64_t address)
{
    /* Go's own tracebacks end at a signal handler, which is on a stack of its own. */
    if (function->flags & GO_TOP_FRAME && !is_named(function, "runtime.sigtramp"))
        return RULE_ROOT;
    /* A signal handler made it look as if the interrupted instruction had called this. */
    if (is_named(function, "runtime.asyncPreempt"))
        return RULE_SIGNAL;
    if (!(function->flags & GO_WRITES_SP) || address < function->start + PROLOGUE_BYTES)
        return 0;
    /* These give up a goroutine for good, or start one. What they call is the scheduler's own work. */
    if (is_named(function, "runtime.mcall") || is_named(function, "gogo") ||
        is_named(function, "runtime.clone"))
        return RULE_ROOT;
    if (is_named(function, "runtime.morestack"))
        return RULE_GO_GROWS_STACK;
    return is_named(function, "runtime.asmcgocall") ? RULE_GO_CALLS_C : RULE_GO_MOVES_STACK;
}

bool go_rule(const go_table *table, uint64_t address, unwind_rule *rule)
{
    go_function function;
    int32_t size;
    if (!go_find_frame(table, address, &function, &size))
        return false;
    cpu_entry_rule(rule);
    if (is_named(&function, "runtime.sigreturn") || is_named(&function, "runtime.sigreturn__sigaction")) {
        rule->where[CPU_SP] = location_of(CPU_SP, SAVED_RSP, true);
        rule->where[CPU_PC] = location_of(CPU_SP, SAVED_RIP, true);
        rule->where[CPU_FP] = location_of(CPU_SP, SAVED_RBP, true);
        rule->where[CPU_KEPT] = location_of(CPU_SP, SAVED_RBX, true);
        rule->flags = RULE_SIGNAL;
        return true;
    }
    rule->where[CPU_SP] = location_of(CPU_SP, size + WORD, false);
    rule->where[CPU_PC] = location_of(CPU_SP, size, true);
    if (size)
        rule->where[CPU_FP] = location_of(CPU_SP, size - WORD, true);
    rule->flags = flags_of(&function, address);
    return true;
}
