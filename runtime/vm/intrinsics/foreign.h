/* Calls to C, with arguments that are known only when the program runs. */
#ifndef LAPSE_VM_INTRINSICS_FOREIGN_H
#define LAPSE_VM_INTRINSICS_FOREIGN_H

#include "runtime/vm/service.h"
#include "runtime/vm/value.h"

enum { FOREIGN_INTEGER_LIMIT = 14, FOREIGN_FLOAT_LIMIT = 8 };

typedef struct {
    ServiceFunction function;
    uint64_t returns_float;
    uint64_t float_positions; /* a bit for each argument, from the lowest */
    uint64_t result;
    uint64_t integers[FOREIGN_INTEGER_LIMIT];
    double floats[FOREIGN_FLOAT_LIMIT]; /* a Float32 is in the low half, as it is in its register */
} ForeignCall;

/* Takes a ForeignCall, and fills in its result. One file for each calling convention. */
void foreign_make_call(void *data);
/* For a function that may block. Gives the bits of its result. */
uint64_t foreign_call(ForeignCall *call);

#endif
