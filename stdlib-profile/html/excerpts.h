/* The source lines in a page: each sampled line, and those near it in the same function. People share pages,
 * so a page holds no line that it cannot show. */
#ifndef LAPSE_PROFILE_HTML_EXCERPTS_H
#define LAPSE_PROFILE_HTML_EXCERPTS_H

#include "stdlib-profile/html/tables.h"

/* Writes the page's `sources` for the lines that the tables have so far, and sets the report's notice.
 * A comparison quotes the later side. */
void excerpts_write(const page_tables *tables);

#endif
