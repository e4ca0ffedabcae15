/* Expands compressed data. Only ELF files have any. */
#ifndef LAPSE_DEBUGINFO_SHIM_EXPANSION_H
#define LAPSE_DEBUGINFO_SHIM_EXPANSION_H

#include "runtime/objects/object_file.h"

typedef struct expansion expansion;

/* Gives the place where the section's bytes will be. Null if memory ran out. */
expansion *expansion_begin(const object_section *section, const uint8_t **bytes);
/* Returns how many bytes are there now. That is fewer than `size` if the stream is corrupt. */
uint64_t expansion_reach(expansion *self, uint64_t size);
void expansion_end(expansion *self);

/* As the shim's `expand_xz`. */
lapse_object expansion_of_xz(const lapse_object *stream);

#endif
