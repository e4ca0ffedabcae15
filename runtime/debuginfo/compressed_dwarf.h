// DWARF that zlib compressed, as distributions ship it. LLVM would inflate every section in full before the
// first lookup. This inflates only the sections that lines need, and only as far as the units that are asked
// about, and gives LLVM one unit at a time. ISA-L inflates in half of zlib's time, and can also stop midway.
#ifndef LAPSE_DEBUGINFO_COMPRESSED_DWARF_H
#define LAPSE_DEBUGINFO_COMPRESSED_DWARF_H

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include <memory>

class CompressedDwarf
{
  public:
    // Null unless the file is a linked image with such DWARF. The file must outlive the result.
    static std::unique_ptr<CompressedDwarf> open(const llvm::object::ObjectFile &file);

    virtual ~CompressedDwarf() = default;

    // A context that knows all that the file says of an address. It lasts as long as this object.
    virtual llvm::DWARFContext &contextAt(uint64_t address) = 0;
};

#endif
