/* From IR to an object file for this machine. The caller holds the JIT's lock. */
#ifndef LAPSE_JIT_BACKEND_H
#define LAPSE_JIT_BACKEND_H

#include "jit/llvm.h"

#include <stdbool.h>

LLVMModuleRef backend_new_module(LLVMContextRef context);
/* With LAPSE_JIT_DUMP set, this checks the IR and prints it to standard error. */
void backend_optimize(LLVMModuleRef module, bool has_loop);
LLVMMemoryBufferRef backend_compile(LLVMModuleRef module);

#endif
