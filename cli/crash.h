/* What the process does when a signal is about to end it. */
#ifndef LAPSE_CLI_CRASH_H
#define LAPSE_CLI_CRASH_H

/* At one address; far more than a compiler inlines. */
enum { MOST_INLINED_FRAMES = 256 };

/* From now on such a signal flushes the program's output, and a fault also prints the backtrace of its
 * thread. The process then dies of the same signal, so that its parent sees the true cause. */
void crash_install_handlers(void);

/* `hook` runs last, on a thread of its own, for a fault and for a request to end such as SIGTERM alike. The
 * program may still be running meanwhile. Call it once. */
void crash_set_last_words(void (*hook)(void));
/* A lock on whatever the hook uses, which the hook runs under. A signal waits for its holder to finish. If
 * the holder itself faults, the hook does not run. */
void crash_lock_last_words(void);
void crash_unlock_last_words(void);

#endif
