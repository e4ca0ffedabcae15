/* A report's text as it is written. Names and source lines reach it only through page_text, which escapes
 * whatever a terminal would obey, counts columns, and cuts a line that is too wide. */
#ifndef LAPSE_PROFILE_REPORT_PAGE_H
#define LAPSE_PROFILE_REPORT_PAGE_H

#include "runtime/support/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { INK_PLAIN, INK_STRONG, INK_FAINT, INK_HOT, INK_NOTE } page_ink;

typedef struct {
    arena *memory; /* for scratch text, and for the failure when `bytes` cannot grow */
    char *bytes;   /* from malloc, so that they can be handed over */
    size_t size, capacity;
    size_t width; /* zero for no limit */
    bool color;
    size_t column;
    size_t cut_size; /* the size to go back to if the line turns out too wide */
    bool is_cut, is_inked, is_linked;
} page;

void page_text(page *out, const char *text);
/* The end of a text, in at most `columns` columns, with an ellipsis for what was left out. */
void page_tail(page *out, const char *text, size_t columns);
/* A faster page_text, for text of the report's own whose width is known. */
void page_run(page *out, const char *bytes, size_t size, size_t columns);
void page_spaces(page *out, size_t count);
/* Ends the line, with its ink and its link. */
void page_newline(page *out);
/* Without colour these two write nothing. A link needs an absolute path; null ends it. */
void page_set_ink(page *out, page_ink ink);
void page_set_link(page *out, const char *path);

/* These take a size that the page had at the start of a line. Wrapping breaks lines at spaces. */
size_t page_lines_since(const page *out, size_t start);
void page_wrap_since(page *out, size_t start, size_t columns);

/* The columns that page_text takes for a text. */
size_t page_columns(const char *text);

/* A string that lasts as long as the arena. */
const char *page_format(page *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
