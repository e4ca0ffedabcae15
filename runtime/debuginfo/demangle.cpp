#include "runtime/debuginfo/demangle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/ConvertUTF.h>

#include <cstdlib>
#include <cxxabi.h>
#include <string>

namespace
{

std::string takeText(char *allocated)
{
    std::string text = allocated ? allocated : "";
    std::free(allocated);
    return text;
}

std::string fromItanium(const char *symbol)
{
    return takeText(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr));
}

// Rust's older scheme is that of C++ with a hash for a last name. The hash changes from build to build.
bool dropRustHash(llvm::StringRef &name)
{
    constexpr size_t HASH_DIGITS = 16;
    const auto [path, hash] = name.rsplit("::h");
    if (hash.size() != HASH_DIGITS || !llvm::all_of(hash, llvm::isHexDigit))
        return false;
    name = path;
    return true;
}

// What stands between two dollar signs. Empty if it is no escape.
std::string fromRustEscape(llvm::StringRef code)
{
    unsigned point = 0;
    char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT], *end = bytes;
    if (code.consume_front("u"))
        return !code.getAsInteger(16, point) && point && llvm::ConvertCodePointToUTF8(point, end)
                   ? std::string(bytes, end)
                   : "";
    return llvm::StringSwitch<const char *>(code)
        .Case("LT", "<")
        .Case("GT", ">")
        .Case("LP", "(")
        .Case("RP", ")")
        .Case("RF", "&")
        .Case("BP", "*")
        .Case("SP", "@")
        .Case("C", ",")
        .Default("");
}

std::string withoutRustEscapes(llvm::StringRef name)
{
    std::string text;
    while (!name.empty()) {
        // A name that would start with an escape is given an underscore first.
        if (name.take_front(2) == "_$" && (text.empty() || text.back() == ':'))
            name = name.drop_front();
        const auto [code, rest] = name.drop_front().split('$');
        const std::string meaning = name.front() == '$' ? fromRustEscape(code) : "";
        if (!meaning.empty()) {
            text += meaning;
            name = rest;
        } else if (name.consume_front("..")) {
            text += "::";
        } else {
            text += name.front();
            name = name.drop_front();
        }
    }
    return text;
}

} // namespace

const char *demangle(const char *symbol)
{
    // Never destroyed, since a profile may be printed while the process exits.
    static std::string &latest = *new std::string;
    latest = symbol[1] == 'R' ? takeText(llvm::rustDemangle(symbol)) : fromItanium(symbol);
    llvm::StringRef path = latest;
    if (dropRustHash(path))
        latest = withoutRustEscapes(path);
    return latest.empty() ? nullptr : latest.c_str();
}
