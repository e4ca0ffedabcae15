/* Where a linked file has its code and its unwind data. Addresses are those that the file itself gives. */
#ifndef LAPSE_SUPPORT_FILE_LAYOUT_H
#define LAPSE_SUPPORT_FILE_LAYOUT_H

#include "runtime/support/range.h"

/* Linkers make two to five. */
enum { FILE_SEGMENT_LIMIT = 16 };

typedef struct {
    address_range range; /* only the part for which the file has bytes */
    uint64_t offset;
    bool is_code;
} file_segment;

typedef struct {
    file_segment segments[FILE_SEGMENT_LIMIT];
    size_t segment_count;
    address_range unwind_index, unwind_entries; /* .eh_frame_hdr and .eh_frame; either may be empty */
    file_segment unwind_data;                   /* the part of a segment that holds those two */
} file_layout;

#endif
