/* speed CALL:BYTES[:MEMORY]...
 * Times single calls of weft.h on an idle fabric, and prints a JSON row for each. A time runs from
 * a common start to the last node's return, so it needs the simulator's one clock. */
#include "util/macros.h"
#include "verif/support/program.h"
#include "weft_spec.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* The window has a target, a source and a destination of this size, after the signal's word. */
    AREA_BYTES = 8 << 20,
    FIRST_AREA = 4096,
    /* Buffers are not aligned, except as their elements need. */
    REMOTE_SKEW = 3,
    LOCAL_SKEW = 8,
    STREAM_PUTS = 100,
    MOST_NEIGHBOURS = 4,
    /* A shorter call is timed twice, since a timer interrupt may fall in one. */
    NOISY_NS = 100000,
};

struct trial {
    size_t bytes;
    char *source, *destination;
};

/* What to compare a time with: this many latencies of a short put, and these bytes on one link. */
struct bound {
    uint32_t trips;
    size_t bytes;
};

static struct weft_window *window;
static struct weft_team *team;
static struct weft_exchange *exchange;
static uint32_t me, nodes;

static struct weft_address target(void)
{
    return weft_at(window, nodes - 1, FIRST_AREA + REMOTE_SKEW);
}

static struct bound put(struct trial trial)
{
    if (me == 0)
        CHECK(weft_put(target(), trial.source, trial.bytes) == 0 && weft_quiet() == 0);
    return (struct bound){1, trial.bytes};
}

static struct bound stream(struct trial trial)
{
    for (uint32_t i = 0; me == 0 && i < STREAM_PUTS; i++)
        CHECK(weft_put(target(), trial.source, trial.bytes) == 0);
    CHECK(weft_quiet() == 0);
    return (struct bound){1, STREAM_PUTS * trial.bytes};
}

static struct bound put_signal(struct trial trial)
{
    static uint64_t round;
    struct weft_signal signal = {window, 0, WEFT_SIGNAL_SET, ++round};

    if (me == 0)
        CHECK(weft_put_signal_nb(NULL, target(), trial.source, trial.bytes, signal) == 0);
    if (me == nodes - 1)
        CHECK(weft_wait_word(weft_window_base(window), WEFT_EQ, round) == 0);
    return (struct bound){1, trial.bytes};
}

static struct bound get(struct trial trial)
{
    if (me == 0)
        CHECK(weft_get(trial.destination, target(), trial.bytes) == 0);
    return (struct bound){2, trial.bytes};
}

static struct bound fetch_add(struct trial trial)
{
    struct weft_address word = weft_at(window, nodes - 1, FIRST_AREA);

    if (me == 0)
        CHECK(weft_atomic(word, trial.bytes, WEFT_ATOMIC_ADD, 1, 0, trial.destination) == 0);
    return (struct bound){2, trial.bytes};
}

static struct bound barrier(struct trial trial)
{
    (void)trial;
    CHECK(weft_barrier(team) == 0);
    return (struct bound){1, 0};
}

/* The bound is that of a fabric that does not add: a node sends and receives each other's share. */
static struct bound allreduce(struct trial trial)
{
    CHECK(weft_allreduce(team, trial.destination, trial.source, trial.bytes / sizeof(double),
                         WEFT_DOUBLE, WEFT_SUM) == 0);
    return (struct bound){1, 2 * trial.bytes * (nodes - 1) / nodes};
}

static struct bound broadcast(struct trial trial)
{
    CHECK(weft_broadcast(team, trial.destination, trial.bytes, 0) == 0);
    return (struct bound){1, trial.bytes};
}

static struct bound allgather(struct trial trial)
{
    CHECK(trial.bytes * nodes < AREA_BYTES);
    CHECK(weft_allgather(team, trial.destination, trial.source, trial.bytes) == 0);
    return (struct bound){1, trial.bytes * (nodes - 1)};
}

static struct bound alltoall(struct trial trial)
{
    CHECK(trial.bytes * nodes < AREA_BYTES);
    CHECK(weft_alltoall(team, trial.destination, trial.source, trial.bytes) == 0);
    return (struct bound){1, trial.bytes * (nodes - 1)};
}

static uint32_t neighbours(void)
{
    return MIN(nodes - 1, MOST_NEIGHBOURS);
}

static struct bound exchange_create(struct trial trial)
{
    struct weft_message sends[MOST_NEIGHBOURS], receives[MOST_NEIGHBOURS];

    for (uint32_t i = 0; i < neighbours(); i++) {
        sends[i] = (struct weft_message){(me + 1 + i) % nodes, 0, trial.bytes};
        receives[i] = (struct weft_message){(me + nodes - 1 - i) % nodes, 0, trial.bytes};
    }
    CHECK(weft_exchange_create(sends, neighbours(), receives, neighbours(), &exchange) == 0);
    return (struct bound){1, 0};
}

