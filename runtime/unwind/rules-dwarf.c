/* Rules from .eh_frame. libunwind steps once through a made-up frame in which every register and every
 * word of the stack is a distinct tag, and the rule is read off the tags that come out. Its remote
 * interface is used because the local one takes the loader's lock and trusts what it reads. */
#include "runtime/unwind/cfi.h"
#include "runtime/unwind/rules.h"

#include <libunwind.h>
#include <string.h>

/* Exported for users of the remote interface, but declared in none of libunwind's headers. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                                       void *);

enum { TAG_SHIFT = 48, FIRST_TAG = 0x100, LOAD_LIMIT = 64, BLOCK_SIZE = 512, INSTRUCTION_LIMIT = 16384 };

/* The encodings with which every linker writes .eh_frame_hdr: a 4-byte count, and pairs of 4-byte
 * offsets from the header. */
enum { ENCODED_COUNT = 0x03, ENCODED_PAIRS = 0x3b };

/* The start of libunwind's dwarf_cie_info, to which unw_proc_info_t.unwind_info points. */
typedef struct {
    address_range common, own;
} instruction_ranges;

typedef struct {
    const code_record *code;
    uintptr_t address;
    unw_word_t loads[LOAD_LIMIT]; /* the tagged address behind each tag after the registers' */
    int load_count;
    /* A table of one row, for code that has no .eh_frame_hdr. libunwind reads whole aligned words. */
    _Alignas(unw_word_t) struct {
        int32_t start, entry;
    } index;
    uintptr_t block_address;
    char block[BLOCK_SIZE];
    address_range edited; /* the function's instructions, which libunwind reads from `instructions` */
} probe;

/* LOCK_CODE guards it. */
static uint8_t instructions[INSTRUCTION_LIMIT];

/* ---- Tags: addresses that no process can have, with room for an offset either way ---- */

static unw_word_t tagged(int tag)
{
    return (unw_word_t)(FIRST_TAG + tag) << TAG_SHIFT;
}

static int tag_of(const probe *self, unw_word_t value)
{
    int tag = (int)((value + ((unw_word_t)1 << (TAG_SHIFT - 1))) >> TAG_SHIFT) - FIRST_TAG;
    return tag >= 0 && tag < CPU_REGISTER_COUNT + self->load_count ? tag : -1;
}

static int tag_load(probe *self, unw_word_t address, unw_word_t *value)
{
    int load = 0;
    while (load < self->load_count && self->loads[load] != address)
        load++;
    if (load == LOAD_LIMIT)
        return -UNW_EINVAL;
    if (load == self->load_count)
        self->loads[self->load_count++] = address;
    *value = tagged(CPU_REGISTER_COUNT + load);
    return 0;
}

/* ---- What libunwind asks for ---- */

static bool read_data(probe *self, uintptr_t address, void *into, size_t size)
{
    if (range_holds(self->code->sure_data, address, size)) {
        memcpy(into, (const void *)address, size);
        return true;
    }
    uintptr_t offset = address % BLOCK_SIZE, block_address = address - offset;
    if (offset + size > BLOCK_SIZE)
        return system_read(address, into, size);
    if (block_address != self->block_address && !system_read(block_address, self->block, BLOCK_SIZE))
        return false;
    self->block_address = block_address;
    memcpy(into, self->block + offset, size);
    return true;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write, void *data)
{
    (void)space;
    probe *self = data;
    if (write)
        return -UNW_EINVAL;
    if (tag_of(self, address) >= 0)
        return tag_load(self, address, value);
    if (address - (uintptr_t)&self->index < sizeof self->index) {
        memcpy(value, &self->index, sizeof *value);
        return 0;
    }
    if (!read_data(self, address, value, sizeof *value))
        return -UNW_EINVAL;
    for (size_t i = 0; self->edited.high && i < sizeof *value; i++)
        if (range_holds(self->edited, address + i, 1))
            ((uint8_t *)value)[i] = instructions[address + i - self->edited.low];
    return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                           void *data)
{
    (void)space;
    int role = cpu_role_of(number);
    if (write)
        return -UNW_EBADREG;
    /* A register without a role gets a value that is no tag, so a rule that needs it is refused. */
    *value = role == CPU_PC ? ((probe *)data)->address : role < 0 ? 1 : tagged(role);
    return 0;
}

