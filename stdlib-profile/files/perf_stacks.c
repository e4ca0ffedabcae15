#include "stdlib-profile/files/perf_stacks.h"

#include "stdlib-profile/files/perf_lines.h"

#include <inttypes.h>

/* The kernel has the top half of the address space. The last few values are markers in a call chain, and perf
 * ends a chain with the very last where it could not unwind further. */
static const uint64_t FIRST_KERNEL_ADDRESS = UINT64_C(0xffff000000000000), FIRST_MARKER = (uint64_t)-4095;

typedef struct known_frame {
    const char *function; /* null if the line is not a frame */
    const char *image;
    uint64_t address;
    bool inlined, in_kernel;
    /* The location that it last had, and what that depended on. */
    uint32_t location, last_source;
    const char *last_image;
} known_frame;

typedef struct known_source {
    const char *file;
    uint32_t line;
    bool inlined;
} known_source;

typedef struct pending_frame {
    uint32_t frame, source; /* NO_INDEX without a source line */
} pending_frame;

static known_frame learn_frame(reading *file, byte_span line)
{
    perf_frame parsed;
    if (!perf_parse_frame(line, &parsed))
        return (known_frame){0};
    char address[sizeof "0x0123456789abcdef"];
    snprintf(address, sizeof address, "0x%" PRIx64, parsed.address);
    return (known_frame){reading_name(file, span_size(parsed.symbol) ? parsed.symbol : span_of(address)),
                         reading_name(file, parsed.image), parsed.address, parsed.inlined,
                         .in_kernel = parsed.address >= FIRST_KERNEL_ADDRESS ||
                                      span_starts_with(parsed.image, "[kernel.")};
}

bool perf_stacks_add_frame(perf_stacks *self, byte_span line)
{
    reading *file = self->file;
    const uint32_t index = interner_add(file->memory, &self->frame_texts, line.at, span_size(line));
    if (index == self->frames.count) {
        reading_check_room(file, index, "distinct frames");
        ARRAY_APPEND(file->memory, self->frames, learn_frame(file, line));
    }
    if (!self->frames.items[index].function)
        return false;
    /* One frame beyond the limit is enough for the stack to be refused. */
    if (self->pending.count <= MOST_STACK_FRAMES)
        ARRAY_APPEND(file->memory, self->pending, (pending_frame){index, NO_INDEX});
    return true;
}

bool perf_stacks_add_source(perf_stacks *self, byte_span line)
{
    reading *file = self->file;
    if (self->pending.count == 0 || self->pending.items[self->pending.count - 1].source != NO_INDEX)
        return false;
    const uint32_t index = interner_add(file->memory, &self->source_texts, line.at, span_size(line));
    if (index == self->sources.count) {
        const perf_source parsed = perf_parse_source(line);
        reading_check_room(file, index, "distinct source lines");
        ARRAY_APPEND(file->memory, self->sources,
                     (known_source){reading_name(file, parsed.file), parsed.line, parsed.inlined});
    }
    self->pending.items[self->pending.count - 1].source = index;
    return true;
}

void perf_stacks_keep_last(perf_stacks *self)
{
    self->pending.items[0] = self->pending.items[self->pending.count - 1];
    self->pending.count = 1;
}

/* The address is left out, so that stacks that differ only in their instructions are one. */
static uint32_t location_for(perf_stacks *self, pending_frame pending, const char *image)
{
    known_frame *frame = &self->frames.items[pending.frame];
    if (frame->last_image != image || frame->last_source != pending.source) {
        const known_source source =
            pending.source == NO_INDEX ? (known_source){0} : self->sources.items[pending.source];
        const lapse_source_frame whole = {.function = frame->function,
                                          .file = source.line ? source.file : image,
                                          .line = source.line,
                                          .from_c = true,
                                          .inlined = frame->inlined || source.inlined,
                                          .library = frame->in_kernel};
        frame->location = reading_location(self->file, whole, 0);
        self->file->profile->locations.items[frame->location].image = image[0] ? image : NULL;
        frame->last_image = image;
        frame->last_source = pending.source;
    }
    return frame->location;
}

void perf_stacks_finish(perf_stacks *self, lapse_sample *sample)
{
    reading *file = self->file;
    const known_frame *caller = NULL;
    const char *image = NULL;
    bool cut = self->pending.count == 0;
    self->locations.count = 0;
    for (size_t i = self->pending.count; i-- > 0;) {
        const known_frame *frame = &self->frames.items[self->pending.items[i].frame];
        if (frame->address >= FIRST_MARKER) {
            cut |= !caller;
            continue;
        }
        /* perf names the image only for the function that the others at an address were inlined into. */
        image = !frame->image[0] && caller && caller->address == frame->address ? image : frame->image;
        const uint32_t location = location_for(self, self->pending.items[i], image);
        ARRAY_APPEND(file->memory, self->locations, location);
        caller = frame;
    }
    self->pending.count = 0;
    sample->activity = caller && caller->in_kernel ? LAPSE_ACTIVITY_KERNEL : LAPSE_ACTIVITY_OWN_CODE;
    sample->stack = reading_stack_from_root(file, self->locations.items, self->locations.count, cut);
}
