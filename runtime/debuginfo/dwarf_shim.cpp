#include "runtime/debuginfo/dwarf_shim.h"

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR < 16 || LLVM_VERSION_MAJOR > 22
#error "Lapse needs LLVM 16 to 22: set LLVM_CONFIG in Make.user, or build with USE_LLVM=0"
#endif

#include "runtime/debuginfo/compressed_dwarf.h"
#include "runtime/debuginfo/demangle.h"
#include "runtime/debuginfo/function_names.h"
#include "runtime/debuginfo/soundness.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugAranges.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <vector>

namespace
{

// How far before an instruction without a line to look for one that has a line.
constexpr uint64_t LINE_SEARCH_BYTES = 256;

// Addresses are counted from the lowest section of code, since LLVM reads .debug_aranges without relocating
// it.
class LoadedSections final : public llvm::LoadedObjectInfo
{
  public:
    explicit LoadedSections(const lapse_object &object)
    {
        std::copy_if(object.sections, object.sections + object.section_count, std::back_inserter(code),
                     [](const lapse_section &section) { return section.executable && section.size > 0; });
        std::sort(code.begin(), code.end(),
                  [](const lapse_section &a, const lapse_section &b) { return a.address < b.address; });
    }

    uint64_t getSectionLoadAddress(const llvm::object::SectionRef &wanted) const override
    {
        for (const lapse_section &section : code)
            if (section.index == wanted.getIndex())
                return section.address - code.front().address;
        return 0;
    }

    std::unique_ptr<llvm::LoadedObjectInfo> clone() const override
    {
        return std::make_unique<LoadedSections>(*this);
    }

    llvm::object::SectionedAddress locate(uint64_t address) const
    {
        for (const lapse_section &section : code)
            if (address - section.address < section.size)
                return {address - code.front().address, section.index};
        return {address, llvm::object::SectionedAddress::UndefSection};
    }

  private:
    std::vector<lapse_section> code;
};

const char *known(const std::string &text)
{
    return text == llvm::DILineInfo::BadString ? "" : text.c_str();
}

// Null if the object cannot be read.
std::unique_ptr<llvm::object::ObjectFile> parse(const lapse_object &object)
{
    const llvm::StringRef bytes(static_cast<const char *>(object.bytes), object.size);
    auto file = llvm::object::ObjectFile::createObjectFile(llvm::MemoryBufferRef(bytes, ""));
    if (!file) {
        llvm::consumeError(file.takeError());
        return nullptr;
    }
    return isSound(**file) ? std::move(*file) : nullptr;
}

} // namespace

struct dwarf_reader {
  public:
    dwarf_reader(const lapse_object &object, std::unique_ptr<llvm::object::ObjectFile> parsed,
                 const lapse_object &shared)
        : sections(object), file(std::move(parsed)), compressed(CompressedDwarf::open(*file)),
          names(parse(shared))
    {
        if (!compressed)
            plain = llvm::DWARFContext::create(*file, llvm::DWARFContext::ProcessDebugRelocations::Process,
                                               &sections, "", llvm::consumeError, llvm::consumeError);
    }

    const std::vector<dwarf_frame> &framesAt(uint64_t address)
    {
        chain = chainAt(address);
        frames.clear();
        for (uint32_t i = 0; i < chain.getNumberOfFrames(); i++) {
            llvm::DILineInfo &frame = *chain.getMutableFrame(i);
            if (frame.Line == 0 && i == 0)
                borrowEarlierLine(address, frame);
            if (frame.Line == 0) {
                frame.Line = frame.StartLine;
                frame.FileName = frame.StartFileName;
            }
            llvm::SmallString<256> path(frame.FileName);
            llvm::sys::path::remove_dots(path, !file->isRelocatableObject());
            frame.FileName = path.str();
            frames.push_back({known(frame.FunctionName), known(frame.FileName), frame.Line});
        }
        return frames;
    }

