#include "runtime/readers/julia-layout.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum { DEEPEST_MEMBER = 3, LARGEST_STRUCT = 1 << 20 };

#define MEMBER_ROW(name, type, member) {type, member},
static const struct {
    const char *type, *member;
} MEMBERS[] = {JULIA_MEMBERS(MEMBER_ROW)};

static bool is_named(Dwarf_Die *entry, const char *name)
{
    const char *own = dwarf_diename(entry);
    return own && strcmp(own, name) == 0;
}

/* Searches the structs that it holds too, but only after its own members. */
static bool find_member(Dwarf_Die *type, const char *name, int depth, Dwarf_Word *offset, Dwarf_Word *size)
{
    Dwarf_Die member, inner;
    Dwarf_Attribute attribute;
    for (int is_nested = 0; is_nested <= (depth < DEEPEST_MEMBER); is_nested++) {
        for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
            Dwarf_Word start = 0;
            if (dwarf_tag(&member) != DW_TAG_member || (!is_nested && !is_named(&member, name)) ||
                dwarf_formudata(dwarf_attr(&member, DW_AT_data_member_location, &attribute), &start) != 0 ||
                !dwarf_formref_die(dwarf_attr(&member, DW_AT_type, &attribute), &inner) ||
                dwarf_peel_type(&inner, &inner) != 0)
                continue;
            if (is_nested ? find_member(&inner, name, depth + 1, offset, size) : true) {
                *offset += start;
                if (!is_nested)
                    dwarf_aggregate_size(&inner, size);
                return true;
            }
        }
    }
    return false;
}

static void read_type(julia_layout *layout, Dwarf_Die *entry)
{
    const char *name = dwarf_diename(entry);
    for (size_t i = 0; name && i < JULIA_MEMBER_COUNT; i++) {
        Dwarf_Die type;
        Dwarf_Word offset = 0, size = 0;
        if (layout->is_known[i] || strcmp(name, MEMBERS[i].type) != 0 || dwarf_peel_type(entry, &type) != 0)
            continue;
        const bool is_found = MEMBERS[i].member ? find_member(&type, MEMBERS[i].member, 0, &offset, &size)
                                                : dwarf_aggregate_size(&type, &size) == 0;
        if (is_found && offset < LARGEST_STRUCT && size < LARGEST_STRUCT) {
            layout->is_known[i] = true;
            layout->offset[i] = (uint32_t)offset;
            layout->size[i] = (uint32_t)size;
        }
    }
}

/* Two source files use all the types between them. */
static void read_unit(julia_layout *layout, Dwarf_Die *unit)
{
    const char *path = dwarf_diename(unit),
               *name = path && strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    Dwarf_Die entry;
    if (!name || (strcmp(name, "interpreter.c") != 0 && strcmp(name, "stackwalk.c") != 0))
        return;
    for (int end = dwarf_child(unit, &entry); !end; end = dwarf_siblingof(&entry, &entry))
        if (dwarf_tag(&entry) == DW_TAG_structure_type || dwarf_tag(&entry) == DW_TAG_typedef)
            read_type(layout, &entry);
}

#define AND_IS_KNOWN(name, type, member) &&layout->is_known[JULIA_##name]

void julia_layout_read(julia_layout *layout, int descriptor)
{
    Dwarf *data = dwarf_begin(descriptor, DWARF_C_READ);
    Dwarf_Die unit;
    *layout = (julia_layout){0};
    for (Dwarf_CU *at = NULL; data && dwarf_get_units(data, at, &at, NULL, NULL, &unit, NULL) == 0;)
        read_unit(layout, &unit);
    dwarf_end(data);
    const bool has_states = true JULIA_INTERPRETER_MEMBERS(AND_IS_KNOWN);
    const bool has_arrays = layout->is_known[JULIA_ARRAY_LENGTH] || layout->is_known[JULIA_ARRAY_SIZES];
    layout->has_tasks = true JULIA_TASK_MEMBERS(AND_IS_KNOWN);
    layout->has_packed_lines = has_states JULIA_PACKED_LINE_MEMBERS(AND_IS_KNOWN);
    layout->has_line_tables = has_states && has_arrays JULIA_LINE_TABLE_MEMBERS(AND_IS_KNOWN);
}
