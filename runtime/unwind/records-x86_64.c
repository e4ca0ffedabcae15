/* Compilers for macOS give even a leaf a record, so only the first and last instructions lack one. */
#include "runtime/support/system.h"
#include "runtime/unwind/records.h"

#include <string.h>

enum { PUSH_RBP = 0x55, POP_RBP = 0x5d, JUMP_UNLESS_FAILED = 0x73, RETURN = 0xc3, CALL = 0xe8, JUMP = 0xe9 };
enum { BYTES_BEFORE = 4, BYTES_FROM = 4 };

static const uint8_t LINK[] = {0x48, 0x89, 0xe5};  /* mov rbp, rsp */
static const uint8_t STUB[] = {0xff, 0x25};        /* jmp *offset(%rip) */
static const uint8_t SYSTEM_CALL[] = {0x0f, 0x05}; /* in a stub that has no record */

/* A call to a lower address ends in 0xff, which must not be taken for the start of an indirect jump. */
static bool jumps_to_other_function(const uint8_t *bytes)
{
    bool is_indirect = bytes[0] == 0xff && (bytes[1] & 0x38) == 0x20 && bytes[-BYTES_BEFORE] != CALL;
    return bytes[-1] == POP_RBP ? is_indirect || bytes[0] == JUMP
                                : is_indirect && memcmp(bytes, STUB, sizeof STUB) == 0;
}

record_status record_status_at(uintptr_t address)
{
    uint8_t around[BYTES_BEFORE + BYTES_FROM], *bytes = around + BYTES_BEFORE;
    if (!system_read(address - BYTES_BEFORE, around, sizeof around))
        return RECORD_LINKED;
    if (bytes[-1] == PUSH_RBP && memcmp(bytes, LINK, sizeof LINK) == 0)
        return RECORD_PUSHED;
    bool is_entry = bytes[0] == PUSH_RBP && memcmp(bytes + 1, LINK, sizeof LINK) == 0;
    bool is_in_kernel = memcmp(bytes - sizeof SYSTEM_CALL, SYSTEM_CALL, sizeof SYSTEM_CALL) == 0 &&
                        bytes[0] == JUMP_UNLESS_FAILED;
    bool is_absent = is_entry || is_in_kernel || bytes[0] == RETURN || jumps_to_other_function(bytes);
    return is_absent ? RECORD_ABSENT : RECORD_LINKED;
}
