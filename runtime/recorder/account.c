#include "runtime/recorder/account.h"
#include "runtime/sampler/adopted/pulse-clocks.h"
#include "runtime/sampler/sampler.h"
#include "runtime/support/hash.h"
#include "runtime/support/lock.h"

#include <string.h>

static void charge(account *self, const lapse_stack *stack, lapse_state state, int64_t units)
{
    books *shared = self->books;
    if (units <= 0)
        return;
    if (!self->id)
        self->id = thread_new_id();
    if (self->is_renamed)
        names_set(NAMES_OF_THREADS, self->id, self->facts.name);
    self->is_renamed = false;
    const store_tally sample = {.thread = self->id,
                                .mode = shared->mode,
                                .state = state,
                                .weight = (uint64_t)units * shared->interval_ns,
                                .units = (uint64_t)units};
    lock_take(LOCK_SAMPLER);
    store_add(sampler_store(LAPSE_STORE_TIME), &sample, self->time_ns, NULL, stack);
    lock_drop(LOCK_SAMPLER);
    if (state == LAPSE_STATE_RUNNING)
        shared->stats.hosted_ns += sample.weight;
}

/* For time that no stack stands for. */
static void charge_label(account *self, const char *name, lapse_state state, int64_t units)
{
    if (units <= 0)
        return;
    const lapse_entry entry = label_entry(name);
    charge(self, &(lapse_stack){&entry, 1, LAPSE_END_ROOT}, state, units);
}

/* For time in which stacks were due, but none came. */
static void charge_loss(account *self, int64_t units)
{
    self->books->stats.losses[LAPSE_LOSS_NO_STACK] += (uint64_t)units;
    charge_label(self, "(not sampled)", LAPSE_STATE_RUNNING, units);
}

static void charge_latest(account *self, const kept_stack *latest, lapse_state state, int64_t units)
{
    if (latest->stack.length)
        charge(self, &latest->stack, state, units);
    else
        charge_label(self, "(too brief for a sample)", state, units);
}

static void rename_thread(account *self, const char name[RELAY_NAME_BYTES])
{
    if (*name && strncmp(self->facts.name, name, RELAY_NAME_BYTES - 1) != 0) {
        memcpy(self->facts.name, name, RELAY_NAME_BYTES - 1);
        self->is_renamed = true;
    }
}

/* ---- Time on a CPU ---- */

/* Starting at a random point of an interval gives threads that are shorter than one their fair share. */
void account_open(account *self, books *shared, space *home, const relay_record *first,
                  uint64_t counted_cpu_ns)
{
    const int64_t phase_ns = (int64_t)(hash_add(first->number, first->time_ns) % shared->interval_ns);
    *self = (account){.facts = first->thread,
                      .books = shared,
                      .space = home,
                      .time_ns = first->thread.began_ns,
                      .cpu_ns = counted_cpu_ns,
                      .dues.charged_ns = (int64_t)counted_cpu_ns - phase_ns,
                      .watch = watch_new(home->process, first->thread.thread),
                      .paid_blocked_ns = -phase_ns};
    memset(self->facts.name, 0, sizeof self->facts.name);
    rename_thread(self, first->thread.name);
    self->facts.lost_cpu_ns = 0;
    shared->cpu_ns -= counted_cpu_ns;
    if (self->facts.ran_loader)
        charge_label(self, "(starting a program)", LAPSE_STATE_RUNNING,
                     dues_weigh(&self->dues, self->facts.began_cpu_ns, 0, shared->interval_ns));
    self->times.ready_ns = first->thread.ready_ns;
    if (counted_cpu_ns && (self->times.ready_ns || watch_read_times(&self->watch, &self->times)))
        self->paid_ready_ns = self->times.ready_ns;
    self->paid_blocked_ns -= (int64_t)self->times.ready_ns;
}

