#include "stdlib-profile/html/html.h"

#include "stdlib-profile/html/excerpts.h"
#include "stdlib-profile/html/page_parts.h"
#include "stdlib-profile/report/comparison.h"
#include "stdlib-profile/writing/writing.h"

/* The policy keeps the page from fetching anything, whatever it holds. */
static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'\">\n<title>Lapse</title>\n<style>\n";

/* A line of a function, under a caller. Node 0 is the root. */
typedef struct {
    uint32_t parent, function, line, line_label;
} page_node;

typedef struct {
    report *owner;
    const comparison *changes;  /* or null */
    uint32_t *function_numbers; /* for each label, one more than its place in `functions` */
    ARRAY_OF(uint32_t) functions;
    word_index children; /* but for those that come right after their parent */
    ARRAY_OF(page_node) nodes;
    uint32_t *leaves; /* for each stack; zero until it is known */
} html;

static uint32_t function_for(html *self, uint32_t label)
{
    if (!self->function_numbers[label])
        self->function_numbers[label] =
            1 + (uint32_t)ARRAY_APPEND(&self->owner->memory, self->functions, label);
    return self->function_numbers[label] - 1;
}

/* Node n is at n - 1 in `nodes`. Most nodes have one child, made right after them, which needs no lookup. */
static uint32_t child_of(html *self, uint32_t parent, uint32_t line_label, uint32_t function_label)
{
    const bool is_newest = parent == self->nodes.count;
    if (!is_newest && self->nodes.items[parent].parent == parent &&
        self->nodes.items[parent].line_label == line_label)
        return parent + 1;
    uint64_t key = (uint64_t)parent << 32 | line_label;
    uint32_t child = is_newest ? NO_INDEX : word_index_find(&self->children, key);
    if (child == NO_INDEX) {
        page_node node = {parent, function_for(self, function_label),
                          self->owner->labels.items[line_label].line, line_label};
        child = 1 + (uint32_t)ARRAY_APPEND(&self->owner->memory, self->nodes, node);
        if (!is_newest)
            word_index_put(&self->owner->memory, &self->children, key, child);
    }
    return child;
}

static uint32_t leaf_of(html *self, uint32_t stack)
{
    report *owner = self->owner;
    if (self->leaves[stack])
        return self->leaves[stack];
    index_span frames = stacks_frames(owner, stack, true);
    uint32_t node = 0, note = frames.count == 0 ? NO_STACK : CUT_STACK;
    if (frames.count == 0 || owner->profile->stacks.items[stack].cut)
        node = child_of(self, node, note, note);
    for (size_t i = frames.count; i-- > 0;)
        node = child_of(self, node, owner->line_labels[frames.items[i]],
                        owner->function_labels[frames.items[i]]);
    return self->leaves[stack] = node;
}

static uint64_t earliest_start(const lapse_profile *profile, index_span samples)
{
    uint64_t earliest = UINT64_MAX, start = 0;
    for (size_t i = 0; i < samples.count; i++)
        if (profile_sample_start(profile, &profile->samples.items[samples.items[i]], &start) &&
            start < earliest)
            earliest = start;
    return earliest;
}

/* Also closes the lane before it. */
static void begin_lane(html *self, const char *name, uint64_t process, int side, bool first)
{
    writing_string(self->owner, first ? "{\"name\":" : "]},\n{\"name\":", name);
    const char *command = profile_name_of(&self->owner->profile->processes, process);
    writing_number(self->owner, ",\"process\":", process);
    writing_string(self->owner, ",\"processName\":", command ? command : "");
    writing_number(self->owner, ",\"side\":", (uint64_t)side);
    writing_raw(self->owner, ",\"samples\":[");
}

