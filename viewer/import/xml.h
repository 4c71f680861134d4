/* Feeds Expat a line at a time, and carries on past lines that are not XML.
 *
 * A line that Expat refuses costs that line alone, so an element's start may come without its end,
 * or its end without its start. A tag must not span lines. */
#ifndef VIEWER_IMPORT_XML_H
#define VIEWER_IMPORT_XML_H

#include "format/event.h"

struct xml_handlers {
    /* Names and values alternate in `attributes`, up to a NULL. */
    void (*start)(void *context, const char *element, const char **attributes);
    void (*end)(void *context, const char *element);
    /* Part of a line of text, outside CDATA. False if no text belongs here. */
    bool (*text)(void *context, struct trace_text text);
};

struct xml;

struct xml *xml_new(const struct xml_handlers *handlers, void *context);
void xml_free(struct xml *xml);

/* Forgets the open elements, for a new document. */
void xml_restart(struct xml *xml);

/* False if the line was not XML, or was text that does not belong. */
bool xml_read_line(struct xml *xml, struct trace_text line);

/* An attribute's value, or `absent`. */
const char *xml_text(const char **attributes, const char *name, const char *absent);

/* Unknown where the attribute is absent, negative or no number. */
struct trace_optional xml_number(const char **attributes, const char *name);

#endif
