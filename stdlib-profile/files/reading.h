/* What the readers share. They fill a fresh profile, and leave through reading_refuse at any fault. */
#ifndef LAPSE_PROFILE_FILES_READING_H
#define LAPSE_PROFILE_FILES_READING_H

#include "stdlib-profile/files/span.h"
#include "stdlib-profile/profile.h"

#include <stdio.h>

/* These bound what a small file can make a reader, or the reports after it, hold or do. */
enum {
    MOST_FILE_BYTES = 512 << 20,
    MOST_NAME_BYTES = 256 << 10,
    MOST_RECORDS = 20000000, /* of samples, and of each table */
    MOST_STACK_FRAMES = 1000000,
    MOST_FRAMES = 250000000, /* in all distinct stacks together */
};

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
    uint64_t bytes_read;
    unsigned char *buffer;
    bool is_streamed;           /* its reader keeps no text, so that the file may have any size */
    struct gzip_stream *packed; /* expands the stream as it is read, or is null */
    size_t lines_read;
    struct json_t *decoded; /* see json_take; whoever made this `reading` releases it */
} reading;

/* The message goes on from the file's name, as in "is empty". */
_Noreturn void reading_refuse(reading *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Gives `unread`, which was the end of the last result, followed by at least as much again of the stream. */
byte_span reading_more(reading *self, byte_span unread);
/* Takes a line from the front of `rest`, which it extends with reading_more. The line has no ending, no byte
 * order mark and no blanks around it, and lasts until the next call. False at the end of the file. */
bool reading_line(reading *self, byte_span *rest, byte_span *line);

/* The profile's own copy of a name. */
const char *reading_name(reading *self, byte_span bytes);
/* The index of a location with one frame, whose strings must be the profile's. It uses the `scratch`. */
uint32_t reading_location(reading *self, lapse_source_frame frame, uint64_t address);
/* As profile_stack_of_scratch, within the limits. */
uint32_t reading_stack(reading *self, bool cut);
/* As reading_stack, for locations that start at the root. */
uint32_t reading_stack_from_root(reading *self, const uint32_t *locations, size_t count, bool cut);
/* As profile_append_sample, within the limits. A type must be the profile's. */
void reading_add_sample(reading *self, lapse_sample sample);
/* Refuses a weight that is too large. */
uint64_t reading_weight(reading *self, uint64_t value, uint64_t scale);

/* Of a file's sample types, `names[chosen]` is read. Refuses the file if the user wanted another. If the user
 * made no choice, reports will say that there are others. */
void reading_settle_type(reading *self, const char *const *names, size_t count, size_t chosen,
                         const char *wanted);
/* Refuses a table that already has `count` items, if that is the limit. */
void reading_check_room(reading *self, size_t count, const char *items);

#define READABLE_FORMATS                                                                                     \
    "Lapse reads pprof, `perf script` text, .cpuprofile, speedscope's JSON and collapsed stacks"

/* Refuses, by its name, a file in a known format that cannot be read. */
void other_formats_refuse(reading *file, byte_span bytes);
void pprof_read(reading *file, byte_span bytes, const char *sample_type);
/* These two go on with reading_more. */
void collapsed_read(reading *file, byte_span bytes);
void perf_script_read(reading *file, byte_span bytes, const char *sample_type);
/* These two tell from the start of a file. The first only asks whether a line ends in a count. */
bool collapsed_could_start(byte_span bytes);
bool perf_script_recognize(byte_span bytes);

/* Expands a whole file. The result is one of arena_resize. */
byte_span gzip_expand(reading *self, byte_span bytes);
/* The start of what a file's first bytes expand to; empty if they are corrupt. */
byte_span gzip_peek(reading *self, byte_span bytes);
/* Makes reading_more expand the file from its start. `bytes` is all that has been read of it. */
void gzip_start_stream(reading *self, byte_span bytes);
/* As fread, once the stream has been started. */
size_t gzip_read(reading *self, unsigned char *into, size_t size);

#endif
