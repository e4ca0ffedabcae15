/* Frames that have only a name: those of generated code, and those that stand in for a stack. One thread at
 * a time may call these. */
#ifndef LAPSE_RECORDER_LABELS_H
#define LAPSE_RECORDER_LABELS_H

#include "runtime/api/lapse.h"
#include "runtime/support/table.h"

#include <stdio.h>
#include <sys/types.h>

#define LABEL_EXITING "(exiting)"
#define LABEL_REFUSED "(tracing refused)"

lapse_entry label_entry(const char *name);

/* The names that a JIT writes to /tmp/perf-PID.map, as it goes or as it ends. */
typedef struct {
    pid_t process;
    /* Found at the first sample of generated code. The process may have its own /tmp and its own id. */
    bool is_located;
    int directory;
    pid_t inner_id;
    uid_t user;
    time_t since;
    FILE *file;
    void *tree;
    uint64_t read_round;
    table unnamed;
} perf_map;

perf_map perf_map_new(pid_t process);
/* The frame for an address. The file's new lines are read at the first call with each new `round`. */
lapse_entry perf_map_entry(perf_map *self, uintptr_t address, uint64_t round);
/* Reads the file a last time, and names the entries that had no name when they were sampled. A second call
 * does nothing. */
void perf_map_close(perf_map *self);

#endif
