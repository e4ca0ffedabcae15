/* From a file's bytes to the reader for what they hold. */
#include "stdlib-profile/files/json.h"
#include "stdlib-profile/message.h"

#include <errno.h>
#include <string.h>

static const char GZIP_START[] = "\x1f\x8b";

/* The first fields of a pprof file have control characters for their tags and sizes. */
static bool starts_as_lines(byte_span bytes)
{
    for (const unsigned char *at = bytes.at; at < bytes.end; at++)
        if (*at < ' ' && *at != '\t' && *at != '\n' && *at != '\r')
            return false;
    return memchr(bytes.at, '\n', span_size(bytes));
}

static byte_span read_to_the_end(reading *self, byte_span bytes)
{
    while (self->has_more)
        bytes = reading_more(self, bytes);
    return bytes;
}

/* The formats whose readers keep the file's text, or much of it. */
static void read_limited(reading *self, byte_span bytes, const char *sample_type)
{
    other_formats_refuse(self, bytes);
    /* Lines are read a piece at a time, since they take many times the memory of their profile. */
    if (!starts_as_lines(bytes) || json_recognize(bytes))
        bytes = read_to_the_end(self, bytes);
    if (span_starts_with(bytes, GZIP_START)) {
        bytes = gzip_expand(self, bytes);
        arena_release(self->buffer);
        self->buffer = (unsigned char *)bytes.at;
        other_formats_refuse(self, bytes);
    }
    if (span_size(bytes) == 0)
        reading_refuse(self, "is empty");
    if (json_recognize(bytes))
        json_read(self, bytes, sample_type);
    /* Every pprof file has a zero byte, as the length of its first string. */
    else if (memchr(bytes.at, 0, span_size(bytes)))
        pprof_read(self, bytes, sample_type);
    else if (sample_type)
        reading_refuse(self, "has collapsed stacks, which have no sample types to choose from");
    else
        collapsed_read(self, bytes);
}

static void read_stream(reading *self, const char *sample_type)
{
    byte_span bytes = reading_more(self, (byte_span){0});
    const bool is_packed = span_starts_with(bytes, GZIP_START);
    self->is_streamed = perf_script_recognize(is_packed ? gzip_peek(self, bytes) : bytes);
    if (self->is_streamed && is_packed) {
        gzip_start_stream(self, bytes);
        bytes = reading_more(self, (byte_span){0});
    }
    (self->is_streamed ? perf_script_read : read_limited)(self, bytes, sample_type);
    arena_release(self->buffer);
}

static lapse_status read_guarded(reading *self, const char *sample_type)
{
    if (ARENA_FAILED(self->memory))
        return self->status;
    self->profile->loaded = true;
    self->readers = profile_readers_of(self->profile, self->path);
    read_stream(self, sample_type);
    return LAPSE_OK;
}

static lapse_status load_new(const char *path, const char *sample_type, const char *usual_type,
                             lapse_profile **profile, lapse_message *problem)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return message_fail(problem, LAPSE_ERROR_SYSTEM, "%.300s cannot be opened: %s", path,
                            strerror(errno));
    message_fail(problem, LAPSE_ERROR_MEMORY, "does not fit in memory");
    lapse_status status = lapse_profile_create(LAPSE_STORE_TIME, WEIGHT_OF_A_COUNT, profile);
    if (status == LAPSE_OK) {
        reading self = {*profile,     &(*profile)->memory,      problem,         LAPSE_ERROR_MEMORY,
                        .path = path, .usual_type = usual_type, .stream = stream};
        status = read_guarded(&self, sample_type);
        json_decref(self.decoded);
    }
    fclose(stream);
    if (status == LAPSE_OK)
        return status;
    lapse_profile_free(*profile);
    *profile = NULL;
    return message_fail(problem, status, "%.250s %s", path, problem->text);
}

static lapse_status limit_samples(lapse_profile *sum, lapse_message *problem)
{
    if (ARENA_FAILED(&sum->memory))
        return message_fail(problem, LAPSE_ERROR_MEMORY, "out of memory");
    profile_limit_samples(sum);
    return LAPSE_OK;
}

static lapse_status load_into(const char *path, const char *sample_type, lapse_profile *sum,
                              lapse_message *problem)
{
    lapse_profile *added = NULL;
    lapse_status status = load_new(path, sample_type, sum->measure, &added, problem);
    if (status != LAPSE_OK)
        return status;
    status = lapse_profile_merge(sum, added, problem);
    lapse_profile_free(added);
    if (status == LAPSE_OK)
        status = limit_samples(sum, problem);
    return status == LAPSE_OK
               ? status
               : message_fail(problem, status, "%.250s cannot be added: %s", path, problem->text);
}

lapse_status lapse_profile_load(const char *path, const char *sample_type, lapse_profile **profile,
                                lapse_message *problem)
{
    if (!path || !profile || !problem)
        return message_refuse_null(problem);
    lapse_status status = *profile ? load_into(path, sample_type, *profile, problem)
                                   : load_new(path, sample_type, NULL, profile, problem);
    if (status != LAPSE_OK)
        return status;
    status = lapse_profile_match_sources(*profile, NULL);
    return status == LAPSE_OK ? status : message_fail(problem, status, "%.250s does not fit in memory", path);
}
