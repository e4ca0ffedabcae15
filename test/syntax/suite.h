/* The parts of the suite for the parser and lowering. Each runs on a hosted thread. */
#ifndef LAPSE_TEST_SYNTAX_SUITE_H
#define LAPSE_TEST_SYNTAX_SUITE_H

#include <stddef.h>
#include <stdint.h>

/* How many pieces of code have been checked against the rules of code.h. */
extern size_t verified_count;

/* Parses and lowers mutations of the script tests. */
void fuzz_scripts(uint64_t seed);

#endif
