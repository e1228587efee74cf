/* Values for the reports that are built as JSON. */
#pragma once

#include <jansson.h>

/* Any bytes as a JSON string. If they are not UTF-8, those outside ASCII become question marks. */
json_t *words(const char *text);
/* null for NaN. */
json_t *figure(double value);

static inline const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
