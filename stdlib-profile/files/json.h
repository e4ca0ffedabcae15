/* Profiles in JSON. Jansson decodes a document into a tree many times its size, so the readers step through
 * the long objects and arrays with a cursor, and have it decode one item at a time. */
#ifndef LAPSE_PROFILE_FILES_JSON_H
#define LAPSE_PROFILE_FILES_JSON_H

#include "stdlib-profile/files/reading.h"

#include <jansson.h>

typedef struct {
    reading *file;
    const unsigned char *start; /* of the whole file */
    byte_span rest;
    bool is_first; /* an object or an array was just entered */
} json_cursor;

/* Tells from the start of a file. */
bool json_recognize(byte_span bytes);
/* Finds which format a whole file is in, and reads or refuses it. */
void json_read(reading *file, byte_span bytes, const char *sample_type);
/* These start at the top of the document, and take all of it. */
void cpuprofile_read(json_cursor *json);
void speedscope_read(json_cursor *json, const char *sample_type);

/* All that follow refuse a file that has something else than they expect. */

/* Steps into the object or the array that comes next; `bracket` is its first character. */
void json_enter(json_cursor *self, char bracket);
/* Steps to the value of the next member, and gives its name, which lasts until something else is decoded.
 * At the end of the object, it steps out and gives null. */
const char *json_next_member(json_cursor *self);
/* Steps to the next item. At the end of the array, it steps out and gives false. */
bool json_next_item(json_cursor *self);
/* Decodes the next value, which lasts until something else is decoded. */
json_t *json_take(json_cursor *self);
double json_take_number(json_cursor *self);
/* Passes over the next value, of any size. */
void json_skip(json_cursor *self);

/* The message is "is corrupt: line N", followed by `fault`. */
_Noreturn void json_refuse(const json_cursor *self, const char *fault);
double json_number_in(const json_cursor *self, const json_t *value);
/* A whole number that is neither negative nor NO_INDEX. */
uint32_t json_index_in(const json_cursor *self, const json_t *value);
/* Zero unless the value is a positive line number. */
uint32_t json_line_in(const json_t *value);
/* Empty unless the value is a string. */
byte_span json_text_in(const json_t *value);
/* The profile's own copy of a script's address, with a `file:` URL as a path. */
const char *json_path_of(const json_cursor *self, byte_span url);
/* An amount in whole units, within the limit on weights. */
uint64_t json_weight_of(const json_cursor *self, double amount);

#endif
