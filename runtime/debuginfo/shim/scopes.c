/* One quick pass over a unit finds its functions. The inlined calls of a function are read only when an
 * address in it is looked up. */
#include "runtime/debuginfo/shim/scopes.h"
#include "runtime/support/sort.h"

/* An entry, and the position of the one around it, or NO_INDEX. */
typedef struct {
    uint64_t offset, end;
    uint32_t outer;
    uint32_t depth; /* in the tree of all entries */
} scope;

typedef ARRAY_OF(scope) scope_list;

typedef struct {
    uint64_t offset;
    scope_list calls;
    spans ranges; /* in the order of the entries, so an outer call comes first. Values are positions in
                     `calls` */
    bool is_read;
} function_scopes;

typedef struct unit_scopes {
    ARRAY_OF(function_scopes) functions;
    spans ranges; /* values are positions in `functions` */
    scope_list containers;
    bool has_parameters;
} unit_scopes;

/* A pass over entries that lists some of them. */
typedef struct {
    scope_list *list;
    uint32_t depth, open; /* `open` is the innermost listed entry whose children are being read */
} scope_walk;

static void step(scope_walk *walk, const dwarf_entry *entry, bool is_listed)
{
    if (is_listed) {
        ARRAY_APPEND(entry->unit->file->memory, *walk->list,
                     (scope){entry->offset, entry->end, walk->open, walk->depth});
        walk->open = entry->has_children ? (uint32_t)walk->list->count - 1 : walk->open;
    }
    walk->depth = entry->tag ? walk->depth + entry->has_children : walk->depth - (walk->depth > 0);
    if (!entry->tag && walk->open != NO_INDEX && walk->list->items[walk->open].depth == walk->depth) {
        walk->list->items[walk->open].end = entry->end;
        walk->open = walk->list->items[walk->open].outer;
    }
}

static bool is_container(const dwarf_entry *entry)
{
    return entry->has_children &&
           (entry->tag == TAG_NAMESPACE || entry->tag == TAG_MODULE || entry->tag == TAG_STRUCTURE_TYPE ||
            entry->tag == TAG_CLASS_TYPE || entry->tag == TAG_UNION_TYPE || entry->tag == TAG_SUBPROGRAM);
}

static unit_scopes *scopes_of(dwarf_unit *unit)
{
    if (unit->scopes)
        return unit->scopes;
    arena *memory = unit->file->memory;
    unit_scopes *scopes = arena_allocate(memory, 1, sizeof *scopes);
    scope_walk walk = {&scopes->containers, 0, NO_INDEX};
    dwarf_entry entry;
    for (cursor from = unit_cursor(unit, unit->root); cursor_has_more(&from);) {
        entry_next(unit, &from, true, &entry);
        step(&walk, &entry, is_container(&entry));
        scopes->has_parameters |= entry.tag == TAG_FORMAL_PARAMETER;
        if (entry.tag == TAG_SUBPROGRAM && entry.attributes) {
            entry_add_ranges(&entry, scopes->functions.count, &scopes->ranges);
            ARRAY_APPEND(memory, scopes->functions, (function_scopes){.offset = entry.offset});
        }
    }
    spans_sort(memory, &scopes->ranges);
    return unit->scopes = scopes;
}

/* The calls of a function that is nested in this one are left out. */
static void read_calls(dwarf_unit *unit, function_scopes *function)
{
    scope_walk walk = {&function->calls, 0, NO_INDEX};
    cursor from = unit_cursor(unit, function->offset);
    uint32_t nested_depth = UINT32_MAX;
    do {
        dwarf_entry entry;
        entry_next(unit, &from, true, &entry);
        if (walk.depth <= nested_depth)
            nested_depth = entry.tag == TAG_SUBPROGRAM && walk.depth ? walk.depth : UINT32_MAX;
        const bool is_call = entry.tag == TAG_INLINED_SUBROUTINE && nested_depth == UINT32_MAX;
        if (is_call)
            entry_add_ranges(&entry, function->calls.count, &function->ranges);
        step(&walk, &entry, is_call);
    } while (walk.depth && cursor_has_more(&from));
    function->is_read = true;
}

uint64_t scopes_at(dwarf_unit *unit, uint64_t address, scope_chain *chain)
{
    const unit_scopes *scopes = scopes_of(unit);
    const span *found = spans_find(&scopes->ranges, address);
    chain->count = 0;
    if (!found)
        return address;
    function_scopes *function = &scopes->functions.items[found->value];
    if (!function->is_read)
        read_calls(unit, function);
    uint32_t call = NO_INDEX;
    for (size_t left = function->ranges.count; left > 0 && call == NO_INDEX; left--) {
        const span *range = &function->ranges.items[left - 1];
        call = address - range->low < range->high - range->low ? (uint32_t)range->value : NO_INDEX;
    }
    for (; call != NO_INDEX; call = function->calls.items[call].outer)
        ARRAY_APPEND(unit->file->memory, *chain, function->calls.items[call].offset);
    ARRAY_APPEND(unit->file->memory, *chain, function->offset);
    return found->low;
}

bool scopes_parent(const dwarf_entry *entry, dwarf_entry *parent)
{
    const scope_list *all = &scopes_of(entry->unit)->containers;
    uint32_t index =
        (uint32_t)sorted_count_up_to(all->items, all->count, sizeof(scope), entry->offset - 1) - 1;
    while (index != NO_INDEX && all->items[index].end <= entry->offset)
        index = all->items[index].outer;
    return index != NO_INDEX && entry_at(entry->unit, all->items[index].offset, parent);
}

bool scopes_have_parameters(dwarf_unit *unit)
{
    return scopes_of(unit)->has_parameters;
}
