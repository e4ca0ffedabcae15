/* The source lines in a page: each sampled line, and those near it in the same function. People share pages,
 * so a page holds no line that it cannot show. */
#ifndef LAPSE_PROFILE_HTML_EXCERPTS_H
#define LAPSE_PROFILE_HTML_EXCERPTS_H

#include "stdlib-profile/report/report.h"

/* Writes the page's `sources` from the text in `quoted`, and sets the report's notice. `is_sampled` says for
 * each label whether it is a line with samples. */
void excerpts_write(report *owner, const lapse_profile *quoted, const bool *is_sampled);

#endif
