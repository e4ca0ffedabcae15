#include "runtime/unwind/eh-frame.h"
#include "runtime/support/lock.h"
#include "runtime/unwind/rules.h"

enum { INDEX_VERSION = 1, LONGEST_AUGMENTATION = 8 };

/* Reads the length that starts a CIE or an FDE, and limits the cursor to the rest of it.
 * False at the zero length that ends the section. */
static bool enter_record(dwarf_cursor *cursor, uintptr_t address, uintptr_t limit)
{
    dwarf_seek(cursor, (address_range){address, limit});
    uint64_t length = dwarf_unsigned(cursor, 4);
    if (length == UINT32_MAX)
        length = dwarf_unsigned(cursor, 8);
    if (cursor->failed || !length || length > limit - cursor->at)
        return false;
    cursor->end = cursor->at + length;
    return true;
}

/* Each letter after the `z` announces one item of the data. An unknown letter hides the items after it. */
static void read_augmentation(dwarf_cursor *cursor, const char *letters, eh_common *common)
{
    const uintptr_t end = cursor->end;
    const address_range data = dwarf_block(cursor);
    dwarf_seek(cursor, data);
    for (; *letters; letters++) {
        if (*letters == 'R')
            common->pointer_encoding = (uint8_t)dwarf_unsigned(cursor, 1);
        else if (*letters == 'S')
            common->is_signal_frame = true;
        else if (*letters == 'P') /* the personality routine, which only exceptions need */
            dwarf_pointer(cursor, dwarf_unsigned(cursor, 1) & POINTER_FORMAT, 0);
        else if (*letters == 'L')
            dwarf_unsigned(cursor, 1);
        else if (*letters != 'B' && *letters != 'G') /* arm64's signing key and tagged stacks have no data */
            break;
    }
    dwarf_seek(cursor, (address_range){data.high, end});
}

/* In .debug_frame, a record with a long length has a long id too. */
static uint64_t read_debug_id(dwarf_cursor *cursor, uintptr_t record)
{
    return (uint64_t)dwarf_signed(cursor, cursor->at - record > 4 ? 8 : 4);
}

static bool read_common(dwarf_cursor *cursor, uintptr_t address, bool is_debug_frame, eh_common *common)
{
    char letters[LONGEST_AUGMENTATION + 1] = "";
    if (!enter_record(cursor, address, UINTPTR_MAX) ||
        (is_debug_frame ? ~read_debug_id(cursor, address) : dwarf_unsigned(cursor, 4)) != 0)
        return false;
    const uint64_t version = dwarf_unsigned(cursor, 1);
    for (size_t i = 0; (letters[i] = (char)dwarf_unsigned(cursor, 1)); i++)
        if (i == LONGEST_AUGMENTATION)
            return false;
    /* Version 4 gives the size of an address, and then that of a segment's number. */
    const bool is_known =
        version == 4 ? dwarf_unsigned(cursor, 2) == sizeof(uintptr_t) : version == 1 || version == 3;
    if (!is_known || (letters[0] && letters[0] != 'z'))
        return false;
    *common = (eh_common){.address = address, .has_augmentation_data = letters[0]};
    common->code_alignment = dwarf_uleb128(cursor);
    common->data_alignment = (uint64_t)dwarf_sleb128(cursor);
    common->return_column = version == 1 ? dwarf_unsigned(cursor, 1) : dwarf_uleb128(cursor);
    if (common->has_augmentation_data)
        read_augmentation(cursor, letters + 1, common);
    common->instructions = (address_range){cursor->at, cursor->end};
    return !cursor->failed;
}

/* Reads the rest of an FDE. Neighbours usually share their CIE, so `entry` keeps it from one call to the
 * next. */
static bool read_function(dwarf_cursor *cursor, uintptr_t common, bool is_debug_frame, eh_entry *entry)
{
    const address_range rest = {cursor->at, cursor->end};
    if (entry->common.address != common && !read_common(cursor, common, is_debug_frame, &entry->common))
        return false;
    dwarf_seek(cursor, rest);
    const uintptr_t low = dwarf_pointer(cursor, entry->common.pointer_encoding, 0);
    const uintptr_t size = dwarf_pointer(cursor, entry->common.pointer_encoding & POINTER_FORMAT, 0);
    if (entry->common.has_augmentation_data)
        dwarf_block(cursor);
    entry->function = (address_range){low, low + size};
    entry->instructions = (address_range){cursor->at, cursor->end};
    return !cursor->failed;
}

