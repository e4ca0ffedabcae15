/* The account of a recorded thread: it weighs the stacks that come, looks for waits, and stores both. */
#ifndef LAPSE_RECORDER_ACCOUNT_H
#define LAPSE_RECORDER_ACCOUNT_H

#include "runtime/recorder/space.h"
#include "runtime/recorder/watch.h"
#include "runtime/sampler/timing/dues.h"

/* What all the accounts of a recording share. */
typedef struct {
    lapse_mode mode;
    uint64_t interval_ns, round;
    uint64_t cpu_ns;   /* that samples account for */
    lapse_stats stats; /* yet to be added to the store's */
} books;

typedef struct {
    relay_thread facts; /* as of the latest record */
    books *books;
    space *space;
    uint32_t id; /* in the store; zero until it has a sample */
    uint64_t time_ns, cpu_ns;
    bool has_news, is_renamed;

    dues dues;
    kept_stack latest, latest_in_kernel, latest_large;
    bool was_large; /* the last of the stacks */

    watch watch;
    watch_times times; /* at the last look */
    uint64_t paid_ready_ns;
    bool is_blocked, was_seen_twice;
    lapse_state cause;
    kept_stack blocked;
    int64_t paid_blocked_ns;
} account;

/* `counted_cpu_ns` is the part of the thread's CPU time that an earlier program has accounted for. */
void account_open(account *self, books *shared, space *home, const relay_record *first,
                  uint64_t counted_cpu_ns);
/* For every record from the thread. */
void account_take(account *self, const relay_record *record);
/* Once in each round. */
void account_look(account *self);
/* Stores all the time that the thread is owed, if it lived until `end_ns`. */
void account_close(account *self, uint64_t end_ns);

/* Stores CPU time that belongs to no thread that was recorded. */
void books_add_unrecorded(books *self, uint64_t cpu_ns);
/* Adds `stats` to the store's. */
void books_post(books *self);

#endif
