/* For a system on which the sampler cannot interrupt a thread that has not attached itself. */
#include "runtime/api/lapse.h"

#include <errno.h>

lapse_status lapse_sample_library_threads(void)
{
    errno = ENOSYS;
    return LAPSE_ERROR_SYSTEM;
}
