#include "runtime/sampler/queue.h"

/* Less than this is not worth giving back. */
enum { KEPT_BYTES = 512 * 1024 };

bool queue_open(sample_queue *self, size_t size)
{
    if (!self->memory) {
        self->size = size;
        self->memory = system_map(size);
    }
    return self->memory;
}

static size_t published_end(const sample_queue *self)
{
    return self->end & ~(size_t)QUEUE_BUSY;
}

queue_record *queue_next(sample_queue *self)
{
    size_t end = published_end(self);
    if (self->read_until < end) {
        queue_record *record = (queue_record *)(self->memory + self->read_until);
        self->read_until += record->size;
        return record;
    }
    self->most_used = end > self->most_used ? end : self->most_used;
    if (end && atomic_compare_exchange_strong(&self->end, &end, 0))
        self->read_until = 0;
    return NULL;
}

bool queue_is_empty(const sample_queue *self)
{
    return self->read_until == published_end(self);
}

void queue_trim(sample_queue *self)
{
    size_t empty = 0;
    char *fresh = self->most_used > KEPT_BYTES ? system_map(self->size) : NULL;
    if (fresh && atomic_compare_exchange_strong(&self->end, &empty, QUEUE_BUSY)) {
        fresh = atomic_exchange(&self->memory, fresh);
        self->most_used = 0;
        self->end = 0;
    }
    system_unmap(fresh, self->size);
}

void queue_free(sample_queue *self)
{
    system_unmap(self->memory, self->size);
}
