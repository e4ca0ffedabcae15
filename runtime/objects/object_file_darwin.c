/* Mach-O images and objects, on disk, in the shared cache or generated. Fat files are not read. */
#include "runtime/objects/object_bytes.h"

#include <mach-o/loader.h>
#include <mach-o/nlist.h>
#include <string.h>

typedef struct {
    struct section_64 sections[MAX_SECT];
    size_t section_count;
    struct symtab_command table;
    struct linkedit_data_command starts;
    uint64_t text_address;
    uint64_t shift; /* from an offset of the symbol table to one in the object's bytes */
} mach_file;

static void read_segment(const lapse_object *object, uint64_t offset, bool is_mapped, mach_file *file)
{
    struct segment_command_64 segment;
    if (!object_read(object, offset, &segment, sizeof segment))
        return;
    if (strncmp(segment.segname, SEG_TEXT, sizeof segment.segname) == 0) {
        file->text_address = segment.vmaddr;
        file->shift -= is_mapped ? segment.vmaddr : 0;
    }
    if (is_mapped && strncmp(segment.segname, SEG_LINKEDIT, sizeof segment.segname) == 0)
        file->shift += segment.vmaddr - segment.fileoff;
    for (size_t i = 0; i < segment.nsects && file->section_count < MAX_SECT; i++)
        if (object_read(object, offset + sizeof segment + i * sizeof *file->sections,
                        &file->sections[file->section_count], sizeof *file->sections))
            file->section_count++;
}

static void read_commands(const lapse_object *object, mach_file *file)
{
    struct mach_header_64 header;
    struct load_command command;
    *file = (mach_file){0};
    if (!object_read(object, 0, &header, sizeof header) || header.magic != MH_MAGIC_64)
        return;
    uint64_t offset = sizeof header;
    for (uint32_t i = 0;
         i < header.ncmds && object_read(object, offset, &command, sizeof command) && command.cmdsize; i++) {
        if (command.cmd == LC_SEGMENT_64)
            read_segment(object, offset, header.flags & MH_DYLIB_IN_CACHE, file);
        else if (command.cmd == LC_SYMTAB)
            object_read(object, offset, &file->table, sizeof file->table);
        else if (command.cmd == LC_FUNCTION_STARTS)
            object_read(object, offset, &file->starts, sizeof file->starts);
        offset += command.cmdsize;
    }
}

/* Mach-O has two underscores for ELF's dot, and cuts a name to 16 bytes. */
object_section object_file_section(const lapse_object *object, const char *name)
{
    mach_file file;
    read_commands(object, &file);
    for (size_t i = 0; i < file.section_count; i++) {
        const struct section_64 *section = &file.sections[i];
        const char *bytes = object_bytes(object, section->offset, section->size);
        if (bytes && strncmp(section->sectname + 2, name + 1, sizeof section->sectname - 2) == 0)
            return (object_section){
                {.bytes = bytes, .size = section->size}, SECTION_PLAIN, section->size, section->addr, i};
    }
    return (object_section){0};
}

bool object_file_is_relocatable(const lapse_object *object)
{
    struct mach_header_64 header;
    return object_read(object, 0, &header, sizeof header) && header.filetype == MH_OBJECT;
}

/* An object gives each of its sections an address, and its debug data already uses those. */
void object_file_relocate(const lapse_object *object, const object_section *section, void *copy)
{
    (void)object, (void)section, (void)copy;
}

uint64_t object_file_debug_address(const lapse_object *object, uint64_t address)
{
    mach_file file;
    read_commands(object, &file);
    for (size_t i = 0; i < object->section_count; i++) {
        const lapse_section *loaded = &object->sections[i];
        if (address - loaded->address < loaded->size && loaded->index < file.section_count)
            return file.sections[loaded->index].addr + (address - loaded->address);
    }
    return address;
}

/* dSYM bundles are not looked for. */
object_identity object_file_identity(const lapse_object *image)
{
    (void)image;
    return (object_identity){0};
}

/* A name from C has an underscore before it. One without is the assembler's own. */
static void add_symbol(arena *memory, const lapse_object *object, const mach_file *file,
                       const struct nlist_64 *symbol, object_symbols *symbols)
{
    size_t index = symbol->n_sect - 1u;
    if (symbol->n_type & N_STAB || (symbol->n_type & N_TYPE) != N_SECT || index >= file->section_count)
        return;
    const struct section_64 *section = &file->sections[index];
    const char *name = object_string(object, file->shift + file->table.stroff + symbol->n_un.n_strx);
    uint64_t base = section->addr;
    if (section->flags & S_ATTR_SOME_INSTRUCTIONS && name && name[0] == '_' &&
        object_place(object, index, &base))
        ARRAY_APPEND(memory, *symbols,
                     (object_symbol){base + symbol->n_value - section->addr, base + section->size, name + 1,
                                     symbol->n_type & N_EXT ? SYMBOL_GLOBAL : SYMBOL_LOCAL, false});
}

/* The linker lists where each function starts, as LEB128 distances from the one before, and ends with a zero.
 */
typedef struct {
    const char *at, *end;
    uint64_t start;
} function_list;

static function_list functions_of(const lapse_object *image, const mach_file *file)
{
    const char *bytes = object_bytes(image, file->shift + file->starts.dataoff, file->starts.datasize);
    return (function_list){bytes, bytes ? bytes + file->starts.datasize : NULL, file->text_address};
}

static bool next_function(function_list *list)
{
    uint64_t distance = 0;
    for (unsigned shift = 0; list->at != list->end && shift < 64; shift += 7) {
        distance |= (uint64_t)(*list->at & 0x7f) << shift;
        if (!(*list->at++ & 0x80))
            break;
    }
    list->start += distance;
    return distance != 0;
}

/* A symbol has no size, and must not name the stripped functions after it. */
static void end_symbols(function_list list, object_symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++) {
        object_symbol *symbol = &symbols->items[i];
        while (list.start <= symbol->start)
            if (!next_function(&list))
                return;
        symbol->end = list.start < symbol->end ? list.start : symbol->end;
    }
}

void object_file_read_symbols(arena *memory, const lapse_object *object, object_symbols *symbols)
{
    mach_file file;
    read_commands(object, &file);
    struct nlist_64 symbol;
    uint64_t first = file.shift + file.table.symoff;
    for (uint32_t i = 0;
         i < file.table.nsyms && object_read(object, first + i * sizeof symbol, &symbol, sizeof symbol); i++)
        add_symbol(memory, object, &file, &symbol, symbols);
    object_sort_symbols(memory, symbols);
    end_symbols(functions_of(object, &file), symbols);
}

uint64_t object_file_function_start(const lapse_object *image, uint64_t address)
{
    mach_file file;
    read_commands(image, &file);
    uint64_t start = 0;
    for (function_list list = functions_of(image, &file); next_function(&list) && list.start <= address;)
        start = list.start;
    return start;
}

const char *object_file_stub_target(const lapse_object *image, const object_symbols *symbols,
                                    uint64_t address)
{
    (void)image, (void)symbols, (void)address;
    return NULL;
}
