/* Text that lasts as long as the process, and the names of threads and tasks. */
#ifndef LAPSE_SAMPLER_NAMES_H
#define LAPSE_SAMPLER_NAMES_H

#include "runtime/sampler/lapse.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { NAMES_OF_THREADS, NAMES_OF_TASKS } names_kind;

/* Equal text gives the same pointer. Null if memory ran out. */
const char *names_intern(const char *text);

/* A null name takes the name away. */
lapse_status names_set(names_kind kind, uint64_t id, const char *name);
const char *names_get(names_kind kind, uint64_t id);
/* Changes whenever a name does. */
uint64_t names_version(void);
/* All that have a name, in an array for the caller to free. Null if memory ran out. */
lapse_name *names_copy(names_kind kind, size_t *count);

#endif
