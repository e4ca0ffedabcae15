/* What the recorder does about one thread at a tick.
 *
 * A thread that has a CPU is stopped for its stack. One that is blocked is never stopped: /proc gives its
 * system call, its pc and its stack pointer. One that waits for a CPU is stopped only in wall-clock mode, and
 * reports the stop once it gets a CPU. */
#include "runtime/recorder/handover.h"
#include "runtime/recorder/stops.h"
#include "runtime/support/clock.h"

#include <errno.h>
#include <sched.h>

/* A thread on another CPU stops within microseconds. Sleeping for that would double its pause. */
enum { LONGEST_SPIN_NS = 100000 };
/* A younger process may well exec or end before its mappings have been read, unless it is stopped meanwhile.
 */
enum { YOUNG_PROCESS_NS = 20000000 };
/* A thread that is on a CPU shows it within this time, at the next kernel tick. */
enum { LATELY_NS = 12000000 };
/* For a thread that keeps waking while its wait is being copied. */
enum { MOST_TRIES = 3 };

static bool sees_waits(const lapse_recorder *self)
{
    return self->run.mode == LAPSE_MODE_WALL;
}

static bool read_times(recorded_thread *thread, thread_times *times)
{
    const char *text = proc_read(thread, PROC_SCHEDSTAT);
    thread_parse_times(text, times);
    return *text;
}

static bool has_run(const thread_times *before, const thread_times *after)
{
    return before->context_switches != after->context_switches || before->cpu_ns != after->cpu_ns;
}

/* A wait for a CPU counts as active, so that the report does not call the program idle. */
static void note_times(lapse_recorder *self, recorded_thread *thread, thread_times times)
{
    const uint64_t before_ns = thread->times.cpu_ns + thread->times.runnable_ns,
                   after_ns = times.cpu_ns + times.runnable_ns;
    self->run.store->stats.hosted_ns += after_ns > before_ns ? after_ns - before_ns : 0;
    thread->times = times;
}

static void weigh_off_cpu(lapse_recorder *self, recorded_thread *thread, uint64_t ticks, lapse_state state)
{
    if (!self->plan.event)
        weigh_ticks(&thread->weigher, &self->run,
                    &(weigh_look){.time_ns = self->now_ns,
                                  .cpu_ns = thread->times.cpu_ns,
                                  .ticks = ticks,
                                  .other_state = state});
}

static void weigh_on_cpu(lapse_recorder *self, recorded_thread *thread, uint64_t ticks)
{
    weigh_ticks(&thread->weigher, &self->run,
                &(weigh_look){self->now_ns, thread->times.cpu_ns, ticks, ticks, true, LAPSE_STATE_RUNNABLE});
}

/* ---- Stops ---- */

static void charge_stop(lapse_recorder *self, recorded_thread *thread)
{
    thread_times times;
    if (read_times(thread, &times))
        note_times(self, thread, times);
    if (thread->ticks_on_cpu)
        weigh_on_cpu(self, thread, thread->ticks_on_cpu);
    stacks_charge(self, thread, WEIGH_ANY_STATE);
    thread->ticks_on_cpu = 0;
    thread->awaits_stack = false;
    thread->place = PLACE_UNKNOWN;
}

/* The tracer may have been started only microseconds ago. */
static bool awaits_tracer(lapse_recorder *self, recorded_thread *thread)
{
    const recorded_process *process = thread->process;
    family_find_children(self, thread);
    return (process->tracing_children || process->traced_parent) &&
           self->now_ns < process->awaits_tracer_until_ns;
}

static stop_status take_stack(lapse_recorder *self, recorded_thread *thread, const stopped_thread *seen)
{
    if (self->has_finished)
        return stop_release(thread->stop);
    const copied_stack copy = stacks_copy(thread, &seen->registers);
    const bool has_changed =
        (seen->is_new_program || self->now_ns - thread->process->found_ns < YOUNG_PROCESS_NS) &&
        !awaits_tracer(self, thread) && mappings_update(self, thread, true);
    const stop_status status = stop_release(thread->stop);
    if (has_changed)
        naming_update(self, thread);
    stacks_walk(self, thread, copy, false);
    thread->activity = seen->is_in_kernel ? LAPSE_ACTIVITY_KERNEL : LAPSE_ACTIVITY_OWN_CODE;
    if (thread->ticks_on_cpu)
        approach_note_stop(thread, seen->is_in_call);
    charge_stop(self, thread);
    handover_consider(self, thread);
    return status;
}

