#include "runtime/vm/os/os.h"

bool prefers_wide_vectors(void)
{
    return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f");
}
