#include "viewer/print/json_text.h"

#include <json_object.h>

void json_append_text(GString *out, const char *text) {
    json_object *string = text ? json_object_new_string(text) : NULL;
    const char *quoted = json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE);
    if (!quoted || (text && !string))
        g_error("out of memory");
    /* JSON allows DEL and the C1 controls as they are, but a terminal would act on them. */
    for (const char *plain = quoted; *plain;) {
        size_t size = strcspn(plain, "\x7f\xc2");
        g_string_append_len(out, plain, (gssize)size);
        plain += size;
        gunichar character = g_utf8_get_char(plain);
        if (character > 0x9f)
            g_string_append_unichar(out, character);
        else if (character != 0)
            g_string_append_printf(out, "\\u%04x", character);
        plain = *plain ? g_utf8_next_char(plain) : plain;
    }
    json_object_put(string);
}
