/* The page: one file with its style, its script, and the samples as JSON. model.js describes that data. */
#ifndef LAPSE_PROFILE_HTML_HTML_H
#define LAPSE_PROFILE_HTML_HTML_H

#include "stdlib-profile/report/report.h"

void html_write(report *self, void *title);
/* `changes` is a comparison that has yet to be made. */
void html_write_comparison(report *self, void *changes);

#endif
