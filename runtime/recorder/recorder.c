/* A recorder, and its list of the processes and threads that it has heard from. */
#include "runtime/api/lapse_recorder.h"
#include "runtime/recorder/inbox.h"
#include "runtime/recorder/thread.h"
#include "runtime/sampler/cpu-clocks.h"
#include "runtime/sampler/sampler.h"
#include "runtime/sampler/signals-linux.h"
#include "runtime/support/clock.h"
#include "runtime/support/hash.h"
#include "runtime/support/lock.h"

#include <errno.h>
#include <sched.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

/* The lanes hold several times what a busy CPU sends in this time. */
enum { ROUND_NS = 10000000 };
/* Looking for waits takes at most one part in this many of a core. */
enum { WORK_PARTS = 4 };
enum { END_CHECK_PERIOD_NS = 200000000, MOVE_PERIOD_NS = 30000000 };

/* Both start with the key of their tree. */
typedef struct known_thread {
    uint64_t id;
    LIST_ENTRY(known_thread) link;
    recorder_thread recorded;
} known_thread;

typedef struct known_process {
    uint64_t key, number;
    LIST_ENTRY(known_process) link;
    LIST_HEAD(, known_thread) threads;
    void *thread_tree;
    space space;
    uint64_t heard_ns;
    uint64_t cpu_before_exec_ns; /* of the thread that goes on after an exec */
    bool has_ended;
} known_process;

struct lapse_recorder {
    inbox inbox;
    recording shared;
    LIST_HEAD(, known_process) processes;
    void *process_tree;
    time_t since;
    uint64_t counted_until_ns, ends_checked_ns, moved_ns;
    bool was_joined;
};

static atomic_bool is_open;

