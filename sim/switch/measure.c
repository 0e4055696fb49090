#include "sim/switch/measure.h"

#include "rtl_switch_core.h"
#include "util/error.h"
#include "util/macros.h"
#include "util/random.h"

#include <errno.h>
#include <stdlib.h>

enum { PORTS = 8, SHORTEST_FLITS = 2, WARM_UP_CYCLES = 100 };
enum { PERMUTATIONS = 50, PERMUTATION_CYCLES = 200, UNIFORM_CYCLES = 50000 };

/* Raises *most to the cycles that a packet takes. */
static int probe(struct rig *rig, uint32_t input, uint32_t output, uint32_t *most)
{
    uint64_t arrived;
    uint64_t head = weft_head_pack((struct weft_head){.route = output, .vc = (input ^ output) & 1});
    int cycles = traffic_probe(rig, input, head, output, &arrived);

    if (cycles < 0)
        return cycles;
    *most = MAX(*most, (uint32_t)cycles);
    return 0;
}

int switch_latency(struct rig *rig, struct switch_latency *latency)
{
    int error = 0;

    *latency = (struct switch_latency){0};
    for (uint32_t pair = 0; pair < rig->ports * rig->ports && !error; pair++) {
        uint32_t input = pair % rig->ports, output = pair / rig->ports;
        error = probe(rig, input, output, &latency->cycles);
        if (!error)
            error = probe(rig, input, output, &latency->express_cycles);
    }
    return error;
}

int switch_throughput(struct rig *rig, const struct traffic_pattern *pattern, uint32_t cycles,
                      double *throughput)
{
    struct traffic *traffic = traffic_new(rig, pattern);
    if (!traffic)
        return weft_fail(ENOMEM, "no memory for the traffic");

    int error = traffic_run(traffic, WARM_UP_CYCLES);
    uint64_t before = traffic->received;
    if (!error)
        error = traffic_run(traffic, cycles);
    *throughput = (double)(traffic->received - before) / cycles / rig->ports;
    if (!error)
        error = traffic_drain(traffic);
    free(traffic);
    return error;
}

void switch_permute(struct traffic_pattern *pattern, uint32_t ports, uint64_t order)
{
    uint32_t unused[RIG_MAX_PORTS];

    for (uint32_t port = 0; port < ports; port++)
        unused[port] = port;
    for (uint32_t left = ports; left > 0; order /= left--) {
        uint64_t *outputs = pattern->outputs[left - 1];
        uint32_t *chosen = &unused[order % left];
        for (uint32_t vc = 0; vc < 2; vc++)
            outputs[vc] = outputs[vc] ? UINT64_C(1) << *chosen : 0;
        *chosen = unused[left - 1];
    }
}

static int least_permutation_throughput(struct rig *rig, uint64_t seed, double *least)
{
    struct traffic_pattern pattern = traffic_uniform(PORTS, RIG_BOTH_CHANNELS, SHORTEST_FLITS);
    int error = 0;

    *least = 1;
    for (uint32_t turn = 0; turn < PERMUTATIONS && !error; turn++) {
        double throughput = 0;
        switch_permute(&pattern, PORTS, weft_random(&seed));
        error = switch_throughput(rig, &pattern, PERMUTATION_CYCLES, &throughput);
        *least = MIN(*least, throughput);
    }
    return error;
}

static int uniform_throughput(struct rig *rig, uint64_t seed, uint32_t channels, double *throughput)
{
    struct traffic_pattern pattern = traffic_uniform(PORTS, channels, SHORTEST_FLITS);

    pattern.seed = seed;
    return switch_throughput(rig, &pattern, UNIFORM_CYCLES, throughput);
}

static int measure_core(uint64_t seed, struct switch_figures *figures)
{
    struct rtl_switch_core *core = rtl_switch_core_new("core");
    struct rig *rig = rig_open_core(RIG_CORE_PINS(core), PORTS, NULL);
    if (!rig)
        return weft_fail(ENOMEM, "no memory for the switch");

    int error = switch_latency(rig, &figures->core);
    if (!error)
        error = least_permutation_throughput(rig, seed, &figures->permutation_throughput);
    if (!error)
        error = uniform_throughput(rig, seed, 1, &figures->uniform_throughput_one_channel);
    if (!error)
        error = uniform_throughput(rig, seed, RIG_BOTH_CHANNELS, &figures->uniform_throughput);
    rig->close(rig);
    return error;
}

/* A packet crosses the far ends' sender and receiver too, which the loopback measures alone. */
static int measure_link_to_link(struct switch_latency *latency)
{
    struct rig *whole = rig_open_switch(0), *ends = rig_open_loopback();
    uint32_t end_cycles = 0;
    int error = whole && ends ? switch_latency(whole, latency)
                              : weft_fail(EIO, "the switch's links did not come up");

    if (!error)
        error = probe(ends, 0, 0, &end_cycles);
    latency->cycles -= end_cycles;
    latency->express_cycles -= end_cycles;
    if (whole)
        whole->close(whole);
    if (ends)
        ends->close(ends);
    return error;
}

int switch_measure(uint64_t seed, struct switch_figures *figures)
{
    *figures = (struct switch_figures){0};
    int error = measure_core(seed, figures);
    return error ? error : measure_link_to_link(&figures->link_to_link);
}
