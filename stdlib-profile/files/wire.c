#include "stdlib-profile/files/wire.h"

#include <string.h>

enum { VARINT = 0, FIXED_64 = 1, SIZED = 2, FIXED_32 = 5, TYPE_BITS = 3, LONGEST_VARINT = 10 };

static size_t encode(unsigned char *into, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        into[size++] = (unsigned char)(value | 0x80);
    into[size] = (unsigned char)value;
    return size + 1;
}

void wire_put_varint(wire_output *out, uint64_t value)
{
    ARRAY_RESERVE(out->memory, out->bytes, LONGEST_VARINT);
    out->bytes.count += encode(out->bytes.items + out->bytes.count, value);
}

void wire_put_number(wire_output *out, uint32_t field, uint64_t value)
{
    if (value == 0)
        return;
    wire_put_varint(out, field << TYPE_BITS | VARINT);
    wire_put_varint(out, value);
}

void wire_put_bytes(wire_output *out, uint32_t field, const void *bytes, size_t size)
{
    size_t opened = wire_open(out, field);
    ARRAY_RESERVE(out->memory, out->bytes, size);
    memcpy(out->bytes.items + out->bytes.count, bytes, size);
    out->bytes.count += size;
    wire_close(out, opened);
}

size_t wire_open(wire_output *out, uint32_t field)
{
    wire_put_varint(out, field << TYPE_BITS | SIZED);
    return out->bytes.count;
}

void wire_close(wire_output *out, size_t opened)
{
    unsigned char length[LONGEST_VARINT];
    size_t size = out->bytes.count - opened, length_size = encode(length, size);
    ARRAY_RESERVE(out->memory, out->bytes, length_size);
    memmove(out->bytes.items + opened + length_size, out->bytes.items + opened, size);
    memcpy(out->bytes.items + opened, length, length_size);
    out->bytes.count += length_size;
}

static _Noreturn void refuse(reading *file, const char *fault)
{
    reading_refuse(file, "is not a whole pprof file: %s", fault);
}

uint64_t wire_take_varint(reading *file, byte_span *rest)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        if (rest->at == rest->end)
            refuse(file, "a number is cut short");
        unsigned char byte = *rest->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    refuse(file, "a number is too long");
}

bool wire_take_field(reading *file, byte_span *rest, wire_field *field)
{
    if (rest->at == rest->end)
        return false;
    uint64_t key = wire_take_varint(file, rest), type = key & ((1U << TYPE_BITS) - 1);
    *field = (wire_field){.number = key >> TYPE_BITS, .bytes = *rest};
    if (field->number == 0 || (type > SIZED && type != FIXED_32))
        refuse(file, "a field is of no known kind");
    if (type == VARINT) {
        field->value = wire_take_varint(file, rest);
    } else {
        uint64_t size = type == SIZED ? wire_take_varint(file, rest) : type == FIXED_64 ? 8 : 4;
        if (size > span_size(*rest))
            refuse(file, "a field is cut short");
        field->bytes.at = rest->at;
        rest->at += size;
    }
    field->bytes.end = rest->at;
    return true;
}

void wire_read_numbers(reading *file, byte_span message, uint64_t *values, size_t count)
{
    memset(values, 0, count * sizeof *values);
    for (wire_field field; wire_take_field(file, &message, &field);)
        if (field.number < count)
            values[field.number] = field.value;
}
