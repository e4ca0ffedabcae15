/* A store of samples. Stacks are paths in one tree of frames, so memory follows the number of distinct
 * stacks, and a budget bounds it. The weights always add up exactly. The caller holds the store's lock. */
#ifndef LAPSE_STORE_STORE_H
#define LAPSE_STORE_STORE_H

#include "runtime/api/lapse.h"
#include "runtime/support/sized.h"
#include "runtime/support/table.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A node's number is its position plus NODE_FIRST, and is greater than its parent's. The numbers below
 * NODE_FIRST are roots, one for each lapse_walk_end. A node holds a reference to its code. */
enum { NODE_FIRST = LAPSE_END_COUNT, NODE_BITS = 30 };

typedef struct {
    uint64_t value;
    uint32_t owner;
    uint32_t kind : 2, parent : NODE_BITS;
} store_node;

/* Most nodes directly follow their parent, and are found there. Each other node has one of these. */
typedef struct {
    store_node node;
    uint64_t number;
} store_branch;

/* The sum of the samples that differ only in their time. */
typedef struct {
    uint32_t node, thread;
    uint64_t task, holder;
    const char *type; /* interned */
    uint32_t process;
    uint8_t mode, state;
    uint16_t activity;

    uint64_t weight; /* the key ends before this */
    double count;
    /* The intervals or recorded allocations, which is what losses are counted in. It leaves out those that
     * LAPSE_LOSS_MERGED already counts. */
    uint64_t units;
} store_tally;

/* One sample, with its time. */
typedef struct {
    uint64_t time_ns, weight;
    double count;
    uint32_t tally;
} store_stamp;

typedef struct {
    table nodes, branches, tallies;
    table leaves;        /* each node at which a stack starts, as a uint64_t */
    size_t leaf_entries; /* the lengths of those stacks together, which a snapshot has to hold */
    table stamps;        /* one for every sample, until the budget takes them all */
    uint64_t stamped_units;
    uint64_t unplaced_weight; /* of samples for which there was no memory at all */
    lapse_stats stats;        /* all but memory_bytes */

    /* What budget.c has given up so far. */
    size_t budget_words;
    bool stamps_given_up, folds_recursion;
    uint64_t rare_weight; /* stacks that weighed less were merged */

    table folded, frames_seen; /* scratch space for folding */
} store;

enum { STORE_DEFAULT_BUDGET_WORDS = 3000000 };

#define STORE_EMPTY                                                                                          \
    {                                                                                                        \
        .nodes = TABLE_OF(store_node, 0), .branches = TABLE_OF(store_branch, sizeof(store_node)),            \
        .tallies = TABLE_OF(store_tally, offsetof(store_tally, weight)),                                     \
        .leaves = TABLE_OF(uint64_t, sizeof(uint64_t)), .stamps = TABLE_OF(store_stamp, 0),                  \
        .budget_words = STORE_DEFAULT_BUDGET_WORDS, .folded = TABLE_OF(lapse_entry, 0),                      \
        .frames_seen = TABLE_OF(lapse_entry, sizeof(lapse_entry)),                                           \
    }

/* The sample's `node` is not read. */
void store_add(store *self, const store_tally *sample, uint64_t time_ns, const lapse_stack *stack);
void store_clear(store *self);
void store_stats(const store *self, lapse_stats *stats);

static inline const store_node *store_node_at(const store *self, uint32_t node)
{
    return (const store_node *)self->nodes.items + (node - NODE_FIRST);
}

/* ---- For budget.c and snapshot.c ---- */

/* Adds a sample to the tally of its stack, and leaves the total weight and the time stamps as they are.
 * Returns the tally's position, or TABLE_NONE if memory ran out. */
uint32_t store_place(store *self, store_tally sample, const lapse_stack *stack);
/* Writes out the stack that starts at a node. With null `entries` it gives only the length and the end. */
lapse_stack store_stack_at(const store *self, uint32_t node, lapse_entry *entries);
/* Counts a tally's samples as LAPSE_LOSS_MERGED, unless they are counted already. */
void store_count_as_merged(store *self, store_tally *tally);
void store_give_up_stamps(store *self);
size_t store_bytes(const store *self);

/* ---- In budget.c and snapshot.c ---- */

/* Gives up detail until the store is within its budget. A few hundred bytes for the totals always stay. */
void budget_enforce(store *self);
/* Null if memory ran out. */
lapse_snapshot *snapshot_of(const store *from, uint64_t interval_ns);
/* The same, laid out for a caller whose lapse_snapshot, lapse_stats and lapse_sample have these sizes. */
lapse_snapshot *snapshot_sized(const store *from, uint64_t interval_ns, nested_sizes sizes,
                               size_t sample_size);

#endif
