#include "runtime/vm/services/stream.h"

#include "runtime/vm/ending.h"
#include "runtime/vm/services/lock.h"
#include "runtime/vm/services/services.h"
#include "runtime/vm/services/text.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/type.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 32768 };

/* When the buffer is written out, besides when it is full. The moment is the outermost unlock. */
typedef enum { FLUSH_WHEN_FULL, FLUSH_LINES, FLUSH_ALWAYS } Flushing;

/* The lock guards the fields. Standard output and error share one, which keeps their order.
 *
 * A task may hold a lock for ever, so the thread that ends the process takes none. It has the buffers to
 * itself all the same, because they are only changed inside a SECTION_OUTPUT. */
typedef struct Stream {
    Object header;
    Lock *lock;
    const char *name;
    int descriptor; /* negative once closed */
    bool readable, due;
    Flushing flushing;
    char *buffer; /* null unless it is open for writing */
    size_t sent, used;
    struct Stream *next; /* among those that have a buffer; under `list_lock` */
} Stream;

static Stream *standard[3], *writers;
static Lock list_lock;

static Stream *stream_new(const char *name, int descriptor, bool readable, bool writable, Lock *lock)
{
    Stream *stream = HEAP_NEW(Stream);
    *stream = (Stream){.header = {type_internal},
                       .lock = lock,
                       .name = name,
                       .descriptor = descriptor,
                       .readable = readable};
    if (writable) {
        stream->buffer = heap_allocate_bytes(BUFFER_BYTES);
        lock_acquire(&list_lock, LAPSE_STATE_IO);
        stream->next = writers;
        writers = stream;
        lock_release(&list_lock);
    }
    return stream;
}

typedef struct {
    int descriptor;
    char *bytes;
    size_t count;
    ssize_t result;
} Transfer;

static void call_write(void *data)
{
    Transfer *transfer = data;
    transfer->result = write(transfer->descriptor, transfer->bytes, transfer->count);
}

static void call_read(void *data)
{
    Transfer *transfer = data;
    transfer->result = read(transfer->descriptor, transfer->bytes, transfer->count);
}

/* The functions that give an errno, or zero, leave the raising to a caller that has let go of the lock.
 * After Ctrl-C the rest stays in the buffer; after a failure it is dropped, to be reported only once. */
static int drain(Stream *stream)
{
    int error = 0;
    ending_enter(SECTION_OUTPUT);
    while (stream->sent < stream->used && !error) {
        Transfer transfer = {stream->descriptor, stream->buffer + stream->sent, stream->used - stream->sent,
                             0};
        /* A fatal signal that does not wait for this write must not have these bytes written again. */
        stream->sent = stream->used;
        thread_wait(LAPSE_STATE_IO, 0, call_write, &transfer);
        stream->sent -= transfer.count - (transfer.result > 0 ? (size_t)transfer.result : 0);
        if (transfer.result < 0 && (errno != EINTR || current_thread->interrupted))
            error = errno;
    }
    if (error != EINTR) {
        stream->used = stream->sent = 0;
        stream->due = false;
    }
    ending_leave(SECTION_OUTPUT);
    return error;
}

static int append(Stream *stream, const char *bytes, size_t count)
{
    if (!stream->buffer)
        return EBADF;
    /* A closed standard output must not keep its own error from being reported. */
    if (stream == standard[STDERR_FILENO])
        (void)drain(standard[STDOUT_FILENO]);
    else if (stream == standard[STDOUT_FILENO] && standard[STDERR_FILENO]->used)
        (void)drain(standard[STDERR_FILENO]);
    bool due =
        stream->flushing == FLUSH_ALWAYS || (stream->flushing == FLUSH_LINES && memchr(bytes, '\n', count));
    while (count) {
        int error = stream->used == BUFFER_BYTES ? drain(stream) : 0;
        if (error)
            return error;
        size_t room = BUFFER_BYTES - stream->used, part = count < room ? count : room;
        memcpy(stream->buffer + stream->used, bytes, part);
        stream->used += part;
        bytes += part;
        count -= part;
    }
    stream->due |= due;
    return 0;
}

