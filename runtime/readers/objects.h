/* ELF objects that a JIT keeps in its memory for debuggers. Each section's header says where it was loaded.
 */
#ifndef LAPSE_READERS_OBJECTS_H
#define LAPSE_READERS_OBJECTS_H

#include "runtime/readers/target.h"

enum { LARGEST_JIT_OBJECT = 256 << 20 };

typedef struct {
    char *bytes;
    size_t size;
    table sections; /* of lapse_section, for those that were loaded */
} jit_object;

/* Copies an object out of a process. If `inflated_size` is not zero, the bytes there may be a zlib stream of
 * an object of that size. False if they are no object. Either way, follow it with jit_object_free. */
bool jit_object_read(jit_object *self, const other_process *process, uintptr_t address, size_t size,
                     size_t inflated_size);
/* The section of code that holds an address, or null. */
const lapse_section *jit_object_code_at(const jit_object *self, uintptr_t address);
/* Makes the object's code part of the process from now on. `language` may be null. */
bool jit_object_map(jit_object *self, other_process *process, uint64_t now_ns, const code_language *language);
void jit_object_free(jit_object *self);

#endif
