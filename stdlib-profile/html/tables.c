#include "stdlib-profile/html/tables.h"

#include "stdlib-profile/report/explain.h"
#include "stdlib-profile/writing/writing.h"

/* A node's frame is the index of its line above these bits. model.js has the same ones. A frame counts
 * towards the total of its function or line if no caller has done so, and the launcher of a script or a task
 * counts only with C frames shown, as in text reports. */
enum {
    IS_LIBRARY = 1,
    IS_C = 2,
    COUNTS_FOR_FUNCTION = 4,
    COUNTS_FOR_LINE = 8,
    WITH_C_SHIFT = 2, /* gives the last two for when C frames are shown */
    LINE_SHIFT = 6
};

/* Node n is at n - 1 in `nodes`, since node 0 is the root. */
typedef struct page_node {
    uint32_t parent, frame;
} page_node;

typedef struct page_trace {
    uint32_t node, cause, charged_line;
} page_trace;

/* One more than the index of the last trace that had a function or a line, without and with C frames. */
typedef struct last_met {
    size_t traces[2];
} last_met;

page_tables tables_start(report *owner, const comparison *changes)
{
    arena *memory = &owner->memory;
    const size_t labels = owner->labels.count;
    return (page_tables){owner,
                         changes,
                         .moves = {.owner = owner, .changes = changes},
                         .function_numbers = arena_allocate(memory, labels, sizeof(uint32_t)),
                         .line_numbers = {arena_allocate(memory, labels, sizeof(uint32_t)),
                                          arena_allocate(memory, labels, sizeof(uint32_t))},
                         .functions_met = arena_allocate(memory, labels, sizeof(last_met)),
                         .lines_met = arena_allocate(memory, labels, SIDES * sizeof(last_met))};
}

uint32_t tables_function_for(page_tables *self, uint32_t label)
{
    if (!self->function_numbers[label])
        self->function_numbers[label] =
            1 + (uint32_t)ARRAY_APPEND(&self->owner->memory, self->functions, label);
    return self->function_numbers[label] - 1;
}

uint32_t tables_line_for(page_tables *self, uint32_t line_label, uint32_t function_label)
{
    uint32_t *number = &self->line_numbers[self->side][line_label];
    if (*number)
        return *number - 1;
    const row_label *labels = self->owner->labels.items, *label = &labels[line_label];
    page_line line = {tables_function_for(self, function_label), label->line, false};
    if (self->changes && self->side == BEFORE && label->line) {
        const uint32_t moved =
            moved_lines_follow(&self->moves, label->file, label->line, labels[function_label].file);
        line.number = moved ? moved : line.number;
        line.is_earlier = !moved;
    }
    *number = 1 + interner_add(&self->owner->memory, &self->lines, &line, sizeof line);
    return *number - 1;
}

/* Most nodes have one child, made right after them, which needs no lookup. */
static uint32_t child_of(page_tables *self, uint32_t parent, uint32_t frame)
{
    const bool is_newest = parent == self->nodes.count;
    if (!is_newest && self->nodes.items[parent].parent == parent && self->nodes.items[parent].frame == frame)
        return parent + 1;
    const uint64_t key = (uint64_t)parent << 32 | frame;
    uint32_t child = is_newest ? NO_INDEX : word_index_find(&self->children, key);
    if (child == NO_INDEX) {
        child = 1 + (uint32_t)ARRAY_APPEND(&self->owner->memory, self->nodes, (page_node){parent, frame});
        if (!is_newest)
            word_index_put(&self->owner->memory, &self->children, key, child);
    }
    return child;
}

static uint32_t counting_bits(const page_tables *self, last_met *met, uint32_t bit, bool is_launcher)
{
    uint32_t bits = 0;
    for (int with_c = is_launcher; with_c <= 1; with_c++) {
        bits |= met->traces[with_c] <= self->traces.count ? bit << with_c * WITH_C_SHIFT : 0;
        met->traces[with_c] = self->traces.count + 1;
    }
    return bits;
}

static uint32_t descend(page_tables *self, uint32_t node, uint32_t line, uint32_t switches, bool is_launcher)
{
    last_met *function = &self->functions_met[tables_line_at(self, line)->function];
    return child_of(self, node,
                    line << LINE_SHIFT | switches |
                        counting_bits(self, function, COUNTS_FOR_FUNCTION, is_launcher) |
                        counting_bits(self, &self->lines_met[line], COUNTS_FOR_LINE, is_launcher));
}

static uint32_t descend_to_note(page_tables *self, uint32_t node, uint32_t note)
{
    return descend(self, node, tables_line_for(self, note, note), 0, false);
}

static bool is_optional_c(const report *owner, uint32_t frame)
{
    return owner->profile->frames.items[frame].from_c && !owner->facts[frame].is_chosen;
}

static bool is_library(code_author author)
{
    return author == AUTHOR_LIBRARY || author == AUTHOR_SYSTEM;
}

/* The switches that hide a frame of a stack. None may hide all that the stack has. */
static uint32_t switches_for(report *owner, uint32_t stack, const charge *owed)
{
    const uint32_t c = owed->frame == NO_INDEX || stacks_has_hosted(owner, stack) ? IS_C : 0;
    const index_span frames = stacks_frames(owner, stack, false);
    for (size_t i = 0; i < frames.count; i++)
        if (owner->facts[frames.items[i]].author <= AUTHOR_UNKNOWN &&
            !(c && is_optional_c(owner, frames.items[i])))
            return c | IS_LIBRARY;
    return c;
}

