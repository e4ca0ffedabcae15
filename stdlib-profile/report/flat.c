/* The flat report in Julia's layout. */
#include "stdlib-profile/report/grid.h"
#include "stdlib-profile/report/ranking.h"

#include <inttypes.h>

static const label_tallies *count_labels(report *self)
{
    label_tallies *tallies = tally_clear(self, &self->totals);
    for (size_t i = 0; i < self->traces.count; i++) {
        const stack_trace *trace = &self->traces.items[i];
        index_span path = labels_path(self, trace, false);
        label_tally *innermost = NULL;
        for (size_t j = 0; j < path.count; j++) {
            const row_step *step = &self->steps.items[path.items[j]];
            for (uint32_t k = 0; k < step->length; k++)
                innermost = tally_pass(tallies, step->labels[k], trace);
        }
        if (innermost)
            innermost->own += trace->weight;
    }
    return tallies;
}

static void add_row(report *self, grid *table, const row_label *label, const label_tally *tally)
{
    page *out = &self->out;
    page_ink ink = labels_ink(label);
    const char *line = label->line ? page_format(out, "%" PRIu32, label->line) : "?";
    grid_add(table, amounts_cell(self, tally->total), INK_PLAIN);
    grid_add(table, amounts_cell(self, tally->own), tally->own ? INK_STRONG : INK_PLAIN);
    grid_add_link(table, label->shown_file, ink, label->link);
    grid_add(table, label->whole_function || !label->file[0] ? "" : line, ink);
    const char *name = labels_short_name(self, label);
    grid_add(table, label->address ? page_format(out, "0x%016" PRIx64 " %s", label->address, name) : name,
             ink);
}

void flat_print(report *self)
{
    const label_tallies *counted = count_labels(self);
    const label_tally *tallies = counted->by_label;
    ranking order = {0};
    for (size_t i = 0; i < counted->used.count; i++) {
        uint32_t label = counted->used.items[i];
        const label_tally *tally = &tallies[label];
        if (amounts_count(self, tally->total) < self->options->mincount)
            self->hidden_rows++;
        else
            ARRAY_APPEND(&self->memory, order,
                         ranking_by_option(self, label, tally->total, tally->own, label));
    }
    ranking_sort(order.items, order.count);
    grid table = {.out = &self->out, .layout = " r  r p r l"};
    grid_add_titles(&table, "Count|Overhead|File|Line|Function");
    grid_add_titles(&table, "=====|========|====|====|========");
    for (size_t i = 0; i < order.count; i++)
        add_row(self, &table, &self->labels.items[order.items[i].index], &tallies[order.items[i].index]);
    grid_print(&table);
    arena_release(order.items);
}
