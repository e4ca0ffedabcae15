#include "runtime/debuginfo/object_bytes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

lapse_object object_file_map(const char *path)
{
    lapse_object object = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return object;
    struct stat status;
    if (fstat(descriptor, &status) == 0) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (bytes != MAP_FAILED)
            object = (lapse_object){.bytes = bytes, .size = (size_t)status.st_size};
    }
    close(descriptor);
    return object;
}

void object_file_unmap(lapse_object *object)
{
    if (object->bytes)
        munmap((void *)object->bytes, object->size);
    *object = (lapse_object){0};
}

const char *object_bytes(const lapse_object *object, uint64_t offset, uint64_t size)
{
    bool inside = object->bytes && offset <= object->size && size <= object->size - offset;
    return inside ? (const char *)object->bytes + offset : NULL;
}

bool object_read(const lapse_object *object, uint64_t offset, void *value, size_t size)
{
    const char *bytes = object_bytes(object, offset, size);
    if (bytes)
        memcpy(value, bytes, size);
    return bytes;
}

const char *object_string(const lapse_object *object, uint64_t offset)
{
    const char *text = object_bytes(object, offset, 1);
    return text && memchr(text, '\0', object->size - offset) ? text : NULL;
}

bool object_place(const lapse_object *object, size_t section, uint64_t *address)
{
    for (size_t i = 0; i < object->section_count; i++)
        if (object->sections[i].index == section) {
            *address = object->sections[i].address;
            return true;
        }
    return object->section_count == 0;
}

static int by_address(const void *left, const void *right)
{
    const object_symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    /* Names are read only for aliases, so that sorting leaves most of the string table on disk. */
    size_t a_rank = 2 * strspn(a->name, "_") + a->rank, b_rank = 2 * strspn(b->name, "_") + b->rank;
    return a_rank != b_rank ? (a_rank < b_rank) - (a_rank > b_rank) : strcmp(b->name, a->name);
}

void object_sort_symbols(object_symbols *symbols)
{
    if (symbols->count)
        qsort(symbols->items, symbols->count, sizeof *symbols->items, by_address);
}

const char *object_symbol_at(const object_symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (symbols->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address < symbols->items[low - 1].end ? symbols->items[low - 1].name : NULL;
}
