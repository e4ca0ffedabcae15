#ifndef LAPSE_DEBUGINFO_RANGE_SETS_H
#define LAPSE_DEBUGINFO_RANGE_SETS_H

#include <llvm/DebugInfo/DWARF/DWARFDataExtractor.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugArangeSet.h>

// Visits each unit's addresses in a .debug_aranges section, up to the first fault.
inline void forEachRangeSet(llvm::StringRef section,
                            llvm::function_ref<void(const llvm::DWARFDebugArangeSet &)> visit)
{
    const llvm::DWARFDataExtractor data(section, llvm::sys::IsLittleEndianHost, 0);
    llvm::DWARFDebugArangeSet set;
    for (uint64_t offset = 0; data.isValidOffset(offset);) {
        if (llvm::errorToBool(set.extract(data, &offset, llvm::consumeError)))
            return;
        visit(set);
    }
}

#endif
