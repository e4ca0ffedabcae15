/* Works out the rules that the cache lacks. Never for the sampling handler: it takes LOCK_CODE. */
#ifndef LAPSE_SAMPLER_RESOLVE_H
#define LAPSE_SAMPLER_RESOLVE_H

#include "runtime/sampler/code.h"
#include "runtime/sampler/rule.h"

#include <stdbool.h>
#include <stdint.h>

/* A rule_source that always answers, and fills the cache. */
bool resolve_rule(uintptr_t address, unwind_rule *rule);
/* The same for the handler of a fatal signal. It fails rather than wait long for the lock. */
bool resolve_rule_or_give_up(uintptr_t address, unwind_rule *rule);

/* The memory and the code of a process, which need not be this one. These may take LOCK_CODE. */
typedef struct {
    bool (*read)(uintptr_t address, void *into, size_t size);
    lapse_code (*code_at)(uintptr_t address);
    bool (*rule_at)(uintptr_t address, unwind_rule *rule);
    bool (*function_at)(uintptr_t address, address_range *extent);
} process_view;

void code_row_rule(const lapse_code_row *row, unwind_rule *rule);

/* Called once, before rules_read. */
void rules_prepare(void);
/* Reads the locations and the flags of a rule from the code's unwind data, with LOCK_CODE held.
 * One file for each format. False if there is no rule, or none that `unwind_rule` can express. */
bool rules_read(const code_record *code, uintptr_t address, unwind_rule *rule);
/* Where the function at an address starts and ends, with LOCK_CODE held. Only Linux has it. */
bool rules_function_extent(const code_record *code, uintptr_t address, address_range *extent);

#endif
