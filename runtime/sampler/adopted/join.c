#include "runtime/sampler/adopted/join.h"
#include "runtime/api/lapse_private.h"
#include "runtime/support/hash.h"
#include "runtime/unwind/rules.h"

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
    function->owner = rules_find_function(&own_process, address, &function->extent);
    return function;
}

static bool lies_in(const lapse_entry *entry, const native_function *function)
{
    return range_holds(function->extent, entry->value - (entry->kind == LAPSE_ENTRY_RETURN), 1);
}

/* The position of the outermost frame of a function among some entries; or `end` if it has none there. */
static size_t find_call(const lapse_stack *native, size_t start, size_t end, uintptr_t address)
{
    if (!address)
        return end;
    const native_function *function = function_at(address, false);
    for (size_t i = end; i-- > start;) {
        const lapse_entry *entry = &native->entries[i];
        if (!lies_in(entry, function))
            continue;
        /* Another library may have taken the place of the one that was remembered. */
        if (entry->owner != function->owner)
            function = function_at(address, true);
        if (lies_in(entry, function))
            return i;
    }
    return end;
}

/* The joined stack is written backwards, from its root. */
typedef struct {
    const lapse_stack *native;
    size_t left; /* the native entries that are not yet written */
    lapse_entry *first;
} merger;

static void write_native_down_to(merger *self, size_t position)
{
    while (self->left > position)
        *--self->first = self->native->entries[--self->left];
}

/* Writes frames among which there is no boundary, outside the native entries before `start`. */
static void write_hosted(merger *self, const lapse_host_frame *frames, size_t count, size_t start)
{
    for (size_t i = count; i-- > 0;) {
        const size_t call = find_call(self->native, start, self->left, frames[i].native);
        const bool needs_call = frames[i].line == LAPSE_ONLY_IF_CALLED;
        if (needs_call && call == self->left)
            continue;
        write_native_down_to(self, call);
        *--self->first =
            (lapse_entry){needs_call ? 0 : frames[i].line, frames[i].function, LAPSE_ENTRY_MARKER};
    }
}

/* It goes from the root, where the two agree even if calls have begun or ended since the native stack. */
void join_stacks(kept_stack *joined, const lapse_stack *native, const lapse_host_frame *frames, size_t count)
{
    static lapse_entry entries[JOINED_LIMIT];
    merger out = {native, native->length, entries + JOINED_LIMIT};
    while (count) {
        size_t inside = count;
        while (inside && frames[inside - 1].function)
            inside--;
        const uintptr_t boundary = inside ? frames[inside - 1].native : 0;
        const size_t call = find_call(native, 0, out.left, boundary);
        const bool is_found = call < out.left;
        write_hosted(&out, frames + inside, count - inside, is_found ? call + 1 : 0);
        if (is_found)
            write_native_down_to(&out, call);
        count = inside && (is_found || !boundary || native->end != LAPSE_END_ROOT) ? inside - 1 : 0;
    }
    write_native_down_to(&out, 0);
    const stack_walk walk = {
        .entries = out.first, .length = (size_t)(entries + JOINED_LIMIT - out.first), .end = native->end};
    kept_stack_set(joined, &walk);
}
