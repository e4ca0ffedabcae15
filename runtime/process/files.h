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
