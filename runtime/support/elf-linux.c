#include "runtime/support/elf-linux.h"

#include <string.h>

/* libelf also opens archives, and files of no kind that it knows. */
static Elf *only_elf(Elf *file)
{
    if (elf_kind(file) == ELF_K_ELF)
        return file;
    elf_end(file);
    return NULL;
}

Elf *elf_open_bytes(const void *bytes, size_t size)
{
    elf_version(EV_CURRENT);
    return bytes ? only_elf(elf_memory((char *)bytes, size)) : NULL;
}

Elf *elf_open_descriptor(int descriptor)
{
    elf_version(EV_CURRENT);
    return only_elf(elf_begin(descriptor, ELF_C_READ_MMAP, NULL));
}

Elf_Scn *elf_find_section(Elf *file, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
        const char *found = gelf_getshdr(section, header) ? elf_strptr(file, names, header->sh_name) : NULL;
        if (found && header->sh_type != SHT_NOBITS && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

address_range elf_find_symbol(Elf *file, const char *table, const char *name)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Scn *section = elf_find_section(file, table, &header);
    Elf_Data *symbols = elf_getdata(section, NULL),
             *names = section ? elf_getdata(elf_getscn(file, header.sh_link), NULL) : NULL;
    const size_t size = strlen(name) + 1;
    for (int i = 0; names && names->d_buf && gelf_getsym(symbols, i, &symbol); i++)
        if (symbol.st_shndx != SHN_UNDEF &&
            range_holds((address_range){0, names->d_size}, symbol.st_name, size) &&
            memcmp((const char *)names->d_buf + symbol.st_name, name, size) == 0)
            return (address_range){symbol.st_value, symbol.st_value + symbol.st_size};
    return (address_range){0};
}

/* Without section headers nothing says where .eh_frame ends, so this takes the whole segment. */
static file_segment find_unwind_data(const file_layout *layout)
{
    const address_range entries = layout->unwind_entries;
    const address_range index = layout->unwind_index.high ? layout->unwind_index : entries;
    const address_range both = {index.low < entries.low ? index.low : entries.low,
                                index.high > entries.high ? index.high : entries.high};
    for (const file_segment *next = layout->segments; next < layout->segments + layout->segment_count;
         next++) {
        if (entries.high && range_holds(next->range, both.low, both.high - both.low))
            return (file_segment){both, next->offset + (both.low - next->range.low), false};
        if (index.high && range_holds(next->range, index.low, 1))
            return *next;
    }
    return (file_segment){0};
}

void elf_read_layout(Elf *file, uint64_t file_size, file_layout *layout)
{
    GElf_Phdr segment;
    GElf_Shdr section;
    *layout = (file_layout){0};
    for (int i = 0; gelf_getphdr(file, i, &segment); i++) {
        const address_range range = {segment.p_vaddr, segment.p_vaddr + segment.p_filesz};
        if (range.low > range.high ||
            !range_holds((address_range){0, file_size}, segment.p_offset, segment.p_filesz))
            continue;
        if (segment.p_type == PT_GNU_EH_FRAME)
            layout->unwind_index = range;
        if (segment.p_type == PT_LOAD && layout->segment_count < FILE_SEGMENT_LIMIT)
            layout->segments[layout->segment_count++] =
                (file_segment){range, segment.p_offset, segment.p_flags & PF_X};
    }
    if (elf_find_section(file, ".eh_frame", &section))
        layout->unwind_entries = (address_range){section.sh_addr, section.sh_addr + section.sh_size};
    layout->unwind_data = find_unwind_data(layout);
}
