/* Runs under `weft run`: barriers and reductions, straight on the real driver's transport.
 *
 *   collectives check ROUNDS   random groups, operators and lengths, each result checked
 *   collectives time           prints modelled latencies as JSON */
#include "transport/transport.h"
#include "util/macros.h"
#include "util/random.h"
#include "verif/service/values.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096, TIMED_ROUNDS = 32 };

static struct weft_boot *boot;
static struct weft_transport *transport;

#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char *text)
{
    if (!holds) {
        fprintf(stderr, "node %u: not %s (%s)\n", boot ? boot->node : 0, text, weft_last_error());
        exit(EXIT_FAILURE);
    }
}

struct group {
    uint32_t count, nodes[WEFT_MAX_NODES];
    bool has_this_node;
};

static void add_member(struct group *group, uint32_t node)
{
    group->nodes[group->count++] = node;
    group->has_this_node |= node == boot->node;
}

/* Groups are opened at the same time, each by one of its members. */
static void open_groups(const struct group *groups, uint32_t count)
{
    REQUIRE(weft_boot_barrier(boot) == 0);
    for (uint32_t number = 0; number < count; number++) {
        const struct group *group = &groups[number];

        if (boot->node == group->nodes[number * 5 % group->count])
            REQUIRE(transport->ops->group_open(transport, number, group->nodes, group->count) == 0);
    }
    REQUIRE(weft_boot_barrier(boot) == 0);
}

static const struct operation {
    enum weft_type type;
    enum weft_reduce_op op;
    enum weft_reduction reduction;
} operations[] = {
    {WEFT_DOUBLE, WEFT_SUM, WEFT_REDUCTION_DOUBLE_SUM},
    {WEFT_DOUBLE, WEFT_MIN, WEFT_REDUCTION_DOUBLE_MIN},
    {WEFT_DOUBLE, WEFT_MAX, WEFT_REDUCTION_DOUBLE_MAX},
    {WEFT_INT64, WEFT_SUM, WEFT_REDUCTION_SUM},
    {WEFT_INT64, WEFT_MIN, WEFT_REDUCTION_SIGNED_MIN},
    {WEFT_INT64, WEFT_MAX, WEFT_REDUCTION_SIGNED_MAX},
    {WEFT_INT64, WEFT_XOR, WEFT_REDUCTION_XOR},
    {WEFT_UINT64, WEFT_MIN, WEFT_REDUCTION_UNSIGNED_MIN},
    {WEFT_UINT64, WEFT_MAX, WEFT_REDUCTION_UNSIGNED_MAX},
    {WEFT_UINT64, WEFT_AND, WEFT_REDUCTION_AND},
    {WEFT_UINT64, WEFT_OR, WEFT_REDUCTION_OR},
};

/* Every node derives the same round from its seed. */
struct round {
    const struct operation *operation;
    uint32_t count;
    uint64_t seed;
};

static struct round random_round(uint64_t *seed)
{
    struct round round = {.operation = &operations[weft_random_below(seed, COUNT_OF(operations))]};

    round.count = weft_random_below(seed, WEFT_COMBINE_VALUES + 1);
    round.seed = weft_random(seed);
    return round;
}

/* Doubles are whole numbers, so that their sum is the same in any order. */
static uint64_t value_of(const struct round *round, uint32_t node, uint32_t index)
{
    uint64_t seed = round->seed + (uint64_t)node * WEFT_COMBINE_VALUES + index;
    uint64_t value = weft_random(&seed);

    return round->operation->type == WEFT_DOUBLE ? bits_of((int32_t)value) : value;
}

static void start_round(uint32_t number, const struct round *round, uint32_t signature)
{
    uint64_t values[WEFT_COMBINE_VALUES];

    for (uint32_t index = 0; index < round->count; index++)
        values[index] = value_of(round, boot->node, index);
    REQUIRE(transport->ops->combine_start(transport, number, round->operation->type,
                                          round->operation->op, values, round->count, signature,
                                          __func__) == 0);
}

static void check_round(uint32_t number, const struct group *group, const struct round *round)
{
    uint64_t values[WEFT_COMBINE_VALUES];

    REQUIRE(transport->ops->combine_wait(transport, number, values, __func__) == 0);
    for (uint32_t index = 0; index < round->count; index++) {
        uint64_t expected = value_of(round, group->nodes[0], index);

        for (uint32_t i = 1; i < group->count; i++)
            expected = host_reduce(round->operation->reduction, expected,
                                   value_of(round, group->nodes[i], index));
        REQUIRE(values[index] == expected);
    }
}

/* Group 0 has every node. The others are runs of neighbours, or scattered; some have just one. */
static void choose_groups(uint64_t *seed, struct group groups[WEFT_GROUPS])
{
    for (uint32_t number = 0; number < WEFT_GROUPS; number++) {
        uint32_t first = weft_random_below(seed, boot->nodes);
        uint32_t run = number % 2 ? 1 + weft_random_below(seed, 2 * number) : 1;
        uint32_t percent = number == 0 ? 100 : number % 2 ? 0 : 60 / number;

        groups[number] = (struct group){0};
        for (uint32_t node = 0; node < boot->nodes; node++)
            if (weft_random_percent(seed, percent) || (node >= first && node < first + run))
                add_member(&groups[number], node);
    }
}

