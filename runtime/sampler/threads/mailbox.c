#include "runtime/sampler/threads/mailbox.h"
#include "runtime/store/store.h"
#include "runtime/support/lock.h"
#include "runtime/unwind/resolve.h"

#include <stdlib.h>
#include <string.h>

enum { ENTRY_BYTES = STACK_ENTRY_LIMIT * sizeof(lapse_entry), FIRST_COPY_BYTES = 256 * 1024 };

/* The most that a capture takes on a CPU, with cache misses, page faults and careful reads. */
enum { CAPTURE_NS = 50000, FRAME_NS = 100, CAREFUL_FRAME_NS = 10000, COPIED_BYTE_NS = 1 };

/* ---- Kept stacks ---- */

static bool reserve(kept_stack *self, size_t length)
{
    if (length <= self->capacity)
        return true;
    lapse_entry *memory = realloc(self->memory, length * sizeof *memory);
    if (!memory)
        return false;
    self->memory = memory;
    self->capacity = length;
    return true;
}

static size_t copy_ends(lapse_entry *to, const stack_walk *walk)
{
    const size_t kept = STACK_END_ENTRIES;
    memcpy(to, walk->entries, kept * sizeof *to);
    to[kept] = (lapse_entry){.value = walk->recorded - 2 * kept, .kind = LAPSE_ENTRY_GAP};
    memcpy(to + kept + 1, walk->entries + walk->length - kept, kept * sizeof *to);
    return 2 * kept + 1;
}

void kept_stack_set(kept_stack *self, const stack_walk *walk, bool mark_cut)
{
    size_t length = walk->too_deep ? 2 * STACK_END_ENTRIES + 1 : walk->length;
    self->stack = (lapse_stack){.end = walk->end};
    if (!reserve(self, length + 1))
        return;
    if (walk->too_deep)
        length = copy_ends(self->memory, walk);
    else
        memcpy(self->memory, walk->entries, length * sizeof *self->memory);
    if (mark_cut && walk->end != LAPSE_END_ROOT)
        self->memory[length++] = (lapse_entry){.kind = LAPSE_ENTRY_GAP};
    self->stack = (lapse_stack){self->memory, (uint32_t)length, walk->end};
}

void kept_stack_free(kept_stack *self)
{
    free(self->memory);
    *self = (kept_stack){0};
}

void walk_into(stack_walk *walk, lapse_entry *entries)
{
    walk->entries = entries;
    walk->capacity = STACK_ENTRY_LIMIT;
    rec_backtrace_ctx(walk, resolve_rule);
}

void walk_to_end(stack_walk *walk)
{
    static lapse_entry entries[STACK_ENTRY_LIMIT];
    walk_into(walk, entries);
}

/* ---- Mailboxes ---- */

const size_t mailbox_first_bytes = ENTRY_BYTES + FIRST_COPY_BYTES;

static void use_memory(mailbox *self, char *memory, size_t copy_capacity)
{
    mailbox_free(self);
    self->entries = (lapse_entry *)memory;
    self->entry_capacity = STACK_ENTRY_LIMIT;
    self->copy = memory + ENTRY_BYTES;
    self->copy_capacity = copy_capacity;
}

void mailbox_furnish(mailbox *self, char *memory)
{
    use_memory(self, memory, FIRST_COPY_BYTES);
    self->is_furnished = true;
}

static bool remap(mailbox *self, size_t copy_capacity)
{
    char *memory = system_map(ENTRY_BYTES + copy_capacity);
    if (memory)
        use_memory(self, memory, copy_capacity);
    return memory != NULL;
}

bool mailbox_open(mailbox *self)
{
    if (self->copy_needed > self->copy_capacity)
        remap(self, 2 * self->copy_needed);
    if (!self->entries && !remap(self, FIRST_COPY_BYTES))
        return false;
    self->status = MAILBOX_OPEN;
    return true;
}

uint64_t mailbox_cost_ns(const mailbox *self)
{
    uint64_t most = CAPTURE_NS + self->walk.recorded * (self->walk.off_stack ? CAREFUL_FRAME_NS : FRAME_NS) +
                    self->copy_needed * COPIED_BYTE_NS;
    return self->duration_ns < most ? self->duration_ns : most;
}

static lapse_code witnessed_owner(const mailbox *self, uintptr_t address)
{
    lapse_code owner = 0;
    lock_take(LOCK_CODE);
    for (int i = 0; i < WITNESS_COUNT; i++) {
        const code_record *image = code_find_image(self->witnesses[i].fingerprint);
        if (image && range_holds(image->extent, address, 1))
            owner = image->id;
    }
    lock_drop(LOCK_CODE);
    return owner;
}

static bool resolve_outside_libraries(uintptr_t address, unwind_rule *rule)
{
    return resolve_rule(address, rule) && rule->owner && !(rule->flags & RULE_UNLOADABLE);
}

static bool names_a_newcomer(const mailbox *self)
{
    uintptr_t image = self->witnesses[WITNESS_NEWEST].address;
    while ((image = system_next_image(image))) {
        witness_newest_image(); /* in a sandbox, the handler cannot find it for itself */
        const lapse_code newcomer = code_at(image);
        for (size_t i = 0; newcomer && i < self->walk.length; i++)
            if (entry_kind_has_code(self->walk.entries[i].kind) && self->walk.entries[i].owner == newcomer)
                return true;
    }
    return false;
}

/* Witnesses cost system calls, so they are heard only if the walk comes to a library. If one has been
 * unloaded or replaced since the copy was made, the walk ends there.
 * False, and the walk is left empty, if it may have named the successor of one. */
static bool take_up(mailbox *self)
{
    stack_walk *walk = &self->walk;
    walk->shuns_libraries = true;
    if (rec_backtrace_ctx(walk, resolve_outside_libraries))
        return true;
    if (witnesses_have_changed(self->witnesses)) {
        walk_cut(walk, witnessed_owner(self, walk_address(walk)));
        return true;
    }
    walk->shuns_libraries = false;
    rec_backtrace_ctx(walk, resolve_rule);
    if (!witnesses_have_changed(self->witnesses) && !names_a_newcomer(self))
        return true;
    *walk = (stack_walk){.entries = walk->entries, .end = LAPSE_END_NO_RULE};
    return false;
}

bool mailbox_take(mailbox *self)
{
    self->status = MAILBOX_CLOSED;
    return self->copy_needed <= self->copy_capacity && (self->finished || take_up(self));
}

void mailbox_trim(mailbox *self)
{
    if (self->status == MAILBOX_CLOSED && self->copy_capacity > FIRST_COPY_BYTES)
        mailbox_free(self);
}

void mailbox_free(mailbox *self)
{
    if (!self->is_furnished)
        system_unmap(self->entries, ENTRY_BYTES + self->copy_capacity);
    self->is_furnished = false;
    self->entries = NULL;
    self->copy_capacity = 0;
}
