/* Tells the system's profiler and debugger about compiled code. The build picks the file for the OS. */
#ifndef LAPSE_JIT_TOOLS_H
#define LAPSE_JIT_TOOLS_H

#include "runtime/api/lapse.h"

typedef enum { TOOL_PERF_MAP, TOOL_JITDUMP, TOOL_GDB, TOOL_COUNT } Tool;

/* Call before anything is compiled. False, with errno, if the tool's file cannot be made. */
bool tools_enable(Tool tool);

/* The caller of these holds the JIT's lock. Code must be registered with the sampler, which names it. */
typedef struct Announcement Announcement;
Announcement *tools_announce(const lapse_object *object, lapse_code code);
/* It may be null. */
void tools_withdraw(Announcement *announcement);

#endif
