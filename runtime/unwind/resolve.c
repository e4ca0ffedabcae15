#include "runtime/unwind/resolve.h"
#include "runtime/process/images.h"
#include "runtime/support/lock.h"
#include "runtime/unwind/file-rules.h"
#include "runtime/unwind/rule-cache.h"
#include "runtime/unwind/rules.h"

/* An address that is in no known code is one of our own process. */
static bool read_at(const code_record *code, uintptr_t address, void *into, size_t size)
{
    return code ? code_read(code, address, into, size) : system_read(address, into, size);
}

/* Two kinds of code without unwind data have not yet moved the stack pointer: a linker's stub, and an
 * unmapped address that a stray call went to. */
static bool is_at_entry(const code_record *code, uintptr_t address)
{
    uint8_t bytes[CPU_STUB_BYTES];
    if (read_at(code, address, bytes, sizeof bytes))
        return cpu_is_stub(bytes);
    return !(code && code->layout) && !read_at(code, address, bytes, 1);
}

/* The address is that of the trampoline, or one byte before it if it was taken for a return address. */
static bool is_signal_return(const code_record *code, uintptr_t address, unwind_rule *rule)
{
    uint8_t bytes[CPU_STUB_BYTES];
    return cpu_has_signal_trampoline &&
           read_at(code, (address + 1) & -sizeof(uint32_t), bytes, sizeof bytes) &&
           cpu_signal_rule(bytes, rule);
}

/* rules_read also calls an address a root if it only looks like one, and the file may know better. */
static bool read_unwind_data(code_record *code, uintptr_t address, bool may_load, unwind_rule *rule)
{
    const bool was_read = rules_read(code, address, rule);
    if (was_read && !(rule->flags & RULE_ROOT))
        return true;
    if (may_load)
        file_rules_load(code, address);
    return file_rules_read(code, address, rule) || was_read;
}

static void read_rule(code_record *code, uintptr_t address, bool may_load, unwind_rule *rule)
{
    if (code && code->description.function) {
        code_row_rule(code_row_at(&code->description, address), rule);
    } else if (!is_signal_return(code, address, rule) &&
               (!code || !read_unwind_data(code, address, may_load, rule))) {
        cpu_entry_rule(rule);
        rule->flags = is_at_entry(code, address) ? RULE_GUESSED : RULE_MISSING;
    }
}

/* For our own process the walker has looked in the cache already. */
static void resolve(const profiled_process *process, uint64_t time_ns, uintptr_t address, bool may_load,
                    unwind_rule *rule)
{
    const code_place place = process->find_code(process, time_ns, address);
    code_record *code = place.code;
    const uint64_t key = code && code->layout ? rule_cache_file_key(code->id, place.address) : place.address;
    if (code && !process->is_own && rule_cache_find(key, rule) && rule->owner == code->id)
        return;
    *rule = (unwind_rule){.flags = code || process->is_own ? 0 : RULE_MISSING};
    if (!rule->flags)
        read_rule(code, place.address, may_load, rule);
    if (!code)
        return;
    rule->owner = code->id;
    if (code->fingerprint) {
        rule->flags |= RULE_UNLOADABLE;
        /* If the library was unloaded meanwhile, what was read may belong to another. */
        if (images_fingerprint(address) != code->fingerprint) {
            rule->flags = RULE_MISSING | RULE_UNLOADABLE;
            return;
        }
    }
    if (code->description.generated)
        code->has_cached_rules = true;
    if ((may_load || !(rule->flags & RULE_MISSING)) && (code->layout || key < RULE_CACHE_FILE_KEYS))
        rule_cache_add(key, rule);
}

bool resolve_rule(const profiled_process *process, uint64_t time_ns, uintptr_t address, unwind_rule *rule)
{
    lock_take(LOCK_CODE);
    resolve(process, time_ns, address, true, rule);
    lock_drop(LOCK_CODE);
    return true;
}

bool resolve_rule_or_give_up(const profiled_process *process, uint64_t time_ns, uintptr_t address,
                             unwind_rule *rule)
{
    if (!lock_take_or_give_up(LOCK_CODE))
        return false;
    resolve(process, time_ns, address, false, rule);
    lock_drop(LOCK_CODE);
    return true;
}
