/* What is left of the JIT in a build without LLVM. */
#include "jit/infer.h"
#include "jit/jit.h"

const Compiler jit_compiler = {.return_type = infer_return_type};
