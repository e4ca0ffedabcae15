/* A recorded process, as the records that it sends describe it. One thread at a time may call these. */
#ifndef LAPSE_RECORDER_SPACE_H
#define LAPSE_RECORDER_SPACE_H

#include "runtime/process/other-process.h"
#include "runtime/recorder/labels.h"
#include "runtime/recorder/relay.h"
#include "runtime/unwind/copied-stack.h"

typedef struct {
    other_process process;
    perf_map generated;
    uint64_t listing, listing_ns; /* its latest listing of images (relay.h), and when that began */
} space;

/* `process` is zero if the recorder cannot see its id. It started no earlier than `since`. */
space space_new(pid_t process, time_t since);
void space_free(space *self);
void space_add_image(space *self, const relay_image *image);
/* As copied_stack_walk, but code outside every file is named by perf_map_entry, which takes `round`. */
void space_walk(space *self, const copied_stack *copy, uint64_t round, kept_stack *into);

#endif
