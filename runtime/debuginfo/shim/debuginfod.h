#ifndef LAPSE_DEBUGINFO_SHIM_DEBUGINFOD_H
#define LAPSE_DEBUGINFO_SHIM_DEBUGINFOD_H

#include "runtime/api/lapse.h"

/* As the shim's `fetch`. */
lapse_object debuginfod_fetch(const char *build_id, size_t size);

#endif
