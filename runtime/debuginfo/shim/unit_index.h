/* Finds the unit that describes an address. */
#ifndef LAPSE_DEBUGINFO_SHIM_UNIT_INDEX_H
#define LAPSE_DEBUGINFO_SHIM_UNIT_INDEX_H

#include "runtime/debuginfo/shim/unit.h"

/* A zeroed one is ready. */
typedef struct {
    spans listed, unlisted; /* each value is a unit's offset */
    word_index listed_units;
    bool has_listed, has_unlisted;
} unit_index;

/* Null if there is none. With `only_listed`, units that .debug_aranges leaves out are not looked at, unless
 * it leaves out all. */
dwarf_unit *unit_index_find(unit_index *index, dwarf_file *file, uint64_t address, bool only_listed);

#endif
