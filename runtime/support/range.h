/* A range of addresses. */
#ifndef LAPSE_SUPPORT_RANGE_H
#define LAPSE_SUPPORT_RANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t low, high; /* high is not included */
} address_range;

static inline bool range_holds(address_range range, uintptr_t address, size_t size)
{
    return address >= range.low && address < range.high && size <= range.high - address;
}

/* A comparison for bsearch and tsearch, of items that start with a range. Ranges that overlap are equal. */
static inline int range_compare(const void *left, const void *right)
{
    const address_range *a = left, *b = right;
    return (a->low >= b->high) - (b->low >= a->high);
}

#endif
