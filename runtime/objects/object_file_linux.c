/* ELF. What these functions give out points into the object's own bytes, so it outlasts libelf's handle. */
#include "runtime/objects/object_bytes.h"
#include "runtime/support/elf-linux.h"

#include <stdio.h>
#include <string.h>

/* Empty if the section does not lie within the object. */
static lapse_object contents_of(const lapse_object *object, const GElf_Shdr *section)
{
    const char *bytes = object_bytes(object, section->sh_offset, section->sh_size);
    return (lapse_object){.bytes = bytes, .size = bytes ? section->sh_size : 0};
}

static lapse_object find_contents(const lapse_object *object, Elf *file, const char *name)
{
    GElf_Shdr section;
    return elf_find_section(file, name, &section) ? contents_of(object, &section) : (lapse_object){0};
}

/* Skips the header of a compressed section. One that claims more than deflate can reach is corrupt. */
static object_section past_header(object_section section, size_t header_size)
{
    enum { MOST_EXPANSION = 1032 };
    if (section.stored.size < header_size || section.size / MOST_EXPANSION > section.stored.size)
        return (object_section){0};
    section.stored.bytes = (const char *)section.stored.bytes + header_size;
    section.stored.size -= header_size;
    return section;
}

static object_section read_section(const lapse_object *object, Elf *file, const char *name)
{
    GElf_Shdr header;
    GElf_Chdr packing;
    Elf_Scn *found = elf_find_section(file, name, &header);
    if (!found)
        return (object_section){0};
    object_section section = {contents_of(object, &header), .address = header.sh_addr,
                              .index = elf_ndxscn(found)};
    section.size = section.stored.size;
    if (!(header.sh_flags & SHF_COMPRESSED))
        return section;
    if (!gelf_getchdr(found, &packing))
        return (object_section){0};
    section.compression = packing.ch_type == ELFCOMPRESS_ZLIB ? SECTION_ZLIB : SECTION_ZSTD;
    section.size = packing.ch_size;
    return past_header(section, gelf_fsize(file, ELF_T_CHDR, 1, EV_CURRENT));
}

/* GNU's older format has .zdebug_ for .debug_, and starts with "ZLIB" and a big-endian size. */
static object_section read_gnu_compressed(const lapse_object *object, Elf *file, const char *name)
{
    char gnu_name[64];
    snprintf(gnu_name, sizeof gnu_name, ".z%s", name + 1);
    object_section section = read_section(object, file, gnu_name);
    if (!object_read(&section.stored, strlen("ZLIB"), &section.size, sizeof section.size))
        return (object_section){0};
    section.compression = SECTION_ZLIB;
    section.size = be64toh(section.size);
    return past_header(section, strlen("ZLIB") + sizeof section.size);
}

object_section object_file_section(const lapse_object *object, const char *name)
{
    Elf *file = elf_open_bytes(object->bytes, object->size);
    object_section section = read_section(object, file, name);
    if (!section.size)
        section = read_gnu_compressed(object, file, name);
    elf_end(file);
    return section;
}

/* ---- Relocations ---- */

bool object_file_is_relocatable(const lapse_object *object)
{
    Elf64_Half type;
    return object_read(object, offsetof(Elf64_Ehdr, e_type), &type, sizeof type) && type == ET_REL;
}

/* The number of bytes of an address or an offset that a relocation writes. Zero for all other kinds. */
static size_t relocation_size(const GElf_Rela *relocation, bool is_linked)
{
    const uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (is_linked)
        return type == R_X86_64_RELATIVE || type == R_AARCH64_RELATIVE ? sizeof(uint64_t) : 0;
    if (type == R_X86_64_64 || type == R_AARCH64_ABS64)
        return sizeof(uint64_t);
    return type == R_X86_64_32 || type == R_AARCH64_ABS32 ? sizeof(uint32_t) : 0;
}

/* A symbol of a debug section is an offset into it, even if the JIT has loaded that section. */
static uint64_t symbol_value(const lapse_object *object, Elf_Data *symbols, const GElf_Rela *relocation)
{
    GElf_Sym symbol;
    if (!gelf_getsym(symbols, (int)GELF_R_SYM(relocation->r_info), &symbol))
        return 0;
    for (size_t i = 0; i < object->section_count; i++)
        if (object->sections[i].index == symbol.st_shndx && object->sections[i].executable)
            return object->sections[i].address + symbol.st_value;
    return symbol.st_value;
}

void object_file_relocate(const lapse_object *object, const object_section *section, void *copy)
{
    Elf *file = elf_open_bytes(object->bytes, object->size);
    const bool is_linked = !object_file_is_relocatable(object);
    GElf_Shdr header;
    GElf_Rela relocation;
    for (Elf_Scn *list = NULL; (list = elf_nextscn(file, list));) {
        if (!gelf_getshdr(list, &header) || header.sh_type != SHT_RELA ||
            (!is_linked && header.sh_info != section->index))
            continue;
        Elf_Data *data = elf_getdata(list, NULL),
                 *symbols = elf_getdata(elf_getscn(file, header.sh_link), NULL);
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            const uint64_t at = relocation.r_offset - (is_linked ? section->address : 0);
            const size_t size = relocation_size(&relocation, is_linked);
            if (!size || !range_holds((address_range){0, section->size}, at, size))
                continue;
            const uint64_t value = symbol_value(object, symbols, &relocation) + (uint64_t)relocation.r_addend;
            memcpy((char *)copy + at, &value, size);
        }
    }
    elf_end(file);
}

