/* The code that V8 has made, by address, and the source that each instruction stands for. */
#ifndef VIEWER_VMS_V8_CODE_H
#define VIEWER_VMS_V8_CODE_H

#include "viewer/vms/v8/scripts.h"

/* The first four run a function, and rise in speed. */
enum code_kind {
    CODE_BYTECODE,
    CODE_BASELINE,
    CODE_MAGLEV,
    CODE_TURBOFAN,
    CODE_HANDLER, /* the interpreter's code for one bytecode */
    CODE_REGEXP,
    CODE_BUILTIN,
    CODE_C_LIBRARY, /* libc, where a thread waits */
};

/* What a builtin does for a megamorphic cache, and what a cache does. */
enum access { ACCESS_NONE, ACCESS_LOAD, ACCESS_STORE, ACCESS_KEYED_LOAD, ACCESS_KEYED_STORE };

enum { NOT_INLINED = UINT32_MAX };

/* A position in the code's own function, or in one that was inlined. */
struct spot {
    uint32_t position;
    uint32_t inlining; /* an index of `inlinings`, or NOT_INLINED */
    uint32_t site;     /* once it has been asked for */
};

struct inlining {
    struct function *function; /* NULL if the log never named it */
    struct spot call;
};

struct code {
    uint64_t start;
    uint64_t size;
    enum code_kind kind;
    enum access serves;
    struct function *function; /* NULL unless it runs one */
    char *name;                /* of other code; see code_name */
    bool is_named;
    bool is_invalid;
    struct spot somewhere; /* for instructions with no position */
    char *unread;          /* the table of positions, as it was logged */
    GArray *instructions;  /* the same once it is needed */
    GHashTable *calls;     /* what code_find_call has found, or NULL */
    GArray *inlinings;     /* of struct inlining, or NULL */
};

struct code_map;

struct code_map *code_map_new(struct scripts *scripts);
void code_map_free(struct code_map *map);

/* It replaces the code that lay there. Code that is replaced stays valid until the map is freed. */
struct code *code_map_add(struct code_map *map, struct code code);
void code_map_move(struct code_map *map, uint64_t from, uint64_t to);

/* Takes the fields of a code-source-info line. Returns the code, or NULL if it is not understood.
 */
struct code *code_describe(struct code_map *map, struct trace_text fields);

/* What a builtin or a regular expression is called in a stack. NULL if it is left out. */
const char *code_name(struct code *code);

struct location {
    struct code *code; /* NULL for an address that the log does not know */
    struct spot *spot; /* NULL unless the code runs a function */
};

/* A return address stands for the instruction before it. */
struct location code_locate(struct code_map *map, uint64_t address, bool is_return_address);

/* Baseline code, and Maglev's before V8 14, is logged with no positions. This finds the one line of
 * the code's function that names `callee`, or else its only line. `callee` may be empty. */
struct spot *code_find_call(struct code *code, struct trace_text callee);

struct function *spot_function(const struct code *code, struct spot spot);

/* A site with the stack of its callers. */
struct frame {
    uint32_t site;
    uint32_t callers;
};

static inline uint32_t frame_stack(struct output *output, struct frame frame) {
    return frame.site ? output_stack(output, frame.site, frame.callers) : 0;
}

/* The spot's own frame, inside the functions that it was inlined into, inside `callers`. */
struct frame spot_frame(struct code_map *map, struct output *output, struct code *code,
                        struct spot *spot, uint32_t callers);

#endif
