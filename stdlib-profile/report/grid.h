/* Rows of cells, printed in aligned columns. */
#ifndef LAPSE_PROFILE_REPORT_GRID_H
#define LAPSE_PROFILE_REPORT_GRID_H

#include "stdlib-profile/report/page.h"

typedef struct {
    const char *text;
    page_ink ink;
    const char *link;
    bool is_quote;
} grid_cell;

typedef struct {
    page *out;
    /* A letter for each column: `r` aligns right, `l` left, and `p` is a path, which aligns left and loses
     * its start if the page is too narrow. So does `n`, a name, to leave room for the last column. Each space
     * adds to the gap before the next column. */
    const char *layout;
    ARRAY_OF(grid_cell) cells;
    size_t quotes_width; /* takes the place of the page's width in a row that ends with a quote */
} grid;

/* Texts are not copied. */
void grid_add(grid *table, const char *text, page_ink ink);
void grid_add_link(grid *table, const char *text, page_ink ink, const char *path);
void grid_add_quote(grid *table, const char *text);
/* A row of titles, separated by "|". */
void grid_add_titles(grid *table, const char *titles);
void grid_print(grid *table);

#endif
