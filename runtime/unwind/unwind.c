#include "runtime/unwind/unwind.h"
#include "runtime/process/code.h"
#include "runtime/unwind/rule-cache.h"

/* Only a signal frame may lead down the stack, so a limit on them rules out cycles. */
enum { SIGNAL_FRAME_LIMIT = 64 };
/* Each costs a system call. */
enum { DEAD_MARKER_LIMIT = 1024 };

enum { TOP_OF_STACK_BYTES = 32 };
/* Divides any page size. */
enum { PAGE_PART = 4096 };

/* Of an assembly routine that saves registers without saying so. */
enum { UNDECLARED_WORDS = 8, ROUTINE_BYTES = 2048 };

typedef uintptr_t __attribute__((may_alias, aligned(1))) any_word;

/* ---- Reading the stack ---- */

SYSTEM_READS_FRAMES static inline bool read_word(const stack_walk *walk, uintptr_t address, uintptr_t *word)
{
    if (__builtin_expect(range_holds(walk->readable, address, sizeof *word), 1)) {
        *word = *(const any_word *)(address + walk->shift);
        return true;
    }
    uintptr_t careful = 0;
    bool mapped = walk->off_stack && !walk->detached && system_read(address, &careful, sizeof careful);
    *word = careful;
    return mapped;
}

/* A longjmp leaves the frames that it passed over in the chain until the host has put it right. */
static void skip_dead_markers(stack_walk *walk)
{
    const address_range dead = {walk->stack.low, walk->readable.low};
    for (int hops = 0; hops < DEAD_MARKER_LIMIT && range_holds(dead, walk->marker, 1); hops++)
        if (!system_read(walk->marker + offsetof(lapse_frame, caller), &walk->marker, sizeof walk->marker))
            break;
}

static uintptr_t lowest_live_address(const stack_walk *walk, uintptr_t floor)
{
    uintptr_t low = (walk->registers.value[CPU_SP] - CPU_RED_ZONE) & -sizeof low;
    return low > floor ? low : floor;
}

/* Nothing is known about an alternate or a coroutine's stack, so there every read is a careful one. */
static void begin(stack_walk *walk)
{
    walk->begun = true;
    walk->off_stack = !range_holds(walk->stack, walk->registers.value[CPU_SP], 1);
    if (!walk->off_stack)
        walk->readable = (address_range){lowest_live_address(walk, walk->stack.low), walk->stack.high};
    const address_range used = walk->off_stack ? walk->stack : walk->readable;
    walk->markers_left = (used.high - used.low) / sizeof(lapse_frame);
    skip_dead_markers(walk);
}

static address_range remaining(const stack_walk *walk)
{
    address_range rest = {lowest_live_address(walk, walk->readable.low), walk->readable.high};
    if (walk->stop_at && walk->stop_at < rest.high)
        rest.high = walk->stop_at;
    return rest.low < rest.high ? rest : (address_range){0, 0};
}

size_t walk_remaining_bytes(const stack_walk *walk)
{
    address_range rest = remaining(walk);
    return rest.high - rest.low;
}

void walk_detach(stack_walk *walk, void *copy)
{
    walk->readable = remaining(walk);
    walk->shift = (uintptr_t)copy - walk->readable.low;
    walk->detached = true;
    system_copy_frames(copy, walk->readable.low, walk->readable.high - walk->readable.low);
}

size_t walk_detach_unknown(stack_walk *walk, char *copy, size_t room)
{
    const uintptr_t low = walk->registers.value[CPU_SP] - CPU_RED_ZONE;
    size_t size = 0;
    for (size_t part = PAGE_PART - low % PAGE_PART;
         size + part <= room && system_read(low + size, copy + size, part); part = PAGE_PART)
        size += part;
    walk->readable = (address_range){low, low + size};
    walk->shift = (uintptr_t)copy - low;
    walk->detached = true;
    return size;
}

/* ---- Recording ---- */

/* The inner half of a full array stays. After it comes a place for the gap, and then a ring. */
static size_t ring_start(const stack_walk *walk)
{
    return walk->capacity / 2 + 1;
}

static inline void record(stack_walk *walk, lapse_entry entry)
{
    size_t position = walk->recorded++;
    if (__builtin_expect(position >= walk->capacity, 0)) {
        if (ring_start(walk) >= walk->capacity)
            return;
        position = ring_start(walk) + walk->next_outer;
        walk->next_outer = position + 1 < walk->capacity ? walk->next_outer + 1 : 0;
    }
    walk->entries[position] = entry;
}

static void reverse(lapse_entry *first, lapse_entry *end)
{
    while (end - first > 1) {
        lapse_entry swapped = *first;
        *first++ = *--end;
        *end = swapped;
    }
}

static void mark_gap(stack_walk *walk)
{
    lapse_entry *ring = walk->entries + ring_start(walk), *end = walk->entries + walk->capacity;
    ring[-1] = (lapse_entry){.value = walk->recorded - walk->capacity + 1, .kind = LAPSE_ENTRY_GAP};
    reverse(ring, ring + walk->next_outer);
    reverse(ring + walk->next_outer, end);
    reverse(ring, end);
}

