#include "runtime/debuginfo/function_names.h"

#include "runtime/debuginfo/soundness.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>

using namespace llvm::dwarf;

// An inlined call refers to a definition, and that to a declaration. A corrupt file may go round in a circle.
constexpr int MOST_REFERENCES = 8;

FunctionNames::FunctionNames(std::unique_ptr<llvm::object::ObjectFile> sharedFile)
    : file(std::move(sharedFile))
{
    if (file)
        shared = llvm::DWARFContext::create(*file, llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                            nullptr, "", llvm::consumeError, llvm::consumeError);
}

llvm::StringRef FunctionNames::of(llvm::DWARFDie function)
{
    llvm::StringRef inSource;
    for (int i = 0; function && i < MOST_REFERENCES; i++, function = originOf(function)) {
        const llvm::StringRef forLinker = textOf(function, {DW_AT_linkage_name, DW_AT_MIPS_linkage_name});
        if (!forLinker.empty())
            return forLinker;
        if (inSource.empty())
            inSource = textOf(function, DW_AT_name);
    }
    return inSource;
}

llvm::StringRef FunctionNames::textOf(const llvm::DWARFDie &entry, llvm::ArrayRef<Attribute> attributes)
{
    const auto value = entry.find(attributes);
    if (!value || value->getForm() != DW_FORM_GNU_strp_alt)
        return toStringRef(value);
    return shared ? shared->getDWARFObj().getStrSection().substr(value->getRawUValue()).split('\0').first
                  : "";
}

llvm::DWARFDie FunctionNames::originOf(const llvm::DWARFDie &entry)
{
    const auto value = entry.find({DW_AT_abstract_origin, DW_AT_specification});
    if (!value)
        return {};
    if (value->getForm() != DW_FORM_GNU_ref_alt)
        return entry.getAttributeValueAsReferencedDie(*value);
    llvm::DWARFUnit *unit = shared ? shared->getCompileUnitForOffset(value->getRawUValue()) : nullptr;
    if (!unit)
        return {};
    const auto [verdict, isNew] = soundUnits.try_emplace(unit, false);
    if (isNew)
        verdict->second = isSound(*unit);
    return verdict->second ? unit->getDIEForOffset(value->getRawUValue()) : llvm::DWARFDie();
}
