/* A stop is drawn to system calls. The kernel marks the thread at once, but its interrupt takes microseconds
 * to reach another CPU, and a thread that makes a call meanwhile stops at that call. In a loop with a call
 * every 15 microseconds, more than half of the stops land there.
 *
 * A timer's interrupt has no such bias. So while more than 3% of a thread's stops land in calls, the recorder
 * moves to that thread's CPU and sleeps there for a moment. Its waking then displaces the thread at a fair
 * point, where it stays until it stops. */
#include "runtime/recorder/recorded.h"
#include "runtime/sampler/signals-linux.h"
#include "runtime/support/clock.h"
#include "runtime/support/hash.h"

#include <sched.h>

/* A stop in a call adds the first to a thread's score, and any other stop takes one off. */
enum { CALL_SCORE = 32, SCORE_THAT_NEEDS_APPROACH = 8 * CALL_SCORE };
/* The thread must run for longer than the recorder just has, or the scheduler will not let the recorder in.
 */
enum { SHORTEST_NAP_NS = 40000, NAP_SPREAD_NS = 40000 };

void approach_note_stop(recorded_thread *thread, bool is_in_call)
{
    if (!is_in_call)
        thread->call_score -= thread->call_score > 0;
    else if (thread->call_score < SCORE_THAT_NEEDS_APPROACH + CALL_SCORE)
        thread->call_score += CALL_SCORE;
}

bool approach_thread(lapse_recorder *self, recorded_thread *thread)
{
    cpu_set_t allowed, one = {0};
    thread_status status;
    if (thread->call_score < SCORE_THAT_NEEDS_APPROACH ||
        !thread_parse_status(proc_read(thread, PROC_STAT), &status) || status.cpu == sched_getcpu() ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return false;
    CPU_SET(status.cpu, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        return false;
    system_sleep(SHORTEST_NAP_NS + hash_below(hash_add(1, system_now_ns()), NAP_SPREAD_NS));
    self->woke_ns = system_now_ns();
    sched_setaffinity(0, sizeof allowed, &allowed);
    return true;
}

void approach_leave(lapse_recorder *self)
{
    sampler_thread_leave_cpu(sched_getcpu());
    self->woke_ns = system_now_ns();
}
