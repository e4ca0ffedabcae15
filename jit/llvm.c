#include "jit/llvm.h"

#include "runtime/vm/error.h"

#include <dlfcn.h>

#define TEXT_OF(name) #name
#define EXPANDED_TEXT_OF(name) TEXT_OF(name)

LlvmFunctions llvm;

static void *library;

static void *find(const char *name)
{
    void *function = dlsym(library, name);
    if (!function)
        error_fatal("%s", dlerror());
    return function;
}

void llvm_load(void)
{
    static const char *const initializers[] = {
        EXPANDED_TEXT_OF(LLVM_NATIVE_TARGETINFO), EXPANDED_TEXT_OF(LLVM_NATIVE_TARGET),
        EXPANDED_TEXT_OF(LLVM_NATIVE_TARGETMC), EXPANDED_TEXT_OF(LLVM_NATIVE_ASMPRINTER)};
    if (library)
        return;
    library = dlopen(LAPSE_LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        error_fatal("cannot load LLVM (--compile=no does without it): %s", dlerror());
#define LLVM_FUNCTION(name) llvm.name = find("LLVM" #name);
#include "jit/llvm.def"
#undef LLVM_FUNCTION
    for (size_t i = 0; i < sizeof initializers / sizeof *initializers; i++)
        ((void (*)(void))find(initializers[i]))();
}

void llvm_check(LLVMErrorRef error)
{
    if (error)
        error_fatal("LLVM: %s", llvm.GetErrorMessage(error));
}
