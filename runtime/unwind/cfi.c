#include "runtime/unwind/cfi.h"

enum { NOP = 0x00, NEGATE_RA_STATE = 0x2d, PACKED = 0x40, OFFSET = 0x80, RESTORE = 0xc0 };

/* A digit is that many bytes, `n` a LEB128 number, and `b` a block that starts with its length. */
static const char *const operands_by_opcode[PACKED] = {
    [0x00] = "",   [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",  [0x07] = "n",
    [0x08] = "n",  [0x09] = "nn", [0x0a] = "",   [0x0b] = "",   [0x0c] = "nn", [0x0d] = "n",  [0x0e] = "n",
    [0x0f] = "b",  [0x10] = "nb", [0x11] = "nn", [0x12] = "nn", [0x13] = "n",  [0x14] = "nn", [0x15] = "nn",
    [0x16] = "nb", [0x2d] = "",   [0x2e] = "n",  [0x2f] = "nn"};

static size_t skip_operand(char kind, const uint8_t *bytes, size_t at, size_t size)
{
    if (kind != 'n' && kind != 'b')
        return at + (size_t)(kind - '0');
    uint32_t number = 0;
    bool has_more = true;
    for (unsigned shift = 0; has_more && at < size; shift += 7, at++) {
        number |= shift < 32 ? (uint32_t)(bytes[at] & 0x7f) << shift : 0;
        has_more = bytes[at] & 0x80;
    }
    return kind == 'b' ? at + number : at;
}

bool cfi_drop_signing(uint8_t *instructions, size_t size)
{
    bool found = false;
    for (size_t at = 0; at < size;) {
        const uint8_t opcode = instructions[at];
        const char *operands = opcode < PACKED                        ? operands_by_opcode[opcode]
                               : opcode >= OFFSET && opcode < RESTORE ? "n"
                                                                      : "";
        if (!operands)
            break;
        found |= opcode == NEGATE_RA_STATE;
        instructions[at++] = opcode == NEGATE_RA_STATE ? NOP : opcode;
        for (; *operands; operands++)
            at = skip_operand(*operands, instructions, at, size);
    }
    return found;
}
