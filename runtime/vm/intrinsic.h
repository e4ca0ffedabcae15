/* The table of intrinsics, which lowering, the interpreter and the JIT all read. */
#ifndef LAPSE_VM_INTRINSIC_H
#define LAPSE_VM_INTRINSIC_H

#include "runtime/vm/value.h"

typedef enum {
#define INTRINSIC(name, least, most, effect, result) INTRINSIC_##name,
#include "runtime/vm/intrinsics.def"
#undef INTRINSIC
    INTRINSIC_COUNT
} IntrinsicId;

typedef enum { EFFECT_PURE, EFFECT_EFFECT, EFFECT_WORLD } IntrinsicEffect;

typedef enum {
    RESULT_SAME,
    RESULT_GIVEN,
    RESULT_SPECIAL,
    RESULT_NEVER,
    RESULT_ANY,
    RESULT_NOTHING,
    RESULT_BOOL,
    RESULT_INT,
    RESULT_UINT,
    RESULT_SYMBOL,
    RESULT_STRING,
    RESULT_TUPLE,
    RESULT_THROWN,
    RESULT_BYTES, /* Ptr{UInt8} */
} IntrinsicResult;

typedef Value IntrinsicFunction(Value *arguments, size_t count);

typedef struct {
    const char *name;
    IntrinsicFunction *run;
    int8_t least, most;
    IntrinsicEffect effect;
    IntrinsicResult result;
} Intrinsic;

extern const Intrinsic intrinsics[INTRINSIC_COUNT];

/* INTRINSIC_COUNT if there is none. */
IntrinsicId intrinsic_find(const char *name);

#define INTRINSIC(name, least, most, effect, result) IntrinsicFunction intrinsic_##name;
#include "runtime/vm/intrinsics.def"
#undef INTRINSIC

#define DEFINE_INTRINSIC(name)                                                                               \
    Value intrinsic_##name(Value *arguments __attribute__((unused)), size_t count __attribute__((unused)))

#endif
