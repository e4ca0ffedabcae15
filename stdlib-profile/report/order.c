/* Sorts samples by a number, in time that is linear in their count. */
#include "stdlib-profile/report/report.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct {
    uint64_t key;
    uint32_t index;
} __attribute__((packed)) keyed;

static void sort_by_digit(const keyed *from, keyed *to, size_t count, unsigned shift)
{
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

/* Returns the bits in which the keys differ, or zero if they are in order already. */
static uint64_t unsorted_bits(const report *self, index_span samples, sample_key *key_of)
{
    uint64_t bits = 0, previous = key_of(order_sample_at(self, samples, 0));
    bool ascends = true;
    for (size_t i = 1; i < samples.count; i++) {
        uint64_t key = key_of(order_sample_at(self, samples, i));
        bits |= key ^ previous;
        ascends &= key >= previous;
        previous = key;
    }
    return ascends ? 0 : bits;
}

index_span order_by(report *self, index_span samples, sample_key *key_of)
{
    uint64_t bits = samples.count ? unsorted_bits(self, samples, key_of) : 0;
    if (!bits)
        return samples;
    keyed *both = arena_resize(&self->memory, NULL, samples.count, 2 * sizeof *both);
    keyed *sorted = both, *spare = both + samples.count;
    for (size_t i = 0; i < samples.count; i++)
        sorted[i] = (keyed){key_of(order_sample_at(self, samples, i)), samples.items[i]};
    while (bits) {
        unsigned shift = (unsigned)__builtin_ctzll(bits);
        bits &= ~((uint64_t)(DIGITS - 1) << shift);
        keyed *unsorted = sorted;
        sort_by_digit(unsorted, spare, samples.count, shift);
        sorted = spare;
        spare = unsorted;
    }
    uint32_t *indexes = arena_resize(&self->memory, NULL, samples.count, sizeof *indexes);
    for (size_t i = 0; i < samples.count; i++)
        indexes[i] = sorted[i].index;
    arena_release(both);
    return (index_span){indexes, samples.count};
}

uint64_t order_thread(const lapse_sample *sample)
{
    return sample->thread;
}

uint64_t order_task(const lapse_sample *sample)
{
    return sample->task;
}

uint64_t order_process(const lapse_sample *sample)
{
    return sample->process;
}

uint64_t order_time(const lapse_sample *sample)
{
    return sample->time_ns;
}

uint64_t order_stack(const lapse_sample *sample)
{
    return sample->stack;
}
