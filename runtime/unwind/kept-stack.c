#include "runtime/unwind/kept-stack.h"
#include "runtime/unwind/resolve.h"

#include <stdlib.h>
#include <string.h>

/* Empties the stack, and makes room for a new one. */
static bool reserve(kept_stack *self, size_t length, lapse_walk_end end)
{
    self->stack = (lapse_stack){.end = LAPSE_END_NO_RULE};
    if (length > self->capacity) {
        lapse_entry *memory = realloc(self->memory, length * sizeof *memory);
        if (!memory)
            return false;
        self->memory = memory;
        self->capacity = length;
    }
    self->stack = (lapse_stack){self->memory, 0, end};
    return true;
}

static void append(kept_stack *self, const lapse_entry *entries, size_t count)
{
    if (count)
        memcpy(self->memory + self->stack.length, entries, count * sizeof *entries);
    self->stack.length += (uint32_t)count;
}

void kept_stack_set(kept_stack *self, const stack_walk *walk)
{
    const size_t kept = STACK_END_ENTRIES;
    if (!reserve(self, walk->too_deep ? 2 * kept + 1 : walk->length, walk->end))
        return;
    append(self, walk->entries, walk->too_deep ? kept : walk->length);
    if (walk->too_deep) {
        append(self, &(lapse_entry){.value = walk->recorded - 2 * kept, .kind = LAPSE_ENTRY_GAP}, 1);
        append(self, walk->entries + walk->length - kept, kept);
    }
}

void kept_stack_join(kept_stack *self, lapse_stack inner, lapse_stack outer)
{
    if (!reserve(self, (size_t)inner.length + outer.length, outer.end))
        return;
    append(self, inner.entries, inner.length);
    append(self, outer.entries, outer.length);
}

void kept_stack_insert(kept_stack *self, size_t position, const lapse_entry *entries, size_t count)
{
    const lapse_stack before = self->stack;
    const bool has_room = count && reserve(self, before.length + count, before.end);
    self->stack = (lapse_stack){self->memory, before.length + (has_room ? (uint32_t)count : 0), before.end};
    if (!has_room)
        return;
    memmove(self->memory + position + count, self->memory + position,
            (before.length - position) * sizeof *entries);
    memcpy(self->memory + position, entries, count * sizeof *entries);
}

void kept_stack_walk(kept_stack *self, stack_walk *walk, lapse_entry *scratch)
{
    walk->entries = scratch;
    walk->capacity = STACK_ENTRY_LIMIT;
    rec_backtrace_ctx(&own_process, walk, resolve_rule);
    kept_stack_set(self, walk);
}

void kept_stack_free(kept_stack *self)
{
    free(self->memory);
    *self = (kept_stack){0};
}
