/* Reads unwind rules from what describes the code. The caller holds LOCK_CODE. */
#ifndef LAPSE_UNWIND_RULES_H
#define LAPSE_UNWIND_RULES_H

#include "runtime/process/process.h"
#include "runtime/unwind/rule.h"

#include <stdbool.h>
#include <stdint.h>

/* For generated code that is described by rows. */
void code_row_rule(const lapse_code_row *row, unwind_rule *rule);

/* ---- From unwind data. One rules-*.c for each format ---- */

/* Gives the locations and the flags. False if there is no rule, or none that `unwind_rule` can express. */
bool rules_read(const code_record *code, uintptr_t address, unwind_rule *rule);

/* ---- Only on Linux ---- */

/* As rules_read, from the entry at `record` of .debug_frame, which is the resident part of `frames`. It
 * leaves the rule as it is if that entry does not cover the address. */
bool rules_read_debug_frame(const code_record *frames, uintptr_t record, uintptr_t address,
                            unwind_rule *rule);
/* Where the function at an address starts and ends. */
bool rules_function_extent(const code_record *code, uintptr_t address, address_range *extent);
/* The same in the addresses of a process. This one takes LOCK_CODE itself. Returns the function's code, or
 * zero. */
lapse_code rules_find_function(const profiled_process *process, uintptr_t address, address_range *extent);

#endif
