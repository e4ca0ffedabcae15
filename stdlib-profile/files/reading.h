/* What the readers share. They fill a fresh profile, and leave through reading_refuse at any fault. */
#ifndef LAPSE_PROFILE_FILES_READING_H
#define LAPSE_PROFILE_FILES_READING_H

#include "stdlib-profile/profile.h"

#include <stdio.h>
#include <string.h>

/* These bound what a small file can make a reader, or the reports after it, hold or do. */
enum {
    MOST_FILE_BYTES = 512 << 20,
    MOST_NAME_BYTES = 256 << 10,
    MOST_RECORDS = 20000000, /* of samples, and of each table */
    MOST_STACK_FRAMES = 1000000,
    MOST_FRAMES = 250000000, /* in all distinct stacks together */
};

typedef struct {
    const unsigned char *at, *end;
} byte_span;

typedef struct {
    lapse_profile *profile;
    arena *memory; /* the profile's */
    lapse_message *problem;
    lapse_status status; /* why the arena's failure was jumped to */
    uint64_t frames;
    const char *path, *readers; /* of the file; see disk_readers */
    const char *usual_type;     /* the sample type of the files that this one will be added to, or null */
    FILE *stream;
    bool has_more; /* in the stream */
    size_t bytes_read;
    unsigned char *buffer;
} reading;

/* The message goes on from the file's name, as in "is empty". */
_Noreturn void reading_refuse(reading *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Gives `unread`, which was the end of the last result, followed by at least as much again of the stream. */
byte_span reading_more(reading *self, byte_span unread);

/* The profile's own copy of a name. */
const char *reading_name(reading *self, byte_span bytes);
/* As profile_stack_of_scratch and profile_append_sample, within the limits. A type must be the profile's. */
uint32_t reading_stack(reading *self, bool cut);
void reading_add_sample(reading *self, lapse_sample sample);
/* Refuses a weight that is too large. */
uint64_t reading_weight(reading *self, uint64_t value, uint64_t scale);

/* Refuses, by its name, a file in a known format that cannot be read. */
void other_formats_refuse(reading *file, byte_span bytes);
void pprof_read(reading *file, byte_span bytes, const char *sample_type);
/* It goes on with reading_more. */
void collapsed_read(reading *file, byte_span bytes);
/* The result is one of arena_resize. */
byte_span gzip_expand(reading *self, byte_span bytes);

static inline size_t span_size(byte_span bytes)
{
    return (size_t)(bytes.end - bytes.at);
}

static inline bool span_starts_with(byte_span bytes, const char *start)
{
    return span_size(bytes) >= strlen(start) && memcmp(bytes.at, start, strlen(start)) == 0;
}

static inline bool span_ends_with(byte_span bytes, const char *end)
{
    return span_size(bytes) >= strlen(end) && memcmp(bytes.end - strlen(end), end, strlen(end)) == 0;
}

#endif
