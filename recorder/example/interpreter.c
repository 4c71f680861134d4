/* A tiny interpreter with jitstat in its loop. Its ADD is fast on two integers and slow otherwise.
 *
 *     cc interpreter.c $(pkg-config --cflags --libs jitstat) -o interpreter
 *     JITSTAT_TRACE=trace.mp ./interpreter && jitview --print top10 trace.mp
 */
#include <jitstat.h>
#include <stdio.h>

enum opcode { ARGUMENT, ONE, ADD, RETURN };
static const char *const opcode_names[] = {"ARGUMENT", "ONE", "ADD", "RETURN"};

struct value {
    bool is_integer;
    double number;
};

struct instruction {
    enum opcode opcode;
    jitstat_site site; /* defined once, when the code is loaded */
};

static struct value run(const struct instruction *code, struct value argument) {
    struct value accumulator = {true, 0};
    struct value operand = {true, 0};
    for (;; code++) {
        switch (code->opcode) {
        case ARGUMENT:
            accumulator = argument;
            break;
        case ONE:
            operand = (struct value){true, 1};
            break;
        case ADD:
            if (accumulator.is_integer && operand.is_integer)
                jitstat_fast(code->site);
            else
                jitstat_slow(code->site);
            accumulator.number += operand.number;
            break;
        case RETURN:
            return accumulator;
        }
    }
}

int main(void) {
    jitstat_describe("example", "ADD is fast on two integers.");
    struct instruction code[] = {{ARGUMENT, {0}}, {ONE, {0}}, {ADD, {0}}, {RETURN, {0}}};
    jitstat_method method = jitstat_define_method("example.vm", 1, "increment", 1);
    for (uint32_t index = 0; index < sizeof code / sizeof *code; index++)
        code[index].site = jitstat_define_site(method, index, opcode_names[code[index].opcode], 1);

    JITSTAT_SCOPE(jitstat_define_phase("run"));
    double sum = 0;
    for (int i = 0; i < 100000; i++)
        sum += run(code, (struct value){i % 4 != 0, i}).number;
    printf("%.0f\n", sum);
    return 0;
}