/* Returns whether the thread is still being traced. */
static bool follow_stop(lapse_recorder *self, recorded_thread *thread)
{
    stopped_thread seen;
    const recorded_thread *first = family_find(self, thread->process->memory.base.id);
    stop_status status = stop_poll(thread->stop, first && first->stop, &seen);
    if (status == STOP_ARRIVED)
        status = take_stack(self, thread, &seen);
    if (status == STOP_PENDING)
        return true;
    if (thread->awaits_stack && !self->has_finished) {
        stacks_set_label(thread, LABEL_EXITING);
        thread->activity = LAPSE_ACTIVITY_KERNEL;

        charge_stop(self, thread);
    }
    stop_free(thread->stop, self->plan.is_command && thread->id == self->plan.process);
    thread->stop = NULL;
    thread->awaits_stack = false;
    thread->process->stop_count--;
    return false;
}

void look_for_stops(lapse_recorder *self)
{
    recorded_thread **all = self->stopping.items;
    for (uint32_t i = 0; i < self->stopping.count;) {
        if (all[i]->stop && follow_stop(self, all[i]))
            i++;
        else
            all[i] = all[--self->stopping.count];
    }
}

/* Returns whether the stack will come. A thread that is ending cannot be traced either. */
static bool request_stop(lapse_recorder *self, recorded_thread *thread)
{
    recorded_process *process = thread->process;
    thread_status status;
    if (awaits_tracer(self, thread) || process->is_32_bit ||
        table_append(&self->stopping, &thread) == TABLE_NONE)
        return false;
    thread->stop =
        self->can_stop ? stop_request(process->memory.base.id, thread->id, process->stop_count) : NULL;
    thread->awaits_stack = thread->stop;
    process->stop_count += thread->awaits_stack;
    self->stopping.count -= !thread->stop;
    thread->refuses_stops = !thread->stop && thread_read_status(&process->memory.base, thread->id, &status) &&
                            status.state != 'Z' && status.state != 'X';

    return thread->stop;
}

static void spin_for_stack(lapse_recorder *self, const recorded_thread *thread)
{
    for (const uint64_t until_ns = system_now_ns() + LONGEST_SPIN_NS;
         thread->awaits_stack && system_now_ns() < until_ns;)
        look_for_stops(self);
}

static void sample_running(lapse_recorder *self, recorded_thread *thread, uint64_t ticks,
                           bool is_on_other_cpu)
{
    if (thread->stop) { /* it is running the rest of the call in which it was stopped */
        weigh_on_cpu(self, thread, ticks);
        stacks_charge(self, thread, WEIGH_AWAKE);
    } else if (request_stop(self, thread)) {
        thread->ticks_on_cpu = ticks;
        if (is_on_other_cpu)
            spin_for_stack(self, thread);
    } else if (thread->refuses_stops) {
        handover_now(self, thread);
        stacks_set_label(thread, LABEL_REFUSED);
        thread->activity = LAPSE_ACTIVITY_OWN_CODE;
        weigh_on_cpu(self, thread, ticks);
        stacks_charge(self, thread, WEIGH_AWAKE);
    } else {
        weigh_on_cpu(self, thread, ticks);
        weigh_charge(&thread->weigher, &self->run, WEIGH_AWAKE, NULL);
    }
}

/* ---- Where the thread is ---- */

/* /proc says only that a thread is runnable. But it counts both its arrivals on a CPU and its departures, and
 * a thread that is on one has arrived once more than it has left. The kernel misses an arrival now and then.
 * That shows as too many departures, or as a thread that uses CPU time without arriving or leaving. On a
 * kernel that does not give the departures, any runnable thread counts. */
