/* Usage: hour MINUTES. Puts that long a run's samples into a store with the default budget, at full speed.
 * The stacks are those of yardstick/report.jl made 200 frames deep, so hardly any two are the same. */
#include "runtime/store/store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { INTERVAL_NS = 1000000, DEPTH = 200, CODE_START = 0x10000 };

/* Each of two functions calls either of them, from a call site of its own. */
static void draw_stack(lapse_entry *entries, uint64_t *random)
{
    uint64_t function = 0;
    for (int i = DEPTH - 1; i >= 0; i--) {
        *random = *random * 6364136223846793005U + 1442695040888963407U;
        uint64_t callee = *random >> 63;
        entries[i] = (lapse_entry){.value = CODE_START + 64 * function + 16 * callee,
                                   .kind = i ? LAPSE_ENTRY_RETURN : LAPSE_ENTRY_PC};
        function = callee;
    }
}

int main(int argc, char **argv)
{
    int64_t count = argc == 2 ? strtol(argv[1], NULL, 10) * 60 * 1000 : 0;
    if (count <= 0) {
        fputs("usage: hour MINUTES\n", stderr);
        return 2;
    }
    static store samples = STORE_EMPTY;
    const store_tally sample = {.thread = 1, .task = 1, .weight = INTERVAL_NS, .units = 1};
    lapse_entry entries[DEPTH];
    const lapse_stack stack = {entries, DEPTH, LAPSE_END_ROOT};
    uint64_t random = 1;
    for (uint64_t i = 1; i <= (uint64_t)count; i++) {
        draw_stack(entries, &random);
        store_add(&samples, &sample, i * INTERVAL_NS, &stack);
    }

    lapse_snapshot *snapshot = snapshot_of(&samples, INTERVAL_NS);
    if (!snapshot) {
        fputs("hour: out of memory\n", stderr);
        return 1;
    }
    int64_t missing_ns = count * INTERVAL_NS;
    for (size_t i = 0; i < snapshot->sample_count; i++)
        missing_ns -= (int64_t)snapshot->samples[i].weight;
    printf("hour missing_ns %" PRId64 "\n", missing_ns);
    return 0;
}
