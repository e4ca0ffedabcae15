/* Memory for machine code and its constants. It is one range, since the sections of an object must lie
 * within 2 GB of each other. No page is writable and executable at once, so objects share none.
 * The caller holds the JIT's lock, except for arena_contains. */
#ifndef LAPSE_JIT_ARENA_H
#define LAPSE_JIT_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The pages of one object. Null is none yet. */
typedef struct Pages Pages;

/* Adds to the pages if they have no room. The memory is writable until arena_seal. Null on failure. */
void *arena_allocate(Pages **pages, size_t size, size_t alignment);
/* Makes them executable, and no longer writable. False if the system refuses. */
bool arena_seal(const Pages *pages);
void arena_free(Pages *pages);
bool arena_contains(uintptr_t address);

#endif
