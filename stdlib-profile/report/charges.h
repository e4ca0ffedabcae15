/* Charges each stack to the line that its author can change: the innermost line of the user's own code.
 * A stack without one goes to its innermost hosted frame, or failing that to its innermost frame.
 * With C frames shown, every stack goes to its innermost frame. */
#ifndef LAPSE_PROFILE_REPORT_CHARGES_H
#define LAPSE_PROFILE_REPORT_CHARGES_H

#include "stdlib-profile/report/tally.h"

typedef struct {
    uint32_t line, function; /* labels */
    uint32_t callee;         /* the library or C function that the line called, or NO_INDEX */
    bool interpreted;
} charge;

typedef struct {
    charge *by_trace;
    label_tally *by_label; /* for lines and for whole functions */
} charges;

charge charges_for_stack(report *self, uint32_t stack);
charges charges_gather(report *self);
void charges_release(charges *all);

/* A stack's frames, innermost first, until the next call of this or of labels_path. */
index_span charges_frames(report *self, uint32_t stack);
bool charges_is_users(const lapse_source_frame *frame);

/* A label's file by its shortest end that no other file shares, and its line if it has one. */
const char *charges_place(report *self, uint32_t label);

#endif
