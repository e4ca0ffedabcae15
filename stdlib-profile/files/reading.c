#include "stdlib-profile/files/reading.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

enum { READ_SIZE = 1 << 16, MOST_LINE_BYTES = 4 * MOST_NAME_BYTES };

void reading_refuse(reading *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->problem->text, sizeof self->problem->text, format, arguments);
    va_end(arguments);
    self->status = LAPSE_ERROR_FORMAT;
    longjmp(self->memory->failure, 1);
}

byte_span reading_more(reading *self, byte_span unread)
{
    size_t kept = span_size(unread), wanted = kept > READ_SIZE ? kept : READ_SIZE;
    if (self->is_streamed && kept > MOST_LINE_BYTES)
        reading_refuse(self, "has a line longer than the limit of %d KiB", MOST_LINE_BYTES >> 10);
    if (!self->is_streamed && wanted > MOST_FILE_BYTES - self->bytes_read)
        wanted = MOST_FILE_BYTES - self->bytes_read + 1;
    if (kept && unread.at != self->buffer)
        memmove(self->buffer, unread.at, kept);
    self->buffer = arena_resize(self->memory, self->buffer, kept + wanted, 1);
    size_t added = self->packed ? gzip_read(self, self->buffer + kept, wanted)
                                : fread(self->buffer + kept, 1, wanted, self->stream);
    if (ferror(self->stream))
        reading_refuse(self, "cannot be read: %s", strerror(errno));
    self->has_more = added == wanted;
    self->bytes_read += added;
    if (!self->is_streamed && self->bytes_read > MOST_FILE_BYTES)
        reading_refuse(self, "is larger than the limit of %d MiB", MOST_FILE_BYTES >> 20);
    return (byte_span){self->buffer, self->buffer + kept + added};
}

bool reading_line(reading *self, byte_span *rest, byte_span *line)
{
    byte_span after = *rest;
    *line = span_take_line(&after);
    /* The line, or its ending of two bytes, may go on in the next piece. */
    while (after.at == after.end && self->has_more) {
        after = *rest = reading_more(self, *rest);
        *line = span_take_line(&after);
    }
    if (rest->at == rest->end)
        return false;
    *rest = after;
    *line = span_trimmed(span_without_marks(*line));
    self->lines_read++;
    return true;
}

const char *reading_name(reading *self, byte_span bytes)
{
    if (span_size(bytes) > MOST_NAME_BYTES)
        reading_refuse(self, "has a name longer than the limit of %d KiB", MOST_NAME_BYTES >> 10);
    const unsigned char *zero = memchr(bytes.at, 0, span_size(bytes));
    bytes.end = zero ? zero : bytes.end;
    interner *strings = &self->profile->strings;
    return interner_at(strings, interner_add(self->memory, strings, bytes.at, span_size(bytes)));
}

uint32_t reading_location(reading *self, lapse_source_frame frame, uint64_t address)
{
    lapse_profile *profile = self->profile;
    const uint32_t index = profile_frame_for(profile, frame);
    reading_check_room(self, profile->locations.count, "locations");
    profile->scratch.count = 0;
    ARRAY_APPEND(self->memory, profile->scratch, index);
    return profile_location_of_scratch(profile, address);
}

uint32_t reading_stack(reading *self, bool cut)
{
    lapse_profile *profile = self->profile;
    uint64_t frames = 0;
    for (size_t i = 0; i < profile->scratch.count; i++)
        frames += profile->locations.items[profile->scratch.items[i]].frame_count;
    if (frames > MOST_STACK_FRAMES)
        reading_refuse(self, "has a stack deeper than the limit of %d frames", MOST_STACK_FRAMES);
    size_t known = profile->stacks.count;
    uint32_t stack = profile_stack_of_scratch(profile, cut);
    self->frames += stack == known ? frames : 0;
    if (self->frames > MOST_FRAMES)
        reading_refuse(self, "has more than the limit of %d frames in its stacks", MOST_FRAMES);
    return stack;
}

uint32_t reading_stack_from_root(reading *self, const uint32_t *locations, size_t count, bool cut)
{
    self->profile->scratch.count = 0;
    for (size_t i = count; i-- > 0;)
        ARRAY_APPEND(self->memory, self->profile->scratch, locations[i]);
    return reading_stack(self, cut);
}

uint64_t reading_weight(reading *self, uint64_t value, uint64_t scale)
{
    if (value > (INT64_MAX - self->profile->stats.weight) / scale)
        reading_refuse(self, "has values that are too large to add up");
    return value * scale;
}

void reading_settle_type(reading *self, const char *const *names, size_t count, size_t chosen,
                         const char *wanted)
{
    char list[200] = "", remark[2 * sizeof list];
    for (size_t i = 0, used = 0; i < count && used < sizeof list; i++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", names[i]);
    if (wanted && strcmp(wanted, names[chosen]) != 0)
        reading_refuse(self, "has no sample type `%.40s`; it has %s", wanted, list);
    snprintf(remark, sizeof remark, "This is %.40s. The file has %s; choose one with --sample-type.",
             names[chosen], list);
    if (!wanted && count > 1)
        self->profile->remark = profile_string(self->profile, remark);
}

void reading_check_room(reading *self, size_t count, const char *items)
{
    if (count >= MOST_RECORDS)
        reading_refuse(self, "has more than the limit of %d %s", MOST_RECORDS, items);
}

void reading_add_sample(reading *self, lapse_sample sample)
{
    reading_check_room(self, self->profile->samples.count, "samples");
    self->profile->stats.weight += reading_weight(self, sample.weight, 1);
    ARRAY_APPEND(self->memory, self->profile->samples, sample);
}
