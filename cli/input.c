#include "cli/input.h"

#include "runtime/vm/thread.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void text_append(Text *text, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        LIST_PUSH(text, bytes[i]);
}

const char *text_string(Text *text)
{
    LIST_PUSH(text, '\0');
    text->count--;
    return text->items;
}

static void check_interrupt(void *unused)
{
    (void)unused;
    thread_check_interrupt();
}

bool input_take_interrupt(void)
{
    return error_catch(check_interrupt, NULL) != NULL;
}

typedef struct {
    char byte;
    ssize_t count;
} ByteRead;

/* Polling first serves a descriptor that another program has left non-blocking. */
static void wait_for_byte(void *data)
{
    ByteRead *result = data;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    result->count = poll(&input, 1, -1) < 0 ? -1 : read(STDIN_FILENO, &result->byte, 1);
}

InputStatus input_read_byte(char *byte)
{
    ByteRead result;
    do {
        if (input_take_interrupt())
            return INPUT_INTERRUPTED;
        thread_wait(LAPSE_STATE_IO, 0, wait_for_byte, &result);
    } while (result.count < 0 && (errno == EINTR || errno == EAGAIN));
    if (result.count <= 0)
        return INPUT_ENDED;
    *byte = result.byte;
    return INPUT_READ;
}

InputStatus input_read_line(Text *line)
{
    uint32_t start = line->count;
    for (char byte = 0; byte != '\n';) {
        InputStatus status = input_read_byte(&byte);
        if (status == INPUT_ENDED && line->count > start)
            byte = '\n';
        else if (status != INPUT_READ)
            return status;
        if (byte == '\n' && line->count > start && line->items[line->count - 1] == '\r')
            line->count--;
        LIST_PUSH(line, byte);
        if (line->count == start + strlen(BYTE_ORDER_MARK) &&
            strcmp(text_string(line) + start, BYTE_ORDER_MARK) == 0)
            line->count = start;
    }
    return INPUT_READ;
}
