/* Memory for machine code and its data. It is one range, since the sections of an object must lie within
 * 2 GB of each other. The caller holds the JIT's lock, except for arena_contains. */
#ifndef LAPSE_JIT_ARENA_H
#define LAPSE_JIT_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ARENA_ALIGNMENT = 64 };

/* Null if there is no room. */
void *arena_allocate(size_t size);
void arena_free(void *memory, size_t size);
bool arena_contains(uintptr_t address);

#endif
