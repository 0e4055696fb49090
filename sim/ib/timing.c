#include "sim/ib/timing.h"
#include "util/error.h"
#include "util/macros.h"

#include <errno.h>
#include <stdlib.h>

/* Of a read's turn-round, the DMA read's part. In the mlx4 log, a write that is not inline takes
 * 0.71 us longer, of a turn-round of 0.87. */
enum { FETCH_PERCENT = 80, LEAST_PART_PS = 1000 };

/* What the figure under `key` leaves after `spent_ps`. */
static int time_left(const struct sim_profile *profile, const char *key, uint64_t spent_ps,
                     const char *spent_on, uint64_t *left_ps)
{
    uint64_t total_ps = sim_profile_ps(profile, key), least_ps = spent_ps + 2UL * LEAST_PART_PS;

    if (total_ps < least_ps)
        return weft_fail(EINVAL, "the profile's %s is %ju, but must be at least %ju to cover %s",
                         key, (uintmax_t)total_ps / 1000, (uintmax_t)howmany(least_ps, 1000),
                         spent_on);
    *left_ps = total_ps - spent_ps;
    return 0;
}

int ib_timing_derive(const struct sim_profile *profile, struct ib_timing *timing)
{
    /* The scheduler charges this, as on every fabric: a short request is one line. */
    uint64_t host_ps = sim_profile_ps(profile, "host_line_ns");
    uint64_t ends_ps;

    *timing = (struct ib_timing){
        .write_ps = sim_profile_ps(profile, "ib_write_ns"),
        .switch_ps = sim_profile_ps(profile, "ib_switch_ns"),
        .post_gap_ps = (uint64_t)(1e12 / sim_profile_get(profile, "ib_writes_per_s")),
        .atomic_gap_ps = (uint64_t)(1e12 / sim_profile_get(profile, "ib_atomics_per_s")),
        .crossing_ps = sim_profile_ps(profile, "pcie_crossing_ns"),
        .ps_per_byte = 1e12 / sim_profile_get(profile, "ib_bytes_per_s"),
    };
    uint64_t travel_ps = timing->write_ps + timing->switch_ps;
    int status = time_left(profile, "ib_write_ns", host_ps + timing->switch_ps,
                           "host_line_ns and ib_switch_ns", &ends_ps);
    if (status == 0)
        status = time_left(profile, "ib_read_ns", travel_ps, "ib_write_ns and ib_switch_ns",
                           &timing->read_turn_ps);
    if (status == 0)
        status = time_left(profile, "ib_atomic_ns", travel_ps, "ib_write_ns and ib_switch_ns",
                           &timing->atomic_turn_ps);
    if (status)
        return status;

    timing->receive_ps = MIN(ends_ps / 2, MIN(timing->read_turn_ps, timing->atomic_turn_ps));
    timing->send_ps = ends_ps - timing->receive_ps;
    timing->fetch_ps = timing->read_turn_ps * FETCH_PERCENT / 100;
    return 0;
}

/* Breadth first, over the cables: a pruned plan has no route for most pairs. */
static void count_from(const struct weft_plan *plan, uint32_t start, uint8_t *counts,
                       uint32_t *queue)
{
    uint32_t queued = 1;

    queue[0] = start;
    counts[start] = 1;
    for (uint32_t next = 0; next < queued; next++) {
        for (uint32_t port = 0; port < plan->ports; port++) {
            const struct weft_end *far = &plan->switches[queue[next]].cables[port];
            if (far->kind == WEFT_END_SWITCH && counts[far->id] == 0) {
                counts[far->id] = MIN(counts[queue[next]] + 1, UINT8_MAX); /* 0 is for unseen */
                queue[queued++] = far->id;
            }
        }
    }
}

uint8_t *ib_count_switches(const struct weft_plan *plan)
{
    size_t switches = plan->switch_count;
    uint32_t *queue = calloc(switches, sizeof *queue);
    uint8_t *counts = queue ? calloc(switches, switches) : NULL;

    for (uint32_t start = 0; counts && start < switches; start++)
        count_from(plan, start, &counts[start * switches], queue);
    free(queue);
    return counts;
}
