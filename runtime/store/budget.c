/* What a full store gives up, in this order:
 *
 *   1. Its time stamps.
 *   2. The repeated frames of long stacks (store.c folds them).
 *   3. Rare stacks. Several that have much the same innermost frames are merged into one of them, which is
 *      drawn at random in proportion to its weight. What stays is a fair sample of whole stacks, so no share
 *      is biased. Samples are merged only within one thread, task and state, and a process, thread or task
 * loses its identity only if all its samples together are as rare as such a stack. */
#include "runtime/store/store.h"
#include "runtime/support/hash.h"

#include <stdlib.h>

/* A snapshot spells each stack out, so their total length is held to the budget as well. */
enum { ENTRIES_PER_WORD = 2 };

/* Whom a sample came from. Each level is a part of the one before. */
enum { LEVEL_PROCESS = 1, LEVEL_THREAD, LEVEL_TASK, LEVEL_HOLDER };

/* A tally, with all that qsort needs to compare it. */
typedef struct {
    store_tally *tally;
    const store *home;
    uint32_t end; /* of its stack */
} sorted_tally;

static bool exceeds(const store *self, size_t words)
{
    return store_bytes(self) / sizeof(uint64_t) > words || self->leaf_entries / ENTRIES_PER_WORD > words;
}

/* ---- Orders ---- */

