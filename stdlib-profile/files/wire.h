/* The wire format of protocol buffers, as far as pprof uses it. */
#ifndef LAPSE_PROFILE_FILES_WIRE_H
#define LAPSE_PROFILE_FILES_WIRE_H

#include "stdlib-profile/files/reading.h"

typedef struct {
    arena *memory;
    ARRAY_OF(unsigned char) bytes;
} wire_output;

void wire_put_varint(wire_output *out, uint64_t value);
/* Leaves out a zero, which is every field's default. */
void wire_put_number(wire_output *out, uint32_t field, uint64_t value);
void wire_put_bytes(wire_output *out, uint32_t field, const void *bytes, size_t size);
/* What is put between these two becomes the bytes of one field. They nest. */
size_t wire_open(wire_output *out, uint32_t field);
void wire_close(wire_output *out, size_t opened);

/* `bytes` holds a field's content, and for a number its encoding, so that a repeated number reads the same
 * whether it was packed or not. `value` is zero unless the field is a number. */
typedef struct {
    uint64_t number, value;
    byte_span bytes;
} wire_field;

/* These take from the front of `rest`, and refuse the file if it is malformed. */
uint64_t wire_take_varint(reading *file, byte_span *rest);
/* False at the end. */
bool wire_take_field(reading *file, byte_span *rest, wire_field *field);
/* Sets `values[n]` to field n of a message, for each n below `count`; zero if it is absent. */
void wire_read_numbers(reading *file, byte_span message, uint64_t *values, size_t count);

#endif
