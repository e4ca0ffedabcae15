#include "runtime/recorder/thread.h"
#include "runtime/sampler/cpu-clocks.h"
#include "runtime/store/names.h"
#include "runtime/support/clock.h"

#include <string.h>

/* If a thread used more CPU time than this after its last stack, samples were lost. */
enum { LONGEST_TAIL_NS = 40000000 };

/* ---- Charging ---- */

static void charge(recorder_thread *self, unsigned states, lapse_stack stack)
{
    const weigh_run *run = &self->shared->run;
    if (states & WEIGH_STATE(LAPSE_STATE_RUNNING))
        run->store->stats.hosted_ns += self->weigher.pending[LAPSE_STATE_RUNNING] * run->interval_ns;
    weigh_charge(&self->weigher, run, states, &(weigh_stack){.stack = stack});
}

/* Charges all the CPU time up to a reading to a frame that says why it has no stack. Returns the intervals.
 */
static uint64_t charge_label(recorder_thread *self, const char *name, uint64_t cpu_ns)
{
    weigh_cpu_sample(&self->weigher, &self->shared->run,
                     (weigh_reading){.time_ns = self->time_ns, .cpu_ns = cpu_ns}, WEIGH_REMAINDER);
    const uint64_t intervals = self->weigher.pending[LAPSE_STATE_RUNNING];
    const lapse_entry entry = label_entry(name);
    charge(self, WEIGH_AWAKE, (lapse_stack){&entry, 1, LAPSE_END_ROOT});
    return intervals;
}

static void charge_loss(recorder_thread *self, uint64_t cpu_ns)
{
    self->shared->run.store->stats.losses[LAPSE_LOSS_NO_STACK] += charge_label(self, "(not sampled)", cpu_ns);
}

static void rename_thread(recorder_thread *self, const char name[RELAY_NAME_BYTES])
{
    if (*name && strncmp(self->facts.name, name, RELAY_NAME_BYTES - 1) != 0) {
        memcpy(self->facts.name, name, RELAY_NAME_BYTES - 1);
        names_set(NAMES_OF_THREADS, self->weigher.thread, self->facts.name);
    }
}

static bool read_times(const recorder_thread *self, thread_times *times)
{
    return thread_read_times(&self->space->process.base, self->facts.thread, times);
}

/* In CPU mode the wait for a CPU only keeps the report from saying that the program mostly waited. */
static void note_times(recorder_thread *self, uint64_t runnable_ns)
{
    weigh_run *run = &self->shared->run;
    runnable_ns = runnable_ns > self->times.runnable_ns ? runnable_ns : self->times.runnable_ns;
    if (run->mode == LAPSE_MODE_WALL)
        weigh_times(&self->weigher, run, (weigh_reading){self->time_ns, self->cpu_ns, runnable_ns});
    else
        run->store->stats.hosted_ns += runnable_ns - self->times.runnable_ns;
    self->times.runnable_ns = runnable_ns;
}

/* ---- Records ---- */

void recorder_thread_open(recorder_thread *self, recording *shared, space *home, const relay_record *first,
                          uint64_t counted_cpu_ns)
{
    const relay_thread *facts = &first->thread;
    *self = (recorder_thread){.facts = *facts,
                              .shared = shared,
                              .space = home,
                              .weigher.thread = names_new_thread_id(),
                              .time_ns = facts->began_ns,
                              .cpu_ns = facts->began_cpu_ns,
                              .looked_ns = facts->began_ns};
    memset(self->facts.name, 0, sizeof self->facts.name);
    rename_thread(self, facts->name);
    self->facts.lost_cpu_ns = 0;
    /* After an exec, the earlier program has accounted for the wait for a CPU so far. */
    if (counted_cpu_ns && (facts->ready_ns || !read_times(self, &self->times)))
        self->times.runnable_ns = facts->ready_ns;
    /* The thread is taken to have spent the time before it was first heard from on a CPU or waiting for one.
     */
    const uint64_t awake_ns = facts->began_cpu_ns - counted_cpu_ns + (counted_cpu_ns ? 0 : facts->ready_ns);
    weigh_begin(&self->weigher,
                (weigh_reading){facts->began_ns - awake_ns, counted_cpu_ns, self->times.runnable_ns});
    if (facts->ran_loader)
        charge_label(self, "(starting a program)", facts->began_cpu_ns);
}

static void take_stack(recorder_thread *self, const relay_record *record)
{
    weigh_run *run = &self->shared->run;
    const relay_stack *body = (const relay_stack *)(record + 1);
    const size_t size = record->size - sizeof *record;
    if (size < sizeof *body || body->copied.high < body->copied.low ||
        body->copied.high - body->copied.low > size - sizeof *body)
        return;
    kept_stack *kept = body->is_large ? &self->latest_large : &self->latest;
    const copied_stack copy = {body->registers, self->facts.stack, body->copied, body->bytes};
    const bool is_repeat = body->is_large && body->copied.low == body->copied.high;
    if (!is_repeat)
        space_walk(self->space, &copy, self->shared->round, kept);
    weigh_cpu_sample(&self->weigher, run, (weigh_reading){.time_ns = self->time_ns, .cpu_ns = record->cpu_ns},
                     body->is_from_perf ? perf_clock_period_ns(run->interval_ns) : WEIGH_REMAINDER);
    run->store->stats.stacks_walked += self->weigher.pending[LAPSE_STATE_RUNNING] && !is_repeat;
    charge(self, WEIGH_AWAKE, kept->stack);
}

