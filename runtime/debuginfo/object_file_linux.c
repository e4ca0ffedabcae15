/* ELF. */
#include "runtime/debuginfo/object_bytes.h"

#include <elf.h>
#include <string.h>

typedef struct {
    uint64_t offset, count, names; /* `names` is the index of a section */
} section_table;

/* Numbers too large for the header are in the first section's fields. */
static section_table sections_of(const lapse_object *object)
{
    Elf64_Ehdr header;
    Elf64_Shdr first;
    if (!object_read(object, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || !header.e_shoff ||
        !object_read(object, header.e_shoff, &first, sizeof first))
        return (section_table){0};
    return (section_table){header.e_shoff, header.e_shnum ? header.e_shnum : first.sh_size,
                           header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx};
}

static bool read_section(const lapse_object *object, size_t index, Elf64_Shdr *section)
{
    section_table table = sections_of(object);
    return index < table.count &&
           object_read(object, table.offset + index * sizeof *section, section, sizeof *section);
}

/* A string table's bytes, if they end as the format promises. */
static const char *read_strings(const lapse_object *object, size_t index, size_t *size)
{
    Elf64_Shdr section;
    if (!read_section(object, index, &section) || section.sh_type != SHT_STRTAB || section.sh_size == 0)
        return NULL;
    const char *strings = object_bytes(object, section.sh_offset, section.sh_size);
    *size = section.sh_size;
    return strings && strings[section.sh_size - 1] == 0 ? strings : NULL;
}

static bool find_section(const lapse_object *object, const char *name, Elf64_Shdr *section)
{
    size_t size = 0;
    const char *names = read_strings(object, sections_of(object).names, &size);
    for (size_t i = 0; names && read_section(object, i, section); i++)
        if (section->sh_type != SHT_NOBITS && section->sh_name < size &&
            strcmp(names + section->sh_name, name) == 0)
            return object_bytes(object, section->sh_offset, section->sh_size);
    return false;
}

bool object_file_has_dwarf(const lapse_object *object)
{
    Elf64_Shdr section;
    return find_section(object, ".debug_info", &section);
}

static uint64_t padded(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* The section may have any name, and other notes. */
static void find_build_id(const lapse_object *image, const Elf64_Shdr *section, object_identity *identity)
{
    const uint64_t alignment = section->sh_addralign == 8 ? 8 : 4;
    Elf64_Nhdr note;
    for (uint64_t at = 0;
         at < section->sh_size && object_read(image, section->sh_offset + at, &note, sizeof note);) {
        const char *owner = object_bytes(image, section->sh_offset + at + sizeof note, note.n_namesz);
        at = padded(at + sizeof note + note.n_namesz, alignment);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz && owner &&
            note.n_namesz == sizeof ELF_NOTE_GNU && memcmp(owner, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            identity->build_id = object_bytes(image, section->sh_offset + at, note.n_descsz);
            identity->build_id_size = identity->build_id ? note.n_descsz : 0;
            return;
        }
        at = padded(at + note.n_descsz, alignment);
    }
}

/* The section is a path, and then a build id up to its end. */
static void find_shared_link(const lapse_object *image, object_identity *identity)
{
    Elf64_Shdr section;
    const char *link =
        find_section(image, ".gnu_debugaltlink", &section) ? object_string(image, section.sh_offset) : NULL;
    if (!link || strlen(link) + 1 >= section.sh_size)
        return;
    identity->shared_link = link;
    identity->shared_build_id = link + strlen(link) + 1;
    identity->shared_build_id_size = section.sh_size - strlen(link) - 1;
}

object_identity object_file_identity(const lapse_object *image)
{
    object_identity identity = {0};
    Elf64_Shdr section;
    for (size_t i = 0; !identity.build_id && read_section(image, i, &section); i++)
        if (section.sh_type == SHT_NOTE)
            find_build_id(image, &section, &identity);
    const char *link =
        find_section(image, ".gnu_debuglink", &section) ? object_string(image, section.sh_offset) : NULL;
    if (link && object_read(image, section.sh_offset + padded(strlen(link) + 1, 4), &identity.link_checksum,
                            sizeof identity.link_checksum))
        identity.link = link;
    find_shared_link(image, &identity);
    return identity;
}

/* A generated object's symbols are offsets into sections; a linked image's are addresses. */
static bool place_symbol(const lapse_object *object, const Elf64_Sym *symbol, uint64_t *start)
{
    *start = 0;
    bool placed = symbol->st_shndx != SHN_UNDEF && object_place(object, symbol->st_shndx, start);
    *start += symbol->st_value;
    return placed;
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
        if (object_read(object, table.sh_offset + i * sizeof symbol, &symbol, sizeof symbol) &&
            ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size && symbol.st_name < names_size &&
            place_symbol(object, &symbol, &start))
            ARRAY_APPEND(memory, *symbols,
                         (object_symbol){start, start + symbol.st_size, names + symbol.st_name,
                                         ELF64_ST_BIND(symbol.st_info) == STB_LOCAL});
    }
    object_sort_symbols(symbols);
}

/* Linkers follow the header with a sorted table of pairs of offsets from it, the first a function's start. */
uint64_t object_file_function_start(const lapse_object *image, uint64_t address)
{
    enum { ENCODED_COUNT = 0x03, ENCODED_PAIRS = 0x3b };
    struct {
        uint8_t version, pointer_encoding, count_encoding, pair_encoding;
        uint32_t pointer, count;
    } header;
    Elf64_Shdr section;
    if (!find_section(image, ".eh_frame_hdr", &section) ||
        !object_read(image, section.sh_offset, &header, sizeof header) ||
        header.count_encoding != ENCODED_COUNT || header.pair_encoding != ENCODED_PAIRS)
        return 0;
    uint64_t start = 0;
    int32_t pair[2];
    for (size_t low = 0, high = header.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (!object_read(image, section.sh_offset + sizeof header + middle * sizeof pair, pair, sizeof pair))
            return 0;
        if (section.sh_addr + (uint64_t)pair[0] <= address) {
            start = section.sh_addr + (uint64_t)pair[0];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return start;
}
