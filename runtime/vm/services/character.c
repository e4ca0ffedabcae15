/* Characters beyond ASCII. The bits of a Char are its UTF-8 bytes from the top byte down. */
#include "runtime/vm/services/services.h"
#include "runtime/vm/services/text.h"

#include <utf8proc.h>

uint32_t char_next(const char *bytes, size_t count, size_t *position)
{
    uint8_t lead = (uint8_t)bytes[(*position)++];
    int extra = lead < 0xc0 || lead >= 0xf8 ? 0 : lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    uint32_t bits = (uint32_t)lead << 24;
    for (int i = 1; i <= extra && *position < count && (bytes[*position] & 0xc0) == 0x80; i++)
        bits |= (uint32_t)(uint8_t)bytes[(*position)++] << (24 - 8 * i);
    return bits;
}

/* Unlike utf8proc, this pair takes surrogates and codes up to 21 bits, as a Char does. */
uint32_t char_encode(uint32_t code)
{
    if (code < 0x80)
        return code << 24;
    uint32_t spread = (code & 0x3f) | (code << 2 & 0x3f00) | (code << 4 & 0x3f0000) | (code << 6 & 0x7000000);
    return code < 0x800     ? spread << 16 | 0xc0800000
           : code < 0x10000 ? spread << 8 | 0xe0808000
                            : spread | 0xf0808080;
}

/* Negative if it is malformed or overlong. */
static int32_t char_decode(uint32_t bits)
{
    int width = bits < 0xc0000000 ? 1 : bits < 0xe0000000 ? 2 : bits < 0xf0000000 ? 3 : 4;
    uint32_t code = bits >> 24 & (width == 1 ? 0x7fU : 0x7fU >> width);
    for (int i = 1; i < width; i++)
        code = code << 6 | (bits >> (24 - 8 * i) & 0x3f);
    return char_encode(code) == bits ? (int32_t)code : -1;
}

static int64_t char_category(uint32_t bits)
{
    return utf8proc_category(char_decode(bits));
}

int64_t char_width(uint32_t bits)
{
    int32_t code = char_decode(bits);
    return code < 0 ? 1 : utf8proc_charwidth(code);
}

const Service character_services[] = {
    PURE_SERVICE(char_encode),      PURE_SERVICE(char_decode),
    PURE_SERVICE(char_category),    PURE_SERVICE(char_width),
    PURE_SERVICE(utf8proc_toupper), PURE_SERVICE(utf8proc_tolower),
    PURE_SERVICE(utf8proc_totitle), {0},
};
