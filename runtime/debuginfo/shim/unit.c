#include "runtime/debuginfo/shim/unit.h"
#include "runtime/support/sort.h"

#include <stdio.h>

static const char *const SECTION_NAMES[DEBUG_SECTION_COUNT] = {
    "info", "abbrev", "str", "str_offsets", "rnglists", "line", "line_str", "ranges", "addr", "aranges"};

void dwarf_file_open(arena *memory, dwarf_file *file, const lapse_object *object, dwarf_file_kind kind)
{
    const bool is_split = kind == FILE_SPLIT;
    *file = (dwarf_file){.memory = memory,
                         .is_split = is_split,
                         .is_linked = kind != FILE_OWN || !object_file_is_relocatable(object)};
    for (int i = 0; i < (is_split ? DEBUG_SPLIT_COUNT : DEBUG_SECTION_COUNT); i++) {
        char name[32];
        snprintf(name, sizeof name, ".debug_%s%s", SECTION_NAMES[i], is_split ? ".dwo" : "");
        section_open(&file->sections[i], object, name);
        if (!file->is_linked)
            section_relocate(memory, &file->sections[i], object, name);
        file->allowance += 2 * file->sections[i].size;
    }
}

void dwarf_file_close(dwarf_file *file)
{
    for (int i = 0; i < DEBUG_SECTION_COUNT; i++)
        section_close(&file->sections[i]);
}

static dwarf_language language_of(const dwarf_entry *root)
{
    switch (entry_number(root, AT_LANGUAGE)) {
    case 0x04:
    case 0x19:
    case 0x1a:
    case 0x21:
    case 0x2a:
    case 0x2b:
        return LANGUAGE_CPP;
    case 0x07:
    case 0x08:
    case 0x0e:
    case 0x22:
    case 0x23:
    case 0x2d:
        return LANGUAGE_FORTRAN;
    case 0x1c:
        return LANGUAGE_RUST;
    case 0x1f:
        return LANGUAGE_JULIA;
    default:
        return strcmp(entry_string(root, AT_PRODUCER), "julia") == 0 ? LANGUAGE_JULIA : LANGUAGE_OTHER;
    }
}

/* Returns the offset of the unit's abbreviations. */
static uint64_t read_header(cursor *from, dwarf_unit *unit)
{
    dwarf_format *format = &unit->format;
    format->offset_size = cursor_enter(from);
    unit->end = from->end;
    format->version = (unsigned)cursor_number(from, 2);
    const uint64_t kind = format->version >= 5 ? cursor_number(from, 1) : UT_COMPILE;
    if (format->version >= 5)
        format->address_size = (unsigned)cursor_number(from, 1);
    const uint64_t abbreviations = cursor_number(from, format->offset_size);
    if (format->version < 5)
        format->address_size = (unsigned)cursor_number(from, 1);
    if (kind == UT_SKELETON || kind == UT_SPLIT_COMPILE)
        unit->split_id = cursor_number(from, 8);
    if (kind == UT_TYPE || kind == UT_SPLIT_TYPE)
        cursor_take(from, 8 + format->offset_size);
    if (format->version < 2 || format->version > 5 ||
        (format->address_size != 4 && format->address_size != 8))
        cursor_fail(from);
    return abbreviations;
}

/* A split unit does not say where its tables are. They start just after their headers. */
static void find_tables(dwarf_unit *unit, const unit_parts *parts, const dwarf_entry *root)
{
    const bool has_headers = unit->file->is_split && unit->format.version >= 5;
    const uint64_t length_size = unit->format.offset_size == 8 ? 12 : 4;
    unit->string_offsets = parts->of[DEBUG_STR_OFFSETS] +
                           (has_headers ? length_size + 4 : entry_number(root, AT_STR_OFFSETS_BASE));
    unit->range_lists =
        parts->of[DEBUG_RNGLISTS] + (has_headers ? length_size + 8 : entry_number(root, AT_RNGLISTS_BASE));
    unit->addresses = entry_number(root, AT_ADDR_BASE);
    unit->split_ranges =
        unit->file->is_split ? parts->of[DEBUG_RNGLISTS] : entry_number(root, AT_GNU_RANGES_BASE);
}

bool unit_read(dwarf_file *file, const unit_parts *parts, dwarf_unit *unit, dwarf_entry *root)
{
    *unit = (dwarf_unit){.file = file, .start = parts->of[DEBUG_INFO], .skeleton = unit};
    cursor from = cursor_at(&file->sections[DEBUG_INFO], unit->start);
    const uint64_t abbreviations = parts->of[DEBUG_ABBREV] + read_header(&from, unit);
    if (from.failed)
        return false;
    unit->root = from.at;
    unit->abbreviations = abbreviations_for(unit, abbreviations);
    if (!entry_at(unit, unit->root, root))
        return false;
    find_tables(unit, parts, root);
    unit->base_address = entry_low_address(root);
    unit->language = language_of(root);
    if (entry_has(root, AT_GNU_DWO_ID))
        unit->split_id = entry_number(root, AT_GNU_DWO_ID);
    return true;
}

static uint64_t start_of_place(const dwarf_file *file, size_t index)
{
    return index ? file->places.items[index - 1].end : 0;
}

/* Only a unit's length leads to the next one. */
dwarf_unit *unit_holding(dwarf_file *file, uint64_t offset)
{
    for (uint64_t next; (next = start_of_place(file, file->places.count)) <= offset;) {
        cursor from = cursor_at(&file->sections[DEBUG_INFO], next);
        cursor_enter(&from);
        if (from.failed)
            return NULL;
        ARRAY_APPEND(file->memory, file->places, (unit_place){from.end, NULL});
    }
    const size_t index =
        sorted_count_up_to(file->places.items, file->places.count, sizeof(unit_place), offset);
    unit_place *place = &file->places.items[index];
    if (!place->unit) {
        dwarf_entry root;
        place->unit = arena_allocate(file->memory, 1, sizeof *place->unit);
        if (!unit_read(file, &(unit_parts){{[DEBUG_INFO] = start_of_place(file, index)}}, place->unit, &root))
            place->unit->root = 0;
    }
    return place->unit->root ? place->unit : NULL;
}
