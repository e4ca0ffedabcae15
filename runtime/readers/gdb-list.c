#include "runtime/readers/gdb-list.h"
#include "runtime/readers/objects.h"
#include "runtime/support/hash.h"

#include <search.h>
#include <stdlib.h>

enum { VERSION = 1, MOST_ENTRIES = 1 << 20 };
/* An object ends with its symbols' names and its sections' addresses. */
enum { FINGERPRINT_BYTES = 1024 };

typedef struct {
    uint32_t version, action;
    uintptr_t changed, first;
} list_descriptor;

typedef struct {
    uintptr_t next, previous, object;
    uint64_t size;
} list_entry;

typedef struct {
    address_range range;
    list_entry entry;
    uint64_t fingerprint;
} announced_span;

typedef struct {
    uint64_t fingerprint;
    list_entry entry;
} found_entry;

/* A freed entry's memory may hold a new object of the same size, so the object's bytes count too. */
static uint64_t fingerprint_of(const other_process *process, list_entry entry)
{
    char tail[FINGERPRINT_BYTES];
    const size_t size = entry.size < sizeof tail ? entry.size : sizeof tail;
    return target_read(process, entry.object + entry.size - size, tail, size)
               ? hash_add(hash_add(table_hash(tail, size), entry.object), entry.size)
               : 0;
}

static void remove_span(gdb_list *self, announced_span *span)
{
    tdelete(span, &self->spans, range_compare);
    free(span);
}

static void add_span(gdb_list *self, announced_span added)
{
    announced_span *span = malloc(sizeof *span), **found = NULL;
    if (!span)
        return;
    *span = added;
    while ((found = tsearch(span, &self->spans, range_compare)) && *found != span)
        remove_span(self, *found);
    if (!found)
        free(span);
}

/* Most objects are never sampled, so only their places are kept. */
static void add_object(gdb_list *self, other_process *process, uint64_t now_ns, const found_entry *found)
{
    jit_object object;
    jit_object_read(&object, process, found->entry.object, found->entry.size, 0);
    const lapse_section *all = object.sections.items;
    for (uint32_t i = 0; i < object.sections.count; i++) {
        const address_range range = {all[i].address, all[i].address + all[i].size};
        if (all[i].executable) {
            other_process_unmap_generated(process, now_ns, range);
            add_span(self, (announced_span){range, found->entry, found->fingerprint});
        }
    }
    jit_object_free(&object);
    table_intern(&self->seen, &found->fingerprint);
}

/* An entry that does not point back to the one before is being changed, or is none. That also ends a cycle.
 */
void gdb_list_update(gdb_list *self, other_process *process, uint64_t now_ns, bool is_thorough)
{
    list_descriptor descriptor;
    found_entry next;
    table added = TABLE_OF(found_entry, 0);
    if (!target_read(process, self->descriptor, &descriptor, sizeof descriptor) ||
        descriptor.version != VERSION)
        return;
    for (uintptr_t at = descriptor.first, before = 0, count = 0;
         count < MOST_ENTRIES && target_read(process, at, &next.entry, sizeof next.entry) &&
         next.entry.previous == before;
         before = at, at = next.entry.next, count++) {
        next.fingerprint = fingerprint_of(process, next.entry);
        if (table_find(&self->seen, &next.fingerprint) == TABLE_NONE)
            table_append(&added, &next);
        else if (!is_thorough)
            break;
    }
    if (self->seen.count > MOST_ENTRIES)
        table_rewind(&self->seen);
    for (uint32_t i = added.count; i-- > 0;)
        add_object(self, process, now_ns, (const found_entry *)added.items + i);
    table_clear(&added);
}

bool gdb_list_load(gdb_list *self, other_process *process, uint64_t now_ns, uintptr_t address,
                   const code_language *language)
{
    announced_span **found = tfind(&(address_range){address, address + 1}, &self->spans, range_compare);
    if (!found)
        return false;
    announced_span *span = *found;
    jit_object object;
    const bool is_mapped = jit_object_read(&object, process, span->entry.object, span->entry.size, 0) &&
                           fingerprint_of(process, span->entry) == span->fingerprint &&
                           jit_object_code_at(&object, address) &&
                           jit_object_map(&object, process, now_ns, language);
    jit_object_free(&object);
    if (!is_mapped)
        remove_span(self, span);
    return is_mapped;
}

gdb_list gdb_list_new(uintptr_t descriptor)
{
    return (gdb_list){.descriptor = descriptor, .seen = TABLE_OF(uint64_t, sizeof(uint64_t))};
}

void gdb_list_free(gdb_list *self)
{
    table_clear(&self->seen);
    tdestroy(self->spans, free);
}
