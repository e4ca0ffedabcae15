/* Collapsed stacks: on each line, frames from the root with semicolons between them, and then a count. */
#include "stdlib-profile/files/reading.h"

#include <string.h>

typedef struct {
    reading *file;
    interner texts; /* of frames; each has the location of its own index in `locations` */
    ARRAY_OF(uint32_t) locations, stack;
    ARRAY_OF(byte_span) doubtful; /* lines that may be comments or stacks */
    bool has_comments;
    bool has_single_count; /* some line has no number before its count */
} collapsed;

/* async-profiler ends a Java method's name with how it ran: inlined, interpreted or from either compiler. */
static byte_span without_tier(byte_span name)
{
    static const char *const TIERS[] = {"_[j]", "_[i]", "_[0]", "_[1]"};
    for (size_t i = 0; i < sizeof TIERS / sizeof *TIERS; i++)
        if (span_size(name) > strlen(TIERS[i]) && span_ends_with(name, TIERS[i]))
            return (byte_span){name.at, name.end - strlen(TIERS[i])};
    return name;
}

/* Lapse ends an allocation's stack with its type in square brackets. Under a line of hosted code that is
 * a note, and its amount belongs to the line. Anywhere else it is a frame, such as "[libc.so.6]". */
static bool is_allocated_type(const collapsed *self, byte_span text)
{
    const lapse_profile *profile = self->file->profile;
    if (self->stack.count == 0 || *text.at != '[')
        return false;
    const profile_location *caller = &profile->locations.items[self->stack.items[self->stack.count - 1]];
    const unsigned char *file = (const unsigned char *)profile->frames.items[caller->frames[0]].file;
    return span_ends_with((byte_span){file, file + strlen((const char *)file)}, ".jl");
}

/* "name (file:line)" has a place. Anything else is all name. */
static lapse_source_frame frame_from(const collapsed *self, byte_span text)
{
    reading *file = self->file;
    const unsigned char *open = span_opening_bracket(text), *digits = text.end - 1;
    uint64_t line = 0, scale = 1;
    for (; open && byte_is_digit(digits[-1]) && scale < 1000000000; scale *= 10)
        line += (uint64_t)(*--digits - '0') * scale;
    if (!open || open == text.at || open[-1] != ' ' || scale == 1 || digits[-1] != ':')
        return (lapse_source_frame){.function = reading_name(file, without_tier(text)),
                                    .file = profile_string(file->profile, ""),
                                    .library = is_allocated_type(self, text)};
    byte_span path = {open + 1, digits - 1};
    const bool library = span_starts_with(path, LIBRARY_PREFIX);
    path.at += library ? strlen(LIBRARY_PREFIX) : 0;
    return (lapse_source_frame){.function = reading_name(file, (byte_span){text.at, open - 1}),
                                .file = reading_name(file, path),
                                .line = (uint32_t)line,
                                .library = library};
}

static uint32_t location_for(collapsed *self, byte_span text)
{
    lapse_profile *profile = self->file->profile;
    uint32_t index = interner_add(&profile->memory, &self->texts, text.at, span_size(text));
    reading_check_room(self->file, index, "distinct frames");
    if (index == self->locations.count) {
        uint32_t location = reading_location(self->file, frame_from(self, text), index + 1);
        ARRAY_APPEND(&profile->memory, self->locations, location);
    }
    return self->locations.items[index];
}

static uint32_t stack_from(collapsed *self, byte_span text)
{
    lapse_profile *profile = self->file->profile;
    const bool is_unseen = span_is(text, "[no stack]");
    text.at = is_unseen ? text.end : text.at;
    self->stack.count = 0;
    while (text.at < text.end && self->stack.count <= MOST_STACK_FRAMES) {
        const unsigned char *end = memchr(text.at, ';', span_size(text));
        const byte_span frame = span_trimmed((byte_span){text.at, end ? end : text.end});
        if (frame.at < frame.end) {
            uint32_t location = location_for(self, frame);
            ARRAY_APPEND(&profile->memory, self->stack, location);
        }
        text.at = end ? end + 1 : text.end;
    }
    return reading_stack_from_root(self->file, self->stack.items, self->stack.count, is_unseen);
}

/* Parsed here since strtod follows the host's locale. */
static uint64_t weight_from(collapsed *self, byte_span text)
{
    const unsigned char *at = text.at;
    uint64_t weight = 0;
    for (; at < text.end && byte_is_digit(*at); at++)
        weight = reading_weight(self->file, weight, 10) + (uint64_t)(*at - '0') * WEIGHT_OF_A_COUNT;
    if (at > text.at && at < text.end && *at == '.')
        for (uint64_t scale = WEIGHT_OF_A_COUNT / 10; ++at < text.end && byte_is_digit(*at); scale /= 10)
            weight += (uint64_t)(*at - '0') * scale;
    if (at < text.end)
        reading_refuse(
            self->file,
            "is in no known format: as collapsed stacks, line %zu does not end in a count. " READABLE_FORMATS,
            self->file->lines_read);
    return weight;
}