static bool is_on_cpu(recorded_thread *thread)
{
    const char *text = proc_read(thread, PROC_SCHED);
    const uint64_t departures = proc_number_after(text, "\nnr_switches ", 10);
    thread_times after;
    if (!*text)
        return true;
    if (!read_times(thread, &after))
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

/* By the recorder itself, as it woke for this round. */
static bool was_displaced(const lapse_recorder *self, const recorded_thread *thread,
                          const thread_status *status)
{
    return status->cpu == sched_getcpu() &&
           thread_ran_until_caller_woke(&thread->process->memory.base, thread->id, self->woke_ns);
}

/* ---- Waits ---- */

/* False if the thread woke while its stack was being copied. */
static bool begin_wait(lapse_recorder *self, recorded_thread *thread, const blocked_call *call)
{
    thread_times after;
    if (sees_waits(self) && call->sp) {
        const copied_stack copy =
            stacks_copy(thread, &(cpu_registers){{[CPU_SP] = call->sp, [CPU_PC] = call->pc}});
        if (!read_times(thread, &after) || has_run(&thread->times, &after))
            return false;
        waits_explain(thread, call);
        thread->holder = waits_holder(self, thread);
        stacks_walk(self, thread, copy, true);
    }
    thread->place = call->sp ? PLACE_BLOCKED : PLACE_ENDED;
    return true;
}

/* A thread that has been woken, but has had no CPU yet, still has the stack of its wait. */
static void go_on_waiting(lapse_recorder *self, recorded_thread *thread, uint64_t ticks)
{
    blocked_call call;
    if (thread->place == PLACE_BLOCKED && !thread->is_dormant && !thread->refuses_stops &&
        !waits_read_call(thread, &call))
        thread->place = PLACE_PREEMPTED;
    const uint64_t holder =
        thread->place == PLACE_BLOCKED && !thread->is_dormant ? waits_holder(self, thread) : thread->holder;
    if (holder != thread->holder)
        stacks_charge(self, thread, WEIGH_BLOCKED);
    thread->holder = holder;
    if (thread->place != PLACE_ENDED)
        weigh_off_cpu(self, thread, ticks,
                      thread->place == PLACE_BLOCKED ? thread->cause : LAPSE_STATE_RUNNABLE);
}

static thread_place place_in(char state)
{
    if (state == 'X' || state == 'Z')
        return PLACE_ENDED;
    return state == 'R' ? PLACE_PREEMPTED : PLACE_BLOCKED;
}

/* For a thread that is off its CPU, and that perf samples. */
static void find_place(recorded_thread *thread)
{
    thread_status status = {.state = 'X'};
    thread_read_status(&thread->process->memory.base, thread->id, &status);
    thread->place = place_in(status.state);
}

/* For a thread that is off its CPU, and that /proc gives no system call for. */
static void sample_without_call(lapse_recorder *self, recorded_thread *thread, uint64_t ticks)
{
    thread_status status = {.state = 'X'};
    thread_read_status(&thread->process->memory.base, thread->id, &status);
    if (status.state == 'R' && was_displaced(self, thread, &status)) {
        self->shares_cpu = true;
        if (!thread->ring)
            sample_running(self, thread, ticks, false);
        return;
    }
    thread->place = place_in(status.state);
    thread->cause = LAPSE_STATE_FOREIGN;
    thread->mutex = thread->holder = 0;
    if (!sees_waits(self) || thread->place == PLACE_ENDED)
        return;
    if (thread->place == PLACE_BLOCKED || (!thread->stop && !thread->ring && !request_stop(self, thread)))
        thread->stack.stack = (lapse_stack){.end = LAPSE_END_NO_RULE};
    weigh_off_cpu(self, thread, ticks, thread->place == PLACE_BLOCKED ? thread->cause : LAPSE_STATE_RUNNABLE);
}

/* For a thread that has run since the last look, or was then on a CPU. */
static void sample_anew(lapse_recorder *self, recorded_thread *thread, uint64_t ticks)
{
    for (int tries = 1;; tries++) {
        blocked_call call;
        thread_times times;
        const bool has_cpu = is_on_cpu(thread), is_blocked = waits_read_call(thread, &call);
        if (has_cpu && !is_blocked) {
            if (!thread->ring)
                sample_running(self, thread, ticks, true);
            return;
        }
        if (!is_blocked) {
            if (tries == MOST_TRIES || !read_times(thread, &times) || !has_run(&thread->times, &times)) {
                sample_without_call(self, thread, ticks);
                return;
            }
        } else if (begin_wait(self, thread, &call)) {
            weigh_off_cpu(self, thread, thread->place == PLACE_ENDED ? 0 : ticks, thread->cause);
            return;
        } else if (tries == MOST_TRIES || !read_times(thread, &times)) {
            weigh_off_cpu(self, thread, ticks, LAPSE_STATE_RUNNABLE);
            weigh_charge(&thread->weigher, &self->run, WEIGH_ANY_STATE, NULL);
            return;
        }
        note_times(self, thread, times);
    }
}

/* ---- A look ---- */

/* A thread that has been asked to stop runs no more of its own code. So its stack, when it comes, stands for
 * all the time until then: in a long system call, in a wait for the disk, or waiting for a CPU. */
static void await_stack(lapse_recorder *self, recorded_thread *thread, uint64_t ticks)
{
    thread_status status = {.state = 'R'};
    const bool has_cpu = is_on_cpu(thread);
    thread_read_status(&thread->process->memory.base, thread->id, &status);
    if (status.state == 'Z') { /* a first thread's end is reported only when its whole process has ended */
        stacks_set_label(thread, LABEL_EXITING);
        thread->activity = LAPSE_ACTIVITY_KERNEL;
        charge_stop(self, thread);
        thread->place = PLACE_ENDED;
    } else if (status.state == 'R' && (has_cpu || was_displaced(self, thread, &status)))
        thread->ticks_on_cpu += ticks;
    else if (sees_waits(self))
        weigh_off_cpu(self, thread, ticks, status.state == 'D' ? LAPSE_STATE_IO : LAPSE_STATE_RUNNABLE);
}

static uint64_t count_ticks(const lapse_recorder *self, recorded_thread *thread)
{
    const uint64_t ticks = self->ticks - thread->ticks_counted;
    thread->ticks_counted = self->ticks;
    return ticks;
}

/* Nobody saw when a dormant thread's wait ended, so its time since the last look is unseen. */
static uint64_t end_wait(lapse_recorder *self, recorded_thread *thread, uint64_t ticks)
{
    stacks_charge(self, thread, WEIGH_ANY_STATE);
    thread->place = PLACE_UNKNOWN;
    if (!thread->is_dormant || !sees_waits(self) || !ticks)
        return ticks;
    weigh_off_cpu(self, thread, ticks - 1, thread->cause);
    weigh_charge(&thread->weigher, &self->run, WEIGH_ANY_STATE, NULL);
    return 1;
}

/* Threads name themselves early, so the names are read again only when the looks have doubled. */
static void follow_work(lapse_recorder *self, recorded_thread *thread, uint64_t ticks)
{
    thread->process->may_have_threads = true;
    family_find_children(self, thread);
    if (thread->refuses_stops || self->plan.event)
        handover_now(self, thread);
    if (!self->plan.event && (!thread->ring || sees_waits(self)))
        sample_anew(self, thread, ticks);
    else if (self->now_ns - thread->ran_ns > LATELY_NS)
        find_place(thread);
    thread->looks_at_work++;
    if ((thread->looks_at_work & (thread->looks_at_work - 1)) == 0)
        naming_update(self, thread);
}

static bool look(lapse_recorder *self, recorded_thread *thread)
{
    const thread_times before = thread->times;
    uint64_t ticks = count_ticks(self, thread);
    thread_times times;
    if (!read_times(thread, &times))
        return thread->stop;
    note_times(self, thread, times);
    if (thread->awaits_stack) {
        await_stack(self, thread, ticks);
        return true;
    }
    if (has_run(&before, &times)) {
        thread->ran_ns = self->now_ns;
        ticks = end_wait(self, thread, ticks);
    }
    if (thread->ring)
        handover_collect(self, thread);
    if (thread->place == PLACE_UNKNOWN)
        follow_work(self, thread, ticks);
    else if (sees_waits(self))
        go_on_waiting(self, thread, ticks);
    return true;
}

bool look_at_thread(lapse_recorder *self, recorded_thread *thread)
{
    const bool shared_cpu = self->shares_cpu,
               has_approached = thread->needs_approach && !thread->ring && !thread->stop &&
                                self->now_ns - thread->ran_ns < LATELY_NS && approach_thread(self, thread);
    const bool is_alive = look(self, thread);
    if (has_approached) {
        approach_leave(self);
        self->shares_cpu = shared_cpu;
        spin_for_stack(self, thread);
    }
    return is_alive;
}

void look_flush(lapse_recorder *self, recorded_thread *thread)
{
    thread_times times;
    if (thread->is_dormant && sees_waits(self) &&
        thread_read_times(&thread->process->memory.base, thread->id, &times) &&
        !has_run(&thread->times, &times))
        go_on_waiting(self, thread, count_ticks(self, thread));
    if (!thread->awaits_stack)
        stacks_charge(self, thread, WEIGH_ANY_STATE);
}

void look_end(lapse_recorder *self, recorded_thread *thread)
{
    thread_times times;
    look_flush(self, thread);
    if (thread_read_times(&thread->process->memory.base, thread->id, &times))
        note_times(self, thread, times);
    if (thread->ring)
        handover_end(self, thread);
    weigh_off_cpu(self, thread, 0, LAPSE_STATE_RUNNABLE);
    weigh_end(&thread->weigher, &self->run, 0);
}
