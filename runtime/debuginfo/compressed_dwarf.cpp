#include "runtime/debuginfo/compressed_dwarf.h"

#include "runtime/debuginfo/range_sets.h"
#include "runtime/debuginfo/soundness.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugAbbrev.h>

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <map>

namespace
{

constexpr uint8_t ADDRESS_SIZE = 8;
constexpr size_t ZLIB_HEADER_SIZE = 2;
constexpr uint64_t EVERYTHING = UINT64_MAX;

// Bytes that were not asked for yet, or that a corrupt stream did not give, read as zeros.
class Section
{
  public:
    Section() = default;
    Section(const Section &) = delete;
    Section &operator=(const Section &) = delete;

    ~Section()
    {
        std::free(room);
    }

    bool open(llvm::StringRef stored, bool compressed)
    {
        bytes = stored;
        if (!compressed)
            return true;
        llvm::ELF::Elf64_Chdr header;
        if (room || stored.size() < sizeof header + ZLIB_HEADER_SIZE || stored.size() > UINT_MAX)
            return false;
        std::memcpy(&header, stored.data(), sizeof header);
        if (header.ch_type != llvm::ELF::ELFCOMPRESS_ZLIB || header.ch_size > UINT_MAX)
            return false;
        room = static_cast<uint8_t *>(std::calloc(header.ch_size + 1, 1));
        bytes = {reinterpret_cast<const char *>(room), header.ch_size};
        // It is read as a bare stream, since the checksum is at the end, which is seldom reached.
        stored = stored.drop_front(sizeof header + ZLIB_HEADER_SIZE);
        stream = std::make_unique<inflate_state>();
        isal_inflate_init(stream.get());
        stream->next_in = const_cast<uint8_t *>(stored.bytes_begin());
        stream->avail_in = static_cast<uint32_t>(stored.size());
        stream->next_out = room;
        return room != nullptr;
    }

    // The whole section, of which the part before `end` is ready.
    llvm::StringRef until(uint64_t end)
    {
        end = std::min<uint64_t>(end, bytes.size());
        if (stream && room + end > stream->next_out) {
            stream->avail_out = static_cast<uint32_t>(room + end - stream->next_out);
            if (isal_inflate(stream.get()) != ISAL_DECOMP_OK || stream->avail_out > 0)
                stream.reset();
        }
        return bytes;
    }

    // A unit or a line program, each of which begins with its length. Empty if there is none.
    llvm::StringRef recordAt(uint64_t offset)
    {
        constexpr uint64_t LONGEST_LENGTH_FIELD = 12;
        uint64_t body = offset;
        const llvm::DWARFDataExtractor data(until(offset + LONGEST_LENGTH_FIELD),
                                            llvm::sys::IsLittleEndianHost, ADDRESS_SIZE);
        const uint64_t length = data.getInitialLength(&body).first;
        return until(body + length).slice(offset, body + length);
    }

  private:
    llvm::StringRef bytes;
    uint8_t *room = nullptr;
    std::unique_ptr<inflate_state> stream; // null once there is no more to inflate
};

// As after link-time optimisation.
bool refersToOtherUnits(const llvm::DWARFUnit &unit)
{
    const llvm::DWARFAbbreviationDeclarationSet *declarations = unit.getAbbreviations();
    if (!declarations)
        return true;
    for (const llvm::DWARFAbbreviationDeclaration &declaration : *declarations)
        for (const auto &attribute : declaration.attributes())
            if (attribute.Form == llvm::dwarf::DW_FORM_ref_addr)
                return true;
    return false;
}

class UnitByUnit final : public CompressedDwarf
{
  public:
    bool openSections(const llvm::object::ObjectFile &file)
    {
        bool anyCompressed = false;
        for (const llvm::object::SectionRef &stored : file.sections()) {
            const auto found = sections.find(llvm::expectedToOptional(stored.getName()).value_or(""));
            if (found == sections.end())
                continue;
            const auto contents = llvm::expectedToOptional(stored.getContents());
            if (!contents || !found->second.open(*contents, stored.isCompressed()))
                return false;
            anyCompressed |= stored.isCompressed();
        }
        return anyCompressed;
    }

