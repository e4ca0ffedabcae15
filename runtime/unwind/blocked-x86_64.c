/* A walk needs rbp when it comes to a frame that is based on it. Often an inner frame has saved rbp, and the
 * walk finds it there. If none has, rbp still points at that frame's record, which holds the caller's rbp and
 * the return address. This file searches the stack for that record.
 *
 * The frame's variables may still hold records of earlier calls. So the search starts above the variables,
 * whose size is read from the prologue, and a record counts only if its call can have led to
 * this function. */
#include "runtime/support/lock.h"
#include "runtime/unwind/blocked.h"
#include "runtime/unwind/resolve.h"
#include "runtime/unwind/rule-cache.h"
#include "runtime/unwind/rules.h"

#include <string.h>

enum {
    WORD_BYTES = 8,
    RECORD_BYTES = 16,
    PAGE_BYTES = 4096,
    FRAME_LIMIT = 32,       /* of frames that leave rbp alone */
    FUNCTION_LIMIT = 65536, /* of a function's bytes */
    PROLOGUE_BYTES = 96,    /* from `mov rbp, rsp` to the `sub` from rsp */
    PUSHED_BYTES = 128,     /* saved registers and pushed arguments, which that `sub` does not count */
    VARYING_FRAME_LIMIT = 16384,
    WRAPPER_BYTES = 128,      /* of a function that ends by jumping to another */
    ARGUMENT_CODE_BYTES = 96, /* from the last push of an argument to the call */
    LONGEST_CALL = 7,
};

typedef struct {
    uintptr_t room; /* the bytes that it reserves below the saved registers */
    uintptr_t end;  /* the instruction that reserves them */
} prologue;

/* What callee_before returns in place of an address. */
enum { NO_CALL, UNKNOWN_CALLEE };

static uintptr_t word_at(const profiled_process *process, uintptr_t address)
{
    uintptr_t word;
    return process->read_memory(process, address, &word, sizeof word) ? word : 0;
}

static bool is_code(const profiled_process *process, uintptr_t address)
{
    lock_take(LOCK_CODE);
    const bool is_known = process->find_code(process, PROCESS_NOW, address).code;
    lock_drop(LOCK_CODE);
    return is_known;
}

static uintptr_t displaced(uintptr_t end, const uint8_t *distance_bytes)
{
    int32_t distance;
    memcpy(&distance, distance_bytes, sizeof distance);
    return end + (uintptr_t)(intptr_t)distance;
}

/* ---- The frame that needs rbp ---- */

/* Steps `address` and `sp` outwards to that frame. False if rbp is saved before that, or is never needed. */
static bool reach_frame(const profiled_process *process, uintptr_t *address, uintptr_t *sp)
{
    for (int depth = 0; depth < FRAME_LIMIT; depth++) {
        unwind_rule rule;
        if (!process->is_own || !rule_cache_find(*address, &rule))
            resolve_rule(process, PROCESS_NOW, *address, &rule);
        if (rule.flags & ~RULE_UNLOADABLE)
            return false;
        int base = rule.where[CPU_SP] & LOCATION_BASE;
        if (base != CPU_SP)
            return (base == CPU_FRAME ? rule.where[CPU_FRAME] & LOCATION_BASE : base) == CPU_FP;
        if (rule.where[CPU_FP] != location_of(CPU_FP, 0, false))
            return false;
        *sp += (uintptr_t)(rule.where[CPU_SP] >> LOCATION_OFFSET_SHIFT);
        *address = word_at(process, *sp - WORD_BYTES) - 1;
    }
    return false;
}

/* ---- The frame's size ---- */

/* Bytes are matched without decoding instructions. A false match can only make a fixed size seem to vary. */

/* A sub or mov from a register to rsp, an `and` of rsp, or a clearing of its low byte or bytes. */
static bool moves_sp_freely(const uint8_t *bytes)
{
    static const uint8_t clearings[][3] = {
        {0x40, 0xb4, 0x00}, {0x40, 0x30, 0xe4}, {0x66, 0xbc, 0x00}, {0x66, 0x31, 0xe4}};
    for (size_t i = 0; i < sizeof clearings / sizeof *clearings; i++)
        if (memcmp(bytes, clearings[i], sizeof *clearings) == 0)
            return true;
    bool from_register = (bytes[1] == 0x29 || bytes[1] == 0x89) && (bytes[2] & 0xc7) == 0xc4;
    return (bytes[0] & 0xfb) == 0x48 && (from_register || ((bytes[1] & 0xfd) == 0x81 && bytes[2] == 0xe4));
}

