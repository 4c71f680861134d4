#include "viewer/base/text.h"
#include "viewer/model/call_tree.h"
#include "viewer/model/phases.h"
#include "viewer/print/export.h"

enum { WIDEST_FRAME = 400 };

/* A semicolon would split the frame, and a number after a space would be read as its count. */
static void append_frame(GString *stack, const char *name) {
    g_autoptr(GString) frame = g_string_new(NULL);
    text_append_fitted(frame, *name ? name : "(unnamed)", WIDEST_FRAME, TEXT_UTF8);
    g_string_replace(frame, ";", "\\x3b", 0);
    char *space = strrchr(frame->str, ' ');
    if (space && space[1 + strspn(space + 1, "0123456789.")] == '\0')
        *space = '_';
    g_string_append(g_string_append(stack, stack->len > 0 ? ";" : ""), frame->str);
}

static void append_site(GString *stack, const struct site *site) {
    g_autofree char *name =
        g_strdup_printf(site->line > 0 ? "%s:%u" : "%s",
                        site->method ? site->method->name : site->bytecode, site->line);
    append_frame(stack, name);
}

static void print_stack(FILE *out, const GString *stack, uint64_t count) {
    if (count > 0)
        fprintf(out, "%s %" G_GUINT64_FORMAT "\n", stack->str, count);
}

static void append_callers(GString *stack, const struct stack *innermost) {
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    for (const struct stack *caller = innermost; caller && callers->len < TRACE_MAX_DEPTH;
         caller = caller->caller)
        g_ptr_array_add(callers, (gpointer)caller->site);
    for (guint i = callers->len; i > 0; i--)
        append_site(stack, callers->pdata[i - 1]);
}

void export_folded_exits(FILE *out, const struct model *model, struct lens lens) {
    (void)lens;
    g_autoptr(GString) stack = g_string_new(NULL);
    for (int kind = TRACE_CELL_EXIT; kind <= TRACE_CELL_EXIT_SKIPPED; kind++) {
        FOR_EACH_CELL (cell, model, kind) {
            if (kind == TRACE_CELL_EXIT_SKIPPED)
                append_frame(stack, "(stack skipped)");
            else
                append_callers(stack, cell->key.subject.stack);
            append_site(stack, cell->key.site);
            append_frame(stack, cell->key.name);
            print_stack(out, stack, cell->tally.value);
            g_string_truncate(stack, 0);
        }
    }
}

struct folding {
    FILE *out;
    const struct model *model;
    GString *stack;
    GArray *lengths; /* of the stack before each of its frames */
};

static void fold_node(const struct call_node *node, void *context) {
    struct folding *folding = context;
    g_array_append_val(folding->lengths, folding->stack->len);
    append_frame(folding->stack, model_label(folding->model, node->method->name));
    print_stack(folding->out, folding->stack, node->self);
}

static void unfold_node(const struct call_node *node, void *context) {
    struct folding *folding = context;
    g_string_truncate(folding->stack, g_array_index(folding->lengths, gsize, node->depth - 1));
    g_array_set_size(folding->lengths, node->depth - 1);
}

void export_folded_time(FILE *out, const struct model *model, struct lens lens) {
    g_autoptr(GString) stack = g_string_new(NULL);
    g_autoptr(GArray) lengths = g_array_new(FALSE, FALSE, sizeof(gsize));
    struct call_tree *tree = call_tree_new(model, lens);
    call_tree_walk(&tree->root, fold_node, unfold_node,
                   &(struct folding){out, model, stack, lengths});
    call_tree_free(tree);
}

static void print_phases(FILE *out, GString *stack, const struct phase_node *above) {
    size_t size = stack->len;
    for (const struct phase_node *node = above->first_child; node; node = node->next_sibling) {
        append_frame(g_string_truncate(stack, size), node->phase->name);
        print_stack(out, stack, phase_node_self(node));
        print_phases(out, stack, node);
    }
}

void export_folded_phases(FILE *out, const struct model *model, struct lens lens) {
    (void)lens;
    g_autoptr(GString) stack = g_string_new(NULL);
    print_phases(out, stack, &model->root);
}
