/* Where a thread is: on a CPU, waiting for one, or blocked. Nothing here touches the thread. */
#include "runtime/recorder/recorded.h"

#include <sched.h>

/* ---- Its times ---- */

/* The kernel adds to a thread's CPU time whenever it leaves a CPU. So one that has arrived on a CPU, and has
 * no more CPU time, is still there. A wait for a CPU counts as active, so that the report does not call the
 * program idle. */
thread_progress place_read_times(lapse_recorder *self, recorded_thread *thread)
{
    const thread_times before = thread->times;
    thread_times after;
    if (!thread_parse_times(proc_read(thread, PROC_SCHEDSTAT), &after))
        return PROGRESS_GONE;
    const uint64_t before_ns = before.cpu_ns + before.runnable_ns,
                   after_ns = after.cpu_ns + after.runnable_ns;
    self->run.store->stats.hosted_ns += after_ns > before_ns ? after_ns - before_ns : 0;
    thread->times = after;
    if (after.cpu_ns != before.cpu_ns)
        return PROGRESS_RAN;
    return after.context_switches != before.context_switches ? PROGRESS_ARRIVED : PROGRESS_NONE;
}

void place_weigh_on_cpu(lapse_recorder *self, recorded_thread *thread, uint64_t ticks)
{
    weigh_ticks(&thread->weigher, &self->run,
                &(weigh_look){self->now_ns, thread->times.cpu_ns, ticks, ticks, true, LAPSE_STATE_RUNNABLE});
}

void place_weigh_off_cpu(lapse_recorder *self, recorded_thread *thread, uint64_t ticks, lapse_state state)
{
    weigh_ticks(&thread->weigher, &self->run,
                &(weigh_look){self->now_ns, thread->times.cpu_ns, ticks, 0, false, state});
}

/* ---- Its place ---- */

/* /proc says only that a thread is runnable. But it counts both its arrivals on a CPU and its departures, and
 * a thread that is on one has arrived once more than it has left. The kernel misses an arrival now and then.
 * That shows as too many departures, or as a thread that uses CPU time without arriving or leaving. */
static bool is_on_cpu(recorded_thread *thread, uint64_t departures)
{
    thread_times after;
    if (!thread_parse_times(proc_read(thread, PROC_SCHEDSTAT), &after))
        return false;
    const int64_t excess = (int64_t)(departures - after.context_switches);
    const bool has_stayed =
        departures == thread->departures && thread->times.cpu_ns > thread->cpu_after_departures_ns;
    thread->departures = departures;
    thread->cpu_after_departures_ns = after.cpu_ns;
    if (excess + has_stayed > thread->uncounted_arrivals)
        thread->uncounted_arrivals = excess + has_stayed;
    return excess < thread->uncounted_arrivals;
}

/* On a kernel that has no file `sched`, any runnable thread counts as being on a CPU. `state` may be known
 * already to be 'R'. */
static thread_place ask_scheduler(const lapse_recorder *self, recorded_thread *thread, char *state)
{
    const char *text = proc_read(thread, PROC_SCHED);
    const uint64_t ran_until_ns = thread_parse_ran_until(text);
    const bool has_departures = *text;
    const uint64_t sleeps = proc_number_after(text, "\nnr_voluntary_switches ", 10);
    thread_status status = {.state = 'X'};
    thread->unbroken_ns = sleeps == thread->sleeps && thread->times.cpu_ns > thread->cpu_after_departures_ns
                              ? thread->times.cpu_ns - thread->cpu_after_departures_ns
                              : 0;
    thread->sleeps = sleeps;
    if (has_departures && is_on_cpu(thread, proc_number_after(text, "\nnr_switches ", 10))) {
        *state = 'R';
        return PLACE_ON_CPU;
    }
    const bool has_just_run = !has_departures || thread_stopped_as_caller_woke(ran_until_ns, self->woke_ns);
    if (*state == 'R' && !has_just_run)
        return PLACE_PREEMPTED;
    thread_parse_status(proc_read(thread, PROC_STAT), &status);
    *state = status.state;
    if (status.state != 'R')
        return status.state == 'X' || status.state == 'Z' ? PLACE_ENDED : PLACE_BLOCKED;
    if (has_just_run && status.cpu == sched_getcpu())
        return PLACE_DISPLACED;
    return has_departures ? PLACE_PREEMPTED : PLACE_ON_CPU;
}

thread_place place_ask_scheduler(const lapse_recorder *self, recorded_thread *thread, char *state)
{
    *state = '\0';
    return ask_scheduler(self, thread, state);
}

thread_place place_find(const lapse_recorder *self, recorded_thread *thread, blocked_call *call)
{
    const char *text = proc_read(thread, PROC_SYSCALL);
    char state = *text ? 'R' : '\0';
    if (thread_parse_call(text, call))
        return call->sp ? PLACE_BLOCKED : PLACE_ENDED;
    return ask_scheduler(self, thread, &state);
}
