/* From a symbol to the name that a programmer knows. */
#ifndef LAPSE_DEBUGINFO_SYMBOL_NAMES_H
#define LAPSE_DEBUGINFO_SYMBOL_NAMES_H

#include "runtime/debuginfo/debuginfo.h"

/* The whole name, with any parameters. A name that is no symbol stays as it is. The result is interned. */
const char *symbol_name(debuginfo *info, const char *symbol);

/* The name of the linker's stub for a symbol, such as `labs@plt`. */
const char *symbol_stub_name(debuginfo *info, const char *symbol);

#endif