static void end_wait(recorder_thread *self)
{
    charge(self, WEIGH_BLOCKED, self->blocked.stack);
    self->is_blocked = false;
}

void recorder_thread_take(recorder_thread *self, const relay_record *record)
{
    if (self->is_blocked && record->time_ns > self->time_ns)
        end_wait(self);
    self->got_record = true;
    self->time_ns = record->time_ns > self->time_ns ? record->time_ns : self->time_ns;
    self->cpu_ns = record->cpu_ns > self->cpu_ns ? record->cpu_ns : self->cpu_ns;
    self->shared->run.store->stats.clocks |= record->thread.clock & (LAPSE_CLOCK_PERF | LAPSE_CLOCK_TIMER);
    rename_thread(self, record->thread.name);
    if (record->thread.lost_cpu_ns > self->facts.lost_cpu_ns) {
        self->facts.lost_cpu_ns = record->thread.lost_cpu_ns;
        charge_loss(self, self->facts.lost_cpu_ns);
    }
    note_times(self, record->thread.ready_ns);
    if (record->kind == RELAY_STACK)
        take_stack(self, record);
}

/* ---- Waits ---- */

/* False unless the thread is blocked. The bytes last until the next call. */
static bool copy_blocked_stack(recorder_thread *self, copied_stack *copy)
{
    static char *bytes;
    bytes = bytes ? bytes : system_map(RELAY_LANE_BYTES);
    return bytes &&
           copied_stack_of_blocked(&self->space->process, self->facts.thread, copy, bytes, RELAY_LANE_BYTES);
}

/* The stack counts only if the thread has not run since `times` was read. */
static void look_for_wait(recorder_thread *self, const thread_times *times)
{
    copied_stack copy = {.stack = self->facts.stack};
    thread_status status;
    thread_times after;
    if (!copy_blocked_stack(self, &copy) ||
        !thread_read_status(&self->space->process.base, self->facts.thread, &status) ||
        !read_times(self, &after) || memcmp(&after, times, sizeof after) != 0)
        return;
    self->shared->run.store->stats.stacks_walked += !self->is_blocked;
    self->is_blocked = true;
    self->cause = status.state == 'D' ? LAPSE_STATE_IO : LAPSE_STATE_FOREIGN;
    rename_thread(self, status.name);
    space_walk(self->space, &copy, self->shared->round, &self->blocked);
}

/* Each wait is walked again in the next round, because a library's mapping may arrive late. */
void recorder_thread_look(recorder_thread *self)
{
    const bool sees_waits = self->shared->run.mode == LAPSE_MODE_WALL,
               is_wanted = sees_waits || self->got_record;
    const uint64_t now_ns = system_now_ns(), span_ns = now_ns - self->looked_ns;
    thread_times times;
    self->got_record = false;
    if (!is_wanted || !read_times(self, &times))
        return;
    if (self->is_blocked && times.context_switches != self->times.context_switches)
        end_wait(self);
    if (sees_waits && !(self->is_blocked && self->was_seen_twice)) {
        self->was_seen_twice = self->is_blocked;
        look_for_wait(self, &times);
    }
    /* The kernel's figure for a thread that is running may be a tick old. */
    if (self->is_blocked) {
        self->time_ns = now_ns;
        self->cpu_ns = times.cpu_ns;
    }
    self->looked_ns = now_ns;
    self->times.context_switches = times.context_switches;
    note_times(self, times.runnable_ns);
    if (self->is_blocked) {
        weigh_blocked(&self->weigher, &self->shared->run, self->cause, span_ns);
    }
}

void recorder_thread_close(recorder_thread *self, uint64_t end_ns)
{
    weigh_run *run = &self->shared->run;
    end_wait(self);
    self->time_ns = end_ns > self->time_ns ? end_ns : self->time_ns;
    note_times(self, 0);
    /* The news of its last waits for a CPU comes only as it ends. */
    if (self->latest.stack.length)
        charge(self, WEIGH_STATE(LAPSE_STATE_RUNNABLE), self->latest.stack);
    if ((int64_t)self->cpu_ns - self->weigher.cpu.charged_ns > (int64_t)(LONGEST_TAIL_NS + run->interval_ns))
        charge_loss(self, self->cpu_ns);
    weigh_cpu_sample(&self->weigher, run, (weigh_reading){.time_ns = self->time_ns, .cpu_ns = self->cpu_ns},
                     0);
    weigh_end(&self->weigher, run, run->interval_ns);
    kept_stack_free(&self->latest);
    kept_stack_free(&self->latest_large);
    kept_stack_free(&self->blocked);
}

void recording_add_unrecorded(recording *self, uint64_t cpu_ns)
{
    recorder_thread nobody = {
        .shared = self, .weigher.thread = names_new_thread_id(), .time_ns = system_now_ns()};
    charge_label(&nobody, "(ending a program, or not recorded)", cpu_ns);
}
