/* This process, as blocked.h needs to see it. */
#include "runtime/support/lock.h"
#include "runtime/unwind/blocked.h"
#include "runtime/unwind/resolve.h"
#include "runtime/unwind/rule-cache.h"
#include "runtime/unwind/rules.h"

static bool rule_at(uintptr_t address, unwind_rule *rule)
{
    return rule_cache_find(address, rule) || resolve_rule(address, rule);
}

static bool function_at(uintptr_t address, address_range *extent)
{
    lock_take(LOCK_CODE);
    const code_record *code = code_find(address);
    bool found = code && rules_function_extent(code, address, extent);
    lock_drop(LOCK_CODE);
    return found;
}

const process_view proc_own_view = {system_read, code_at, rule_at, function_at};
