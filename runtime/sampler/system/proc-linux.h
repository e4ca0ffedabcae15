/* What /proc says about another thread of this process. Only the sampler thread calls these. */
#ifndef LAPSE_SAMPLER_PROC_LINUX_H
#define LAPSE_SAMPLER_PROC_LINUX_H

#include "runtime/sampler/signals.h"
#include "runtime/unwind/blocked.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Gives the calling thread an empty table of descriptors of its own, so that the files that it opens
 * neither take a number from the program nor can be closed by it. Without one, nothing is read. */
void proc_prepare(void);

/* In the whole system, the caller included. Zero if /proc does not say. */
long proc_runnable_threads(void);

/* As target_observe and target_blocked_registers. `woke_ns` is when the caller last woke. */
target_status proc_observe(pid_t thread, uint64_t woke_ns);
bool proc_blocked_registers(pid_t thread, cpu_registers *registers);

/* ---- For any thread ---- */

extern const process_view proc_own_view;
/* Moves the calling thread to another CPU, if it may use one. The scheduler may later move it back. */
void proc_leave_cpu(int cpu);
/* From what a `syscall` file said. It changes the text. */
bool proc_parse_registers(char *text, cpu_registers *registers);

#endif
