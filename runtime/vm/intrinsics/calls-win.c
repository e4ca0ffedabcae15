/* Windows gives each argument the next slot, whatever its type. A variadic double goes in both of its slot's
 * registers, so it can stand for either type. Only the first argument needs its own. */
#include "runtime/vm/intrinsics/foreign.h"

typedef union {
    uint64_t integer;
    double real;
} Slot;

#define THREE(first) slots[first].real, slots[(first) + 1].real, slots[(first) + 2].real
#define REST THREE(1), THREE(4), THREE(7), THREE(10), THREE(13), THREE(16), THREE(19)
#define CALL(result)                                                                                         \
    (call->float_positions & 1 ? ((result(*)(double, ...))call->function)(slots[0].real, REST)               \
                               : ((result(*)(uint64_t, ...))call->function)(slots[0].integer, REST))

void foreign_make_call(void *data)
{
    ForeignCall *call = data;
    Slot slots[FOREIGN_INTEGER_LIMIT + FOREIGN_FLOAT_LIMIT] = {0};
    size_t integers = 0, floats = 0;
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++) {
        if (call->float_positions >> i & 1)
            slots[i].real = call->floats[floats++];
        else if (integers < FOREIGN_INTEGER_LIMIT)
            slots[i].integer = call->integers[integers++];
    }
    call->result = call->returns_float ? (Slot){.real = CALL(double)}.integer : CALL(uint64_t);
}
