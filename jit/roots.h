/* Keeping buffers alive for the collector, which finds them only by pointers into them. */
#ifndef LAPSE_JIT_ROOTS_H
#define LAPSE_JIT_ROOTS_H

#include "jit/llvm.h"

/* In a loop LLVM may keep just `data - 8`, say, which points outside the buffer. So each pointer that is
 * indexed away from where it was made gets a copy on the stack. Call after optimising, which the copies
 * would hinder. */
void roots_pin_indexed_pointers(LLVMModuleRef module, LLVMBuilderRef builder);

#endif
