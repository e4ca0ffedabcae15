/* Finds which of many ranges of addresses holds an address. They may overlap. */
#ifndef LAPSE_DEBUGINFO_SHIM_SPANS_H
#define LAPSE_DEBUGINFO_SHIM_SPANS_H

#include "runtime/support/arena.h"

#include <stdint.h>

typedef struct {
    uint64_t low, high, value;
    uint64_t reach; /* the highest `high` up to this span, once they are sorted */
} span;

typedef ARRAY_OF(span) spans;

void spans_sort(arena *memory, spans *all);
/* Of the sorted spans that hold the address, the one that starts last. Among those that start together, the
 * one that was added first. Null if there is none. */
const span *spans_find(const spans *all, uint64_t address);

#endif
