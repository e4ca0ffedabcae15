/* On Windows and macOS all unwind data is loaded with its code. */
#include "runtime/unwind/file-rules.h"

void file_rules_load(code_record *code, uintptr_t address)
{
    (void)code, (void)address;
}

bool file_rules_read(const code_record *code, uintptr_t address, unwind_rule *rule)
{
    (void)code, (void)address, (void)rule;
    return false;
}
