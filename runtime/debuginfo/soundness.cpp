#include "runtime/debuginfo/soundness.h"

#include "runtime/debuginfo/range_sets.h"

#include <llvm/DebugInfo/DWARF/DWARFDebugAbbrev.h>
#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>
#include <llvm/Object/Decompressor.h>

#include <algorithm>
#include <set>
#include <vector>

namespace
{

using namespace llvm::dwarf;

// The most that deflate can reach, and far above what any debug data does.
constexpr uint64_t MOST_EXPANSION = 1032;
// LLVM recurses once for each level, on the stack of whichever thread asks.
constexpr size_t DEEPEST_NESTING = 1000;

// LLVM allocates the size that a compressed section claims.
bool hasSoundSize(const llvm::object::ObjectFile &file, const llvm::object::SectionRef &section)
{
    if (!section.isCompressed())
        return true;
    const llvm::StringRef stored = llvm::expectedToOptional(section.getContents()).value_or("");
    auto header = llvm::expectedToOptional(
        llvm::object::Decompressor::create("", stored, file.isLittleEndian(), file.getBytesInAddress() == 8));
    return !header || header->getDecompressedSize() / MOST_EXPANSION <= stored.size();
}

// LLVM goes on reading after an attribute whose length leads out of the unit.
bool skipSoundEntry(const llvm::DWARFUnit &unit, const llvm::DWARFDataExtractor &data, uint64_t &offset,
                    size_t &depth)
{
    const uint64_t first = offset, code = data.getULEB128(&offset);
    if (code == 0) {
        depth -= depth > 0;
        return offset > first;
    }
    const llvm::DWARFAbbreviationDeclarationSet *all = unit.getAbbreviations();
    const auto *declaration = all ? all->getAbbreviationDeclaration(static_cast<uint32_t>(code)) : nullptr;
    if (!declaration)
        return false;
    const uint64_t end = unit.getNextUnitOffset();
    for (const auto &attribute : declaration->attributes()) {
        const uint64_t start = offset;
        if (!llvm::DWARFFormValue::skipValue(attribute.Form, data, &offset, unit.getFormParams()) ||
            offset < start || offset > end)
            return false;
    }
    depth += declaration->hasChildren();
    return depth <= DEEPEST_NESTING;
}

bool hasSoundEntries(const llvm::DWARFUnit &unit, uint64_t most)
{
    const llvm::DWARFDataExtractor data = unit.getDebugInfoExtractor();
    uint64_t offset = unit.getOffset() + unit.getHeaderSize();
    size_t depth = 0;
    do {
        if (!data.isValidOffset(offset) || !skipSoundEntry(unit, data, offset, depth))
            return false;
    } while (--most > 0 && depth > 0 && offset < unit.getNextUnitOffset());
    return true;
}

bool isString(uint64_t form)
{
    return llvm::is_contained({DW_FORM_string, DW_FORM_line_strp, DW_FORM_strp, DW_FORM_strx, DW_FORM_strx1,
                               DW_FORM_strx2, DW_FORM_strx3, DW_FORM_strx4},
                              form);
}

bool isNumber(uint64_t form)
{
    return llvm::is_contained({DW_FORM_udata, DW_FORM_data1, DW_FORM_data2, DW_FORM_data4, DW_FORM_data8},
                              form);
}

// As in section 6.2.4.1 of DWARF 5, less the time stamp as a block, which LLVM cannot read.
bool suits(uint64_t content, uint64_t form)
{
    switch (content) {
    case DW_LNCT_path:
    case DW_LNCT_LLVM_source:
        return isString(form);
    case DW_LNCT_directory_index:
    case DW_LNCT_timestamp:
    case DW_LNCT_size:
        return isNumber(form);
    case DW_LNCT_MD5:
        return form == DW_FORM_data16;
    default:
        return isString(form) || isNumber(form) || form == DW_FORM_data16;
    }
}

// Checks the table of directories or of files, and moves past it.
bool skipSoundTable(const llvm::DWARFDataExtractor &data, uint64_t &offset, FormParams sizes)
{
    if (!data.isValidOffset(offset))
        return false;
    std::vector<Form> forms(data.getU8(&offset));
    for (Form &form : forms) {
        const uint64_t content = data.getULEB128(&offset), code = data.getULEB128(&offset);
        if (!suits(content, code))
            return false;
        form = static_cast<Form>(code);
    }
    for (uint64_t left = data.getULEB128(&offset); left > 0; left--) {
        const uint64_t start = offset;
        for (const Form form : forms)
            if (!llvm::DWARFFormValue::skipValue(form, data, &offset, sizes) || offset > data.size())
                return false;
        if (offset == start)
            return false;
    }
    return true;
}

// From version 5 on, a line program's header says in which forms it lists files.
bool hasSoundLineHeader(llvm::DWARFUnit &unit)
{
    constexpr uint64_t SIZE_FIELDS = 2, MACHINE_FIELDS = 5;
    const auto start = toSectionOffset(unit.getUnitDIE().find(DW_AT_stmt_list));
    if (!start)
        return true;
    const llvm::DWARFDataExtractor data(unit.getContext().getDWARFObj(), unit.getLineSection(),
                                        unit.isLittleEndian(), unit.getAddressByteSize());
    uint64_t offset = *start + unit.getLineTableOffset();
    const DwarfFormat format = data.getInitialLength(&offset).second;
    const FormParams sizes = {data.getU16(&offset), unit.getAddressByteSize(), format};
    if (sizes.Version < 5)
        return true;
    offset += SIZE_FIELDS + sizes.getDwarfOffsetByteSize() + MACHINE_FIELDS;
    const uint8_t opcodes = data.getU8(&offset);
    offset += std::max(opcodes, uint8_t{1}) - 1;
    const bool hasDirectories = skipSoundTable(data, offset, sizes);
    return hasDirectories && skipSoundTable(data, offset, sizes);
}

} // namespace

bool isSound(const llvm::object::ObjectFile &file)
{
    return llvm::all_of(file.sections(), [&](const auto &section) { return hasSoundSize(file, section); });
}

// To find an address, LLVM reads the first entry of each unit that .debug_aranges leaves out.
bool isSound(llvm::DWARFContext &context)
{
    std::set<uint64_t> listed;
    forEachRangeSet(context.getDWARFObj().getArangesSection(), [&](const llvm::DWARFDebugArangeSet &set) {
        listed.insert(set.getCompileUnitDIEOffset());
    });
    return llvm::all_of(context.compile_units(), [&](const auto &unit) {
        return listed.count(unit->getOffset()) || hasSoundEntries(*unit, 1);
    });
}

bool isSound(llvm::DWARFUnit &unit)
{
    return hasSoundEntries(unit, UINT64_MAX) && unit.getUnitDIE(false).isValid() && hasSoundLineHeader(unit);
}
