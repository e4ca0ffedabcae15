#include "stdlib-profile/files/perf_lines.h"

/* The kernel's limit on a thread's name. */
enum { LONGEST_COMMAND = 15 };
enum { NANOSECOND_DIGITS = 9, MOST_DECIMAL_DIGITS = 19, MOST_HEX_DIGITS = 16 };
/* A word with this many hexadecimal digits is taken for an address where a name or a number could stand. */
enum { SURE_ADDRESS_DIGITS = 12 };

static bool parse_decimal(byte_span word, uint64_t *value)
{
    *value = 0;
    if (word.at == word.end || span_size(word) > MOST_DECIMAL_DIGITS)
        return false;
    for (; word.at < word.end && byte_is_digit(*word.at); word.at++)
        *value = *value * 10 + (uint64_t)(*word.at - '0');
    return word.at == word.end;
}

static bool parse_address(byte_span word, uint64_t *value)
{
    *value = 0;
    if (word.at == word.end || span_size(word) > MOST_HEX_DIGITS)
        return false;
    for (; word.at < word.end && (byte_is_digit(*word.at) || (*word.at >= 'a' && *word.at <= 'f')); word.at++)
        *value = *value << 4 | (uint64_t)(byte_is_digit(*word.at) ? *word.at - '0' : *word.at - 'a' + 10);
    return word.at == word.end;
}

static bool is_address(byte_span word)
{
    uint64_t ignored = 0;
    return parse_address(word, &ignored);
}

/* Seconds with a fraction, and then a colon. */
static bool parse_time(byte_span word, uint64_t *time_ns)
{
    if (!span_drop_end(&word, ":"))
        return false;
    const unsigned char *point = memchr(word.at, '.', span_size(word));
    uint64_t seconds = 0, fraction = 0;
    if (!point || !parse_decimal((byte_span){word.at, point}, &seconds) ||
        !parse_decimal((byte_span){point + 1, word.end}, &fraction) ||
        word.end - point > NANOSECOND_DIGITS + 1 || seconds >= INT64_MAX / 1000000000)
        return false;
    for (const unsigned char *at = word.end; at <= point + NANOSECOND_DIGITS; at++)
        fraction *= 10;
    *time_ns = seconds * 1000000000 + fraction;
    return true;
}

/* perf prints -1 for a thread that had already ended. */
static bool parse_id(byte_span word, uint32_t *id)
{
    uint64_t value = 0;
    const bool is_id = span_is(word, "-1") || (parse_decimal(word, &value) && value <= INT32_MAX);
    *id = is_id ? (uint32_t)value : 0;
    return is_id;
}

/* "TID" or "PID/TID". */
static bool parse_ids(byte_span word, perf_heading *heading)
{
    const unsigned char *slash = memchr(word.at, '/', span_size(word));
    uint32_t process = 0, thread = 0;
    if ((slash && !parse_id((byte_span){word.at, slash}, &process)) ||
        !parse_id((byte_span){slash ? slash + 1 : word.at, word.end}, &thread))
        return false;
    heading->has_process = slash;
    heading->process = process;
    heading->thread = thread;
    return true;
}

static bool is_cpu(byte_span word)
{
    uint32_t ignored = 0;
    return span_drop_start(&word, "[") && span_drop_end(&word, "]") && parse_id(word, &ignored);
}

/* Letters for the processor's mode and the like. */
static bool is_misc(byte_span word)
{
    while (word.at < word.end && *word.at && strchr("KUHGgMESp", *word.at))
        word.at++;
    return word.at == word.end;
}

static byte_span before_last_word(byte_span text)
{
    return span_trimmed((byte_span){text.at, span_last_word(text).at});
}

/* From the end, since a command may have spaces and digits. Says whether the text has a thread or a CPU. */
static bool parse_owner(byte_span text, perf_heading *heading)
{
    heading->command = text;
    if (is_misc(span_last_word(text)))
        text = before_last_word(text);
    const bool has_cpu = is_cpu(span_last_word(text));
    text = has_cpu ? before_last_word(text) : text;
    const bool has_ids = parse_ids(span_last_word(text), heading);
    if (has_ids || has_cpu)
        heading->command = has_ids ? before_last_word(text) : text;
    return has_ids || has_cpu;
}

/* A tracepoint's own fields, or the address of the data that was accessed, may come before the frame. */
static byte_span frame_in(byte_span text)
{
    for (const unsigned char *start = text.at; text.at < text.end;) {
        byte_span rest = text;
        const byte_span word = span_take_word(&rest);
        byte_span after = rest;
        const byte_span next = span_take_word(&after);
        if (is_address(word) && (word.at == start || span_size(word) >= SURE_ADDRESS_DIGITS) &&
            !(span_size(next) >= SURE_ADDRESS_DIGITS && is_address(next)))
            break;
        text = rest;
    }
    return text;
}

/* Without an event after it, a period must be told from an address that has no letters. */
static bool can_follow_a_period(byte_span text)
{
    const byte_span word = span_take_word(&text);
    return word.at == word.end || span_ends_with(word, ":") ||
           (is_address(word) && span_size(word) > 3 && !span_starts_with(text, "("));
}

static void parse_from_event(byte_span text, perf_heading *heading)
{
    byte_span rest = text, word = span_take_word(&rest);
    heading->is_record = span_starts_with(word, "PERF_RECORD_");
    if (span_drop_end(&word, ":")) {
        heading->event = word;
        text = rest;
    }
    heading->frame = frame_in(text);
}