    void readRanges()
    {
        forEachRangeSet(sections[RANGES].until(EVERYTHING), [&](const llvm::DWARFDebugArangeSet &set) {
            // The linker leaves the ranges of code that it dropped at zero.
            for (const auto &range : set.descriptors())
                if (range.Address && range.Length)
                    rangesByEnd[range.getEndAddress()] = {range.Address, set.getCompileUnitDIEOffset()};
        });
    }

    llvm::DWARFContext &contextAt(uint64_t address) override
    {
        const auto range = rangesByEnd.upper_bound(address);
        if (range != rangesByEnd.end() && range->second.start <= address) {
            const auto [unit, isNew] = units.try_emplace(range->second.unit);
            if (isNew)
                unit->second = openUnit(unit->first);
            if (unit->second)
                return *unit->second;
        }
        if (!whole) {
            sections[LINES].until(EVERYTHING);
            whole = contextFor(sections[INFO].until(EVERYTHING), sections[RANGES].until(EVERYTHING));
        }
        return *whole;
    }

  private:
    static constexpr const char *INFO = ".debug_info", *LINES = ".debug_line", *RANGES = ".debug_aranges";

    struct Range {
        uint64_t start, unit;
    };

    static std::map<llvm::StringRef, Section> neededSections()
    {
        std::map<llvm::StringRef, Section> needed;
        for (const char *name : {INFO, LINES, RANGES, ".debug_abbrev", ".debug_addr", ".debug_line_str",
                                 ".debug_ranges", ".debug_rnglists", ".debug_str", ".debug_str_offsets"})
            needed.try_emplace(name);
        return needed;
    }

    std::unique_ptr<llvm::DWARFContext> contextFor(llvm::StringRef info, llvm::StringRef ranges)
    {
        llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> buffers;
        for (auto &[name, section] : sections) {
            const llvm::StringRef bytes = name == INFO     ? info
                                          : name == RANGES ? ranges
                                                           : section.until(name == LINES ? 0 : EVERYTHING);
            buffers[name.drop_front()] = llvm::MemoryBuffer::getMemBuffer(bytes, name, false);
        }
        return llvm::DWARFContext::create(buffers, ADDRESS_SIZE, llvm::sys::IsLittleEndianHost,
                                          llvm::consumeError, llvm::consumeError);
    }

    // Null for a unit that cannot stand alone.
    std::unique_ptr<llvm::DWARFContext> openUnit(uint64_t offset)
    {
        std::unique_ptr<llvm::DWARFContext> context = contextFor(sections[INFO].recordAt(offset), "");
        llvm::DWARFUnit *unit = context->getCompileUnitForOffset(0);
        if (!unit || !isSound(*context) || refersToOtherUnits(*unit))
            return nullptr;
        if (const auto lines =
                llvm::dwarf::toSectionOffset(unit->getUnitDIE().find(llvm::dwarf::DW_AT_stmt_list)))
            sections[LINES].recordAt(*lines);
        return context;
    }

    std::map<llvm::StringRef, Section> sections = neededSections();
    std::map<uint64_t, Range> rangesByEnd;
    std::map<uint64_t, std::unique_ptr<llvm::DWARFContext>> units;
    std::unique_ptr<llvm::DWARFContext> whole;
};

} // namespace

std::unique_ptr<CompressedDwarf> CompressedDwarf::open(const llvm::object::ObjectFile &file)
{
    auto dwarf = std::make_unique<UnitByUnit>();
    if (file.isRelocatableObject() || file.getBytesInAddress() != ADDRESS_SIZE || !dwarf->openSections(file))
        return nullptr;
    dwarf->readRanges();
    return dwarf;
}
