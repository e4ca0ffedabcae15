// Stands for another version of LLVM that a host has linked statically: the same symbols, with other
// meanings.
#include <cstdlib>

namespace llvm
{

int DisableABIBreakingChecks;

struct ItaniumPartialDemangler {
    ItaniumPartialDemangler();
};

ItaniumPartialDemangler::ItaniumPartialDemangler()
{
    std::abort();
}

} // namespace llvm
