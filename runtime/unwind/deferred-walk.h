/* A walk of our own process that a signal handler begins, and that another thread may have to finish. The
 * handler steps by cached rules only. If it meets a rule that is not cached, it copies the rest of the stack.
 *
 * By the time the walk is finished, another library may lie where one of its frames was. So the handler also
 * notes the fingerprints of a few libraries, which are checked before the walk enters any library. */
#ifndef LAPSE_UNWIND_DEFERRED_WALK_H
#define LAPSE_UNWIND_DEFERRED_WALK_H

#include "runtime/unwind/kept-stack.h"

/* The libraries that are noted: those that walks met last, the one at which this walk stopped, and the one
 * that was loaded last. While the last of these is in place, any library that has replaced another comes
 * after it in images_next. */
enum { NOTED_AT_WALK = CODE_RECENT_LIBRARIES, NOTED_NEWEST, NOTED_COUNT };

typedef struct {
    stack_walk walk; /* the caller sets it up, but for its entries */
    bool is_finished;
    size_t copied_bytes;
    struct {
        uintptr_t address;
        uint64_t fingerprint;
    } libraries[NOTED_COUNT];
} deferred_walk;

enum { DEFERRED_WALK_ENTRY_BYTES = STACK_ENTRY_LIMIT * sizeof(lapse_entry) };

/* May be called from a signal handler. `room` has DEFERRED_WALK_ENTRY_BYTES, plus `most_copied` for a copy of
 * the stack. Returns the number of bytes used, which must stay as they are until the walk is finished. */
size_t deferred_walk_begin(deferred_walk *self, char *room, size_t most_copied);
/* `scratch` has room for STACK_ENTRY_LIMIT entries. The stack is left empty if its code was replaced
 * meanwhile. This takes LOCK_CODE. */
void deferred_walk_finish(deferred_walk *self, kept_stack *into, lapse_entry *scratch);

/* Returns an address in the image that was loaded last, and remembers it as the start of the next search. */
uintptr_t deferred_walk_newest_image(void);

#endif
