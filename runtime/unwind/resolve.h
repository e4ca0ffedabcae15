/* Works out the rules that the cache lacks. It takes LOCK_CODE, so the sampling handler must not call it. */
#ifndef LAPSE_UNWIND_RESOLVE_H
#define LAPSE_UNWIND_RESOLVE_H

#include "runtime/unwind/unwind.h"

/* This always gives a rule, if only one that is marked RULE_MISSING, and it fills the cache. */
rule_source resolve_rule;
/* The same for the handler of a fatal signal. It fails rather than wait long for the lock. */
rule_source resolve_rule_or_give_up;

#endif
