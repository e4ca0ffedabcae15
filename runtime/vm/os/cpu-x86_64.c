#include "runtime/vm/os/os.h"

const bool cpu_orders_stores = true;

bool prefers_wide_vectors(void)
{
    return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f");
}
