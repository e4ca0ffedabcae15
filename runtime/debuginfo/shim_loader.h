#ifndef LAPSE_DEBUGINFO_SHIM_LOADER_H
#define LAPSE_DEBUGINFO_SHIM_LOADER_H

#include "runtime/debuginfo/dwarf_shim.h"

/* The shim is the shared object that reads DWARF (dwarf_shim.h). This loads it at the
 * first call. Null if it cannot be loaded. Not for concurrent use. */
const dwarf_shim *shim_load(void);

/* Why shim_load failed; null if it has not. */
const char *shim_problem(void);

#endif
