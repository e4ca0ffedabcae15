#include "runtime/objects/object_bytes.h"
#include "runtime/support/sort.h"

#include <fcntl.h>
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

bool object_file_has_dwarf(const lapse_object *object)
{
    return object_file_section(object, ".debug_info").size;
}

void object_sort_symbols(arena *memory, object_symbols *symbols)
{
    void *spare = arena_resize(memory, NULL, symbols->count, sizeof *symbols->items);
    sort_by_key(symbols->items, spare, symbols->count, sizeof *symbols->items);
    arena_release(spare);
}

/* Leading underscores count most, then the rank, and then the length. */
static bool is_better_known(const object_symbol *symbol, const object_symbol *alias)
{
    const size_t rank = SYMBOL_RANKS * strspn(symbol->name, "_") + symbol->rank,
                 length = strlen(symbol->name);
    const size_t alias_rank = SYMBOL_RANKS * strspn(alias->name, "_") + alias->rank;
    if (rank != alias_rank)
        return rank < alias_rank;
    return length != strlen(alias->name) ? length < strlen(alias->name)
                                         : strcmp(symbol->name, alias->name) < 0;
}

/* Of the symbols that start where the last of the first `*count` does. They are taken off the count. */
static const object_symbol *best_alias(const object_symbols *symbols, size_t *count, uint64_t address,
                                       bool is_label)
{
    const object_symbol *best = NULL;
    for (const uint64_t start = symbols->items[*count - 1].start;
         *count && symbols->items[*count - 1].start == start;) {
        const object_symbol *symbol = &symbols->items[--*count];
        if (symbol->is_label == is_label && address < symbol->end && (!best || is_better_known(symbol, best)))
            best = symbol;
    }
    return best;
}

const char *object_symbol_at(const object_symbols *symbols, uint64_t address)
{
    /* A function in assembly may have labels and other functions inside it. */
    enum { MOST_INNER_SYMBOLS = 256 };
    size_t count = sorted_count_up_to(symbols->items, symbols->count, sizeof *symbols->items, address);
    const object_symbol *found = NULL;
    for (int i = 0; !found && count && i <= MOST_INNER_SYMBOLS; i++)
        found = best_alias(symbols, &count, address, false);
    return found ? found->name : NULL;
}

const object_symbol *object_label_before(const object_symbols *symbols, uint64_t address)
{
    size_t count = sorted_count_up_to(symbols->items, symbols->count, sizeof *symbols->items, address);
    const object_symbol *label = count ? best_alias(symbols, &count, address, true) : NULL;
    /* A label in a function ends with that function. */
    return label && !object_symbol_at(symbols, label->start) ? label : NULL;
}
