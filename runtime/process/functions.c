/* The registry of interpreted functions. An id is a position plus one. */
#include "runtime/process/describe.h"
#include "runtime/support/lock.h"
#include "runtime/support/table.h"
#include "runtime/support/text.h"

#include <stddef.h>

static table functions = TABLE_OF(function_description, offsetof(function_description, library));

lapse_status lapse_function_register(const char *name, const char *file, bool library,
                                     lapse_function *function)
{
    if (!name || !file || !function)
        return LAPSE_ERROR_ARGUMENT;
    const function_description description = {text_intern(name), text_intern(file), library};
    if (!description.name || !description.file)
        return LAPSE_ERROR_MEMORY;
    lock_take(LOCK_NAMES);
    uint32_t position = table_intern(&functions, &description);
    lock_drop(LOCK_NAMES);
    if (position == TABLE_NONE)
        return LAPSE_ERROR_MEMORY;
    *function = position + 1;
    return LAPSE_OK;
}

bool function_describe(lapse_function function, function_description *description)
{
    lock_take(LOCK_NAMES);
    bool known = function > 0 && function <= functions.count;
    if (known)
        *description = ((const function_description *)functions.items)[function - 1];
    lock_drop(LOCK_NAMES);
    return known;
}
