/* Rules for code that .eh_frame leaves out, from what only an image's file has: Go's table, or .debug_frame,
 * which may be in a separate debug file. The caller holds LOCK_CODE. */
#ifndef LAPSE_UNWIND_FILE_RULES_H
#define LAPSE_UNWIND_FILE_RULES_H

#include "runtime/unwind/rules.h"

/* Copies those tables out of the file, if the address needs them and that was not tried before. This opens
 * files and calls malloc, so it is not for a crash handler. */
void file_rules_load(code_record *code, uintptr_t address);

/* As rules_read. It leaves the rule as it is if the tables do not cover the address, or are not loaded. */
bool file_rules_read(const code_record *code, uintptr_t address, unwind_rule *rule);

/* Whether Go's table was loaded. Only on Linux. */
bool file_rules_are_go(const code_record *code);

#endif