static void record_marker(stack_walk *walk)
{
    struct {
        uintptr_t caller;
        union {
            uintptr_t word;
            uint32_t function_and_line[2];
        };
    } frame;
    _Static_assert(sizeof frame == sizeof(lapse_frame), "a marker is read as two words");
    uintptr_t address = walk->marker;
    walk->marker = 0;
    if (!walk->markers_left || !read_word(walk, address, &frame.caller) ||
        !read_word(walk, address + offsetof(lapse_frame, function), &frame.word))
        return;
    walk->markers_left--;
    walk->marker = frame.caller;
    record(walk, (lapse_entry){frame.function_and_line[1], frame.function_and_line[0], LAPSE_ENTRY_MARKER});
}

/* `frame_end` is the caller's stack pointer, below which lie this frame's local variables. */
static inline void record_frame(stack_walk *walk, lapse_code owner, uintptr_t frame_end)
{
    if (walk->marker && range_holds(walk->stack, walk->registers.value[CPU_SP], 1))
        while (walk->marker && walk->marker < frame_end)
            record_marker(walk);
    if (walk->skip_first)
        walk->skip_first = false;
    else
        record(walk, (lapse_entry){walk->registers.value[CPU_PC], owner,
                                   walk->interrupted ? LAPSE_ENTRY_PC : LAPSE_ENTRY_RETURN});
}

/* What starts a coroutine seldom has unwind data, but no caller would fit above it. */
static bool is_at_top(const stack_walk *walk)
{
    return walk->stack.high && walk->stack.high - walk->registers.value[CPU_SP] <= TOP_OF_STACK_BYTES;
}

/* The interpreter's frames do not depend on unwind data, so a walk that was cut still has them. */
static bool finish(stack_walk *walk, lapse_walk_end end)
{
    while (end != LAPSE_END_ROOT && walk->marker)
        record_marker(walk);
    walk->end = end != LAPSE_END_ROOT && is_at_top(walk) ? LAPSE_END_ROOT : end;
    walk->too_deep = walk->recorded > walk->capacity;
    walk->length = walk->too_deep ? walk->capacity : walk->recorded;
    if (walk->too_deep && walk->capacity)
        mark_gap(walk);
    return true;
}

static bool finish_with_frame(stack_walk *walk, lapse_code owner, lapse_walk_end end)
{
    record_frame(walk, owner, 0);
    return finish(walk, end);
}

void walk_cut(stack_walk *walk, lapse_code owner)
{
    finish_with_frame(walk, owner, LAPSE_END_NO_RULE);
}

/* ---- Stepping ---- */

/* A return address may be the first byte of the next function, so the rule is that of the call. */
uintptr_t walk_address(const stack_walk *walk)
{
    return walk->registers.value[CPU_PC] - !walk->interrupted;
}

/* The loader tells nobody of dlclose, so a library's rules are checked once in each walk. */
static bool is_current(stack_walk *walk, uintptr_t address, const unwind_rule *rule)
{
    lapse_code *checked = &walk->checked_images[rule->owner % WALK_CHECKED_IMAGES];
    if (!(rule->flags & RULE_UNLOADABLE))
        return true;
    if (walk->shuns_libraries)
        return false;
    if (*checked == rule->owner)
        return true;
    if (code_record_of(rule->owner)->fingerprint != system_image_fingerprint(address))
        return false;
    *checked = rule->owner;
    return true;
}

/* What cannot be read is zero, which fails the checks of whichever frame comes to need it. */
SYSTEM_READS_FRAMES static inline uintptr_t evaluate(const stack_walk *walk, location where)
{
    uintptr_t value =
        walk->registers.value[where & LOCATION_BASE] + (uintptr_t)(intptr_t)(where >> LOCATION_OFFSET_SHIFT);
    if (where & LOCATION_INDIRECT)
        read_word(walk, value, &value);
    return value;
}

static inline uintptr_t evaluate_frame(const stack_walk *walk, location where)
{
    const int index = (where & LOCATION_BASE) - location_indexed_base(0);
    if (__builtin_expect(index < CPU_FIRST_OTHER, 1))
        return evaluate(walk, where);
    const uintptr_t *value = walk->registers.value, offset = (uintptr_t)(where >> LOCATION_OFFSET_SHIFT);
    uintptr_t word;
    read_word(walk, value[CPU_SP] + value[index] * sizeof word + offset, &word);
    return word;
}

static inline bool makes_progress(stack_walk *walk, const unwind_rule *rule, uintptr_t sp, uintptr_t pc)
{
    if (rule->flags & RULE_SIGNAL)
        return ++walk->signal_frames <= SIGNAL_FRAME_LIMIT;
    uintptr_t old_sp = walk->registers.value[CPU_SP];
    if (sp < old_sp || (!walk->interrupted && (!pc || sp == old_sp)))
        return false;
    /* Away from the thread's stack, only a read from memory that fails can end a runaway walk. */
    return walk->off_stack ? walk->interrupted || rule->where[CPU_PC] & LOCATION_INDIRECT
                           : sp <= walk->stack.high;
}

