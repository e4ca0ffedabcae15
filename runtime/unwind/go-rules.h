/* Rules from the frame sizes in Go's table. Each CPU has its own file. */
#ifndef LAPSE_UNWIND_GO_RULES_H
#define LAPSE_UNWIND_GO_RULES_H

#include "runtime/objects/go_table.h"
#include "runtime/unwind/rule.h"

/* The address is the file's own. False, with the rule as it was, if it is in no Go function. */
bool go_rule(const go_table *table, uint64_t address, unwind_rule *rule);

/* The function at an address, and the size of its frame there. False unless a rule can hold that. */
static inline bool go_find_frame(const go_table *table, uint64_t address, go_function *function,
                                 int32_t *size)
{
    *size = go_table_function(table, address, function) ? go_table_frame_size(table, function, address) : -1;
    return *size >= 0 && *size < LOCATION_OFFSET_LIMIT / 2;
}

#endif
