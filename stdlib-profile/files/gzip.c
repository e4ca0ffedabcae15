#define ZLIB_CONST
#include "stdlib-profile/files/reading.h"
#include "stdlib-profile/files/writers.h"

#include <zlib.h>

/* zlib's code for the largest window with a gzip header. Level 3 takes a third of the default's time. */
enum { GZIP_WINDOW = MAX_WBITS + 16, LEVEL = 3, MEMORY_LEVEL = 8, CHUNK = 1 << 15 };
/* The most memory that a file is given before it has been measured, in all and for each of its bytes. */
enum { FIRST_ROOM = 64 << 20, USUAL_RATIO = 32 };
enum { PEEK_SIZE = 1 << 16 };

/* zlib's memory belongs to the arena, so that a jump out of here leaks nothing. */
static void *allocate(void *memory, unsigned count, unsigned size)
{
    return arena_resize(memory, NULL, count, size);
}

static void release(void *memory, void *items)
{
    (void)memory;
    arena_release(items);
}

static z_stream stream_from(arena *memory, byte_span bytes)
{
    return (z_stream){.next_in = bytes.at,
                      .avail_in = (uInt)span_size(bytes),
                      .zalloc = allocate,
                      .zfree = release,
                      .opaque = memory};
}

_Noreturn static void refuse(reading *self, const z_stream *stream, int status)
{
    if (status == Z_BUF_ERROR)
        reading_refuse(self, "is cut short: its compressed data ends early");
    reading_refuse(self, "is corrupt: %s", stream->msg ? stream->msg : zError(status));
}

/* Returns the expanded size. What does not fit in `room` is only measured. */
static size_t expand(reading *self, byte_span bytes, unsigned char *into, size_t room)
{
    unsigned char discarded[CHUNK];
    z_stream stream = stream_from(self->memory, bytes);
    size_t size = 0;
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK) {
        uInt offered = stream.avail_out = size < room ? (uInt)(room - size) : CHUNK;
        stream.next_out = size < room ? into + size : discarded;
        status = inflate(&stream, Z_NO_FLUSH);
        size += offered - stream.avail_out;
        if (size > MOST_FILE_BYTES)
            reading_refuse(self, "expands to more than the limit of %d MiB", MOST_FILE_BYTES >> 20);
        /* A gzip file may have several members. */
        if (status == Z_STREAM_END && stream.avail_in > 0)
            status = inflateReset(&stream);
    }
    if (status != Z_STREAM_END)
        refuse(self, &stream, status);
    inflateEnd(&stream);
    return size;
}

/* Most files take one pass, and touch only the pages that they fill. */
byte_span gzip_expand(reading *self, byte_span bytes)
{
    size_t room = span_size(bytes) < FIRST_ROOM / USUAL_RATIO ? span_size(bytes) * USUAL_RATIO : FIRST_ROOM;
    unsigned char *expanded = arena_resize(self->memory, NULL, room, 1);
    size_t size = expand(self, bytes, expanded, room);
    expanded = arena_resize(self->memory, expanded, size + 1, 1);
    if (size > room)
        expand(self, bytes, expanded, size + 1);
    return (byte_span){expanded, expanded + size};
}

byte_span gzip_peek(reading *self, byte_span bytes)
{
    z_stream stream = stream_from(self->memory, bytes);
    unsigned char *start = stream.next_out = arena_allocate(self->memory, PEEK_SIZE, 1);
    stream.avail_out = PEEK_SIZE;
    if (inflateInit2(&stream, GZIP_WINDOW) == Z_OK)
        inflate(&stream, Z_NO_FLUSH);
    inflateEnd(&stream);
    return (byte_span){start, stream.next_out};
}

struct gzip_stream {
    z_stream stream;
    int status;
    unsigned char input[CHUNK];
};

void gzip_start_stream(reading *self, byte_span bytes)
{
    const unsigned char *copy = arena_copy(self->memory, bytes.at, span_size(bytes));
    self->packed = arena_allocate(self->memory, 1, sizeof *self->packed);
    self->packed->stream = stream_from(self->memory, (byte_span){copy, copy + span_size(bytes)});
    self->packed->status = inflateInit2(&self->packed->stream, GZIP_WINDOW);
}

size_t gzip_read(reading *self, unsigned char *into, size_t size)
{
    struct gzip_stream *packed = self->packed;
    z_stream *stream = &packed->stream;
    stream->next_out = into;
    stream->avail_out = (uInt)size;
    while (stream->avail_out > 0) {
        if (stream->avail_in == 0) {
            stream->next_in = packed->input;
            stream->avail_in = (uInt)fread(packed->input, 1, CHUNK, self->stream);
        }
        if (packed->status == Z_STREAM_END && stream->avail_in == 0)
            break;
        if (packed->status == Z_STREAM_END)
            packed->status = inflateReset(stream);
        if (packed->status != Z_OK)
            refuse(self, stream, packed->status);
        packed->status = inflate(stream, Z_NO_FLUSH);
    }
    return size - stream->avail_out;
}

void gzip_write(page *out, const unsigned char *bytes, size_t size)
{
    unsigned char chunk[CHUNK];
    z_stream stream = {.next_in = bytes, .zalloc = allocate, .zfree = release, .opaque = out->memory};
    int status = deflateInit2(&stream, LEVEL, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    while (status == Z_OK) {
        size_t left = size - (size_t)(stream.next_in - bytes);
        stream.avail_in = left < CHUNK ? (uInt)left : CHUNK;
        stream.next_out = chunk;
        stream.avail_out = CHUNK;
        status = deflate(&stream, left <= CHUNK ? Z_FINISH : Z_NO_FLUSH);
        page_run(out, (const char *)chunk, CHUNK - stream.avail_out, 0);
    }
    if (status != Z_STREAM_END)
        longjmp(out->memory->failure, 1);
    deflateEnd(&stream);
}