static void take_stack(account *self, const relay_record *record)
{
    books *shared = self->books;
    const relay_stack *body = (const relay_stack *)(record + 1);
    const size_t size = record->size - sizeof *record;
    if (size < sizeof *body || body->copied.high < body->copied.low ||
        body->copied.high - body->copied.low > size - sizeof *body)
        return;
    const bool is_beside_perf = !body->is_from_perf && record->thread.clock == LAPSE_CLOCK_PERF;
    kept_stack *kept = is_beside_perf ? &self->latest_in_kernel : &self->latest;
    self->was_large = body->is_large;
    kept = self->was_large ? &self->latest_large : kept;
    const copied_stack copy = {body->registers, self->facts.stack, body->copied, body->bytes};
    const bool is_repeat = body->is_large && body->copied.low == body->copied.high;
    if (!is_repeat)
        space_walk(self->space, &copy, shared->round, kept);
    const uint64_t pulsed_ns = body->is_from_perf ? pulse_perf_period_ns(shared->interval_ns) : 0;
    int64_t units = dues_weigh(&self->dues, record->cpu_ns, pulsed_ns, shared->interval_ns);
    shared->stats.stacks_walked += units > 0 && !is_repeat;
    charge(self, &kept->stack, LAPSE_STATE_RUNNING, units);
}

static const kept_stack *any_latest(const account *self)
{
    if (self->was_large)
        return &self->latest_large;
    return self->latest.stack.length ? &self->latest : &self->latest_in_kernel;
}

/* ---- Time off it ---- */

/* The time since the thread began that it spent neither on a CPU nor waiting for one, less what is stored. */
static void pay_blocked_time(account *self)
{
    const int64_t interval = (int64_t)self->books->interval_ns;
    const uint64_t awake_ns = self->cpu_ns - self->facts.began_cpu_ns + self->times.ready_ns;
    const int64_t units =
        ((int64_t)(self->time_ns - self->facts.began_ns - awake_ns) - self->paid_blocked_ns) / interval;
    self->is_blocked = false;
    if (units <= 0)
        return;
    self->paid_blocked_ns += units * interval;
    if (self->blocked.stack.length)
        charge(self, &self->blocked.stack, self->cause, units);
    else
        charge_label(self, "(a wait that was not seen)", LAPSE_STATE_FOREIGN, units);
}

static void pay_ready_time(account *self)
{
    books *shared = self->books;
    const int64_t units =
        (int64_t)(self->times.ready_ns - self->paid_ready_ns) / (int64_t)shared->interval_ns;
    if (units <= 0)
        return;
    self->paid_ready_ns += (uint64_t)units * shared->interval_ns;
    if (shared->mode == LAPSE_MODE_WALL)
        charge_latest(self, any_latest(self)->stack.length ? any_latest(self) : &self->blocked,
                      LAPSE_STATE_RUNNABLE, units);
    else
        shared->stats.hosted_ns += (uint64_t)units * shared->interval_ns;
}

void account_take(account *self, const relay_record *record)
{
    if (self->is_blocked && record->time_ns > self->time_ns)
        pay_blocked_time(self);
    self->has_news = true;
    self->time_ns = record->time_ns > self->time_ns ? record->time_ns : self->time_ns;
    self->cpu_ns = record->cpu_ns > self->cpu_ns ? record->cpu_ns : self->cpu_ns;
    self->books->stats.clocks |= record->thread.clock & (LAPSE_CLOCK_PERF | LAPSE_CLOCK_TIMER);
    rename_thread(self, record->thread.name);
    if (record->thread.lost_cpu_ns > self->facts.lost_cpu_ns) {
        self->facts.lost_cpu_ns = record->thread.lost_cpu_ns;
        charge_loss(self, dues_weigh(&self->dues, self->facts.lost_cpu_ns, 0, self->books->interval_ns));
    }
    if (record->kind == RELAY_STACK)
        take_stack(self, record);
    if (record->thread.ready_ns > self->times.ready_ns) {
        self->times.ready_ns = record->thread.ready_ns;
        pay_ready_time(self);
    }
}

