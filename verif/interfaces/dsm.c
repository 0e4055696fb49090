/* The trials through the DSM. Exposed memory is the region, whose home is the far node. A put is
 * stores and the unlock that sends them home, and a get is loads of bytes that have changed. */
#include "verif/interfaces/on_core.h"

#include <string.h>
#include <weft_dsm.h>

static bool holds_far_lock;

static uint32_t far_node(size_t offset, void *arg)
{
    (void)offset, (void)arg;
    return weft_nodes() - 1;
}

static void release_far_lock(void)
{
    weft_or_die(weft_dsm_unlock(weft_nodes() - 1));
    holds_far_lock = false;
}

static void put(const struct trial *trial)
{
    memcpy(trial->target, trial->source, trial->bytes);
    release_far_lock();
}

static void get(const struct trial *trial)
{
    /* In ascending order, which memcpy does not promise. */
    for (size_t i = 0; i < trial->bytes; i++)
        trial->sink[i] = ((volatile char *)trial->target)[i];
}

static void strided_put(const struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++)
        ((uint64_t *)trial->target)[i * trial->stride] = ((uint64_t *)trial->source)[i];
    release_far_lock();
}

static void strided_get(const struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++)
        ((uint64_t *)trial->sink)[i] = ((uint64_t *)trial->target)[i * trial->stride];
}

static void lock(const struct trial *trial)
{
    (void)trial;
    weft_or_die(weft_dsm_lock(0));
    weft_or_die(weft_dsm_unlock(0));
}

static void barrier(const struct trial *trial)
{
    (void)trial;
    weft_or_die(weft_dsm_barrier());
}

static void complete(void)
{
    if (weft_node() == 0 && !holds_far_lock)
        weft_or_die(weft_dsm_lock(weft_nodes() - 1));
    holds_far_lock = true;
    weft_or_die(weft_dsm_barrier());
}

int main(int argc, char **argv)
{
    static operation *const operations[FEATURES] = {
        [PUT] = put,   [STRIDED_PUT] = strided_put, [GET] = get, [STRIDED_GET] = strided_get,
        [LOCK] = lock, [BARRIER] = barrier,
    };
    void *region;

    weft_or_die(weft_dsm_init(EXPOSED_BYTES, far_node, NULL, &region));
    run_trials_on_core("DSM", region, complete, operations, argc, argv);
    return weft_dsm_finalize() != 0;
}
