#include "sim/ib/perftest.h"
#include "util/macros.h"
#include "util/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WANTED_BYTES = 8, SHORT_BYTES = 64, LONG_BYTES = 16384, MAX_COLUMNS = 16 };

#define BLANKS " \t"

static const struct figure {
    const char *verb, *kind; /* as in a run's title */
    const char *what, *command;
} figures[PERFTEST_FIGURES] = {
    [PERFTEST_WRITE_NS] = {"RDMA_Write ", "Latency", "write latency", "ib_write_lat -s 8"},
    [PERFTEST_READ_NS] = {"RDMA_Read ", "Latency", "read latency", "ib_read_lat -s 8"},
    [PERFTEST_ATOMIC_NS] = {"Atomic ", "Latency", "atomic latency", "ib_atomic_lat"},
    [PERFTEST_WRITES_PER_S] = {"RDMA_Write ", "BW", "rate of short writes", "ib_write_bw -s 8"},
    [PERFTEST_ATOMICS_PER_S] = {"Atomic ", "BW", "rate of atomics", "ib_atomic_bw"},
    [PERFTEST_BYTES_PER_S] = {"RDMA_Write ", "BW", "bandwidth", "ib_write_bw -s 1048576"},
};

enum quantity { LATENCY, RATE, BANDWIDTH };

/* Where two give the same quantity, the first is preferred. perftest's MB is 2^20 bytes. */
static const struct heading {
    const char *text;
    enum quantity quantity;
    double scale;
} headings[] = {
    {"t_typical[usec]", LATENCY, 1e3},
    {"t_avg[usec]", LATENCY, 1e3},
    {"MsgRate[Mpps]", RATE, 1e6},
    {"average[MB/sec]", BANDWIDTH, 1 << 20},
    {"average[MiB/sec]", BANDWIDTH, 1 << 20},
    {"average[Gb/sec]", BANDWIDTH, 1e9 / 8},
};

struct reader {
    struct weft_text text;
    struct perftest_reading *readings;
    /* Of the current run. */
    bool gives[PERFTEST_FIGURES];
    size_t columns; /* 0 outside its table */
    struct {
        const struct heading *heading;
        size_t column;
    } found[BANDWIDTH + 1];
};

static enum quantity quantity_of(enum perftest_figure figure)
{
    if (figure == PERFTEST_BYTES_PER_S)
        return BANDWIDTH;
    return figure == PERFTEST_WRITES_PER_S || figure == PERFTEST_ATOMICS_PER_S ? RATE : LATENCY;
}

static void forget_rates(struct reader *reader)
{
    reader->gives[PERFTEST_WRITES_PER_S] = reader->gives[PERFTEST_ATOMICS_PER_S] = false;
}

/* A profile's rates are for single requests on one queue pair, in one direction. */
static void read_title(struct reader *reader, const char *line)
{
    for (int i = 0; i < PERFTEST_FIGURES; i++)
        reader->gives[i] = strstr(line, figures[i].verb) && strstr(line, figures[i].kind) &&
                           !strstr(line, "Bidirectional");
    if (strstr(line, "Post List"))
        forget_rates(reader);
    reader->columns = 0;
}

/* A heading may have several words, of which the last holds its unit. */
static void read_headings(struct reader *reader, char *line)
{
    char *rest;

    reader->columns = 0;
    memset(reader->found, 0, sizeof reader->found);
    for (char *word = strtok_r(line, BLANKS, &rest); word && reader->columns < MAX_COLUMNS;
         word = strtok_r(NULL, BLANKS, &rest)) {
        for (const struct heading *known = headings; known < headings + COUNT_OF(headings); known++)
            if (strcmp(word, known->text) == 0 &&
                (!reader->found[known->quantity].heading ||
                 known < reader->found[known->quantity].heading)) {
                reader->found[known->quantity].heading = known;
                reader->found[known->quantity].column = reader->columns;
            }
        reader->columns += word[0] == '#' || strchr(word, '[');
    }
}

