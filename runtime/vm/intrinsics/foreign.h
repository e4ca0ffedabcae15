/* Calls to C. The supported conventions pass integers and floats in separate registers, and further
 * integers in order on the stack, so one prototype can call any function within these limits. */
#ifndef LAPSE_VM_INTRINSICS_FOREIGN_H
#define LAPSE_VM_INTRINSICS_FOREIGN_H

#include "runtime/vm/service.h"
#include "runtime/vm/value.h"

enum { FOREIGN_INTEGER_LIMIT = 14, FOREIGN_FLOAT_LIMIT = 8 };

typedef struct {
    ServiceFunction function;
    uint64_t returns_float;
    uint64_t result;
    uint64_t integers[FOREIGN_INTEGER_LIMIT];
    double floats[FOREIGN_FLOAT_LIMIT];
} ForeignCall;

/* For a function that may block. Gives the bits of its result. */
uint64_t foreign_call(ForeignCall *call);

#endif
