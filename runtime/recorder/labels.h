/* Frames that have only a name: those of generated code, and those that stand in for a stack. One thread at
 * a time may call these. */
#ifndef LAPSE_RECORDER_LABELS_H
#define LAPSE_RECORDER_LABELS_H

#include "runtime/sampler/lapse.h"

#include <stdio.h>
#include <sys/types.h>

lapse_entry label_entry(const char *name);

/* The names that a JIT writes to /tmp/perf-PID.map. A zeroed one is ready. */
typedef struct {
    FILE *file;
    void *tree;
    uint64_t read_round;
} perf_map;

/* The file is read on once in each `round`, and only if it was written after `since`. `process` may be zero.
 */
lapse_entry perf_map_entry(perf_map *self, pid_t process, uintptr_t address, uint64_t round, time_t since);
void perf_map_free(perf_map *self);

#endif
