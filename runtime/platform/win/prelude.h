/* Comes before every file that is compiled for Windows. It adds the part of POSIX that Lapse uses and
 * mingw-w64 lacks, and only as much of each call as Lapse uses. It keeps <windows.h> and its names out. */
#if !defined(__ASSEMBLER__) && !defined(__cplusplus)

#include <direct.h>
#include <dirent.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The compiler must check formats against mingw-w64's printf, which is C99's, and not Microsoft's. */
#define format(kind, ...) format(gnu_##kind, __VA_ARGS__)

/* Without a frame, longjmp only loads registers, and does not unwind. */
#undef setjmp
#define setjmp(buffer) _setjmp(buffer)
#define _setjmp(buffer) _setjmp(buffer, NULL)
#define _longjmp longjmp

/* There is no fork. */
#undef pthread_atfork
#define pthread_atfork(prepare, parent, child) ((void)(prepare), (void)(parent), (void)(child))

/* ---- files-win.c ---- */

#define O_CLOEXEC (_O_NOINHERIT | _O_BINARY)
#define O_NONBLOCK 0
#define fsync _commit
#define mkdir(path, mode) _mkdir(path)
#define getcwd posix_getcwd
#define isatty posix_isatty
#define remove posix_remove
#define rename posix_rename

/* These two give paths with forward slashes. */
char *getcwd(char *path, size_t size);
char *realpath(const char *path, char *resolved);
/* Takes no path for a symbolic link. */
ssize_t readlink(const char *path, char *target, size_t size);
int isatty(int descriptor);
int remove(const char *path);
int rename(const char *from, const char *to);
int fchmod(int descriptor, unsigned mode);
int scandir(const char *path, struct dirent ***entries, void *no_filter,
            int (*compare)(const void *, const void *));
int alphasort(const void *left, const void *right);

/* ---- text-win.c ---- */

typedef void *locale_t;
#define LC_CTYPE_MASK 0
#define TIME_UTC 1

locale_t newlocale(int mask, const char *name, locale_t base);
locale_t uselocale(locale_t locale);
int wcwidth(int32_t point);
int dprintf(int descriptor, const char *text, ...) __attribute__((format(printf, 2, 3)));
void *memmem(const void *text, size_t size, const void *sought, size_t sought_size);
char *stpcpy(char *to, const char *from);
char *strndup(const char *text, size_t most);
char *strsep(char **rest, const char *separators);
int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
int timespec_get(struct timespec *now, int base);

/* ---- faults-win.c: exceptions and console events, as signals ---- */

#define SIGHUP 1
#define SIGQUIT 3
#define SIGTRAP 5
#define SIGBUS 7
#define SIGSYS 12
#define SIGPIPE 13
#define SIGALRM 14
#define SA_SIGINFO 1
#define SA_ONSTACK 0
#define SA_RESTART 0
#define SI_KERNEL 0x80
#define SS_DISABLE 1
#define signal posix_signal
#define raise(number) posix_raise(number)
#define alarm posix_alarm

typedef struct {
    int si_code;
    void *si_addr;
} siginfo_t;

struct sigaction {
    union {
        void (*sa_handler)(int);
        void (*sa_sigaction)(int, siginfo_t *, void *context); /* a CONTEXT, or null */
    };
    int sa_flags, sa_mask;
};

typedef struct {
    void *ss_sp;
    size_t ss_size;
    int ss_flags;
} stack_t;

int sigaction(int number, const struct sigaction *action, struct sigaction *previous);
void (*signal(int number, void (*handler)(int)))(int);
int raise(int number);
unsigned alarm(unsigned seconds);
int pause(void);
/* Keeps room on the thread's own stack for the handler of its overflow. */
int sigaltstack(const stack_t *stack, stack_t *previous);
const char *strsignal(int number);

/* A console event has a thread of its own and interrupts no other, so there is nothing to mask. */
typedef int sigset_t;
#undef pthread_sigmask
#define sigemptyset(set) ((void)(set))
#define sigfillset(set) ((void)(set))
#define sigaddset(set, number) ((void)(set))
#define sigdelset(set, number) ((void)(set))
#define pthread_sigmask(how, set, previous) ((void)(set), (void)(previous))

#endif
