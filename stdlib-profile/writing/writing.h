/* What the exports share. Each is written as a report is, to a page without width or colour. */
#ifndef LAPSE_PROFILE_WRITING_WRITING_H
#define LAPSE_PROFILE_WRITING_WRITING_H

#include "stdlib-profile/report/report.h"

#include <string.h>

/* Says beforehand whether a file can be made at the path. */
lapse_status writing_check(const char *path, lapse_message *problem);
/* Runs a writer and puts what it wrote in a file. `quoted` is the profile whose source text the writer may
 * use, or null. Success leaves the writer's notice in `problem`. */
lapse_status writing_save(const lapse_profile *profile, const lapse_profile *quoted, const char *path,
                          const lapse_report_options *options, void (*write)(report *self, void *data),
                          void *data, lapse_message *problem);
/* Moves what the page holds into the file, if that is much. No position in the page outlasts it. */
void writing_spill(report *self);
bool writing_ends_in(const char *path, const char *ending);

static inline void writing_raw(report *self, const char *text)
{
    page_run(&self->out, text, strlen(text), 0);
}

/* A number, after `separator` unless that is zero. */
void writing_digits(report *self, char separator, uint64_t number);

/* A number, after `separator`. Inlined, a short separator costs no call of its own. */
static inline void writing_number(report *self, const char *separator, uint64_t number)
{
    if (separator[0] && separator[1]) {
        writing_raw(self, separator);
        separator = "";
    }
    writing_digits(self, separator[0], number);
}

/* The text as a report would show it: valid UTF-8 without control characters. It lasts as long as the report.
 */
const char *writing_printable(report *self, const char *text);
/* The printable text as a JSON string that is also safe inside a script element, after `separator`. */
void writing_string(report *self, const char *separator, const char *text);

/* A weight as a count. `so_far` carries the rounding, so that the counts add up to that of the total. */
uint64_t writing_count(const report *self, uint64_t *so_far, uint64_t weight);

/* For the thread of the sample at `start`, which is its first. One without a name has that of its only task.
 */
const char *writing_thread_name(report *self, index_span samples, size_t start);

/* The same samples, by thread and then by time. */
index_span writing_in_order(report *self, index_span samples);

/* `paths` holds the distinct paths of labels that traces show under the options. None is empty. */
uint32_t writing_path_for(report *self, interner *paths, const stack_trace *trace);
/* Outermost first. */
index_span writing_path_at(const interner *paths, uint32_t path);

#endif
