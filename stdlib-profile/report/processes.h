#ifndef LAPSE_PROFILE_REPORT_PROCESSES_H
#define LAPSE_PROFILE_REPORT_PROCESSES_H

#include "stdlib-profile/report/report.h"

typedef struct {
    uint64_t process;
    uint64_t weight; /* without its idle waits */
} process_total;

typedef ARRAY_OF(process_total) process_totals;

/* The processes of the current group, heaviest first. */
process_totals processes_rank(report *self);

#endif
