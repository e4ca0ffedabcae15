#include "runtime/unwind/cpu.h"
#include "runtime/unwind/rule.h"

#include <string.h>

enum { X0 = CPU_FIRST_OTHER };

/* DWARF's number for each role. From X0 on, they are the registers in which glibc's assembly keeps its return
 * address, or on which it bases a frame. */
static const int8_t numbers[CPU_REGISTER_COUNT] = {31, 29, 30, 32, -1, 0,  1,  2,  3,
                                                   4,  5,  9,  11, 12, 15, 16, 17, 19};

/* macOS signs from bit 47 up and maps nothing there. Linux maps up to bit 47, and signs above. */
const uintptr_t cpu_address_mask = (UINT64_C(1) << CPU_ADDRESS_BITS) - 1;

int cpu_role_of(uint64_t dwarf_number)
{
    for (int role = 0; role < CPU_REGISTER_COUNT; role++)
        if (role != CPU_FRAME && (uint64_t)numbers[role] == dwarf_number)
            return role;
    return -1;
}

int cpu_dwarf_number(int role)
{
    return numbers[role];
}

/* Any of: adrp x16; ldr x16 or x17, [x16, offset]; add x16, x16, offset; br x16 or x17. */
bool cpu_is_stub(const uint8_t bytes[CPU_STUB_BYTES])
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return (word & 0x9f00001f) == 0x90000010 || (word & 0xffc003fe) == 0xf9400210 ||
           (word & 0xffc003ff) == 0x91000210 || (word & 0xffffffdf) == 0xd61f0200;
}

uintptr_t cpu_call_target(const uint8_t bytes[CPU_CALL_BYTES], uintptr_t end)
{
    uint32_t word;
    memcpy(&word, bytes + CPU_CALL_BYTES - sizeof word, sizeof word);
    return word >> 26 == 0x25 ? end - sizeof word + (uintptr_t)(intptr_t)((int32_t)(word << 6) >> 4) : 0;
}

void cpu_entry_rule(unwind_rule *rule)
{
    rule->where[CPU_FRAME] = 0;
    rule->where[CPU_SP] = location_of(CPU_SP, 0, false);
    rule->where[CPU_PC] = rule->where[CPU_KEPT] = location_of(CPU_KEPT, 0, false);
    rule->where[CPU_FP] = location_of(CPU_FP, 0, false);
}

const bool cpu_has_signal_trampoline = true;

/* Linux's trampoline is `mov x8, #139; svc #0`, and the stack holds a siginfo_t and then a ucontext_t. */
bool cpu_signal_rule(const uint8_t bytes[CPU_STUB_BYTES], unwind_rule *rule)
{
    enum { SAVED_X29 = 128 + 176 + 8 + 29 * 8 };
    uint32_t words[2];
    memcpy(words, bytes, sizeof words);
    if (words[0] != 0xd2801168 || words[1] != 0xd4000001)
        return false;
    rule->where[CPU_FRAME] = location_of(CPU_SP, SAVED_X29, false);
    rule->where[CPU_FP] = location_of(CPU_FRAME, 0, true);
    rule->where[CPU_KEPT] = location_of(CPU_FRAME, 8, true);
    rule->where[CPU_SP] = location_of(CPU_FRAME, 16, true);
    rule->where[CPU_PC] = location_of(CPU_FRAME, 24, true);
    rule->flags = RULE_SIGNAL;
    return true;
}

/* glibc's longjmp bases its frame on the jmp_buf, where the stack pointer is kept scrambled. */
bool cpu_rule_is_unusable(const unwind_rule *rule)
{
    return rule->where[CPU_SP] == location_of(X0, 0, false);
}
