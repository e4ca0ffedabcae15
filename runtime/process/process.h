/* A process whose stacks are walked: our own, or another. The walker reaches its memory and its code only
 * through this object. threads.h reads the state of its threads. */
#ifndef LAPSE_PROCESS_PROCESS_H
#define LAPSE_PROCESS_PROCESS_H

#include "runtime/process/code.h"

/* As a time: whatever is mapped now. */
#define PROCESS_NOW (UINT64_MAX - 1)

typedef struct {
    code_record *code; /* null if no code is known there */
    uintptr_t address; /* the code's own address for the same byte */
} code_place;

typedef struct profiled_process profiled_process;

struct profiled_process {
    bool is_own;
    int id; /* of another process; zero if it is in a PID namespace that we cannot see into */

    /* Reads its memory as it is now. */
    bool (*read_memory)(const profiled_process *self, uintptr_t address, void *into, size_t size);
    /* Reads the instructions that were at an address. It works even after another process has ended.
     * The caller does not hold LOCK_CODE. */
    bool (*read_code)(const profiled_process *self, uint64_t time_ns, uintptr_t address, void *into,
                      size_t size);
    /* The code that was at an address. The caller holds LOCK_CODE. */
    code_place (*find_code)(const profiled_process *self, uint64_t time_ns, uintptr_t address);
};

/* Its two reading functions may be called from a signal handler. It ignores times and answers for the
 * present, because the loader does not say when a library came or went. deferred-walk.h makes up for that. */
extern const profiled_process own_process;

#endif
