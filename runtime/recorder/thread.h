/* A thread of a recorded process. Its records and the waits in which it is found become events for the
 * weigher. */
#ifndef LAPSE_RECORDER_THREAD_H
#define LAPSE_RECORDER_THREAD_H

#include "runtime/process/threads.h"
#include "runtime/recorder/space.h"
#include "runtime/weigh/weigh.h"

/* What the threads of a recording share. The caller of each function here holds LOCK_SAMPLER. */
typedef struct {
    weigh_run run;
    uint64_t round; /* the number of times that records have been collected */
} recording;

typedef struct {
    relay_thread facts; /* as of the latest record */
    recording *shared;
    space *space;
    weigher weigher;
    uint64_t time_ns, cpu_ns;
    bool got_record;
    kept_stack latest, latest_large;

    thread_times times; /* at the last look */
    uint64_t looked_ns;
    bool is_blocked, was_seen_twice;
    lapse_state cause;
    kept_stack blocked;
} recorder_thread;

/* `counted_cpu_ns` is the part of the thread's CPU time that an earlier program has accounted for. */
void recorder_thread_open(recorder_thread *self, recording *shared, space *home, const relay_record *first,
                          uint64_t counted_cpu_ns);
/* For every record from the thread. */
void recorder_thread_take(recorder_thread *self, const relay_record *record);
/* Once in each round. */
void recorder_thread_look(recorder_thread *self);
/* Stores the rest of the thread's time, as if it lived until `end_ns`. */
void recorder_thread_close(recorder_thread *self, uint64_t end_ns);

/* Stores CPU time that belongs to no thread that was recorded. */
void recording_add_unrecorded(recording *self, uint64_t cpu_ns);

#endif
