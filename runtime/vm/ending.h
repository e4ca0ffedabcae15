/* Ending the process while other tasks run.
 *
 * C's `exit` destroys the static objects of every library, LLVM's among them, but does not stop the threads
 * that use them. So a thread marks each section of code that must not overlap the end. The thread that ends
 * the process closes each kind of section in turn, and waits for the threads inside to leave. A thread that
 * comes to a closed section sleeps until the process is gone. */
#ifndef LAPSE_VM_ENDING_H
#define LAPSE_VM_ENDING_H

#include <pthread.h>
#include <stdbool.h>

typedef enum {
    SECTION_OUTPUT,  /* writes to a stream or a file, or changes the terminal's mode */
    SECTION_LOADING, /* loads or unloads a library, or runs LLVM */
    SECTION_FOREIGN, /* a ccall, which may never return */
    SECTION_COUNT
} Section;

/* Sections may nest. Nothing may raise out of one, and the caller must not hold the runtime lock. */
void ending_enter(Section section);
void ending_leave(Section section);
bool ending_is_inside(Section section);

/* Work for the end of the process. It is given the exit status, and returns that or a new one. */
typedef struct EndingHook {
    int (*run)(int status);
    struct EndingHook *next;
} EndingHook;

/* Call it once, before any task starts. `write_out` writes what the program's streams still hold. */
void ending_start(void (*write_out)(void));
/* Hooks run in the reverse order of these calls, and not in the child of a fork. `hook` must be static. */
void ending_add_hook(EndingHook *hook);

/* Makes the calling thread the one that ends the process, and the only one that writes to streams. It does
 * not return if another thread, or a fatal signal, came first. It may be called again. */
void ending_begin(void);
bool ending_is_mine(void);
/* As ending_begin, for a fatal signal: it overrules a thread that has begun, and waits for a second at most.
 * A signal handler may call it. */
void ending_take_over(void);

/* Begins the end, writes out the streams, runs the hooks, and makes it safe for the caller to run C's exit
 * handlers. Gives the status to exit with. If the handlers cannot be made safe, it exits without them. */
int ending_prepare(int status);

/* For a signal handler: if its thread is in a ccall, the thread sleeps from now on. */
void ending_stop_if_foreign(void);

/* ---- What ending.c needs from ending-unix.c or ending-win.c ---- */

/* Whether C's `exit` stops the other threads before it runs the exit handlers of libraries. If so, the
 * functions below do nothing. */
extern const bool os_exit_stops_threads;
/* Flushes C's stdout and stderr, and keeps other threads from using them again. */
void os_hold_standard_streams(void);
/* Has the thread call ending_stop_if_foreign soon. */
void os_stop_foreign_call(pthread_t thread);
/* From now on a fault, or a few seconds' delay, ends the process with this status. A ccall that was stopped
 * may have left its library locked, or its data half changed, for an exit handler to find. */
void os_limit_exit(int status);

#endif
