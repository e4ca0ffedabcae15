/* .debug_aranges lists the addresses of each unit. Clang and Julia do not write it, and then each unit's
 * first entry has to be read. */
#include "runtime/debuginfo/shim/unit_index.h"

static void read_set(unit_index *index, dwarf_file *file, cursor *set)
{
    const uint64_t start = set->at;
    const unsigned offset_size = cursor_enter(set);
    cursor_take(set, 2);
    const uint64_t unit = cursor_number(set, offset_size), count = index->listed.count;
    const uint64_t size = cursor_number(set, 1), segment_size = cursor_number(set, 1);
    if ((size != 4 && size != 8) || segment_size)
        return;
    cursor_take(set, -(set->at - start) % (2 * size));
    while (cursor_has_more(set)) {
        const uint64_t low = cursor_number(set, (unsigned)size), length = cursor_number(set, (unsigned)size);
        ranges_add(file, &index->listed, (span){low, low + length, unit, 0});
    }
    if (index->listed.count > count)
        word_index_put(file->memory, &index->listed_units, unit, 0);
}

static void read_listed(unit_index *index, dwarf_file *file)
{
    dwarf_section *section = &file->sections[DEBUG_ARANGES];
    for (cursor set = cursor_at(section, 0); cursor_has_more(&set); set = cursor_at(section, set.end))
        read_set(index, file, &set);
    spans_sort(file->memory, &index->listed);
    index->has_listed = true;
}

static void read_unlisted(unit_index *index, dwarf_file *file)
{
    dwarf_section *section = &file->sections[DEBUG_INFO];
    for (cursor next = cursor_at(section, 0); cursor_has_more(&next); next = cursor_at(section, next.end)) {
        const uint64_t start = next.at;
        dwarf_unit unit;
        dwarf_entry root;
        cursor_enter(&next);
        if (word_index_find(&index->listed_units, start) == NO_INDEX &&
            unit_read(file, &(unit_parts){{[DEBUG_INFO] = start}}, &unit, &root))
            entry_add_ranges(&root, start, &index->unlisted);
    }
    spans_sort(file->memory, &index->unlisted);
    index->has_unlisted = true;
}

dwarf_unit *unit_index_find(unit_index *index, dwarf_file *file, uint64_t address, bool only_listed)
{
    if (!index->has_listed)
        read_listed(index, file);
    const span *found = spans_find(&index->listed, address);
    if (!found && !(only_listed && index->listed.count)) {
        if (!index->has_unlisted)
            read_unlisted(index, file);
        found = spans_find(&index->unlisted, address);
    }
    return found ? unit_holding(file, found->value) : NULL;
}