static int compare_keys(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static void *find(void *const *tree, uint64_t key)
{
    void **found = tfind(&key, tree, compare_keys);
    return found ? *found : NULL;
}

/* A zeroed item with this key, or null. */
static void *add(void **tree, uint64_t key, size_t size)
{
    uint64_t *item = calloc(1, size);
    if (item)
        *item = key;
    if (item && tsearch(item, tree, compare_keys))
        return item;
    free(item);
    return NULL;
}

/* ---- Threads and processes ---- */

static void end_thread(known_process *process, known_thread *thread, uint64_t end_ns)
{
    recorder_thread_close(&thread->recorded, end_ns);
    lock_drop(LOCK_SAMPLER);
    sampler_end_name(NAMES_OF_THREADS, thread->recorded.weigher.thread);
    lock_take(LOCK_SAMPLER);
    LIST_REMOVE(thread, link);
    tdelete(thread, &process->thread_tree, compare_keys);
    free(thread);
}

static void end_process(lapse_recorder *self, known_process *process)
{
    for (known_thread *thread = LIST_FIRST(&process->threads), *next; thread; thread = next) {
        next = LIST_NEXT(thread, link);
        end_thread(process, thread, process->heard_ns);
    }
    space_free(&process->space);
    LIST_REMOVE(process, link);
    tdelete(process, &self->process_tree, compare_keys);
    free(process);
}

/* A new program takes the place of the one that had its id. Ids in other namespaces may be shared. */
static known_process *process_of(lapse_recorder *self, const relay_thread *sender)
{
    const uint64_t key = sender->in_our_pid_namespace ? (uint32_t)sender->process : ~sender->process_number;
    known_process *process = find(&self->process_tree, key);
    if (process && process->number == sender->process_number)
        return process;
    const uint64_t cpu_before_exec_ns = process && sender->ran_loader ? process->cpu_before_exec_ns : 0;
    if (process)
        end_process(self, process);
    process = add(&self->process_tree, key, sizeof *process);
    if (!process)
        return NULL;
    process->number = sender->process_number;
    process->space = space_new(sender->in_our_pid_namespace ? sender->process : 0, self->since);
    process->cpu_before_exec_ns = cpu_before_exec_ns <= sender->began_cpu_ns ? cpu_before_exec_ns : 0;
    LIST_INSERT_HEAD(&self->processes, process, link);
    return process;
}

static known_thread *thread_of(lapse_recorder *self, known_process *process, const relay_record *record)
{
    const relay_thread *sender = &record->thread;
    known_thread *thread = find(&process->thread_tree, (uint32_t)sender->thread);
    if (thread && thread->recorded.facts.began_ns == sender->began_ns)
        return thread;
    if (thread)
        end_thread(process, thread, 0);
    thread = add(&process->thread_tree, (uint32_t)sender->thread, sizeof *thread);
    if (!thread)
        return NULL;
    uint64_t counted_cpu_ns = 0;
    if (sender->ran_loader)
        counted_cpu_ns = sender->in_our_pid_namespace ? process->cpu_before_exec_ns : sender->began_cpu_ns;
    recorder_thread_open(&thread->recorded, &self->shared, &process->space, record, counted_cpu_ns);
    LIST_INSERT_HEAD(&process->threads, thread, link);
    return thread;
}

/* A process starts on its parent's CPU, and the scheduler may leave the two to take turns there. */
static void keep_off(lapse_recorder *self, const relay_record *record)
{
    if (record->cpu != sched_getcpu() || self->counted_until_ns - self->moved_ns < MOVE_PERIOD_NS)
        return;
    self->moved_ns = self->counted_until_ns;
    sampler_thread_leave_cpu(record->cpu);
}

/* Sums of times below this, which is nine years, cannot overflow. */
static bool has_sane_times(const relay_record *record)
{
    const relay_thread *thread = &record->thread;
    return (record->time_ns | record->cpu_ns | thread->began_ns | thread->began_cpu_ns | thread->lost_cpu_ns |
            thread->ready_ns) < UINT64_C(1) << 58;
}

static void take_record(void *recorder, const relay_record *record)
{
    lapse_recorder *self = recorder;
    known_process *process = has_sane_times(record) ? process_of(self, &record->thread) : NULL;
    known_thread *thread = process ? thread_of(self, process, record) : NULL;
    if (!thread)
        return;
    self->was_joined = true;
    keep_off(self, record);
    process->heard_ns = record->time_ns;
    recorder_thread_take(&thread->recorded, record);
    if (record->kind == RELAY_EXEC || record->thread.thread == record->thread.process)
        process->cpu_before_exec_ns = record->cpu_ns;
    const relay_image *image = (const relay_image *)(record + 1);
    const size_t size = record->size - sizeof *record;
    if (record->kind == RELAY_IMAGE && size > sizeof *image &&
        memchr(image->path, '\0', size - sizeof *image))
        space_add_image(&process->space, image);
    if (record->kind == RELAY_END)
        end_thread(process, thread, 0);
}

/* ---- Rounds ---- */

/* Before the records are read, so that those of a process that has ended are all there. */
static void find_ended_processes(lapse_recorder *self, uint64_t now_ns)
{
    known_process *process;
    if (now_ns - self->ends_checked_ns < END_CHECK_PERIOD_NS)
        return;
    self->ends_checked_ns = now_ns;
    LIST_FOREACH(process, &self->processes, link)
    process->has_ended =
        process->space.process.base.id > 0 && kill(process->space.process.base.id, 0) != 0 && errno == ESRCH;
}

static void look_at_threads(lapse_recorder *self)
{
    for (known_process *process = LIST_FIRST(&self->processes), *next; process; process = next) {
        known_thread *thread;
        next = LIST_NEXT(process, link);
        if (process->has_ended)
            end_process(self, process);
        else
            LIST_FOREACH(thread, &process->threads, link)
        recorder_thread_look(&thread->recorded);
    }
}

uint64_t lapse_recorder_collect(lapse_recorder *self)
{
    if (!self)
        return 0;
    recording *shared = &self->shared;
    lapse_stats *stats = &shared->run.store->stats;
    const uint64_t now_ns = system_now_ns(), start_cpu_ns = system_own_cpu_ns();
    lock_take(LOCK_SAMPLER);
    shared->round++;
    find_ended_processes(self, now_ns);
    inbox_deliver(&self->inbox, take_record, self);
    const uint64_t looking_cpu_ns = system_own_cpu_ns();
    look_at_threads(self);
    const uint64_t end_cpu_ns = system_own_cpu_ns(),
                   rest_ns = (WORK_PARTS - 1) * (end_cpu_ns - looking_cpu_ns);
    stats->ticks++;
    stats->elapsed_ns += now_ns - self->counted_until_ns;
    stats->sampler_cpu_ns += end_cpu_ns - start_cpu_ns;
    self->counted_until_ns = now_ns;
    stats->regions += !stats->regions;
    lock_drop(LOCK_SAMPLER);

    /* Rounds at random times do not fall in step with periodic waits. */
    const bool is_hurried = shared->run.mode == LAPSE_MODE_WALL && shared->run.interval_ns < ROUND_NS;
    const uint64_t period_ns = is_hurried ? shared->run.interval_ns : ROUND_NS;
    const uint64_t due_ns = period_ns / 2 + hash_add(shared->round, now_ns) % period_ns;
    const uint64_t spent_ns = system_now_ns() - now_ns;
    return due_ns > spent_ns + rest_ns ? due_ns - spent_ns : rest_ns;
}

/* ---- Opening and closing ---- */

/* The system's first event in a second takes milliseconds to open, which the program is thus spared. */
static bool try_perf(void)
{
    void *page = perf_clock_start(gettid(), SIGURG, LAPSE_LONGEST_INTERVAL_NS);
    system_unmap(page, (size_t)getpagesize());
    return page;
}

lapse_status lapse_recorder_open(lapse_mode mode, lapse_recorder **recorder)
{
    lapse_settings settings;
    if (!recorder || (mode != LAPSE_MODE_CPU && mode != LAPSE_MODE_WALL))
        return LAPSE_ERROR_ARGUMENT;
    if (atomic_exchange(&is_open, true))
        return LAPSE_ERROR_STATE;
    lapse_recorder *self = calloc(1, sizeof *self);
    if (!self || !inbox_open(&self->inbox)) {
        const lapse_status status = self ? LAPSE_ERROR_SYSTEM : LAPSE_ERROR_MEMORY;
        free(self);
        is_open = false;
        return status;
    }
    code_prepare();
    lapse_settings_get(&settings);
    self->shared = (recording){
        .run = {.store = sampler_store(LAPSE_STORE_TIME), .mode = mode, .interval_ns = settings.interval_ns}};
    self->since = time(NULL);
    self->inbox.shared->mode = mode;
    self->inbox.shared->interval_ns = settings.interval_ns;
    self->inbox.shared->uses_perf = try_perf();
    self->counted_until_ns = self->ends_checked_ns = system_now_ns();
    *recorder = self;
    return LAPSE_OK;
}

const char *lapse_recorder_address(const lapse_recorder *self)
{
    return self ? self->inbox.address : NULL;
}

lapse_status lapse_recorder_close(lapse_recorder *self, uint64_t cpu_ns)
{
    if (!self)
        return LAPSE_ERROR_ARGUMENT;
    lapse_recorder_collect(self);
    inbox_close(&self->inbox);
    lock_take(LOCK_SAMPLER);
    for (known_process *process = LIST_FIRST(&self->processes), *next; process; process = next) {
        next = LIST_NEXT(process, link);
        end_process(self, process);
    }
    const bool was_joined = self->was_joined;
    if (was_joined && cpu_ns > self->shared.run.read_cpu_ns)
        recording_add_unrecorded(&self->shared, cpu_ns - self->shared.run.read_cpu_ns);
    lock_drop(LOCK_SAMPLER);
    files_close();
    free(self);
    is_open = false;
    return was_joined ? LAPSE_OK : LAPSE_ERROR_STATE;
}
