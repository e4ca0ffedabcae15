/* An entry starts with the code of an abbreviation, which gives its tag, and the name and form of each value.
 */
#include "runtime/debuginfo/shim/unit.h"

/* Values may take no bytes, so without a limit one byte of an entry could take any time to read. */
enum { MOST_ATTRIBUTES = 128 };
enum { VARYING_SIZE = 1 << 16 };

typedef struct {
    uint64_t constant; /* for FORM_IMPLICIT_CONST */
    uint16_t form;
    uint8_t attribute;
    int8_t size; /* negative if it varies */
} attribute_form;

typedef struct {
    uint64_t code;
    const attribute_form *forms;
    uint32_t tag, attributes, form_count;
    uint32_t size; /* of all the values; at least VARYING_SIZE if that varies */
    bool has_children, is_code;
} abbreviation;

/* A table is read as far as the highest code that was needed. */
typedef struct abbreviations {
    cursor rest;
    ARRAY_OF(abbreviation) all;
    word_index by_code; /* those whose code is not their position plus one */
} abbreviations;

/* ---- Values ---- */

/* Negative if it varies. */
static int form_size(dwarf_format format, uint64_t form)
{
    switch (form) {
    case FORM_FLAG_PRESENT:
    case FORM_IMPLICIT_CONST:
        return 0;
    case FORM_DATA1:
    case FORM_FLAG:
    case FORM_REF1:
    case FORM_STRX1:
    case FORM_ADDRX1:
        return 1;
    case FORM_DATA2:
    case FORM_REF2:
    case FORM_STRX2:
    case FORM_ADDRX2:
        return 2;
    case FORM_STRX3:
    case FORM_ADDRX3:
        return 3;
    case FORM_DATA4:
    case FORM_REF4:
    case FORM_STRX4:
    case FORM_ADDRX4:
    case FORM_REF_SUP4:
        return 4;
    case FORM_DATA8:
    case FORM_REF8:
    case FORM_REF_SIG8:
    case FORM_REF_SUP8:
        return 8;
    case FORM_ADDR:
        return (int)format.address_size;
    case FORM_REF_ADDR:
        return (int)(format.version == 2 ? format.address_size : format.offset_size);
    case FORM_STRP:
    case FORM_LINE_STRP:
    case FORM_STRP_SUP:
    case FORM_SEC_OFFSET:
    case FORM_GNU_REF_ALT:
    case FORM_GNU_STRP_ALT:
        return (int)format.offset_size;
    default:
        return -1;
    }
}

dwarf_value value_read(cursor *from, dwarf_format format, uint64_t form)
{
    if (form == FORM_INDIRECT)
        form = cursor_uleb128(from);
    dwarf_value value = {from->at, (uint32_t)form};
    switch (form) {
    case FORM_SDATA:
    case FORM_UDATA:
    case FORM_REF_UDATA:
    case FORM_STRX:
    case FORM_ADDRX:
    case FORM_LOCLISTX:
    case FORM_RNGLISTX:
    case FORM_GNU_ADDR_INDEX:
    case FORM_GNU_STR_INDEX:
        value.number = cursor_leb128(from, form == FORM_SDATA);
        break;
    case FORM_STRING:
        cursor_string(from);
        break;
    case FORM_BLOCK:
    case FORM_EXPRLOC:
        cursor_take(from, cursor_uleb128(from));
        break;
    case FORM_BLOCK1:
    case FORM_BLOCK2:
    case FORM_BLOCK4:
        cursor_take(from, cursor_number(from, form == FORM_BLOCK1 ? 1 : form == FORM_BLOCK2 ? 2 : 4));
        break;
    case FORM_DATA16:
        cursor_take(from, 16);
        break;
    default:
        if (form_size(format, form) < 0)
            cursor_fail(from);
        else
            value.number = cursor_number(from, (unsigned)form_size(format, form));
    }
    return value;
}