static uint32_t descend_stack(page_tables *self, uint32_t node, uint32_t stack, uint32_t switches)
{
    report *owner = self->owner;
    const index_span launched = stacks_locations(owner, stack, false),
                     all = stacks_locations(owner, stack, true);
    bool is_launcher = launched.count < owner->profile->stacks.items[stack].length;
    for (size_t i = all.count; i-- > 0;) {
        const profile_location *location = &owner->profile->locations.items[all.items[i]];
        is_launcher = is_launcher && all.items[i] != launched.items[launched.count - 1];
        for (size_t j = location->frame_count; j-- > 0;) {
            const uint32_t frame = location->frames[j];
            const bool is_c = is_launcher || ((switches & IS_C) && is_optional_c(owner, frame));
            const uint32_t line =
                tables_line_for(self, owner->line_labels[frame], owner->function_labels[frame]);
            node = descend(self, node, line,
                           is_c                                     ? IS_C
                           : is_library(owner->facts[frame].author) ? switches & IS_LIBRARY
                                                                    : 0,
                           is_launcher);
        }
    }
    return node;
}

static page_trace trace_for(page_tables *self, const stack_trace *trace)
{
    report *owner = self->owner;
    const charge owed = charges_for(owner, trace->stack, trace->cause);
    const profile_stack *stack = &owner->profile->stacks.items[trace->stack];
    uint32_t node =
        stack->cut || stack->length == 0 ? descend_to_note(self, 0, stack->length ? CUT_STACK : NO_STACK) : 0;
    node = descend_stack(self, node, trace->stack, switches_for(owner, trace->stack, &owed));
    if (trace->cause != LAPSE_ACTIVITY_OWN_CODE && trace->cause != NO_STACK)
        node = descend_to_note(self, node, trace->cause);
    return (page_trace){node, tables_function_for(self, trace->cause),
                        tables_line_for(self, owed.line, owed.function)};
}

uint32_t tables_add_traces(page_tables *self, int side)
{
    const uint32_t first = (uint32_t)self->traces.count;
    self->side = side;
    for (size_t i = 0; i < self->owner->traces.count; i++) {
        const page_trace trace = trace_for(self, &self->owner->traces.items[i]);
        ARRAY_APPEND(&self->owner->memory, self->traces, trace);
    }
    return first;
}

static void write_row(report *owner, size_t row, const uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        writing_digits(owner, row || i ? ',' : 0, numbers[i]);
    writing_spill(owner);
}

static const char *kind_of(uint32_t index, const row_label *label, bool has_hosted)
{
    if (label->is_note)
        return index == NO_STACK ? "unseen" : index == CUT_STACK ? "cut" : "cause";
    if (label->author == AUTHOR_NOBODY)
        return "gap";
    if (label->from_c && has_hosted && label->author != AUTHOR_USER)
        return "c";
    return is_library(label->author) ? "library" : "user";
}

static void write_function(const page_tables *self, uint32_t index, bool has_hosted)
{
    report *owner = self->owner;
    const row_label *label = &owner->labels.items[index];
    writing_string(owner, "{\"name\":", labels_short_name(owner, label));
    if (!label->is_note && strcmp(label->name, label->function) != 0)
        writing_string(owner, ",\"wholeName\":", label->function);
    writing_string(owner, ",\"file\":", label->file);
    writing_string(owner, ",\"shortFile\":", places_short(owner, index));
    writing_string(owner, ",\"kind\":", kind_of(index, label, has_hosted));
    writing_number(owner, ",\"rank\":", label->rank);
    if (index < CAUSE_COUNT && explain_is_aside(index) && !self->changes)
        writing_raw(owner, ",\"isAside\":true");
    if (self->changes)
        tables_write_change(owner, &self->changes->functions[index]);
    writing_raw(owner, "}");
    writing_spill(owner);
}

void tables_write_change(report *owner, const change *row)
{
    writing_number(owner, ",\"change\":{\"before\":", row->weights[BEFORE]);
    writing_number(owner, ",\"after\":", row->weights[AFTER]);
    writing_raw(owner, page_format(&owner->out, ",\"noise\":%.0f,\"verdict\":%d}", row->noise, row->verdict));
}

void tables_write(page_tables *self)
{
    report *owner = self->owner;
    bool has_hosted = false;
    for (size_t i = 0; i < owner->profile->frames.count; i++)
        has_hosted |= owner->facts[i].is_hosted && owner->profile->frames.items[i].line;
    writing_number(owner, ",\n\"matchesByNumber\":", self->moves.lacks_text);
    writing_raw(owner, ",\n\"functions\":[");
    for (size_t i = 0; i < self->functions.count; i++) {
        writing_raw(owner, i ? ",\n" : "");
        write_function(self, self->functions.items[i], has_hosted);
    }
    writing_raw(owner, "],\n\"lines\":[");
    for (size_t i = 0; i < self->lines.all.count; i++) {
        const page_line *line = tables_line_at(self, i);
        write_row(owner, i, (const uint32_t[]){line->function, line->number, line->is_earlier}, 3);
    }
    writing_raw(owner, "],\n\"nodes\":[");
    for (size_t i = 0; i < self->nodes.count; i++)
        write_row(
            owner, i,
            (const uint32_t[]){(uint32_t)i + 1 - self->nodes.items[i].parent, self->nodes.items[i].frame}, 2);
    writing_raw(owner, "],\n\"traces\":[");
    for (size_t i = 0; i < self->traces.count; i++) {
        const page_trace *trace = &self->traces.items[i];
        write_row(owner, i, (const uint32_t[]){trace->node, trace->cause, trace->charged_line}, 3);
    }
    writing_raw(owner, "]");
}
