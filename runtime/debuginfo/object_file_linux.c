/* ELF. What these functions give out points into the object's own bytes, so it outlasts libelf's handle. */
#include "runtime/debuginfo/object_bytes.h"
#include "runtime/support/elf-linux.h"
#include "runtime/unwind/rules.h"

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

bool object_file_has_dwarf(const lapse_object *object)
{
    Elf *file = elf_open_bytes(object->bytes, object->size);
    const bool has_dwarf = find_contents(object, file, ".debug_info").bytes;
    elf_end(file);
    return has_dwarf;
}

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
    elf_end(file);
    return identity;
}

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
        uint64_t base = 0;
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size && symbol.st_name < names.size &&
            symbol.st_shndx != SHN_UNDEF && object_place(object, symbol.st_shndx, &base))
            ARRAY_APPEND(memory, *symbols,
                         (object_symbol){base + symbol.st_value, base + symbol.st_value + symbol.st_size,
                                         (const char *)names.bytes + symbol.st_name,
                                         GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
    }
    elf_end(file);
    object_sort_symbols(symbols);
}

uint64_t object_file_function_start(const lapse_object *image, uint64_t address)
{
    file_layout layout;
    Elf *file = elf_open_bytes(image->bytes, image->size);
    elf_read_layout(file, image->size, &layout);
    elf_end(file);
    code_record code = {.description.object = *image};
    code_use_file(&code, &layout);
    address_range function;
    return rules_function_extent(&code, address, &function) ? function.low : 0;
}