/* The size nearest to 8 bytes wins, and then the better figure. */
static bool is_better(enum perftest_figure figure, const struct perftest_reading *next,
                      const struct perftest_reading *best)
{
    if (figure == PERFTEST_BYTES_PER_S)
        return next->message_bytes >= LONG_BYTES && next->value > best->value;
    if (next->message_bytes > SHORT_BYTES || !best->path)
        return next->message_bytes <= SHORT_BYTES;

    double distance = fabs(next->message_bytes - WANTED_BYTES);
    double best_distance = fabs(best->message_bytes - WANTED_BYTES);
    if (distance != best_distance)
        return distance < best_distance;
    return quantity_of(figure) == LATENCY ? next->value < best->value : next->value > best->value;
}

static int read_cells(const struct reader *reader, char *line, double *cells)
{
    char *rest, *end;

    for (size_t column = 0; column < reader->columns; column++) {
        const char *word = strtok_r(column ? NULL : line, BLANKS, &rest);
        if (!word)
            return weft_text_fail(&reader->text, "this row has %zu of its table's %zu columns",
                                  column, reader->columns);
        cells[column] = strtod(word, &end);
        if (*end || !isfinite(cells[column]) || cells[column] < 0)
            return weft_text_fail(&reader->text, "'%.40s' is not a figure such as 1.25", word);
    }
    return 0;
}

static int read_row(struct reader *reader, char *line)
{
    double cells[MAX_COLUMNS] = {0};
    int status = read_cells(reader, line, cells);

    for (enum perftest_figure figure = 0; status == 0 && figure < PERFTEST_FIGURES; figure++) {
        const struct heading *heading = reader->found[quantity_of(figure)].heading;
        if (!reader->gives[figure] || !heading)
            continue;
        struct perftest_reading next = {cells[reader->found[quantity_of(figure)].column] *
                                            heading->scale,
                                        cells[0], reader->text.path, reader->text.number};
        if (next.value > 0 && is_better(figure, &next, &reader->readings[figure]))
            reader->readings[figure] = next;
    }
    return status;
}

/* Warnings and shell prompts may stand among a table's rows, which open with two whole numbers. */
static bool is_row(const char *line)
{
    return sscanf(line, " %*[0-9]%*[ \t]%1[0-9]", (char[2]){0}) == 1;
}

static int read_line(struct reader *reader, char *line)
{
    const char *queue_pairs = strstr(line, "Number of qps");

    if (strstr(line, "Latency Test") || strstr(line, "BW Test"))
        read_title(reader, line);
    else if (queue_pairs && strtol(queue_pairs + strcspn(queue_pairs, "0123456789"), NULL, 10) > 1)
        forget_rates(reader);
    else if (strstr(line, "#bytes"))
        read_headings(reader, line);
    else if (strstr(line, "-----"))
        reader->columns = 0;
    else if (reader->columns > 0 && is_row(line))
        return read_row(reader, line);
    return 0;
}

static int read_file(const char *path, struct perftest_reading *readings)
{
    struct reader reader = {.readings = readings};
    int status = weft_text_open(&reader.text, path);

    if (status)
        return status;
    reader.text.limit = WEFT_TEXT_LIMIT(16, "perftest's output");
    while (status == 0 && (status = weft_text_next_filled(&reader.text)) > 0)
        status = read_line(&reader, reader.text.line);
    weft_text_close(&reader.text);
    return status;
}

int perftest_read(char *const *paths, size_t count,
                  struct perftest_reading readings[PERFTEST_FIGURES])
{
    int status = 0;

    memset(readings, 0, PERFTEST_FIGURES * sizeof *readings);
    for (size_t i = 0; status == 0 && i < count; i++)
        status = read_file(paths[i], readings);
    for (int i = 0; status == 0 && i < PERFTEST_FIGURES; i++)
        if (!readings[i].path)
            status = weft_fail(EINVAL,
                               "%s%s no %s: add the whole output of `%s`, as plain text, "
                               "with its title and without -b, -l or -q",
                               count == 1 ? paths[0] : "the files", count == 1 ? " gives" : " give",
                               figures[i].what, figures[i].command);
    return status;
}