static int compare_words(const uint64_t *a, const uint64_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static int compare_origins(const store_tally *a, const store_tally *b, size_t level)
{
    return compare_words((const uint64_t[]){a->process, a->thread, a->task, a->holder},
                         (const uint64_t[]){b->process, b->thread, b->task, b->holder}, level);
}

static int by_origin(const void *a, const void *b)
{
    return compare_origins(((const sorted_tally *)a)->tally, ((const sorted_tally *)b)->tally, LEVEL_HOLDER);
}

/* Samples are in one group if they differ only in their frames. */
static int by_group(const sorted_tally *a, const sorted_tally *b)
{
    const store_tally *x = a->tally, *y = b->tally;
    const uint64_t left[] = {x->mode, x->state, x->activity, (uintptr_t)x->type, a->end},
                   right[] = {y->mode, y->state, y->activity, (uintptr_t)y->type, b->end};
    const int order = by_origin(a, b);
    return order ? order : compare_words(left, right, sizeof left / sizeof *left);
}

/* Innermost frame first, so that the stacks that end in one function are neighbours. */
static int by_group_and_frames(const void *left, const void *right)
{
    const sorted_tally *a = left, *b = right;
    int order = by_group(a, b);
    for (uint32_t x = a->tally->node, y = b->tally->node; !order && x != y;) {
        if (x < NODE_FIRST || y < NODE_FIRST)
            return x < y ? -1 : 1;
        const store_node *p = store_node_at(a->home, x), *q = store_node_at(a->home, y);
        order = compare_words((const uint64_t[]){p->kind, p->owner, p->value},
                              (const uint64_t[]){q->kind, q->owner, q->value}, 3);
        x = p->parent;
        y = q->parent;
    }
    return order;
}

/* ---- Rare processes, threads and tasks ---- */

static void forget_origin(store *self, store_tally *tally, size_t level)
{
    const store_tally before = *tally;
    tally->holder = 0;
    tally->task = level <= LEVEL_TASK ? 0 : tally->task;
    tally->thread = level <= LEVEL_THREAD ? 0 : tally->thread;
    tally->process = level <= LEVEL_PROCESS ? 0 : tally->process;
    if (compare_origins(tally, &before, LEVEL_HOLDER) != 0)
        store_count_as_merged(self, tally);
}

static void forget_rare_origins(store *self, sorted_tally *sorted)
{
    const sorted_tally *const last = sorted + self->tallies.count;
    qsort(sorted, self->tallies.count, sizeof *sorted, by_origin);
    for (size_t level = LEVEL_HOLDER; level >= LEVEL_PROCESS; level--) {
        for (const sorted_tally *first = sorted, *next = sorted; first < last; first = next) {
            uint64_t weight = 0;
            while (next < last && compare_origins(first->tally, next->tally, level) == 0)
                weight += next++->tally->weight;
            for (; weight < self->rare_weight && first < next; first++)
                forget_origin(self, first->tally, level);
        }
    }
}

/* ---- Rare stacks ---- */

/* Copies a store into a smaller one. */
typedef struct {
    const store *from;
    store into;
    lapse_entry *entries; /* room for the longest stack, or null to keep no frames */
    store_tally merged;   /* the rare stacks since the last were copied, with the node of the one drawn */
    bool has_merged;
} copier;

static void add_weights(store_tally *sum, const store_tally *part)
{
    sum->weight += part->weight;
    sum->count += part->count;
    sum->units += part->units;
}

static void copy_tally(copier *self, store_tally tally)
{
    lapse_stack stack = store_stack_at(self->from, tally.node, self->entries);
    if (!self->entries && stack.length) {
        stack.length = 0;
        store_count_as_merged(&self->into, &tally);
    }
    store_place(&self->into, tally, &stack);
}

static void copy_merged(copier *self)
{
    if (self->has_merged)
        copy_tally(self, self->merged);
    self->has_merged = false;
}

static void merge(copier *self, const store_tally *rare)
{
    store_tally *merged = &self->merged;
    if (self->has_merged) {
        add_weights(merged, rare);
        store_count_as_merged(&self->into, merged);
        const uint64_t random = hash_add(self->from->stats.weight, rare->node);
        if (hash_below(random, merged->weight) < rare->weight)
            merged->node = rare->node;
    } else {
        *merged = *rare;
    }
    self->has_merged = true;
    if (merged->weight >= self->from->rare_weight)
        copy_merged(self);
}

/* Gives up early, and returns false, once the copy needs more than `words`. */
static bool copy_tallies(copier *self, const sorted_tally *sorted, size_t words)
{
    const sorted_tally *const last = sorted + self->from->tallies.count;
    for (const sorted_tally *next = sorted; next < last && !exceeds(&self->into, words);) {
        const sorted_tally *first = next++;
        store_tally sum = *first->tally;
        /* Tallies that have lost their origins may have become equal. */
        while (next < last && next->tally->node == sum.node && by_group(first, next) == 0)
            add_weights(&sum, next++->tally);
        if (sum.weight < self->from->rare_weight)
            merge(self, &sum);
        else
            copy_tally(self, sum);
        if (next == last || by_group(first, next) != 0)
            copy_merged(self);
    }
    return !exceeds(&self->into, words);
}

/* Replaces the store by a copy without its rare stacks, if that needs at most `words`. */
static bool try_to_shrink(store *self, sorted_tally *sorted, lapse_entry *entries, size_t words)
{
    forget_rare_origins(self, sorted);
    qsort(sorted, self->tallies.count, sizeof *sorted, by_group_and_frames);
    copier copy = {.from = self, .into = STORE_EMPTY, .entries = entries};
    copy.into.stats = self->stats;
    copy.into.unplaced_weight = self->unplaced_weight;
    copy.into.budget_words = self->budget_words;
    copy.into.rare_weight = self->rare_weight;
    copy.into.stamps_given_up = copy.into.folds_recursion = true;
    /* Growing step by step would leave as much memory again behind in the heap. */
    table_reserve_like(&copy.into.nodes, &self->nodes);
    const bool fits = copy_tallies(&copy, sorted, words);
    store_clear(fits ? self : &copy.into);
    if (fits)
        *self = copy.into;
    return fits;
}

/* A third of the budget is freed, so that the cost of this is spread over the samples that fill it again. */
static void shrink(store *self, sorted_tally *sorted)
{
    uint32_t longest = 0;
    uint64_t least_weight = self->stats.weight;
    for (uint32_t i = 0; i < self->tallies.count; i++) {
        store_tally *tally = (store_tally *)self->tallies.items + i;
        const lapse_stack stack = store_stack_at(self, tally->node, NULL);
        sorted[i] = (sorted_tally){tally, self, stack.end};
        longest = stack.length > longest ? stack.length : longest;
        least_weight = tally->weight < least_weight ? tally->weight : least_weight;
    }
    lapse_entry *entries = calloc((size_t)longest + 1, sizeof *entries);
    while (entries && !try_to_shrink(self, sorted, entries, self->budget_words / 3 * 2)) {
        if (self->rare_weight > self->stats.weight) {
            try_to_shrink(self, sorted, NULL, SIZE_MAX);
            break;
        }
        self->rare_weight += self->rare_weight / 2 + least_weight + 1;
    }
    free(entries);
}

void budget_enforce(store *self)
{
    if (!exceeds(self, self->budget_words))
        return;
    store_give_up_stamps(self);
    sorted_tally *sorted =
        exceeds(self, self->budget_words) ? calloc((size_t)self->tallies.count + 1, sizeof *sorted) : NULL;
    if (sorted)
        shrink(self, sorted);
    free(sorted);
}