/* The stack counts only if the thread has not run since `times` was read. */
static void look_for_wait(account *self)
{
    copied_stack copy = {.stack = self->facts.stack};
    char name[RELAY_NAME_BYTES] = "";
    watch_times after;
    if (!watch_copy_stack(&self->watch, &copy))
        return;
    space_find_frame_pointer(self->space, self->watch.files[WATCH_MEMORY], &copy.registers);
    const bool is_in_disk_wait = watch_read_state(&self->watch, name) == 'D';
    if (!watch_read_times(&self->watch, &after) || memcmp(&after, &self->times, sizeof after) != 0)
        return;
    self->books->stats.stacks_walked += !self->is_blocked;
    self->is_blocked = true;
    self->cause = is_in_disk_wait ? LAPSE_STATE_IO : LAPSE_STATE_FOREIGN;
    rename_thread(self, name);
    space_walk(self->space, &copy, self->books->round, &self->blocked);
}

/* The time blocked since the last look goes to the next wait that is seen. A wait is walked in two rounds,
 * since the news of a library may have come only after the first had read its records. */
void account_look(account *self)
{
    const bool sees_waits = self->books->mode == LAPSE_MODE_WALL, is_wanted = sees_waits || self->has_news;
    const uint64_t now_ns = system_now_ns();
    watch_times times;
    self->has_news = false;
    if (!is_wanted || !watch_read_times(&self->watch, &times))
        return;
    if (self->is_blocked && memcmp(&times, &self->times, sizeof times) != 0)
        pay_blocked_time(self);
    self->times = times;
    if (sees_waits && !(self->is_blocked && self->was_seen_twice)) {
        self->was_seen_twice = self->is_blocked;
        look_for_wait(self);
        watch_spare_descriptors(&self->watch);
    }
    if (self->is_blocked) {
        self->time_ns = now_ns;
        self->cpu_ns = times.running_ns;
    }
    pay_ready_time(self);
}

void account_close(account *self, uint64_t end_ns)
{
    const int64_t units = dues_weigh(&self->dues, self->cpu_ns, 0, self->books->interval_ns);
    /* More than the rest of one period is time that perf did not see. */
    const bool was_in_kernel = units > 1 && self->latest_in_kernel.stack.length;
    if ((units - 1) * (int64_t)self->books->interval_ns > DUES_LONGEST_UNSEEN_NS)
        charge_loss(self, units);
    else
        charge_latest(self, was_in_kernel ? &self->latest_in_kernel : any_latest(self), LAPSE_STATE_RUNNING,
                      units);
    self->books->cpu_ns += self->cpu_ns;
    self->time_ns = end_ns > self->time_ns ? end_ns : self->time_ns;
    if (self->books->mode == LAPSE_MODE_WALL)
        pay_blocked_time(self);
    if (self->id)
        sampler_end_name(NAMES_OF_THREADS, self->id);
    watch_close(&self->watch);
    kept_stack_free(&self->latest);
    kept_stack_free(&self->latest_in_kernel);
    kept_stack_free(&self->latest_large);
    kept_stack_free(&self->blocked);
}

/* ---- The whole recording ---- */

void books_add_unrecorded(books *self, uint64_t cpu_ns)
{
    account nobody = {.books = self, .time_ns = system_now_ns()};
    charge_label(&nobody, "(ending a program, or not recorded)", LAPSE_STATE_RUNNING,
                 (int64_t)(cpu_ns / self->interval_ns));
}

void books_post(books *self)
{
    lock_take(LOCK_SAMPLER);
    lapse_stats *into = &sampler_store(LAPSE_STORE_TIME)->stats;
    into->regions += !into->regions;
    into->elapsed_ns += self->stats.elapsed_ns;
    into->ticks += self->stats.ticks;
    into->stacks_walked += self->stats.stacks_walked;
    into->hosted_ns += self->stats.hosted_ns;
    into->sampler_cpu_ns += self->stats.sampler_cpu_ns;
    into->losses[LAPSE_LOSS_NO_STACK] += self->stats.losses[LAPSE_LOSS_NO_STACK];
    into->clocks |= self->stats.clocks;
    lock_drop(LOCK_SAMPLER);
    self->stats = (lapse_stats){0};
}