/* The bytes that an instruction reserves, by subtracting a constant from rsp or by adding -128. */
static uintptr_t room_made(const uint8_t *bytes)
{
    if (bytes[0] == 0x48 && bytes[1] == 0x81 && bytes[2] == 0xec)
        return displaced(0, bytes + 3);
    bool is_short = bytes[0] == 0x48 && bytes[1] == 0x83 && bytes[2] == (bytes[3] == 0x80 ? 0xc4 : 0xec);
    return is_short ? bytes[3] : 0;
}

/* After the prologue, reserving one word is harmless: it pads pushed arguments. Reserving exactly a page is
 * one turn of a loop that probes the stack, so the size is not known. */
static bool has_fixed_size(const profiled_process *process, address_range function, prologue *found)
{
    static const uint8_t link[] = {0x48, 0x89, 0xe5}; /* mov rbp, rsp */
    static uint8_t bytes[FUNCTION_LIMIT + WORD_BYTES];
    const size_t size = function.high - function.low;
    if (size > FUNCTION_LIMIT || !process->read_memory(process, function.low, bytes, size))
        return false;
    memset(bytes + size, 0, WORD_BYTES);
    const uint8_t *linked = memmem(bytes, size, link, sizeof link);
    if (!linked)
        return false;
    *found = (prologue){.end = function.low + (uintptr_t)(linked - bytes)};
    for (const uint8_t *at = linked; at < bytes + size; at++) {
        uintptr_t made = room_made(at);
        if (made && made != PAGE_BYTES && !found->room && at - linked < PROLOGUE_BYTES)
            *found = (prologue){made, function.low + (uintptr_t)(at - bytes)};
        else if (made > WORD_BYTES || moves_sp_freely(at))
            return false;
    }
    return true;
}

/* ---- The frame's caller ---- */

/* The length of the call through a register or memory that starts here, or zero if it is no such call. */
static size_t indirect_call_length(const uint8_t *bytes)
{
    static const uint8_t displacement_bytes[] = {0, 1, 4, 0};
    const unsigned mode = bytes[1] >> 6, base = bytes[1] & 7;
    if (bytes[0] != 0xff || (bytes[1] & 0x38) != 0x10)
        return 0;
    bool has_index = mode != 3 && base == 4;
    bool lacks_base = mode == 0 && (has_index ? bytes[2] & 7 : base) == 5;
    return 2U + has_index + (lacks_base ? 4 : displacement_bytes[mode]);
}

/* Where the call that ends at a return address went. */
static uintptr_t callee_before(const profiled_process *process, uintptr_t address)
{
    uint8_t bytes[LONGEST_CALL + 1], *end = bytes + LONGEST_CALL;
    if (!is_code(process, address) ||
        !process->read_memory(process, address - LONGEST_CALL, bytes, sizeof bytes))
        return NO_CALL;
    uintptr_t callee = cpu_call_target(end - CPU_CALL_BYTES, address);
    if (callee && is_code(process, callee))
        return callee;
    if (end[-6] == 0xff && end[-5] == 0x15) /* call *offset(%rip) */
        return word_at(process, displaced(address, end - 4));
    for (size_t length = 2; length <= LONGEST_CALL; length++)
        if (indirect_call_length(end - length) == length)
            return UNKNOWN_CALLEE;
    return NO_CALL;
}

static uintptr_t past_stub(const profiled_process *process, uintptr_t callee)
{
    uint8_t bytes[CPU_STUB_BYTES + sizeof(int32_t)];
    if (!process->read_memory(process, callee, bytes, sizeof bytes) || !cpu_is_stub(bytes))
        return callee;
    const uint8_t *jump = memchr(bytes, 0xff, CPU_STUB_BYTES);
    return word_at(process, displaced(callee + (uintptr_t)(jump - bytes) + 6, jump + 2));
}

