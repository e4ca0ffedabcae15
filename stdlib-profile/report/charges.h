/* Charges each stack to the line that its author can change: the innermost line of the user's own code.
 * A stack without one goes to its innermost hosted frame, or failing that to its innermost frame.
 * With C frames shown, every stack goes to its innermost frame. */
#ifndef LAPSE_PROFILE_REPORT_CHARGES_H
#define LAPSE_PROFILE_REPORT_CHARGES_H

#include "stdlib-profile/report/tally.h"

typedef struct charge {
    uint32_t line, function; /* labels */
    uint32_t callee;         /* the library or C function that the line called, or NO_INDEX */
    bool interpreted;
} charge;

const charge *charges_for_stack(report *self, uint32_t stack);
/* The current group's amounts for each line and each whole function, by label, until the next call. */
const label_tallies *charges_tally(report *self);

#endif
