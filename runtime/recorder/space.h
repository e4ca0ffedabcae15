/* The address space of a recorded process, and the walk of a stack that was copied from it. One thread at a
 * time may call these. */
#ifndef LAPSE_RECORDER_SPACE_H
#define LAPSE_RECORDER_SPACE_H

#include "runtime/recorder/labels.h"
#include "runtime/recorder/relay.h"
#include "runtime/support/table.h"
#include "runtime/unwind/kept-stack.h"

typedef struct {
    pid_t process; /* zero for one that the recorder cannot name */
    table images;  /* in order of address */
    perf_map generated;
} space;

typedef struct {
    cpu_registers registers;
    address_range stack, copied;
    const char *bytes;
} copied_stack;

/* It started no earlier than `since`. */
space space_new(pid_t process, time_t since);
void space_free(space *self);
void space_add_image(space *self, const relay_image *image);
/* As blocked_find_frame_pointer. `memory` is the process's `mem` file. */
void space_find_frame_pointer(space *self, int memory, cpu_registers *registers);
/* The entries refer to the recorder's own images of the files. `round` is as for perf_map_entry. */
void space_walk(space *self, const copied_stack *copy, uint64_t round, kept_stack *into);

#endif
