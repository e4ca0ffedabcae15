/* ELF files are read with libelf. These are the queries that more than one reader needs. Each takes a null or
 * corrupt file, and then finds nothing. */
#ifndef LAPSE_SUPPORT_ELF_LINUX_H
#define LAPSE_SUPPORT_ELF_LINUX_H

#include "runtime/support/file-layout.h"

#include <gelf.h>

/* Null if it is no ELF file. Close the result with elf_end. The bytes are not copied or changed. */
Elf *elf_open_bytes(const void *bytes, size_t size);
/* The file is mapped, since copying the symbols of a large one would hold sampling up. */
Elf *elf_open_descriptor(int descriptor);

/* Null unless the file has the section and its contents. */
Elf_Scn *elf_find_section(Elf *file, const char *name, GElf_Shdr *header);

/* The addresses of a symbol that a table, such as ".dynsym", defines. Empty if there is none. */
address_range elf_find_symbol(Elf *file, const char *table, const char *name);

/* Segments that do not lie within `file_size` bytes are left out. */
void elf_read_layout(Elf *file, uint64_t file_size, file_layout *layout);

#endif
