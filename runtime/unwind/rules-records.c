/* Rules from frame records, which Apple's ABIs ask of every function that calls another. Compact unwind data
 * would add nothing, since it does not describe prologues and epilogues, which is where records fail too. */
#include "runtime/unwind/records.h"
#include "runtime/unwind/rules.h"

bool rules_read(const code_record *code, uintptr_t address, unwind_rule *rule)
{
    (void)code;
    record_status status = record_status_at(address);
    cpu_entry_rule(rule);
    rule->flags = status == RECORD_LINKED ? RULE_RECORD : RULE_GUESSED;
    if (status != RECORD_ABSENT)
        rule_use_frame_record(rule, status == RECORD_LINKED ? CPU_FP : CPU_SP);
    return true;
}
