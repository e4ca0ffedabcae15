/* A walk that a signal handler begins and another thread may have to finish. The handler steps by cached
 * rules only. If it meets a rule that is not cached, it copies the rest of the stack. */
#ifndef LAPSE_UNWIND_DEFERRED_WALK_H
#define LAPSE_UNWIND_DEFERRED_WALK_H

#include "runtime/unwind/kept-stack.h"
#include "runtime/unwind/witness.h"

typedef struct {
    stack_walk walk; /* the caller sets it up, but for its entries */
    bool is_finished;
    size_t copied_bytes;
    image_witness witnesses[WITNESS_COUNT];
} deferred_walk;

enum { DEFERRED_WALK_ENTRY_BYTES = STACK_ENTRY_LIMIT * sizeof(lapse_entry) };

/* May be called from a signal handler. `room` has DEFERRED_WALK_ENTRY_BYTES, plus `most_copied` for a copy of
 * the stack. Returns the number of bytes used, which must stay as they are until the walk is finished. */
size_t deferred_walk_begin(deferred_walk *self, char *room, size_t most_copied);
/* `scratch` has room for STACK_ENTRY_LIMIT entries. The stack is left empty if its code was replaced
 * meanwhile. This takes LOCK_CODE. */
void deferred_walk_finish(deferred_walk *self, kept_stack *into, lapse_entry *scratch);

#endif
