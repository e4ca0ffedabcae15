/* A stack in memory of its own, which outlasts the walk that took it. */
#ifndef LAPSE_UNWIND_KEPT_STACK_H
#define LAPSE_UNWIND_KEPT_STACK_H

#include "runtime/unwind/unwind.h"

enum {
    STACK_ENTRY_LIMIT = 16384,
    /* What stays of each end of a stack past the limit. Such stacks share few nodes in the store. */
    STACK_END_ENTRIES = 512,
};

/* A zeroed one is empty. If memory runs out, the functions below leave it empty. */
typedef struct {
    lapse_stack stack;
    lapse_entry *memory;
    size_t capacity;
} kept_stack;

/* Copies the entries of a walk that has ended. */
void kept_stack_set(kept_stack *self, const stack_walk *walk);
/* Copies the entries of `inner` and then those of `outer`, neither of which may be its own. */
void kept_stack_join(kept_stack *self, lapse_stack inner, lapse_stack outer);
/* Puts entries before the one at a position. If memory runs out, the stack stays as it is. */
void kept_stack_insert(kept_stack *self, size_t position, const lapse_entry *entries, size_t count);
/* Runs a walk of our own process to its end and keeps the result. `scratch` has room for STACK_ENTRY_LIMIT
 * entries, and starts with any that the walk has recorded already. This takes LOCK_CODE. */
void kept_stack_walk(kept_stack *self, stack_walk *walk, lapse_entry *scratch);
void kept_stack_free(kept_stack *self);

#endif
