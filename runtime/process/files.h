/* The files from which other processes run code, on Linux. A file is opened as soon as a process is known to
 * have mapped it, so that it can still be read after it was replaced or removed. Its contents are read when a
 * walk first needs them. Processes that map the same file share it. One thread at a time may call these. */
#ifndef LAPSE_PROCESS_FILES_H
#define LAPSE_PROCESS_FILES_H

#include "runtime/process/code.h"

#include <sys/types.h>

typedef struct mapped_file mapped_file;

/* Returns a reference, or null if memory ran out. `path` is the file's name in reports, and `source` is where
 * it can be opened now. If that is null or cannot be opened, the result is code without names or unwind data.
 */
mapped_file *files_find(const char *path, const char *source);
/* The same for the vDSO, which has no file. */
mapped_file *files_find_system_image(void);
/* The same for an object that a JIT has generated, as for code_add_foreign. */
mapped_file *files_add_generated(const lapse_object *object, address_range unwind_data,
                                 const code_language *language);
bool files_is_generated(const mapped_file *file);

const char *files_path(const mapped_file *file);
/* The path without its directory. */
const char *files_name(const mapped_file *file);
/* It stays open while the caller has its reference. -1 if there is no file. */
int files_descriptor(const mapped_file *file);
/* As elf_find_symbol, among the exported symbols or among all. */
address_range files_find_symbol(const mapped_file *file, const char *name, bool is_exported);
/* Sets the last two fields of its code_description. */
void files_set_origin(mapped_file *file, const code_language *language, bool is_runtimes);
bool files_has_origin(const mapped_file *file);
/* Zero until a walk has needed its code. */
lapse_code files_code_id(const mapped_file *file);

/* The file's own address for the code that is mapped from an offset in it. */
uintptr_t files_address_of(const mapped_file *file, uint64_t offset);
/* False for a file that could not be opened, or that is no ELF file. */
bool files_has_code(const mapped_file *file);
void files_retain(mapped_file *file);
void files_release(mapped_file *file);

/* The caller holds LOCK_CODE. The record lasts as long as our process. Null if memory ran out. */
code_record *files_code(mapped_file *file);
/* Call before names are looked up. Code whose file has been overwritten loses its names. */
void files_drop_overwritten(void);
/* Call after the last release. */
void files_close(void);

#endif
