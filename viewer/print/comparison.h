/* The answer of --compare. */
#ifndef VIEWER_PRINT_COMPARISON_H
#define VIEWER_PRINT_COMPARISON_H

#include "viewer/compare/changes.h"
#include "viewer/compare/pairs.h"
#include "viewer/print/print.h"

struct comparison {
    const char *commands[SIDES];
    struct judgement judgement;
    bool is_interrupted;
    bool has_same_output;
    bool has_varying_output;    /* one command printed different things in different runs */
    GArray *changes;            /* of struct change; NULL if there are no profiles */
    const char *obstacle;       /* why there are none, as a sentence; or NULL */
    GPtrArray *findings[SIDES]; /* a phrase for each that only that side has */
};

/* The verdict, and then the sentences that go with it. The caller frees the list. */
char **comparison_sentences(const struct comparison *comparison);

/* The changes, greatest first. For people, the user's own methods come before the libraries'. */
struct table *comparison_table(const struct comparison *comparison, bool is_for_people);

/* `print` says which format is wanted. CSV has only the changes. */
void comparison_print(FILE *out, const struct comparison *comparison, printer *print);

#endif
