/* The names of threads, tasks and processes. */
#ifndef LAPSE_SAMPLER_NAMES_H
#define LAPSE_SAMPLER_NAMES_H

#include "runtime/api/lapse.h"
#include "runtime/store/store.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { NAMES_OF_THREADS, NAMES_OF_TASKS, NAMES_OF_PROCESSES, NAMES_KIND_COUNT } names_kind;

/* Threads are numbered from 1. */
uint32_t names_new_thread_id(void);

/* A null name takes the name away. */
lapse_status names_set(names_kind kind, uint64_t id, const char *name);
/* Whether a thread that runs this task passes a selection. */
bool names_match(const char *selection, uint64_t thread, uint64_t task);
/* Changes whenever a name does. */
uint64_t names_version(void);
/* All that have a name, with their text, in one block for the caller to free. Null if memory ran out. */
lapse_name *names_copy(names_kind kind, size_t *count);

/* From now on only samples need this name. Returns whether it is time for a sweep. */
bool names_end(names_kind kind, uint64_t id);
/* Forgets the ended names to which no sample refers. The caller holds the stores' locks. */
void names_sweep(const store *const stores[], size_t count);

#endif
