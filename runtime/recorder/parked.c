/* Parked tasks are read without stopping anything. Each stays as it was seen until the next look, and is
 * walked again only if its stack has changed. In the samples they all have one thread, which does not exist.
 */
#include "runtime/recorder/parked.h"
#include "runtime/store/names.h"
#include "runtime/support/clock.h"

#include <stdlib.h>

/* Looks take at most one part in this many of the time. */
enum { LOOK_PARTS = 10 };
enum { USUAL_STACK_BYTES = 2048 };

typedef struct {
    uint64_t id;
    uint64_t fingerprint; /* of its stack */
    bool was_seen;        /* in this look */
    recorded_thread as_thread;
} parked_record;

typedef struct parked_tasks {
    table records;
    uint32_t thread;
    uint64_t ticks_counted, looked_ns;
    bool may_have_changed;
    throttle looks;
} parked_tasks;

typedef struct {
    lapse_recorder *recorder;
    const recorded_thread *thread;
} parked_search;

static uint64_t fingerprint_of(const recorded_thread *task, const copied_stack *copy)
{
    const size_t size = copy->copied.high - copy->copied.low;
    return table_hash(copy->bytes, task->stack_bytes < size ? task->stack_bytes : size);
}

static parked_record *record_for(const recorded_thread *thread, uint64_t id)
{
    parked_tasks *parked = thread->process->parked;
    uint32_t position = table_find(&parked->records, &id);
    if (position == TABLE_NONE)
        position = table_append(
            &parked->records, &(parked_record){.id = id,
                                               .as_thread = {.process = thread->process,
                                                             .weigher = {.thread = parked->thread,
                                                                         .process = thread->process->number},
                                                             .stack_bytes = USUAL_STACK_BYTES}});
    return position == TABLE_NONE ? NULL : (parked_record *)parked->records.items + position;
}

/* A task that has begun to run while it was read has another stack a moment later. */
static void visit(const parked_task *found, void *data)
{
    const parked_search *search = data;
    parked_record *record = record_for(search->thread, found->task.id);
    if (!record)
        return;
    recorded_thread *task = &record->as_thread;
    task->id = search->thread->id;
    copied_stack copy = stacks_copy(task, &found->registers);
    const uint64_t fingerprint = fingerprint_of(task, &copy);
    if (fingerprint != record->fingerprint || found->task.holder != task->task.holder)
        stacks_charge(search->recorder, task, WEIGH_ANY_STATE);
    if (fingerprint != record->fingerprint) {
        copy = stacks_copy(task, &found->registers);
        if (fingerprint_of(task, &copy) != fingerprint)
            return;
        stacks_walk(search->recorder, task, copy, false);
        copy = stacks_copy(task, &found->registers);
        record->fingerprint = fingerprint_of(task, &copy);
    }
    task->task = found->task;
    record->was_seen = true;
}

/* The cause of each wait is put right once its stack has names. */
static void count_ticks(lapse_recorder *self, parked_tasks *parked)
{
    parked_record *all = parked->records.items;
    const weigh_look look = {.time_ns = self->now_ns,
                             .ticks = self->ticks - parked->ticks_counted,
                             .other_state = LAPSE_STATE_CONDITION};
    for (uint32_t i = 0; i < parked->records.count; i++)
        weigh_ticks(&all[i].as_thread.weigher, &self->run, &look);
    parked->ticks_counted = self->ticks;
}

static void drop_unseen(lapse_recorder *self, table *records)
{
    parked_record *all = records->items;
    const uint32_t count = records->count;
    table_rewind(records);
    for (uint32_t i = 0; i < count; i++) {
        parked_record record = all[i];
        if (record.was_seen) {
            record.was_seen = false;
            table_append(records, &record);
        } else {
            stacks_charge(self, &record.as_thread, WEIGH_ANY_STATE);
            kept_stack_free(&record.as_thread.stack);
        }
    }
}

static parked_tasks *open_parked(void)
{
    parked_tasks *parked = malloc(sizeof *parked);
    if (!parked)
        return NULL;
    *parked = (parked_tasks){.records = TABLE_OF(parked_record, sizeof(uint64_t)),
                             .thread = names_new_thread_id(),
                             .may_have_changed = true,
                             .looks = {.parts = LOOK_PARTS}};
    names_set(NAMES_OF_THREADS, parked->thread, "parked tasks");
    return parked;
}

void parked_look(lapse_recorder *self, const recorded_thread *thread)
{
    recorded_process *process = thread->process;
    if (self->run.mode != LAPSE_MODE_WALL || !readers_has_tasks(process->readers) ||
        thread->place == PLACE_ENDED || (!process->parked && !(process->parked = open_parked())))
        return;
    parked_tasks *parked = process->parked;
    parked->may_have_changed |= thread->place != PLACE_BLOCKED || thread->ran_ns >= parked->looked_ns;
    if (!parked->may_have_changed || parked->looked_ns == self->now_ns ||
        self->now_ns < parked->looks.rest_until_ns)
        return;
    const uint64_t start_ns = system_own_cpu_ns();
    count_ticks(self, parked);
    process->memory.reader = thread->id;
    readers_visit_parked(process->readers, visit, &(parked_search){self, thread});
    drop_unseen(self, &parked->records);
    parked->looked_ns = self->now_ns;
    parked->may_have_changed = false;
    throttle_charge(&parked->looks, self->now_ns, system_own_cpu_ns() - start_ns);
}

void parked_flush(lapse_recorder *self, recorded_process *process)
{
    parked_tasks *parked = process->parked;
    if (!parked)
        return;
    count_ticks(self, parked);
    for (uint32_t i = 0; i < parked->records.count; i++)
        stacks_charge(self, &((parked_record *)parked->records.items)[i].as_thread, WEIGH_ANY_STATE);
}

void parked_end(lapse_recorder *self, recorded_process *process)
{
    if (!process->parked)
        return;
    drop_unseen(self, &process->parked->records);
    process->parked->may_have_changed = true;
}

void parked_free(lapse_recorder *self, recorded_process *process)
{
    parked_tasks *parked = process->parked;
    if (!parked)
        return;
    parked_flush(self, process);
    parked_end(self, process);
    table_clear(&parked->records);
    free(parked);
    process->parked = NULL;
}
