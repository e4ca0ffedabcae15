/* The addresses of an entry's code (DWARF 5, section 2.17). */
#include "runtime/debuginfo/shim/unit.h"

enum { RLE_END_OF_LIST, RLE_BASE_ADDRESSX, RLE_STARTX_ENDX, RLE_STARTX_LENGTH, RLE_OFFSET_PAIR };
enum { RLE_BASE_ADDRESS = 5, RLE_START_END, RLE_START_LENGTH };

static uint64_t indexed_address(const dwarf_unit *unit, uint64_t index)
{
    const dwarf_unit *skeleton = unit->skeleton;
    const unsigned size = skeleton->format.address_size;
    cursor table = cursor_at(&skeleton->file->sections[DEBUG_ADDR], skeleton->addresses + index * size);
    return cursor_number(&table, size);
}

static bool is_index(dwarf_value value)
{
    return value.form == FORM_ADDRX || value.form == FORM_GNU_ADDR_INDEX ||
           (value.form >= FORM_ADDRX1 && value.form <= FORM_ADDRX4);
}

static uint64_t address_of(const dwarf_unit *unit, dwarf_value value)
{
    return is_index(value) ? indexed_address(unit, value.number) : value.number;
}

uint64_t entry_low_address(const dwarf_entry *entry)
{
    return entry_has(entry, AT_LOW_PC) ? address_of(entry->unit, entry->values[AT_LOW_PC]) : 0;
}

/* A linker leaves the code that it dropped at zero, or at the highest address. */
void ranges_add(dwarf_file *file, spans *all, span added)
{
    if (added.low < added.high && (added.low || !file->is_linked))
        ARRAY_APPEND(file->memory, *all, added);
}

/* Before DWARF 5 a list is pairs of offsets. A pair that starts with the highest address sets their base. */
static void add_pairs(const dwarf_unit *unit, uint64_t offset, uint64_t value, spans *all)
{
    dwarf_file *file = unit->skeleton->file;
    const unsigned size = unit->format.address_size;
    cursor list = cursor_at(&file->sections[DEBUG_RANGES],
                            offset + (unit->file->is_split ? unit->skeleton->split_ranges : 0));
    for (uint64_t base = unit->skeleton->base_address; dwarf_file_allows_more(file);) {
        const uint64_t low = cursor_number(&list, size), high = cursor_number(&list, size);
        if (list.failed || (!low && !high))
            return;
        if (low == (size == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX))
            base = high;
        else
            ranges_add(file, all, (span){base + low, base + high, value, 0});
    }
}

static uint64_t read_address(const dwarf_unit *unit, cursor *list, uint64_t kind)
{
    return kind < RLE_OFFSET_PAIR ? indexed_address(unit, cursor_uleb128(list))
                                  : cursor_number(list, unit->format.address_size);
}

static void add_list(const dwarf_unit *unit, dwarf_value place, uint64_t value, spans *all)
{
    dwarf_section *section = &unit->file->sections[DEBUG_RNGLISTS];
    uint64_t offset = place.number + (unit->file->is_split ? unit->split_ranges : 0);
    if (place.form == FORM_RNGLISTX) {
        cursor table = cursor_at(section, unit->range_lists + place.number * unit->format.offset_size);
        offset = unit->range_lists + cursor_number(&table, unit->format.offset_size);
    }
    cursor list = cursor_at(section, offset);
    for (uint64_t base = unit->skeleton->base_address; dwarf_file_allows_more(unit->file);) {
        const uint64_t kind = cursor_number(&list, 1);
        if (kind == RLE_END_OF_LIST || kind > RLE_START_LENGTH)
            return;
        const uint64_t low =
            kind == RLE_OFFSET_PAIR ? base + cursor_uleb128(&list) : read_address(unit, &list, kind);
        if (kind == RLE_BASE_ADDRESS || kind == RLE_BASE_ADDRESSX) {
            base = low;
            continue;
        }
        const uint64_t high = kind == RLE_START_END || kind == RLE_STARTX_ENDX
                                  ? read_address(unit, &list, kind)
                                  : (kind == RLE_OFFSET_PAIR ? base : low) + cursor_uleb128(&list);
        if (!list.failed)
            ranges_add(unit->skeleton->file, all, (span){low, high, value, 0});
    }
}

void entry_add_ranges(const dwarf_entry *entry, uint64_t value, spans *all)
{
    const dwarf_unit *unit = entry->unit;
    if (entry_has(entry, AT_RANGES) && unit->format.version >= 5) {
        add_list(unit, entry->values[AT_RANGES], value, all);
    } else if (entry_has(entry, AT_RANGES)) {
        add_pairs(unit, entry->values[AT_RANGES].number, value, all);
    } else if (entry_has(entry, AT_LOW_PC) && entry_has(entry, AT_HIGH_PC)) {
        const dwarf_value end = entry->values[AT_HIGH_PC];
        const uint64_t low = entry_low_address(entry);
        const uint64_t high =
            end.form == FORM_ADDR || is_index(end) ? address_of(unit, end) : low + end.number;
        ranges_add(unit->skeleton->file, all, (span){low, high, value, 0});
    }
}
