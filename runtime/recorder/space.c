#include "runtime/recorder/space.h"
#include "runtime/recorder/files.h"
#include "runtime/sampler/lock.h"
#include "runtime/sampler/resolve.h"
#include "runtime/sampler/rule-cache.h"

#include <stdlib.h>
#include <string.h>

/* How far above its stack pointer a frame's record is looked for. */
enum { LARGEST_SEARCHED_FRAME = 256 * 1024 };

typedef struct {
    address_range extent;
    uintptr_t bias;
    uint64_t listing;
    code_source *file;
} loaded_image;

/* The walker's callbacks have no argument for these. */
static space *walked_space;
static stack_walk walk;
static bool lacks_frame_pointer;

space space_new(pid_t process, time_t since)
{
    return (space){.process = process, .since = since, .images = TABLE_OF(loaded_image, 0)};
}

void space_free(space *self)
{
    table_clear(&self->images);
    perf_map_free(&self->generated);
}

void space_add_image(space *self, const relay_image *image)
{
    const loaded_image added = {image->extent, image->bias, image->listing, files_find(image, self->process)};
    loaded_image *images = self->images.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->images.count; i++)
        if (range_compare(&images[i].extent, &added.extent) &&
            (!image->is_last || images[i].listing == added.listing))
            images[kept++] = images[i];
    self->images.count = kept;
    if (!added.file || table_append(&self->images, &added) == TABLE_NONE)
        return;
    for (images = self->images.items; kept && images[kept - 1].extent.low > added.extent.low; kept--)
        images[kept] = images[kept - 1];
    images[kept] = added;
}

/* Turns an address into that of the same instruction in the recorder. Null for one outside every image. */
static const code_record *bring_home(uintptr_t *address)
{
    const table *images = &walked_space->images;
    const address_range key = {*address, *address + 1};
    const loaded_image *image =
        images->count ? bsearch(&key, images->items, images->count, sizeof *image, range_compare) : NULL;
    const code_record *code = image ? files_code(image->file) : NULL;
    if (code)
        *address += code->description.bias - image->bias;
    return code;
}

static bool read_code(uintptr_t address, void *into, size_t size)
{
    const code_record *code = bring_home(&address);
    return code && range_holds(code->extent, address, size) && system_read(address, into, size);
}

static bool read_stack(uintptr_t address, uintptr_t *word)
{
    if (!range_holds(walk.readable, address, sizeof *word))
        return false;
    memcpy(word, (const void *)(address + walk.shift), sizeof *word);
    return true;
}

/* ---- A thread that is seen from outside, without its frame pointer ---- */

/* Zero if it is not known. */
static uintptr_t function_start(uintptr_t address)
{
    address_range extent = {0};
    uintptr_t home = address;
    const code_record *code = bring_home(&home);
    lock_take(LOCK_CODE);
    bool is_known = code && rules_function_extent(code, home, &extent);
    lock_drop(LOCK_CODE);
    return is_known ? address - (home - extent.low) : 0;
}

/* Whether the call before a return address can have led to the function that starts at `callee`. */
static bool may_return_from(uintptr_t address, uintptr_t callee)
{
    uint8_t call[CPU_CALL_BYTES], stub[CPU_STUB_BYTES];
    const uintptr_t caller = function_start(address - 1);
    if (!caller || !read_code(address - sizeof call, call, sizeof call))
        return false;
    const uintptr_t target = cpu_call_target(call, address);
    const bool is_indirect = !target || !read_code(target, stub, sizeof stub) || cpu_is_stub(stub);
    return is_indirect ? caller != callee : target == callee;
}

static bool find_rule(uintptr_t address, unwind_rule *rule);

static bool leads_to_root(uintptr_t frame_pointer)
{
    stack_walk trial = walk;
    trial.capacity = 0;
    trial.registers.value[CPU_FP] = frame_pointer;
    return rec_backtrace_ctx(&trial, find_rule) && trial.end == LAPSE_END_ROOT;
}

