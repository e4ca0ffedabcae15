/* More steps like those of calls.c, for the calls that move a batch of messages or events, or that splice. */
#include "test/record/subject.h"

#include <fcntl.h>
#include <linux/aio_abi.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH = 16, BLOCK_BYTES = 1 << 20, STREAM_PART_BYTES = BLOCK_BYTES / BATCH, PACKET_BYTES = 30001 };

static int ends[2];
static unsigned char sent[BLOCK_BYTES], received[BLOCK_BYTES];

static void fill_batch(struct mmsghdr messages[BATCH], struct iovec parts[BATCH], unsigned char *block,
                       size_t size)
{
    for (size_t i = 0; i < BATCH; i++) {
        parts[i] = (struct iovec){block + i * size, size};
        messages[i] = (struct mmsghdr){.msg_hdr = {.msg_iov = &parts[i], .msg_iovlen = 1}};
    }
}

static bool is_whole(const struct mmsghdr messages[BATCH], int count, size_t size)
{
    for (int i = 0; i < count; i++)
        if (messages[i].msg_len != size)
            return false;
    return count == BATCH;
}

/* ---- Senders. Each sends the start of `sent`, and returns whether that took one call ---- */

static bool send_messages(size_t size)
{
    struct mmsghdr messages[BATCH];
    struct iovec parts[BATCH];
    fill_batch(messages, parts, sent, size);
    return is_whole(messages, sendmmsg(ends[1], messages, BATCH, 0), size);
}

static bool splice_from_pipe(size_t size)
{
    static int through[2];
    const size_t total = BATCH * size;
    if (!through[0] && (pipe(through) != 0 || fcntl(through[1], F_SETPIPE_SZ, BLOCK_BYTES) < BLOCK_BYTES))
        abort();
    return write(through[1], sent, total) == (ssize_t)total &&
           splice(through[0], NULL, ends[1], NULL, 2 * total, 0) == (ssize_t)total;
}

/* ---- Exchanges ---- */

/* A socket of packets gives empty ones at its end. */
static _Noreturn void check_batches(int type, size_t size)
{
    struct mmsghdr messages[BATCH];
    struct iovec parts[BATCH];
    int wrong = 0;
    close(ends[1]);
    for (;;) {
        fill_batch(messages, parts, received, size);
        const ssize_t count = type == SOCK_STREAM ? recv(ends[0], received, BATCH * size, MSG_WAITALL)
                                                  : recvmmsg(ends[0], messages, BATCH, 0, NULL);
        if (count <= 0 || (type != SOCK_STREAM && !messages[0].msg_len))
            _exit(wrong || count < 0);
        wrong += (type != SOCK_STREAM && !is_whole(messages, (int)count, size)) ||
                 memcmp(received, sent, BATCH * size) != 0;
    }
}

static void exchange(int type, size_t size, bool (*send_batch)(size_t size))
{
    int cut = 0, status = 0;
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        sent[i] = (unsigned char)(i % 251);
    if (socketpair(AF_UNIX, type, 0, ends) != 0)
        abort();
    if (fork() == 0)
        check_batches(type, size);
    close(ends[0]);
    for (const uint64_t end = step_end_us(); !cut && used_us() < end;)
        cut += !send_batch(size);
    close(ends[1]);
    wait(&status);
    printf("cut %d, reader %d\n", cut, status);
}

static void packet_batches(void)
{
    exchange(SOCK_SEQPACKET, PACKET_BYTES, send_messages);
}

static void stream_batches(void)
{
    exchange(SOCK_STREAM, STREAM_PART_BYTES, send_messages);
}

static void splices(void)
{
    exchange(SOCK_STREAM, STREAM_PART_BYTES, splice_from_pipe);
}

/* ---- Files and events ---- */

static void file_copies(void)
{
    const int from = fileno(tmpfile()), to = fileno(tmpfile());
    int cut = write(from, sent, BLOCK_BYTES) != BLOCK_BYTES;
    for (const uint64_t end = step_end_us(); used_us() < end;) {
        lseek(to, 0, SEEK_SET);
        cut += (sendfile(to, from, &(off_t){0}, BLOCK_BYTES) != BLOCK_BYTES) +
               (copy_file_range(from, &(off_t){0}, to, &(off_t){0}, BLOCK_BYTES, 0) != BLOCK_BYTES);
    }
    printf("cut %d\n", cut);
}

/* One event is ready at once, and the other when a timer expires. */
static void event_batches(void)
{
    aio_context_t context = 0;
    struct io_event events[2];
    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    int cut = pipe(ends) != 0 || syscall(SYS_io_setup, 2, &context) != 0;
    struct iocb ready = {.aio_lio_opcode = IOCB_CMD_POLL,
                         .aio_fildes = (unsigned)ends[1],
                         .aio_buf = POLLOUT},
                later = {.aio_lio_opcode = IOCB_CMD_POLL, .aio_fildes = (unsigned)timer, .aio_buf = POLLIN};
    for (const uint64_t end = step_end_us(); !cut && used_us() < end;) {
        timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 20000}, NULL);
        cut += syscall(SYS_io_submit, context, 2, (struct iocb *[]){&ready, &later}) != 2 ||
               syscall(SYS_io_getevents, context, 2, 2, events, NULL) != 2 || events[0].obj == events[1].obj;
    }
    printf("cut %d\n", cut);
}

const step batch_steps[] = {STEP(packet_batches), STEP(stream_batches), STEP(splices),
                            STEP(file_copies),    STEP(event_batches),  {0}};
