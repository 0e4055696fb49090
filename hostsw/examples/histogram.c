/* A histogram in shared memory, with a lock for each bin. All the bins lie in one page, which every
 * node writes at once.
 *
 *   weft run -n 4 build/examples/histogram */
#include <err.h>
#include <stdio.h>
#include <weft_dsm.h>

enum { BINS = 16, SAMPLES = 400 };

static uint32_t bin_of(uint32_t sample)
{
    return sample * sample / 7 % BINS;
}

static int count_own_samples(uint32_t *counts)
{
    for (uint32_t sample = weft_node(); sample < SAMPLES; sample += weft_nodes()) {
        uint32_t bin = bin_of(sample);

        if (weft_dsm_lock(bin))
            return -1;
        counts[bin]++;
        if (weft_dsm_unlock(bin))
            return -1;
    }
    return 0;
}

int main(void)
{
    uint32_t *counts, expected[BINS] = {0};
    int wrong = 0;

    if (weft_dsm_init(BINS * sizeof *counts, NULL, NULL, (void **)&counts) ||
        count_own_samples(counts) || weft_dsm_barrier())
        errx(1, "%s", weft_last_error());

    for (uint32_t sample = 0; sample < SAMPLES; sample++)
        expected[bin_of(sample)]++;
    for (uint32_t bin = 0; bin < BINS; bin++)
        wrong += counts[bin] != expected[bin];
    if (weft_node() == 0)
        printf("%d samples in %d bins: %d bins are wrong\n", SAMPLES, BINS, wrong);
    return weft_dsm_finalize() != 0 || wrong != 0;
}
