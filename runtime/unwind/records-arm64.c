/* Follows the code forward until an instruction shows whether there is a record: a call needs one, for
 * example, and a return needs there to be none. That works for leaves and for prologues that the compiler has
 * moved, and needs no symbol. A tail call leads into the callee, which gives the same answer. */
#include "runtime/support/hash.h"
#include "runtime/support/system.h"
#include "runtime/unwind/records.h"

enum { STEP_LIMIT = 1024, INSTRUCTION_BYTES = 4 };

static const struct {
    uint32_t mask, bits;
    record_status status;
} deciding[] = {
    {0xffc003ff, 0x910003fd, RECORD_ABSENT}, /* add x29, sp, offset */
    {0xfe407fff, 0xa8007bfd, RECORD_ABSENT}, /* stp x29, x30, [sp, ...] */
    {0xfffff000, 0xd65f0000, RECORD_ABSENT}, /* ret, retaa, retab */
    {0xfefff3c0, 0xd61f0200, RECORD_ABSENT}, /* br or braa to x16 or x17, in a stub */
    {0xffffffff, 0x8b100230, RECORD_LINKED}, /* add x16, x17, x16, before a hardened switch's br x16 */
    {0xfe407fff, 0xa8407bfd, RECORD_LINKED}, /* ldp x29, x30, [sp, ...] */
    {0xfc000000, 0x94000000, RECORD_LINKED}, /* bl */
    {0xfeff0000, 0xd63f0000, RECORD_LINKED}, /* blr, blraa */
    {0xfeff0000, 0xd61f0000, RECORD_LINKED}, /* any other br, which is taken for a switch */
    {0xffe0001f, 0xd4200000, RECORD_LINKED}, /* brk, after which anything may follow */
};

static intptr_t distance_in(uint32_t word, int lowest_bit, int width)
{
    return (intptr_t)((int32_t)(word << (32 - lowest_bit - width)) >> (32 - width)) * INSTRUCTION_BYTES;
}

/* Conditional branches are taken at random, which leads out of any loop that has a way out. */
static intptr_t distance_to_next(uint32_t word, bool takes_branch)
{
    if ((word & 0xfc000000) == 0x14000000) /* b */
        return distance_in(word, 0, 26);
    if (takes_branch && ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000))
        return distance_in(word, 5, 19); /* b.cond, cbz, cbnz */
    if (takes_branch && (word & 0x7e000000) == 0x36000000)
        return distance_in(word, 5, 14); /* tbz, tbnz */
    return INSTRUCTION_BYTES;
}

/* Where it cannot tell, following the frame pointer loses one caller at worst. */
record_status record_status_at(uintptr_t address)
{
    uint32_t word;
    bool is_in_call = address % INSTRUCTION_BYTES != 0;
    for (uint64_t step = 0; !is_in_call && step < STEP_LIMIT && system_read(address, &word, sizeof word);
         step++) {
        for (size_t i = 0; i < sizeof deciding / sizeof *deciding; i++)
            if ((word & deciding[i].mask) == deciding[i].bits)
                return deciding[i].status;
        address += (uintptr_t)distance_to_next(word, hash_add(address, step) >> 63);
    }
    return RECORD_LINKED;
}