const char *value_string(const dwarf_unit *unit, dwarf_value value)
{
    dwarf_section *sections = unit->file->sections;
    switch (value.form) {
    case FORM_STRING:
        return section_string(&sections[DEBUG_INFO], value.number);
    case FORM_STRP:
        return section_string(&sections[DEBUG_STR], value.number);
    case FORM_LINE_STRP:
        return section_string(&sections[DEBUG_LINE_STR], value.number);
    case FORM_STRP_SUP:
    case FORM_GNU_STRP_ALT:
        return unit->file->shared ? section_string(&unit->file->shared->sections[DEBUG_STR], value.number)
                                  : "";
    case FORM_STRX:
    case FORM_STRX1:
    case FORM_STRX2:
    case FORM_STRX3:
    case FORM_STRX4:
    case FORM_GNU_STR_INDEX: {
        const unsigned size = unit->format.offset_size;
        cursor table = cursor_at(&sections[DEBUG_STR_OFFSETS], unit->string_offsets + value.number * size);
        const uint64_t offset = cursor_number(&table, size);
        return table.failed ? "" : section_string(&sections[DEBUG_STR], offset);
    }
    default:
        return "";
    }
}

/* ---- Abbreviations ---- */

/* The sizes of values are worked out once for a table, so units share one only if their formats are the same.
 */
abbreviations *abbreviations_for(dwarf_unit *unit, uint64_t offset)
{
    dwarf_file *file = unit->file;
    const uint64_t key = offset << 3 | (unit->format.version == 2) << 2 |
                         (unit->format.address_size == 8) << 1 | (unit->format.offset_size == 8);
    const uint32_t index = word_index_find(&file->abbreviations_by_key, key);
    if (index != NO_INDEX)
        return file->abbreviations.items[index];
    abbreviations *table = arena_allocate(file->memory, 1, sizeof *table);
    table->rest = cursor_at(&file->sections[DEBUG_ABBREV], offset);
    ARRAY_APPEND(file->memory, file->abbreviations, table);
    word_index_put(file->memory, &file->abbreviations_by_key, key, (uint32_t)file->abbreviations.count - 1);
    return table;
}

static dwarf_attribute attribute_numbered(uint64_t number)
{
#define AS_TEST(name, first, second)                                                                         \
    if (number == (first) || ((second) && number == (second)))                                               \
        return AT_##name;
    KEPT_ATTRIBUTES(AS_TEST)
#undef AS_TEST
    return AT_OTHER;
}

static bool read_abbreviation(const dwarf_unit *unit, cursor *from, abbreviation *read)
{
    attribute_form forms[MOST_ATTRIBUTES];
    *read = (abbreviation){.code = cursor_uleb128(from)};
    read->tag = (uint32_t)cursor_uleb128(from);
    read->has_children = cursor_number(from, 1);
    while (read->code && dwarf_file_allows_more(unit->file) && read->form_count < MOST_ATTRIBUTES) {
        const uint64_t number = cursor_uleb128(from), form = cursor_uleb128(from);
        if (!number && !form) {
            read->forms = arena_copy(unit->file->memory, forms, read->form_count * sizeof *forms);
            read->is_code =
                (read->tag == TAG_SUBPROGRAM && read->attributes & (1U << AT_LOW_PC | 1U << AT_RANGES)) ||
                read->tag == TAG_INLINED_SUBROUTINE;
            return !from->failed;
        }
        const attribute_form next = {
            form == FORM_IMPLICIT_CONST ? cursor_leb128(from, true) : form == FORM_FLAG_PRESENT,
            (uint16_t)form, (uint8_t)attribute_numbered(number), (int8_t)form_size(unit->format, form)};
        forms[read->form_count++] = next;
        read->attributes |= 1U << next.attribute;
        read->size += next.size < 0 ? VARYING_SIZE : (uint32_t)next.size;
    }
    return false;
}