static void check_all_groups_at_once(uint64_t *seed, const struct group groups[WEFT_GROUPS])
{
    struct round rounds[WEFT_GROUPS];

    for (uint32_t number = 0; number < WEFT_GROUPS; number++) {
        rounds[number] = random_round(seed);
        if (groups[number].has_this_node)
            start_round(number, &rounds[number], 0);
    }
    for (uint32_t number = 0; number < WEFT_GROUPS; number++)
        if (groups[number].has_this_node)
            check_round(number, &groups[number], &rounds[number]);
}

static void check_mismatch(uint64_t *seed)
{
    struct round round = random_round(seed);
    uint64_t values[WEFT_COMBINE_VALUES];

    start_round(0, &round, boot->node == weft_random_below(seed, boot->nodes));
    REQUIRE(transport->ops->combine_wait(transport, 0, values, __func__) == -EPROTO);
}

static void check(uint32_t rounds)
{
    static struct group groups[WEFT_GROUPS];
    uint64_t seed = 1;

    for (uint32_t round = 0; round < rounds; round++) {
        if (round % 4 == 0) {
            choose_groups(&seed, groups);
            open_groups(groups, WEFT_GROUPS);
        }
        if (round % 4 == 1)
            check_mismatch(&seed);
        check_all_groups_at_once(&seed, groups);
    }
}

static uint64_t now_ns(void)
{
    return transport->bus->ops->now_ns(transport->bus);
}

struct awaited {
    const uint64_t *word;
    uint64_t value;
};

static bool has_arrived(void *arg)
{
    const struct awaited *awaited = arg;

    return weft_dma_load64(awaited->word) == awaited->value;
}

/* Half of the round trip of an 8-byte put between nodes 0 and 1, seen in the target's memory. */
static double put_ns(void)
{
    void *memory = NULL;

    REQUIRE(transport->bus->ops->alloc(transport->bus, PAGE_BYTES, &memory) == 0);
    REQUIRE(transport->ops->window_open(transport, 0, memory, PAGE_BYTES, true) == 0);

    struct awaited awaited = {memory, 0};
    struct weft_wait wait = {has_arrived, &awaited, .timeout_ns = WEFT_NO_TIMEOUT,
                             .call = __func__};
    struct weft_transfer put = {.node = boot->node ^ 1,
                                .counter = WEFT_UNCOUNTED,
                                .bytes = sizeof awaited.value,
                                .data = &awaited.value};
    uint64_t start = now_ns();

    for (awaited.value = 1; boot->node < 2 && awaited.value <= TIMED_ROUNDS; awaited.value++) {
        REQUIRE(boot->node == 0 || transport->ops->wait(transport, &wait) == 0);
        REQUIRE(transport->ops->post(transport, &put, 1, __func__) == 0);
        REQUIRE(boot->node == 1 || transport->ops->wait(transport, &wait) == 0);
    }
    double ns = (double)(now_ns() - start) / (2 * TIMED_ROUNDS);

    REQUIRE(weft_boot_barrier(boot) == 0);
    transport->ops->window_close(transport, 0);
    transport->bus->ops->free(transport->bus, memory, PAGE_BYTES);
    return ns;
}

/* The slowest node's time for each of so many sums of doubles, which all nodes start together. */
static double sum_ns(const struct group *world, uint32_t count, uint32_t rounds)
{
    struct round round = {.operation = operations, .count = count};
    uint64_t elapsed[WEFT_MAX_NODES], slowest = 0;

    REQUIRE(weft_boot_barrier(boot) == 0);
    uint64_t start = now_ns();
    for (; round.seed < rounds; round.seed++) {
        start_round(0, &round, 0);
        check_round(0, world, &round);
    }
    uint64_t mine = now_ns() - start;

    REQUIRE(boot->ops->allgather(boot, &mine, elapsed, sizeof mine) == 0);
    for (uint32_t node = 0; node < boot->nodes; node++)
        slowest = MAX(slowest, elapsed[node]);
    return (double)slowest / rounds;
}

static void time_all(void)
{
    static const uint32_t counts[] = {0, 1, 2, 3, 5, 8};
    static struct group world;
    double put = put_ns();

    for (uint32_t node = 0; node < boot->nodes; node++)
        add_member(&world, node);
    open_groups(&world, 1);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        double at_once = sum_ns(&world, counts[i], 1);
        double repeated = sum_ns(&world, counts[i], TIMED_ROUNDS);

        if (boot->node == 0)
            printf("{\"values\":%u,\"put_ns\":%.0f,\"repeated_ns\":%.0f,\"at_once_ns\":%.0f}\n",
                   counts[i], put, repeated, at_once);
    }
}

int main(int argc, char **argv)
{
    REQUIRE(weft_boot_open(&boot) == 0);
    REQUIRE(weft_transport_open(boot, &transport) == 0);
    if (argc == 3 && strcmp(argv[1], "check") == 0)
        check((uint32_t)strtoul(argv[2], NULL, 10));
    else if (argc == 2 && strcmp(argv[1], "time") == 0)
        time_all();
    else
        REQUIRE(!"a known command");
    REQUIRE(weft_boot_barrier(boot) == 0);
    transport->ops->close(transport);
    boot->ops->close(boot);
    return 0;
}
