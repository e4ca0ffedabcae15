/* Whether a function has set up its frame record (rule.h) at a given instruction. One file for each CPU works
 * that out from the instructions. */
#ifndef LAPSE_UNWIND_RECORDS_H
#define LAPSE_UNWIND_RECORDS_H

#include <stdint.h>

typedef enum {
    RECORD_ABSENT, /* as at the function's entry: in a leaf, or early in a prologue, or late in an epilogue */
    RECORD_PUSHED, /* at the stack pointer, and the frame pointer is still the caller's */
    RECORD_LINKED, /* the frame pointer points at it */
} record_status;

/* The address is that of an interrupted instruction, or of the last byte of a call. */
record_status record_status_at(uintptr_t address);

#endif
