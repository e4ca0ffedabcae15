/* The page's samples, in a lane for each thread, or for each side of a comparison. */
#ifndef LAPSE_PROFILE_HTML_LANES_H
#define LAPSE_PROFILE_HTML_LANES_H

#include "stdlib-profile/html/tables.h"

/* Also adds the samples' traces to the tables. Except in a comparison, they stay the report's current group.
 */
void lanes_write(page_tables *tables, index_span chosen);

#endif
