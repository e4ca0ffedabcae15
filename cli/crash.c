/* The process is lost when these handlers run, so they risk calls that are not safe under a signal.
 * An alarm ends the process if one of them hangs, say on a lock that the broken code holds. */
#include "cli/crash.h"

#include "runtime/vm/ending.h"
#include "runtime/vm/services/stream.h"
#include "runtime/vm/thread.h"
#include "stdlib-profile/lapse_profile.h"
#include "stdlib-profile/module/standby.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_ENTRIES = 200, FLUSH_SECONDS = 2, REPORT_SECONDS = 30 };

static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
static const int REQUESTS_TO_END[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/* How long a thread that was asked to end stands still for the last words. */
static const struct timespec PATIENCE = {.tv_nsec = 200000000};

static void (*last_words)(void);
static Standby flusher, speaker;
static atomic_bool has_last_words, faulted;

static pthread_mutex_t words_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool holds_words_lock;

/* The first thread to set it does the dying. */
static atomic_int fatal_signal;

static _Noreturn void die(int unused)
{
    (void)unused;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, fatal_signal);
    signal(fatal_signal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(fatal_signal);
    _exit(128 + fatal_signal);
}

static _Noreturn void wait_for_death(void)
{
    for (;;)
        pause();
}

/* After a fault its own thread does the dying, so that a core file shows that thread. */
static void speak(void)
{
    crash_lock_last_words();
    last_words();
    if (!faulted)
        die(0);
}

static bool request_last_words(void)
{
    alarm(REPORT_SECONDS);
    return has_last_words && standby_request(&speaker);
}

/* False if the process is dying already. */
static bool begin_to_die(int number)
{
    int none = 0;
    if (!atomic_compare_exchange_strong(&fatal_signal, &none, number))
        return false;
    signal(SIGALRM, die);
    alarm(FLUSH_SECONDS);
    return true;
}

static void flush_streams(void)
{
    ending_take_over();
    streams_write_out();
}

/* Called when the output is written, and by the alarm if that takes too long. */
static void speak_or_die(int unused)
{
    (void)unused;
    signal(SIGALRM, die);
    if (!request_last_words())
        die(0);
}

/* The thread that took the signal may be halfway through a write, so another thread waits for that to end. */
static void flush_and_go_on(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = speak_or_die}, NULL);
    flush_streams();
    fflush(stdout);
    speak_or_die(0);
}

static void print_text(const char *text)
{
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        dprintf(STDERR_FILENO, *byte < ' ' || *byte == 0x7f ? "\\x%02x" : "%c", *byte);
}

static void print_frame(size_t number, const lapse_source_frame *frame)
{
    dprintf(STDERR_FILENO, "%4zu  ", number);
    print_text(frame->function);
    if (frame->file[0])
        dprintf(STDERR_FILENO, " at ");
    print_text(frame->file);
    if (frame->line)
        dprintf(STDERR_FILENO, ":%u", frame->line);
    dprintf(STDERR_FILENO, "%s%s%s\n", frame->from_c ? " [C]" : "", frame->inlined ? " [inlined]" : "",
            frame->interpreted ? " [interpreted]" : "");
}

static void print_backtrace(const void *context)
{
    lapse_thread *thread = current_thread ? current_thread->sampled : NULL;
    lapse_entry entries[MOST_ENTRIES];
    lapse_walk_end walk_end;
    size_t entry_count = lapse_backtrace(thread, context, 0, entries, MOST_ENTRIES, &walk_end);
    uint64_t locations[MOST_ENTRIES];
    size_t location_count = lapse_locations(entries, entry_count, locations);
    size_t number = 0;
    dprintf(STDERR_FILENO, "Stacktrace:\n");
    for (size_t i = 0; i < location_count; i++) {
        lapse_source_frame frames[MOST_INLINED_FRAMES];
        size_t count = lapse_lookup(locations[i], frames, MOST_INLINED_FRAMES);
        for (size_t j = 0; j < count; j++)
            print_frame(++number, &frames[j]);
        size_t repeats = 0;
        while (i + repeats + 1 < location_count && locations[i + repeats + 1] == locations[i])
            repeats++;
        if (repeats > 1) {
            dprintf(STDERR_FILENO, "      (%zu more calls from the same place)\n", repeats);
            i += repeats;
        }
    }
    if (walk_end != LAPSE_END_ROOT)
        dprintf(STDERR_FILENO, "The stack could not be followed further.\n");
}

static void on_fault(int number, siginfo_t *details, void *context)
{
    if (!begin_to_die(number))
        wait_for_death();
    faulted = true;
    flush_streams();
    alarm(REPORT_SECONDS);
    dprintf(STDERR_FILENO, "\nFATAL: signal %d (%s)", number, strsignal(number));
    /* A positive code says that the kernel sent it, and so that there is an address. */
    if ((number == SIGSEGV || number == SIGBUS) && details->si_code > 0 && details->si_code != SI_KERNEL)
        dprintf(STDERR_FILENO, " at address 0x%jx", (uintmax_t)(uintptr_t)details->si_addr);
    dprintf(STDERR_FILENO, "\n");
    print_backtrace(context);
    if (!holds_words_lock && request_last_words())
        standby_await(&speaker);
    die(0);
}

/* The signal may have landed in a write, in malloc, or under another lock that the last words need. So if
 * they take long, the thread goes on until they are said. The child of a fork has no other thread to ask. */
static void on_request_to_end(int number, siginfo_t *details, void *context)
{
    (void)details;
    int saved = errno;
    if (begin_to_die(number)) {
        if (!standby_request(&flusher)) {
            flush_streams();
            die(0);
        }
        if (!ending_is_inside(SECTION_OUTPUT))
            nanosleep(&PATIENCE, NULL);
    }
    /* Windows interrupts no thread, and ends the process when this returns from the closing of a console. */
    if (!context)
        wait_for_death();
    errno = saved;
}

/* A signal that our parent had ignored, as nohup does, stays ignored. */
static void install(int number, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART},
                     inherited;
    sigfillset(&action.sa_mask);
    sigdelset(&action.sa_mask, SIGALRM);
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void crash_set_last_words(void (*hook)(void))
{
    last_words = hook;
    has_last_words = standby_start(&speaker, speak);
}

void crash_lock_last_words(void)
{
    pthread_mutex_lock(&words_lock);
    holds_words_lock = true;
}

void crash_unlock_last_words(void)
{
    holds_words_lock = false;
    pthread_mutex_unlock(&words_lock);
}

/* A signal that came before this point, even during the other hooks, is what the process dies of. */
static int yield_to_signal(int status)
{
    if (fatal_signal)
        wait_for_death();
    return status;
}

void crash_install_handlers(void)
{
    static EndingHook hook = {.run = yield_to_signal};
    ending_add_hook(&hook);
    standby_start(&flusher, flush_and_go_on);
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++)
        install(FAULTS[i], on_fault);
    for (size_t i = 0; i < sizeof REQUESTS_TO_END / sizeof *REQUESTS_TO_END; i++)
        install(REQUESTS_TO_END[i], on_request_to_end);
}
