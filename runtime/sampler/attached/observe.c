#include "runtime/sampler/attached/attached.h"
#include "runtime/support/hash.h"

/* The CPU clock of a thread that stays blocked is read less and less often, so that thousands of them cost
 * little. The next look comes after this part of the time for which it has been idle. A foreign call is
 * likelier than a wait to go on to real work. */
enum { WAIT_IDLE_PART = 2, FOREIGN_IDLE_PART = 16, LONGEST_IDLE_NS = 512000000 };

/* Interrupts and context switches take this part of the time from a thread that never pauses. */
enum { UNNOTICED_PART = 50 };

/* To block and wake again takes less CPU time than this. */
enum { BLOCKING_CALL_CPU_NS = 100000 };

/* Returns how far the clock has advanced. */
static uint64_t note_cpu(observer *self, uint64_t cpu_ns)
{
    const uint64_t advance_ns = cpu_ns > self->cpu_ns ? cpu_ns - self->cpu_ns : 0;
    self->cpu_ns += advance_ns;
    return advance_ns;
}

static uint64_t read_cpu(attached_thread *thread)
{
    return note_cpu(&thread->visits.observer, os_thread_cpu_ns(thread->common.os));
}

void observe_from_now(attached_thread *thread, const moment *now)
{
    observer *self = &thread->visits.observer;
    *self = (observer){.cpu_ns = os_thread_cpu_ns(thread->common.os), .looked_ns = now->now_ns};
    weigh_begin(&thread->common.weigher, (weigh_reading){.time_ns = now->now_ns, .cpu_ns = self->cpu_ns});
}

static weigh_look look_of(const attached_thread *thread, uint64_t ticks, bool is_running,
                          lapse_state other_state, const moment *now)
{
    return (weigh_look){.time_ns = now->now_ns,
                        .cpu_ns = thread->visits.observer.cpu_ns,
                        .ticks = ticks,
                        .ticks_on_cpu = is_running ? ticks : 0,
                        .is_running = is_running,
                        .other_state = is_running ? LAPSE_STATE_RUNNABLE : other_state};
}

weigh_look observe_word(const attached_thread *thread, uint64_t word, uint64_t ticks, const moment *now)
{
    return look_of(thread, ticks, !word_is_wait(word), word_state(word), now);
}

/* For a thread whose clock has advanced. The cheapest evidence is tried first. */
static bool has_cpu(attached_thread *thread, uint64_t advance_ns, uint64_t elapsed_ns, const moment *now)
{
    observer *self = &thread->visits.observer;
    if (word_is_hosted(self->word) &&
        advance_ns + now->last_cost_ns + elapsed_ns / UNNOTICED_PART >= elapsed_ns)
        return true;
    if (os_thread_cpu_ns(thread->common.os) != self->cpu_ns)
        return true;
    self->status = os_thread_observe(thread->common.os);
    return self->status == THREAD_UNKNOWN ? advance_ns >= elapsed_ns / 2 : self->status == THREAD_DISPLACED;
}

static void plan_next_look(observer *self, bool is_idle, uint64_t now_ns)
{
    if (!is_idle)
        self->idle_since_ns = now_ns;
    const uint64_t idle_ns = now_ns - self->idle_since_ns;
    self->next_look_ns = now_ns + (idle_ns < LONGEST_IDLE_NS ? idle_ns : LONGEST_IDLE_NS) /
                                      (word_is_wait(self->word) ? WAIT_IDLE_PART : FOREIGN_IDLE_PART);
}

static bool is_in_same_call(const observer *self, uint64_t word)
{
    return word == self->word && !word_is_hosted(word);
}

/* Returns whether the thread is running. */
static bool look_at_clock(attached_thread *thread, uint64_t word, const moment *now)
{
    observer *self = &thread->visits.observer;
    const bool same_call = is_in_same_call(self, word);
    if (same_call && now->now_ns < self->next_look_ns)
        return false;
    const uint64_t advance_ns = read_cpu(thread), elapsed_ns = now->now_ns - self->looked_ns;
    self->word = word;
    self->looked_ns = now->now_ns;
    self->has_run = advance_ns != 0;
    plan_next_look(self, same_call && !advance_ns, now->now_ns);
    if (!advance_ns)
        return false;
    self->status = THREAD_UNKNOWN;
    return has_cpu(thread, advance_ns, elapsed_ns, now);
}

static lapse_state state_off_cpu(attached_thread *thread, uint64_t word)
{
    observer *self = &thread->visits.observer;
    if (attached_is_stopped(thread))
        return LAPSE_STATE_COLLECTOR;
    if (self->status == THREAD_UNKNOWN)
        self->status = os_thread_observe(thread->common.os);
    if (self->status == THREAD_READY || self->status == THREAD_DISPLACED)
        return LAPSE_STATE_RUNNABLE;
    if (!word_is_hosted(word))
        return LAPSE_STATE_FOREIGN;
    /* Hosted code blocks only in page faults, and in the locks of malloc, the collector and the like. */
    if (self->status == THREAD_UNKNOWN)
        return LAPSE_STATE_RUNNABLE;
    return self->status == THREAD_IN_DISK_WAIT ? LAPSE_STATE_IO : LAPSE_STATE_LOCK;
}

/* How many ticks before the present one found the thread on a CPU, judged by the CPU time that it has used
 * since the last look. Within one call that time is known to be the call's, so a part of an interval counts
 * too, by chance. */