static void edit_instructions(probe *self, address_range own)
{
    size_t size = own.high - own.low < sizeof instructions ? own.high - own.low : sizeof instructions;
    if (read_data(self, own.low, instructions, size) && cfi_drop_signing(instructions, size))
        self->edited = (address_range){own.low, own.low + size};
}

static int search(unw_addr_space_t space, probe *self, uintptr_t base, uintptr_t rows, size_t row_count,
                  unw_proc_info_t *info, int need_rules)
{
    unw_dyn_info_t table = {
        .start_ip = self->address,
        .end_ip = self->address + 1,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = base,
                  .table_data = rows,
                  .table_len = row_count * sizeof self->index / sizeof(unw_word_t)},
    };
    /* Asked for the rules of an entry that turns out not to cover the address, libunwind leaks them. */
    int result = UNW_OBJ(dwarf_search_unwind_table)(space, self->address, &table, info, 0, self);
    if (result != 0 || !need_rules)
        return result;
    result = UNW_OBJ(dwarf_search_unwind_table)(space, self->address, &table, info, 1, self);
    if (result == 0 && info->unwind_info)
        edit_instructions(self, ((const instruction_ranges *)info->unwind_info)->own);
    return result;
}

static int search_image(unw_addr_space_t space, probe *self, unw_proc_info_t *info, int need_rules)
{
    struct {
        uint8_t version, pointer_encoding, count_encoding, row_encoding;
        uint32_t pointer, count;
    } header;
    uintptr_t base = self->code->unwind_data;
    if (!read_data(self, base, &header, sizeof header) || header.version != 1 ||
        header.count_encoding != ENCODED_COUNT || header.row_encoding != ENCODED_PAIRS)
        return -UNW_EINVAL;
    return search(space, self, base, base + sizeof header, header.count, info, need_rules);
}

static int search_generated(unw_addr_space_t space, probe *self, unw_proc_info_t *info, int need_rules)
{
    struct {
        uint32_t length, parent; /* an entry without a parent is a CIE */
    } entry;
    self->index.start = INT32_MIN;
    for (uintptr_t at = self->code->unwind_data; range_holds(self->code->sure_data, at, sizeof entry);
         at += sizeof entry.length + entry.length) {
        memcpy(&entry, (const void *)at, sizeof entry);
        if (!entry.length)
            break;
        if (entry.parent && search(space, self, at, (uintptr_t)&self->index, 1, info, need_rules) == 0)
            return 0;
    }
    return -UNW_EINVAL;
}

/* After UNW_ENOINFO libunwind would guess, and on arm64 it takes any other error for the stack's root. */
static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *info, int need_rules,
                          void *data)
{
    probe *self = data;
    if (address != self->address)
        return -UNW_ESTOPUNWIND;
    bool generated = self->code->description.generated;
    return (generated ? search_generated : search_image)(space, self, info, need_rules) ? -UNW_ESTOPUNWIND
                                                                                        : 0;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *data)
{
    (void)space, (void)info, (void)data;
}

static int find_dynamic_list(unw_addr_space_t space, unw_word_t *list, void *data)
{
    (void)space, (void)list, (void)data;
    return -UNW_ENOINFO;
}

static unw_addr_space_t address_space;

/* libunwind opens a pipe when it is first used. It must not do so on the sampler thread, whose descriptors
 * are not the program's, nor at a moment that depends on the samples. */
