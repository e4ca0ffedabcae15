/* The strings, mappings, functions and locations of a pprof file, which may come in any order. */
#include "stdlib-profile/files/pprof.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    uint64_t name, file;
} string_pair;

/* Mappings or functions. */
typedef struct {
    word_index by_id;
    ARRAY_OF(string_pair) all;
} named_things;

const char *pprof_name_at(pprof_tables *tables, uint64_t index)
{
    if (index >= tables->strings.count)
        reading_refuse(tables->file, "is corrupt: it refers to string %" PRIu64 " of %zu", index,
                       tables->strings.count);
    if (!tables->names[index])
        tables->names[index] = reading_name(tables->file, tables->strings.items[index]);
    return tables->names[index];
}

static void claim_id(reading *file, word_index *ids, const char *kind, uint64_t id, uint32_t index)
{
    if (id == 0 || word_index_find(ids, id) != NO_INDEX)
        reading_refuse(file, "is corrupt: a %s has the id %" PRIu64 ", which is zero or taken", kind, id);
    word_index_put(file->memory, ids, id, index);
}

static void add_named(reading *file, named_things *things, const char *kind, uint64_t id, string_pair names)
{
    claim_id(file, &things->by_id, kind, id, (uint32_t)ARRAY_APPEND(file->memory, things->all, names));
}

static void check_outline(reading *file, byte_span message)
{
    size_t counts[PROFILE_STRING + 1] = {0};
    for (wire_field field; wire_take_field(file, &message, &field);)
        if (field.number <= PROFILE_STRING && ++counts[field.number] > MOST_RECORDS)
            reading_refuse(file, "has more than the limit of %d records of one kind", MOST_RECORDS);
}

static void read_named(pprof_tables *tables, byte_span message, named_things *mappings,
                       named_things *functions)
{
    reading *file = tables->file;
    uint64_t values[MAPPING_FIELDS];
    for (wire_field field; wire_take_field(file, &message, &field);) {
        if (field.number == PROFILE_STRING) {
            ARRAY_APPEND(file->memory, tables->strings, field.bytes);
        } else if (field.number == PROFILE_MAPPING) {
            wire_read_numbers(file, field.bytes, values, MAPPING_FIELDS);
            add_named(file, mappings, "mapping", values[MAPPING_ID], (string_pair){0, values[MAPPING_FILE]});
        } else if (field.number == PROFILE_FUNCTION) {
            wire_read_numbers(file, field.bytes, values, FUNCTION_FIELDS);
            uint64_t name = values[values[FUNCTION_NAME] ? FUNCTION_NAME : FUNCTION_SYSTEM_NAME];
            add_named(file, functions, "function", values[FUNCTION_ID],
                      (string_pair){name, values[FUNCTION_FILE]});
        }
    }
    if (tables->strings.count == 0 || span_size(tables->strings.items[0]) != 0)
        reading_refuse(file, "is not a whole pprof file: its strings do not start with the empty one");
    tables->names = arena_zeroed(file->memory, tables->strings.count, sizeof *tables->names);
}

static void add_frame(reading *file, lapse_source_frame frame)
{
    uint32_t index = profile_frame_for(file->profile, frame);
    if (ARRAY_APPEND(file->memory, file->profile->scratch, index) == MOST_STACK_FRAMES)
        reading_refuse(file, "has a location with more than the limit of %d lines", MOST_STACK_FRAMES);
}

/* Another profiler's frames all count as hosted ones, so that none is hidden. */
static void add_line(pprof_tables *tables, const named_things *functions, byte_span line, bool inlined)
{
    uint64_t id = 0, number = 0, kind = inlined ? KIND_INLINED : 0;
    for (wire_field field; wire_take_field(tables->file, &line, &field);) {
        id = field.number == LINE_FUNCTION ? field.value : id;
        number = field.number == LINE_NUMBER ? field.value : number;
        kind = field.number == LINE_KIND && field.value & KIND_KNOWN ? field.value : kind;
    }
    uint32_t function = word_index_find(&functions->by_id, id);
    if (function >= functions->all.count)
        reading_refuse(tables->file, "is corrupt: it refers to function %" PRIu64 ", which it lacks", id);
    string_pair names = functions->all.items[function];
    add_frame(tables->file,
              (lapse_source_frame){pprof_name_at(tables, names.name), pprof_name_at(tables, names.file),
                                   number <= UINT32_MAX ? (uint32_t)number : 0, kind & KIND_C,
                                   kind & KIND_INLINED, kind & KIND_INTERPRETED, kind & KIND_LIBRARY});
}

static void add_bare_address(reading *file, uint64_t address, const char *image)
{
    char name[32];
    snprintf(name, sizeof name, "0x%" PRIx64, address);
    add_frame(file, (lapse_source_frame){.function = profile_string(file->profile, name), .file = image});
}

static void read_location(pprof_tables *tables, byte_span message, const named_things *mappings,
                          const named_things *functions)
{
    reading *file = tables->file;
    uint64_t values[LOCATION_LINE];
    wire_read_numbers(file, message, values, LOCATION_LINE);
    file->profile->scratch.count = 0;
    /* All lines but the last were inlined, so each is added when the next is found. */
    byte_span line = {0};
    for (wire_field field; wire_take_field(file, &message, &field);) {
        if (field.number == LOCATION_LINE && line.at)
            add_line(tables, functions, line, true);
        line = field.number == LOCATION_LINE ? field.bytes : line;
    }
    const uint32_t mapping = word_index_find(&mappings->by_id, values[LOCATION_MAPPING]);
    const char *image =
        pprof_name_at(tables, mapping < mappings->all.count ? mappings->all.items[mapping].file : 0);
    if (line.at)
        add_line(tables, functions, line, false);
    else
        add_bare_address(file, values[LOCATION_ADDRESS], image);
    const uint32_t location = profile_location_of_scratch(file->profile, values[LOCATION_ADDRESS]);
    file->profile->locations.items[location].image = *image ? image : NULL;
    claim_id(file, &tables->locations, "location", values[LOCATION_ID], location);
}

void pprof_read_tables(pprof_tables *tables, byte_span message)
{
    named_things mappings = {0}, functions = {0};
    check_outline(tables->file, message);
    read_named(tables, message, &mappings, &functions);
    for (wire_field field; wire_take_field(tables->file, &message, &field);)
        if (field.number == PROFILE_LOCATION)
            read_location(tables, field.bytes, &mappings, &functions);
}
