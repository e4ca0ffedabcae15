#include "stdlib-profile/writing/writing.h"

#include <inttypes.h>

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
    return size == strlen(text) ? text : arena_copy(&self->memory, self->out.bytes + start, size);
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

uint64_t writing_count(const report *self, uint64_t *so_far, uint64_t weight)
{
    *so_far += weight;
    return amounts_count(self, *so_far) - amounts_count(self, *so_far - weight);
}

static const char *numbered(report *self, const char *kind, uint64_t id, const char *name)
{
    return name ? page_format(&self->out, "%s %" PRIu64 " (%s)", kind, id, name)
                : page_format(&self->out, "%s %" PRIu64, kind, id);
}

const char *writing_thread_name(report *self, index_span samples, size_t start)
{
    const lapse_sample *first = order_sample_at(self, samples, start);
    const char *own = profile_name_of(&self->profile->threads, first->thread);
    const char *task = own ? NULL : profile_name_of(&self->profile->tasks, first->task);
    for (size_t i = start; task && i < samples.count; i++) {
        const lapse_sample *sample = order_sample_at(self, samples, i);
        if (sample->thread != first->thread || sample->process != first->process)
            break;
        task = sample->task == first->task ? task : NULL;
    }
    return numbered(self, "Thread", first->thread, own ? own : task);
}

index_span writing_in_order(report *self, index_span samples)
{
    samples = order_by(self, order_by(self, samples, order_time), order_thread);
    return self->has_processes ? order_by(self, samples, order_process) : samples;
}

uint32_t writing_path_for(report *self, interner *paths, const stack_trace *trace)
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
    return interner_add(&self->memory, paths, self->path.items + steps,
                        (self->path.count - steps) * sizeof(uint32_t));
}

index_span writing_path_at(const interner *paths, uint32_t path)
{
    const interned *found = &paths->all.items[path];
    return (index_span){found->bytes, found->size / sizeof(uint32_t)};
}
