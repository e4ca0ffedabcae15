/* System V's and Arm's conventions pass integers and floats in separate registers, and further integers in
 * order on the stack, so one prototype can call any function within the limits. */
#include "runtime/vm/intrinsics/foreign.h"

#include <string.h>

/* Where variadic arguments travel like the others, the prototype is variadic, so that the callee is told how
 * many float registers are in use, in case it is too. Apple's arm64 puts them all on the stack. */
#if defined(__APPLE__) && defined(__aarch64__)
#define SEVEN(type) type, type, type, type, type, type, type
#define PARAMETERS SEVEN(uint64_t), SEVEN(uint64_t), SEVEN(double), double
#else
#define PARAMETERS uint64_t, ...
#endif

void foreign_make_call(void *data)
{
    ForeignCall *call = data;
    const uint64_t *i = call->integers;
    const double *f = call->floats;
#define ARGUMENTS                                                                                            \
    i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7], i[8], i[9], i[10], i[11], i[12], i[13], f[0], f[1],      \
        f[2], f[3], f[4], f[5], f[6], f[7]
    if (call->returns_float) {
        double result = ((double (*)(PARAMETERS))call->function)(ARGUMENTS);
        memcpy(&call->result, &result, sizeof result);
    } else {
        call->result = ((uint64_t(*)(PARAMETERS))call->function)(ARGUMENTS);
    }
}
