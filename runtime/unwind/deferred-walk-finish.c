/* The half of a deferred walk that works out the missing rules. */
#include "runtime/process/images.h"
#include "runtime/support/lock.h"
#include "runtime/unwind/deferred-walk.h"
#include "runtime/unwind/resolve.h"

#include <string.h>

/* In a sandbox the handler cannot read a library's bytes, and then only the other half of a fingerprint
 * counts. */
static bool have_libraries_changed(const deferred_walk *self)
{
    for (int i = 0; i < NOTED_COUNT; i++) {
        const uint64_t then = self->libraries[i].fingerprint;
        const uint64_t unread = then & FINGERPRINT_CONTENT ? 0 : FINGERPRINT_CONTENT;
        if ((images_fingerprint(self->libraries[i].address) & ~unread) != then)
            return true;
    }
    return false;
}

/* The noted library that was at an address when the walk began, or zero. */
static lapse_code noted_owner(const deferred_walk *self, uintptr_t address)
{
    lapse_code owner = 0;
    lock_take(LOCK_CODE);
    for (int i = 0; i < NOTED_COUNT; i++) {
        const code_record *image = code_find_image(self->libraries[i].fingerprint);
        if (image && range_holds(image->extent, address, 1))
            owner = image->id;
    }
    lock_drop(LOCK_CODE);
    return owner;
}

static bool resolve_outside_libraries(const profiled_process *process, uint64_t time_ns, uintptr_t address,
                                      unwind_rule *rule)
{
    return resolve_rule(process, time_ns, address, rule) && rule->owner && !(rule->flags & RULE_UNLOADABLE);
}

/* Whether a frame was given to a library that has been loaded since the walk began. */
static bool has_frame_in_newer_library(const deferred_walk *self)
{
    uintptr_t image = self->libraries[NOTED_NEWEST].address;
    while ((image = images_next(image))) {
        deferred_walk_newest_image(); /* in a sandbox, the handler cannot find it for itself */
        const lapse_code newer = code_at(image);
        for (size_t i = 0; newer && i < self->walk.length; i++)
            if (entry_kind_has_code(self->walk.entries[i].kind) && self->walk.entries[i].owner == newer)
                return true;
    }
    return false;
}

/* Checking fingerprints costs system calls, so it is done only if the walk comes to a library. If a noted
 * library has been unloaded or replaced by then, the walk ends there. They are checked again at the end, and
 * the stack is dropped if any of its frames may have been given to the wrong library. */
static void resume(deferred_walk *self)
{
    stack_walk *walk = &self->walk;
    walk->avoids_libraries = true;
    if (rec_backtrace_ctx(&own_process, walk, resolve_outside_libraries))
        return;
    if (have_libraries_changed(self)) {
        walk_cut(walk, noted_owner(self, walk_address(walk)));
        return;
    }
    walk->avoids_libraries = false;
    rec_backtrace_ctx(&own_process, walk, resolve_rule);
    if (!have_libraries_changed(self) && !has_frame_in_newer_library(self))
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
        resume(self);
    }
    kept_stack_set(into, walk);
}
