#include "stdlib-profile/report/holders.h"

#include "stdlib-profile/report/charges.h"

#include <stdlib.h>

typedef struct {
    report *owner;
    interner seen;
    lock_holders found;
} holder_search;

/* A sample stands for the time before its stamp. `owner` is its thread or its task. */
typedef struct owner_span {
    uint64_t owner, start_ns, end_ns;
    const lapse_sample *sample;
} owner_span;

static bool has_span(const lapse_sample *sample)
{
    return sample->mode == LAPSE_MODE_WALL && sample->time_ns >= sample->weight;
}

/* A thread that both ran and waited for a CPU since the last tick has two samples with one stamp. */
static void lay_end_to_end(owner_span *spans, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        owner_span *span = &spans[i];
        if (i + 1 < count && span[1].owner == span->owner && span[1].sample->time_ns == span->end_ns)
            span->end_ns = span[1].start_ns;
        span->start_ns = span->end_ns > span->sample->weight ? span->end_ns - span->sample->weight : 0;
    }
}

static void build_timeline(report *self, timeline *spans, sample_key *owner_of)
{
    const lapse_profile *profile = self->profile;
    ARRAY_OF(uint32_t) stamped = {0};
    for (uint32_t i = 0; i < profile->samples.count; i++)
        if (has_span(&profile->samples.items[i]))
            ARRAY_APPEND(&self->memory, stamped, i);
    index_span by_time = order_by(self, (index_span){stamped.items, stamped.count}, order_time);
    index_span samples = order_by(self, by_time, owner_of);
    for (size_t i = 0; i < samples.count; i++) {
        const lapse_sample *sample = order_sample_at(self, samples, i);
        ARRAY_APPEND(&self->memory, *spans, (owner_span){owner_of(sample), 0, sample->time_ns, sample});
    }
    lay_end_to_end(spans->items, spans->count);
}

/* The position of the owner's first span that ends after a time. */
static size_t first_after(const timeline *spans, uint64_t owner, uint64_t time_ns)
{
    size_t low = 0, high = spans->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const owner_span *span = &spans->items[middle];
        if (span->owner < owner || (span->owner == owner && span->end_ns <= time_ns))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_overlap(holder_search *search, const lapse_sample *wait, const lapse_sample *held,
                        uint64_t weight)
{
    arena *memory = &search->owner->memory;
    report *self = search->owner;
    const uint32_t cause = labels_cause_of(self, held);
    uint32_t identity[] = {charges_for(self, wait->stack, labels_cause_of(self, wait)).function,
                           charges_for(self, held->stack, cause).line, cause};
    uint32_t index = interner_add(memory, &search->seen, identity, sizeof identity);
    if (index == search->found.count)
        ARRAY_APPEND(memory, search->found,
                     (lock_holder){identity[0], identity[1], identity[2], held->stack, 0});
    search->found.items[index].weight += weight;
}

static void follow_wait(holder_search *search, const timeline *spans, const lapse_sample *wait)
{
    uint64_t start = wait->time_ns - wait->weight, end = wait->time_ns;
    for (size_t i = first_after(spans, wait->holder, start); i < spans->count && start < end; i++) {
        const owner_span *held = &spans->items[i];
        uint64_t from = held->start_ns, to = held->end_ns < end ? held->end_ns : end;
        if (held->owner != wait->holder || from >= end)
            return;
        from = from > start ? from : start;
        if (to > from) {
            add_overlap(search, wait, held->sample, to - from);
            start = to;
        }
    }
}

static int by_weight(const void *left, const void *right)
{
    const lock_holder *a = left, *b = right;
    return a->weight != b->weight ? (a->weight > b->weight ? -1 : 1)
                                  : (a->line > b->line) - (a->line < b->line);
}

lock_holders holders_find(report *self)
{
    holder_search search = {.owner = self};
    for (size_t i = 0; i < self->samples.count && self->has_wall; i++) {
        const lapse_sample *sample = &self->profile->samples.items[self->samples.items[i]];
        if (labels_cause_of(self, sample) != labels_cause_of_state(LAPSE_STATE_LOCK) || !sample->holder ||
            !has_span(sample))
            continue;
        timeline *spans = sample->task ? &self->task_timeline : &self->thread_timeline;
        if (!spans->items)
            build_timeline(self, spans, sample->task ? order_task : order_thread);
        follow_wait(&search, spans, sample);
    }
    if (search.found.count > 0)
        qsort(search.found.items, search.found.count, sizeof(lock_holder), by_weight);
    return search.found;
}
