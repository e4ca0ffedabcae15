/* How compiled functions call each other. Every parameter is a word in an integer register or on the
 * stack, so that one C function can stand in for any callee that is not compiled yet:
 *
 *     word f(instance, [address for the result's leaves], leaves of the arguments...)
 *
 * A result of one leaf is returned. Too many leaves for NATIVE_WORDS go by one address instead. */
#ifndef LAPSE_JIT_NATIVE_H
#define LAPSE_JIT_NATIVE_H

#include "jit/infer.h"
#include "jit/shape.h"

enum { NATIVE_WORDS = 12 };

typedef struct {
    const Shape *result;
    bool result_by_address, arguments_by_address;
    uint32_t leaf_count; /* of all the arguments */
} Convention;

/* The instance has been analysed. */
Convention native_convention(const Instance *instance);

/* Makes sure that the instance's `native` can be called. Gives it if that is compiled code already. */
void *native_prepare(Instance *instance);

#endif
