#include "integrations/preload/courier.h"
#include "integrations/preload/channel.h"
#include "integrations/preload/original.h"
#include "runtime/sampler/lapse.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

/* What a process that is killed can lose. */
enum { ROUND_NS = 15000000 };
/* The caller may be a signal handler that has interrupted malloc, which the courier needs. */
enum { PATIENCE_SECONDS = 2 };

static lapse_mode mode;
static uint64_t interval_ns;
static struct sockaddr_un address = {.sun_family = AF_UNIX};

/* A caller takes the next number from `asked`, and waits until `answered` has reached it. The first request
 * is for the start. A courier that ends answers all that will ever come. */
static _Atomic uint32_t asked, answered;
static atomic_bool finishing;
static _Atomic pid_t process;
static THREAD_LOCAL bool is_courier;

static void futex_set(_Atomic uint32_t *word, uint32_t value)
{
    *word = value;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

static bool read_channel(void)
{
    char *text = getenv(CHANNEL_VARIABLE);
    if (!text)
        return false;
    mode = (lapse_mode)strtoul(text, &text, 10);
    interval_ns = *text == ':' ? strtoull(text + 1, &text, 10) : 0;
    if (*text != ':' || strlen(text) >= sizeof address.sun_path)
        return false;
    memcpy(address.sun_path + 1, text + 1, strlen(text));
    return true;
}

/* In a table of descriptors of the courier's own, which the program can neither see nor close. */
static int connect_privately(void)
{
    if (close_range(0, ~0U, CLOSE_RANGE_UNSHARE) != 0)
        return -1;
    int channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address.sun_path + 1);
    return connect(channel, (const struct sockaddr *)&address, (socklen_t)size) == 0 ? channel : -1;
}

static bool start_sampling(void)
{
    lapse_settings settings;
    lapse_settings_get(&settings);
    settings.interval_ns = interval_ns;
    lapse_clear(LAPSE_STORE_TIME);
    return lapse_settings_set(&settings) == LAPSE_OK && lapse_start(mode) == LAPSE_OK;
}

static bool send_all(int channel, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size;) {
        ssize_t count = send(channel, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool send_samples(int channel)
{
    char *bytes = NULL;
    size_t size = 0;
    if (lapse_samples_export(&bytes, &size) != LAPSE_OK)
        return false;
    bool sent = send_all(channel, &(uint64_t){size}, sizeof(uint64_t)) && send_all(channel, bytes, size);
    free(bytes);
    return sent;
}

/* Returns when the process is about to end, or the recorder has. */
static void serve(int channel)
{
    for (uint32_t request = 1;;) {
        if (answered != request)
            futex_set(&answered, request);
        syscall(SYS_futex, &asked, FUTEX_WAIT_PRIVATE, request, &(struct timespec){0, ROUND_NS});
        request = asked;
        if (finishing || !send_samples(channel))
            return;
    }
}

static void *run_courier(void *unused)
{
    is_courier = true;
    pthread_setname_np(pthread_self(), "lapse courier");
    int channel = connect_privately();
    if (channel >= 0 && start_sampling()) {
        serve(channel);
        lapse_stop();
        send_samples(channel);
    }
    futex_set(&answered, UINT32_MAX);
    return unused;
}

static void await_answer(uint32_t request)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    for (uint32_t seen = answered; seen < request; seen = answered)
        if (syscall(SYS_futex, &answered, FUTEX_WAIT_BITSET_PRIVATE, seen, &deadline, NULL,
                    FUTEX_BITSET_MATCH_ANY) != 0 &&
            errno == ETIMEDOUT)
            return;
}

/* The courier takes no signal, so each goes to a thread of the program's. */
static bool create_courier(void)
{
    sigset_t all, previous;
    pthread_t courier;
    sigfillset(&all);
    original()->pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool created = original()->pthread_create(&courier, NULL, run_courier, NULL) == 0;
    original()->pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return created && pthread_detach(courier) == 0;
}

bool courier_start(void)
{
    bool is_wanted = process ? answered != UINT32_MAX : read_channel();
    asked = 1;
    answered = 0;
    finishing = false;
    if (is_wanted && create_courier()) {
        process = getpid();
        await_answer(1);
    } else {
        answered = UINT32_MAX;
    }
    return answered != UINT32_MAX;
}

bool courier_is_in_this_process(void)
{
    return getpid() == process;
}

bool courier_is_calling(void)
{
    return is_courier;
}

void courier_flush(void)
{
    if (!courier_is_in_this_process())
        return;
    int saved_errno = errno;
    uint32_t request = ++asked;
    syscall(SYS_futex, &asked, FUTEX_WAKE_PRIVATE, 1);
    await_answer(request);
    errno = saved_errno;
}

void courier_finish(void)
{
    if (courier_is_in_this_process())
        finishing = true;
    courier_flush();
}
