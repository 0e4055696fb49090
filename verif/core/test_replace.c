/* Output files: the checks before a run, and the replacing after it. */
#include "util/replace.h"
#include "verif/support/unit.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = P_tmpdir "/weft-replace-XXXXXX";

static int print_text(FILE *out, const void *text)
{
    fputs(text, out);
    return 0;
}

static int print_and_fail(FILE *out, const void *text)
{
    fputs(text, out);
    return -EDOM;
}

static void assert_holds(const char *path, const char *wanted)
{
    char found[16] = "";
    FILE *file = fopen(path, "r");

    assert_non_null(file);
    assert_non_null(fgets(found, sizeof found, file));
    fclose(file);
    assert_string_equal(found, wanted);
}

TEST(a_failure_leaves_the_old_file)
{
    assert_int_equal(weft_replace_file("kept", print_text, "old"), 0);
    assert_int_equal(weft_replace_file("kept", print_and_fail, "new"), -EDOM);
    assert_holds("kept", "old");
}

TEST(a_link_is_followed_whether_or_not_its_target_exists)
{
    assert_int_equal(mkdir("links", 0700), 0);
    assert_int_equal(symlink("../target", "links/link"), 0);
    assert_int_equal(weft_replace_file("links/link", print_text, "first"), 0);
    assert_holds("target", "first");
    assert_int_equal(weft_replace_file("links/link", print_text, "second"), 0);
    assert_holds("target", "second");
    assert_true(weft_same_file("links/link", "target"));
}

TEST(a_path_that_cannot_be_written_is_known_beforehand)
{
    assert_int_equal(symlink("absent/file", "astray"), 0);
    assert_int_equal(weft_check_output("new"), 0);
    assert_int_equal(weft_check_output("/dev/null"), 0);
    assert_int_equal(weft_check_output("."), -EISDIR);
    assert_int_equal(weft_check_output(""), -ENOENT);
    assert_int_equal(weft_check_output("absent/"), -ENOENT);
    assert_int_equal(weft_check_output("absent/file"), -ENOENT);
    assert_int_equal(weft_check_output("astray"), -ENOENT);
}

TEST(only_a_regular_file_is_the_same_as_itself)
{
    assert_false(weft_same_file("/dev/null", "/dev/null"));
    assert_false(weft_same_file("absent", "absent"));
    assert_false(weft_same_file(NULL, NULL));
}

static int enter_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_folder(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_leaves_the_old_file),
        cmocka_unit_test(a_link_is_followed_whether_or_not_its_target_exists),
        cmocka_unit_test(a_path_that_cannot_be_written_is_known_beforehand),
        cmocka_unit_test(only_a_regular_file_is_the_same_as_itself),
    };

    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
