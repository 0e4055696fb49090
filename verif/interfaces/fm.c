/* The trials through Fast Messages. */
#include "verif/interfaces/on_core.h"

#include <fm.h>
#include <stdlib.h>

enum { HANDLER };

static char *next_place;

static int on_message(FM_stream *stream, unsigned sender)
{
    size_t bytes = FM_remaining(stream);

    (void)sender;
    FM_receive(next_place, stream, bytes);
    next_place += bytes;
    return FM_CONTINUE;
}

static void messages(const struct trial *trial)
{
    next_place = trial->target;
    for (size_t i = 0; trial->is_near && i < trial->count; i++)
        FM_send(FM_numnodes - 1, HANDLER, trial->source + i * trial->bytes, trial->bytes);
    while (trial->is_far && next_place < trial->target + trial->count * trial->bytes)
        FM_extract(SIZE_MAX);
}

static void barrier(const struct trial *trial)
{
    (void)trial;
    FM_quiesce();
}

int main(int argc, char **argv)
{
    static operation *const operations[FEATURES] = {[MESSAGES] = messages, [BARRIER] = barrier};
    char *exposed = weft_alloc_or_die(EXPOSED_BYTES, 1);

    weft_or_die(FM_initialize());
    FM_register_handler(HANDLER, on_message);
    run_trials_on_core("Messages", exposed, FM_quiesce, operations, argc, argv);
    FM_finalize();
    free(exposed);
    return 0;
}
