/* Finds a function's entry in .eh_frame, through the index in .eh_frame_hdr where there is one. The Linux
 * Standard Base describes both sections under "Exception Frames". Nothing here allocates, and the data may
 * be garbage. Addresses are the code's own, as for code_read. */
#ifndef LAPSE_UNWIND_EH_FRAME_H
#define LAPSE_UNWIND_EH_FRAME_H

#include "runtime/unwind/dwarf-cursor.h"

/* A common information entry (CIE): what the entries of many functions share. */
typedef struct {
    uintptr_t address;
    uint64_t code_alignment, data_alignment, return_column; /* data_alignment is negative, modulo 2^64 */
    uint8_t pointer_encoding;
    bool has_augmentation_data, is_signal_frame;
    address_range instructions;
} eh_common;

/* A frame description entry (FDE). */
typedef struct {
    eh_common common;
    address_range function, instructions;
} eh_entry;

/* Opens the cursor on the code. False if no entry covers the address. */
bool eh_frame_find(dwarf_cursor *cursor, const code_record *code, uintptr_t address, eh_entry *entry);

/* .debug_frame has the same records, but for how an FDE refers to its CIE (DWARF 5, section 6.4.1). The
 * section is the resident part of `frames`. This opens the cursor on it, and reads one record. False if that
 * is no sound FDE. `entry` is zeroed, or is that of an earlier call. `next` is the following record, or zero.
 */
bool debug_frame_read(dwarf_cursor *cursor, const code_record *frames, uintptr_t record, eh_entry *entry,
                      uintptr_t *next);

#endif
