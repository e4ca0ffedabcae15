/* Reads unwind rules from what describes the code. The caller holds LOCK_CODE. */
#ifndef LAPSE_SAMPLER_RULES_H
#define LAPSE_SAMPLER_RULES_H

#include "runtime/process/code.h"
#include "runtime/unwind/rule.h"

#include <stdbool.h>
#include <stdint.h>

/* For generated code that is described by rows. */
void code_row_rule(const lapse_code_row *row, unwind_rule *rule);

/* ---- From unwind data. One rules-*.c for each format ---- */

/* Gives the locations and the flags. False if there is no rule, or none that `unwind_rule` can express. */
bool rules_read(const code_record *code, uintptr_t address, unwind_rule *rule);
/* Where the function at an address starts and ends. Only Linux has it. */
bool rules_function_extent(const code_record *code, uintptr_t address, address_range *extent);

#endif
