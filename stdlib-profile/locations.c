/* The one place where return addresses become call addresses and garbage frames are dropped. */
#include "stdlib-profile/locations.h"

#include "runtime/debuginfo/debuginfo.h"
#include "runtime/debuginfo/shim_loader.h"
#include "runtime/process/describe.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

typedef enum { NOT_LOOKED_UP, SYMBOL_ONLY, COMPLETE } lookup_progress;

typedef struct {
    lapse_entry entry; /* never a return address */
    uint64_t word;
    const lapse_source_frame *frames;
    size_t frame_count;
    const char *image;
    lookup_progress progress; /* until it is complete, the place keeps its code from being forgotten */
    uint32_t next_waiting;    /* as in `waiting_by_object` */
} place;

/* `lock` guards all of these. The index of a place is that of its entry in `entries`. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static debuginfo info;
static interner entries_seen;
static ARRAY_OF(place) places;
static word_index places_by_word;
static word_index waiting_by_object; /* the first of its places that are not looked up, plus one */
static bool is_closed;               /* to every thread but `closer` */
static pthread_t closer;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void survive_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static void enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, survive_forks);
    take_lock();
    if (is_closed && !pthread_equal(closer, pthread_self())) {
        drop_lock();
        for (;;)
            nanosleep(&(struct timespec){.tv_sec = 3600}, NULL);
    }
}

void lapse_lookup_close(void)
{
    enter();
    is_closed = true;
    closer = pthread_self();
    drop_lock();
}

/* False for a garbage frame: a torn marker, or an address in no code. */
static bool hold_owner(lapse_entry entry, code_description *code)
{
    function_description function;
    switch (entry.kind) {
    case LAPSE_ENTRY_PC:
        return entry.value != 0 && entry.owner != 0 && code_acquire(entry.owner, code);
    case LAPSE_ENTRY_MARKER:
        return entry.value <= UINT32_MAX && function_describe(entry.owner, &function);
    default:
        return entry.kind == LAPSE_ENTRY_GAP;
    }
}

static uint32_t first_waiting(lapse_code object)
{
    uint32_t first = word_index_find(&waiting_by_object, object);
    return first == NO_INDEX ? 0 : first;
}

static void wait_for_object(uint32_t index)
{
    place *added = &places.items[index];
    added->next_waiting = first_waiting(added->entry.owner);
    word_index_put(&info.memory, &waiting_by_object, added->entry.owner, index + 1);
}

/* Zero for a garbage frame. */
static uint64_t word_for(lapse_entry entry)
{
    /* One byte back is inside the call instruction on every CPU. */
    if (entry.kind == LAPSE_ENTRY_RETURN)
        entry = (lapse_entry){entry.value ? entry.value - 1 : 0, entry.owner, LAPSE_ENTRY_PC};
    ARRAY_RESERVE(&info.memory, places, 1);
    uint32_t index = interner_add(&info.memory, &entries_seen, &entry, sizeof entry);
    if (index == places.count)
        ARRAY_APPEND(&info.memory, places, (place){.entry = entry});
    place *found = &places.items[index];
    code_description code = {0};
    if (found->word == 0 && hold_owner(entry, &code)) {
        bool is_free = entry.kind == LAPSE_ENTRY_PC && entry.value < NOT_AN_ADDRESS &&
                       word_index_find(&places_by_word, entry.value) == NO_INDEX;
        uint64_t word = is_free ? entry.value : NOT_AN_ADDRESS | index;
        word_index_put(&info.memory, &places_by_word, word, index);
        found->word = word;
        if (code.generated)
            wait_for_object(index);
    }
    return found->word;
}

static size_t translate(const lapse_entry *entries, size_t count, uint64_t *locations)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = word_for(entries[i]);
        if (word)
            locations[kept++] = word;
    }
    return kept;
}

static size_t translate_or_nothing(const lapse_entry *entries, size_t count, uint64_t *locations)
{
    if (ARENA_FAILED(&info.memory))
        return 0;
    return translate(entries, count, locations);
}

size_t lapse_locations(const lapse_entry *entries, size_t count, uint64_t *locations)
{
    if (!entries || !locations)
        return 0;
    enter();
    size_t kept = translate_or_nothing(entries, count, locations);
    drop_lock();
    return kept;
}

