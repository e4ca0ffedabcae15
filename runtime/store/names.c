#include "runtime/store/names.h"
#include "runtime/store/selection.h"
#include "runtime/support/lock.h"
#include "runtime/support/table.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_SWEEP_COUNT = 1024 };

typedef struct {
    uint64_t id;
    char *name;
    bool ended;
    bool sampled; /* only during a sweep */
} name_record;

static table names[NAMES_KIND_COUNT] = {TABLE_OF(name_record, sizeof(uint64_t)),
                                        TABLE_OF(name_record, sizeof(uint64_t)),
                                        TABLE_OF(name_record, sizeof(uint64_t))};
static size_t sweep_count = FIRST_SWEEP_COUNT;
static _Atomic uint64_t version;

uint32_t names_new_thread_id(void)
{
    static _Atomic uint32_t last_id;
    return ++last_id;
}

static name_record *record_of(names_kind kind, uint64_t id)
{
    uint32_t position = table_find(&names[kind], &id);
    return position == TABLE_NONE ? NULL : (name_record *)names[kind].items + position;
}

static const char *name_of(names_kind kind, uint64_t id)
{
    const name_record *record = record_of(kind, id);
    return record ? record->name : NULL;
}

static bool rename_to(names_kind kind, uint64_t id, const char *name)
{
    const char *old = name_of(kind, id);
    if (old && name ? strcmp(old, name) == 0 : old == name)
        return true;
    char *copy = name ? strdup(name) : NULL;
    if ((name && !copy) || table_intern(&names[kind], &(name_record){.id = id}) == TABLE_NONE) {
        free(copy);
        return false;
    }
    name_record *record = record_of(kind, id);
    free(record->name);
    record->name = copy;
    version++;
    return true;
}

lapse_status names_set(names_kind kind, uint64_t id, const char *name)
{
    lock_take(LOCK_NAMES);
    bool renamed = rename_to(kind, id, name);
    lock_drop(LOCK_NAMES);
    return renamed ? LAPSE_OK : LAPSE_ERROR_MEMORY;
}

bool names_match(const char *selection, uint64_t thread, uint64_t task)
{
    lock_take(LOCK_NAMES);
    bool passes = selection_matches(selection, thread, name_of(NAMES_OF_THREADS, thread), task,
                                    name_of(NAMES_OF_TASKS, task));
    lock_drop(LOCK_NAMES);
    return passes;
}

uint64_t names_version(void)
{
    return version;
}

lapse_name *names_copy(names_kind kind, size_t *count)
{
    lock_take(LOCK_NAMES);
    const name_record *all = names[kind].items;
    size_t array_size = ((size_t)names[kind].count + 1) * sizeof(lapse_name), size = array_size;
    for (uint32_t i = 0; i < names[kind].count; i++)
        size += all[i].name ? strlen(all[i].name) + 1 : 0;
    lapse_name *copy = malloc(size);
    *count = 0;
    for (size_t i = 0, used = array_size; copy && i < names[kind].count; i++) {
        if (!all[i].name)
            continue;
        size_t name_size = strlen(all[i].name) + 1;
        copy[(*count)++] = (lapse_name){all[i].id, memcpy((char *)copy + used, all[i].name, name_size)};
        used += name_size;
    }
    lock_drop(LOCK_NAMES);
    return copy;
}

static size_t name_count(void)
{
    size_t count = 0;
    for (names_kind kind = 0; kind < NAMES_KIND_COUNT; kind++)
        count += names[kind].count;
    return count;
}

bool names_end(names_kind kind, uint64_t id)
{
    lock_take(LOCK_NAMES);
    name_record *record = record_of(kind, id);
    if (record)
        record->ended = true;
    bool is_due = record && name_count() >= sweep_count;
    lock_drop(LOCK_NAMES);
    return is_due;
}

static void mark_sampled(names_kind kind, uint64_t id)
{
    name_record *record = record_of(kind, id);
    if (record)
        record->sampled = true;
}

static void sweep(table *records)
{
    uint32_t count = records->count;
    table_rewind(records);
    for (uint32_t i = 0; i < count; i++) {
        name_record record = ((const name_record *)records->items)[i];
        if (record.ended && !record.sampled)
            free(record.name);
        else
            table_append(records, &(name_record){record.id, record.name, .ended = record.ended});
    }
    table_trim(records);
}

void names_sweep(const store *const stores[], size_t count)
{
    lock_take(LOCK_NAMES);
    for (size_t i = 0; i < count; i++) {
        const store_tally *tallies = stores[i]->tallies.items;
        for (uint32_t j = 0; j < stores[i]->tallies.count; j++) {
            mark_sampled(NAMES_OF_THREADS, tallies[j].thread);
            mark_sampled(NAMES_OF_TASKS, tallies[j].task);
            mark_sampled(tallies[j].task ? NAMES_OF_TASKS : NAMES_OF_THREADS, tallies[j].holder);
            mark_sampled(NAMES_OF_PROCESSES, tallies[j].process);
        }
    }
    for (names_kind kind = 0; kind < NAMES_KIND_COUNT; kind++)
        sweep(&names[kind]);
    sweep_count = FIRST_SWEEP_COUNT + 2 * name_count();
    lock_drop(LOCK_NAMES);
}

lapse_status lapse_task_set_name(uint64_t task, const char *name)
{
    return task ? names_set(NAMES_OF_TASKS, task, name) : LAPSE_ERROR_ARGUMENT;
}
