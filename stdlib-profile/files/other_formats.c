/* Files that people may take for pprof files or collapsed stacks, known by their first bytes. */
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
static const char ONLY_TWO[] = "only pprof files and collapsed stacks can be read";
static const char TO_PPROF[] = "convert it with `go tool pprof -proto -output NEW PROGRAM FILE`";
static const char TO_COLLAPSED[] = "collapse its stacks first";
static const char WITHOUT_DEBUG[] = "fetch it without `debug=`, which gives a pprof file";
static const char UNPACK[] = "unpack it first";

static const other_format FORMATS[] = {
    FORMAT("\xff\xfe", "UTF-16 text", TO_UTF8),
    FORMAT("\xfe\xff", "UTF-16 text", TO_UTF8),
    FORMAT_OR_FUNCTION("{", "JSON", ONLY_TWO),
    FORMAT_OR_FUNCTION("[{", "JSON", ONLY_TWO),
    FORMAT("[\n", "JSON", ONLY_TWO),
    FORMAT("[\r\n", "JSON", ONLY_TWO),
    FORMAT_OR_FUNCTION("<!", "a page", ONLY_TWO),
    FORMAT_OR_FUNCTION("<html", "a page", ONLY_TWO),
    FORMAT_OR_FUNCTION("<?xml", "XML, such as a flame graph's picture", ONLY_TWO),
    FORMAT_OR_FUNCTION("<svg", "a picture", ONLY_TWO),
    FORMAT_OR_FUNCTION("PERFILE2", "perf's own data", TO_COLLAPSED),
    FORMAT("FLR\0", "a Java Flight Recorder file", TO_COLLAPSED),
    FORMAT("# callgrind format", "a Callgrind profile", ONLY_TWO),
    FORMAT("version: 1\ncreator: ", "a Callgrind profile", ONLY_TWO),
    FORMAT("gmon\1\0", "a gprof profile", ONLY_TWO),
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

static bool first_line_ends_in_a_digit(byte_span bytes)
{
    bool digit = false;
    for (; bytes.at < bytes.end && *bytes.at != '\n' && *bytes.at != '\r'; bytes.at++)
        if (*bytes.at != ' ' && *bytes.at != '\t')
            digit = *bytes.at >= '0' && *bytes.at <= '9';
    return digit;
}

void other_formats_refuse(reading *file, byte_span bytes)
{
    for (const other_format *format = FORMATS; format < FORMATS + sizeof FORMATS / sizeof *FORMATS; format++)
        if (span_size(bytes) >= format->size && memcmp(bytes.at, format->start, format->size) == 0 &&
            (!format->could_be_a_function || memchr(bytes.at, 0, span_size(bytes)) ||
             !first_line_ends_in_a_digit(bytes)))
            reading_refuse(file, "is %s; %s", format->name, format->advice);
}
