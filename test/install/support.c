#include "test/install/support.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static uint64_t used_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

void spin(uint64_t milliseconds)
{
    for (uint64_t end = used_ns() + milliseconds * 1000000; used_ns() < end;)
        for (int i = 0; i < 200000; i++)
            STAY();
}

lapse_function function_named(const char *name)
{
    lapse_function function = 0;
    expect(LAPSE_OK, lapse_function_register(name, "test.toy", false, &function));
    return function;
}

static char *spell(const lapse_stack *stack)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs(stack->end == LAPSE_END_ROOT ? " " : "cut ", out);
    for (size_t i = stack->length; i-- > 0;) {
        uint64_t location = 0;
        lapse_source_frame frame;
        if (lapse_locations(&stack->entries[i], 1, &location) && lapse_lookup(location, &frame, 1))
            fprintf(out, frame.from_c ? "%s " : "%s:%u ", frame.function, frame.line);
    }
    fclose(out);
    return text;
}

double milliseconds_in(const char *pattern)
{
    lapse_snapshot *snapshot = NULL;
    double total = 0;
    expect(LAPSE_OK, lapse_snapshot_take(LAPSE_STORE_TIME, &snapshot));
    for (size_t i = 0; i < snapshot->sample_count; i++) {
        char *stack = spell(&snapshot->stacks[snapshot->samples[i].stack]);
        total += fnmatch(pattern, stack, 0) == 0 ? (double)snapshot->samples[i].weight / 1e6 : 0;
        free(stack);
    }
    lapse_snapshot_free(snapshot);
    return total;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("public API");
    TCase *tests = test_case(suite, "all", NULL);
    add_misuse_tests(tests);
    add_neighbour_tests(tests);
    add_adoption_tests(tests);
    add_supply_tests(tests);
    add_size_tests(tests);
    return suite;
}
