#include "runtime/recorder/inbox.h"
#include "runtime/support/clock.h"
#include "runtime/support/hash.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#define FAR_WRITER_PATIENCE_NS UINT64_C(10000000000)

typedef struct {
    uint64_t number;
    size_t offset;
} place;

/* On Linux a segment that is marked for removal can still be attached, and goes with its last user. */
bool inbox_open(inbox *self)
{
    *self = (inbox){.places = TABLE_OF(place, 0)};
    int segment = shmget(IPC_PRIVATE, RELAY_BYTES, SHM_NORESERVE | 0600);
    if (segment < 0)
        return false;
    self->shared = shmat(segment, NULL, 0);
    shmctl(segment, IPC_RMID, NULL);
    if (self->shared == MAP_FAILED)
        return false;
    self->shared->key = hash_add((uint64_t)getpid(), system_now_ns());
    snprintf(self->address, sizeof self->address, "%d:%" PRIx64, segment, self->shared->key);
    return true;
}

static void take_bytes(inbox *self, const char *bytes, size_t size)
{
    if (size > self->capacity - self->size) {
        char *larger = realloc(self->bytes, 2 * (self->size + size));
        if (!larger)
            return;
        self->bytes = larger;
        self->capacity = 2 * (self->size + size);
    }
    const size_t end = self->size + size;
    memcpy(self->bytes + self->size, bytes, size);
    while (end - self->size >= sizeof(relay_record)) {
        const relay_record *record = (const relay_record *)(self->bytes + self->size);
        if (record->size < sizeof *record || record->size > end - self->size ||
            record->size % sizeof(uint64_t))
            return;
        table_append(&self->places, &(place){record->number, self->size});
        self->size += record->size;
    }
}

/* A thread may be killed while it writes, as when another ends the process. */
static bool writer_has_died(inbox *self, size_t lane, uint64_t state)
{
    const uint32_t writer = (uint32_t)(state >> RELAY_WRITER_SHIFT);
    if (self->lanes[lane].claim != state) {
        self->lanes[lane].claim = state;
        self->lanes[lane].claimed_ns = system_now_ns();
        return false;
    }
    return writer == RELAY_FAR_WRITER
               ? system_now_ns() - self->lanes[lane].claimed_ns > FAR_WRITER_PATIENCE_NS
               : sched_getscheduler((pid_t)writer) < 0;
}

static void read_lane(inbox *self, size_t lane)
{
    _Atomic uint64_t *shared_state = &self->shared->lanes[lane].state;
    size_t *read_until = &self->lanes[lane].read_until;
    for (uint64_t state = *shared_state; state;) {
        const size_t end = (uint32_t)state;
        if (end > *read_until && end <= relay_lane_bytes(lane))
            take_bytes(self, relay_lane(self->shared, lane) + *read_until, end - *read_until);
        *read_until = end;
        if (state != end && !writer_has_died(self, lane, state))
            return;
        if (atomic_compare_exchange_strong(shared_state, &state, 0))
            break;
    }
    *read_until = self->lanes[lane].claim = 0;
}

static int by_number(const void *left, const void *right)
{
    const place *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static int by_offset(const void *left, const void *right)
{
    const place *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void keep_only(inbox *self, place *kept, uint32_t count)
{
    qsort(kept, count, sizeof *kept, by_offset);
    self->size = 0;
    for (uint32_t i = 0; i < count; i++) {
        const size_t size = ((const relay_record *)(self->bytes + kept[i].offset))->size;
        memmove(self->bytes + self->size, self->bytes + kept[i].offset, size);
        ((place *)self->places.items)[i] = (place){kept[i].number, self->size};
        self->size += size;
    }
    self->places.count = count;
}

/* A record that was begun after the lanes were first looked at may follow one that was not yet there. */
void inbox_deliver(inbox *self, inbox_reader *read, void *data)
{
    const uint64_t limit = self->shared->next_number;
    for (size_t lane = 0; lane < RELAY_LANES; lane++)
        read_lane(self, lane);
    place *places = self->places.items;
    uint32_t count = self->places.count, done = 0;
    if (!count)
        return;
    qsort(places, count, sizeof *places, by_number);
    for (; done < count && places[done].number < limit; done++)
        read(data, (const relay_record *)(self->bytes + places[done].offset));
    keep_only(self, places + done, count - done);
}

/* A daemon keeps the segment, but need not keep its pages. */
void inbox_close(inbox *self)
{
    const size_t page = (size_t)getpagesize(), kept = (sizeof(relay) + page - 1) / page * page;
    self->shared->is_closed = true;
    madvise((char *)self->shared + kept, RELAY_BYTES - kept, MADV_REMOVE);
    shmdt(self->shared);
    free(self->bytes);
    table_clear(&self->places);
}