void rules_prepare(void)
{
    unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                 .put_unwind_info = release_procedure,
                                 .get_dyn_info_list_addr = find_dynamic_list,
                                 .access_mem = access_memory,
                                 .access_reg = access_register};
    address_space = unw_create_addr_space(&accessors, 0);
    if (address_space)
        unw_set_caching_policy(address_space, UNW_CACHE_NONE);
}

/* ---- Reading the result ---- */

/* `frame_tag` is the load, if any, that CPU_FRAME stands for. */
static bool locate(const probe *self, unw_word_t value, int frame_tag, location *where)
{
    int tag = tag_of(self, value);
    bool indirect = tag >= CPU_REGISTER_COUNT && tag != frame_tag && value == tagged(tag);
    if (indirect) {
        value = self->loads[tag - CPU_REGISTER_COUNT];
        tag = tag_of(self, value);
    }
    if (tag < 0 || (tag >= CPU_REGISTER_COUNT && tag != frame_tag))
        return false;
    int64_t offset = (int64_t)(value - tagged(tag));
    if (offset <= -LOCATION_OFFSET_LIMIT || offset >= LOCATION_OFFSET_LIMIT)
        return false;
    *where = location_of(tag == frame_tag ? CPU_FRAME : tag, (int32_t)offset, indirect);
    return true;
}

static bool read_step(const probe *self, unw_cursor_t *cursor, unwind_rule *rule)
{
    unw_word_t value[CPU_TRACKED_COUNT];
    for (int role = 0; role < CPU_TRACKED_COUNT; role++)
        if (unw_get_reg(cursor, cpu_dwarf_number(role), &value[role]) != 0)
            value[role] = tagged(role);
    int frame_tag = tag_of(self, value[CPU_SP]);
    if (frame_tag < CPU_REGISTER_COUNT)
        frame_tag = -1;
    else if (!locate(self, tagged(frame_tag), -1, &rule->where[CPU_FRAME]))
        return false;
    for (int role = 0; role < CPU_TRACKED_COUNT; role++)
        if (!locate(self, value[role], frame_tag, &rule->where[role]))
            return false;
    /* A call leaves its return address in the frame. A signal saves it elsewhere, beside the frame's address.
     */
    if (frame_tag >= 0 && (rule->where[CPU_PC] & LOCATION_BASE) != CPU_FRAME)
        rule->flags = RULE_SIGNAL;
    cpu_correct_rule(rule);
    return true;
}

/* makecontext plants the start of a function as the return address of a coroutine's first frame. What comes
 * before that is padding, where a true return address would follow a call. */
static bool precedes_planted_return(probe *self)
{
    const uintptr_t next = self->address + 1;
    address_range function;
    uint8_t call[CPU_CALL_BYTES];
    return rules_function_extent(self->code, next, &function) && function.low == next &&
           !rules_function_extent(self->code, self->address, &function) &&
           read_data(self, next - sizeof call, call, sizeof call) && !cpu_call_target(call, next);
}

bool rules_read(const code_record *code, uintptr_t address, unwind_rule *rule)
{
    /* LOCK_CODE guards these, which a crash handler's small stack might not hold. */
    static probe self;
    static unw_cursor_t cursor;
    self = (probe){.code = code, .address = address, .block_address = UINTPTR_MAX};
    if (!address_space || !code->unwind_data || unw_init_remote(&cursor, address_space, &self) != 0)
        return false;
    int stepped = unw_step(&cursor);
    const bool is_root = stepped == 0 || (stepped < 0 && precedes_planted_return(&self));
    if (is_root)
        rule->flags = RULE_ROOT;
    return is_root || (stepped > 0 && read_step(&self, &cursor, rule));
}

bool rules_function_extent(const code_record *code, uintptr_t address, address_range *extent)
{
    probe self = {.code = code, .address = address, .block_address = UINTPTR_MAX};
    unw_proc_info_t info;
    if (!address_space || !code->unwind_data || find_procedure(address_space, address, &info, 0, &self) != 0)
        return false;
    *extent = (address_range){info.start_ip, info.end_ip};
    return true;
}
