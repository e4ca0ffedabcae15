/* String and character literals. A string is first cut at its interpolations, because the indentation
 * to remove from a triple-quoted one is known only at its end. */
#include "runtime/vm/heap.h"
#include "runtime/vm/syntax/builder.h"
#include "runtime/vm/syntax/lexer.h"
#include "runtime/vm/syntax/node.h"
#include "runtime/vm/syntax/parser.h"
#include "runtime/vm/value.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <utf8proc.h>

/* Raw text, and the expression interpolated after it if there is one. */
typedef struct {
    const char *start, *end;
    Node *expression;
} Piece;

typedef struct {
    Token opening;
    bool triple;
    const char *margin; /* the indentation that all lines share; null until there is a line */
    size_t margin_length;
    LIST(Piece) pieces;
} Literal;

/* ---- Escapes ---- */

static const char *read_digits(const char *at, unsigned base, int most, uint32_t *number)
{
    for (*number = 0; most > 0 && digit_value(*at) < base; most--)
        *number = *number * base + digit_value(*at++);
    return at;
}

static const char *add_numeric_escape(Lexer *lexer, Builder *text, const char *backslash)
{
    char letter = backslash[1];
    bool octal = is_digit(letter), unicode = letter == 'u' || letter == 'U';
    const char *digits = backslash + (octal ? 1 : 2);
    uint32_t number = 0;
    const char *end = read_digits(digits, octal ? 8 : 16,
                                  octal           ? 3
                                  : !unicode      ? 2
                                  : letter == 'u' ? 4
                                                  : 8,
                                  &number);
    if (end == digits || number > (unicode ? 0x10ffffU : 0xffU))
        lexer_fail(lexer, backslash, "invalid escape sequence");
    utf8proc_uint8_t bytes[4] = {(utf8proc_uint8_t)number};
    builder_add_bytes(text, (const char *)bytes,
                      unicode ? utf8proc_encode_char((utf8proc_int32_t)number, bytes) : 1);
    return end;
}

/* Returns where the escape ends. */
static const char *add_escape(Lexer *lexer, Builder *text, const char *backslash)
{
    static const char letters[] = "ntrabefv\\\"'$`", meanings[] = "\n\t\r\a\b\033\f\v\\\"'$`";
    char letter = backslash[1];
    const char *found = letter ? strchr(letters, letter) : NULL;
    if (found) {
        builder_add_byte(text, meanings[found - letters]);
        return backslash + 2;
    }
    if (!is_digit(letter) && letter != 'x' && letter != 'u' && letter != 'U')
        lexer_fail(lexer, backslash, "invalid escape sequence");
    return add_numeric_escape(lexer, text, backslash);
}

/* ---- Strings ---- */

/* An empty line does not count. */
static void note_indentation(Literal *literal, const char *line)
{
    if (!literal->triple || *line == '\n')
        return;
    size_t length = strspn(line, " \t"), shared = 0;
    if (!literal->margin) {
        literal->margin = line;
        literal->margin_length = length;
    }
    while (shared < length && shared < literal->margin_length && line[shared] == literal->margin[shared])
        shared++;
    literal->margin_length = shared;
}

/* Finds the next `$` or closing quote. */
static const char *scan_text(Lexer *lexer, Literal *literal, const char *at)
{
    for (; at < lexer->end; at++) {
        if (*at == '$' || (*at == '"' && (!literal->triple || (at[1] == '"' && at[2] == '"'))))
            return at;
        if (*at == '\\' && at + 1 < lexer->end) {
            lexer->line += *++at == '\n';
        } else if (*at == '\n') {
            lexer->line++;
            note_indentation(literal, at + 1);
        }
    }
    lexer_fail_unfinished(lexer, literal->opening.start, "this string has no closing quote");
}

