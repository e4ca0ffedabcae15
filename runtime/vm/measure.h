/* Measuring a part of the program, for @time, @allocated and the allocation profiler.
 *
 * The interpreter boxes every number and tuple, which compiled code does not. So while allocations are
 * measured, the interpreter compiles all code before it runs, on every thread. */
#ifndef LAPSE_VM_MEASURE_H
#define LAPSE_VM_MEASURE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* How many measurements are in progress. The allocation profiler counts as one while it samples. */
extern _Atomic int32_t measure_count;

static inline bool measure_in_progress(void)
{
    return atomic_load_explicit(&measure_count, memory_order_relaxed) != 0;
}

typedef struct {
    uint64_t clock_ns, collecting_ns;
} CompileStart;

/* These two go around each call of the JIT, so that @time can account for it. `is_warm` says that Julia
 * would have compiled the code earlier: it has run before, or it holds the measuring macro itself. */
CompileStart measure_compile_begin(void);
void measure_compile_end(CompileStart start, bool is_warm);

#endif
