/* Files that people may take for profiles that Lapse reads, known by their first bytes. */
#include "stdlib-profile/files/reading.h"

typedef struct {
    const char *start;
    size_t size;
    const char *name, *advice;
    bool could_be_a_function; /* so that a first line that ends in a count says more */
} other_format;

#define FORMAT(start, name, advice)                                                                          \
    {                                                                                                        \
        start, sizeof(start) - 1, name, advice, false                                                        \
    }
#define FORMAT_OR_FUNCTION(start, name, advice)                                                              \
    {                                                                                                        \
        start, sizeof(start) - 1, name, advice, true                                                         \
    }

static const char TO_UTF8[] = "save it as UTF-8";
static const char TO_PPROF[] = "convert it with `go tool pprof -proto -output NEW PROGRAM FILE`";
static const char TO_COLLAPSED[] = "collapse its stacks first";
static const char WITHOUT_DEBUG[] = "fetch it without `debug=`, which gives a pprof file";
static const char UNPACK[] = "unpack it first";

static const other_format FORMATS[] = {
    FORMAT("\xff\xfe", "UTF-16 text", TO_UTF8),
    FORMAT("\xfe\xff", "UTF-16 text", TO_UTF8),
    FORMAT_OR_FUNCTION("<!", "a page", READABLE_FORMATS),
    FORMAT_OR_FUNCTION("<html", "a page", READABLE_FORMATS),
    FORMAT_OR_FUNCTION("<?xml", "XML, such as a flame graph's picture", READABLE_FORMATS),
    FORMAT_OR_FUNCTION("<svg", "a picture", READABLE_FORMATS),
    FORMAT("FLR\0", "a Java Flight Recorder file", TO_COLLAPSED),
    FORMAT("v8-version,", "V8's log, as from `node --prof`", "record with `node --cpu-prof`"),
    FORMAT("# callgrind format", "a Callgrind profile", READABLE_FORMATS),
    FORMAT("version: 1\ncreator: ", "a Callgrind profile", READABLE_FORMATS),
    FORMAT("gmon\1\0", "a gprof profile", READABLE_FORMATS),
    /* The words 0, 3 and 0, of 64 and of 32 bits. */
    FORMAT("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0", "a gperftools CPU profile", TO_PPROF),
    FORMAT("\0\0\0\0\3\0\0\0\0\0\0\0", "a gperftools CPU profile", TO_PPROF),
    FORMAT("heap profile: ", "a heap profile in the text format of gperftools and Go", TO_PPROF),
    FORMAT("heap_v2/", "a jemalloc heap profile", "convert it with `jeprof --collapsed`"),
    FORMAT("--- contention", "a contention profile in pprof's old text format", TO_PPROF),
    FORMAT("--- mutex:", "a mutex profile in pprof's old text format", TO_PPROF),
    FORMAT("goroutine profile: total ", "Go's goroutine profile as text", WITHOUT_DEBUG),
    FORMAT("threadcreate profile: total ", "Go's threadcreate profile as text", WITHOUT_DEBUG),
    FORMAT_OR_FUNCTION("goroutine ", "a dump of Go's goroutines", WITHOUT_DEBUG),
    FORMAT_OR_FUNCTION("go 1.", "a Go execution trace", "make a pprof file with `go tool trace -pprof=TYPE`"),
    FORMAT("PK\3\4", "a zip archive", UNPACK),
    FORMAT("\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
    FORMAT("\xfd"
           "7zXZ",
           "compressed with xz", UNPACK),
    FORMAT("\x04\x22\x4d\x18", "compressed with lz4", UNPACK),
    FORMAT_OR_FUNCTION("BZh", "compressed with bzip2", UNPACK),
};

/* The command can be pasted into a shell, so a path that would need more than quotes is left out of it. */
static void refuse_perf_data(reading *file)
{
    enum { LONGEST_PATH = 100 };
    bool is_plain = strlen(file->path) <= LONGEST_PATH && strcmp(file->path, "/dev/stdin") != 0;
    for (const char *at = file->path; *at; at++)
        is_plain &= (unsigned char)*at >= ' ' && !strchr("'\\\x7f", *at);
    reading_refuse(file,
                   "is perf's own data; convert it with `perf script -i '%s' -F +pid,+srcline "
                   "--full-source-path > perf.txt`",
                   is_plain ? file->path : "FILE");
}

void other_formats_refuse(reading *file, byte_span bytes)
{
    if (span_starts_with(bytes, "PERFILE2") && memchr(bytes.at, 0, span_size(bytes)))
        refuse_perf_data(file);
    for (const other_format *format = FORMATS; format < FORMATS + sizeof FORMATS / sizeof *FORMATS; format++)
        if (span_size(bytes) >= format->size && memcmp(bytes.at, format->start, format->size) == 0 &&
            (!format->could_be_a_function || memchr(bytes.at, 0, span_size(bytes)) ||
             !collapsed_could_start(bytes)))
            reading_refuse(file, "is %s; %s", format->name, format->advice);
}
