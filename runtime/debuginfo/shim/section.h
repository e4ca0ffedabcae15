/* A section of debug data, and a cursor that reads it. A compressed section is expanded only as far as it is
 * read, since a profile needs few of a file's units. */
#ifndef LAPSE_DEBUGINFO_SHIM_SECTION_H
#define LAPSE_DEBUGINFO_SHIM_SECTION_H

#include "runtime/objects/object_file.h"

#include <string.h>

typedef struct {
    const uint8_t *bytes; /* they never move */
    uint64_t size, ready; /* the bytes past `ready` have not been expanded */
    struct expansion *expansion;
} dwarf_section;

/* The section is empty if the object lacks it. */
void section_open(dwarf_section *section, const lapse_object *object, const char *name);
/* For a JIT's object, which no linker has seen. */
void section_relocate(arena *memory, dwarf_section *section, const lapse_object *object, const char *name);
void section_close(dwarf_section *section);
/* Empty unless it ends inside the section. */
const char *section_string(dwarf_section *section, uint64_t offset);

/* A read past `end` gives zero and sets `failed`, and so does every later one. So a caller may read a whole
 * structure and check once. */
typedef struct {
    dwarf_section *section;
    uint64_t at, end;
    uint64_t limit; /* at least `at`; the bytes up to it can be read at once */
    bool failed;
} cursor;

/* `end` is cut to the section's size. */
cursor cursor_over(dwarf_section *section, uint64_t at, uint64_t end);
/* The slow part of cursor_take. */
bool cursor_expand(cursor *self, uint64_t size);
void cursor_fail(cursor *self);

static inline cursor cursor_at(dwarf_section *section, uint64_t at)
{
    return cursor_over(section, at, UINT64_MAX);
}

static inline bool cursor_has_more(const cursor *self)
{
    return self->at < self->end;
}

/* Steps over some bytes. False if they are not there. */
static inline bool cursor_take(cursor *self, uint64_t size)
{
    if (size > self->limit - self->at && !cursor_expand(self, size))
        return false;
    self->at += size;
    return true;
}

/* A little-endian number of up to 8 bytes. */
static inline uint64_t cursor_number(cursor *self, unsigned size)
{
    uint64_t value = 0;
    if (cursor_take(self, size))
        for (const uint8_t *byte = self->section->bytes + self->at; size > 0; size--)
            value = value << 8 | *--byte;
    return value;
}

static inline uint64_t cursor_leb128(cursor *self, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned bits = 0;
    for (; byte & 0x80 && bits < 64; bits += 7) {
        byte = cursor_number(self, 1);
        value |= (byte & 0x7f) << bits;
    }
    return is_signed && byte & 0x40 && bits < 64 ? value | UINT64_MAX << bits : value;
}

static inline uint64_t cursor_uleb128(cursor *self)
{
    return cursor_leb128(self, false);
}

/* Empty if it does not end before `end`. */
const char *cursor_string(cursor *self);

/* Reads the length that starts a unit or a table, and ends the cursor there. Returns the size of the offsets
 * in it, which is 4 or 8. */
unsigned cursor_enter(cursor *self);

#endif