static void raise_unless_zero(const Stream *stream, int error)
{
    if (!error)
        return;
    thread_check_interrupt();
    if (error == EBADF)
        error_raise_message("ArgumentError", "write failed, IOStream is not writeable");
    errno = error;
    if (error != EPIPE)
        raise_system_error("writing to", stream->name);
    error_raise_new("IOError", (Value[]){string_from("write: broken pipe (EPIPE)"), box_int(-error)}, 2);
}

static void stream_lock(Stream *stream)
{
    if (!ending_is_mine())
        lock_acquire(stream->lock, LAPSE_STATE_IO);
}

static void unlock_after(Stream *stream, int error)
{
    bool is_ending = ending_is_mine(), is_outermost = is_ending || stream->lock->depth == 1;
    Stream *errors = standard[STDERR_FILENO];
    if (!error && stream->due && is_outermost)
        error = drain(stream);
    if (!error && stream->lock == errors->lock && errors->used && is_outermost)
        error = drain(errors);
    if (!is_ending)
        lock_release(stream->lock);
    raise_unless_zero(stream, error);
}

static void stream_unlock(Stream *stream)
{
    unlock_after(stream, 0);
}

static void stream_write(Stream *stream, const char *bytes, size_t count)
{
    stream_lock(stream);
    ending_enter(SECTION_OUTPUT);
    int error = append(stream, bytes, count);
    ending_leave(SECTION_OUTPUT);
    unlock_after(stream, error);
}

static void stream_print(Stream *stream, Value values, bool newline)
{
    TextBuilder text;
    text_start(&text);
    text_add_each(&text, values);
    text_add(&text, "\n", newline);
    stream_write(stream, text.bytes, text.length);
}

static void stream_flush(Stream *stream)
{
    stream_lock(stream);
    unlock_after(stream, drain(stream));
}

/* Gives zero at the end of the stream. */
static int64_t stream_read(Stream *stream, char *bytes, size_t count)
{
    if (stream->descriptor < 0)
        return 0;
    if (!stream->readable)
        error_raise_message("ArgumentError", "read failed, IOStream is not readable");
    stream_flush(stream == standard[STDIN_FILENO] ? standard[STDOUT_FILENO] : stream);
    Transfer transfer = {stream->descriptor, bytes, count, 0};
    do {
        thread_check_interrupt();
        thread_wait(LAPSE_STATE_IO, 0, call_read, &transfer);
    } while (transfer.result < 0 && errno == EINTR);
    if (transfer.result < 0)
        raise_system_error("reading from", stream->name);
    return transfer.result;
}

static int64_t stream_seek(Stream *stream, int64_t offset, int whence)
{
    stream_flush(stream);
    off_t position = lseek(stream->descriptor, offset, whence);
    if (position < 0)
        raise_system_error("seeking in", stream->name);
    return position;
}

static void remove_writer(const Stream *stream)
{
    lock_acquire(&list_lock, LAPSE_STATE_IO);
    for (Stream **link = &writers; *link; link = &(*link)->next)
        if (*link == stream) {
            *link = stream->next;
            break;
        }
    lock_release(&list_lock);
}

/* The stream stays among the writers until it is drained, in case the process ends meanwhile. */
static void stream_close(Stream *stream)
{
    stream_lock(stream);
    ending_enter(SECTION_OUTPUT);
    int error = drain(stream);
    if (stream->descriptor > STDERR_FILENO && close(stream->descriptor) && !error && errno != EINTR)
        error = errno;
    stream->descriptor = -1;
    stream->buffer = NULL;
    stream->used = stream->sent = 0;
    ending_leave(SECTION_OUTPUT);
    unlock_after(stream, 0);
    remove_writer(stream);
    raise_unless_zero(stream, error);
}

static void close_forgotten(void *object)
{
    const Stream *stream = object;
    if (stream->descriptor >= 0)
        close(stream->descriptor);
}

