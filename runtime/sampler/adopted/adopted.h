/* The record of an adopted thread: one whose host promises nothing, so that the sampler never signals it.
 * Its own clocks do (pulse.h), and the handler queues stacks for whoever next holds LOCK_SAMPLER.
 * A thread that has safe points reads its own queue there, and so needs no sampler thread in CPU mode. */
#ifndef LAPSE_SAMPLER_ADOPTED_H
#define LAPSE_SAMPLER_ADOPTED_H

#include "runtime/sampler/adopted/pulse.h"
#include "runtime/sampler/threads/capture.h"

#include <stdatomic.h>

typedef enum {
    QUEUED_USER_STACK,  /* from perf's clock: it stands for `count` periods */
    QUEUED_TICK_STACK,  /* from the timer: it stands for the time that nothing else does */
    QUEUED_HOST_FRAMES, /* `count` of them, for the stacks since the last such record */
} queued_kind;

/* A stack's record is followed by its entries and perhaps a copy of the rest; the other kind by its frames.
 * That kind has a `cpu_ns` only if the latest stack must stand for the time up to then. */
typedef struct {
    uint32_t size, kind;
    uint64_t count, cpu_ns;
    mailbox box;
} queued_record;

enum { QUEUE_BYTES = 16 << 20, QUEUE_BUSY = 1 };

/* `queue_end` is where the next record goes. The thread sets QUEUE_BUSY in it while it writes, which also
 * keeps its own handler out, and publishes a record by storing the new end. The reader, having read all,
 * swaps the end back to zero, so that the same few pages serve again and again. */
typedef struct adopted_thread {
    /* Fixed when the thread is adopted. */
    uint32_t id;
    address_range stack;
    char *queue;
    lapse_safe_point_request *request;
    void *request_data;

    _Atomic size_t queue_end;
    _Atomic lapse_clock clock; /* zero while the thread is not being sampled */
    /* Not in wall-clock mode, where each look would find it waiting for the lock. */
    atomic_bool reads_own_queue;
    atomic_bool requests_in_waits, awaits_frames;

    /* The thread's own. */
    /* When the queue was last found emptied, and where the latest stack went. */
    uint64_t filling_since_cpu_ns;
    size_t latest_start;
    volatile bool is_in_handler, is_thinning, needs_reading;
    uint64_t missed_pulses, rest_until_cpu_ns, kernel_ns;

    /* Under LOCK_SAMPLER. */
    struct adopted_thread *next, **link;
    pulse pulse;
    struct ledger *ledger;
} adopted_thread;

/* Null in a thread that is not adopted. */
extern SYSTEM_THREAD_LOCAL adopted_thread *adopted_self;

/* What lapse_request_origin gives. */
extern SYSTEM_THREAD_LOCAL lapse_origin adopted_origin;

/* Asks a host that has a request for its frames. */
void adopted_request(adopted_thread *thread, const cpu_registers *registers, bool is_waiting);

/* The thread itself calls these two, the first from the handler. */
void adopted_queue_stack(adopted_thread *thread, bool from_perf, const void *signal_context);
void adopted_queue_frames(adopted_thread *thread, const lapse_host_frame *frames, size_t count);

#endif