  private:
    template <typename Part> bool isKnownSound(Part *part)
    {
        const auto [verdict, isNew] = verdicts.try_emplace(part, false);
        if (part && isNew)
            verdict->second = isSound(*part);
        return verdict->second;
    }

    llvm::DWARFUnit *soundUnitAt(llvm::DWARFContext &context, uint64_t address)
    {
        if (!isKnownSound(&context))
            return nullptr;
        llvm::DWARFUnit *unit =
            context.getCompileUnitForOffset(context.getDebugAranges()->findAddress(address));
        return isKnownSound(unit) ? unit : nullptr;
    }

    void addNames(llvm::DIInliningInfo &found, llvm::DWARFUnit &unit, uint64_t address)
    {
        llvm::SmallVector<llvm::DWARFDie> functions;
        unit.getInlinedChainForAddress(address, functions);
        for (uint32_t i = 0; i < functions.size() && i < found.getNumberOfFrames(); i++)
            found.getMutableFrame(i)->FunctionName = names.of(functions[i]).str();
    }

    llvm::DIInliningInfo chainAt(uint64_t address)
    {
        using Specifier = llvm::DILineInfoSpecifier;
        const bool linked = !file->isRelocatableObject();
        const llvm::object::SectionedAddress located = sections.locate(address);
        llvm::DWARFContext &context = compressed ? compressed->contextAt(address) : *plain;
        llvm::DWARFUnit *unit = soundUnitAt(context, located.Address);
        if (!unit)
            return {};
        llvm::DIInliningInfo found = context.getInliningInfoForAddress(
            located, Specifier(Specifier::FileLineInfoKind::AbsoluteFilePath,
                               linked ? llvm::DINameKind::None : llvm::DINameKind::ShortName));
        if (linked)
            addNames(found, *unit, located.Address);
        return found;
    }

    // An instruction that was merged from several lines has none. It takes the line that the same
    // activation had last, which is a call's line if the earlier instruction was inlined further.
    void borrowEarlierLine(uint64_t address, llvm::DILineInfo &frame)
    {
        const uint32_t depth = chain.getNumberOfFrames();
        const uint64_t located = sections.locate(address).Address;
        const uint64_t offset = located - chain.getFrame(depth - 1).StartAddress.value_or(located);
        for (uint64_t back = 1; back <= std::min(LINE_SEARCH_BYTES, offset); back++) {
            const llvm::DIInliningInfo earlier = chainAt(address - back);
            if (earlier.getNumberOfFrames() < depth)
                continue;
            const llvm::DILineInfo &peer = earlier.getFrame(earlier.getNumberOfFrames() - depth);
            if (peer.Line != 0 && peer.FunctionName == frame.FunctionName) {
                frame.Line = peer.Line;
                frame.FileName = peer.FileName;
                return;
            }
        }
    }

    LoadedSections sections;
    std::unique_ptr<llvm::object::ObjectFile> file;
    std::unique_ptr<CompressedDwarf> compressed;
    FunctionNames names;
    std::unique_ptr<llvm::DWARFContext> plain; // if there is no `compressed`
    std::map<const void *, bool> verdicts;     // on contexts and on units
    llvm::DIInliningInfo chain;
    std::vector<dwarf_frame> frames;
};

namespace
{

dwarf_reader *openReader(const lapse_object *object, const lapse_object *shared)
{
    std::unique_ptr<llvm::object::ObjectFile> file = parse(*object);
    return file ? new dwarf_reader(*object, std::move(file), *shared) : nullptr;
}

void closeReader(dwarf_reader *reader)
{
    delete reader;
}

size_t readFrames(dwarf_reader *reader, uint64_t address, const dwarf_frame **frames)
{
    const std::vector<dwarf_frame> &found = reader->framesAt(address);
    *frames = found.data();
    return found.size();
}

} // namespace

const dwarf_shim lapse_dwarf_shim_2 = {openReader, closeReader, readFrames, demangle};
