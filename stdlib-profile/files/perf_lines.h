/* The lines that `perf script` prints. Its fields come in a fixed order, but `-F` chooses which are there:
 *
 *     COMMAND PID/TID [CPU] MISC TIME: PERIOD EVENT: ADDRESS SYMBOL+OFFSET (IMAGE)
 *       FILE:LINE
 *
 * With call graphs the heading ends after the event, each frame has a line, and a blank line ends the sample.
 * These functions take lines without blanks around them, and never go by indentation. */
#ifndef LAPSE_PROFILE_FILES_PERF_LINES_H
#define LAPSE_PROFILE_FILES_PERF_LINES_H

#include "stdlib-profile/files/span.h"

#include <stdint.h>

/* What a line lacks is empty or zero. */
typedef struct {
    byte_span command, event;
    byte_span frame; /* the text from the address on */
    uint64_t time_ns, period;
    uint32_t process, thread;
    bool has_process, has_period;
    bool is_record; /* of something that is not a sample, as from --show-mmap-events */
} perf_heading;

typedef struct {
    uint64_t address;
    byte_span symbol, image; /* empty where perf does not know them */
    bool inlined;
} perf_frame;

typedef struct {
    byte_span file; /* empty where perf does not know it */
    uint32_t line;
    bool inlined;
} perf_source;

/* Each of these says whether the line can be of its kind. */
bool perf_parse_timed_heading(byte_span line, perf_heading *heading);
/* Many lines can be read as this, so it is for where a sample must start. */
bool perf_parse_untimed_heading(byte_span line, perf_heading *heading);
bool perf_parse_frame(byte_span line, perf_frame *frame);

perf_source perf_parse_source(byte_span line);

#endif
