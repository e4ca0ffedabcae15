// LLVM reports most faults in debug data, but trusts it in these ways, and then crashes or aborts.
#ifndef LAPSE_DEBUGINFO_SOUNDNESS_H
#define LAPSE_DEBUGINFO_SOUNDNESS_H

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

// Whether a DWARFContext may be made for the file.
bool isSound(const llvm::object::ObjectFile &file);

// Whether the context may be asked which unit has an address.
bool isSound(llvm::DWARFContext &context);

// Whether addresses may be looked up in the unit. It reads all of the unit's entries.
bool isSound(llvm::DWARFUnit &unit);

#endif
