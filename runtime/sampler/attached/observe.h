/* Looks at an attached thread from outside, to tell whether it has a CPU and otherwise why not. The results
 * are events for the weigher. The caller holds LOCK_SAMPLER. */
#ifndef LAPSE_SAMPLER_OBSERVE_H
#define LAPSE_SAMPLER_OBSERVE_H

#include "runtime/sampler/source.h"

typedef struct {
    uint64_t word, cpu_ns, looked_ns; /* at the last look */
    bool has_run;                     /* between the last two looks */
    os_thread_status status;
    uint64_t idle_since_ns; /* from when neither the word nor the CPU clock has changed */
    uint64_t next_look_ns;  /* while the thread stays in the same wait or call */
} observer;

struct attached_thread;

void observe_from_now(struct attached_thread *thread, const moment *now);

/* For the last of `ticks` ticks, with the state word as just read. Only the sampler thread calls it. */
weigh_look observe(struct attached_thread *thread, uint64_t word, uint64_t ticks, const moment *now);
/* For ticks that are due when sampling of the thread ends. Any thread may call it. */
weigh_look observe_at_end(struct attached_thread *thread, uint64_t word, uint64_t ticks, const moment *now);
/* For wall-clock ticks judged by the state word alone. */
weigh_look observe_word(const struct attached_thread *thread, uint64_t word, uint64_t ticks,
                        const moment *now);
/* Of some ticks at which the sampler was late, as many as the thread's CPU clock shows it to have run for. */
weigh_look observe_missed_work(struct attached_thread *thread, uint64_t ticks, const moment *now);
/* For the ticks up to a stack from the thread's own timers. */
weigh_look observe_own_timer(struct attached_thread *thread, const queue_record *record, uint64_t ticks);
/* For the ticks of a wait or a call that no visit has counted, from the record that the thread queued at its
 * end. */
weigh_look observe_return(struct attached_thread *thread, const queue_record *record, uint64_t ticks,
                          const moment *now);

/* Whether the thread lacks nothing but a CPU. Only the sampler thread calls it. */
bool observe_is_runnable(struct attached_thread *thread);
/* Whether the thread has used more than this much CPU time since the last look at it, or its last stack. */
bool observe_has_run_for(const struct attached_thread *thread, uint64_t span_ns, const moment *now);

#endif
