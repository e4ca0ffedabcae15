/* What the benchmarks in C share. */
#ifndef LAPSE_TEST_BENCH_SUPPORT_H
#define LAPSE_TEST_BENCH_SUPPORT_H

#include "stdlib-profile/lapse_profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static lapse_message problem;

static inline void check(lapse_status status)
{
    if (status == LAPSE_OK)
        return;
    fprintf(stderr, "%s\n", problem.text[0] ? problem.text : lapse_status_text(status));
    exit(EXIT_FAILURE);
}

static inline uint64_t draw(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return *state >> 33;
}

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
