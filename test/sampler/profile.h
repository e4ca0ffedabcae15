/* Questions about what was recorded. */
#ifndef LAPSE_TEST_PROFILE_H
#define LAPSE_TEST_PROFILE_H

#include "runtime/api/lapse.h"

#include <stdbool.h>
#include <stdint.h>

/* A field that is zero matches every sample. */
typedef struct {
    uint32_t thread;
    uint64_t task, holder;
    uint32_t line;        /* of the innermost marker */
    const char *function; /* exported, and anywhere in the stack */
    lapse_code code;      /* anywhere in the stack */
    unsigned states;      /* a set of IN_STATE */
    lapse_activity activity;
    bool rooted, in_kernel;
} filter;

#define IN_STATE(state) (1U << LAPSE_STATE_##state)
#define WEIGHT(snapshot, ...) weight_where(snapshot, (filter){__VA_ARGS__})

/* A snapshot of the time store, checked with check_accounts. */
lapse_snapshot *take_profile(void);
/* Requires that the samples add up to the total weight, and that every loss is counted. */
void check_accounts(const lapse_snapshot *profile);
uint64_t weight_where(const lapse_snapshot *profile, filter wanted);
lapse_stats time_stats(void);

/* The exported function that a native entry is in, or "". */
const char *entry_name(const lapse_entry *entry);
/* The position of the first entry in this function, or -1. */
long stack_find(const lapse_stack *stack, const char *function);

static inline double percent_of(uint64_t whole, double percent)
{
    return (double)whole * percent / 100;
}

/* These take nanoseconds, and a failure shows milliseconds. */
#define require_between(measured, least, most, margin)                                                       \
    ck_assert_double_eq_tol((double)(measured) / 1e6, ((double)(least) + (double)(most)) / 2e6,              \
                            ((double)(most) - (double)(least)) / 2e6 + (double)(margin) / 1e6)
#define require_within(measured, truth, margin) require_between(measured, truth, truth, margin)
#define require_near(measured, truth, whole, percent)                                                        \
    require_within(measured, truth, percent_of(whole, percent))

#endif
