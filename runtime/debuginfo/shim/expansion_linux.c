/* ISA-L inflates in half of zlib's time. */
#include "runtime/debuginfo/shim/expansion.h"

#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <stdlib.h>
#include <zstd.h>

enum { ZLIB_HEADER_SIZE = 2, MOST_AT_ONCE = 1 << 30, LARGEST_XZ_BYTES = 256 << 20 };

struct expansion {
    ZSTD_inBuffer input;
    ZSTD_DStream *zstd; /* null for zlib */
    struct inflate_state zlib;
    uint64_t done;
    bool has_failed;
    uint8_t bytes[];
};

expansion *expansion_begin(const object_section *section, const uint8_t **bytes)
{
    expansion *self = section->stored.size > ZLIB_HEADER_SIZE ? malloc(sizeof *self + section->size) : NULL;
    if (!self)
        return NULL;
    const bool is_zstd = section->compression == SECTION_ZSTD;
    /* zlib's is read as a bare stream, since the checksum is at the end, which is seldom reached. */
    self->input =
        (ZSTD_inBuffer){section->stored.bytes, section->stored.size, is_zstd ? 0 : ZLIB_HEADER_SIZE};
    self->zstd = is_zstd ? ZSTD_createDStream() : NULL;
    self->done = 0;
    self->has_failed = is_zstd && !self->zstd;
    isal_inflate_init(&self->zlib);
    *bytes = self->bytes;
    return self;
}

static uint32_t part_of(uint64_t size)
{
    return size < MOST_AT_ONCE ? (uint32_t)size : MOST_AT_ONCE;
}

static bool inflate_some(expansion *self, uint64_t size)
{
    uint8_t *input = (uint8_t *)self->input.src;
    self->zlib.next_in = input + self->input.pos;
    self->zlib.avail_in = part_of(self->input.size - self->input.pos);
    self->zlib.next_out = self->bytes + self->done;
    self->zlib.avail_out = part_of(size - self->done);
    if (isal_inflate(&self->zlib) != ISAL_DECOMP_OK)
        return false;
    self->input.pos = (size_t)(self->zlib.next_in - input);
    self->done = (uint64_t)(self->zlib.next_out - self->bytes);
    return true;
}

static bool unzstd_some(expansion *self, uint64_t size)
{
    ZSTD_outBuffer output = {self->bytes, size, self->done};
    if (ZSTD_isError(ZSTD_decompressStream(self->zstd, &output, &self->input)))
        return false;
    self->done = output.pos;
    return true;
}

uint64_t expansion_reach(expansion *self, uint64_t size)
{
    while (!self->has_failed && self->done < size) {
        const uint64_t progress = self->done + self->input.pos;
        self->has_failed = !(self->zstd ? unzstd_some : inflate_some)(self, size) ||
                           self->done + self->input.pos == progress;
    }
    return self->done;
}

void expansion_end(expansion *self)
{
    ZSTD_freeDStream(self->zstd);
    free(self);
}

/* The size is not known beforehand. Pages that are not written take no memory. */
lapse_object expansion_of_xz(const lapse_object *stream)
{
    uint8_t *bytes = malloc(LARGEST_XZ_BYTES);
    size_t read = 0, size = 0;
    if (bytes &&
        lzma_stream_buffer_decode(&(uint64_t){LARGEST_XZ_BYTES}, 0, NULL, stream->bytes, &read, stream->size,
                                  bytes, &size, LARGEST_XZ_BYTES) == LZMA_OK &&
        size) {
        uint8_t *fitted = realloc(bytes, size);
        return (lapse_object){.bytes = fitted ? fitted : bytes, .size = size};
    }
    free(bytes);
    return (lapse_object){0};
}
