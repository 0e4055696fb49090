/* Reads saved results. */
#include "bench/node.h"
#include "bench/report/rows.h"
#include "util/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Comparing is quadratic in the rows, and a whole `weft bench all` has under a hundred a fabric. */
enum { MAX_ROWS = 5000, MAX_FILE_BYTES = 8 << 20 };

static int add_row(json_t *row, const char *path, json_t *rows)
{
    const char *test, *fabric, *basis;
    json_int_t nodes, format = BENCH_ROW_FORMAT;
    json_error_t cause;

    if (json_unpack_ex(row, &cause, 0, "{ss ss sI ss s?I}", "test", &test, "fabric", &fabric,
                       "nodes", &nodes, "basis", &basis, "format", &format) != 0)
        return weft_fail(EINVAL, "not a result of `weft bench --json`: %s", cause.text);
    if (format > BENCH_ROW_FORMAT)
        return weft_fail(EINVAL, "format %lld is newer than this version of Weft reads", format);
    if (json_array_size(rows) == MAX_ROWS)
        return weft_fail(E2BIG, "more than %d results in all", MAX_ROWS);
    if (!json_object_get(row, "source"))
        json_object_set_new(row, "source", bench_json_text(path));
    return json_array_append(rows, row);
}

static uint64_t line_of(const char *text, const char *at)
{
    uint64_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

/* The objects may be laid out in any way, as jq leaves them. */
static int parse_rows(const char *text, const char *path, json_t *rows)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf", space[] = " \t\r\n";
    const char *at = text;
    size_t before = json_array_size(rows);

    if (strncmp(at, byte_order_mark, strlen(byte_order_mark)) == 0)
        at += strlen(byte_order_mark);
    while (*(at += strspn(at, space))) {
        json_error_t cause;
        json_t *row = json_loads(at, JSON_DISABLE_EOF_CHECK, &cause);
        int error = row ? add_row(row, path, rows)
                        : weft_fail(EINVAL, "not the JSON of `weft bench --json`: %s", cause.text);
        json_decref(row);
        if (error)
            return weft_fail_at(path, line_of(text, at), "%s", weft_last_error());
        at += cause.position;
    }
    return json_array_size(rows) > before ? 0 : weft_fail(EINVAL, "%s holds no result", path);
}

int bench_rows_load(const char *path, json_t *rows)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return weft_fail(errno, "cannot read %s: %s", path, strerror(errno));

    char *text = bench_alloc(MAX_FILE_BYTES + 1, 1);
    size_t bytes = fread(text, 1, MAX_FILE_BYTES, file);
    int error;
    if (ferror(file))
        error = weft_fail(errno, "cannot read %s: %s", path, strerror(errno));
    else if (bytes == MAX_FILE_BYTES)
        error = weft_fail(EFBIG, "%s is longer than %d MiB", path, MAX_FILE_BYTES >> 20);
    else if (strlen(text) < bytes)
        error = weft_fail_at(path, line_of(text, text + strlen(text)),
                             "a zero byte: this is not UTF-8 text");
    else
        error = parse_rows(text, path, rows);
    free(text);
    fclose(file);
    return error;
}