/* It lasts until the next call. */
static const abbreviation *find_abbreviation(const dwarf_unit *unit, uint64_t code)
{
    abbreviations *table = unit->abbreviations;
    if (code - 1 < table->all.count && table->all.items[code - 1].code == code)
        return &table->all.items[code - 1];
    const uint32_t index = word_index_find(&table->by_code, code);
    if (index != NO_INDEX)
        return &table->all.items[index];
    for (abbreviation next; read_abbreviation(unit, &table->rest, &next);) {
        ARRAY_APPEND(unit->file->memory, table->all, next);
        if (next.code != table->all.count)
            word_index_put(unit->file->memory, &table->by_code, next.code, (uint32_t)table->all.count - 1);
        if (next.code == code)
            return &table->all.items[table->all.count - 1];
    }
    cursor_fail(&table->rest);
    return NULL;
}

/* ---- Entries ---- */

cursor unit_cursor(const dwarf_unit *unit, uint64_t offset)
{
    return cursor_over(&unit->file->sections[DEBUG_INFO], offset < unit->root ? UINT64_MAX : offset,
                       unit->end);
}

static void read_values(const abbreviation *shape, cursor *from, dwarf_entry *entry)
{
    for (const attribute_form *next = shape->forms; next < shape->forms + shape->form_count; next++)
        entry->values[next->attribute] =
            next->size < 0
                ? value_read(from, entry->unit->format, next->form)
                : (dwarf_value){next->size ? cursor_number(from, (unsigned)next->size) : next->constant,
                                next->form};
    entry->attributes = shape->attributes;
}

void entry_next(dwarf_unit *unit, cursor *from, bool only_code, dwarf_entry *entry)
{
    entry->unit = unit;
    entry->offset = from->at;
    entry->attributes = 0;
    const uint64_t code = cursor_uleb128(from);
    const abbreviation *shape = code ? find_abbreviation(unit, code) : NULL;
    const bool is_wanted = shape && (!only_code || shape->is_code);
    if (code && !shape)
        cursor_fail(from);
    else if (shape && !is_wanted && shape->size < VARYING_SIZE)
        cursor_take(from, shape->size);
    else if (shape)
        read_values(shape, from, entry);
    const bool is_sound = shape && !from->failed;
    entry->attributes = is_sound && is_wanted ? entry->attributes : 0;
    entry->tag = is_sound ? shape->tag : 0;
    entry->has_children = is_sound && shape->has_children;
    entry->end = from->at;
}

bool entry_at(dwarf_unit *unit, uint64_t offset, dwarf_entry *entry)
{
    cursor from = unit_cursor(unit, offset);
    entry_next(unit, &from, false, entry);
    return entry->tag;
}

bool entry_follow(const dwarf_entry *entry, dwarf_attribute attribute, dwarf_entry *target)
{
    if (!entry_has(entry, attribute))
        return false;
    const dwarf_value value = entry->values[attribute];
    dwarf_unit *unit = entry->unit;
    if (value.form >= FORM_REF1 && value.form <= FORM_REF_UDATA)
        return entry_at(unit, unit->start + value.number, target);
    const bool is_shared =
        value.form == FORM_GNU_REF_ALT || value.form == FORM_REF_SUP4 || value.form == FORM_REF_SUP8;
    dwarf_file *file = is_shared ? unit->file->shared : value.form == FORM_REF_ADDR ? unit->file : NULL;
    unit = file ? unit_holding(file, value.number) : NULL;
    return unit && entry_at(unit, value.number, target);
}

bool entry_first_child(const dwarf_entry *parent, dwarf_entry *child)
{
    return parent->has_children && entry_at(parent->unit, parent->end, child);
}

bool entry_to_sibling(dwarf_entry *entry)
{
    const uint64_t offset = entry->offset;
    if (entry_has(entry, AT_SIBLING))
        return entry_follow(entry, AT_SIBLING, entry) && entry->offset > offset;
    cursor from = unit_cursor(entry->unit, entry->end);
    for (uint64_t depth = entry->has_children; depth && cursor_has_more(&from);) {
        entry_next(entry->unit, &from, true, entry);
        depth = entry->tag ? depth + entry->has_children : depth - 1;
    }
    return entry_at(entry->unit, from.at, entry);
}
