/* The writing end of an adopted thread's queue. It runs in the sampling handler. */
#include "runtime/sampler/adopted/adopted.h"
#include "runtime/sampler/threads/mailbox.h"

enum {
    /* A stack always leaves room for the host's frames that must follow it. */
    FRAMES_ROOM = sizeof(queued_record) + LAPSE_MOST_HOST_FRAMES * sizeof(lapse_host_frame),
    STACK_ROOM = sizeof(queued_record) + STACK_ENTRY_LIMIT * sizeof(lapse_entry) + FRAMES_ROOM,
    LONGEST_COPY = 512 * 1024,
    UNKNOWN_STACK_COPY = 64 * 1024,
    PAUSE_PARTS = 8, /* a thread spends at most one part in this many on being sampled */
    /* Stacks are taken ever more rarely while nobody reads, so that the room that is left would last this
     * many times as long as the rest has. */
    LASTING_TIMES = 4,
    THINNING_NS = 100000,
    READING_BYTES = 32 * 1024, /* enough to pay for a reading's cache misses */
};

SYSTEM_THREAD_LOCAL adopted_thread *adopted_self;
SYSTEM_THREAD_LOCAL lapse_origin adopted_origin;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Null if the queue is full, or if the thread was interrupted while it wrote. */
static queued_record *begin_record(adopted_thread *thread, size_t room)
{
    size_t end = atomic_fetch_or(&thread->queue_end, QUEUE_BUSY);
    if (end & QUEUE_BUSY)
        return NULL;
    if (room <= QUEUE_BYTES - end)
        return (queued_record *)(thread->queue + end);
    thread->queue_end = end;
    return NULL;
}

static void publish(adopted_thread *thread, queued_record *record, size_t extra)
{
    record->size = (uint32_t)((sizeof *record + extra + sizeof(uint64_t) - 1) & -sizeof(uint64_t));
    thread->queue_end = (size_t)((char *)record - thread->queue) + record->size;
}

/* A stack that does not fit is cut, but the rules that its inner part teaches take the next walk further. */
static size_t detach(stack_walk *walk, char *copy, size_t room)
{
    if (walk->off_stack)
        return walk_detach_unknown(walk, copy, smaller(room, UNKNOWN_STACK_COPY));
    size_t wanted = walk_remaining_bytes(walk), size = smaller(wanted, smaller(room, LONGEST_COPY));
    walk->readable.high -= wanted - size;
    walk_detach(walk, copy);
    return size;
}

/* Returns the number of bytes written after the record. */
static size_t take_stack(const adopted_thread *thread, queued_record *record, const void *signal_context)
{
    mailbox *box = &record->box;
    stack_walk *walk = &box->walk;
    *box = (mailbox){.filled_ns = system_now_ns(),
                     .walk = {.stack = thread->stack,
                              .interrupted = true,
                              .entries = (lapse_entry *)(record + 1),
                              .capacity = STACK_ENTRY_LIMIT}};
    cpu_registers_from_signal(&walk->registers, signal_context);
    box->finished = rec_backtrace_ctx(walk, NULL);
    size_t size = smaller(walk->recorded, walk->capacity) * sizeof(lapse_entry);
    if (box->finished)
        return size;
    char *copy = (char *)walk->entries + size;
    witnesses_take(box->witnesses, walk_address(&box->walk));
    return size + detach(walk, copy, (size_t)(thread->queue + QUEUE_BYTES - FRAMES_ROOM - copy));
}

void adopted_request(adopted_thread *thread, const cpu_registers *registers, bool is_waiting)
{
    const uintptr_t low = registers->value[CPU_SP];
    adopted_origin =
        (lapse_origin){registers->value[CPU_PC], low,
                       range_holds(thread->stack, low, 1) ? thread->stack.high : low, is_waiting};
    thread->awaits_frames = true;
    thread->request(thread->request_data);
}

static uint64_t rest_for_room(adopted_thread *thread, const queued_record *record)
{
    const size_t start = (size_t)((const char *)record - thread->queue);
    if (start <= thread->latest_start || !thread->filling_since_cpu_ns)
        thread->filling_since_cpu_ns = record->cpu_ns;
    thread->latest_start = start;
    const size_t more_like_it = (QUEUE_BYTES - STACK_ROOM - start) / record->size + 1;
    return LASTING_TIMES * (record->cpu_ns - thread->filling_since_cpu_ns) / more_like_it;
}

void adopted_queue_stack(adopted_thread *thread, bool from_perf, const void *signal_context)
{
    const lapse_clock clock = thread->clock;
    if (!clock || (clock == LAPSE_CLOCK_PERF && !from_perf && !pulse_tick_was_in_kernel(&thread->kernel_ns)))
        return;
    thread->missed_pulses += from_perf;
    const uint64_t cpu_ns = system_own_cpu_ns();
    queued_record *record = cpu_ns < thread->rest_until_cpu_ns ? NULL : begin_record(thread, STACK_ROOM);
    if (!record)
        return;
    record->kind = from_perf ? QUEUED_USER_STACK : QUEUED_TICK_STACK;
    record->count = thread->missed_pulses;
    record->cpu_ns = cpu_ns;
    thread->missed_pulses = 0;
    publish(thread, record, take_stack(thread, record, signal_context));
    const uint64_t thinning_ns = rest_for_room(thread, record);
    thread->is_thinning = thinning_ns > THINNING_NS;
    thread->needs_reading |= !record->box.finished || thread->latest_start > READING_BYTES;
    if (thread->request) {
        cpu_registers registers;
        cpu_registers_from_signal(&registers, signal_context);
        thread->is_in_handler = true;
        adopted_request(thread, &registers, false);
        thread->is_in_handler = false;
    }
    thread->rest_until_cpu_ns = cpu_ns + thinning_ns + PAUSE_PARTS * (system_own_cpu_ns() - cpu_ns);
}

void adopted_queue_frames(adopted_thread *thread, const lapse_host_frame *frames, size_t count)
{
    queued_record *record = thread->awaits_frames ? begin_record(thread, FRAMES_ROOM) : NULL;
    if (!record)
        return;
    thread->awaits_frames = false;
    record->kind = QUEUED_HOST_FRAMES;
    record->count = count;
    record->cpu_ns = thread->is_thinning && !thread->is_in_handler ? system_own_cpu_ns() : 0;
    if (record->cpu_ns) {
        thread->is_thinning = false;
        thread->missed_pulses = thread->rest_until_cpu_ns = 0;
    }
    for (size_t i = 0; i < count; i++)
        ((lapse_host_frame *)(record + 1))[i] = frames[i];
    publish(thread, record, count * sizeof *frames);
}
