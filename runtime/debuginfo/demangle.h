#ifndef LAPSE_DEBUGINFO_DEMANGLE_H
#define LAPSE_DEBUGINFO_DEMANGLE_H

// As the member of dwarf_shim.
const char *demangle(const char *symbol);

#endif
