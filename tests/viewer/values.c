#include <criterion/criterion.h>

#include "viewer/base/text.h"
#include "viewer/table/value.h"

#define WORDS(value, style) value_words(value, style, &(struct words){""})

Test(values, a_change_is_exact_between_any_two_counts) {
    cr_assert_str_eq(WORDS(value_change(value_count(UINT64_MAX), value_count(0)), STYLE_EXACT),
                     "-18446744073709551615");
    cr_assert_str_eq(
        WORDS(value_change(value_count(UINT64_MAX - 1), value_count(UINT64_MAX)), STYLE_SIGNED),
        "+1");
    cr_assert_str_eq(WORDS(value_change(value_percent(20.1), value_percent(18.9)), STYLE_EXACT),
                     "-1.2");
}

Test(values, a_ratio_to_nothing_is_one_or_new) {
    struct value fresh = value_ratio(value_count(0), value_count(3));
    cr_assert_str_eq(WORDS(value_ratio(value_count(0), value_count(0)), STYLE_EXACT), "1.0");
    cr_assert_str_eq(WORDS(fresh, 0), "new");
    cr_assert_gt(value_compare(fresh, value_count(UINT64_MAX)), 0);
}

Test(values, people_get_units_and_only_the_whole_is_100_percent) {
    cr_assert_str_eq(WORDS(value_count(1234567), STYLE_GROUPED), "1,234,567");
    cr_assert_str_eq(WORDS(value_time(999999), 0), "1.00ms");
    cr_assert_str_eq(WORDS(value_signed(VALUE_BYTES, -1536), 0), "-1.50KiB");
    cr_assert_str_eq(WORDS(value_share(99999, 100000), 0), "99.9%");
    cr_assert_str_eq(WORDS(value_share(1, 100000), 0), "<0.1%");
    cr_assert_str_eq(WORDS(value_share(5, 0), 0), "-");
}

Test(text, fitting_never_exceeds_its_width_or_splits_a_character) {
    for (size_t width = 0; width < 30; width++) {
        g_autoptr(GString) fitted = g_string_new(NULL);
        g_autoptr(GString) again = g_string_new(NULL);
        size_t claimed =
            text_append_fitted(fitted, "漢字e\u0301\x1b[0m漢字e\u0301z", width, TEXT_UTF8);
        cr_assert(g_utf8_validate(fitted->str, -1, NULL));
        cr_assert(claimed <= width && claimed + 1 >= MIN(width, 18));
        cr_assert_eq(text_append_safe(again, fitted->str, TEXT_UTF8), claimed);
    }
}
