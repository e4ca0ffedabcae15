/* What the readers of each format share. object_file.c has it. Nothing here reads outside the object. */
#ifndef LAPSE_OBJECTS_OBJECT_BYTES_H
#define LAPSE_OBJECTS_OBJECT_BYTES_H

#include "runtime/objects/object_file.h"

const char *object_bytes(const lapse_object *object, uint64_t offset, uint64_t size);
/* It copies, because the bytes of a generated object may not be aligned. */
bool object_read(const lapse_object *object, uint64_t offset, void *value, size_t size);
/* Null unless it ends inside the object. */
const char *object_string(const lapse_object *object, uint64_t offset);

/* Gives the address of a generated object's section, or false if that was not loaded. A linked image's
 * sections are where the file says, so for one of those it leaves the address as it is. */
bool object_place(const lapse_object *object, size_t section, uint64_t *address);

void object_sort_symbols(arena *memory, object_symbols *symbols);

#endif
