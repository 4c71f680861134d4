/* A tiny interpreter with jitstat in its loop. Its ADD is fast on two integers and slow otherwise.
 *
 *     cc interpreter.c $(pkg-config --cflags --libs jitstat) -o interpreter
 *     JITSTAT_TRACE=trace.mp ./interpreter 50000000 && jitview --print top10,time,findings trace.mp
 */
#include <jitstat.h>
#include <stdio.h>
#include <stdlib.h>

enum opcode { ARGUMENT, ONE, ADD, RETURN };
static const char *const opcode_names[] = {"ARGUMENT", "ONE", "ADD", "RETURN"};

struct value {
    bool is_integer;
    double number;
};

/* The handles are defined once, when the code is loaded. */
struct instruction {
    enum opcode opcode;
    jitstat_site site;
    jitstat_miss not_integers;
};

static jitstat_tier interpreter;
static _Thread_local const struct instruction *volatile running;

/* In a signal handler. A VM with calls would go on to add each caller's site. */
static jitstat_sample_result take_sample(jitstat_sample *sample) {
    if (running)
        sample->stack[sample->depth++] = running->site;
    sample->tier = interpreter;
    return JITSTAT_SAMPLE_TAKEN;
}

static struct value run(const struct instruction *code, struct value argument) {
    struct value accumulator = {true, 0};
    struct value operand = {true, 0};
    for (;; code++) {
        running = code;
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
                jitstat_slow_because(code->not_integers);
            accumulator.number += operand.number;
            break;
        case RETURN:
            running = NULL;
            return accumulator;
        }
    }
}

int main(int argc, char **argv) {
    jitstat_describe("example", "ADD is fast on two integers.");
    struct instruction code[] = {
        {.opcode = ARGUMENT}, {.opcode = ONE}, {.opcode = ADD}, {.opcode = RETURN}};
    jitstat_method method = jitstat_define_method("example.vm", 1, "increment", 1);
    for (uint32_t index = 0; index < sizeof code / sizeof *code; index++)
        code[index].site = jitstat_define_site(method, index, opcode_names[code[index].opcode], 1);
    jitstat_cause mixed = jitstat_define_cause("mixed numbers", "Use integers alone.", 1);
    code[2].not_integers =
        jitstat_define_miss(code[2].site, mixed, "a float is added to an integer");

    interpreter = jitstat_define_tier("interpreter", JITSTAT_TIER_INTERPRETED);
    jitstat_start_sampling(take_sample, NULL);

    JITSTAT_SCOPE(jitstat_define_phase("run"));
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 100000;
    double sum = 0;
    for (long i = 0; i < rounds; i++)
        sum += run(code, (struct value){i % 4 != 0, (double)i}).number;
    printf("%.0f\n", sum);
    return 0;
}
