/* What `lapse record` and the library that it preloads need of liblapse, on Linux only. This header is not
 * installed, and may change in any release. */
#ifndef LAPSE_RECORDER_H
#define LAPSE_RECORDER_H

#include "runtime/api/lapse.h"

/* Fills this process's time store from others, in which no thread is started and no stack is walked: each
 * sample is a copy of the stack, in shared memory. A process has at most one, for one thread at a time. */
typedef struct lapse_recorder lapse_recorder;

/* For CPU or wall-clock time, at the interval of the settings. Their selection of threads does not apply. */
LAPSE_API lapse_status lapse_recorder_open(lapse_mode mode, lapse_recorder **recorder);
/* The text for lapse_recorded_join. */
LAPSE_API const char *lapse_recorder_address(const lapse_recorder *recorder);
/* Stores what has come, and looks for waits. Returns the nanoseconds after which to call it again. */
LAPSE_API uint64_t lapse_recorder_collect(lapse_recorder *recorder);
/* Stores the rest and frees the recorder. `cpu_ns` is all that the processes used, or zero if that is not
 * known; what no sample stands for gets a frame of its own. LAPSE_ERROR_STATE says that none ever joined. */
LAPSE_API lapse_status lapse_recorder_close(lapse_recorder *recorder, uint64_t cpu_ns);

/* glibc keeps this signal for pthread_cancel, and lets no program handle, block or await it. Its handler runs
 * on the thread's alternate stack, if there is one. */
enum { LAPSE_RECORDED_SIGNAL = 32 };

/* Called by a process's first thread, which is sampled from then on. So are the children that it forks. */
LAPSE_API lapse_status lapse_recorded_join(const char *address);
/* Called by any other. `outermost` is null, or in the frame of the function that the thread started with. */
LAPSE_API lapse_status lapse_recorded_add_thread(const void *outermost);

typedef enum {
    LAPSE_RECORDED_LOADED, /* from a library's initialization; otherwise it is noticed at the next sample */
    LAPSE_RECORDED_UNLOADING, /* before dlclose */
    LAPSE_RECORDED_UNLOADED,  /* after it */
    LAPSE_RECORDED_CANCELLED, /* after pthread_cancel */
    LAPSE_RECORDED_BLOCKED,   /* after a raw system call that may have blocked the signal */
    LAPSE_RECORDED_EXECUTING, /* before an exec */
    LAPSE_RECORDED_NOT_EXECUTED,
    LAPSE_RECORDED_EXITING,
    LAPSE_RECORDED_THREAD_ENDING,
    LAPSE_RECORDED_JUMPING,    /* out of a handler that blocks the signal */
    LAPSE_RECORDED_OVERFLOWED, /* SIGIO came from the kernel. LAPSE_ERROR_STATE says that it was not perf's */
    LAPSE_RECORDED_CONFINING,  /* before a seccomp filter is set. The process is sampled no more */
} lapse_recorded_event;

/* Says what the calling thread does. It keeps errno, and may be called from a signal handler. */
LAPSE_API lapse_status lapse_recorded_note(lapse_recorded_event event);

#endif
