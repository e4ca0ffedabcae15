#include "runtime/readers/objects.h"
#include "runtime/support/elf-linux.h"

#include <stdlib.h>
#include <zlib.h>

static const char UNWIND_SECTION[] = ".eh_frame";

static bool inflate_object(jit_object *self, size_t inflated_size)
{
    uLongf size = inflated_size;
    char *inflated = size && size <= LARGEST_JIT_OBJECT ? malloc(size) : NULL;
    const bool is_whole =
        inflated && uncompress((Bytef *)inflated, &size, (Bytef *)self->bytes, self->size) == Z_OK;
    free(self->bytes);
    self->bytes = inflated;
    self->size = is_whole ? size : 0;
    return is_whole;
}

/* Only code and unwind data matter, so the names need not be the file's own. */
static void list_sections(jit_object *self, Elf *file)
{
    GElf_Shdr header;
    const Elf_Scn *unwind_data = elf_find_section(file, UNWIND_SECTION, &header);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
        if (!gelf_getshdr(section, &header) || !header.sh_addr || !header.sh_size ||
            header.sh_size > LARGEST_JIT_OBJECT || header.sh_addr > UINTPTR_MAX - header.sh_size)
            continue;
        const bool is_code = section != unwind_data && header.sh_flags & SHF_EXECINSTR;
        if (is_code || section == unwind_data)
            table_append(&self->sections,
                         &(lapse_section){is_code ? ".text" : UNWIND_SECTION, (uint32_t)elf_ndxscn(section),
                                          header.sh_addr, header.sh_size, is_code});
    }
}

bool jit_object_read(jit_object *self, const other_process *process, uintptr_t address, size_t size,
                     size_t inflated_size)
{
    *self = (jit_object){.size = size, .sections = TABLE_OF(lapse_section, 0)};
    self->bytes = size >= SELFMAG && size <= LARGEST_JIT_OBJECT ? malloc(size) : NULL;
    if (!self->bytes || !target_read(process, address, self->bytes, size) ||
        (memcmp(self->bytes, ELFMAG, SELFMAG) != 0 && !inflate_object(self, inflated_size)))
        return false;
    Elf *file = elf_open_bytes(self->bytes, self->size);
    if (gelf_getclass(file) == ELFCLASS64)
        list_sections(self, file);
    elf_end(file);
    return self->sections.count;
}

const lapse_section *jit_object_code_at(const jit_object *self, uintptr_t address)
{
    const lapse_section *all = self->sections.items;
    for (uint32_t i = 0; i < self->sections.count; i++)
        if (all[i].executable && address - all[i].address < all[i].size)
            return &all[i];
    return NULL;
}

/* Debug data is relocated by the list of sections, and LLVM would add the addresses in the headers again.
 * Returns false for a linked file, whose addresses are final. */
static bool forget_addresses(jit_object *self)
{
    Elf64_Ehdr header;
    memcpy(&header, self->bytes, sizeof header);
    for (size_t i = 0; header.e_type == ET_REL && i < header.e_shnum; i++) {
        const uint64_t offset = header.e_shoff + i * sizeof(Elf64_Shdr) + offsetof(Elf64_Shdr, sh_addr);
        if (range_holds((address_range){0, self->size}, offset, sizeof(Elf64_Addr)))
            memset(self->bytes + offset, 0, sizeof(Elf64_Addr));
    }
    return header.e_type == ET_REL;
}

/* The object's own copy of its unwind data is not relocated, so the one in use is put after the object. */
static address_range append_unwind_data(jit_object *self, const other_process *process)
{
    const lapse_section *section = self->sections.items, *end = section + self->sections.count;
    while (section < end && section->executable)
        section++;
    char *grown = section < end ? realloc(self->bytes, self->size + section->size) : NULL;
    self->bytes = grown ? grown : self->bytes;
    if (!grown || !target_read(process, section->address, grown + self->size, section->size))
        return (address_range){0};
    self->size += section->size;
    return (address_range){section->address, section->address + section->size};
}

bool jit_object_map(jit_object *self, other_process *process, uint64_t now_ns, const code_language *language)
{
    const lapse_section *all = self->sections.items;
    const size_t relocated = forget_addresses(self) ? self->sections.count : 0;
    const address_range unwind_data = append_unwind_data(self, process);
    mapped_file *file =
        files_add_generated(&(lapse_object){self->bytes, self->size, all, relocated}, unwind_data, language);
    if (!file)
        return false;
    for (uint32_t i = 0; i < self->sections.count; i++)
        if (all[i].executable)
            other_process_map(process, now_ns, (address_range){all[i].address, all[i].address + all[i].size},
                              0, file);
    files_release(file);
    return true;
}

void jit_object_free(jit_object *self)
{
    free(self->bytes);
    table_clear(&self->sections);
}
