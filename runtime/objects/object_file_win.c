/* PE images and COFF objects. */
#include "runtime/objects/object_bytes.h"

#include <string.h>
#include <windows.h>

typedef struct {
    const lapse_object *object;
    IMAGE_FILE_HEADER header;
    uint64_t optional_header, sections, strings; /* offsets */
} coff_file;

static bool open_coff(const lapse_object *object, coff_file *file)
{
    IMAGE_DOS_HEADER stub;
    bool is_image = object_read(object, 0, &stub, sizeof stub) && stub.e_magic == IMAGE_DOS_SIGNATURE;
    uint64_t start = is_image ? (uint32_t)stub.e_lfanew + sizeof(DWORD) : 0;
    if (!object_read(object, start, &file->header, sizeof file->header))
        return false;
    file->object = object;
    file->optional_header = start + sizeof file->header;
    file->sections = file->optional_header + file->header.SizeOfOptionalHeader;
    file->strings =
        file->header.PointerToSymbolTable + (uint64_t)file->header.NumberOfSymbols * IMAGE_SIZEOF_SYMBOL;
    return file->header.Machine == IMAGE_FILE_MACHINE_AMD64;
}

static bool read_section(const coff_file *file, size_t index, IMAGE_SECTION_HEADER *section)
{
    return index < file->header.NumberOfSections &&
           object_read(file->object, file->sections + index * sizeof *section, section, sizeof *section);
}

/* Nothing reads sections here, since the shim is not built for Windows. */
object_section object_file_section(const lapse_object *object, const char *name)
{
    (void)object, (void)name;
    return (object_section){0};
}

void object_file_relocate(const lapse_object *object, const object_section *section, void *copy)
{
    (void)object, (void)section, (void)copy;
}

/* PDB files are not read. */
object_identity object_file_identity(const lapse_object *image)
{
    (void)image;
    return (object_identity){0};
}

/* ---- The symbol table, which mingw-w64 and LLVM write ---- */

static void add_symbol(arena *memory, const coff_file *file, const IMAGE_SYMBOL *symbol,
                       object_symbols *symbols)
{
    IMAGE_SECTION_HEADER section;
    size_t index = (size_t)symbol->SectionNumber - 1;
    if (!ISFCN(symbol->Type) || !read_section(file, index, &section))
        return;
    uint64_t base = section.VirtualAddress;
    const char *name = symbol->N.Name.Short
                           ? arena_copy(memory, symbol->N.ShortName, sizeof symbol->N.ShortName)
                           : object_string(file->object, file->strings + symbol->N.Name.Long);
    if (name && object_place(file->object, index, &base))
        ARRAY_APPEND(
            memory, *symbols,
            (object_symbol){base + symbol->Value, base + section.SizeOfRawData, name,
                            symbol->StorageClass == IMAGE_SYM_CLASS_EXTERNAL ? SYMBOL_GLOBAL : SYMBOL_LOCAL,
                            false});
}

static void read_symbol_table(arena *memory, const coff_file *file, object_symbols *symbols)
{
    IMAGE_SYMBOL symbol;
    for (uint64_t at = file->header.PointerToSymbolTable;
         at < file->strings && object_read(file->object, at, &symbol, IMAGE_SIZEOF_SYMBOL);
         at += IMAGE_SIZEOF_SYMBOL * (1u + symbol.NumberOfAuxSymbols))
        add_symbol(memory, file, &symbol, symbols);
}

/* ---- The exports, which are all that a system library has ---- */

static uint64_t offset_of(const coff_file *file, uint64_t address)
{
    IMAGE_SECTION_HEADER section;
    for (size_t i = 0; read_section(file, i, &section); i++)
        if (address - section.VirtualAddress < section.SizeOfRawData)
            return section.PointerToRawData + address - section.VirtualAddress;
    return UINT64_MAX;
}

static bool read_item(const coff_file *file, uint32_t table, size_t index, void *item, size_t size)
{
    return object_read(file->object, offset_of(file, table + (uint64_t)index * size), item, size);
}

/* Most functions are not exported, and must not take the name of the export before them. */
static uint64_t end_of_function(const coff_file *file, IMAGE_DATA_DIRECTORY table, uint32_t start)
{
    enum { LONGEST_LEAF = 64 };
    uint64_t end = (uint64_t)start + LONGEST_LEAF;
    RUNTIME_FUNCTION row;
    for (size_t low = 0, high = table.Size / sizeof row;
         low < high && read_item(file, table.VirtualAddress, (low + high) / 2, &row, sizeof row);) {
        if (row.BeginAddress == start)
            return row.EndAddress;
        if (row.BeginAddress < start) {
            low = (low + high) / 2 + 1;
        } else {
            high = (low + high) / 2;
            end = row.BeginAddress < end ? row.BeginAddress : end;
        }
    }
    return end;
}

static void read_exports(arena *memory, const coff_file *file, object_symbols *symbols)
{
    IMAGE_OPTIONAL_HEADER64 optional;
    IMAGE_EXPORT_DIRECTORY exports;
    const IMAGE_DATA_DIRECTORY *tables = optional.DataDirectory;
    if (file->header.SizeOfOptionalHeader < sizeof optional ||
        !object_read(file->object, file->optional_header, &optional, sizeof optional) ||
        !read_item(file, tables[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress, 0, &exports, sizeof exports))
        return;
    uint32_t name_address, start;
    uint16_t ordinal;
    for (size_t i = 0; i < exports.NumberOfNames &&
                       read_item(file, exports.AddressOfNames, i, &name_address, sizeof name_address) &&
                       read_item(file, exports.AddressOfNameOrdinals, i, &ordinal, sizeof ordinal) &&
                       read_item(file, exports.AddressOfFunctions, ordinal, &start, sizeof start);
         i++) {
        const char *name = object_string(file->object, offset_of(file, name_address));
        if (name)
            ARRAY_APPEND(
                memory, *symbols,
                (object_symbol){start, end_of_function(file, tables[IMAGE_DIRECTORY_ENTRY_EXCEPTION], start),
                                name, SYMBOL_GLOBAL, false});
    }
}

void object_file_read_symbols(arena *memory, const lapse_object *object, object_symbols *symbols)
{
    coff_file file;
    if (!open_coff(object, &file))
        return;
    read_symbol_table(memory, &file, symbols);
    if (!symbols->count)
        read_exports(memory, &file, symbols);
    object_sort_symbols(memory, symbols);
}

uint64_t object_file_function_start(const lapse_object *image, uint64_t address)
{
    (void)image, (void)address;
    return 0;
}

const char *object_file_stub_target(const lapse_object *image, const object_symbols *symbols,
                                    uint64_t address)
{
    (void)image, (void)symbols, (void)address;
    return NULL;
}