static lapse_source_frame marker_frame(lapse_entry entry)
{
    function_description function;
    function_describe(entry.owner, &function);
    return (lapse_source_frame){function.name, function.file, (uint32_t)entry.value, .interpreted = true,
                                .library = function.library};
}

static lapse_source_frame gap_frame(lapse_entry entry)
{
    char name[64] = "[frames left out]";
    if (entry.owner == LAPSE_GAP_IN_KERNEL)
        return (lapse_source_frame){.function = "[in the kernel]", .file = "[kernel]", .from_c = true};
    if (entry.value == 0)
        return (lapse_source_frame){.function = "[C frames not recorded]", .file = "", .from_c = true};
    if (entry.value != LAPSE_GAP_OF_ANY_LENGTH)
        snprintf(name, sizeof name, "[%" PRIu64 " frames left out]", entry.value);
    return (lapse_source_frame){.function = interner_string(&info.memory, &info.strings, name), .file = ""};
}

static void look_up_code(place *found, bool native_lines)
{
    debuginfo_resolve(&info, found->entry.owner, found->entry.value, native_lines);
    size_t count = info.frames.count;
    lapse_source_frame *frames = arena_allocate(&info.memory, count, sizeof *frames);
    for (size_t i = 0; i < count; i++) {
        debug_frame frame = info.frames.items[i];
        frames[i] = (lapse_source_frame){
            frame.function,          frame.file, frame.line, .from_c = frame.native, .inlined = i + 1 < count,
            .library = frame.library};
    }
    found->frames = frames;
    found->frame_count = count;
    found->image = info.frames.items[0].image;
    found->progress = native_lines || !frames[0].from_c ? COMPLETE : SYMBOL_ONLY;
    if (found->progress == COMPLETE)
        code_release(found->entry.owner);
}

/* Few generated objects stay open, so all that is wanted of one is read at once. */
static void look_up_waiting(lapse_code object, bool native_lines)
{
    for (uint32_t first; (first = first_waiting(object));) {
        place *waiting = &places.items[first - 1];
        if (waiting->progress == NOT_LOOKED_UP)
            look_up_code(waiting, native_lines);
        word_index_put(&info.memory, &waiting_by_object, object, waiting->next_waiting);
    }
}

static void look_up(place *found, bool native_lines)
{
    if (found->progress == COMPLETE || (found->progress == SYMBOL_ONLY && !native_lines))
        return;
    if (ARENA_FAILED(&info.memory))
        return;
    if (found->entry.kind == LAPSE_ENTRY_PC) {
        look_up_code(found, native_lines);
        look_up_waiting(found->entry.owner, native_lines);
        return;
    }
    lapse_source_frame frame =
        found->entry.kind == LAPSE_ENTRY_MARKER ? marker_frame(found->entry) : gap_frame(found->entry);
    found->frames = arena_copy(&info.memory, &frame, sizeof frame);
    found->frame_count = 1;
    found->progress = COMPLETE;
}

size_t location_frames(uint64_t location, bool native_lines, const lapse_source_frame **frames)
{
    static const lapse_source_frame CUT = {.function = "[stack cut short]", .file = ""};
    static const lapse_source_frame UNSEEN = {.function = "[no stack]", .file = ""};
    if (location == CUT_WORD || location == NO_STACK_WORD) {
        *frames = location == CUT_WORD ? &CUT : &UNSEEN;
        return 1;
    }
    size_t count = 0;
    enter();
    uint32_t index = word_index_find(&places_by_word, location);
    if (index != NO_INDEX) {
        look_up(&places.items[index], native_lines);
        *frames = places.items[index].frames;
        count = places.items[index].frame_count;
    }
    drop_lock();
    return count;
}

const char *location_image(uint64_t location)
{
    enter();
    const uint32_t index = word_index_find(&places_by_word, location);
    const char *image = index == NO_INDEX ? NULL : places.items[index].image;
    drop_lock();
    return image;
}

size_t lapse_lookup(uint64_t location, lapse_source_frame *frames, size_t capacity)
{
    const lapse_source_frame *found = NULL;
    size_t count = frames ? location_frames(location, true, &found) : 0;
    size_t written = count < capacity ? count : capacity;
    for (size_t i = 0; i < written; i++)
        frames[i] = found[i + 1 < written ? i : count - 1];
    return written;
}

const char *locations_problem(void)
{
    enter();
    const char *problem = shim_problem();
    drop_lock();
    return problem;
}
