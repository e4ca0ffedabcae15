#include "runtime/unwind/dwarf-cursor.h"

enum { ULEB128 = 0x01, SIGNED = 0x08, SLEB128 = 0x09, FROM_ITSELF = 0x10, FROM_DATA = 0x30 };

void dwarf_open(dwarf_cursor *self, const code_record *code)
{
    self->code = code;
    self->window = code->resident;
    self->failed = false;
}

void dwarf_seek(dwarf_cursor *self, address_range range)
{
    self->at = range.low;
    self->end = range.high;
}

/* An aligned block lies within one page, but may stick out of a file's segment. */
static bool move_window(dwarf_cursor *self)
{
    const uintptr_t low = self->at - self->at % sizeof self->block;
    if (range_holds(self->code->resident.range, self->at, 1))
        self->window = self->code->resident;
    else if (code_read(self->code, low, self->block, sizeof self->block))
        self->window = (code_bytes){{low, low + sizeof self->block}, self->block};
    else if (code_read(self->code, self->at, self->block, 1))
        self->window = (code_bytes){{self->at, self->at + 1}, self->block};
    return range_holds(self->window.range, self->at, 1);
}

static inline uint8_t next_byte(dwarf_cursor *self)
{
    self->failed = self->failed || self->at >= self->end ||
                   (!range_holds(self->window.range, self->at, 1) && !move_window(self));
    return self->failed ? 0 : self->window.bytes[self->at++ - self->window.range.low];
}

static int64_t extend_sign(uint64_t value, unsigned bits)
{
    return bits < 64 ? (int64_t)(value << (64 - bits)) >> (64 - bits) : (int64_t)value;
}

uint64_t dwarf_unsigned(dwarf_cursor *self, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)next_byte(self) << 8 * i;
    return value;
}

int64_t dwarf_signed(dwarf_cursor *self, unsigned size)
{
    return extend_sign(dwarf_unsigned(self, size), 8 * size);
}

static uint64_t read_leb128(dwarf_cursor *self, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned bits = 0; bits < 64; bits += 7) {
        const uint8_t byte = next_byte(self);
        value |= (uint64_t)(byte & 0x7f) << bits;
        if (!(byte & 0x80))
            return is_signed ? (uint64_t)extend_sign(value, bits + 7) : value;
    }
    self->failed = true;
    return 0;
}

uint64_t dwarf_uleb128(dwarf_cursor *self)
{
    return read_leb128(self, false);
}

int64_t dwarf_sleb128(dwarf_cursor *self)
{
    return (int64_t)read_leb128(self, true);
}

address_range dwarf_block(dwarf_cursor *self)
{
    const uint64_t size = dwarf_uleb128(self);
    const uintptr_t low = self->at;
    self->failed = self->failed || size > self->end - low;
    self->at += self->failed ? 0 : size;
    return (address_range){low, self->at};
}

unsigned dwarf_pointer_size(uint8_t encoding)
{
    static const uint8_t sizes[SIGNED] = {sizeof(uintptr_t), 0, 2, 4, 8};
    return sizes[encoding % SIGNED];
}

uintptr_t dwarf_pointer(dwarf_cursor *self, uint8_t encoding, uintptr_t data_base)
{
    const unsigned format = encoding & POINTER_FORMAT, origin = encoding - format,
                   size = dwarf_pointer_size(encoding);
    const uintptr_t base = origin == FROM_ITSELF ? self->at : origin == FROM_DATA ? data_base : 0;
    if (origin && !base)
        self->failed = true;
    if (size)
        return base + (format & SIGNED ? (uint64_t)dwarf_signed(self, size) : dwarf_unsigned(self, size));
    if (format != ULEB128 && format != SLEB128)
        self->failed = true;
    return base + read_leb128(self, format == SLEB128);
}
