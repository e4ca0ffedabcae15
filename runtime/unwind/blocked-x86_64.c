/* If no frame has saved rbp before one needs it, then rbp still points at that frame's record: the caller's
 * rbp and the return address. The frame's variables may hold stale records of earlier calls, so the search
 * starts above them, as the prologue says, and a record must follow a call that can have led here. */
#include "runtime/unwind/blocked.h"

#include <string.h>

enum {
    WORD_BYTES = 8,
    RECORD_BYTES = 16,
    PAGE_BYTES = 4096,
    FRAME_LIMIT = 32,       /* of frames that leave rbp alone */
    FUNCTION_LIMIT = 65536, /* of a function's bytes */
    PROLOGUE_BYTES = 96,    /* from the linking of the record to the making of room */
    PUSHED_BYTES = 128,     /* saved registers and arguments, which no prologue's constant counts */
    VARYING_FRAME_LIMIT = 16384,
    WRAPPER_BYTES = 128,      /* of a function that ends by jumping to another */
    ARGUMENT_CODE_BYTES = 96, /* from the last push of an argument to the call */
    LONGEST_CALL = 7,
};

typedef struct {
    uintptr_t room; /* that it makes below the saved registers */
    uintptr_t end;  /* where it does so */
} prologue;

/* Neither is an address of code. */
enum { NO_CALL, UNKNOWN_CALLEE };

static const process_view *view;

static uintptr_t word_at(uintptr_t address)
{
    uintptr_t word;
    return view->read(address, &word, sizeof word) ? word : 0;
}

static uintptr_t displaced(uintptr_t end, const uint8_t *distance_bytes)
{
    int32_t distance;
    memcpy(&distance, distance_bytes, sizeof distance);
    return end + (uintptr_t)(intptr_t)distance;
}

/* ---- The frame that needs rbp ---- */

/* Steps `address` and `sp` out to it. False if rbp is saved before that, or is never needed. */
static bool reach_frame(uintptr_t *address, uintptr_t *sp)
{
    for (int depth = 0; depth < FRAME_LIMIT; depth++) {
        unwind_rule rule;
        view->rule_at(*address, &rule);
        if (rule.flags & ~RULE_UNLOADABLE)
            return false;
        int base = rule.where[CPU_SP] & LOCATION_BASE;
        if (base != CPU_SP)
            return (base == CPU_FRAME ? rule.where[CPU_FRAME] & LOCATION_BASE : base) == CPU_FP;
        if (rule.where[CPU_FP] != location_of(CPU_FP, 0, false))
            return false;
        *sp += (uintptr_t)(rule.where[CPU_SP] >> LOCATION_OFFSET_SHIFT);
        *address = word_at(*sp - WORD_BYTES) - 1;
    }
    return false;
}

/* ---- Its size. Bytes are matched without decoding, so a false match may make a fixed size seem to vary ----
 */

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

/* By a sub of a constant from rsp, or by an add of -128. */
static uintptr_t room_made(const uint8_t *bytes)
{
    if (bytes[0] == 0x48 && bytes[1] == 0x81 && bytes[2] == 0xec)
        return displaced(0, bytes + 3);
    bool is_short = bytes[0] == 0x48 && bytes[1] == 0x83 && bytes[2] == (bytes[3] == 0x80 ? 0xc4 : 0xec);
    return is_short ? bytes[3] : 0;
}