bool perf_parse_timed_heading(byte_span line, perf_heading *heading)
{
    /* Most lines are frames, and looking for the colon first rules them out soonest. */
    for (const unsigned char *colon = line.at; (colon = memchr(colon, ':', (size_t)(line.end - colon)));) {
        colon++;
        uint64_t time_ns = 0;
        if ((colon < line.end && !byte_is_blank(*colon)) ||
            !parse_time(span_last_word((byte_span){line.at, colon}), &time_ns))
            continue;
        *heading = (perf_heading){.time_ns = time_ns};
        parse_owner(before_last_word((byte_span){line.at, colon}), heading);
        const byte_span after_time = span_trimmed((byte_span){colon, line.end});
        byte_span rest = after_time;
        heading->has_period =
            parse_decimal(span_take_word(&rest), &heading->period) && can_follow_a_period(rest);
        parse_from_event(heading->has_period ? rest : after_time, heading);
        return true;
    }
    return false;
}

/* The text before an event. A lone number there is the thread, unless only a period is left for it to be. */
static bool parse_owner_and_period(byte_span text, perf_heading *heading)
{
    const byte_span owner = before_last_word(text);
    heading->has_period = parse_decimal(span_last_word(text), &heading->period) &&
                          (owner.at == owner.end || parse_owner(owner, heading));
    return heading->has_period || parse_owner(text, heading) || span_size(text) <= LONGEST_COMMAND;
}

static bool parse_heading_with_event(byte_span line, perf_heading *heading)
{
    for (byte_span rest = line; rest.at < rest.end;) {
        const byte_span word = span_take_word(&rest);
        if (span_size(word) >= SURE_ADDRESS_DIGITS && is_address(word))
            break;
        if (span_ends_with(word, ":")) {
            parse_from_event((byte_span){word.at, line.end}, heading);
            return parse_owner_and_period(span_trimmed((byte_span){line.at, word.at}), heading);
        }
    }
    return false;
}

/* The frame starts at the first address that has a thread before it and a name after it. */
static bool parse_heading_with_frame(byte_span line, perf_heading *heading)
{
    for (byte_span rest = line; rest.at < rest.end;) {
        const byte_span word = span_take_word(&rest);
        byte_span after = rest;
        const byte_span name = span_take_word(&after);
        if (is_address(word) && name.at < name.end && !is_cpu(name) && !is_misc(name) &&
            (span_size(word) >= SURE_ADDRESS_DIGITS || span_size(name) <= 3 || !is_address(name)) &&
            parse_owner(span_trimmed((byte_span){line.at, word.at}), heading)) {
            heading->frame = (byte_span){word.at, line.end};
            return true;
        }
    }
    return false;
}

bool perf_parse_untimed_heading(byte_span line, perf_heading *heading)
{
    *heading = (perf_heading){0};
    return parse_heading_with_event(line, heading) || parse_heading_with_frame(line, heading) ||
           parse_owner(line, heading);
}

static byte_span without_offset(byte_span symbol)
{
    const unsigned char *plus = symbol.end;
    while (plus > symbol.at && *--plus != '+')
        continue;
    byte_span offset = {plus, symbol.end};
    return span_drop_start(&offset, "+0x") && is_address(offset) ? (byte_span){symbol.at, plus} : symbol;
}

static byte_span unless_unknown(byte_span name)
{
    return span_is(name, "[unknown]") ? (byte_span){name.at, name.at} : name;
}

/* A symbol may end in brackets too, as in "(anonymous namespace)::f(int)". */
static bool is_image(byte_span text)
{
    return span_starts_with(text, "[") || memchr(text.at, '/', span_size(text)) ||
           memchr(text.at, '.', span_size(text));
}

bool perf_parse_frame(byte_span line, perf_frame *frame)
{
    if (!parse_address(span_take_word(&line), &frame->address))
        return false;
    frame->inlined = span_drop_end(&line, "(inlined)");
    line = span_trimmed(line);
    frame->image = (byte_span){line.end, line.end};
    const unsigned char *open = span_opening_bracket(line);
    if (open && (open == line.at || byte_is_blank(open[-1])) &&
        is_image((byte_span){open + 1, line.end - 1})) {
        frame->image = unless_unknown(without_offset((byte_span){open + 1, line.end - 1}));
        span_drop_end(&frame->image, " (deleted)");
        line = span_trimmed((byte_span){line.at, open});
    }
    frame->symbol = unless_unknown(without_offset(line));
    return true;
}

perf_source perf_parse_source(byte_span line)
{
    perf_source source = {{line.at, line.at}, .inlined = span_drop_end(&line, "(inlined)")};
    line = span_trimmed(line);
    const unsigned char *open = span_opening_bracket(line);
    if (open && span_starts_with((byte_span){open, line.end}, "(discriminator "))
        line = span_trimmed((byte_span){line.at, open});
    const unsigned char *colon = line.end;
    while (colon > line.at && *--colon != ':')
        continue;
    byte_span digits = {colon, line.end};
    uint32_t number = 0;
    if (span_drop_start(&digits, ":") && parse_id(digits, &number) && number > 0) {
        source.file = (byte_span){line.at, colon};
        source.line = number;
    }
    return source;
}