/* A frame's record ends in its return address, but earlier calls may have left others below it. */
static uintptr_t search_for_frame_pointer(uintptr_t pc)
{
    const uintptr_t sp = walk.registers.value[CPU_SP], callee = function_start(pc);
    uintptr_t address;
    for (uintptr_t at = sp; at - sp < LARGEST_SEARCHED_FRAME && read_stack(at + sizeof at, &address);
         at += 2 * sizeof at)
        if (may_return_from(address & cpu_address_mask, callee) && leads_to_root(at))
            return at;
    return 0;
}

/* ---- Walking ---- */

static bool find_rule(uintptr_t address, unwind_rule *rule)
{
    uintptr_t home = address, *frame_pointer = &walk.registers.value[CPU_FP];
    const code_record *code = bring_home(&home);
    if (!code || !range_holds(code->extent, home, 1))
        *rule = (unwind_rule){.flags = RULE_MISSING};
    else if (!rule_cache_find(home, rule))
        resolve_rule(home, rule);
    if (lacks_frame_pointer && !*frame_pointer && (rule->where[CPU_SP] & LOCATION_BASE) == CPU_FP) {
        lacks_frame_pointer = false;
        *frame_pointer = search_for_frame_pointer(address);
    }
    return true;
}

/* JITs and Go write no unwind data, but most keep a chain of frame records. One that has been followed may
 * end in a zero. */
static bool step_by_frame_pointer(bool has_stepped)
{
    uintptr_t *value = walk.registers.value, record = value[CPU_FP], outer, address;
    if (walk.end != LAPSE_END_NO_RULE || walk.too_deep)
        return false;
    if (!record && has_stepped)
        walk.end = LAPSE_END_ROOT;
    if (record < value[CPU_SP] || record % sizeof record || !read_stack(record, &outer) ||
        !read_stack(record + sizeof record, &address) || !address)
        return false;
    const bool is_chain = !outer || (outer > record && range_holds(walk.readable, outer, 1));
    uintptr_t home = address &= cpu_address_mask;
    if (!is_chain && !bring_home(&home))
        return false;
    walk.registers =
        (cpu_registers){{[CPU_SP] = record + 2 * sizeof record, [CPU_FP] = outer, [CPU_PC] = address}};
    walk.interrupted = false;
    return true;
}

static void bring_entry_home(lapse_entry *entry, uint64_t round)
{
    const uintptr_t back = entry->kind == LAPSE_ENTRY_RETURN;
    uintptr_t address = entry->value - back;
    const code_record *code = bring_home(&address);
    *entry = code ? (lapse_entry){address + back, code->id, entry->kind}
                  : perf_map_entry(&walked_space->generated, walked_space->process, address, round,
                                   walked_space->since);
}

void space_walk(space *self, const copied_stack *copy, uint64_t round, kept_stack *into)
{
    static lapse_entry entries[STACK_ENTRY_LIMIT];
    walked_space = self;
    lacks_frame_pointer = copy->lacks_frame_pointer;
    walk = (stack_walk){.registers = copy->registers,
                        .interrupted = true,
                        .stack = copy->stack,
                        .read_foreign_code = read_code,
                        .entries = entries,
                        .capacity = STACK_ENTRY_LIMIT,
                        .readable = copy->copied,
                        .shift = (uintptr_t)copy->bytes - copy->copied.low,
                        .begun = true,
                        .off_stack = !range_holds(copy->stack, copy->registers.value[CPU_SP], 1),
                        .detached = true};
    rec_backtrace_ctx(&walk, find_rule);
    for (bool has_stepped = false; step_by_frame_pointer(has_stepped); has_stepped = true)
        rec_backtrace_ctx(&walk, find_rule);
    kept_stack_set(into, &walk, false);
    for (uint32_t i = 0; i < into->stack.length; i++)
        if (into->memory[i].kind != LAPSE_ENTRY_GAP)
            bring_entry_home(&into->memory[i], round);
}
