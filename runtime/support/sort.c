#include "runtime/support/sort.h"

#include <stdbool.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static uint64_t key_of(const char *item)
{
    uint64_t key;
    memcpy(&key, item, sizeof key);
    return key;
}

/* One pass of a radix sort. */
static void sort_by_digit(const char *from, char *to, size_t bytes, size_t size, unsigned shift)
{
    size_t places[DIGITS] = {0};
    for (size_t at = 0; at < bytes; at += size)
        places[(key_of(from + at) >> shift) % DIGITS] += size;
    for (size_t digit = 0, before = 0; digit < DIGITS; digit++) {
        before += places[digit];
        places[digit] = before - places[digit];
    }
    for (size_t at = 0; at < bytes; at += size) {
        size_t *place = &places[(key_of(from + at) >> shift) % DIGITS];
        for (size_t word = 0; word < size; word += sizeof(uint64_t))
            memcpy(to + *place + word, from + at + word, sizeof(uint64_t));
        *place += size;
    }
}

void sort_by_key(void *items, void *spare, size_t count, size_t size)
{
    char *from = items, *to = spare;
    uint64_t differing_bits = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        const uint64_t previous = key_of(from + (i - 1) * size), key = key_of(from + i * size);
        differing_bits |= previous ^ key;
        is_sorted &= previous <= key;
    }
    for (unsigned shift = 0; !is_sorted && shift < 64 && differing_bits >> shift; shift += DIGIT_BITS) {
        sort_by_digit(from, to, count * size, size, shift);
        char *const result = to;
        to = from;
        from = result;
    }
    if (from != items)
        memcpy(items, from, count * size);
}

size_t sorted_count_up_to(const void *items, size_t count, size_t size, uint64_t key)
{
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (key_of((const char *)items + middle * size) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
