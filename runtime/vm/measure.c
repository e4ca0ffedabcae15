#include "runtime/vm/measure.h"

#include "runtime/vm/clock.h"
#include "runtime/vm/intrinsic.h"
#include "runtime/vm/thread.h"

/* The hosted type Base.Measurement. It holds the totals at its beginning, and after its end their growth. */
typedef struct {
    Object header;
    uint64_t bytes, objects, elapsed_ns, collecting_ns, compiling_ns;
} Measurement;

_Atomic int32_t measure_count;

static _Atomic uint64_t compiling_ns, last_compile_end_ns;
/* Time that no measurement includes, and the part of it that was spent collecting. */
static _Atomic uint64_t omitted_ns, omitted_collecting_ns;

static void count_thread(Thread *thread, void *count)
{
    (void)thread;
    ++*(size_t *)count;
}

static bool is_only_thread(void)
{
    size_t count = 0;
    threads_visit(count_thread, &count);
    return count == 1;
}

CompileStart measure_compile_begin(void)
{
    return (CompileStart){clock_nanoseconds(), heap_totals().collecting_ns};
}

/* A warm call is timed without its compilation. The clock is
 * stopped only for a lone thread, because any other would go on working meanwhile. */
void measure_compile_end(CompileStart start, bool is_warm)
{
    uint64_t now = clock_nanoseconds(), previous_end = atomic_exchange(&last_compile_end_ns, now);
    /* The time that this thread waited for another thread's compilation has been counted already. */
    uint64_t from = previous_end > start.clock_ns ? previous_end : start.clock_ns;
    if (is_warm && is_only_thread()) {
        omitted_ns += now - start.clock_ns;
        omitted_collecting_ns += heap_totals().collecting_ns - start.collecting_ns;
    } else if (now > from) {
        compiling_ns += now - from;
    }
}

static Measurement read_totals(Type *type)
{
    HeapTotals heap = heap_totals();
    return (Measurement){.header = {type},
                         .bytes = heap.bytes,
                         .objects = heap.objects,
                         .elapsed_ns = clock_nanoseconds() - omitted_ns,
                         .collecting_ns = heap.collecting_ns - omitted_collecting_ns,
                         .compiling_ns = compiling_ns};
}

DEFINE_INTRINSIC(measure_begin)
{
    /* This is the runtime's own memory, so an enclosing measurement does not count it. */
    Measurement *measurement = HEAP_NEW(Measurement);
    measure_count++;
    *measurement = read_totals(arguments[0]);
    return measurement;
}

DEFINE_INTRINSIC(measure_end)
{
    Measurement *measurement = arguments[0], now = read_totals(measurement->header.type);
    measure_count--;
    measurement->bytes = now.bytes - measurement->bytes;
    measurement->objects = now.objects - measurement->objects;
    measurement->elapsed_ns = now.elapsed_ns - measurement->elapsed_ns;
    measurement->collecting_ns = now.collecting_ns - measurement->collecting_ns;
    measurement->compiling_ns = now.compiling_ns - measurement->compiling_ns;
    return value_nothing;
}
