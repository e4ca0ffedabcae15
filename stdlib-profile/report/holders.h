#ifndef LAPSE_PROFILE_REPORT_HOLDERS_H
#define LAPSE_PROFILE_REPORT_HOLDERS_H

#include "stdlib-profile/report/report.h"

/* Time spent waiting for a lock, by where its holder was meanwhile. */
typedef struct {
    uint32_t waiter;      /* the label of the waiting function */
    uint32_t line, cause; /* the holder's labels */
    uint32_t stack;       /* one of the holder's */
    uint64_t weight;
} lock_holder;

typedef ARRAY_OF(lock_holder) lock_holders;

/* For the current group's waits, heaviest first. A holder is found even if the options did not choose it,
 * but not if either sample has lost its time stamp. */
lock_holders holders_find(report *self);

#endif