static uint64_t missed_ticks_on_cpu(uint64_t advance_ns, uint64_t ticks, bool same_call, const moment *now)
{
    const uint64_t interval_ns = now->run->interval_ns, whole = advance_ns / interval_ns;
    const uint64_t chance_ns = hash_below(hash_add(now->count, now->now_ns), interval_ns);
    const uint64_t fair = (advance_ns - advance_ns / ticks + chance_ns) / interval_ns;
    return same_call && fair > whole ? fair : whole;
}

/* A sampler that was late was short of a CPU, and so a thread that is running now may have been too. CPU time
 * between two looks at one call was used in that call, even if the thread has blocked again. */
static weigh_look observe_cpu(attached_thread *thread, uint64_t word, uint64_t ticks, const moment *now)
{
    const observer *self = &thread->visits.observer;
    const bool same_call = is_in_same_call(self, word);
    const uint64_t before_ns = self->cpu_ns;
    const bool is_running = look_at_clock(thread, word, now);
    weigh_look look = look_of(thread, ticks, is_running, word_state(word), now);
    const uint64_t missed = missed_ticks_on_cpu(self->cpu_ns - before_ns, ticks, same_call, now);
    if (is_running && missed + 1 < ticks)
        look.ticks_on_cpu = missed + 1;
    else if (!is_running && same_call)
        look.ticks_on_cpu = missed;
    return look;
}

static weigh_look observe_wall(attached_thread *thread, uint64_t word, uint64_t ticks, const moment *now)
{
    if (attached_is_stopped(thread) && !word_is_foreign(word))
        return look_of(thread, ticks, false, LAPSE_STATE_COLLECTOR, now);
    if (word_is_wait(word))
        return observe_word(thread, word, ticks, now);
    if (look_at_clock(thread, word, now))
        return observe_word(thread, word, ticks, now);
    weigh_look look = look_of(thread, ticks, false, state_off_cpu(thread, word), now);
    look.ticks_on_cpu = ticks - 1;
    return look;
}

weigh_look observe(attached_thread *thread, uint64_t word, uint64_t ticks, const moment *now)
{
    thread->visits.observer.has_run = false;
    return (now->run->mode == LAPSE_MODE_WALL ? observe_wall : observe_cpu)(thread, word, ticks, now);
}

weigh_look observe_at_end(attached_thread *thread, uint64_t word, uint64_t ticks, const moment *now)
{
    const uint64_t advance_ns = read_cpu(thread),
                   elapsed_ns = now->now_ns - thread->visits.observer.looked_ns;
    if (now->run->mode == LAPSE_MODE_WALL && word_is_wait(word))
        return observe_word(thread, word, ticks, now);
    weigh_look look = look_of(thread, ticks, advance_ns >= elapsed_ns / 2,
                              word_is_hosted(word) ? LAPSE_STATE_RUNNABLE : LAPSE_STATE_FOREIGN, now);
    look.ticks_on_cpu = ticks;
    return look;
}

weigh_look observe_missed_work(attached_thread *thread, uint64_t ticks, const moment *now)
{
    const uint64_t interval_ns = now->run->interval_ns,
                   used = (read_cpu(thread) + interval_ns / 2) / interval_ns;
    return look_of(thread, used < ticks ? used : ticks, true, LAPSE_STATE_RUNNABLE, now);
}

weigh_look observe_own_timer(attached_thread *thread, const queue_record *record, uint64_t ticks)
{
    observer *self = &thread->visits.observer;
    const bool is_running = record->kind == QUEUED_OWN_TIMER;
    note_cpu(self, record->cpu_ns);
    self->looked_ns = record->time_ns;
    self->status = THREAD_UNKNOWN;
    return (weigh_look){.time_ns = record->time_ns,
                        .cpu_ns = record->cpu_ns,
                        .ticks = ticks,
                        .ticks_on_cpu = record->ticks_on_cpu,
                        .is_running = is_running,
                        .other_state = is_running ? LAPSE_STATE_RUNNABLE : LAPSE_STATE_LOCK};
}

/* The CPU time since the last look is worth the ticks in a span of that length. A foreign call that has used
 * next to none was blocked for the other ticks, unless the last look found it waiting for a CPU. */
weigh_look observe_return(attached_thread *thread, const queue_record *record, uint64_t ticks,
                          const moment *now)
{
    observer *self = &thread->visits.observer;
    note_cpu(self, record->count);
    const uint64_t used_ns = note_cpu(self, record->cpu_ns);
    self->looked_ns = record->time_ns;
    weigh_look look = {.time_ns = record->time_ns,
                       .cpu_ns = record->cpu_ns,
                       .ticks = ticks,
                       .other_state = record->context.state};
    if (now->run->mode == LAPSE_MODE_WALL && look.other_state != LAPSE_STATE_FOREIGN)
        return look;
    look.ticks_on_cpu =
        moment_ticks_until(now, record->time_ns) - moment_ticks_until(now, record->time_ns - used_ns);
    look.is_running = look.ticks_on_cpu != 0;
    if (used_ns > BLOCKING_CALL_CPU_NS || self->status == THREAD_READY || self->status == THREAD_DISPLACED)
        look.other_state = LAPSE_STATE_RUNNABLE;
    return look;
}

bool observe_is_runnable(attached_thread *thread)
{
    return state_off_cpu(thread, thread->visits.observer.word) == LAPSE_STATE_RUNNABLE;
}

bool observe_has_run_for(const attached_thread *thread, uint64_t span_ns, const moment *now)
{
    const observer *self = &thread->visits.observer;
    return now->now_ns > self->looked_ns + span_ns &&
           os_thread_cpu_ns(thread->common.os) > self->cpu_ns + span_ns;
}
