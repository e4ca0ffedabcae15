#include "runtime/sampler/queue.h"
#include "runtime/support/clock.h"

/* For one record, without a copy of the stack. */
enum { RECORD_BYTES = sizeof(queue_record) + DEFERRED_WALK_ENTRY_BYTES };

_Static_assert(LAPSE_MOST_HOST_FRAMES * sizeof(lapse_host_frame) <= DEFERRED_WALK_ENTRY_BYTES,
               "a host's frames fit where a stack would");

static size_t offset_of(const sample_queue *self, const queue_record *record)
{
    return (size_t)((const char *)record - self->memory);
}

/* What is left of the queue after `used` bytes, less the room for a record that the reader waits for. */
static size_t room_after(const sample_queue *self, size_t used)
{
    return self->size > used + RECORD_BYTES ? self->size - used - RECORD_BYTES : 0;
}

queue_record *queue_begin(sample_queue *self, queue_kind kind)
{
    const size_t end = atomic_fetch_or(&self->end, QUEUE_BUSY);
    if (end & QUEUE_BUSY)
        return NULL;
    const bool is_awaited = kind == QUEUED_ANSWER || kind == QUEUED_NO_ANSWER || kind == QUEUED_FRAMES;
    if (!self->memory || end + (is_awaited ? 1 : 2) * (size_t)RECORD_BYTES > self->size) {
        queue_cancel(self);
        return NULL;
    }
    queue_record *record = (queue_record *)(self->memory + end);
    record->kind = kind;
    return record;
}

void queue_cancel(sample_queue *self)
{
    self->end &= ~(size_t)QUEUE_BUSY;
}

void queue_publish(sample_queue *self, queue_record *record, size_t bytes_after)
{
    record->size = (uint32_t)((sizeof *record + bytes_after + sizeof(uint64_t) - 1) & -sizeof(uint64_t));
    atomic_store_explicit(&self->end, offset_of(self, record) + record->size, memory_order_release);
}

void queue_publish_stack(sample_queue *self, queue_record *record, size_t most_copied)
{
    const uint64_t start_ns = system_now_ns();
    const size_t room = room_after(self, offset_of(self, record) + RECORD_BYTES);
    size_t used =
        deferred_walk_begin(&record->stack, (char *)(record + 1), room < most_copied ? room : most_copied);
    /* If earlier records left too little room, this one gets no stack in place of one without its callers. */
    if (offset_of(self, record) && room < most_copied && !record->stack.is_finished &&
        record->stack.copied_bytes == room) {
        record->stack.walk = (stack_walk){.entries = record->stack.walk.entries, .end = LAPSE_END_NO_RULE};
        record->stack.is_finished = true;
        used = record->stack.copied_bytes = 0;
    }
    record->time_ns = system_now_ns();
    record->duration_ns = record->time_ns - start_ns;
    queue_publish(self, record, used);
}

size_t queue_room_after(const sample_queue *self, const queue_record *record)
{
    return room_after(self, offset_of(self, record) + record->size + RECORD_BYTES);
}
