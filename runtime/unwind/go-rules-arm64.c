/* A function that has a frame saves the link register at the bottom of it, and the frame pointer below that.
 * One that moves to another stack gets no rule, which leaves it to the frame pointer. */
#include "runtime/unwind/go-rules.h"

bool go_rule(const go_table *table, uint64_t address, unwind_rule *rule)
{
    go_function function;
    int32_t size;
    if (!go_find_frame(table, address, &function, &size) ||
        (function.flags & (GO_WRITES_SP | GO_TOP_FRAME)) == GO_WRITES_SP)
        return false;
    cpu_entry_rule(rule);
    if (size) {
        rule->where[CPU_SP] = location_of(CPU_SP, size, false);
        rule->where[CPU_PC] = rule->where[CPU_KEPT] = location_of(CPU_SP, 0, true);
        rule->where[CPU_FP] = location_of(CPU_SP, -(int32_t)sizeof(uintptr_t), true);
    }
    rule->flags = function.flags & GO_TOP_FRAME ? RULE_ROOT : 0;
    return true;
}
