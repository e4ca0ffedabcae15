#include "runtime/sampler/join.h"
#include "runtime/sampler/hash.h"
#include "runtime/sampler/lock.h"
#include "runtime/sampler/resolve.h"

enum { KNOWN_FUNCTIONS = 256, JOINED_LIMIT = STACK_ENTRY_LIMIT + LAPSE_MOST_HOST_FRAMES };

typedef struct {
    uintptr_t address;
    address_range extent;
    lapse_code owner;
} native_function;

static const native_function *function_at(uintptr_t address, bool afresh)
{
    static native_function known[KNOWN_FUNCTIONS];
    native_function *function = &known[hash_add(0, address) % KNOWN_FUNCTIONS];
    if (function->address == address && !afresh)
        return function;
    *function = (native_function){.address = address};
    lock_take(LOCK_CODE);
    const code_record *code = code_find(address);
    if (code && rules_function_extent(code, address, &function->extent))
        function->owner = code->id;
    lock_drop(LOCK_CODE);
    return function;
}

static bool lies_in(const lapse_entry *entry, const native_function *function)
{
    return range_holds(function->extent, entry->value - (entry->kind == LAPSE_ENTRY_RETURN), 1);
}

/* Of the first `left` entries, the number that lie inside the outermost frame of a function; or `left`. */
static size_t count_inside(const lapse_stack *native, size_t left, uintptr_t address)
{
    const native_function *function = function_at(address, false);
    for (size_t i = left; i-- > 0;) {
        const lapse_entry *entry = &native->entries[i];
        /* Another library may have taken the place of the one that was remembered. */
        if (lies_in(entry, function) && entry->owner != function->owner)
            function = function_at(address, true);
        if (lies_in(entry, function))
            return i;
    }
    return left;
}

/* It goes from the root, where the two agree even if calls have begun or ended since the native stack. */
void join_stacks(kept_stack *joined, const lapse_stack *native, const lapse_host_frame *frames, size_t count)
{
    static lapse_entry entries[JOINED_LIMIT];
    size_t left = native->length;
    for (size_t i = count; i-- > 0;) {
        size_t inside = frames[i].native ? count_inside(native, left, frames[i].native) : left;
        for (; left > inside; left--)
            entries[left + i] = native->entries[left - 1];
        entries[left + i] = (lapse_entry){frames[i].line, frames[i].function, LAPSE_ENTRY_MARKER};
    }
    for (size_t i = 0; i < left; i++)
        entries[i] = native->entries[i];
    const stack_walk walk = {.entries = entries, .length = native->length + count, .end = native->end};
    kept_stack_set(joined, &walk, false);
}
