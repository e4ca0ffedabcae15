#include "runtime/unwind/resolve.h"
#include "runtime/support/lock.h"
#include "runtime/unwind/rule-cache.h"
#include "runtime/unwind/rules.h"

/* Linkers give their stubs no unwind data, and a call to a wild address stops before it has run. */
static bool is_at_entry(uintptr_t address)
{
    uint8_t bytes[CPU_STUB_BYTES];
    return system_read(address, bytes, sizeof bytes) ? cpu_is_stub(bytes) : !system_read(address, bytes, 1);
}

static void resolve(uintptr_t address, unwind_rule *rule)
{
    code_record *code = code_find(address);
    *rule = (unwind_rule){0};
    if (code && code->description.function) {
        code_row_rule(code_row_at(&code->description, address), rule);
    } else if (!cpu_signal_rule(address, rule) && (!code || !rules_read(code, address, rule))) {
        cpu_entry_rule(rule);
        rule->flags = is_at_entry(address) ? RULE_GUESSED : RULE_MISSING;
    }
    if (!code)
        return;
    rule->owner = code->id;
    if (code->fingerprint) {
        rule->flags |= RULE_UNLOADABLE;
        /* What was read may be another library's, or nothing. */
        if (system_image_fingerprint(address) != code->fingerprint) {
            rule->flags = RULE_MISSING | RULE_UNLOADABLE;
            return;
        }
    }
    if (code->description.generated)
        code->has_cached_rules = true;
    rule_cache_add(address, rule);
}

bool resolve_rule(uintptr_t address, unwind_rule *rule)
{
    lock_take(LOCK_CODE);
    resolve(address, rule);
    lock_drop(LOCK_CODE);
    return true;
}

bool resolve_rule_or_give_up(uintptr_t address, unwind_rule *rule)
{
    if (!lock_take_or_give_up(LOCK_CODE))
        return false;
    resolve(address, rule);
    lock_drop(LOCK_CODE);
    return true;
}
