/* What /proc says about a thread of another process. Nothing here disturbs the thread. */
#ifndef LAPSE_RECORDER_WATCH_H
#define LAPSE_RECORDER_WATCH_H

#include "runtime/recorder/space.h"

typedef enum { WATCH_TIMES, WATCH_CALL, WATCH_STATE, WATCH_MEMORY, WATCH_FILE_COUNT } watch_file;

typedef struct {
    pid_t process, thread;
    int files[WATCH_FILE_COUNT]; /* each is opened when it is first read */
} watch;

/* These stay as they are for as long as the thread is blocked, and are exact then. */
typedef struct {
    uint64_t running_ns, ready_ns, turns;
} watch_times;

/* With a `process` of zero nothing can be read. */
watch watch_new(pid_t process, pid_t thread);
/* Where there are many threads, each keeps only the file of its times open. */
void watch_spare_descriptors(watch *self);
void watch_close(watch *self);

bool watch_read_times(watch *self, watch_times *times);
/* Returns the letter that ps(1) shows, or zero. */
char watch_read_state(watch *self, char name[RELAY_NAME_BYTES]);
/* False unless the thread is blocked. The caller gives `stack`. The bytes last until the next call. */
bool watch_copy_stack(watch *self, copied_stack *copy);

#endif