typedef struct {
    const char *path;
    int flags, descriptor;
} Opening;

/* Opening a FIFO blocks. */
static void call_open(void *data)
{
    Opening *opening = data;
    opening->descriptor = open(opening->path, opening->flags, 0666);
}

static Stream *stream_open(const char *path, bool readable, bool writable, bool create, bool empty,
                           bool at_end)
{
    int access = !writable ? O_RDONLY : readable ? O_RDWR : O_WRONLY;
    Opening opening = {
        path, access | O_CLOEXEC | (create ? O_CREAT : 0) | (empty ? O_TRUNC : 0) | (at_end ? O_APPEND : 0),
        -1};
    for (bool collected = false; opening.descriptor < 0;) {
        thread_check_interrupt();
        thread_wait(LAPSE_STATE_IO, 0, call_open, &opening);
        if (opening.descriptor >= 0 || errno == EINTR)
            continue;
        if (errno != EMFILE || collected)
            raise_system_error("opening file", path);
        heap_collect();
        heap_run_finalizers();
        collected = true;
    }
    if (at_end)
        lseek(opening.descriptor, 0, SEEK_END);
    Stream *stream =
        stream_new(string_from(path)->bytes, opening.descriptor, readable, writable, HEAP_NEW(Lock));
    heap_on_release(stream, close_forgotten);
    return stream;
}

static Stream *stream_standard(int descriptor)
{
    return standard[descriptor];
}

static int64_t stream_descriptor(const Stream *stream)
{
    return stream->descriptor;
}

/* A stream that is closed meanwhile still leads to the rest of the list. */
void streams_flush_all(void)
{
    for (Stream *stream = writers; stream; stream = stream->next)
        if (ending_is_mine() || lock_try(stream->lock))
            unlock_after(stream, drain(stream));
}

void streams_write_out(void)
{
    for (Stream *stream = writers; stream; stream = stream->next)
        while (stream->sent < stream->used) {
            ssize_t count =
                write(stream->descriptor, stream->buffer + stream->sent, stream->used - stream->sent);
            if (count <= 0)
                break;
            stream->sent += (size_t)count;
        }
}

/* The rows above the low 16 bits and the columns in them, or zero for what is no terminal. */
static int64_t terminal_size(int descriptor)
{
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) || !size.ws_row || !size.ws_col)
        return 0;
    return (int64_t)size.ws_row << 16 | size.ws_col;
}

static Flushing flushing_for_output(void)
{
    struct stat status;
    if (!fstat(STDOUT_FILENO, &status) && S_ISREG(status.st_mode))
        return FLUSH_WHEN_FULL;
    return isatty(STDOUT_FILENO) ? FLUSH_ALWAYS : FLUSH_LINES;
}

void streams_start(void)
{
    static Lock input_lock, output_lock;
    standard[STDIN_FILENO] = stream_new("stdin", STDIN_FILENO, true, false, &input_lock);
    standard[STDOUT_FILENO] = stream_new("stdout", STDOUT_FILENO, false, true, &output_lock);
    standard[STDERR_FILENO] = stream_new("stderr", STDERR_FILENO, false, true, &output_lock);
    standard[STDOUT_FILENO]->flushing = flushing_for_output();
    standard[STDERR_FILENO]->flushing = FLUSH_ALWAYS;
    /* A closed pipe is then an error that the program can catch, and its files are still written out. */
    signal(SIGPIPE, SIG_IGN);
}

const Service stream_services[] = {
    SERVICE(stream_standard),
    SERVICE(stream_open),
    SERVICE(stream_close),
    SERVICE(stream_lock),
    SERVICE(stream_unlock),
    SERVICE(stream_write),
    SERVICE(stream_print),
    SERVICE(stream_flush),
    SERVICE(stream_read),
    SERVICE(stream_seek),
    SERVICE(stream_descriptor),
    SERVICE(terminal_size),
    {0},
};