static struct bound exchange_round(struct trial trial)
{
    CHECK(weft_exchange_start(exchange, trial.source) == 0);
    CHECK(weft_exchange_wait(exchange, trial.destination) == 0);
    return (struct bound){1, trial.bytes * neighbours()};
}

/* Later collectives run on the newest team. */
static struct bound team_create(struct trial trial)
{
    uint32_t members[WEFT_MAX_NODES];

    (void)trial;
    for (uint32_t node = 0; node < nodes; node++)
        members[node] = node;
    CHECK(weft_team_create(members, nodes, &team) == 0);
    return (struct bound){1, 0};
}

static struct bound window_alloc(struct trial trial)
{
    struct weft_window *another;

    CHECK(weft_window_alloc(trial.bytes, &another) == 0);
    return (struct bound){1, 0};
}

static const struct call {
    const char *name;
    struct bound (*run)(struct trial trial);
    struct bound (*prepare)(struct trial trial); /* or NULL */
} calls[] = {
    {"put", put, NULL},
    {"stream", stream, NULL},
    {"put_signal", put_signal, NULL},
    {"get", get, NULL},
    {"fetch_add", fetch_add, NULL},
    {"barrier", barrier, NULL},
    {"allreduce", allreduce, NULL},
    {"broadcast", broadcast, NULL},
    {"allgather", allgather, NULL},
    {"alltoall", alltoall, NULL},
    {"exchange", exchange_round, exchange_create},
    {"exchange_create", exchange_create, NULL},
    {"team_create", team_create, NULL},
    {"window_alloc", window_alloc, NULL},
};

static const struct call *find_call(const char *name)
{
    const struct call *call = calls;

    while (strcmp(call->name, name) != 0)
        CHECK(++call < calls + COUNT_OF(calls));
    return call;
}

/* Memory outside a window is all alike to the core, whether it is the heap, the stack or static. */
static struct trial lay_out(size_t bytes, const char *memory)
{
    static char outside[2 * AREA_BYTES];
    char *areas = outside;

    CHECK(bytes + LOCAL_SKEW <= AREA_BYTES);
    if (strcmp(memory, "window") == 0)
        areas = (char *)weft_window_base(window) + FIRST_AREA + AREA_BYTES;
    else
        CHECK(strcmp(memory, "outside") == 0);
    return (struct trial){bytes, areas + LOCAL_SKEW, areas + AREA_BYTES + LOCAL_SKEW};
}

static uint64_t time_once(const struct call *call, struct trial trial, struct bound *bound)
{
    uint64_t all_ns[WEFT_MAX_NODES], longest_ns = 0;

    CHECK(weft_quiet() == 0 && weft_setup_allgather(NULL, NULL, 0) == 0);
    uint64_t start_ns = weft_time_ns();
    *bound = call->run(trial);
    uint64_t own_ns = weft_time_ns() - start_ns;

    CHECK(weft_setup_allgather(all_ns, &own_ns, sizeof own_ns) == 0);
    for (uint32_t node = 0; node < nodes; node++)
        longest_ns = MAX(longest_ns, all_ns[node]);
    return longest_ns;
}

static void print_row(const char *call, size_t bytes, const char *memory, uint64_t time_ns,
                      struct bound bound)
{
    const struct weft_info *info = weft_info();
    uint64_t bound_ns =
        (uint64_t)bound.trips * info->latency_ns + bound.bytes * 1000 / info->bytes_per_us;

    if (me == 0)
        printf("{\"call\": \"%s\", \"bytes\": %zu, \"memory\": \"%s\", \"fabric\": \"%s\", "
               "\"nodes\": %u, \"ns\": %" PRIu64 ", \"bound_ns\": %" PRIu64 "}\n",
               call, bytes, memory, info->fabric, nodes, time_ns, bound_ns);
}

static void measure(char *request)
{
    const struct call *call = find_call(strsep(&request, ":"));
    size_t bytes = request ? strtoul(strsep(&request, ":"), NULL, 10) : 0;
    const char *memory = request ? request : "outside";
    struct trial trial = lay_out(bytes, memory);
    struct bound bound;

    if (call->prepare)
        call->prepare(trial);
    uint64_t time_ns = time_once(call, trial, &bound);
    if (time_ns < NOISY_NS) {
        uint64_t again_ns = time_once(call, trial, &bound);
        time_ns = MIN(time_ns, again_ns);
    }
    if (call->prepare)
        CHECK(weft_exchange_free(exchange) == 0);
    print_row(call->name, bytes, memory, time_ns, bound);
}

int main(int argc, char **argv)
{
    CHECK(weft_init() == 0);
    uint64_t init_ns = weft_time_ns();

    me = weft_node();
    nodes = weft_nodes();
    team = weft_world();
    CHECK(weft_window_alloc(FIRST_AREA + 3 * AREA_BYTES, &window) == 0);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "init") == 0)
            print_row("init", 0, "outside", init_ns, (struct bound){1, 0});
        else
            measure(argv[i]);
    }
    return weft_finalize() != 0;
}
