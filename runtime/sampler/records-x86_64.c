/* Compilers for macOS give even a leaf a record, so only the first and last instructions lack one. */
#include "runtime/sampler/records.h"
#include "runtime/sampler/system.h"

#include <string.h>

enum { PUSH_RBP = 0x55, RETURN = 0xc3, JUMP_UNLESS_FAILED = 0x73 };

static const uint8_t LINK[] = {0x48, 0x89, 0xe5};  /* mov rbp, rsp */
static const uint8_t SYSTEM_CALL[] = {0x0f, 0x05}; /* in a stub that has no record */

record_status record_status_at(uintptr_t address)
{
    uint8_t around[sizeof SYSTEM_CALL + sizeof LINK + 1], *bytes = around + sizeof SYSTEM_CALL;
    if (!system_read(address - sizeof SYSTEM_CALL, around, sizeof around))
        return RECORD_LINKED;
    if (bytes[-1] == PUSH_RBP && memcmp(bytes, LINK, sizeof LINK) == 0)
        return RECORD_PUSHED;
    bool is_entry = bytes[0] == PUSH_RBP && memcmp(bytes + 1, LINK, sizeof LINK) == 0;
    bool is_absent = is_entry || bytes[0] == RETURN ||
                     (memcmp(around, SYSTEM_CALL, sizeof SYSTEM_CALL) == 0 && bytes[0] == JUMP_UNLESS_FAILED);
    return is_absent ? RECORD_ABSENT : RECORD_LINKED;
}
