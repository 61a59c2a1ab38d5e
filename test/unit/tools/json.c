#include <cmocka.h>

#include "base/json.h"

static char written[256];

static mv2_json_t start(void)
{
    return (mv2_json_t){.file = fmemopen(written, sizeof written, "w")};
}

static void values_nest(void **state)
{
    (void)state;
    mv2_json_t json = start();
    mv2_json_object(&json, NULL);
    mv2_json_array(&json, "a");
    mv2_json_object(&json, NULL);
    mv2_json_end(&json);
    mv2_json_signed(&json, NULL, -3);
    mv2_json_optional(&json, NULL, 0);
    mv2_json_end(&json);
    mv2_json_bool(&json, "b", true);
    mv2_json_optional(&json, "c", UINT64_MAX);
    mv2_json_end(&json);
    fclose(json.file);
    assert_string_equal(written,
                        "{\"a\": [{}, -3, null], \"b\": true, \"c\": 18446744073709551615}\n");
}

static void assert_written(const char *text, const char *expected)
{
    mv2_json_t json = start();
    mv2_json_text(&json, NULL, text);
    fclose(json.file);
    assert_string_equal(written, expected);
}

static void any_bytes_become_a_valid_string(void **state)
{
    (void)state;
    assert_written("a\"b\\c\n\x01", "\"a\\\"b\\\\c\\u000a\\u0001\"");
    assert_written("\xc3\xa9 \xe2\x82\xac \xf0\x9f\x99\x82",
                   "\"\xc3\xa9 \xe2\x82\xac \xf0\x9f\x99\x82\"");
    assert_written("\xe9t\xe9", "\"\\ufffdt\\ufffd\"");                     /* Latin-1 */
    assert_written("\xc0\x80", "\"\\ufffd\\ufffd\"");                       /* too long a form */
    assert_written("\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\"");            /* a surrogate */
    assert_written("\xf8\x90\x80\x80", "\"\\ufffd\\ufffd\\ufffd\\ufffd\""); /* beyond Unicode */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_nest),
        cmocka_unit_test(any_bytes_become_a_valid_string),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
