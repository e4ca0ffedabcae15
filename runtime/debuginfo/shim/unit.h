/* Files of DWARF, their units, and the entries in those (DWARF 5, sections 2 and 7.5). Nothing is read until
 * it is asked for. Whatever is corrupt reads as absent. Everything lasts as long as the file's arena. */
#ifndef LAPSE_DEBUGINFO_SHIM_UNIT_H
#define LAPSE_DEBUGINFO_SHIM_UNIT_H

#include "runtime/debuginfo/shim/codes.h"
#include "runtime/debuginfo/shim/section.h"
#include "runtime/debuginfo/shim/spans.h"
#include "runtime/support/interner.h"

enum {
    DEBUG_INFO,
    DEBUG_ABBREV,
    DEBUG_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_RNGLISTS,
    DEBUG_SPLIT_COUNT, /* a split file has only the sections above */
    DEBUG_LINE = DEBUG_SPLIT_COUNT,
    DEBUG_LINE_STR,
    DEBUG_RANGES,
    DEBUG_ADDR,
    DEBUG_ARANGES,
    DEBUG_SECTION_COUNT
};

typedef struct dwarf_unit dwarf_unit;

typedef struct {
    uint64_t end;
    dwarf_unit *unit; /* null until it is opened */
} unit_place;

typedef struct dwarf_file {
    arena *memory;
    dwarf_section sections[DEBUG_SECTION_COUNT];
    struct dwarf_file *shared; /* the file into which dwz moved what several have in common, or null */
    bool is_split, is_linked;
    /* Entries can share their lists, so a small corrupt file could describe any number of ranges or
     * abbreviations. This is how many more may be read. */
    uint64_t allowance;
    ARRAY_OF(unit_place) places; /* of the first units, as far as references have needed them */
    ARRAY_OF(struct abbreviations *) abbreviations;
    word_index abbreviations_by_key;
} dwarf_file;

typedef enum { LANGUAGE_OTHER, LANGUAGE_CPP, LANGUAGE_RUST, LANGUAGE_FORTRAN, LANGUAGE_JULIA } dwarf_language;

typedef struct {
    unsigned version, address_size, offset_size;
} dwarf_format;

/* Where a unit's part of each section starts. Only the units of a .dwp file have parts of their own. */
typedef struct {
    uint64_t of[DEBUG_SPLIT_COUNT];
} unit_parts;

struct dwarf_unit {
    dwarf_file *file;
    uint64_t start, root, end; /* offsets of its header, its first entry, and the next unit */
    dwarf_format format;
    dwarf_language language;
    struct abbreviations *abbreviations;
    uint64_t base_address, addresses, string_offsets, range_lists, split_ranges, split_id;
    /* The unit in the program's own file, which has the addresses and the lines. Unless this one is split
     * off, that is the unit itself. */
    dwarf_unit *skeleton;

    /* Each is null until the file of that name has read it. */
    dwarf_unit *split;
    struct unit_lines *lines;
    struct unit_scopes *scopes;
};

typedef struct {
    uint64_t number; /* for a string in the entry itself, its offset */
    uint32_t form;
} dwarf_value;

typedef struct {
    dwarf_unit *unit;
    uint64_t offset, end; /* its first child or its sibling starts at `end` */
    uint32_t tag;         /* zero at the end of a list of children, and for an entry that cannot be read */
    uint32_t attributes;  /* a bit for each that it has */
    bool has_children;
    dwarf_value values[AT_OTHER + 1];
} dwarf_entry;

/* ---- unit.c ---- */

typedef enum { FILE_OWN, FILE_SHARED, FILE_SPLIT } dwarf_file_kind;

void dwarf_file_open(arena *memory, dwarf_file *file, const lapse_object *object, dwarf_file_kind kind);
void dwarf_file_close(dwarf_file *file);
/* Takes one from the allowance. False if it is used up. */
static inline bool dwarf_file_allows_more(dwarf_file *file)
{
    return file->allowance && file->allowance--;
}

/* Reads a unit's header and its first entry. `unit->end` is set even if the rest is corrupt. */
bool unit_read(dwarf_file *file, const unit_parts *parts, dwarf_unit *unit, dwarf_entry *root);
/* The unit that holds an offset of .debug_info, or null. */
dwarf_unit *unit_holding(dwarf_file *file, uint64_t offset);

/* ---- entry.c ---- */

struct abbreviations *abbreviations_for(dwarf_unit *unit, uint64_t offset);
dwarf_value value_read(cursor *from, dwarf_format format, uint64_t form);
/* Empty if it is no string. */
const char *value_string(const dwarf_unit *unit, dwarf_value value);

cursor unit_cursor(const dwarf_unit *unit, uint64_t offset);
/* Reads the next entry of the unit. With `only_code`, one that is no function with addresses and no inlined
 * call is stepped over, which is faster, and then seems to have no attributes. */
void entry_next(dwarf_unit *unit, cursor *from, bool only_code, dwarf_entry *entry);
bool entry_at(dwarf_unit *unit, uint64_t offset, dwarf_entry *entry);
/* Reads the entry to which an attribute refers. The two may be the same. */
bool entry_follow(const dwarf_entry *entry, dwarf_attribute attribute, dwarf_entry *target);
bool entry_first_child(const dwarf_entry *parent, dwarf_entry *child);
bool entry_to_sibling(dwarf_entry *entry);

static inline bool entry_has(const dwarf_entry *entry, dwarf_attribute attribute)
{
    return entry->attributes >> attribute & 1;
}

static inline uint64_t entry_number(const dwarf_entry *entry, dwarf_attribute attribute)
{
    return entry_has(entry, attribute) ? entry->values[attribute].number : 0;
}

static inline const char *entry_string(const dwarf_entry *entry, dwarf_attribute attribute)
{
    return entry_has(entry, attribute) ? value_string(entry->unit, entry->values[attribute]) : "";
}

/* ---- ranges.c ---- */

uint64_t entry_low_address(const dwarf_entry *entry);
/* Adds a span unless it is empty, or is of code that the linker dropped. */
void ranges_add(dwarf_file *file, spans *all, span added);
/* Adds a span with this value for each range of the entry's code. */
void entry_add_ranges(const dwarf_entry *entry, uint64_t value, spans *all);

#endif
