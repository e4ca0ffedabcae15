/* The half of a deferred walk that works out the missing rules. */
#include "runtime/support/lock.h"
#include "runtime/unwind/deferred-walk.h"
#include "runtime/unwind/resolve.h"

#include <string.h>

static lapse_code witnessed_owner(const deferred_walk *self, uintptr_t address)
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

static bool names_a_newcomer(const deferred_walk *self)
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
 * The walk is left empty if it may have named the successor of one. */
static void take_up(deferred_walk *self)
{
    stack_walk *walk = &self->walk;
    walk->shuns_libraries = true;
    if (rec_backtrace_ctx(walk, resolve_outside_libraries))
        return;
    if (witnesses_have_changed(self->witnesses)) {
        walk_cut(walk, witnessed_owner(self, walk_address(walk)));
        return;
    }
    walk->shuns_libraries = false;
    rec_backtrace_ctx(walk, resolve_rule);
    if (!witnesses_have_changed(self->witnesses) && !names_a_newcomer(self))
        return;
    *walk = (stack_walk){.entries = walk->entries, .end = LAPSE_END_NO_RULE};
}

void deferred_walk_finish(deferred_walk *self, kept_stack *into, lapse_entry *scratch)
{
    stack_walk *walk = &self->walk;
    if (!self->is_finished) {
        /* The copy of the stack follows the entries, so they cannot grow in place. */
        const size_t count = walk->recorded < walk->capacity ? walk->recorded : walk->capacity;
        walk->entries = memcpy(scratch, walk->entries, count * sizeof *scratch);
        take_up(self);
    }
    kept_stack_set(into, walk);
}
