#include "runtime/debuginfo/shim/section.h"
#include "runtime/debuginfo/shim/expansion.h"

/* Expanding less at a time would spend longer in starting and stopping. */
enum { EXPANSION_STEP = 32 * 1024 };

void section_open(dwarf_section *section, const lapse_object *object, const char *name)
{
    const object_section found = object_file_section(object, name);
    *section = (dwarf_section){found.stored.bytes, found.size, found.size, NULL};
    if (found.compression) {
        section->expansion = expansion_begin(&found, &section->bytes);
        section->size = section->expansion ? found.size : 0;
        section->ready = 0;
    }
}

void section_relocate(arena *memory, dwarf_section *section, const lapse_object *object, const char *name)
{
    cursor whole = cursor_at(section, 0);
    if (!section->size || !cursor_take(&whole, section->size))
        return;
    const object_section found = object_file_section(object, name);
    uint8_t *copy = arena_copy(memory, section->bytes, section->size);
    object_file_relocate(object, &found, copy);
    section->bytes = copy;
}

void section_close(dwarf_section *section)
{
    if (section->expansion)
        expansion_end(section->expansion);
}

const char *section_string(dwarf_section *section, uint64_t offset)
{
    cursor text = cursor_at(section, offset);
    return cursor_string(&text);
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

cursor cursor_over(dwarf_section *section, uint64_t at, uint64_t end)
{
    cursor self = {section, at, smaller(end, section->size), at, false};
    if (at > self.end)
        cursor_fail(&self);
    return self;
}

void cursor_fail(cursor *self)
{
    self->at = self->limit = self->end;
    self->failed = true;
}

bool cursor_expand(cursor *self, uint64_t size)
{
    dwarf_section *section = self->section;
    if (size <= self->end - self->at && self->at + size > section->ready)
        section->ready =
            expansion_reach(section->expansion, smaller(self->at + size + EXPANSION_STEP, section->size));
    self->limit = smaller(section->ready, self->end);
    if (self->limit < self->at || size > self->limit - self->at)
        cursor_fail(self);
    return !self->failed;
}

const char *cursor_string(cursor *self)
{
    for (const uint64_t start = self->at; cursor_take(self, 1);) {
        const char *bytes = (const char *)self->section->bytes;
        const char *zero = memchr(bytes + self->at - 1, '\0', self->limit - self->at + 1);
        self->at = zero ? (uint64_t)(zero - bytes) + 1 : self->limit;
        if (zero)
            return bytes + start;
    }
    return "";
}

unsigned cursor_enter(cursor *self)
{
    uint64_t length = cursor_number(self, 4);
    const bool is_wide = length == UINT32_MAX;
    if (is_wide)
        length = cursor_number(self, 8);
    if (length > self->end - self->at)
        cursor_fail(self);
    else
        self->end = self->at + length;
    self->limit = smaller(self->limit, self->end);
    return is_wide ? 8 : 4;
}
