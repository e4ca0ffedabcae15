// The names of functions in a linked file's DWARF. dwz moves what several files have in common into a shared
// one, and LLVM takes a reference into that for one into the file at hand.
#ifndef LAPSE_DEBUGINFO_FUNCTION_NAMES_H
#define LAPSE_DEBUGINFO_FUNCTION_NAMES_H

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include <map>
#include <memory>

class FunctionNames
{
  public:
    // Null if there is no shared file.
    explicit FunctionNames(std::unique_ptr<llvm::object::ObjectFile> sharedFile);

    // The name for the linker, or else the one in the source. Empty if there is none to be found.
    llvm::StringRef of(llvm::DWARFDie function);

  private:
    llvm::StringRef textOf(const llvm::DWARFDie &entry, llvm::ArrayRef<llvm::dwarf::Attribute> attributes);
    llvm::DWARFDie originOf(const llvm::DWARFDie &entry);

    std::unique_ptr<llvm::object::ObjectFile> file;
    std::unique_ptr<llvm::DWARFContext> shared;
    std::map<const llvm::DWARFUnit *, bool> soundUnits;
};

#endif
