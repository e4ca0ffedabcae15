#include "integrations/preload/original.h"

#include <stdbool.h>

static original_functions functions;

static void find_functions(void)
{
#define FIND(name) functions.name = (__typeof__(functions.name))dlsym(RTLD_NEXT, #name)
    ORIGINAL_FUNCTIONS(FIND);
#undef FIND
}

/* A sanitizer calls in as it starts, when its pthread_once does not work yet. But the first call comes before
 * there is a second thread. */
const original_functions *original(void)
{
    static bool are_found;
    if (!are_found) {
        find_functions();
        are_found = true;
    }
    return &functions;
}
