/* Rules from frame records, which Apple's ABIs ask of every function that calls another. Compact unwind data
 * would add nothing: it is wrong in just the prologues and epilogues where records are. */
#include "runtime/unwind/records.h"
#include "runtime/unwind/rules.h"

bool rules_read(const code_record *code, uintptr_t address, unwind_rule *rule)
{
    (void)code;
    record_status status = record_status_at(address);
    cpu_entry_rule(rule);
    rule->flags = status == RECORD_LINKED ? RULE_RECORD : RULE_GUESSED;
    if (status != RECORD_ABSENT) {
        int base = status == RECORD_LINKED ? CPU_FP : CPU_SP;
        rule->where[CPU_FP] = location_of(base, 0, true);
        rule->where[CPU_PC] = location_of(base, sizeof address, true);
        rule->where[CPU_SP] = location_of(base, 2 * sizeof address, false);
    }
    return true;
}
