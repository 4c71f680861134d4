/* Reads JSON whose shape is not to be trusted. What is missing, or of another type, reads as empty.
 */
#ifndef VIEWER_VMS_V8_JSON_FIELDS_H
#define VIEWER_VMS_V8_JSON_FIELDS_H

#include <json.h>

static inline json_object *member(json_object *object, const char *name) {
    return json_object_object_get(object, name);
}

static inline const char *text_in(json_object *object, const char *name) {
    const char *text = json_object_get_string(member(object, name));
    return text ? text : "";
}

static inline size_t length_of(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static inline json_object *item(json_object *array, size_t index) {
    return index < length_of(array) ? json_object_array_get_idx(array, index) : NULL;
}

#endif
