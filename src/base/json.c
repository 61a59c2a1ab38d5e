#include "base/json.h"

#include <inttypes.h>
#include <math.h>

/* The bytes in the character at `text`, or 0 if it is not well-formed UTF-8. */
static unsigned character_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80) {
        return 1;
    }
    const unsigned length = (*text >= 0xc0) * 2U + (*text >= 0xe0) + (*text >= 0xf0);
    uint32_t code = *text & (0xffU >> length);
    for (unsigned at = 1; at < length; at++) {
        if ((text[at] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[at] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

static void write_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0';) {
        const unsigned length = character_length(at);
        if (*at == '"' || *at == '\\') {
            fprintf(file, "\\%c", *at);
        } else if (*at < ' ' || length == 0) {
            fprintf(file, "\\u%04x", length == 0 ? 0xfffdU : *at);
        } else {
            fwrite(at, 1, length, file);
        }
        at += length > 0 ? length : 1;
    }
    fputc('"', file);
}

static FILE *begin_value(mv2_json_t *json, const char *key)
{
    if (json->after_value) {
        fputs(", ", json->file);
    }
    if (key != NULL) {
        write_string(json->file, key);
        fputs(": ", json->file);
    }
    json->after_value = true;
    return json->file;
}

static void open_level(mv2_json_t *json, const char *key, bool array)
{
    fputc(array ? '[' : '{', begin_value(json, key));
    json->in_array = json->in_array << 1 | array;
    json->depth++;
    json->after_value = false;
}

void mv2_json_object(mv2_json_t *json, const char *key)
{
    open_level(json, key, false);
}

void mv2_json_array(mv2_json_t *json, const char *key)
{
    open_level(json, key, true);
}

void mv2_json_end(mv2_json_t *json)
{
    fputc((json->in_array & 1) ? ']' : '}', json->file);
    json->in_array >>= 1;
    json->after_value = true;
    if (--json->depth == 0) {
        fputc('\n', json->file);
    }
}

void mv2_json_text(mv2_json_t *json, const char *key, const char *text)
{
    if (text == NULL) {
        fputs("null", begin_value(json, key));
    } else {
        write_string(begin_value(json, key), text);
    }
}

void mv2_json_bool(mv2_json_t *json, const char *key, bool value)
{
    fputs(value ? "true" : "false", begin_value(json, key));
}

void mv2_json_number(mv2_json_t *json, const char *key, uint64_t value)
{
    fprintf(begin_value(json, key), "%" PRIu64, value);
}

void mv2_json_signed(mv2_json_t *json, const char *key, int64_t value)
{
    fprintf(begin_value(json, key), "%" PRId64, value);
}

void mv2_json_real(mv2_json_t *json, const char *key, double value)
{
    if (isfinite(value)) {
        fprintf(begin_value(json, key), "%.6g", value);
    } else {
        mv2_json_text(json, key, NULL);
    }
}

void mv2_json_optional(mv2_json_t *json, const char *key, uint64_t value)
{
    if (value == 0) {
        mv2_json_text(json, key, NULL);
    } else {
        mv2_json_number(json, key, value);
    }
}