/* Whether the record that the cursor has entered is an FDE that covers the address. */
static bool read_entry(dwarf_cursor *cursor, uintptr_t address, eh_entry *entry)
{
    const uintptr_t start = cursor->at, distance = dwarf_unsigned(cursor, 4);
    return distance && distance < start && read_function(cursor, start - distance, false, entry) &&
           range_holds(entry->function, address, 1);
}

bool debug_frame_read(dwarf_cursor *cursor, const code_record *frames, uintptr_t record, eh_entry *entry,
                      uintptr_t *next)
{
    const address_range section = frames->resident.range;
    dwarf_open(cursor, frames);
    *next = enter_record(cursor, record, section.high) ? cursor->end : 0;
    const uint64_t common = read_debug_id(cursor, record);
    return *next && common < section.high - section.low &&
           read_function(cursor, section.low + common, true, entry);
}

static bool scan_entries(dwarf_cursor *cursor, address_range rest, uintptr_t address, eh_entry *entry)
{
    while (enter_record(cursor, rest.low, rest.high)) {
        rest.low = cursor->end;
        if (read_entry(cursor, address, entry))
            return true;
    }
    return false;
}

/* The index is a sorted array of pairs: the start of a function, and the address of its FDE.
 * A linker leaves the array out if it could not parse .eh_frame. */
static bool search_index(dwarf_cursor *cursor, uintptr_t index, uintptr_t address, eh_entry *entry)
{
    dwarf_seek(cursor, (address_range){index, UINTPTR_MAX});
    if (dwarf_unsigned(cursor, 1) != INDEX_VERSION)
        return false;
    const uint8_t section_encoding = (uint8_t)dwarf_unsigned(cursor, 1);
    const uint8_t count_encoding = (uint8_t)dwarf_unsigned(cursor, 1);
    const uint8_t encoding = (uint8_t)dwarf_unsigned(cursor, 1);
    const uintptr_t section = dwarf_pointer(cursor, section_encoding, index);
    const size_t pair_size = 2 * (size_t)dwarf_pointer_size(encoding);
    if (count_encoding == POINTER_OMITTED || !pair_size)
        return scan_entries(cursor, (address_range){section, UINTPTR_MAX}, address, entry);
    size_t low = 0, high = dwarf_pointer(cursor, count_encoding, index);
    const uintptr_t pairs = cursor->at;
    uintptr_t found = 0;
    while (low < high && !cursor->failed) {
        const size_t middle = low + (high - low) / 2;
        cursor->at = pairs + middle * pair_size;
        if (dwarf_pointer(cursor, encoding, index) <= address) {
            found = dwarf_pointer(cursor, encoding, index);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found && enter_record(cursor, found, UINTPTR_MAX) && read_entry(cursor, address, entry);
}

bool eh_frame_find(dwarf_cursor *cursor, const code_record *code, uintptr_t address, eh_entry *entry)
{
    dwarf_open(cursor, code);
    *entry = (eh_entry){0};
    return code->unwind_index ? search_index(cursor, code->unwind_index, address, entry)
                              : scan_entries(cursor, code->unwind_entries, address, entry);
}

bool rules_function_extent(const code_record *code, uintptr_t address, address_range *extent)
{
    dwarf_cursor cursor;
    eh_entry entry;
    const bool found = eh_frame_find(&cursor, code, address, &entry);
    *extent = entry.function;
    return found;
}

lapse_code rules_find_function(const profiled_process *process, uintptr_t address, address_range *extent)
{
    lock_take(LOCK_CODE);
    const code_place place = process->find_code(process, PROCESS_NOW, address);
    const lapse_code code =
        place.code && rules_function_extent(place.code, place.address, extent) ? place.code->id : 0;
    lock_drop(LOCK_CODE);
    const uintptr_t bias = address - place.address;
    *extent = code ? (address_range){extent->low + bias, extent->high + bias} : (address_range){0};
    return code;
}