uint64_t object_file_debug_address(const lapse_object *object, uint64_t address)
{
    (void)object;
    return address;
}

/* ---- Links to debug files ---- */

/* The note may be in a section of any name, among other notes. */
static void find_build_id(const lapse_object *image, Elf_Scn *section, object_identity *identity)
{
    GElf_Shdr header;
    GElf_Nhdr note;
    Elf_Data *notes =
        gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE ? elf_getdata(section, NULL) : NULL;
    for (size_t at = 0, owner, id; notes && (at = gelf_getnote(notes, at, &note, &owner, &id));)
        if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp((const char *)notes->d_buf + owner, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            identity->build_id = object_bytes(image, header.sh_offset + id, note.n_descsz);
            identity->build_id_size = identity->build_id ? note.n_descsz : 0;
            return;
        }
}

/* The section holds a file's name, and then a checksum at the next multiple of four bytes. */
static void read_link(lapse_object section, object_identity *identity)
{
    const char *name = object_string(&section, 0);
    if (name && object_read(&section, (strlen(name) / 4 + 1) * 4, &identity->link_checksum, sizeof(uint32_t)))
        identity->link = name;
}

/* The section holds a path, and then a build id up to its end. */
static void read_shared_link(lapse_object section, object_identity *identity)
{
    const char *path = object_string(&section, 0);
    if (!path || strlen(path) + 1 == section.size)
        return;
    identity->shared_link = path;
    identity->shared_build_id = path + strlen(path) + 1;
    identity->shared_build_id_size = section.size - strlen(path) - 1;
}

object_identity object_file_identity(const lapse_object *image)
{
    object_identity identity = {0};
    Elf *file = elf_open_bytes(image->bytes, image->size);
    for (Elf_Scn *section = NULL; !identity.build_id && (section = elf_nextscn(file, section));)
        find_build_id(image, section, &identity);
    read_link(find_contents(image, file, ".gnu_debuglink"), &identity);
    read_shared_link(find_contents(image, file, ".gnu_debugaltlink"), &identity);
    GElf_Ehdr header;
    identity.entry_point = gelf_getehdr(file, &header) ? header.e_entry : 0;
    elf_end(file);
    return identity;
}

/* ---- Symbols ---- */

/* Gives the number of symbols and their string table. Null if there are none, or the last name has no end. */
static Elf_Data *find_symbols(const lapse_object *object, Elf *file, size_t *count, lapse_object *names)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_find_section(file, ".symtab", &header);
    section = section ? section : elf_find_section(file, ".dynsym", &header);
    if (!section || !gelf_getshdr(elf_getscn(file, header.sh_link), &header) || header.sh_type != SHT_STRTAB)
        return NULL;
    *names = contents_of(object, &header);
    Elf_Data *data = object_string(names, names->size - 1) ? elf_getdata(section, NULL) : NULL;
    *count = data ? data->d_size / gelf_fsize(file, ELF_T_SYM, 1, EV_CURRENT) : 0;
    return data;
}

static uint32_t rank_of(const GElf_Sym *symbol)
{
    const unsigned binding = GELF_ST_BIND(symbol->st_info);
    return binding == STB_LOCAL ? SYMBOL_LOCAL : binding == STB_WEAK ? SYMBOL_WEAK : SYMBOL_GLOBAL;
}

/* The end of a label's section. Zero if the symbol is not in code, or is one of the assembler's own, such as
 * arm64's `$x`. */
static uint64_t label_end(Elf *file, const GElf_Sym *symbol, const char *name)
{
    GElf_Shdr section;
    const bool is_in_code = symbol->st_shndx < SHN_LORESERVE &&
                            gelf_getshdr(elf_getscn(file, symbol->st_shndx), &section) &&
                            section.sh_flags & SHF_EXECINSTR;
    return is_in_code && !strchr("$.", name[0]) ? section.sh_addr + section.sh_size : 0;
}

/* A generated object's symbols are offsets into sections, and a linked image's are addresses. If memory runs
 * out, libelf's handle is not freed. */
void object_file_read_symbols(arena *memory, const lapse_object *object, object_symbols *symbols)
{
    Elf *file = elf_open_bytes(object->bytes, object->size);
    size_t count = 0;
    lapse_object names = {0};
    Elf_Data *data = find_symbols(object, file, &count, &names);
    ARRAY_RESERVE(memory, *symbols, count);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const unsigned type = GELF_ST_TYPE(symbol.st_info);
        uint64_t base = 0;
        if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
            symbol.st_name >= names.size || symbol.st_shndx == SHN_UNDEF ||
            !object_place(object, symbol.st_shndx, &base))
            continue;
        object_symbol found = {base + symbol.st_value, base + symbol.st_value + symbol.st_size,
                               (const char *)names.bytes + symbol.st_name, rank_of(&symbol),
                               .is_label = !symbol.st_size};
        if (type == STT_NOTYPE || found.is_label) {
            const uint64_t end = object->section_count ? 0 : label_end(file, &symbol, found.name);
            found.end = found.is_label || !end ? end : found.end;
        }
        if (found.start < found.end)
            ARRAY_APPEND(memory, *symbols, found);
    }
    elf_end(file);
    object_sort_symbols(memory, symbols);
}
