/* The files from which other processes run code, on Linux. A file is opened as soon as a process is known to
 * have mapped it, so that it can still be read after it was replaced or removed. Its contents are read when a
 * walk first needs them. Processes that map the same file share it. One thread at a time may call these. */
#ifndef LAPSE_PROCESS_FILES_H
#define LAPSE_PROCESS_FILES_H

#include "runtime/process/code.h"

#include <sys/types.h>

typedef struct mapped_file mapped_file;

/* Enough of the start of a file to hold its program headers and its build id. */
enum { FILE_HEADER_WORDS = 192 };

SYSTEM_READS_FRAMES static inline uint64_t files_hash_header(const uint64_t header[FILE_HEADER_WORDS])
{
    uint64_t hash = 0;
    for (int i = 0; i < FILE_HEADER_WORDS; i++)
        hash = ((hash << 23 | hash >> 41) ^ header[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

/* Returns a reference, or null if memory ran out. `header_hash` is of the bytes that the process has mapped.
 * If no file at the path matches it, the result is code without names or unwind data. Unless `process` is
 * zero, the path is also tried under that process's root directory. */
mapped_file *files_find(const char *path, uint64_t header_hash, pid_t process);
void files_retain(mapped_file *file);
void files_release(mapped_file *file);

/* The caller holds LOCK_CODE. The record lasts as long as our process. Null if memory ran out. */
code_record *files_code(mapped_file *file);
/* Call after the last release. Code whose file has been overwritten loses its names. */
void files_close(void);

#endif