/* A thread's first frame has no record, or one without a return address. */
static bool ends_chain(const stack_walk *walk, const unwind_rule *rule, uintptr_t sp, uintptr_t pc)
{
    bool is_on_stack = sp > walk->registers.value[CPU_SP] && sp <= walk->stack.high;
    return rule->flags & RULE_RECORD && !walk->interrupted &&
           (!walk->registers.value[CPU_FP] || (is_on_stack && !pc));
}

/* Where the direct call before a return address went, or zero. */
static uintptr_t called_from(const stack_walk *walk, uintptr_t address)
{
    uint8_t call[CPU_CALL_BYTES];
    bool (*read)(uintptr_t, void *, size_t) = walk->read_foreign_code ? walk->read_foreign_code : system_read;
    return read(address - sizeof call, call, sizeof call) ? cpu_call_target(call, address) : 0;
}

static bool returns_from(const stack_walk *walk, uintptr_t address, uintptr_t callee_pc)
{
    return callee_pc - called_from(walk, address) < ROUTINE_BYTES;
}

/* A saved frame pointer is known by the return address next to where it points. */
static void find_saved_frame_pointer(stack_walk *walk, uintptr_t first, uintptr_t end)
{
    uintptr_t saved, beside;
    for (uintptr_t at = first; at < end && read_word(walk, at, &saved); at += sizeof saved)
        if (saved > end && read_word(walk, saved + sizeof saved, &beside) && called_from(walk, beside))
            walk->registers.value[CPU_FP] = saved;
}

/* Some of glibc's assembly, such as that under strtod and printf, pushes registers that its unwind data
 * leaves out, so that one of them was taken for the return address. The true one lies just above, and
 * proves itself by following a direct call to the routine. */
static bool find_true_return(stack_walk *walk)
{
    uintptr_t *value = walk->registers.value, callee_pc = walk->interrupted_callee, word;
    walk->interrupted_callee = 0;
    if (!callee_pc || returns_from(walk, value[CPU_PC], callee_pc))
        return false;
    for (size_t i = 0; i < UNDECLARED_WORDS && read_word(walk, value[CPU_SP] + i * sizeof word, &word); i++) {
        if (returns_from(walk, word, callee_pc)) {
            find_saved_frame_pointer(walk, value[CPU_SP] - sizeof word, value[CPU_SP] + i * sizeof word);
            value[CPU_PC] = word;
            value[CPU_SP] += (i + 1) * sizeof word;
            return true;
        }
    }
    return false;
}

static void forget_other_registers(cpu_registers *registers)
{
    for (int role = CPU_FIRST_OTHER; role < CPU_REGISTER_COUNT; role++)
        registers->value[role] = 0;
}

bool rec_backtrace_ctx(stack_walk *walk, rule_source *source)
{
    if (!walk->begun)
        begin(walk);
    uintptr_t *value = walk->registers.value;
    const uintptr_t stop_at = walk->stop_at ? walk->stop_at : UINTPTR_MAX;
    unwind_rule rule = {0};
    for (uintptr_t known = ~walk_address(walk); value[CPU_SP] < stop_at;) {
        uintptr_t address = walk_address(walk);
        if (address != known &&
            !(!walk->read_foreign_code && rule_cache_find(address, &rule) &&
              is_current(walk, address, &rule)) &&
            !(source && source(address, &rule)))
            return false;
        known = address;
        if (rule.flags & RULE_ROOT)
            return finish_with_frame(walk, rule.owner, LAPSE_END_ROOT);
        if (rule.flags & RULE_MISSING || (rule.flags & RULE_GUESSED && !walk->interrupted)) {
            if (find_true_return(walk))
                continue;
            return finish_with_frame(walk, rule.owner, LAPSE_END_NO_RULE);
        }

        value[CPU_FRAME] = evaluate_frame(walk, rule.where[CPU_FRAME]);
        uintptr_t sp = evaluate(walk, rule.where[CPU_SP]), pc = evaluate(walk, rule.where[CPU_PC]);
        uintptr_t fp = evaluate(walk, rule.where[CPU_FP]), kept = evaluate(walk, rule.where[CPU_KEPT]);
        pc &= cpu_address_mask;
        if (sp > stop_at && sp <= walk->stack.high)
            break;
        if (!makes_progress(walk, &rule, sp, pc))
            return finish_with_frame(walk, rule.owner,
                                     ends_chain(walk, &rule, sp, pc) ? LAPSE_END_ROOT : LAPSE_END_BAD_FRAME);
        record_frame(walk, rule.owner, sp);

        walk->interrupted_callee = walk->interrupted ? value[CPU_PC] : 0;
        value[CPU_SP] = sp;
        value[CPU_PC] = pc;
        value[CPU_FP] = fp;
        value[CPU_KEPT] = kept;
        if (walk->interrupted)
            forget_other_registers(&walk->registers);
        walk->interrupted = rule.flags & RULE_SIGNAL;
    }
    return finish(walk, walk->stop_at ? LAPSE_END_ROOT : LAPSE_END_BAD_FRAME);
}
