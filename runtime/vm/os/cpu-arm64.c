#include "runtime/vm/os/os.h"

const bool cpu_orders_stores = false;

bool prefers_wide_vectors(void)
{
    return false;
}