/* A library that picks a routine for each CPU has a stub of its own behind the linker's. */
bool blocked_follows_call(const profiled_process *process, uintptr_t address, uintptr_t *callee)
{
    const uintptr_t found = callee_before(process, address);
    *callee = found > UNKNOWN_CALLEE ? past_stub(process, past_stub(process, found)) : 0;
    return found != NO_CALL;
}

/* Whether a call reaches the function: directly, through a linker's stub, or through a small function that
 * ends in a jump. */
static bool leads_to(const profiled_process *process, uintptr_t callee, uintptr_t function)
{
    uint8_t bytes[WRAPPER_BYTES];
    if (callee <= UNKNOWN_CALLEE)
        return false;
    callee = past_stub(process, callee);
    if (callee == function || !process->read_memory(process, callee, bytes, sizeof bytes))
        return callee == function;
    for (size_t at = 0; at + 5 <= sizeof bytes; at++)
        if ((bytes[at] == 0xe9 && displaced(callee + at + 5, bytes + at + 1) == function) ||
            (bytes[at] == 0xeb && callee + at + 2 + (uintptr_t)(int8_t)bytes[at + 1] == function))
            return true;
    return false;
}

/* ---- The frame's record ---- */

/* Whether the code before a call may have pushed arguments, which would make the search start among the
 * variables. */
static bool may_push_arguments(const profiled_process *process, uintptr_t call, uintptr_t body)
{
    uint8_t bytes[ARGUMENT_CODE_BYTES + 1];
    const size_t size = call - body < ARGUMENT_CODE_BYTES ? call - body : ARGUMENT_CODE_BYTES;
    if (!process->read_memory(process, call - size, bytes, size + 1))
        return true;
    for (const uint8_t *at = bytes; at < bytes + size; at++)
        if ((*at & 0xf8) == 0x50 || (*at & 0xfd) == 0x68 || (*at == 0xff && (at[1] & 0x38) == 0x30))
            return true;
    return false;
}

/* For a frame of fixed size. The first record above the variables is the frame's own, even if its call went
 * to another function that jumped here. If stale records may come first, exactly one record must be able to
 * lead here. An indirect call counts as able to only in the first record. */
static uintptr_t record_above(const profiled_process *process, uintptr_t low, uintptr_t function,
                              bool may_be_stale)
{
    uintptr_t found = 0;
    bool is_first = true;
    low = (low + RECORD_BYTES - 1) & -(uintptr_t)RECORD_BYTES;
    for (uintptr_t record = low; record < low + PUSHED_BYTES; record += RECORD_BYTES) {
        const uintptr_t callee = callee_before(process, word_at(process, record + WORD_BYTES));
        if (callee == NO_CALL)
            continue;
        if (!may_be_stale)
            return record;
        if (callee == UNKNOWN_CALLEE || leads_to(process, callee, function)) {
            if (found || (callee == UNKNOWN_CALLEE && !is_first))
                return 0;
            found = record;
        }
        is_first = false;
    }
    return found;
}

/* For a frame whose size varies. The variables are searched too, so if two records fit, either may
 * be stale. */
static uintptr_t only_record(const profiled_process *process, uintptr_t low, uintptr_t function)
{
    uintptr_t found = 0, words[PAGE_BYTES / WORD_BYTES];
    for (uintptr_t page = low & -(uintptr_t)PAGE_BYTES;
         page < low + VARYING_FRAME_LIMIT && process->read_memory(process, page, words, sizeof words);
         page += PAGE_BYTES) {
        for (uintptr_t record = page; record < page + PAGE_BYTES; record += RECORD_BYTES) {
            if (record < low ||
                !leads_to(process, callee_before(process, words[(record - page) / WORD_BYTES + 1]), function))
                continue;
            if (found)
                return 0;
            found = record;
        }
    }
    return found;
}

void blocked_find_frame_pointer(const profiled_process *process, cpu_registers *registers)
{
    uintptr_t address = registers->value[CPU_PC], sp = registers->value[CPU_SP];
    address_range function;
    prologue made;
    if (!reach_frame(process, &address, &sp) || !rules_find_function(process, address, &function))
        return;
    registers->value[CPU_FP] = has_fixed_size(process, function, &made)
                                   ? record_above(process, sp + made.room, function.low,
                                                  may_push_arguments(process, address, made.end))
                                   : only_record(process, sp, function.low);
}
