/* The half of a deferred walk that runs in a signal handler. */
#include "runtime/process/images.h"
#include "runtime/unwind/deferred-walk.h"

#include <stdatomic.h>

/* Ends the search even if the loader's list keeps changing. */
enum { IMAGE_LIMIT = 4096 };

uintptr_t deferred_walk_newest_image(void)
{
    static _Atomic uintptr_t last_found;
    uintptr_t newest = atomic_load_explicit(&last_found, memory_order_relaxed), next;
    for (int i = 0; i < IMAGE_LIMIT && (next = images_next(newest)); i++)
        newest = next;
    atomic_store_explicit(&last_found, newest, memory_order_relaxed);
    return newest;
}

static void note_libraries(deferred_walk *self)
{
    for (int i = 0; i < CODE_RECENT_LIBRARIES; i++)
        self->libraries[i].address = code_recent_libraries[i];
    self->libraries[NOTED_AT_WALK].address = walk_address(&self->walk);
    self->libraries[NOTED_NEWEST].address = deferred_walk_newest_image();
    for (int i = 0; i < NOTED_COUNT; i++)
        self->libraries[i].fingerprint = images_fingerprint(self->libraries[i].address);
}

/* A stack that does not fit is cut. Finishing its inner part still caches rules, which take the next walk
 * further. */
size_t deferred_walk_begin(deferred_walk *self, char *room, size_t most_copied)
{
    stack_walk *walk = &self->walk;
    walk->entries = (lapse_entry *)room;
    walk->capacity = STACK_ENTRY_LIMIT;
    self->is_finished = rec_backtrace_ctx(&own_process, walk, NULL);
    self->copied_bytes = 0;
    const size_t entry_bytes =
        (walk->recorded < walk->capacity ? walk->recorded : walk->capacity) * sizeof(lapse_entry);
    if (!self->is_finished) {
        note_libraries(self);
        self->copied_bytes = walk_detach(walk, room + entry_bytes, most_copied);
    }
    return entry_bytes + self->copied_bytes;
}
