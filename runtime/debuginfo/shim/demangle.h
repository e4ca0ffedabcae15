#ifndef LAPSE_DEBUGINFO_SHIM_DEMANGLE_H
#define LAPSE_DEBUGINFO_SHIM_DEMANGLE_H

/* As the shim's `demangle`. */
const char *demangle(const char *symbol);

#endif
