#include "runtime/debuginfo/shim_loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* The loader reads $ORIGIN as the directory of the executable or library that holds this code, and looks
 * for a bare name in that file's run path and among the system's libraries. */
static const char *const PLACES[] = {"$ORIGIN/../lib/" SHIM_NAME, "$ORIGIN/" SHIM_NAME, SHIM_NAME};

static const dwarf_shim *shim;
static char problem[PATH_MAX];

const dwarf_shim *shim_load(void)
{
    if (shim || problem[0])
        return shim;
    if (!SHIM_IS_BUILT) {
        snprintf(problem, sizeof problem, "DWARF is not read on this system");
        return NULL;
    }
    for (size_t i = 0; !shim && i < sizeof PLACES / sizeof *PLACES; i++) {
        void *library = dlopen(PLACES[i], RTLD_LAZY | RTLD_LOCAL);
        shim = library ? dlsym(library, DWARF_SHIM_SYMBOL) : NULL;
        /* Keep the most useful error. One that names another file, such as a library that it needs, means
         * that the shim was found. */
        if (!shim && (!problem[0] || strstr(problem, SHIM_NAME)))
            snprintf(problem, sizeof problem, "%s", dlerror());
    }
    return shim;
}

const char *shim_problem(void)
{
    return !shim && problem[0] ? problem : NULL;
}
