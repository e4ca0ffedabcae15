#include "stdlib-profile/files/writing.h"

#include <inttypes.h>
#include <stdlib.h>

void writing_digits(report *self, char separator, uint64_t number)
{
    char text[sizeof ",18446744073709551615"], *end = text + sizeof text, *start = end;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    if (separator)
        *--start = separator;
    page_run(&self->out, start, (size_t)(end - start), 0);
}

const char *writing_printable(report *self, const char *text)
{
    size_t start = self->out.size;
    page_text(&self->out, text);
    size_t size = self->out.size - start;
    self->out.size = start;
    /* An escape is longer than what it stands for. */
    return size == strlen(text) ? text : region_copy(&self->memory, self->out.bytes + start, size);
}

void writing_string(report *self, const char *separator, const char *text)
{
    text = writing_printable(self, text);
    writing_raw(self, separator);
    writing_raw(self, "\"");
    while (*text) {
        size_t run = strcspn(text, "\"\\<");
        page_run(&self->out, text, run, 0);
        text += run;
        if (*text) {
            writing_raw(self, *text == '<' ? "\\u003c" : *text == '"' ? "\\\"" : "\\\\");
            text++;
        }
    }
    writing_raw(self, "\"");
}

const char *writing_label_name(report *self, const row_label *label)
{
    return label->is_note ? page_format(&self->out, "[%s]", label->function) : label->function;
}

const char *writing_owner_name(report *self, const char *kind, const profile_names *names, uint64_t id)
{
    const char *name = profile_name_of(names, id);
    return name ? page_format(&self->out, "%s %" PRIu64 " (%s)", kind, id, name)
                : page_format(&self->out, "%s %" PRIu64, kind, id);
}

typedef struct {
    uint64_t time_ns;
    uint32_t thread, index;
} timed_sample;

static int by_thread_and_time(const void *left, const void *right)
{
    const timed_sample *a = left, *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

index_span writing_in_order(report *self, index_span samples)
{
    timed_sample *order = region_resize(&self->memory, NULL, samples.count, sizeof *order);
    uint32_t *indexes = region_allocate(&self->memory, samples.count, sizeof *indexes);
    for (size_t i = 0; i < samples.count; i++) {
        const lapse_sample *sample = &self->profile->samples.items[samples.items[i]];
        order[i] = (timed_sample){sample->time_ns, sample->thread, samples.items[i]};
    }
    qsort(order, samples.count, sizeof *order, by_thread_and_time);
    for (size_t i = 0; i < samples.count; i++)
        indexes[i] = order[i].index;
    region_release(order);
    return (index_span){indexes, samples.count};
}

static uint32_t intern_path(report *self, label_paths *paths, const stack_trace *trace)
{
    /* The labels are put after the steps, in the same array. */
    size_t steps = labels_path(self, trace, true).count;
    for (size_t i = 0; i < steps; i++) {
        const row_step *step = &self->steps.items[self->path.items[i]];
        for (uint32_t j = 0; j < step->length; j++)
            ARRAY_APPEND(&self->memory, self->path, step->labels[j]);
    }
    if (steps == 0)
        ARRAY_APPEND(&self->memory, self->path, NO_STACK);
    return interner_add(&self->memory, &paths->seen, self->path.items + steps,
                        (self->path.count - steps) * sizeof(uint32_t));
}

uint32_t writing_path_for(report *self, label_paths *paths, const lapse_sample *sample)
{
    const stack_trace trace = {.stack = sample->stack, .cause = labels_cause_of(self, sample)};
    uint64_t key = (uint64_t)trace.cause << 32 | trace.stack;
    uint32_t path = word_index_find(&paths->by_trace, key);
    if (path == NO_INDEX) {
        path = intern_path(self, paths, &trace);
        word_index_put(&self->memory, &paths->by_trace, key, path);
    }
    return path;
}

index_span writing_path_at(const label_paths *paths, uint32_t path)
{
    const interned *found = &paths->seen.all.items[path];
    return (index_span){found->bytes, found->size / sizeof(uint32_t)};
}