static bool is_number(byte_span word)
{
    for (const unsigned char *at = word.at; at < word.end; at++)
        if (!byte_is_digit(*at) && (*at != '.' || at == word.at))
            return false;
    return word.at < word.end;
}

static byte_span first_word(byte_span text)
{
    const unsigned char *end = text.at;
    while (end < text.end && !byte_is_blank(*end) && *end != ';')
        end++;
    return (byte_span){text.at, end};
}

/* Such as "#3" or "#outer#12". The name starts with `#`. */
static bool is_closure(byte_span name)
{
    const unsigned char *digits = name.end;
    while (byte_is_digit(digits[-1]))
        digits--;
    return digits < name.end && digits[-1] == '#';
}

typedef enum { LINE_STACK, LINE_COMMENT, LINE_DOUBTFUL } line_kind;

/* A function's name may start with `#` too, as those of closures and of private methods do. */
static line_kind kind_of_line(const collapsed *self, byte_span stack, byte_span count)
{
    if (*(stack.at < stack.end ? stack.at : count.at) != '#')
        return LINE_STACK;
    const byte_span word = first_word(stack);
    const unsigned char *after = word.at;
    while (after < word.end && *after == '#')
        after++;
    if (after == word.end || !is_number(count))
        return LINE_COMMENT;
    if (!is_closure(word) && (span_ends_with(word, ":") || memchr(word.at, '=', span_size(word))))
        return LINE_COMMENT;
    if (memchr(stack.at, ';', span_size(stack)) || (word.end == stack.end && is_closure(word)))
        return LINE_STACK;
    return frame_from(self, stack).line ? LINE_STACK : LINE_DOUBTFUL;
}

static void add_line(collapsed *self, byte_span stack, uint64_t weight)
{
    self->has_single_count |= !is_number(span_last_word(stack));
    lapse_sample sample = {.thread = 1, .task = 1, .weight = weight};
    sample.stack = stack_from(self, stack);
    reading_add_sample(self->file, sample);
}

static void read_line(collapsed *self, byte_span text)
{
    const byte_span count = span_last_word(text), stack = span_trimmed((byte_span){text.at, count.at});
    const line_kind kind = kind_of_line(self, stack, count);
    self->has_comments |= kind != LINE_STACK;
    if (kind == LINE_STACK) {
        add_line(self, stack, weight_from(self, count));
    } else if (kind == LINE_DOUBTFUL) {
        reading_check_room(self->file, self->doubtful.count, "comments");
        const unsigned char *copy = arena_copy(self->file->memory, text.at, span_size(text));
        ARRAY_APPEND(self->file->memory, self->doubtful, (byte_span){copy, copy + span_size(text)});
    }
}

/* A line such as "#name 5" is a stack only if some other stack has that frame. */
static void settle_doubtful_lines(collapsed *self)
{
    for (size_t i = 0; i < self->doubtful.count; i++) {
        const byte_span text = self->doubtful.items[i], count = span_last_word(text);
        const byte_span frame = span_trimmed((byte_span){text.at, count.at});
        if (interner_add(&self->file->profile->memory, &self->texts, frame.at, span_size(frame)) <
            self->locations.count)
            add_line(self, frame, weight_from(self, count));
    }
}

bool collapsed_could_start(byte_span bytes)
{
    return is_number(span_last_word(span_trimmed(span_take_line(&bytes))));
}

void collapsed_read(reading *file, byte_span bytes)
{
    collapsed self = {.file = file};
    for (byte_span line; reading_line(file, &bytes, &line);)
        if (line.at < line.end)
            read_line(&self, line);
    settle_doubtful_lines(&self);
    lapse_profile *profile = file->profile;
    if (profile->samples.count == 0)
        reading_refuse(file, "has only blank lines%s", self.has_comments ? " and comments" : "");
    if (!self.has_single_count)
        reading_refuse(file,
                       "has two counts on each line, so it is a comparison of collapsed stacks, as from "
                       "difffolded.pl; give the two original files to `lapse diff`");
    /* A count may be samples, but also cycles, bytes or microseconds. */
    profile->samples_unknown = true;
    profile->counts_only = true;
    profile->measure = profile_string(profile, "samples");
    profile->stats.stacks_walked = profile->stats.weight / WEIGHT_OF_A_COUNT;
}
