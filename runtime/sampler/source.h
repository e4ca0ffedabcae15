/* A source of samples is one way to get the stacks of a thread of this process. sampler.c keeps the list of
 * threads and the schedule, and calls each thread's source. Each subdirectory holds one. */
#ifndef LAPSE_SAMPLER_SOURCE_H
#define LAPSE_SAMPLER_SOURCE_H

#include "runtime/sampler/queue.h"
#include "runtime/sampler/schedule.h"
#include "runtime/sampler/signals.h"
#include "runtime/weigh/weigh.h"

/* The moment at which a source is called, and the settings in force. */
typedef struct {
    uint64_t now_ns;
    uint64_t count;         /* the schedule's ticks so far, including any at which the sampler was late */
    uint64_t skipped_until; /* the ticks before this one passed while no thread needed a visit */
    const schedule *plan;
    uint64_t origin_ns;    /* when the schedule's time was zero */
    bool is_crowded;       /* no core is spare for the sampler thread */
    uint64_t last_cost_ns; /* what the previous tick took from a thread on the sampler's core */
    const char *selection;
    weigh_run *run; /* the mode, the interval and the store */
} moment;

/* The schedule's ticks up to an earlier time in the same region. */
static inline uint64_t moment_ticks_until(const moment *now, uint64_t time_ns)
{
    return time_ns > now->origin_ns ? schedule_ticks_until(now->plan, time_ns - now->origin_ns) : 0;
}

/* A thread spends at most one part in this many of its time on being sampled. */
enum { PAUSE_PARTS = 8 };

/* What every sampled thread has. A source's own record of a thread contains one. */
typedef struct sampled_thread {
    /* The source sets these two before it adds the thread. */
    const struct sample_source *source;
    bool needs_sampler_thread; /* even in CPU mode */

    uint32_t id;
    os_thread *os;
    address_range own_stack; /* empty if it is not known */
    address_range stack;     /* the one in use, which may be a coroutine's. Only the thread changes it */
    sample_queue queue;
    /* When it began to wait for LOCK_SAMPLER to be taken off the list, or zero. */
    _Atomic uint64_t leaving_ns;

    /* Under LOCK_SAMPLER. */
    weigher weigher;
    uint32_t position;
    /* A visit sets the first to have `after_visit` called, which clears it as its last use of the thread. */
    atomic_bool needs_after_visit;
    struct sampled_thread *next_after_visit;
} sampled_thread;

/* Whether a thread needs a visit at each of the next few ticks, in CPU mode. */
typedef enum {
    VISITS_NEEDED,
    VISITS_IDLE,   /* no: it has nothing to sample */
    VISITS_QUEUED, /* no: it queues its stacks unasked, and a visit now and then collects them */
} visit_need;

/* These are called with LOCK_SAMPLER held, unless a comment says otherwise. Those marked so may be null. */
typedef struct sample_source {
    /* In the signal handler, or while the thread is suspended. No lock may be taken. */
    void (*on_interrupt)(sampled_thread *thread, const interruption *event);
    /* What the thread says that it is doing. Only suspend.c asks, so a source for Linux alone needs none. */
    lapse_state (*state)(const sampled_thread *thread);

    /* Time counts from here. `is_new` says that the thread is itself joining a region that is open. */
    void (*begin)(sampled_thread *thread, const moment *now, bool is_new);
    /* Samples the thread for the ticks since its last visit. Only the sampler thread calls it. */
    void (*visit)(sampled_thread *thread, const moment *now);
    /* Follows a visit that asks for it, with no lock held. May be null. */
    void (*after_visit)(sampled_thread *thread);
    visit_need (*need)(const sampled_thread *thread, uint64_t until_ns);
    /* Whether the thread counts towards lapse_stats.hosted_ns at this tick. May be null. */
    bool (*is_in_hosted_code)(const sampled_thread *thread);

    /* Stores the stacks that are queued, after which no queued stack refers to any code. */
    void (*collect)(sampled_thread *thread, const moment *now);
    /* Follows `collect`, and stores the time so far in a wait or a call that goes on. */
    void (*flush)(sampled_thread *thread, const moment *now);

    /* Sampling ends in two steps. After the first, the sampler waits a little while `awaits_answer` holds.
     * Those two may both be null. `has_ended` says that the thread itself is ending, and not the region. */
    void (*prepare_end)(sampled_thread *thread, const moment *now);
    bool (*awaits_answer)(sampled_thread *thread, const moment *now);
    void (*end)(sampled_thread *thread, const moment *now, bool has_ended);

    /* The store has been emptied while sampling is off. No earlier stack may reach it. May be null. */
    void (*forget)(sampled_thread *thread);
    /* In the child of a fork, for the thread that forked. Sampling is off there, without any `end`. Only a
     * thread that added itself can be that one, so other sources leave it null. */
    void (*reset_in_child)(sampled_thread *thread);
    /* Frees the source's record, which is no longer on the list. Needs no lock. */
    void (*free)(sampled_thread *thread);
} sample_source;

/* The record of the calling thread, if it has added itself. */
extern SYSTEM_THREAD_LOCAL sampled_thread *thread_self;

/* ---- For the sources. The caller holds LOCK_SAMPLER ---- */

/* Finishes the walk in a record. */
void source_read_stack(queue_record *record, kept_stack *into);
/* Runs a walk that has not begun. */
void source_walk(stack_walk *walk, kept_stack *into);

/* Set by the sampler thread before it checks that no thread needs a visit, and sleeps through some ticks. */
extern atomic_bool sampler_skips_ticks;

/* For a thread that needs visits again. Needs no lock, and may be called from a signal handler. */
static inline void source_resume_visits(void)
{
    if (sampler_skips_ticks && atomic_exchange(&sampler_skips_ticks, false))
        sampler_thread_wake();
}

#endif
