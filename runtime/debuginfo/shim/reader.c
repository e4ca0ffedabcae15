/* The shim's entry points, and the chain of frames at an address. */
#include "runtime/debuginfo/dwarf_shim.h"
#include "runtime/debuginfo/shim/debuginfod.h"
#include "runtime/debuginfo/shim/demangle.h"
#include "runtime/debuginfo/shim/expansion.h"
#include "runtime/debuginfo/shim/lines.h"
#include "runtime/debuginfo/shim/names.h"
#include "runtime/debuginfo/shim/scopes.h"
#include "runtime/debuginfo/shim/split.h"
#include "runtime/debuginfo/shim/unit_index.h"

#include <stdlib.h>

/* How far before an instruction without a line to look for one that has a line. */
enum { LINE_SEARCH_BYTES = 256 };
/* The most that the C library's `_start` takes. */
enum { START_BYTES = 64 };

struct dwarf_reader {
    arena memory;
    lapse_object object;
    uint64_t start; /* the program's entry point */
    dwarf_file own, shared;
    split_files split;
    unit_index units;
    scope_chain chain, earlier;
    interner declared; /* numbers the pairs of a file and an offset that `declarations` are for */
    ARRAY_OF(dwarf_frame) declarations;
    ARRAY_OF(dwarf_frame) frames;
    bool is_out_of_memory;
};

/* The calls of one function share its name, which may take long to put together. */
static dwarf_frame declaration_of(dwarf_reader *self, const dwarf_entry *scope)
{
    dwarf_entry origin;
    const bool is_only_reference = scope->tag == TAG_INLINED_SUBROUTINE && !entry_has(scope, AT_NAME) &&
                                   entry_follow(scope, AT_ORIGIN, &origin);
    const dwarf_entry *function = is_only_reference ? &origin : scope;
    const uint64_t key[] = {(uintptr_t)function->unit->file, function->offset};
    const uint32_t index = interner_add(&self->memory, &self->declared, key, sizeof key);
    if (index == self->declarations.count) {
        const dwarf_frame found = names_declaration(function, scope->unit->language);
        ARRAY_APPEND(&self->memory, self->declarations, found);
    }
    return self->declarations.items[index];
}

/* The innermost frame is at the instruction's own line, and each other at that of the call inside it. */
static source_place place_of(dwarf_unit *unit, uint64_t address, const scope_chain *chain, size_t frame)
{
    source_place place = {UINT64_MAX, 0};
    dwarf_entry call;
    if (frame == 0)
        lines_at(unit, address, &place);
    else if (entry_at(unit, chain->items[frame - 1], &call))
        place =
            (source_place){entry_number(&call, AT_CALL_FILE), (uint32_t)entry_number(&call, AT_CALL_LINE)};
    return place;
}

/* An instruction that was merged from several lines has none. It takes the line that the same activation had
 * last, which is a call's line if the earlier instruction was inlined further. */
static source_place earlier_place(dwarf_reader *self, dwarf_unit *unit, uint64_t address, uint64_t start)
{
    source_place place = {UINT64_MAX, 0};
    for (uint64_t back = 1; !place.line && back <= LINE_SEARCH_BYTES && back <= address - start; back++) {
        scopes_at(unit, address - back, &self->earlier);
        const size_t peer = self->earlier.count - self->chain.count;
        if (self->earlier.count >= self->chain.count && self->earlier.items[peer] == self->chain.items[0])
            place = place_of(unit, address - back, &self->earlier, peer);
    }
    return place;
}

/* `_start` is in every stack and seldom in any unit. Making sure of that would expand all of a compressed
 * file. */
static void find_frames(dwarf_reader *self, uint64_t address)
{
    dwarf_unit *unit =
        unit_index_find(&self->units, &self->own, address,
                        address - self->start < START_BYTES && self->own.sections[DEBUG_INFO].expansion);
    if (!unit)
        return;
    unit = split_unit(&self->split, unit);
    const uint64_t start = scopes_at(unit, address, &self->chain);
    for (size_t i = 0; i == 0 || i < self->chain.count; i++) {
        dwarf_entry scope;
        dwarf_frame frame = {.function = "", .file = ""};
        if (i < self->chain.count && entry_at(unit, self->chain.items[i], &scope))
            frame = declaration_of(self, &scope);
        source_place place = place_of(unit, address, &self->chain, i);
        if (!place.line && i == 0)
            place = earlier_place(self, unit, address, start);
        if (place.line) {
            frame.file = lines_file(unit, place.file);
            frame.line = place.line;
        }
        if (place.line || self->chain.count)
            ARRAY_APPEND(&self->memory, self->frames, frame);
    }
}

/* What was half read when memory ran out cannot be trusted, so the reader then gives no more frames. */
static size_t read_frames(dwarf_reader *self, uint64_t address, const dwarf_frame **frames)
{
    if (ARENA_FAILED(&self->memory))
        self->is_out_of_memory = true;
    if (self->is_out_of_memory)
        return 0;
    self->frames.count = 0;
    find_frames(self, object_file_debug_address(&self->object, address));
    *frames = self->frames.items;
    return self->frames.count;
}

static void close_reader(dwarf_reader *self)
{
    if (!self)
        return;
    split_close(&self->split);
    dwarf_file_close(&self->own);
    dwarf_file_close(&self->shared);
    arena_free(&self->memory);
    free(self);
}

static bool open_files(dwarf_reader *self, const lapse_object *shared)
{
    if (ARENA_FAILED(&self->memory))
        return false;
    dwarf_file_open(&self->memory, &self->own, &self->object, FILE_OWN);
    if (shared->size) {
        dwarf_file_open(&self->memory, &self->shared, shared, FILE_SHARED);
        self->own.shared = &self->shared;
    }
    return true;
}

static dwarf_reader *open_reader(const lapse_object *object, const lapse_object *shared, const char *path)
{
    dwarf_reader *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->object = *object;
    self->start = object_file_identity(object).entry_point;
    self->split.program = path;
    if (open_files(self, shared))
        return self;
    close_reader(self);
    return NULL;
}

const dwarf_shim lapse_dwarf_shim_3 = {open_reader, close_reader,    read_frames,
                                       demangle,    expansion_of_xz, debuginfod_fetch};
