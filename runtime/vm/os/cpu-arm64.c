#include "runtime/vm/os/os.h"

bool prefers_wide_vectors(void)
{
    return false;
}
