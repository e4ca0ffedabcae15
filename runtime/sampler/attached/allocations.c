/* Samples of allocations, which the host picks and the allocating thread records itself. */
#include "runtime/sampler/attached/attached.h"
#include "runtime/sampler/sampler.h"
#include "runtime/store/names.h"
#include "runtime/support/clock.h"
#include "runtime/support/lock.h"
#include "runtime/support/text.h"

__attribute__((noinline)) lapse_status lapse_allocation_record(lapse_thread *thread, const char *type,
                                                               size_t bytes, double count)
{
    double weight = (double)bytes * count;
    if (!thread || !type || !(count > 0 && weight < 0x1p62))
        return LAPSE_ERROR_ARGUMENT;
    const attached_thread *self = attached_of_host(thread);
    if (&self->common != thread_self)
        return LAPSE_ERROR_STATE;
    const store_tally sample = {.thread = self->common.id,
                                .task = self->task,
                                .type = text_intern(type),
                                .mode = LAPSE_MODE_ALLOCATIONS,
                                .activity = thread->activity < LAPSE_ACTIVITY_COUNT ? thread->activity : 0,
                                .weight = ((uint64_t)(2 * weight) + 1) / 2,
                                .count = count,
                                .units = 1};
    if (!sample.type)
        return LAPSE_ERROR_MEMORY;
    stack_walk walk = {.stack = self->common.stack, .marker = (uintptr_t)thread->frame, .skip_first = true};
    cpu_registers_here(&walk.registers);

    static lapse_entry entries[STACK_ENTRY_LIMIT];
    static kept_stack kept;
    lock_take(LOCK_ALLOCATIONS);
    kept_stack_walk(&kept, &walk, entries);
    store *allocations = sampler_store(LAPSE_STORE_ALLOCATIONS);
    allocations->stats.stacks_walked++;
    store_add(allocations, &sample, system_now_ns(), &kept.stack);
    lock_drop(LOCK_ALLOCATIONS);
    return LAPSE_OK;
}