static uint64_t common_divisor(const lapse_profile *profile, index_span samples)
{
    uint64_t divisor = 0;
    for (size_t i = 0; i < samples.count; i++)
        for (uint64_t other = profile->samples.items[samples.items[i]].weight; other;) {
            uint64_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
    return divisor ? divisor : 1;
}

static void write_lanes(html *self, index_span chosen)
{
    report *owner = self->owner;
    const lapse_profile *profile = owner->profile;
    uint64_t origin = earliest_start(profile, chosen), divisor = common_divisor(profile, chosen), clock = 0;
    uint64_t lane = UINT64_MAX, start = 0;
    /* In this order the stacks are close together in memory. */
    for (size_t i = 0; i < chosen.count; i++)
        leaf_of(self, profile->samples.items[chosen.items[i]].stack);
    index_span samples = self->changes ? chosen : writing_in_order(owner, chosen);
    writing_number(owner, ",\"weightScale\":", divisor);
    writing_raw(owner, ",\"lanes\":[\n");
    for (size_t i = 0; i < samples.count; i++) {
        const lapse_sample *sample = order_sample_at(owner, samples, i);
        int side = self->changes ? comparison_side_of(self->changes, samples.items[i]) : BEFORE;
        uint64_t own_lane = self->changes ? (uint64_t)side : sample->process << 32 | sample->thread;
        bool stamped = !self->changes && profile_sample_start(profile, sample, &start),
             opens = own_lane != lane;
        if (opens) {
            begin_lane(self, writing_thread_name(owner, samples, i), self->changes ? 0 : sample->process,
                       side, i == 0);
            lane = own_lane;
            clock = 0;
        }
        uint64_t now = stamped ? (sample->time_ns - origin) / 1000 : clock;
        writing_number(owner, opens ? "" : ",", leaf_of(self, sample->stack));
        writing_number(owner, ",", function_for(self, labels_cause_of(owner, sample)));
        writing_number(owner, ",", sample->weight / divisor);
        writing_number(owner, ",", stamped ? now - clock + 1 : 0);
        writing_spill(owner);
        clock = now;
    }
    writing_raw(owner, samples.count ? "]}]" : "]");
}

static void write_nodes(html *self)
{
    writing_raw(self->owner, ",\n\"nodes\":[");
    for (size_t i = 0; i < self->nodes.count; i++) {
        const page_node *node = &self->nodes.items[i];
        writing_number(self->owner, i ? "," : "", i + 1 - node->parent);
        writing_number(self->owner, ",", node->function);
        writing_number(self->owner, ",", node->line);
        writing_spill(self->owner);
    }
    writing_raw(self->owner, "]");
}

static const char *kind_of(uint32_t index, const row_label *label)
{
    if (index == LAPSE_ACTIVITY_OWN_CODE)
        return "running";
    if (index < CAUSE_COUNT)
        return index < LAPSE_ACTIVITY_COUNT || index == IDLE_SPINNING ? "activity" : "wait";
    if (label->from_c || label->library)
        return label->from_c ? "c" : "library";
    return label->is_note ? "note" : !label->file[0] && labels_is_note(label->function) ? "gap" : "user";
}

static void write_change(report *owner, const change *row)
{
    writing_raw(owner, row->verdict > 0   ? "\"verdict\":1"
                       : row->verdict < 0 ? "\"verdict\":-1"
                                          : "\"verdict\":0");
    writing_number(owner, ",\"before\":", row->weights[BEFORE]);
    writing_number(owner, ",\"after\":", row->weights[AFTER]);
    writing_raw(owner, page_format(&owner->out, ",\"noise\":%.0f}", row->noise));
}

static void write_functions(html *self)
{
    report *owner = self->owner;
    writing_raw(owner, ",\n\"functions\":[");
    for (size_t i = 0; i < self->functions.count; i++) {
        uint32_t index = self->functions.items[i];
        const row_label *label = &owner->labels.items[index];
        writing_string(owner, i ? ",\n{\"name\":" : "{\"name\":", label->function);
        writing_string(owner, ",\"file\":", label->file);
        writing_string(owner, ",\"kind\":", kind_of(index, label));
        if (self->changes) {
            writing_raw(owner, ",\"change\":{");
            write_change(owner, &self->changes->functions[index]);
        }
        writing_raw(owner, "}");
    }
    writing_raw(owner, "]");
}

/* A comparison quotes the later side. */
static void write_sources(html *self, index_span samples)
{
    report *owner = self->owner;
    bool *is_sampled = arena_zeroed(&owner->memory, owner->labels.count, sizeof(bool));
    bool *is_visited = arena_zeroed(&owner->memory, self->nodes.count + 1, sizeof(bool));
    for (size_t i = 0; i < samples.count && self->nodes.items; i++) {
        if (self->changes && comparison_side_of(self->changes, samples.items[i]) == BEFORE)
            continue;
        for (uint32_t node = self->leaves[order_sample_at(owner, samples, i)->stack];
             node && !is_visited[node]; node = self->nodes.items[node - 1].parent)
            is_visited[node] = is_sampled[self->nodes.items[node - 1].line_label] = true;
    }
    excerpts_write(owner, self->changes ? self->changes->sides[AFTER] : owner->profile, is_sampled);
}

/* The footer is printed as for any report, and then taken back to be written as strings. */
static void write_footer(const html *self)
{
    report *owner = self->owner;
    size_t start = owner->out.size;
    owner->out.column = 0;
    if (!self->changes)
        footer_print(owner);
    report_print_remarks(owner);
    char *text = arena_copy(&owner->memory, owner->out.bytes + start, owner->out.size - start);
    owner->out.size = start;
    for (char *end = strchr(text, '\n'); end; end = strchr(end, '\n'))
        *end = ' ';
    writing_string(owner, ",\"footer\":", text);
}

static void write_facts(html *self, const char *title)
{
    report *owner = self->owner;
    const lapse_profile *profile = owner->profile;
    writing_string(owner, "{\"title\":", title);
    writing_string(owner, ",\"measure\":", footer_measure(owner));
    writing_string(owner, ",\"unit\":",
                   profile->counts_only                 ? "count"
                   : profile->store == LAPSE_STORE_TIME ? "time"
                                                        : "bytes");
    writing_number(owner, ",\"one\":", owner->unit);
    writing_number(owner, ",\"showC\":", owner->options->C);
    writing_number(owner, ",\"fold\":", owner->options->recur != LAPSE_RECUR_OFF);
    if (self->changes) {
        writing_raw(owner, ",\"change\":{");
        write_change(owner, &self->changes->total);
    }
}

static void write_page(report *owner, const comparison *changes, index_span samples, const char *title)
{
    html self = {.owner = owner, .changes = changes};
    self.function_numbers = arena_allocate(&owner->memory, owner->labels.count, sizeof(uint32_t));
    self.leaves = arena_allocate(&owner->memory, owner->profile->stacks.count, sizeof(uint32_t));
    writing_raw(owner, HEAD);
    writing_raw(owner, PAGE_STYLE);
    writing_raw(owner, "</style>\n");
    writing_raw(owner, PAGE_BODY);
    writing_raw(owner, "<script id=\"data\" type=\"application/json\">\n");
    write_facts(&self, title);
    write_lanes(&self, samples);
    write_nodes(&self);
    write_functions(&self);
    write_sources(&self, samples);
    write_footer(&self);
    writing_raw(owner, "}\n</script>\n<script>\n\"use strict\";\n");
    writing_raw(owner, PAGE_SCRIPT);
    writing_raw(owner, "</script>\n</html>\n");
}

void html_write(report *self, void *title)
{
    index_span samples = choose_samples(self);
    labels_prepare(self);
    write_page(self, NULL, samples, title);
}

void html_write_comparison(report *self, void *changes)
{
    comparison *made = changes;
    comparison_make(made, self);
    write_page(self, made, made->chosen, "Comparison");
}
