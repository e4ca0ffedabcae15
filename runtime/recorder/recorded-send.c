#include "runtime/recorder/recorded.h"
#include "runtime/support/clock.h"

#include <sched.h>

SYSTEM_THREAD_LOCAL recorded_thread recorded_self;
relay *recorded_relay;
pid_t recorded_recorder;
atomic_bool recorded_is_confined;

static bool claim_lane(draft *self, size_t lane, size_t size)
{
    const relay_thread *thread = &recorded_self.facts;
    const uint64_t writer = thread->in_our_pid_namespace ? (uint32_t)thread->thread : RELAY_FAR_WRITER;
    self->lane = &recorded_relay->lanes[lane].state;
    uint64_t end = *self->lane;
    self->claim = writer << RELAY_WRITER_SHIFT | end;
    if (end > relay_lane_bytes(lane) || end + size > relay_lane_bytes(lane) || end % sizeof end ||
        !atomic_compare_exchange_strong(self->lane, &end, self->claim))
        return false;
    self->record = (relay_record *)(relay_lane(recorded_relay, lane) + end);
    return true;
}

static size_t record_size(size_t extra)
{
    return (sizeof(relay_record) + extra + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
}

void *draft_begin(draft *self, relay_kind kind, uint64_t cpu_ns, size_t room)
{
    const uint32_t first = (uint32_t)sched_getcpu();
    const uint64_t now_ns = system_now_ns();
    for (uint32_t i = 0; i < RELAY_LANES && !recorded_relay->is_closed; i++)
        if (claim_lane(self, i < RELAY_WIDE_LANES ? (first + i) % RELAY_WIDE_LANES : i, record_size(room))) {
            *self->record = (relay_record){.kind = kind,
                                           .cpu = (uint16_t)first,
                                           .number = recorded_relay->next_number++,
                                           .time_ns = now_ns,
                                           .cpu_ns = cpu_ns,
                                           .thread = recorded_self.facts};
            return self->record + 1;
        }
    return NULL;
}

/* The exchange fails if the recorder has taken the writer for dead. */
void draft_send(const draft *self, size_t used)
{
    uint64_t claim = self->claim;
    self->record->size = (uint32_t)record_size(used);
    atomic_compare_exchange_strong(self->lane, &claim, (uint32_t)claim + record_size(used));
}
