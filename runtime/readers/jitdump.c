#include "runtime/readers/jitdump.h"
#include "runtime/support/text.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC = 0x4A695444, HAS_CPU_TIME_STAMPS = 1 };
enum { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO };
/* A record that loads code needs only its name, which comes before the code. */
enum { LARGEST_LOAD_BYTES = 4096, LARGEST_RECORD_BYTES = 16 << 20 };
/* V8 and LLVM add this to the address of each line, to make up for where `perf inject` puts the code. */
enum { ELF_HEADER_BYTES = 64 };

typedef struct {
    uint32_t magic, version, size, machine, padding, process;
    uint64_t time, flags;
} file_header;

typedef struct {
    uint32_t kind, size;
    uint64_t time;
} record_header;

typedef struct {
    uint32_t process, thread;
    uint64_t mapped_address, address, size, index;
} load_record;

typedef struct {
    uint32_t process, thread;
    uint64_t mapped_address, old_address, new_address, size, index;
} move_record;

typedef struct {
    uint64_t address, count;
} lines_record;

typedef struct {
    uint64_t address;
    uint32_t line, column;
} line_entry;

/* What is left of a record. A zero byte follows it. */
typedef struct {
    const char *at, *end;
} record_rest;

static bool take(record_rest *rest, void *into, size_t size)
{
    if (rest->at > rest->end || size > (size_t)(rest->end - rest->at))
        return false;
    memcpy(into, rest->at, size);
    rest->at += size;
    return true;
}

static bool is_at_entry(record_rest rest, uint64_t code_address)
{
    line_entry entry;
    return !take(&rest, &entry, sizeof entry) || entry.address - code_address < LARGEST_RECORD_BYTES;
}

/* Node 20 often writes freed memory in place of a file's name, and that may have zero bytes in it. */
static void skip_name(record_rest *rest, uint64_t code_address)
{
    do
        rest->at += strlen(rest->at) + 1;
    while (!is_at_entry(*rest, code_address));
}

/* The name "\xff" stands for the file of the entry before. */
static void read_lines(jitdump *self, record_rest rest)
{
    lines_record record;
    line_entry entry;
    const char *file = "";
    self->rows.count = 0;
    if (!take(&rest, &record, sizeof record))
        return;
    self->rows_address = record.address;
    for (uint64_t i = 0; i < record.count && take(&rest, &entry, sizeof entry); i++) {
        const uint64_t offset = entry.address - record.address;
        if (strcmp(rest.at, "\xff") != 0 && strcmp(rest.at, file) != 0)
            file = text_intern(rest.at);
        skip_name(&rest, record.address);
        if (!file)
            return;
        self->has_exact_rows |= offset < ELF_HEADER_BYTES;
        if (offset <= UINT32_MAX && entry.line)
            table_append(&self->rows, &(named_row){(uint32_t)offset, entry.line, file});
    }
    for (uint32_t i = 0; i < self->rows.count && !self->has_exact_rows; i++)
        ((named_row *)self->rows.items)[i].offset -= ELF_HEADER_BYTES;
}

static void read_record(jitdump *self, record_header header, record_rest rest, named_code *into)
{
    const uint64_t time_ns = self->has_times ? header.time : 0;
    load_record load;
    move_record move;
    if (header.kind == CODE_DEBUG_INFO) {
        read_lines(self, rest);
    } else if (header.kind == CODE_MOVE && take(&rest, &move, sizeof move)) {
        named_code_move(into, move.old_address, move.new_address, time_ns);
    } else if (header.kind == CODE_LOAD && take(&rest, &load, sizeof load)) {
        const bool has_rows = self->rows_address == load.address;
        named_code_add(into, &(named_function){{load.address, load.address + load.size},
                                               rest.at,
                                               self->rows.items,
                                               has_rows ? self->rows.count : 0,
                                               time_ns});
        self->rows.count = has_rows ? 0 : self->rows.count;
    }
}

static bool read_at(const jitdump *self, uint64_t offset, void *into, size_t size)
{
    return pread(self->descriptor, into, size, (off_t)offset) == (ssize_t)size;
}

static void read_header(jitdump *self)
{
    file_header header;
    if (!read_at(self, 0, &header, sizeof header))
        return;
    self->offset = header.size;
    self->has_times = !(header.flags & HAS_CPU_TIME_STAMPS);
    if (header.magic != MAGIC || header.size < sizeof header)
        jitdump_close(self);
}

void jitdump_read(jitdump *self, named_code *into)
{
    struct stat status;
    record_header header;
    if (self->descriptor >= 0 && !self->offset)
        read_header(self);
    if (!self->offset || fstat(self->descriptor, &status) != 0)
        return;
    for (; self->offset < (uint64_t)status.st_size && read_at(self, self->offset, &header, sizeof header) &&
           header.size <= (uint64_t)status.st_size - self->offset;
         self->offset += header.size) {
        if (header.size < sizeof header) {
            jitdump_close(self);
            return;
        }
        const size_t most = header.kind == CODE_DEBUG_INFO ? LARGEST_RECORD_BYTES : LARGEST_LOAD_BYTES,
                     size = header.size - sizeof header < most ? header.size - sizeof header : most;
        char *bytes = header.kind <= CODE_DEBUG_INFO ? calloc(1, size + 1) : NULL;
        if (bytes && read_at(self, self->offset + sizeof header, bytes, size))
            read_record(self, header, (record_rest){bytes, bytes + size}, into);
        free(bytes);
    }
}

jitdump jitdump_new(int descriptor)
{
    return (jitdump){.descriptor = descriptor, .rows = TABLE_OF(named_row, 0)};
}

void jitdump_close(jitdump *self)
{
    if (self->descriptor >= 0)
        close(self->descriptor);
    table_clear(&self->rows);
    *self = jitdump_new(-1);
}
