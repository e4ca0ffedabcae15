/* LLVM's C API, loaded on first use: mapping the library costs several times what the rest of start-up
 * does. `llvm.BuildRet` is LLVMBuildRet. */
#ifndef LAPSE_JIT_LLVM_H
#define LAPSE_JIT_LLVM_H

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Object.h>
#include <llvm-c/OrcEE.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

typedef struct {
#define LLVM_FUNCTION(name) __typeof__ (&LLVM##name)(name);
#include "jit/llvm.def"
#undef LLVM_FUNCTION
} LlvmFunctions;

extern LlvmFunctions llvm;

/* Does nothing the second time. Ends the process with a message if the library is not there. */
void llvm_load(void);
/* An error from LLVM is a fault of ours. */
void llvm_check(LLVMErrorRef error);

#endif
