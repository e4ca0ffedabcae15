#include "runtime/process/other-process.h"
#include "runtime/support/lock.h"

#include <stdlib.h>
#include <sys/uio.h>

/* ---- Mappings. Each one in either table holds a reference to its file ---- */

static process_mapping *find_overlap(const table *current, address_range range)
{
    return current->count && range.low < range.high
               ? bsearch(&range, current->items, current->count, sizeof(process_mapping), range_compare)
               : NULL;
}

/* Keeps the table in order of address. */
static void insert(table *into, process_mapping mapping, address_range range)
{
    mapping.range = range;
    uint32_t position = range.low < range.high ? table_append(into, &mapping) : TABLE_NONE;
    if (position == TABLE_NONE)
        return;
    process_mapping *all = into->items;
    for (; position && all[position - 1].range.low > range.low; position--)
        all[position] = all[position - 1];
    all[position] = mapping;
    files_retain(mapping.file);
}

void other_process_unmap(other_process *self, uint64_t time_ns, address_range range)
{
    for (process_mapping *found; (found = find_overlap(&self->current, range));) {
        process_mapping old = *found, *end = (process_mapping *)self->current.items + --self->current.count;
        memmove(found, found + 1, (size_t)(end - found) * sizeof *found);
        insert(&self->current, old, (address_range){old.range.low, range.low});
        insert(&self->current, old, (address_range){range.high, old.range.high});
        old.until_ns = time_ns;
        insert(&self->ended, old,
               (address_range){old.range.low > range.low ? old.range.low : range.low,
                               old.range.high < range.high ? old.range.high : range.high});
        files_release(old.file);
    }
}

void other_process_unmap_generated(other_process *self, uint64_t time_ns, address_range range)
{
    for (uint32_t i = find_overlap(&self->current, range) ? self->current.count : 0; i-- > 0;) {
        const process_mapping *mapping = (const process_mapping *)self->current.items + i;
        if (range_compare(&mapping->range, &range) == 0 && files_is_generated(mapping->file))
            other_process_unmap(self, time_ns, mapping->range);
    }
}

void other_process_map(other_process *self, uint64_t time_ns, address_range range, uintptr_t bias,
                       mapped_file *file)
{
    other_process_unmap(self, time_ns, range);
    insert(&self->current, (process_mapping){range, bias, file, time_ns, UINT64_MAX}, range);
}

void other_process_forget(other_process *self, uint64_t time_ns)
{
    process_mapping *all = self->ended.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->ended.count; i++)
        if (all[i].until_ns > time_ns)
            all[kept++] = all[i];
        else
            files_release(all[i].file);
    self->ended.count = kept;
}

bool other_process_has_file_at(const other_process *self, uintptr_t address)
{
    return find_overlap(&self->current, (address_range){address, address + 1});
}

static const process_mapping *find_mapping(const other_process *self, uint64_t time_ns, uintptr_t address)
{
    const process_mapping *found = find_overlap(&self->current, (address_range){address, address + 1});
    if (found && found->from_ns <= time_ns)
        return found;
    const process_mapping *all = self->ended.items;
    for (uint32_t i = 0; i < self->ended.count; i++)
        if (range_holds(all[i].range, address, 1) && all[i].from_ns <= time_ns && time_ns < all[i].until_ns)
            return &all[i];
    return NULL;
}

/* ---- What the walker asks for ---- */

/* The code's own bias is zero, unless it is the vDSO, for which our own copy stands in. */
static code_place find_code(const profiled_process *self, uint64_t time_ns, uintptr_t address)
{
    const process_mapping *mapping = find_mapping((const other_process *)self, time_ns, address);
    code_record *code = mapping ? files_code(mapping->file) : NULL;
    return (code_place){code, code ? address - mapping->bias + code->description.bias : address};
}

static bool read_code(const profiled_process *self, uint64_t time_ns, uintptr_t address, void *into,
                      size_t size)
{
    lock_take(LOCK_CODE);
    const code_place place = find_code(self, time_ns, address);
    const bool was_read = place.code && code_read(place.code, place.address, into, size);
    lock_drop(LOCK_CODE);
    return was_read;
}

size_t other_process_read(const other_process *self, uintptr_t address, void *into, size_t size)
{
    const ssize_t copied = process_vm_readv(self->reader, &(struct iovec){into, size}, 1,
                                            &(struct iovec){(void *)address, size}, 1, 0);
    return copied > 0 ? (size_t)copied : 0;
}

static bool read_memory(const profiled_process *self, uintptr_t address, void *into, size_t size)
{
    return other_process_read((const other_process *)self, address, into, size) == size;
}

/* ---- The object ---- */

other_process other_process_new(pid_t id)
{
    return (other_process){
        .base = {.id = id, .read_memory = read_memory, .read_code = read_code, .find_code = find_code},
        .reader = id,
        .current = TABLE_OF(process_mapping, 0),
        .ended = TABLE_OF(process_mapping, 0)};
}

void other_process_free(other_process *self)
{
    for (uint32_t i = 0; i < self->current.count; i++)
        files_release(((process_mapping *)self->current.items)[i].file);
    other_process_forget(self, UINT64_MAX);

    table_clear(&self->current);
    table_clear(&self->ended);
}
