/* What the recorder can learn from the language runtime in a process: the names of its generated code, its
 * interpreter's frames and its tasks. This is the recorder's only way to the readers of this folder. One
 * thread at a time may call these. */
#ifndef LAPSE_READERS_READERS_H
#define LAPSE_READERS_READERS_H

#include "runtime/readers/perf-map.h"
#include "runtime/readers/target.h"
#include "runtime/unwind/copied-stack.h"

typedef struct process_readers process_readers;

/* Ids in the samples, or zero. */
typedef struct {
    uint64_t id;
    uint64_t holder; /* of the lock that it waits for */
} runtime_task;

/* A task that has no thread at the moment. */
typedef struct {
    runtime_task task;
    cpu_registers registers; /* as they will be when a call returns */

} parked_task;

typedef void parked_visitor(const parked_task *parked, void *data);

/* Null if memory ran out. The process must outlast the readers. */
process_readers *readers_open(other_process *process);
/* These two call readers_flush first. The first is for a process that has begun another program. */
void readers_restart(process_readers *self, uint64_t now_ns);
void readers_close(process_readers *self);

/* Call when the process has mapped new files. */
void readers_note_files(process_readers *self);
/* Call for each file that the process maps as code but that is no ELF file. `source` is where it can be
 * opened.
 */
void readers_note_other_file(process_readers *self, const char *path, const char *source);
/* Says where to look for a perf map. Call it before the first readers_name. */
void readers_set_perf_map(process_readers *self, perf_map map);
bool readers_has_perf_map(const process_readers *self);

/* Call before each walk. It unmaps generated code that has been replaced. */
void readers_refresh(process_readers *self, uint64_t now_ns);
/* Maps the object that a JIT has for an address, so that a walk finds its code. False if there is none. */
bool readers_load(process_readers *self, uint64_t now_ns, uintptr_t address);
/* The frame for an address in generated code that has no object. */
lapse_entry readers_name(process_readers *self, uint64_t now_ns, uintptr_t address, bool is_innermost);
/* Puts the interpreter's frames into a stack that has just been walked whole, from a copy that has
 * `frame_starts`. */
void readers_add_frames(process_readers *self, const copied_stack *copy, kept_stack *stack);

/* Replaces a thread's name, if its runtime knows it by another. */
void readers_name_thread(const process_readers *self, pid_t thread, char *name, size_t size);

bool readers_has_tasks(const process_readers *self);
/* The task on whose stack an address lies. Only a blocked thread's gets a holder. */
runtime_task readers_task_at(process_readers *self, uint64_t now_ns, uintptr_t sp, bool is_blocked);
void readers_visit_parked(process_readers *self, parked_visitor *visit, void *data);

/* Reads the JIT's files once more, for samples that have had no name so far. Call it before a report. */
void readers_flush(process_readers *self);
/* A sentence on what could not be read of any process and on how to mend that, or null. */
const char *readers_advice(void);

#endif
