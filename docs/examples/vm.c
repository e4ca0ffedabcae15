/* A small bytecode VM with a template JIT, profiled by liblapse. docs/embedding.md walks through it.
 *
 *     cc -O2 vm.c $(pkg-config --cflags --libs lapse) -o vm && ./vm
 *
 * All that the profiler needs is on the lines that name it and between the marks "Profiler". */
#include <lapse_profile.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

/* There is one value, which each function takes and returns. Loops do not nest within a function. */
typedef enum { REPEAT, END, MIX, CALL, SLEEP, RETURN } Operation;

typedef struct {
    Operation operation;
    uint32_t operand, line;
} Instruction;

enum { MAIN, SCRAMBLE, STIR, FUNCTION_COUNT, LONGEST_FUNCTION = 8, CODE_BYTES = 4096 };

typedef struct {
    const char *name;
    Instruction code[LONGEST_FUNCTION];
    uint64_t (*compiled)(uint64_t value);
    lapse_function id;
} Function;

static Function functions[FUNCTION_COUNT] = {
    [MAIN] = {.name = "main",
              .code = {{REPEAT, 100, 2}, {CALL, SCRAMBLE, 3}, {SLEEP, 1000, 4}, {END, 0, 5}, {RETURN, 0, 6}}},
    [SCRAMBLE] =
        {.name = "scramble",
         .code = {{REPEAT, 1000000, 9}, {MIX, 31, 10}, {END, 0, 11}, {CALL, STIR, 12}, {RETURN, 0, 13}}},
    [STIR] = {.name = "stir", .code = {{REPEAT, 200000, 16}, {MIX, 17, 17}, {END, 0, 18}, {RETURN, 0, 19}}},
};

static lapse_thread *thread;

/* ---- The interpreter ---- */

static uint64_t call(uint64_t value, uint32_t function);

static void pause_for(uint32_t microseconds)
{
    lapse_wait_begin(thread, LAPSE_STATE_SLEEP, 0);
    if (nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000L}, NULL) != 0)
        abort();
    lapse_wait_end(thread);
}

static uint64_t interpret(const Function *function, uint64_t value)
{
    const Instruction *loop = function->code;
    uint32_t rounds = 0;
    lapse_frame frame;
    lapse_frame_push(thread, &frame, function->id, function->code->line);
    for (const Instruction *next = function->code; next->operation != RETURN; next++) {
        frame.line = next->line; /* for lapse */
        if (next->operation == REPEAT)
            loop = next, rounds = next->operand;
        else if (next->operation == END)
            next = --rounds ? loop : next;
        else if (next->operation == MIX)
            value = value * next->operand + 1;
        else if (next->operation == CALL)
            value = call(value, next->operand);
        else
            pause_for(next->operand);
    }
    lapse_frame_pop(thread, &frame);
    return value;
}

static uint64_t call(uint64_t value, uint32_t function)
{
    return functions[function].compiled ? functions[function].compiled(value)
                                        : interpret(&functions[function], value);
}

/* ---- The compiler, for x86-64. The value is in rax and a loop's count in ebx. ---- */

typedef struct {
    unsigned char *bytes;
    uint32_t size, loop;
} Assembler;

#define EMIT(out, opcodes) emit(out, opcodes, sizeof(opcodes) - 1)

static void emit(Assembler *out, const void *bytes, uint32_t size)
{
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

static void translate(Assembler *out, const Instruction *instruction)
{
    if (instruction->operation == REPEAT) {
        EMIT(out, "\xbb"), emit(out, &instruction->operand, 4); /* mov ebx, count */
        out->loop = out->size;
    } else if (instruction->operation == END) {
        EMIT(out, "\xff\xcb\x0f\x85"),
            emit(out, &(uint32_t){out->loop - out->size - 4}, 4); /* dec ebx; jnz */
    } else if (instruction->operation == MIX) {
        EMIT(out, "\x48\x69\xc0"), emit(out, &instruction->operand, 4); /* imul rax, factor */
        EMIT(out, "\x48\xff\xc0");                                      /* inc rax */
    } else if (instruction->operation == CALL) {
        EMIT(out, "\x48\x89\xc7\xbe"),
            emit(out, &instruction->operand, 4); /* mov rdi, rax; mov esi, function */
        EMIT(out, "\x48\xb8"), emit(out, &(uintptr_t){(uintptr_t)call}, 8),
            EMIT(out, "\xff\xd0"); /* call it */
    } else {
        EMIT(out, "\x5b\xc3"); /* pop rbx; ret */
    }
}

static void compile(Function *function)
{
    Assembler out = {.bytes =
                         mmap(NULL, CODE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    if (out.bytes == MAP_FAILED)
        return;
    const Instruction *next = function->code;
    /* Profiler: a row for each place where the line or the size of the frame changes. */
    lapse_code_row rows[LONGEST_FUNCTION + 3] = {{0, next->line, 0}, {1, next->line, 8}};
    size_t row_count = 2;
    /* Profiler ends. */
    EMIT(&out, "\x53\x48\x89\xf8"); /* push rbx; mov rax, rdi */
    do {
        rows[row_count++] = (lapse_code_row){out.size, next->line, 8};
        translate(&out, next);
    } while (next++->operation != RETURN);
    /* Profiler: `ret` runs with the frame gone. */
    rows[row_count++] = (lapse_code_row){out.size - 1, next[-1].line, 0};
    lapse_code code;
    lapse_code_register_function(function->id, out.bytes, out.size, rows, row_count, &code);
    /* Profiler ends. */
    if (mprotect(out.bytes, CODE_BYTES, PROT_READ | PROT_EXEC) == 0)
        function->compiled = (uint64_t(*)(uint64_t))out.bytes;
}

/* Profiler: the report. */
static void print_profile(bool with_c_frames)
{
    lapse_report_options options = lapse_report_defaults();
    lapse_profile *profile = NULL;
    lapse_message problem = {"out of memory"};
    char *text = NULL;
    options.C = with_c_frames;
    lapse_stop();
    if (lapse_profile_take(LAPSE_STORE_TIME, options.C, &profile) == LAPSE_OK)
        lapse_report(profile, &options, &text, &(size_t){0}, &problem);
    fputs(text ? text : problem.text, stderr);
    free(text);
    lapse_profile_free(profile);
}
/* Profiler ends. */

int main(int argc, char **argv)
{
    (void)argc, (void)argv;
    /* Profiler: it starts before any code is made. */
    lapse_status status = lapse_thread_attach("main", &thread);
    for (int i = 0; i < FUNCTION_COUNT && status == LAPSE_OK; i++)
        status = lapse_function_register(functions[i].name, "demo.toy", false, &functions[i].id);
    if (status == LAPSE_OK)
        status = lapse_start(LAPSE_MODE_WALL);
    if (status != LAPSE_OK) {
        fprintf(stderr, "vm: %s\n", lapse_status_text(status));
        return EXIT_FAILURE;
    }
    /* Profiler ends. */
#ifdef __x86_64__
    compile(&functions[SCRAMBLE]);
#endif
    printf("%llu\n", (unsigned long long)call(1, MAIN));
    print_profile(argc > 1 && strcmp(argv[1], "--C") == 0); /* for lapse */
    return 0;
}
