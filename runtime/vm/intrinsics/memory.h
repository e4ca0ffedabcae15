/* The parts of the memory intrinsics that compiled code calls with unboxed arguments. */
#ifndef LAPSE_VM_INTRINSICS_MEMORY_H
#define LAPSE_VM_INTRINSICS_MEMORY_H

#include "runtime/vm/value.h"

void *memory_allocate_cells(Type *element, int64_t count, Type *owner);

#endif
