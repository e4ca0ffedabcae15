/* Mach's form of a thread's registers. One file for each CPU. */
#ifndef LAPSE_UNWIND_CONTEXT_DARWIN_H
#define LAPSE_UNWIND_CONTEXT_DARWIN_H

#include "runtime/unwind/cpu.h"

#include <mach/mach.h>

/* The thread is suspended. */
bool context_of_thread(thread_act_t thread, cpu_registers *registers);

#endif
