/* Another process on Linux, and the files that it had mapped at each time. One thread at a time may
 * use it. */
#ifndef LAPSE_PROCESS_OTHER_PROCESS_H
#define LAPSE_PROCESS_OTHER_PROCESS_H

#include "runtime/process/files.h"
#include "runtime/process/process.h"
#include "runtime/support/table.h"

typedef struct {
    address_range range;
    uintptr_t bias; /* an address in the process, less this, is the file's own address */
    mapped_file *file;
    uint64_t from_ns, until_ns; /* it was there from the first up to, but not at, the second */
} process_mapping;

typedef struct {
    profiled_process base;
    pid_t reader;  /* a live thread, through which its memory is read. At first it is the first thread */
    table current; /* of process_mapping, in order of address and without overlaps */
    table ended;   /* of process_mapping, for samples that were taken before they ended */
} other_process;

other_process other_process_new(pid_t id);
void other_process_free(other_process *self);

/* Reads its memory up to the first page that cannot be read, and returns the number of bytes. */
size_t other_process_read(const other_process *self, uintptr_t address, void *into, size_t size);

/* Whether a file is known to be mapped there now. */
bool other_process_has_file_at(const other_process *self, uintptr_t address);

/* Calls to these two come in order of time. As with mmap and munmap, they end whatever was in the range, and
 * leave the rest of a mapping that sticks out of it. A mapping for which memory runs out is lost. */
void other_process_map(other_process *self, uint64_t time_ns, address_range range, uintptr_t bias,
                       mapped_file *file);
void other_process_unmap(other_process *self, uint64_t time_ns, address_range range);
/* The same, but only for code that a JIT has generated. */
void other_process_unmap_generated(other_process *self, uint64_t time_ns, address_range range);
/* Frees the mappings that had ended by a time. Call it once no earlier sample remains to be walked. */
void other_process_forget(other_process *self, uint64_t time_ns);

#endif
