#include "runtime/unwind/cpu.h"
#include "runtime/unwind/rule.h"

#include <string.h>

enum { RAX = CPU_FIRST_OTHER, RDX, RCX, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };

/* In the order of the System V ABI's DWARF numbers. */
static const uint8_t roles[] = {RAX, RDX, RCX, CPU_KEPT, RSI, RDI, CPU_FP, CPU_SP, R8,
                                R9,  R10, R11, R12,      R13, R14, R15,    CPU_PC};

const uintptr_t cpu_address_mask = UINTPTR_MAX;

int cpu_role_of(uint64_t dwarf_number)
{
    return dwarf_number < sizeof roles ? roles[dwarf_number] : -1;
}

/* jmp *offset(%rip), perhaps after endbr64 and a bnd prefix. */
bool cpu_is_stub(const uint8_t bytes[CPU_STUB_BYTES])
{
    if (bytes[0] == 0xf3 && bytes[1] == 0x0f && bytes[2] == 0x1e && bytes[3] == 0xfa)
        bytes += 4;
    if (bytes[0] == 0xf2)
        bytes++;
    return bytes[0] == 0xff && bytes[1] == 0x25;
}

uintptr_t cpu_call_target(const uint8_t bytes[CPU_CALL_BYTES], uintptr_t end)
{
    int32_t distance;
    memcpy(&distance, bytes + 1, sizeof distance);
    return bytes[0] == 0xe8 ? end + (uintptr_t)(intptr_t)distance : 0;
}

void cpu_entry_rule(unwind_rule *rule)
{
    rule->where[CPU_FRAME] = 0;
    rule->where[CPU_SP] = location_of(CPU_SP, 8, false);
    rule->where[CPU_PC] = location_of(CPU_SP, 0, true);
    rule->where[CPU_FP] = location_of(CPU_FP, 0, false);
    rule->where[CPU_KEPT] = location_of(CPU_KEPT, 0, false);
}

/* On this CPU the C library has unwind data for the return from a handler. */
const bool cpu_has_signal_trampoline = false;

bool cpu_signal_rule(const uint8_t bytes[CPU_STUB_BYTES], unwind_rule *rule)
{
    (void)bytes, (void)rule;
    return false;
}

bool cpu_rule_is_unusable(const unwind_rule *rule)
{
    (void)rule;
    return false;
}
