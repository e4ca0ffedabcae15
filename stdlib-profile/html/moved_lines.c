#include "stdlib-profile/html/moved_lines.h"

#include <string.h>

typedef struct file_edit {
    bool is_followed;
    uint32_t *numbers; /* for each earlier line from 0, its later number or zero */
    size_t count;
} file_edit;

/* Each side has its own copy of a file's name. */
static const profile_source *hashed_source(const lapse_profile *side, const char *file)
{
    for (size_t i = 0; i < side->sources.count; i++)
        if (strcmp(side->sources.items[i].file, file) == 0)
            return side->sources.items[i].state < SOURCE_CONFLICTING ? &side->sources.items[i] : NULL;
    return NULL;
}

static source_lines text_of(report *owner, const lapse_profile *side, const profile_source *source)
{
    const lapse_profile *reported = owner->profile;
    owner->profile = side;
    const source_lines lines = source->size ? quotes_of(owner, source->file) : (source_lines){0};
    owner->profile = reported;
    return lines;
}

static const char *unindented(const source_lines *text, size_t index)
{
    return text->items[index] + strspn(text->items[index], " ");
}

static bool are_alike(const source_lines texts[SIDES], size_t earlier, size_t later)
{
    return strcmp(unindented(&texts[BEFORE], earlier), unindented(&texts[AFTER], later)) == 0;
}

/* Pairs the lines that each text has just once. */
static void pair_unique_lines(arena *memory, const source_lines texts[SIDES], uint32_t *numbers)
{
    struct {
        uint32_t counts[SIDES], indexes[SIDES];
    } *uses = arena_zeroed(memory, texts[BEFORE].count + texts[AFTER].count, sizeof *uses);
    interner distinct = {0};
    for (int side = BEFORE; side < SIDES; side++)
        for (uint32_t i = 0; i < texts[side].count; i++) {
            const char *line = unindented(&texts[side], i);
            const uint32_t use = interner_add(memory, &distinct, line, strlen(line));
            uses[use].counts[side]++;
            uses[use].indexes[side] = i;
        }
    for (size_t i = 0; i < distinct.all.count; i++)
        if (uses[i].counts[BEFORE] == 1 && uses[i].counts[AFTER] == 1)
            numbers[uses[i].indexes[BEFORE]] = uses[i].indexes[AFTER] + 1;
    arena_release(uses);
}

/* A line such as "end" goes with its neighbour, if it is next to that in both texts. */
static void pair_neighbours(const source_lines texts[SIDES], uint32_t *numbers)
{
    for (size_t i = 1; i < texts[BEFORE].count; i++)
        if (!numbers[i] && numbers[i - 1] && numbers[i - 1] < texts[AFTER].count &&
            are_alike(texts, i, numbers[i - 1]))
            numbers[i] = numbers[i - 1] + 1;
    for (size_t i = texts[BEFORE].count; i-- > 1;)
        if (!numbers[i - 1] && numbers[i] > 1 && are_alike(texts, i - 1, numbers[i] - 2))
            numbers[i - 1] = numbers[i] - 1;
}

static file_edit find_edit(moved_lines *self, const char *const files[SIDES])
{
    const lapse_profile *const *sides = self->changes->sides;
    const profile_source *earlier = hashed_source(sides[BEFORE], files[BEFORE]),
                         *later = hashed_source(sides[AFTER], files[AFTER]);
    if (!earlier || !later || memcmp(&earlier->hash, &later->hash, sizeof later->hash) == 0)
        return (file_edit){0};
    const source_lines texts[] = {text_of(self->owner, sides[BEFORE], earlier),
                                  text_of(self->owner, sides[AFTER], later)};
    if (!texts[BEFORE].count || !texts[AFTER].count) {
        self->lacks_text = true;
        return (file_edit){0};
    }
    uint32_t *numbers = arena_allocate(&self->owner->memory, texts[BEFORE].count, sizeof *numbers);
    pair_unique_lines(&self->owner->memory, texts, numbers);
    pair_neighbours(texts, numbers);
    return (file_edit){true, numbers, texts[BEFORE].count};
}

uint32_t moved_lines_follow(moved_lines *self, const char *file, uint32_t line, const char *later_file)
{
    const char *const files[] = {file, later_file};
    const uint32_t index = interner_add(&self->owner->memory, &self->pairs, files, sizeof files);
    if (index == self->edits.count)
        ARRAY_APPEND(&self->owner->memory, self->edits, find_edit(self, files));
    const file_edit *edit = &self->edits.items[index];
    return !edit->is_followed ? line : line <= edit->count ? edit->numbers[line - 1] : 0;
}
