#include "stdlib-profile/report/grid.h"

#include <assert.h>
#include <string.h>

enum { MOST_COLUMNS = 8, NARROWEST_PATH = 12, NARROWEST_NAME = 20 };

typedef struct {
    char kind;
    size_t gap, width;
} grid_column;

void grid_add_link(grid *table, const char *text, page_ink ink, const char *path)
{
    ARRAY_APPEND(table->out->memory, table->cells, (grid_cell){text, ink, path, false});
}

void grid_add_quote(grid *table, const char *text)
{
    ARRAY_APPEND(table->out->memory, table->cells, (grid_cell){text, INK_PLAIN, NULL, true});
}

void grid_add(grid *table, const char *text, page_ink ink)
{
    grid_add_link(table, text, ink, NULL);
}

void grid_add_titles(grid *table, const char *titles)
{
    char *rest = arena_copy(table->out->memory, titles, strlen(titles));
    while (rest)
        grid_add(table, strsep(&rest, "|"), INK_STRONG);
}

static size_t measure(const grid *table, grid_column *columns)
{
    size_t count = 0;
    for (const char *letter = table->layout; *letter; letter++) {
        assert(count < MOST_COLUMNS && "a layout has too many columns");
        if (*letter == ' ')
            columns[count].gap++;
        else
            columns[count++].kind = *letter;
    }
    assert(count > 0 && table->cells.count % count == 0 && "a row is unfinished");
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = page_columns(table->cells.items[i].text);
        if (width > columns[i % count].width)
            columns[i % count].width = width;
    }
    return count;
}

/* A path gives up what the rows are too wide by, but keeps a third of the page. */
static void fit_paths(grid_column *columns, size_t count, size_t page_width)
{
    size_t total = 0, least = page_width / 3 > NARROWEST_PATH ? page_width / 3 : NARROWEST_PATH;
    for (size_t i = 0; i < count; i++)
        total += columns[i].gap + columns[i].width;
    for (size_t i = 0; i < count && page_width && total > page_width; i++)
        if (columns[i].kind == 'p' && columns[i].width > least)
            columns[i].width = columns[i].width - least > total - page_width
                                   ? columns[i].width - (total - page_width)
                                   : least;
}

/* The widest name gives up its start until a third of the page, or all that it needs, is left for the last
 * column. */
static void fit_names(grid_column *columns, size_t count, size_t page_width)
{
    const size_t last = columns[count - 1].width, wanted = page_width / 3 < last ? page_width / 3 : last;
    size_t total = wanted + columns[count - 1].gap;
    for (size_t i = 0; i + 1 < count; i++) {
        if (columns[i].kind == 'n' && page_width && columns[i].width > page_width)
            columns[i].width = page_width;
        total += columns[i].gap + columns[i].width;
    }
    for (; page_width && total > page_width; total--) {
        grid_column *widest = NULL;
        for (size_t i = 0; i < count; i++)
            if (columns[i].kind == 'n' && columns[i].width > (widest ? widest->width : NARROWEST_NAME))
                widest = &columns[i];
        if (!widest)
            return;
        widest->width--;
    }
}

static void print_row(const grid *table, const grid_cell *cells, const grid_column *columns, size_t count)
{
    page *out = table->out;
    const size_t width = out->width;
    out->width = cells[count - 1].is_quote ? table->quotes_width : width;
    size_t start = 0;
    for (size_t i = 0; i < count; start += columns[i++].width) {
        start += columns[i].gap;
        if (!cells[i].text[0])
            continue;
        size_t at = start + (columns[i].kind == 'r' ? columns[i].width - page_columns(cells[i].text) : 0);
        page_spaces(out, at > out->column ? at - out->column : 0);
        page_set_ink(out, cells[i].ink);
        page_set_link(out, cells[i].link);
        page_tail(out, cells[i].text, columns[i].width);
        page_set_link(out, NULL);
        page_set_ink(out, INK_PLAIN);
    }
    page_newline(out);
    out->width = width;
}

void grid_print(grid *table)
{
    grid_column columns[MOST_COLUMNS] = {0};
    size_t count = measure(table, columns);
    fit_paths(columns, count, table->out->width);
    fit_names(columns, count, table->out->width);
    for (size_t first = 0; first < table->cells.count; first += count)
        print_row(table, table->cells.items + first, columns, count);
    arena_release(table->cells.items);
}
