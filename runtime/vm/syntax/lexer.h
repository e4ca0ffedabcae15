/* Splits source text into tokens, one at a time. The parser reads the inside of a string itself. */
#ifndef LAPSE_VM_SYNTAX_LEXER_H
#define LAPSE_VM_SYNTAX_LEXER_H

#include "runtime/vm/source.h"
#include "runtime/vm/syntax/operator.h"

/* clang-format off */
#define KEYWORDS(X)                                                                                          \
    X(BAREMODULE, baremodule) X(BEGIN, begin) X(BREAK, break) X(CATCH, catch) X(CONST, const)                \
    X(CONTINUE, continue) X(DO, do) X(ELSE, else) X(ELSEIF, elseif) X(END, end) X(EXPORT, export)            \
    X(FALSE, false) X(FINALLY, finally) X(FOR, for) X(FUNCTION, function) X(GLOBAL, global) X(IF, if)        \
    X(IMPORT, import) X(LET, let) X(LOCAL, local) X(MACRO, macro) X(MODULE, module) X(QUOTE, quote)          \
    X(RETURN, return) X(STRUCT, struct) X(TRUE, true) X(TRY, try) X(USING, using) X(WHILE, while)
/* clang-format on */

typedef enum {
    TOKEN_END_OF_INPUT,
    TOKEN_NEWLINE,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_OPERATOR,
    TOKEN_OPEN_STRING,
    TOKEN_APOSTROPHE,
    TOKEN_AT,
    TOKEN_COMMA,
    TOKEN_SEMICOLON,
    TOKEN_OPEN_PARENTHESIS,
    TOKEN_CLOSE_PARENTHESIS,
    TOKEN_OPEN_BRACKET,
    TOKEN_CLOSE_BRACKET,
    TOKEN_OPEN_BRACE,
    TOKEN_CLOSE_BRACE,
#define KEYWORD_TOKEN(name, text) TOKEN_##name,
    KEYWORDS(KEYWORD_TOKEN)
#undef KEYWORD_TOKEN
} TokenKind;

enum { FIRST_KEYWORD = TOKEN_BAREMODULE };

typedef struct {
    TokenKind kind;
    bool spaced; /* white space or a comment comes just before it */
    bool dotted; /* an operator that broadcasts, such as `.+` */
    uint32_t line;
    const char *start, *end;
    Symbol *name;          /* of TOKEN_NAME */
    const Operator *infix; /* of TOKEN_OPERATOR, and of the names `in` and `isa` */
} Token;

static inline Symbol *token_operator_name(const Token *token)
{
    return token->dotted ? token->infix->dotted_name : token->infix->name;
}

typedef struct {
    const Source *source;
    const char *at, *end; /* the text after `token` */
    uint32_t line;
    Token token;
    bool ran_out; /* the error being raised is for want of more text */
} Lexer;

/* Checks the encoding and reads the first token. */
void lexer_start(Lexer *lexer, const Source *source);
void lexer_advance(Lexer *lexer);
/* Where the name at `text` ends; `text` itself if none starts there. */
const char *lexer_name_end(const char *text);

_Noreturn void lexer_fail(Lexer *lexer, const char *place, const char *message);
/* The same for a construct that more text could finish. */
_Noreturn void lexer_fail_unfinished(Lexer *lexer, const char *place, const char *message);
_Noreturn void lexer_refuse(Lexer *lexer, const char *place, const char *feature);

/* Where the number at `text` ends. */
const char *number_end(const char *text);
/* The value of the current token, which is a number. Only a decimal one may be `negative`. */
Value number_value(Lexer *lexer, bool negative);
bool number_is_decimal(const char *text);

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* 16 if it is no digit in any base. */
static inline unsigned digit_value(char byte)
{
    if (is_digit(byte))
        return byte - '0';
    char lower = (char)(byte | 0x20);
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

#endif
