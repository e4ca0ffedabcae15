/* Bytes and lines from standard input, and text that grows. For the first hosted thread. */
#ifndef LAPSE_CLI_INPUT_H
#define LAPSE_CLI_INPUT_H

#include "runtime/vm/heap.h"

typedef enum { INPUT_READ, INPUT_INTERRUPTED, INPUT_ENDED } InputStatus;

/* On the collected heap. It starts zeroed. */
typedef LIST(char) Text;

void text_append(Text *text, const char *bytes, size_t length);
/* The bytes, followed by a NUL. Good until the text next grows. */
const char *text_string(Text *text);

/* These never read ahead, so the program that the input runs can read what follows it.
 * The thread counts as waiting meanwhile. Ctrl-C gives INPUT_INTERRUPTED and raises nothing. */
InputStatus input_read_byte(char *byte);
/* Appends a line without a byte order mark, and with LF for its end, whether that was LF, CRLF or missing. */
InputStatus input_read_line(Text *line);

/* Whether Ctrl-C was pending. It no longer is. */
bool input_take_interrupt(void);

#endif
