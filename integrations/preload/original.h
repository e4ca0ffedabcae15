/* The C library's own versions of the functions that are replaced here. */
#ifndef LAPSE_PRELOAD_ORIGINAL_H
#define LAPSE_PRELOAD_ORIGINAL_H

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <threads.h>
#include <unistd.h>

/* What longjmp becomes in a fortified program. */
_Noreturn void __longjmp_chk(struct __jmp_buf_tag place[1], int value);

#define ORIGINAL_FUNCTIONS(X)                                                                                \
    X(pthread_create);                                                                                       \
    X(thrd_create);                                                                                          \
    X(pthread_cancel);                                                                                       \
    X(_exit);                                                                                                \
    X(execve);                                                                                               \
    X(execvpe);                                                                                              \
    X(fexecve);                                                                                              \
    X(execveat);                                                                                             \
    X(dlclose);                                                                                              \
    X(sigaltstack);                                                                                          \
    X(sigaction);                                                                                            \
    X(signal);                                                                                               \
    X(__sysv_signal);                                                                                        \
    X(__longjmp_chk);                                                                                        \
    X(siglongjmp);                                                                                           \
    X(prctl);                                                                                                \
    X(syscall)

typedef struct {
#define DECLARE(name) __typeof__ (&(name))(name)
    ORIGINAL_FUNCTIONS(DECLARE);
#undef DECLARE
} original_functions;

/* Safe in a signal handler once it has been called outside one. */
const original_functions *original(void);

#define EXPORT __attribute__((visibility("default")))

/* A function under a name of its own, and the C library's name for it. */
#define REPLACE(name) EXPORT extern __typeof__(name)(name) __attribute__((alias("replace_" #name)))

/* The other models may allocate at a thread's first use, which may be in a signal handler. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#endif
