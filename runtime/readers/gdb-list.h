/* The list of objects that a JIT keeps for gdb, as gdb's manual describes under "JIT Compilation Interface".
 * gdb learns of each change from a breakpoint. This looks at the list instead, before each sample is walked.
 */
#ifndef LAPSE_READERS_GDB_LIST_H
#define LAPSE_READERS_GDB_LIST_H

#include "runtime/readers/target.h"

#define GDB_LIST_SYMBOL "__jit_debug_descriptor"

typedef struct {
    uintptr_t descriptor;
    table seen;  /* a fingerprint of each entry that has been listed */
    void *spans; /* a tree of the code that they announced */
} gdb_list;

gdb_list gdb_list_new(uintptr_t descriptor);
/* Lists the new objects, and unmaps the code that they have replaced. JITs add at the front, so this stops at
 * the first entry that it knows, unless `is_thorough`. */
void gdb_list_update(gdb_list *self, other_process *process, uint64_t now_ns, bool is_thorough);
/* Maps the object that has code at an address. False if there is none. */
bool gdb_list_load(gdb_list *self, other_process *process, uint64_t now_ns, uintptr_t address,
                   const code_language *language);
void gdb_list_free(gdb_list *self);

#endif
