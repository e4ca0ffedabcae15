/* What a full store gives up: first its time stamps, then its rarest stacks, which are merged into their
 * callers. Where it is threads and tasks that fill it, the rarest samples forget which they came from. */
#include "runtime/process/code.h"
#include "runtime/store/store.h"
#include "runtime/support/lock.h"

#include <stdlib.h>

/* A snapshot spells each stack out, so their total length is held to the budget as well. */
enum { ENTRIES_PER_WORD = 2 };

/* First the weight under a node, and then what became of the node. */
typedef union {
    uint64_t weight;
    struct {
        uint32_t node;
        bool merged;
    };
} node_fate;

static bool exceeds(const store *self, size_t words)
{
    return store_bytes(self) / sizeof(uint64_t) > words || self->leaf_entries / ENTRIES_PER_WORD > words;
}

static void weigh_subtrees(const store *self, node_fate *fates)
{
    const store_tally *tallies = self->tallies.items;
    for (uint32_t i = 0; i < self->tallies.count; i++)
        fates[tallies[i].node].weight += tallies[i].weight;
    for (uint32_t node = NODE_FIRST + self->nodes.count; node-- > NODE_FIRST;)
        fates[store_node_at(self, node)->parent].weight += fates[node].weight;
}

static void prune_nodes(store *self, node_fate *fates, uint64_t rare)
{
    uint32_t end = NODE_FIRST + self->nodes.count;
    table_rewind(&self->nodes);
    table_rewind(&self->branches);
    for (uint32_t root = 0; root < NODE_FIRST; root++)
        fates[root] = (node_fate){.node = root};
    lock_take(LOCK_CODE);
    for (uint32_t old = NODE_FIRST; old < end; old++) {
        store_node node = *store_node_at(self, old);
        bool is_rare = fates[old].weight <= rare || fates[node.parent].merged;
        node.parent = fates[node.parent].node;
        uint32_t number = is_rare ? TABLE_NONE : store_append_node(self, &node);
        fates[old].merged = number == TABLE_NONE;
        fates[old].node = fates[old].merged ? node.parent : number;
        if (fates[old].merged && entry_kind_has_code(node.kind))
            code_let_go(node.owner);
    }
    lock_drop(LOCK_CODE);
}

static void regroup_tallies(store *self, const node_fate *fates, uint64_t rare, bool forget_origins)
{
    uint32_t count = self->tallies.count;
    table_rewind(&self->tallies);
    table_rewind(&self->leaves);
    self->leaf_entries = 0;
    for (uint32_t i = 0; i < count; i++) {
        store_tally tally = ((const store_tally *)self->tallies.items)[i];
        bool merged = fates[tally.node].merged;
        tally.node = fates[tally.node].node;
        if (forget_origins && tally.weight <= rare) {
            merged |= tally.thread != 0;
            tally.thread = 0;
            tally.task = tally.holder = 0;
        }
        if (merged) {
            self->stats.losses[LAPSE_LOSS_MERGED] += tally.units;
            tally.units = 0;
        }
        store_count(self, &tally);
    }
}

static bool merge_up_to(store *self, uint64_t rare)
{
    node_fate *fates = calloc((size_t)NODE_FIRST + self->nodes.count, sizeof *fates);
    if (!fates)
        return false;
    bool forget_origins = self->tallies.count > self->nodes.count;
    weigh_subtrees(self, fates);
    prune_nodes(self, fates, rare);
    regroup_tallies(self, fates, rare, forget_origins);
    free(fates);
    table_trim(&self->nodes);
    table_trim(&self->branches);
    table_trim(&self->tallies);
    table_trim(&self->leaves);
    return true;
}

static uint64_t least_weight(const store *self)
{
    const store_tally *tallies = self->tallies.items;
    uint64_t least = self->stats.weight;
    for (uint32_t i = 0; i < self->tallies.count; i++)
        if (tallies[i].weight < least)
            least = tallies[i].weight;
    return least;
}

/* Merging goes on to half the budget, so that its cost is spread over the samples that refill it. */
void budget_enforce(store *self)
{
    if (!exceeds(self, self->budget_words))
        return;
    store_give_up_stamps(self);
    if (!exceeds(self, self->budget_words))
        return;
    uint64_t rare = least_weight(self), total = self->stats.weight;
    while (merge_up_to(self, rare) && exceeds(self, self->budget_words / 2) && rare < total)
        rare = rare < total / 2 ? 2 * rare + 1 : total;
}
