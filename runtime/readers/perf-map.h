/* The names that a JIT writes to /tmp/perf-PID.map, as it goes or as it ends. */
#ifndef LAPSE_READERS_PERF_MAP_H
#define LAPSE_READERS_PERF_MAP_H

#include "runtime/readers/named-code.h"

#include <stdio.h>
#include <sys/types.h>

/* The process may have its own /tmp, and its own id for itself. */
typedef struct {
    int directory; /* its /tmp, or -1 */
    pid_t inner_id;
    uid_t user;
    time_t since; /* when it started */
    FILE *file;
} perf_map;

/* Adds the lines that are new since the last call. */
void perf_map_read(perf_map *self, named_code *into);
void perf_map_close(perf_map *self);

#endif
