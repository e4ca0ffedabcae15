/* From source text to a syntax tree, and what a REPL needs to know about its input. */
#ifndef LAPSE_VM_SYNTAX_SYNTAX_H
#define LAPSE_VM_SYNTAX_SYNTAX_H

#include "runtime/vm/source.h"
#include "runtime/vm/syntax/node.h"

/* Deeper nesting is refused, which bounds each recursion over a tree. */
enum { SYNTAX_DEPTH_LIMIT = 2000 };

/* A block of the top-level statements. Raises ParseError. */
Node *syntax_parse(const Source *source);
Node *syntax_parse_deferred(const Source *source, const Node *deferred);

/* Whether more lines could finish the text. False if it has any other error. */
bool syntax_is_incomplete(const char *text, size_t length);
/* Whether it parses, and its last token is `;`. */
bool syntax_ends_in_semicolon(const char *text, size_t length);

/* The keywords. A null ends them. */
extern const char *const syntax_words[];

/* The expression as Julia prints it. `*exact` is false if it has a block, which comes out as `...`. */
String *syntax_unparse(const Node *node, const char *file, bool *exact);

#endif
