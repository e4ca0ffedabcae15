#include "runtime/store/store.h"
#include "runtime/process/code.h"
#include "runtime/support/lock.h"

#include <string.h>

/* Folding a shorter stack would save little. It would mostly drop an interpreter's own C frames, which repeat
 * without any recursion. */
enum { SHORTEST_FOLDED_STACK = 64 };

/* ---- The tree ---- */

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

static uint32_t add_node(store *self, const store_node *node)
{
    uint32_t number = next_number(self);
    if (number >> NODE_BITS || table_append(&self->nodes, node) == TABLE_NONE)
        return TABLE_NONE;
    if (number != node->parent + 1U &&
        table_append(&self->branches, &(store_branch){*node, number}) == TABLE_NONE) {
        self->nodes.count--;
        return TABLE_NONE;
    }
    if (entry_kind_has_code(node->kind))
        code_retain(node->owner);
    return number;
}

/* Returns the node of the stack's innermost entry, or TABLE_NONE if memory ran out. */
static uint32_t intern_stack(store *self, const lapse_stack *stack)
{
    uint32_t node = stack->end;
    lock_take(LOCK_CODE);
    for (size_t i = stack->length; node != TABLE_NONE && i-- > 0;) {
        const lapse_entry *entry = &stack->entries[i];
        const store_node child = {entry->value, entry->owner, entry->kind, node};
        node = find_node(self, &child);
        if (node == TABLE_NONE)
            node = add_node(self, &child);
    }
    lock_drop(LOCK_CODE);
    return node;
}

lapse_stack store_stack_at(const store *self, uint32_t node, lapse_entry *entries)
{
    uint32_t length = 0;
    for (; node >= NODE_FIRST; length++) {
        const store_node *frame = store_node_at(self, node);
        if (entries)
            entries[length] = (lapse_entry){frame->value, frame->owner, frame->kind};
        node = frame->parent;
    }
    return (lapse_stack){entries, length, node};
}

/* ---- Folding recursion ---- */

static bool is_gap_in_middle(const lapse_entry *entry)
{
    return entry->kind == LAPSE_ENTRY_GAP && entry->value;
}

/* Keeps only the innermost occurrence of each frame, and leaves a gap wherever frames were dropped. The stack
 * still has every frame that it had, in the order in which a search from the innermost first meets them.
 * So own time, total time and the nearest line of user code all stay exact.
 * Returns whether the stack was changed. Its new entries last until the next call. */
static bool fold_recursion(store *self, lapse_stack *stack)
{
    static const lapse_entry gap = {.value = LAPSE_GAP_OF_ANY_LENGTH, .kind = LAPSE_ENTRY_GAP};
    bool has_repeat = false, follows_gap = false;
    self->folded.count = 0;
    table_rewind(&self->frames_seen);
    for (const lapse_entry *entry = stack->entries; entry < stack->entries + stack->length; entry++) {
        const uint32_t seen = self->frames_seen.count;
        const bool is_repeat = !is_gap_in_middle(entry) && table_intern(&self->frames_seen, entry) < seen;
        const bool is_gap = is_repeat || is_gap_in_middle(entry);
        if (!(is_gap && follows_gap) && table_append(&self->folded, is_gap ? &gap : entry) == TABLE_NONE)
            return false;
        has_repeat |= is_repeat;
        follows_gap = is_gap;
    }
    if (has_repeat)
        *stack = (lapse_stack){self->folded.items, self->folded.count, stack->end};
    return has_repeat;
}

/* ---- Samples ---- */

void store_count_as_merged(store *self, store_tally *tally)
{
    self->stats.losses[LAPSE_LOSS_MERGED] += tally->units;
    tally->units = 0;
}

static uint32_t add_to_tally(store *self, const store_tally *sample, uint32_t stack_length)
{
    const uint32_t position = table_find(&self->tallies, sample), leaf_count = self->leaves.count;
    if (position != TABLE_NONE) {
        store_tally *tally = (store_tally *)self->tallies.items + position;
        tally->weight += sample->weight;
        tally->count += sample->count;
        tally->units += sample->units;
        return position;
    }
    const uint32_t leaf = table_intern(&self->leaves, &(uint64_t){sample->node});
    if (leaf == leaf_count)
        self->leaf_entries += stack_length;
    return leaf == TABLE_NONE ? TABLE_NONE : table_append(&self->tallies, sample);
}

uint32_t store_place(store *self, store_tally sample, const lapse_stack *stack)
{
    lapse_stack kept = *stack;
    if (self->folds_recursion && kept.length >= SHORTEST_FOLDED_STACK && fold_recursion(self, &kept))
        store_count_as_merged(self, &sample);
    sample.node = intern_stack(self, &kept);
    const uint32_t position =
        sample.node == TABLE_NONE ? TABLE_NONE : add_to_tally(self, &sample, kept.length);
    if (position == TABLE_NONE) {
        self->unplaced_weight += sample.weight;
        self->stats.losses[LAPSE_LOSS_NO_STACK] += sample.units;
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

static void count_losses(store *self, const lapse_stack *stack, uint64_t units)
{
    if (!stack->length)
        self->stats.losses[LAPSE_LOSS_NO_STACK] += units;
    else if (stack->end != LAPSE_END_ROOT)
        self->stats.losses[LAPSE_LOSS_CUT] += units;
    bool is_too_deep = false;
    for (uint32_t i = 0; i < stack->length; i++)
        is_too_deep |= is_gap_in_middle(&stack->entries[i]);
    if (is_too_deep)
        self->stats.losses[LAPSE_LOSS_TOO_DEEP] += units;
}

void store_add(store *self, const store_tally *sample, uint64_t time_ns, const lapse_stack *stack)
{
    self->stats.weight += sample->weight;
    count_losses(self, stack, sample->units);
    const store_stamp stamp = {time_ns, sample->weight, sample->count, store_place(self, *sample, stack)};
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
    table *const tables[] = {&self->nodes,  &self->branches, &self->tallies,    &self->leaves,
                             &self->stamps, &self->folded,   &self->frames_seen};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        table_clear(tables[i]);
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
