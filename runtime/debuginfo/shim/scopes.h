/* The functions of a unit, the calls that were inlined into them, and the entries that enclose a declaration.
 */
#ifndef LAPSE_DEBUGINFO_SHIM_SCOPES_H
#define LAPSE_DEBUGINFO_SHIM_SCOPES_H

#include "runtime/debuginfo/shim/unit.h"

/* Offsets of entries. */
typedef ARRAY_OF(uint64_t) scope_chain;

/* Sets the chain to the inlined calls at an address, innermost first, and then their function. It is empty if
 * no function is there. Returns where that part of the function starts. */
uint64_t scopes_at(dwarf_unit *unit, uint64_t address, scope_chain *chain);

/* Reads the nearest namespace, module, class or function around an entry. False if there is none. */
bool scopes_parent(const dwarf_entry *entry, dwarf_entry *parent);

/* False for a unit that lists no parameters at all, as with -g1. */
bool scopes_have_parameters(dwarf_unit *unit);

#endif
