#include "runtime/debuginfo/object_file.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_BUILD_ID = 64 };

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

static const char *bytes_at(const lapse_object *object, uint64_t offset, uint64_t size)
{
    bool inside = object->bytes && offset <= object->size && size <= object->size - offset;
    return inside ? (const char *)object->bytes + offset : NULL;
}

/* Copies, since nothing aligns the bytes of a generated object. */
static bool read_at(const lapse_object *object, uint64_t offset, void *value, size_t size)
{
    const char *bytes = bytes_at(object, offset, size);
    if (bytes)
        memcpy(value, bytes, size);
    return bytes;
}

static bool read_header(const lapse_object *object, Elf64_Ehdr *header)
{
    return read_at(object, 0, header, sizeof *header) && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_ident[EI_CLASS] == ELFCLASS64;
}

static bool read_section(const lapse_object *object, size_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    return read_header(object, &header) && index < header.e_shnum &&
           read_at(object, header.e_shoff + index * sizeof *section, section, sizeof *section);
}

/* A string table's bytes, if they end as the format promises. */
static const char *read_strings(const lapse_object *object, size_t index, size_t *size)
{
    Elf64_Shdr section;
    if (!read_section(object, index, &section) || section.sh_type != SHT_STRTAB || section.sh_size == 0)
        return NULL;
    const char *strings = bytes_at(object, section.sh_offset, section.sh_size);
    *size = section.sh_size;
    return strings && strings[section.sh_size - 1] == 0 ? strings : NULL;
}

static bool find_section(const lapse_object *object, const char *name, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    size_t size = 0;
    const char *names = read_header(object, &header) ? read_strings(object, header.e_shstrndx, &size) : NULL;
    for (size_t i = 0; names && read_section(object, i, section); i++)
        if (section->sh_type != SHT_NOBITS && section->sh_name < size &&
            strcmp(names + section->sh_name, name) == 0)
            return bytes_at(object, section->sh_offset, section->sh_size);
    return false;
}

bool object_file_has_dwarf(const lapse_object *object)
{
    Elf64_Shdr section;
    return find_section(object, ".debug_info", &section);
}

lapse_object object_file_map_debug(const lapse_object *image)
{
    Elf64_Shdr section;
    Elf64_Nhdr note;
    unsigned char id[LONGEST_BUILD_ID];
    if (!find_section(image, ".note.gnu.build-id", &section) ||
        !read_at(image, section.sh_offset, &note, sizeof note) || note.n_descsz < 2 ||
        note.n_descsz > sizeof id ||
        !read_at(image, section.sh_offset + sizeof note + sizeof ELF_NOTE_GNU, id, note.n_descsz))
        return (lapse_object){0};
    char digits[2 * LONGEST_BUILD_ID + 1], path[sizeof digits + 64];
    for (size_t i = 0; i < note.n_descsz; i++)
        snprintf(digits + 2 * i, 3, "%02x", id[i]);
    snprintf(path, sizeof path, "/usr/lib/debug/.build-id/%.2s/%s.debug", digits, digits + 2);
    return object_file_map(path);
}

/* A generated object's symbols are offsets into sections; a linked image's are addresses. */
static bool place_symbol(const lapse_object *object, const Elf64_Sym *symbol, uint64_t *start)
{
    *start = symbol->st_value;
    for (size_t i = 0; i < object->section_count; i++)
        if (object->sections[i].index == symbol->st_shndx) {
            *start += object->sections[i].address;
            return true;
        }
    return object->section_count == 0 && symbol->st_shndx != SHN_UNDEF;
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

void object_file_read_symbols(region *memory, const lapse_object *object, object_symbols *symbols)
{
    Elf64_Shdr table;
    if (!find_section(object, ".symtab", &table) && !find_section(object, ".dynsym", &table))
        return;
    size_t names_size = 0;
    const char *names = read_strings(object, table.sh_link, &names_size);
    if (!names)
        return;
    ARRAY_RESERVE(memory, *symbols, table.sh_size / sizeof(Elf64_Sym));
    for (size_t i = 0; i < table.sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        uint64_t start = 0;
        if (read_at(object, table.sh_offset + i * sizeof symbol, &symbol, sizeof symbol) &&
            ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size && symbol.st_name < names_size &&
            place_symbol(object, &symbol, &start))
            ARRAY_APPEND(memory, *symbols,
                         (object_symbol){start, start + symbol.st_size, names + symbol.st_name,
                                         ELF64_ST_BIND(symbol.st_info) == STB_LOCAL});
    }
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
