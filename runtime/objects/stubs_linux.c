/* Names the stubs of the procedure linkage table (PLT). A stub jumps through a slot of the global offset
 * table, and the relocation of that slot names the function. Linkers lay stubs out in many ways, so this
 * reads their instructions. */
#include "runtime/objects/object_bytes.h"
#include "runtime/support/elf-linux.h"

#include <string.h>

enum { STUB_BYTES = 16, SHORT_STUB_BYTES = 8, ARM64_INSTRUCTION_BYTES = 4 };

typedef struct {
    const lapse_object *image;
    Elf *file;
    GElf_Shdr section;
} stub_table;

static bool find_table(stub_table *table, uint64_t address)
{
    static const char *const NAMES[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (elf_find_section(table->file, NAMES[i], &table->section) &&
            address - table->section.sh_addr < table->section.sh_size)
            return true;
    return false;
}

static bool read_code(const stub_table *table, uint64_t address, void *into, size_t size)
{
    const uint64_t offset = address - table->section.sh_addr;
    return range_holds((address_range){0, table->section.sh_size}, offset, size) &&
           object_read(table->image, table->section.sh_offset + offset, into, size);
}

static bool is_short_stub(const uint8_t *bytes)
{
    return memcmp(bytes, "\xff\x25", 2) == 0 && memcmp(bytes + 6, "\x66\x90", 2) == 0;
}

/* `jmp *slot(%rip)`, perhaps after `endbr64`, a `bnd` prefix, or mold's `mov $index, %r11d`. */
static uint64_t x86_64_slot(const stub_table *table, uint64_t address)
{
    uint8_t bytes[STUB_BYTES] = {0};
    uint64_t start = address - (address - table->section.sh_addr) % SHORT_STUB_BYTES;
    if (!read_code(table, start, bytes, SHORT_STUB_BYTES) || !is_short_stub(bytes)) {
        start = address - (address - table->section.sh_addr) % STUB_BYTES;
        if (!read_code(table, start, bytes, STUB_BYTES))
            return 0;
    }
    size_t at = memcmp(bytes, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    at += memcmp(bytes + at, "\x41\xbb", 2) == 0 ? 6 : bytes[at] == 0xf2;
    int32_t distance;
    memcpy(&distance, bytes + at + 2, sizeof distance);
    return memcmp(bytes + at, "\xff\x25", 2) == 0 ? start + at + 6 + (uint64_t)distance : 0;
}

/* `adrp x16, page` and `ldr x17, [x16, offset]`, which two or three more instructions follow. */
static uint64_t arm64_slot(const stub_table *table, uint64_t address)
{
    uint32_t pair[2];
    address -= address % ARM64_INSTRUCTION_BYTES;
    for (int i = 0; i < 5 && read_code(table, address, pair, sizeof pair);
         i++, address -= ARM64_INSTRUCTION_BYTES)
        if ((pair[0] & 0x9f00001f) == 0x90000010 && (pair[1] & 0xffc003ff) == 0xf9400211) {
            const int64_t pages = (int64_t)((int32_t)(pair[0] << 8) >> 13) * 4 + (pair[0] >> 29 & 3);
            return ((address >> 12) + (uint64_t)pages) * 4096 + (uint64_t)(pair[1] >> 10 & 0xfff) * 8;
        }
    return 0;
}

/* A function that is chosen at load time, such as a static program's memcpy, has a relocation without a
 * symbol. It gives the address of the chooser, which has the function's name. */
static const char *slot_name(const stub_table *table, const char *list, uint64_t slot,
                             const object_symbols *symbols)
{
    GElf_Shdr header, symbol_header, names;
    GElf_Rela relocation;
    GElf_Sym symbol;
    Elf_Data *data = elf_getdata(elf_find_section(table->file, list, &header), NULL);
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        if (relocation.r_offset != slot)
            continue;
        if (!GELF_R_SYM(relocation.r_info))
            return object_symbol_at(symbols, (uint64_t)relocation.r_addend);
        Elf_Scn *dynamic = elf_getscn(table->file, header.sh_link);
        if (gelf_getsym(elf_getdata(dynamic, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol) &&
            gelf_getshdr(dynamic, &symbol_header) &&
            gelf_getshdr(elf_getscn(table->file, symbol_header.sh_link), &names))
            return object_string(table->image, names.sh_offset + symbol.st_name);
    }
    return NULL;
}

const char *object_file_stub_target(const lapse_object *image, const object_symbols *symbols,
                                    uint64_t address)
{
    stub_table table = {image, .file = elf_open_bytes(image->bytes, image->size)};
    GElf_Ehdr header;
    const char *name = NULL;
    if (gelf_getehdr(table.file, &header) && find_table(&table, address)) {
        const uint64_t slot =
            header.e_machine == EM_AARCH64 ? arm64_slot(&table, address) : x86_64_slot(&table, address);
        name = slot ? slot_name(&table, ".rela.plt", slot, symbols) : NULL;
        name = slot && !name ? slot_name(&table, ".rela.dyn", slot, symbols) : name;
    }
    elf_end(table.file);
    return name;
}
