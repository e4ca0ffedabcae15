/* The name of a function in DWARF, and where it was declared. */
#ifndef LAPSE_DEBUGINFO_SHIM_NAMES_H
#define LAPSE_DEBUGINFO_SHIM_NAMES_H

#include "runtime/debuginfo/dwarf_shim.h"
#include "runtime/debuginfo/shim/unit.h"

/* For a function or an inlined call. `language` is that of its code, for a declaration that dwz has moved
 * into a unit without one. The strings last as long as the file's arena. */
dwarf_frame names_declaration(const dwarf_entry *function, dwarf_language language);

#endif
