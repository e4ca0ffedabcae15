/* The memory in which recorded processes leave records for their recorder. It is a System V segment, which
 * takes no descriptor and no file, and which a forked child keeps whatever it gives up.
 *
 * The header is followed by lanes. A writer takes any lane that is free and has room, by putting its thread
 * id in the lane's state. It appends one record, and publishes it by storing the new end without the id. The
 * recorder copies what is published and swaps the state back to zero, so that the same few pages serve again
 * and again. Records are numbered, which puts those of different lanes in order. */
#ifndef LAPSE_RECORDER_RELAY_H
#define LAPSE_RECORDER_RELAY_H

#include "runtime/process/files.h"
#include "runtime/unwind/cpu.h"

#include <stdatomic.h>
#include <sys/types.h>

enum {
    RELAY_WIDE_LANES = 6,                /* each is mostly taken for microseconds at a time */
    RELAY_LANE_BYTES = (8 << 20) + 4096, /* holds all of a stack of the usual limit */
    /* The others serve while writers that have lost their CPU hold those. */
    RELAY_LANES = RELAY_WIDE_LANES + 128,
    RELAY_NARROW_LANE_BYTES = 128 << 10,
    RELAY_WRITER_SHIFT = 32,
    RELAY_NAME_BYTES = 16,
};

/* In place of the id of a thread in a namespace that the recorder does not share. */
#define RELAY_FAR_WRITER UINT32_MAX

typedef struct {
    uint64_t key; /* the second half of the address, which tells the segment from another with its id */
    uint64_t interval_ns;
    uint32_t mode;
    bool uses_perf;
    atomic_bool is_closed;
    _Atomic uint64_t next_number;
    struct {
        _Alignas(64) _Atomic uint64_t state;
    } lanes[RELAY_LANES];
} relay;

enum {
    RELAY_BYTES = sizeof(relay) + (size_t)RELAY_WIDE_LANES * RELAY_LANE_BYTES +
                  (size_t)(RELAY_LANES - RELAY_WIDE_LANES) * RELAY_NARROW_LANE_BYTES
};

static inline size_t relay_lane_bytes(size_t lane)
{
    return lane < RELAY_WIDE_LANES ? RELAY_LANE_BYTES : RELAY_NARROW_LANE_BYTES;
}

static inline char *relay_lane(relay *self, size_t lane)
{
    const size_t wide = lane < RELAY_WIDE_LANES ? lane : RELAY_WIDE_LANES;
    return (char *)(self + 1) + wide * RELAY_LANE_BYTES + (lane - wide) * RELAY_NARROW_LANE_BYTES;
}

/* Every record says all that is known of its thread, so none depends on one that found no room. */
typedef struct {
    uint64_t process_number; /* new at each fork and exec */
    pid_t process, thread;
    uint64_t began_ns, began_cpu_ns;
    uint64_t lost_cpu_ns; /* its CPU clock when a stack last found no room */
    uint64_t ready_ns;    /* its wait for a CPU when it last sent its clocks, in wall-clock mode */
    address_range stack;
    char name[RELAY_NAME_BYTES];
    uint32_t clock;               /* a lapse_clock, or zero */
    uint8_t in_our_pid_namespace; /* the ids mean the same to the recorder */
    uint8_t ran_loader;           /* it is the first thread of a program */
} relay_thread;

typedef enum {
    RELAY_CLOCKS, /* only brings the thread's clocks up to date */
    RELAY_EXEC,   /* the same, and the thread may go on as another program */
    RELAY_END,    /* the same, for the last time */
    RELAY_STACK,  /* followed by a relay_stack */
    RELAY_IMAGE,  /* followed by a relay_image */
} relay_kind;

typedef struct {
    uint32_t size; /* of the whole record, in whole words */
    uint16_t kind, cpu;
    uint64_t number, time_ns, cpu_ns;
    relay_thread thread;
} relay_record;

typedef struct {
    uint64_t is_from_perf;
    cpu_registers registers;
    address_range copied;
    uint64_t is_large; /* one that has no bytes then stands for the last large one again */
    char bytes[];
} relay_stack;

/* The images that a program starts with are of listing zero, and stay. Whenever another may have gone, the
 * process starts a new listing of the others. */
typedef struct {
    address_range extent;
    uint64_t bias, header_hash, listing;
    uint64_t is_last;
    char path[];
} relay_image;

#endif
