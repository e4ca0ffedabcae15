/* The sampler's side of a mailbox, and the stacks that it keeps. The caller holds LOCK_SAMPLER. */
#ifndef LAPSE_SAMPLER_MAILBOX_H
#define LAPSE_SAMPLER_MAILBOX_H

#include "runtime/api/lapse.h"
#include "runtime/sampler/threads/capture.h"
#include "runtime/unwind/unwind.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    STACK_ENTRY_LIMIT = 16384,
    /* What stays of each end of a stack past the limit. Such stacks share few nodes in the store. */
    STACK_END_ENTRIES = 512,
};

typedef struct {
    lapse_stack stack;
    lapse_entry *memory;
    size_t capacity;
} kept_stack;

/* Copies an ended walk. A cut one gets a gap at its outer end if `mark_cut` is set.
 * If memory runs out, the stack is empty. */
void kept_stack_set(kept_stack *self, const stack_walk *walk, bool mark_cut);
void kept_stack_free(kept_stack *self);

/* Runs a walk that has no entries yet to its end. The entries last until the next call. */
void walk_to_end(stack_walk *walk);
/* The same into room for STACK_ENTRY_LIMIT entries. This and the kept stacks need no lock. */
void walk_into(stack_walk *walk, lapse_entry *entries);

/* Opens a closed mailbox, with room for what the last capture needed. False if memory ran out. */
bool mailbox_open(mailbox *self);
/* How long filling a full mailbox took, less any time for which the thread must have been off its CPU. */
uint64_t mailbox_cost_ns(const mailbox *self);
/* Closes a full mailbox and ends its walk. False if there was no room for the stack or its code went away
 * meanwhile. The stack is then lost. */
bool mailbox_take(mailbox *self);
/* Gives back the memory of a closed mailbox that has grown. */
void mailbox_trim(mailbox *self);
void mailbox_free(mailbox *self);
/* Gives a mailbox without memory its first, so that many can share one mapping. */
extern const size_t mailbox_first_bytes;
void mailbox_furnish(mailbox *self, char *memory);

#endif
