/* The page's tables of functions, lines, nodes and traces. model.js describes them. Whatever a figure depends
 * on is decided here, by the code that the summary uses, so that the page's script only adds up. */
#ifndef LAPSE_PROFILE_HTML_TABLES_H
#define LAPSE_PROFILE_HTML_TABLES_H

#include "stdlib-profile/html/moved_lines.h"

typedef struct {
    uint32_t function;   /* an index into `functions` */
    uint32_t number;     /* zero if it is unknown */
    uint32_t is_earlier; /* it is of a comparison's earlier side, and has no place in the later side's text */
} page_line;

typedef struct {
    report *owner;
    const comparison *changes; /* or null */
    int side;                  /* whose traces are being added */
    moved_lines moves;
    ARRAY_OF(uint32_t) functions; /* labels */
    interner lines;               /* of page_line */
    ARRAY_OF(struct page_node) nodes;
    ARRAY_OF(struct page_trace) traces;

    /* For each label, one more than its index in `functions` and, for each side, in `lines`. */
    uint32_t *function_numbers, *line_numbers[SIDES];
    word_index children; /* but for those that come right after their parent */
    struct last_met *functions_met, *lines_met;
} page_tables;

/* The report's labels must have been prepared. */
page_tables tables_start(report *owner, const comparison *changes);
/* Adds the traces of the report's current group in their order, and returns the index of the first. */
uint32_t tables_add_traces(page_tables *self, int side);
/* The indexes in the tables of what these labels stand for. */
uint32_t tables_function_for(page_tables *self, uint32_t label);
uint32_t tables_line_for(page_tables *self, uint32_t line_label, uint32_t function_label);
/* Nothing may be added after this. */
void tables_write(page_tables *self);
/* Writes the member `change` of an object that has others before it. */
void tables_write_change(report *owner, const change *row);

static inline const page_line *tables_line_at(const page_tables *self, size_t index)
{
    return interner_at(&self->lines, (uint32_t)index);
}

#endif
