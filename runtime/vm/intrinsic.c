#include "runtime/vm/intrinsic.h"

#include <string.h>

const Intrinsic intrinsics[INTRINSIC_COUNT] = {
#define INTRINSIC(name, least, most, effect, result)                                                         \
    {#name, intrinsic_##name, least, most, EFFECT_##effect, RESULT_##result},
#include "runtime/vm/intrinsics.def"
#undef INTRINSIC
};

IntrinsicId intrinsic_find(const char *name)
{
    IntrinsicId id = 0;
    while (id < INTRINSIC_COUNT && strcmp(intrinsics[id].name, name) != 0)
        id++;
    return id;
}
