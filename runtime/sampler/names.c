#include "runtime/sampler/names.h"
#include "runtime/sampler/hash.h"
#include "runtime/sampler/lock.h"
#include "runtime/sampler/table.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Texts are filed like names, under their hash. One whose hash is taken goes under the next number. */
static table texts = TABLE_OF(lapse_name, sizeof(uint64_t));
static table names[] = {TABLE_OF(lapse_name, sizeof(uint64_t)), TABLE_OF(lapse_name, sizeof(uint64_t))};
static _Atomic uint64_t version;

static const char *look_up(const table *in, uint64_t id)
{
    uint32_t position = table_find(in, &id);
    return position == TABLE_NONE ? NULL : ((const lapse_name *)in->items)[position].name;
}

static const char *intern(const char *text)
{
    uint64_t hash = 1;
    for (const char *at = text; *at; at++)
        hash = hash_add(hash, (unsigned char)*at);
    for (const char *known; (known = look_up(&texts, hash)); hash++)
        if (strcmp(known, text) == 0)
            return known;
    char *copy = strdup(text);
    lapse_name item = {hash, copy};
    if (copy && table_append(&texts, &item) != TABLE_NONE)
        return copy;
    free(copy);
    return NULL;
}

const char *names_intern(const char *text)
{
    lock_take(LOCK_NAMES);
    const char *interned = intern(text);
    lock_drop(LOCK_NAMES);
    return interned;
}

lapse_status names_set(names_kind kind, uint64_t id, const char *name)
{
    lapse_name item = {id, name ? names_intern(name) : NULL};
    if (name && !item.name)
        return LAPSE_ERROR_MEMORY;
    lock_take(LOCK_NAMES);
    uint32_t position = name ? table_intern(&names[kind], &item) : table_find(&names[kind], &item);
    if (position != TABLE_NONE) {
        ((lapse_name *)names[kind].items)[position] = item;
        version++;
    }
    lock_drop(LOCK_NAMES);
    return name && position == TABLE_NONE ? LAPSE_ERROR_MEMORY : LAPSE_OK;
}

const char *names_get(names_kind kind, uint64_t id)
{
    lock_take(LOCK_NAMES);
    const char *name = look_up(&names[kind], id);
    lock_drop(LOCK_NAMES);
    return name;
}

uint64_t names_version(void)
{
    return version;
}

lapse_name *names_copy(names_kind kind, size_t *count)
{
    lock_take(LOCK_NAMES);
    const lapse_name *all = names[kind].items;
    lapse_name *copy = calloc((size_t)names[kind].count + 1, sizeof *copy);
    *count = 0;
    for (uint32_t i = 0; copy && i < names[kind].count; i++)
        if (all[i].name)
            copy[(*count)++] = all[i];
    lock_drop(LOCK_NAMES);
    return copy;
}

lapse_status lapse_task_set_name(uint64_t task, const char *name)
{
    return task ? names_set(NAMES_OF_TASKS, task, name) : LAPSE_ERROR_ARGUMENT;
}
