/* The side of a recording that is inside the recorded process. It starts no thread, keeps no descriptor and
 * walks no stack. Everything here may be called from a signal handler; errno may change. */
#ifndef LAPSE_RECORDER_RECORDED_H
#define LAPSE_RECORDER_RECORDED_H

#include "runtime/recorder/relay.h"

#include <signal.h>
#include <time.h>

typedef struct {
    relay_thread facts; /* `thread` is zero unless it is being recorded */
    void *perf_page;
    timer_t timer;
    bool has_timer;
    uint64_t stacks, kernel_ns, signal_cpu_ns;
    uint64_t uncopied_ns;    /* the time on large stacks since one was copied */
    uintptr_t readable_from; /* the stack is known to be, from here up */
} recorded_thread;

extern SYSTEM_THREAD_LOCAL recorded_thread recorded_self;
/* Null until the process has joined a recorder. Its address is the value that the timers' signals carry. */
extern relay *recorded_relay;
/* Zero in a namespace where it has no id. */
extern pid_t recorded_recorder;
/* Once this is set, any system call may be fatal, and none is made. */
extern atomic_bool recorded_is_confined;
/* The C library's handler for the signal, once it has set one. */
extern void (*_Atomic recorded_library_handler)(int, siginfo_t *, void *);

/* ---- recorded-send.c ---- */

typedef struct {
    relay_record *record;
    _Atomic uint64_t *lane;
    uint64_t claim;
} draft;

/* Takes a lane, and returns where up to `room` bytes may follow the record. Null if none has the room. */
void *draft_begin(draft *self, relay_kind kind, uint64_t cpu_ns, size_t room);
void draft_send(const draft *self, size_t used);

/* ---- recorded-handler.c ---- */

void recorded_on_signal(int number, siginfo_t *info, void *context);
void recorded_stop_perf(void);
void recorded_stop_clocks(void);
void recorded_read_name(void);
/* As process_vm_readv, which stops at the first page that cannot be read, whatever its manual says. */
long recorded_read(void *copy, uintptr_t address, size_t size);

/* ---- recorded-images.c ---- */

/* Tells the recorder of the images that it does not know. It gives up rather than wait for another thread. */
void recorded_list_images(bool holds_loader_lock);
/* Around a call that may unload one. The first waits for any thread that is listing them. */
void recorded_images_freeze(void);
void recorded_images_thaw(void);
void recorded_images_reset_in_child(void);

#endif
