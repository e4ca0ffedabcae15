/* The tree report in Julia's layout, and its inverse. */
#include "stdlib-profile/report/call_tree.h"
#include "stdlib-profile/report/ranking.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    GUIDE_SPACING = 5,
    DEEPEST_INDENT = 60, /* without a width; with no limit at all, a deep stack's text would be quadratic */
    NARROWEST_FILE = 11,
};

static const char GUIDE[] = "╎";
static const char GUIDED_INDENT[] = "    ╎";

typedef struct {
    uint32_t node, depth;
} pending_row;

typedef struct {
    report *owner;
    call_tree nodes;
    size_t overhead_width, count_width;
    ranking siblings;
    ARRAY_OF(pending_row) pending; /* the next row is last */
} tree_printer;

void tree_print_heading(report *self)
{
    static const char TITLES[] = "Overhead ╎ [+additional indent] Count File:Line  Function";
    bool inverted = self->options->format == LAPSE_FORMAT_CALLERS;
    page_set_ink(&self->out, INK_STRONG);
    page_text(&self->out, TITLES);
    page_text(&self->out, inverted ? ", then its callers" : "");
    size_t columns = self->out.column;
    page_newline(&self->out);
    for (size_t i = 0; i < columns; i++)
        page_text(&self->out, "=");
    page_newline(&self->out);
}

static void print_indent(page *out, size_t depth)
{
    size_t deepest = out->width ? out->width / 2 : DEEPEST_INDENT;
    size_t columns = depth;
    amount_text extra = {""};
    if (depth > deepest) {
        extra = amounts_whole(depth - deepest);
        size_t taken = strlen(extra.text) + strlen("+ ");
        columns = deepest > taken ? deepest - taken : 0;
    }
    for (; columns > GUIDE_SPACING; columns -= GUIDE_SPACING)
        page_run(out, GUIDED_INDENT, strlen(GUIDED_INDENT), GUIDE_SPACING);
    page_spaces(out, columns);
    if (extra.text[0]) {
        page_text(out, "+");
        page_text(out, extra.text);
        page_text(out, " ");
    }
}

/* A file's name gives up its start so that the function's stays whole, as far as that helps. */
static size_t room_for_file(const page *out, const row_label *label, size_t line_columns)
{
    size_t taken = out->column + line_columns + strlen(":  ") + page_columns(label->name);
    return out->width > taken + NARROWEST_FILE ? out->width - taken : NARROWEST_FILE;
}

static void print_place(page *out, const row_label *label)
{
    amount_text line = label->line ? amounts_whole(label->line) : (amount_text){"?"};
    page_set_link(out, label->link);
    if (out->width)
        page_tail(out, label->shown_file, room_for_file(out, label, strlen(line.text)));
    else
        page_text(out, label->shown_file);
    if (!label->whole_function) {
        page_text(out, ":");
        page_text(out, line.text);
    }
    page_set_link(out, NULL);
    page_text(out, "  ");
}

static void print_label(page *out, const row_label *label)
{
    page_set_ink(out, labels_ink(label));
    if (label->file[0])
        print_place(out, label);
    if (label->address)
        page_text(out, page_format(out, "0x%016" PRIx64 " ", label->address));
    page_text(out, label->is_note ? "[" : "");
    page_text(out, label->name);
    page_text(out, label->is_note ? "]" : "");
}

static void print_row(tree_printer *printer, pending_row row)
{
    report *self = printer->owner;
    page *out = &self->out;
    const call_node *node = &printer->nodes.items[row.node];
    amount_text overhead = node->overhead ? amounts_in_units(self, node->overhead) : (amount_text){""};
    page_spaces(out, printer->overhead_width - strlen(overhead.text));
    page_set_ink(out, overhead.text[0] ? INK_STRONG : INK_PLAIN);
    page_text(out, overhead.text);
    page_set_ink(out, INK_FAINT);
    page_run(out, GUIDE, strlen(GUIDE), 1);
    print_indent(out, row.depth);
    page_set_ink(out, INK_PLAIN);
    amount_text count = amounts_in_units(self, node->weight);
    page_text(out, count.text);
    page_spaces(out, printer->count_width - strlen(count.text) + 1);
    print_label(out, &self->labels.items[node->label]);
    if (self->options->showdepth && node->most_visits > 1) {
        page_set_ink(out, INK_NOTE);
        page_text(out, page_format(out, "  (depth %.1f, at most %" PRIu32 ")",
                                   node->visit_weight / (double)node->weight, node->most_visits));
    }
    page_newline(out);
}

static bool is_hidden(const tree_printer *printer, uint32_t parent, pending_row row)
{
    const report *self = printer->owner;
    const lapse_report_options *options = self->options;
    if (row.depth > options->maxdepth)
        return true;
    if (options->mincount == 0 && options->noisefloor == 0)
        return false;
    uint64_t count = amounts_count(self, printer->nodes.items[row.node].weight);
    uint64_t parent_count = parent ? amounts_count(self, printer->nodes.items[parent].weight) : 0;
    return count < options->mincount ||
           (double)count < floor(options->noisefloor * sqrt((double)parent_count));
}

/* Julia has no order for the inverted tree; what is looked for there is the heaviest row, so it comes first.
 */
static ranked sibling_key(const tree_printer *printer, uint32_t index)
{
    const report *self = printer->owner;
    const call_node *node = &printer->nodes.items[index];
    ranked key = ranking_by_option(self, node->label, node->weight, node->overhead, index);
    if (self->options->format == LAPSE_FORMAT_CALLERS && self->options->sortedby == LAPSE_SORT_PLACE)
        key.first = ~node->weight;
    return key;
}

static void queue_children(tree_printer *printer, uint32_t parent, uint32_t depth)
{
    arena *memory = &printer->owner->memory;
    printer->siblings.count = 0;
    for (uint32_t child = printer->nodes.items[parent].first_child; child;
         child = printer->nodes.items[child].next_sibling) {
        if (is_hidden(printer, parent, (pending_row){child, depth}))
            printer->owner->hidden_rows++;
        else
            ARRAY_APPEND(memory, printer->siblings, sibling_key(printer, child));
    }
    ranking_sort(printer->siblings.items, printer->siblings.count);
    for (size_t i = printer->siblings.count; i-- > 0;)
        ARRAY_APPEND(memory, printer->pending, (pending_row){printer->siblings.items[i].index, depth});
}

static void measure_columns(tree_printer *printer)
{
    uint64_t overhead = 0, weight = 0;
    for (size_t i = 1; i < printer->nodes.count; i++) {
        const call_node *node = &printer->nodes.items[i];
        overhead = node->overhead > overhead ? node->overhead : overhead;
        weight = node->weight > weight ? node->weight : weight;
    }
    printer->overhead_width = strlen(amounts_in_units(printer->owner, overhead).text);
    printer->count_width = strlen(amounts_in_units(printer->owner, weight).text);
}

void tree_print(report *self)
{
    tree_printer printer = {.owner = self};
    printer.nodes = call_tree_build(self, self->options->format == LAPSE_FORMAT_CALLERS);
    measure_columns(&printer);
    queue_children(&printer, 0, 0);
    while (printer.pending.count > 0) {
        pending_row row = printer.pending.items[--printer.pending.count];
        print_row(&printer, row);
        queue_children(&printer, row.node, row.depth + 1);
    }
    arena_release(printer.nodes.items);
    arena_release(printer.siblings.items);
    arena_release(printer.pending.items);
}
