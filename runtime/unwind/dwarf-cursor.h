/* Reads the numbers of DWARF's formats from a piece of code, whether that is loaded or in a file.
 * A read past `end`, or of memory that is not there, gives zero and sets `failed`, which stays set. So a
 * caller may read a whole structure and check once. */
#ifndef LAPSE_UNWIND_DWARF_CURSOR_H
#define LAPSE_UNWIND_DWARF_CURSOR_H

#include "runtime/process/code.h"

typedef struct {
    const code_record *code;
    uintptr_t at, end;
    bool failed;
    code_bytes window;  /* the bytes that can be read without a system call */
    uint8_t block[512]; /* holds them for code that is not resident */
} dwarf_cursor;

/* The DW_EH_PE encodings of pointers: a format in the low four bits, and what the value counts from. */
enum { POINTER_FORMAT = 0x0f, POINTER_OMITTED = 0xff };

void dwarf_open(dwarf_cursor *self, const code_record *code);
void dwarf_seek(dwarf_cursor *self, address_range range);

/* Little-endian integers of 1 to 8 bytes. */
uint64_t dwarf_unsigned(dwarf_cursor *self, unsigned size);
int64_t dwarf_signed(dwarf_cursor *self, unsigned size);
uint64_t dwarf_uleb128(dwarf_cursor *self);
int64_t dwarf_sleb128(dwarf_cursor *self);
/* Steps over a block that starts with its length, and gives the place of its contents. */
address_range dwarf_block(dwarf_cursor *self);

/* Zero if the size varies or the encoding is unknown. */
unsigned dwarf_pointer_size(uint8_t encoding);
/* `data_base` is what a DW_EH_PE_datarel pointer counts from. */
uintptr_t dwarf_pointer(dwarf_cursor *self, uint8_t encoding, uintptr_t data_base);

#endif
