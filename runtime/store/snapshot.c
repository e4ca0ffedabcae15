/* Copies of a store, in the form that lapse.h gives. */
#include "runtime/process/code.h"
#include "runtime/store/names.h"
#include "runtime/store/store.h"
#include "runtime/support/lock.h"

#include <stdlib.h>

typedef struct {
    lapse_snapshot own; /* in the library's layout, though its samples have the caller's size */
    lapse_entry *entries;
    table held_code;   /* of uint64_t */
    uint64_t public[]; /* what the caller gets: a copy of `own` in the caller's layout */
} snapshot;

static const nested_sizes OWN_SIZES = {sizeof(lapse_snapshot), sizeof(lapse_stats)};

/* The last stack is an empty one, for the weight that found no place in the store. */
static void copy_stacks(const store *from, lapse_stack *stacks, lapse_entry *next)
{
    const uint64_t *leaves = from->leaves.items;
    for (uint32_t i = 0; i < from->leaves.count; i++) {
        stacks[i] = store_stack_at(from, (uint32_t)leaves[i], next);
        next += stacks[i].length;
    }
    stacks[from->leaves.count] = (lapse_stack){next, 0, LAPSE_END_NO_RULE};
}

static lapse_sample sample_of(const store *from, const store_stamp *stamp)
{
    const store_tally *tally = (const store_tally *)from->tallies.items + stamp->tally;
    const uint64_t leaf = tally->node;
    return (lapse_sample){.stack = table_find(&from->leaves, &leaf),
                          .thread = tally->thread,
                          .task = tally->task,
                          .holder = tally->holder,
                          .time_ns = stamp->time_ns,
                          .weight = stamp->weight,
                          .count = stamp->count,
                          .type = tally->type,
                          .mode = tally->mode,
                          .state = tally->state,
                          .activity = (uint8_t)tally->activity,
                          .process = tally->process};
}

static size_t placed_sample_count(const store *from)
{
    return from->stamps_given_up ? from->tallies.count : from->stamps.count;
}

static void copy_samples(const store *from, char *samples, size_t sample_size)
{
    const store_tally *tallies = from->tallies.items;
    const store_stamp *stamps = from->stamps.items;
    size_t count = placed_sample_count(from);
    for (uint32_t i = 0; i < count; i++) {
        const store_stamp stamp =
            from->stamps_given_up ? (store_stamp){0, tallies[i].weight, tallies[i].count, i} : stamps[i];
        const lapse_sample sample = sample_of(from, &stamp);
        sized_copy(samples + i * sample_size, sample_size, &sample, sizeof sample);
    }
    const lapse_sample unplaced = {.stack = from->leaves.count, .weight = from->unplaced_weight};
    sized_copy(samples + count * sample_size, sample_size, &unplaced, sizeof unplaced);
}

static bool hold_code(const store *from, table *held)
{
    const store_node *nodes = from->nodes.items;
    for (uint32_t i = 0; i < from->nodes.count; i++) {
        const uint64_t code = nodes[i].owner;
        if (!entry_kind_has_code(nodes[i].kind) || table_find(held, &code) != TABLE_NONE)
            continue;
        if (table_append(held, &code) == TABLE_NONE)
            return false;
        lock_take(LOCK_CODE);
        code_retain(nodes[i].owner);
        lock_drop(LOCK_CODE);
    }
    return true;
}

lapse_snapshot *snapshot_sized(const store *from, uint64_t interval_ns, nested_sizes sizes,
                               size_t sample_size)
{
    snapshot *self = calloc(1, sizeof *self + sizes.whole);
    if (!self)
        return NULL;
    lapse_snapshot *copy = &self->own, *public = (lapse_snapshot *)self->public;
    lapse_stack *stacks = calloc((size_t)from->leaves.count + 1, sizeof *stacks);
    void *samples = calloc(placed_sample_count(from) + 1, sample_size);
    self->entries = calloc(from->leaf_entries + 1, sizeof *self->entries);
    self->held_code = (table)TABLE_OF(uint64_t, sizeof(uint64_t));
    copy->stacks = stacks;
    copy->samples = samples;
    copy->threads = names_copy(NAMES_OF_THREADS, &copy->thread_count);
    copy->tasks = names_copy(NAMES_OF_TASKS, &copy->task_count);
    copy->processes = names_copy(NAMES_OF_PROCESSES, &copy->process_count);
    if (!stacks || !samples || !self->entries || !copy->threads || !copy->tasks || !copy->processes ||
        !hold_code(from, &self->held_code)) {
        lapse_snapshot_free(public);
        return NULL;
    }
    copy_stacks(from, stacks, self->entries);
    copy_samples(from, samples, sample_size);
    copy->stack_count = from->leaves.count + (size_t)(from->unplaced_weight != 0);
    copy->sample_count = placed_sample_count(from) + (from->unplaced_weight != 0);
    copy->interval_ns = interval_ns;
    store_stats(from, &copy->stats);
    sized_copy_nested(public, sizes, copy, OWN_SIZES);
    return public;
}

lapse_snapshot *snapshot_of(const store *from, uint64_t interval_ns)
{
    return snapshot_sized(from, interval_ns, OWN_SIZES, sizeof(lapse_sample));
}

void lapse_snapshot_free(lapse_snapshot *public)
{
    if (!public)
        return;
    snapshot *self = (snapshot *)((char *)public - offsetof(snapshot, public));
    const lapse_snapshot *copy = &self->own;
    for (uint32_t i = 0; i < self->held_code.count; i++)
        code_release((lapse_code)((const uint64_t *)self->held_code.items)[i]);
    table_clear(&self->held_code);
    free(self->entries);
    free((void *)copy->stacks);
    free((void *)copy->samples);
    free((void *)copy->threads);
    free((void *)copy->tasks);
    free((void *)copy->processes);
    free(self);
}
