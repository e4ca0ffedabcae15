/* The second tier: type inference, and machine code from LLVM. */
#ifndef LAPSE_JIT_JIT_H
#define LAPSE_JIT_JIT_H

#include "runtime/vm/compiler.h"

/* A build without LLVM has only its inference. LLVM is loaded when the first function is compiled. */
extern const Compiler jit_compiler;

#endif
