/* Where a function stands with its frame record: the caller's frame pointer and the return address, side by
 * side at the frame pointer. It is read from the instructions, by one file for each CPU. */
#ifndef LAPSE_SAMPLER_RECORDS_H
#define LAPSE_SAMPLER_RECORDS_H

#include <stdint.h>

typedef enum {
    RECORD_ABSENT, /* as at the function's entry: in a leaf, or early in a prologue, or late in an epilogue */
    RECORD_PUSHED, /* at the stack pointer, and the frame pointer is still the caller's */
    RECORD_LINKED,
} record_status;

/* The address is that of an interrupted instruction, or of the last byte of a call. */
record_status record_status_at(uintptr_t address);

#endif
