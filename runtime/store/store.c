#include "runtime/store/store.h"
#include "runtime/process/code.h"
#include "runtime/support/lock.h"

#include <string.h>

static uint32_t next_number(const store *self)
{
    return NODE_FIRST + self->nodes.count;
}

static uint32_t find_node(const store *self, const store_node *node)
{
    uint32_t after_parent = node->parent + 1;
    if (after_parent == next_number(self))
        return TABLE_NONE;
    if (after_parent >= NODE_FIRST && memcmp(store_node_at(self, after_parent), node, sizeof *node) == 0)
        return after_parent;
    uint32_t position = table_find(&self->branches, node);
    const store_branch *branches = self->branches.items;
    return position == TABLE_NONE ? TABLE_NONE : (uint32_t)branches[position].number;
}

uint32_t store_append_node(store *self, const store_node *node)
{
    uint32_t number = next_number(self);
    if (number >> NODE_BITS || table_append(&self->nodes, node) == TABLE_NONE)
        return TABLE_NONE;
    if (number == node->parent + 1U ||
        table_append(&self->branches, &(store_branch){*node, number}) != TABLE_NONE)
        return number;
    self->nodes.count--;
    return TABLE_NONE;
}

/* Goes down from `*node` along the stack. If memory runs out it stops there and returns false. */
static bool descend(store *self, uint32_t *node, const lapse_stack *stack)
{
    for (size_t i = stack ? stack->length : 0; i-- > 0;) {
        const lapse_entry *entry = &stack->entries[i];
        const store_node child = {entry->value, entry->owner, entry->kind, *node};
        uint32_t number = find_node(self, &child);
        if (number == TABLE_NONE) {
            number = store_append_node(self, &child);
            if (number == TABLE_NONE)
                return false;
            if (entry_kind_has_code(child.kind))
                code_retain(child.owner);
        }
        *node = number;
    }
    return true;
}

static bool note_leaf(store *self, uint32_t node)
{
    const uint64_t leaf = node;
    uint32_t known = self->leaves.count, position = table_intern(&self->leaves, &leaf);
    for (; position == known && node >= NODE_FIRST; node = store_node_at(self, node)->parent)
        self->leaf_entries++;
    return position != TABLE_NONE;
}

uint32_t store_count(store *self, const store_tally *sample)
{
    uint32_t position = table_find(&self->tallies, sample);
    if (position != TABLE_NONE) {
        store_tally *tally = (store_tally *)self->tallies.items + position;
        tally->weight += sample->weight;
        tally->count += sample->count;
        tally->units += sample->units;
    } else if (note_leaf(self, sample->node)) {
        position = table_append(&self->tallies, sample);
    }
    if (position == TABLE_NONE) {
        self->unplaced_weight += sample->weight;
        self->stats.losses[LAPSE_LOSS_NO_STACK] += sample->units;
    }
    return position;
}

void store_give_up_stamps(store *self)
{
    table_clear(&self->stamps);
    self->stats.losses[LAPSE_LOSS_TIME_STAMP] += self->stamped_units;
    self->stamped_units = 0;
    self->stamps_given_up = true;
}

static bool is_too_deep(const lapse_stack *stack)
{
    for (size_t i = 0; stack && i < stack->length; i++)
        if (stack->entries[i].kind == LAPSE_ENTRY_GAP && stack->entries[i].value)
            return true;
    return false;
}

void store_add(store *self, const store_tally *sample, uint64_t time_ns, const lapse_stack *inner,
               const lapse_stack *outer)
{
    uint64_t *losses = self->stats.losses;
    store_tally tally = *sample;
    tally.node = inner && inner->end != LAPSE_END_ROOT ? inner->end : outer->end;
    self->stats.weight += sample->weight;
    if (!outer->length)
        losses[LAPSE_LOSS_NO_STACK] += sample->units;
    else if (tally.node != LAPSE_END_ROOT)
        losses[LAPSE_LOSS_CUT] += sample->units;
    if (is_too_deep(inner) || is_too_deep(outer))
        losses[LAPSE_LOSS_TOO_DEEP] += sample->units;
    lock_take(LOCK_CODE);
    bool whole = descend(self, &tally.node, outer) && descend(self, &tally.node, inner);
    lock_drop(LOCK_CODE);
    if (!whole) {
        losses[LAPSE_LOSS_MERGED] += sample->units;
        tally.units = 0;
    }
    const store_stamp stamp = {time_ns, sample->weight, sample->count, store_count(self, &tally)};
    self->stamped_units += sample->units;
    if (self->stamps_given_up || stamp.tally == TABLE_NONE ||
        table_append(&self->stamps, &stamp) == TABLE_NONE)
        store_give_up_stamps(self);
    budget_enforce(self);
}

void store_clear(store *self)
{
    const store_node *nodes = self->nodes.items;
    lock_take(LOCK_CODE);
    for (uint32_t i = 0; i < self->nodes.count; i++)
        if (entry_kind_has_code(nodes[i].kind))
            code_let_go(nodes[i].owner);
    lock_drop(LOCK_CODE);
    table_clear(&self->nodes);
    table_clear(&self->branches);
    table_clear(&self->tallies);
    table_clear(&self->leaves);
    table_clear(&self->stamps);
    size_t budget_words = self->budget_words;
    *self = (store)STORE_EMPTY;
    self->budget_words = budget_words;
}

size_t store_bytes(const store *self)
{
    return table_bytes(&self->nodes) + table_bytes(&self->branches) + table_bytes(&self->tallies) +
           table_bytes(&self->leaves) + table_bytes(&self->stamps);
}

void store_stats(const store *self, lapse_stats *stats)
{
    *stats = self->stats;
    stats->memory_bytes = store_bytes(self);
}
