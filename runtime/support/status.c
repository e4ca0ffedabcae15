#include "runtime/api/lapse.h"

const char *lapse_status_text(lapse_status status)
{
    switch (status) {
    case LAPSE_OK:
        return "no error";
    case LAPSE_ERROR_ARGUMENT:
        return "invalid argument";
    case LAPSE_ERROR_STATE:
        return "not possible in the current state";
    case LAPSE_ERROR_MEMORY:
        return "out of memory";
    case LAPSE_ERROR_SYSTEM:
        return "the operating system refused a request";
    case LAPSE_ERROR_FORMAT:
        return "malformed data";
    }
    return "unknown status";
}
