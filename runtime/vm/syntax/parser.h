/* What the files of the parser share. It descends recursively, with one token of look-ahead. */
#ifndef LAPSE_VM_SYNTAX_PARSER_H
#define LAPSE_VM_SYNTAX_PARSER_H

#include "runtime/vm/syntax/lexer.h"
#include "runtime/vm/syntax/node.h"

/* How the surroundings change the meaning of tokens. */
typedef enum {
    MODE_STATEMENT = 0,
    MODE_SKIP_NEWLINES = 1 << 0,
    MODE_SPACE_SEPARATES = 1 << 1, /* in a matrix, and in a macro's arguments */
    MODE_NO_RANGE = 1 << 2,        /* between `?` and `:` */
    MODE_NO_WHERE = 1 << 3,
    MODE_INDEX = 1 << 4,     /* `begin` and `end` are values */
    MODE_GENERATOR = 1 << 5, /* `for` ends an expression */
} Mode;

typedef struct {
    Lexer lexer;
    unsigned mode;
    uint32_t depth, open_blocks, open_macros;
    bool used_end; /* the innermost index so far has `begin` or `end` */
    bool ends_in_semicolon;
    NodeList stack; /* the children of unfinished nodes */
} Parser;

/* ---- parser.c ---- */

static inline void parser_advance(Parser *parser)
{
    lexer_advance(&parser->lexer);
}

static inline void parser_skip_newlines(Parser *parser)
{
    while (parser->lexer.token.kind == TOKEN_NEWLINE)
        parser_advance(parser);
}

/* The next token, which is overwritten when the parser advances. */
static inline const Token *parser_peek(Parser *parser)
{
    if (parser->mode & MODE_SKIP_NEWLINES)
        parser_skip_newlines(parser);
    return &parser->lexer.token;
}

static inline bool parser_sees(Parser *parser, TokenKind kind)
{
    return parser_peek(parser)->kind == kind;
}

static inline bool parser_sees_operator(Parser *parser, OperatorRole role)
{
    return parser_sees(parser, TOKEN_OPERATOR) && parser->lexer.token.infix->role == role;
}

static inline bool parser_accept(Parser *parser, TokenKind kind)
{
    if (!parser_sees(parser, kind))
        return false;
    parser_advance(parser);
    return true;
}

/* Returns the mode to put back. */
static inline unsigned parser_set_mode(Parser *parser, unsigned mode)
{
    unsigned outer = parser->mode;
    parser->mode = mode;
    return outer;
}

bool parser_sees_word(Parser *parser, const char *word);
/* Whether the next token cannot start an expression because it ends one. */
bool parser_sees_closer(Parser *parser);
/* Takes the token that closes what `opening` began. */
void parser_close(Parser *parser, TokenKind kind, const Token *opening);
_Noreturn void parser_expected(Parser *parser, const char *what);
/* Counts one more level of nesting. The caller restores `depth`. */
void parser_descend(Parser *parser);

/* Gives the node the token's position. */
Node *parser_place(const Parser *parser, const Token *token, Node *node);
/* Makes a node of the next token, and takes that. */
Node *parser_take_leaf(Parser *parser, NodeKind kind, void *value);

static inline void parser_push(Parser *parser, Node *node)
{
    nodes_push(&parser->stack, node);
}

/* Makes a node of what was pushed since the stack had `mark` entries. */
Node *parser_collect(Parser *parser, NodeKind kind, uint32_t mark);

/* ---- operations.c ---- */

/* An expression in which commas make a tuple. */
Node *parse_statement(Parser *parser);
/* One that a comma ends. */
Node *parse_expression(Parser *parser);
/* One whose operators bind at least so tightly. */
Node *parse_operation(Parser *parser, Precedence loosest);
Node *parse_where_clauses(Parser *parser, Node *body);

/* ---- primaries.c ---- */

/* An atom with its calls, indices and fields. */
Node *parse_primary(Parser *parser);
Node *parse_suffixes(Parser *parser, Node *atom);
/* A name, an operator, or either in parentheses. */
Node *parse_any_name(Parser *parser);
/* From the `@`. */
Node *parse_macro_name(Parser *parser);

/* ---- brackets.c: each starts at the opening bracket ---- */

/* Pushes the items, and then NODE_KEYWORDS if there is a `;`. */
void parse_list(Parser *parser, TokenKind closer);
Node *parse_parentheses(Parser *parser);
/* Stops before the `)`. The caller restores the mode. */
Node *parse_inside_parentheses(Parser *parser);
/* Gives NODE_VECTOR, NODE_MATRIX or NODE_COMPREHENSION. */
Node *parse_brackets(Parser *parser, unsigned extra_mode);
/* After the word `for`. */
Node *parse_ranges(Parser *parser, bool in_loop);

/* ---- statements.c ---- */

/* A construct that starts with a keyword, or null if the next token starts none. */
Node *parse_keyword_form(Parser *parser);
/* The function that `do` starts. */
Node *parse_do(Parser *parser);
/* Stops at the keyword that ends the block. */
Node *parse_block(Parser *parser);
Node *parse_top_level(Parser *parser);

/* ---- deferred.c ---- */

/* Steps over a function's body. Null if it has to be parsed now. */
Node *parse_deferred(Parser *parser, bool short_form);

/* ---- strings.c ---- */

Node *parse_string(Parser *parser);
Node *parse_character(Parser *parser);

#endif
