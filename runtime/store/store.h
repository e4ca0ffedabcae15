/* A store of samples. Stacks are paths in one tree of frames, so memory follows the number of distinct
 * stacks, and a budget bounds it. The weights always add up exactly. The caller holds its lock. */
#ifndef LAPSE_SAMPLER_STORE_H
#define LAPSE_SAMPLER_STORE_H

#include "runtime/api/lapse.h"
#include "runtime/support/table.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A node's number is its position plus NODE_FIRST, and greater than its parent's. The numbers below
 * that are roots, one for each lapse_walk_end. A node holds a reference to its code. */
enum { NODE_FIRST = LAPSE_END_COUNT, NODE_BITS = 30 };

typedef struct {
    uint64_t value;
    uint32_t owner;
    uint32_t kind : 2, parent : NODE_BITS;
} store_node;

/* A child that directly follows its parent is found there, as most are. The others have one of these. */
typedef struct {
    store_node node;
    uint64_t number;
} store_branch;

/* Adds up the samples that differ only in their time. */
typedef struct {
    uint32_t node, thread;
    uint64_t task, holder;
    const char *type; /* interned */
    uint16_t mode, state;
    uint32_t activity;

    uint64_t weight; /* the key ends before this */
    double count;
    uint64_t units; /* what losses are counted in; those already counted as merged are left out */
} store_tally;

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
    bool stamps_given_up;
    uint64_t stamped_units;
    uint64_t unplaced_weight; /* of samples for which there was no memory at all */
    size_t budget_words;
    lapse_stats stats; /* all but memory_bytes */
} store;

enum { STORE_DEFAULT_BUDGET_WORDS = 3000000 };

#define STORE_EMPTY                                                                                          \
    {                                                                                                        \
        .nodes = TABLE_OF(store_node, 0), .branches = TABLE_OF(store_branch, sizeof(store_node)),            \
        .tallies = TABLE_OF(store_tally, offsetof(store_tally, weight)),                                     \
        .leaves = TABLE_OF(uint64_t, sizeof(uint64_t)), .stamps = TABLE_OF(store_stamp, 0),                  \
        .budget_words = STORE_DEFAULT_BUDGET_WORDS,                                                          \
    }

/* The stack is `inner`, which may be null, followed by `outer`. The sample's `node` is filled in here. */
void store_add(store *self, const store_tally *sample, uint64_t time_ns, const lapse_stack *inner,
               const lapse_stack *outer);
void store_clear(store *self);
void store_stats(const store *self, lapse_stats *stats);

static inline const store_node *store_node_at(const store *self, uint32_t node)
{
    return (const store_node *)self->nodes.items + (node - NODE_FIRST);
}

static inline bool entry_kind_has_code(unsigned kind)
{
    return kind == LAPSE_ENTRY_PC || kind == LAPSE_ENTRY_RETURN;
}

/* ---- For budget.c ---- */

/* Appends a node that is new, and returns its number or TABLE_NONE. It takes no reference. */
uint32_t store_append_node(store *self, const store_node *node);
/* Adds to the tally with this key. Returns its position, or TABLE_NONE if memory ran out. */
uint32_t store_count(store *self, const store_tally *sample);
void store_give_up_stamps(store *self);
size_t store_bytes(const store *self);

/* ---- In budget.c and snapshot.c ---- */

/* Gives up detail until the store is within its budget. A few hundred bytes for the totals always stay. */
void budget_enforce(store *self);
/* Null if memory ran out. */
lapse_snapshot *snapshot_of(const store *from, uint64_t interval_ns);

#endif
