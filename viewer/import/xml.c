#include "viewer/import/xml.h"

#include <expat.h>
#include <glib.h>

#include "viewer/import/lines.h"
#include "viewer/import/pattern.h"

/* Expat keeps every open element and every attribute name that it has met. Starting afresh now and
 * then keeps that memory flat, whatever the input. */
enum { RESTART_BYTES = 1024 * 1024 };

struct xml {
    XML_Parser parser;
    const struct xml_handlers *handlers;
    void *context;
    size_t bytes_read;
    bool in_cdata;
    bool reached_newline; /* so Expat is not in the middle of a tag or a comment */
    bool stray_text;
    char line[LINES_MAX_BYTES + 1];
};

static void on_start(void *data, const char *element, const char **attributes) {
    struct xml *xml = data;
    xml->handlers->start(xml->context, element, attributes);
}

static void on_end(void *data, const char *element) {
    struct xml *xml = data;
    xml->handlers->end(xml->context, element);
}

static void on_text(void *data, const char *bytes, int size) {
    struct xml *xml = data;
    struct trace_text text = {bytes, (size_t)size};
    struct trace_text unindented = text;
    xml->reached_newline = size == 1 && bytes[0] == '\n';
    if (xml->reached_newline || xml->in_cdata)
        return;
    take_indent(&unindented);
    if (!xml->handlers->text(xml->context, text) && unindented.size > 0)
        xml->stray_text = true;
}

static void on_cdata_start(void *data) {
    ((struct xml *)data)->in_cdata = true;
}

static void on_cdata_end(void *data) {
    ((struct xml *)data)->in_cdata = false;
}

/* Within a root of our own, Expat takes any run of elements and refuses entity definitions. */
static void reset_parser(struct xml *xml) {
    const char *opening = xml->in_cdata ? "<lines><![CDATA[" : "<lines>";
    XML_ParserReset(xml->parser, "UTF-8");
    XML_Parse(xml->parser, opening, (int)strlen(opening), false);
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml->parser, on_text);
    XML_SetCdataSectionHandler(xml->parser, on_cdata_start, on_cdata_end);
    xml->bytes_read = 0;
}

void xml_restart(struct xml *xml) {
    xml->in_cdata = false;
    reset_parser(xml);
}

struct xml *xml_new(const struct xml_handlers *handlers, void *context) {
    struct xml *xml = g_new0(struct xml, 1);
    xml->parser = XML_ParserCreate(NULL);
    xml->handlers = handlers;
    xml->context = context;
    xml_restart(xml);
    return xml;
}

void xml_free(struct xml *xml) {
    XML_ParserFree(xml->parser);
    g_free(xml);
}

/* A JVM writes names in modified UTF-8 and with their control characters, which XML forbids. */
static void replace_forbidden_bytes(char *text, size_t size) {
    const char *bad = text;
    while (!g_utf8_validate_len(bad, size - (size_t)(bad - text), &bad))
        text[bad - text] = '?';
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)text[i] < ' ' && text[i] != '\t')
            text[i] = '?';
}

static bool parse(struct xml *xml, size_t size) {
    xml->reached_newline = false;
    xml->stray_text = false;
    xml->bytes_read += size;
    bool parsed = XML_Parse(xml->parser, xml->line, (int)size, false) == XML_STATUS_OK &&
                  xml->reached_newline;
    if (!parsed || xml->bytes_read > RESTART_BYTES)
        reset_parser(xml);
    return parsed;
}

/* After a reset, Expat does not know the elements that were open, and refuses their end tags. */
static bool read_refused_line(struct xml *xml, struct trace_text line) {
    struct trace_text name;
    if (!match(line, "%*</%s>", &name) || memchr(name.data, '<', name.size))
        return match(line, "<?xml %*?>");
    g_autofree char *element = g_strndup(name.data, name.size);
    xml->handlers->end(xml->context, element);
    return !xml->stray_text;
}

static bool is_plain_ascii(struct trace_text text) {
    unsigned char unusual = 0;
    for (size_t i = 0; i < text.size; i++)
        unusual |= (unsigned char)text.data[i] | (unsigned char)(text.data[i] - ' ');
    return unusual < 0x80;
}

bool xml_read_line(struct xml *xml, struct trace_text line) {
    memcpy(xml->line, line.data, line.size);
    if (!is_plain_ascii(line))
        replace_forbidden_bytes(xml->line, line.size);
    xml->line[line.size] = '\n';
    return parse(xml, line.size + 1) ? !xml->stray_text : read_refused_line(xml, line);
}

const char *xml_text(const char **attributes, const char *name, const char *absent) {
    for (; attributes[0]; attributes += 2)
        if (attributes[0][0] == name[0] && strcmp(attributes[0], name) == 0)
            return attributes[1];
    return absent;
}

struct trace_optional xml_number(const char **attributes, const char *name) {
    uint64_t number = 0;
    return match(trace_text_of(xml_text(attributes, name, "")), "%u", &number)
               ? trace_known(number)
               : (struct trace_optional){0};
}