/* A word more is the padding of pushed arguments. A page is one turn of a loop that probes the stack. */
static bool has_fixed_size(address_range function, prologue *found)
{
    static const uint8_t link[] = {0x48, 0x89, 0xe5}; /* mov rbp, rsp */
    static uint8_t bytes[FUNCTION_LIMIT + WORD_BYTES];
    const size_t size = function.high - function.low;
    if (size > FUNCTION_LIMIT || !view->read(function.low, bytes, size))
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

/* ---- Its caller ---- */

/* Of a call through a register or memory that starts here, or zero. */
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

static uintptr_t callee_before(uintptr_t address)
{
    uint8_t bytes[LONGEST_CALL + 1], *end = bytes + LONGEST_CALL;
    if (!view->code_at(address) || !view->read(address - LONGEST_CALL, bytes, sizeof bytes))
        return NO_CALL;
    uintptr_t callee = cpu_call_target(end - CPU_CALL_BYTES, address);
    if (callee && view->code_at(callee))
        return callee;
    if (end[-6] == 0xff && end[-5] == 0x15) /* call *offset(%rip) */
        return word_at(displaced(address, end - 4));
    for (size_t length = 2; length <= LONGEST_CALL; length++)
        if (indirect_call_length(end - length) == length)
            return UNKNOWN_CALLEE;
    return NO_CALL;
}

static uintptr_t past_stub(uintptr_t callee)
{
    uint8_t bytes[CPU_STUB_BYTES + sizeof(int32_t)];
    if (!view->read(callee, bytes, sizeof bytes) || !cpu_is_stub(bytes))
        return callee;
    const uint8_t *jump = memchr(bytes, 0xff, CPU_STUB_BYTES);
    return word_at(displaced(callee + (uintptr_t)(jump - bytes) + 6, jump + 2));
}

/* Directly, through a linker's stub, or through a small function that ends in a jump. */
static bool leads_to(uintptr_t callee, uintptr_t function)
{
    uint8_t bytes[WRAPPER_BYTES];
    if (callee <= UNKNOWN_CALLEE)
        return false;
    callee = past_stub(callee);
    if (callee == function || !view->read(callee, bytes, sizeof bytes))
        return callee == function;
    for (size_t at = 0; at + 5 <= sizeof bytes; at++)
        if ((bytes[at] == 0xe9 && displaced(callee + at + 5, bytes + at + 1) == function) ||
            (bytes[at] == 0xeb && callee + at + 2 + (uintptr_t)(int8_t)bytes[at + 1] == function))
            return true;
    return false;
}

/* ---- Its record ---- */

/* Whether the code before a call may have pushed arguments, which puts some variables above the room. */
static bool may_push_arguments(uintptr_t call, uintptr_t body)
{
    uint8_t bytes[ARGUMENT_CODE_BYTES + 1];
    const size_t size = call - body < ARGUMENT_CODE_BYTES ? call - body : ARGUMENT_CODE_BYTES;
    if (!view->read(call - size, bytes, size + 1))
        return true;
    for (const uint8_t *at = bytes; at < bytes + size; at++)
        if ((*at & 0xf8) == 0x50 || (*at & 0xfd) == 0x68 || (*at == 0xff && (at[1] & 0x38) == 0x30))
            return true;
    return false;
}

/* The first record above the room is the frame's own, even if its call went to a function that jumped here.
 * Where stale ones may come first, only one record must be able to lead here, and it must be known to if it
 * is not the first. */
static uintptr_t record_above(uintptr_t low, uintptr_t function, bool may_be_stale)
{
    uintptr_t found = 0;
    bool is_first = true;
    low = (low + RECORD_BYTES - 1) & -(uintptr_t)RECORD_BYTES;
    for (uintptr_t record = low; record < low + PUSHED_BYTES; record += RECORD_BYTES) {
        const uintptr_t callee = callee_before(word_at(record + WORD_BYTES));
        if (callee == NO_CALL)
            continue;
        if (!may_be_stale)
            return record;
        if (callee == UNKNOWN_CALLEE || leads_to(callee, function)) {
            if (found || (callee == UNKNOWN_CALLEE && !is_first))
                return 0;
            found = record;
        }
        is_first = false;
    }
    return found;
}

/* The variables are searched too, so two records leave it open which one is stale. */
static uintptr_t only_record(uintptr_t low, uintptr_t function)
{
    uintptr_t found = 0, words[PAGE_BYTES / WORD_BYTES];
    for (uintptr_t page = low & -(uintptr_t)PAGE_BYTES;
         page < low + VARYING_FRAME_LIMIT && view->read(page, words, sizeof words); page += PAGE_BYTES) {
        for (uintptr_t record = page; record < page + PAGE_BYTES; record += RECORD_BYTES) {
            if (record < low || !leads_to(callee_before(words[(record - page) / WORD_BYTES + 1]), function))
                continue;
            if (found)
                return 0;
            found = record;
        }
    }
    return found;
}

void blocked_find_frame_pointer(cpu_registers *registers, const process_view *process)
{
    view = process;
    uintptr_t address = registers->value[CPU_PC], sp = registers->value[CPU_SP];
    address_range function;
    prologue made;
    if (!reach_frame(&address, &sp) || !view->function_at(address, &function))
        return;
    registers->value[CPU_FP] =
        has_fixed_size(function, &made)
            ? record_above(sp + made.room, function.low, may_push_arguments(address, made.end))
            : only_record(sp, function.low);
}
