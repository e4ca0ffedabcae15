#include "runtime/recorder/space.h"
#include "runtime/recorder/files.h"
#include "runtime/unwind/blocked.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    address_range extent;
    uintptr_t bias;
    uint64_t listing;
    code_source *file;
} loaded_image;

/* The walker's callbacks have no argument for these. */
static space *walked_space;
static stack_walk walk;
static int walked_memory;

space space_new(pid_t process, time_t since)
{
    return (space){
        .process = process, .images = TABLE_OF(loaded_image, 0), .generated = perf_map_new(process, since)};
}

void space_free(space *self)
{
    for (uint32_t i = 0; i < self->images.count; i++)
        files_release(((loaded_image *)self->images.items)[i].file);
    table_clear(&self->images);
    perf_map_close(&self->generated);
}

void space_add_image(space *self, const relay_image *image)
{
    const loaded_image added = {image->extent, image->bias, image->listing, files_find(image, self->process)};
    loaded_image *images = self->images.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->images.count; i++)
        if (range_compare(&images[i].extent, &added.extent) &&
            (!image->is_last || !images[i].listing || images[i].listing == added.listing))
            images[kept++] = images[i];
        else
            files_release(images[i].file);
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
        images->count && key.high ? bsearch(&key, images->items, images->count, sizeof *image, range_compare)
                                  : NULL;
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

static bool find_rule(uintptr_t address, unwind_rule *rule)
{
    const code_record *code = bring_home(&address);
    *rule = (unwind_rule){.flags = RULE_MISSING};
    return !code || !range_holds(code->extent, address, 1) || proc_own_view.rule_at(address, rule);
}

/* ---- A blocked thread's frame pointer ---- */

static bool read_memory(uintptr_t address, void *into, size_t size)
{
    return pread(walked_memory, into, size, (off_t)address) == (ssize_t)size;
}

static lapse_code find_code(uintptr_t address)
{
    const code_record *code = bring_home(&address);
    return code ? code->id : 0;
}

static bool find_function(uintptr_t address, address_range *extent)
{
    uintptr_t home = address;
    if (!bring_home(&home) || !proc_own_view.function_at(home, extent))
        return false;
    *extent = (address_range){extent->low + address - home, extent->high + address - home};
    return true;
}

void space_find_frame_pointer(space *self, int memory, cpu_registers *registers)
{
    walked_space = self;
    walked_memory = memory;
    blocked_find_frame_pointer(registers, &(process_view){read_memory, find_code, find_rule, find_function});
}

/* ---- Walking ---- */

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
                  : perf_map_entry(&walked_space->generated, address, round);
}

void space_walk(space *self, const copied_stack *copy, uint64_t round, kept_stack *into)
{
    static lapse_entry entries[STACK_ENTRY_LIMIT];
    walked_space = self;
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
    /* A return address that lay outside the copy was read as zero. */
    if (walk.length > 1 && !entries[walk.length - 1].value)
        walk.length--;
    kept_stack_set(into, &walk);
    for (uint32_t i = 0; i < into->stack.length; i++)
        if (into->memory[i].kind != LAPSE_ENTRY_GAP)
            bring_entry_home(&into->memory[i], round);
}