/* Leaves the lexer just after the expression, with no token read beyond it. */
static Node *parse_interpolation(Parser *parser, const char *dollar)
{
    Lexer *lexer = &parser->lexer;
    lexer->at = dollar + 1;
    if (dollar[1] != '(') {
        if (lexer_name_end(lexer->at) == lexer->at)
            lexer_fail(lexer, dollar, "expected a name or `(` after `$`; write `\\$` for a dollar sign");
        lexer_advance(lexer);
        const Token *word = &lexer->token;
        if (word->kind == TOKEN_TRUE || word->kind == TOKEN_FALSE)
            return node_leaf(NODE_CONSTANT, box_bool(word->kind == TOKEN_TRUE));
        if (word->kind != TOKEN_NAME)
            parser_expected(parser, "a name after `$`");
        return parser_place(parser, word, node_leaf(NODE_NAME, word->name));
    }
    unsigned outer = parser->mode;
    lexer_advance(lexer);
    Token opening = lexer->token;
    Node *expression = parse_inside_parentheses(parser);
    if (!parser_sees(parser, TOKEN_CLOSE_PARENTHESIS))
        parser_close(parser, TOKEN_CLOSE_PARENTHESIS, &opening);
    if (expression->kind == NODE_TUPLE && !(expression->flags & NODE_PARENTHESIZED))
        lexer_fail(lexer, dollar, "expected one expression in `$(...)`");
    parser->mode = outer;
    return expression;
}

static String *piece_text(Lexer *lexer, const Literal *literal, const Piece *piece)
{
    Builder text = {0};
    for (const char *at = piece->start; at < piece->end;) {
        if (at[0] == '\\' && at[1] == '\n') {
            at += 2 + strspn(at + 2, " \t");
        } else if (*at == '\\') {
            at = add_escape(lexer, &text, at);
        } else if (*at == '\n') {
            if (!literal->triple || at != literal->opening.start + 3)
                builder_add_byte(&text, '\n');
            at += 1 + (at[1] == '\n' ? 0 : literal->margin_length);
        } else if (*at == '\r') {
            builder_add_byte(&text, '\n');
            at++;
        } else {
            const char *run = at;
            while (at < piece->end && *at != '\\' && *at != '\n' && *at != '\r')
                at++;
            builder_add_bytes(&text, run, at - run);
        }
    }
    return builder_string(&text);
}

static Node *join_pieces(Parser *parser, const Literal *literal)
{
    uint32_t mark = parser->stack.count;
    for (uint32_t i = 0; i < literal->pieces.count; i++) {
        const Piece *piece = &literal->pieces.items[i];
        String *text = piece_text(&parser->lexer, literal, piece);
        if (literal->pieces.count == 1)
            return node_leaf(NODE_CONSTANT, text);
        if (text->length > 0)
            parser_push(parser, node_leaf(NODE_CONSTANT, text));
        if (piece->expression)
            parser_push(parser, piece->expression);
    }
    return parser_collect(parser, NODE_STRING, mark);
}

Node *parse_string(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Literal literal = {.opening = lexer->token, .triple = lexer->at[0] == '"' && lexer->at[1] == '"'};
    size_t quotes = literal.triple ? 3 : 1;
    Piece piece = {.start = literal.opening.start + quotes};
    for (;; piece.start = lexer->at) {
        piece.end = scan_text(lexer, &literal, piece.start);
        piece.expression = *piece.end == '$' ? parse_interpolation(parser, piece.end) : NULL;
        LIST_PUSH(&literal.pieces, piece);
        if (!piece.expression)
            break;
    }
    Node *node = parser_place(parser, &literal.opening, join_pieces(parser, &literal));
    lexer->at = piece.end + quotes;
    parser_advance(parser);
    return node;
}

/* ---- Characters ---- */

/* One character is a leading byte and at most the continuation bytes that it calls for. */
static bool is_one_character(const Builder *text)
{
    if (text->length == 0)
        return false;
    unsigned char lead = text->bytes[0];
    size_t most = lead < 0xc0 || lead >= 0xf8 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < text->length; i++)
        if ((text->bytes[i] & 0xc0) != 0x80)
            return false;
    return text->length <= most;
}

Node *parse_character(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Builder text = {0};
    const char *at = lexer->at;
    while (at < lexer->end && *at != '\n' && (*at != '\'' || (at == lexer->at && at[1] == '\''))) {
        if (*at == '\\')
            at = add_escape(lexer, &text, at);
        else
            builder_add_byte(&text, *at++);
    }
    if (*at != '\'' || !is_one_character(&text))
        lexer_fail(lexer, lexer->token.start, "expected one character between single quotes");
    uint32_t bits = 0;
    for (size_t i = 0; i < text.length; i++)
        bits |= (uint32_t)(unsigned char)text.bytes[i] << (24 - 8 * i);
    lexer->at = at + 1;
    return parser_take_leaf(parser, NODE_CONSTANT, box_char(bits));
}
