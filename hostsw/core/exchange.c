/* The rounds of an exchange. */
#include "core/exchange.h"
#include "core/job.h"
#include "core/team.h"
#include "core/window.h"
#include "util/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* What the processor stores to the device at a time. */
enum { LINE_BYTES = 64 };

static bool is_sealed(const struct weft_lane *lane)
{
    return lane->bytes <= WEFT_SEALED_BYTES;
}

static size_t wire_bytes(const struct weft_lane *lane)
{
    return weft_sealed_words(lane->bytes) * sizeof(uint64_t);
}

/* Shortest first. Ties start from the next node up, so that senders do not all pick the same. */
static int compare_edges(const void *left, const void *right)
{
    const struct weft_edge *a = left, *b = right;
    uint32_t turn = weft_job.nodes - weft_job.node;

    if (a->out.bytes != b->out.bytes)
        return a->out.bytes < b->out.bytes ? -1 : 1;
    return (int)((a->node + turn) % weft_job.nodes) - (int)((b->node + turn) % weft_job.nodes);
}

/* When the last byte leaves, if the edges from `first_dma` on go by DMA. That spares the processor,
 * but costs two crossings, which the inline messages before them hide. */
static uint64_t sending_ns(const struct weft_exchange *exchange, size_t first_dma)
{
    const struct weft_costs *costs = &weft_job.transport->costs; /* this node's own */
    uint64_t posted_ns = 0, sent_ns = 0;

    for (size_t i = 0; i < exchange->edge_count; i++) {
        size_t bytes = wire_bytes(&exchange->edges[i].out);
        uint64_t lines = i < first_dma ? howmany(bytes, LINE_BYTES) : 1;
        uint64_t fetch_ns = i < first_dma ? 0 : 2 * (uint64_t)costs->crossing_ns;
        uint64_t first_line_ns = posted_ns + costs->gap_ns;

        /* The link starts on a message while its later lines are being stored. */
        posted_ns += MAX(costs->gap_ns, lines * costs->store_ns);
        sent_ns = MAX(MAX(sent_ns, first_line_ns + fetch_ns) + weft_wire_ns(bytes), posted_ns);
    }
    return sent_ns;
}

void weft_exchange_schedule(struct weft_exchange *exchange)
{
    struct weft_edge *edges = exchange->edges;
    size_t best = 0;
    uint64_t best_ns = UINT64_MAX;

    qsort(edges, exchange->edge_count, sizeof *edges, compare_edges);
    for (size_t first_dma = 0; first_dma <= exchange->edge_count; first_dma++) {
        if (first_dma && !is_sealed(&edges[first_dma - 1].out))
            break;
        uint64_t ns = sending_ns(exchange, first_dma);
        if (ns <= best_ns) {
            best = first_dma;
            best_ns = ns;
        }
    }
    for (size_t i = 0; i < exchange->edge_count; i++)
        edges[i].by_dma = i >= best;
}

/* From the start of a lane's two buffers to this round's. */
static uint64_t turn_of(const struct weft_exchange *exchange, const struct weft_lane *lane)
{
    return exchange->round % 2 * weft_lane_buffer_bytes(lane);
}

static uint64_t *buffer_of(const struct weft_exchange *exchange, const struct weft_lane *lane)
{
    char *base = weft_window_base(exchange->window);

    return (uint64_t *)(base + lane->buffers + turn_of(exchange, lane));
}

/* The last word of a buffer that is not sealed. */
static size_t flag_word(const struct weft_lane *lane)
{
    return weft_sealed_words(lane->bytes) - 1;
}

static void send_edge(struct weft_batch *batch, const struct weft_exchange *exchange,
                      const struct weft_edge *edge, const char *outgoing)
{
    const struct weft_lane *lane = &edge->out;
    uint64_t *buffer = buffer_of(exchange, lane);
    uint32_t window = weft_window_number(exchange->window);
    struct weft_transfer transfer = {
        .kind = edge->by_dma ? WEFT_TRANSFER_PUT : WEFT_TRANSFER_INLINE,
        .node = edge->node,
        .counter = WEFT_UNCOUNTED,
        .remote = {window, edge->remote_buffers + turn_of(exchange, lane)},
        .local = {window, lane->buffers + turn_of(exchange, lane)},
        .data = buffer,
    };

    if (is_sealed(lane)) {
        weft_seal(buffer, lane->bytes ? outgoing + lane->offset : NULL, lane->bytes, 0);
        weft_batch_add(batch, transfer, wire_bytes(lane));
        return;
    }
    memcpy(buffer, outgoing + lane->offset, lane->bytes);
    weft_batch_add(batch, transfer, lane->bytes);
    transfer.remote.offset += flag_word(lane) * sizeof *buffer;
    weft_batch_add(batch, weft_flag(edge->node, transfer.remote), sizeof *buffer);
}

/* Sends one of `shares` equal parts of the edges, in one batch. */
static int send_share(struct weft_exchange *exchange, const void *outgoing, size_t share,
                      size_t shares, const char *call)
{
    size_t count = exchange->edge_count, end = howmany((share + 1) * count, shares);
    struct weft_batch batch;

    weft_batch_begin(&batch, call);
    for (size_t i = howmany(share * count, shares); i < end; i++)
        send_edge(&batch, exchange, &exchange->edges[i], outgoing);
    int status = weft_batch_end(&batch);
    exchange->started = !status;
    return status;
}

static int check_idle(const struct weft_exchange *exchange, const char *call)
{
    return exchange->started ? weft_fail(EBUSY, "%s: the last round has not been waited for", call)
                             : 0;
}

int weft_exchange_start(struct weft_exchange *exchange, const void *outgoing)
{
    int status = check_idle(exchange, WEFT_CALL);

    return status ? status : send_share(exchange, outgoing, 0, 1, WEFT_CALL);
}

static int receive_edge(const struct weft_exchange *exchange, const struct weft_edge *edge,
                        char *incoming, const char *call)
{
    const struct weft_lane *lane = &edge->in;
    uint64_t *buffer = buffer_of(exchange, lane);
    size_t first_word = is_sealed(lane) ? 0 : flag_word(lane);

    int status = weft_await_words(buffer + first_word, weft_sealed_words(lane->bytes) - first_word,
                                  edge->node, call);
    if (status)
        return status;
    if (is_sealed(lane)) {
        weft_unseal(lane->bytes ? incoming + lane->offset : NULL, buffer, lane->bytes);
    } else {
        memcpy(incoming + lane->offset, buffer, lane->bytes);
        buffer[first_word] = 0;
    }
    return 0;
}

int weft_exchange_wait(struct weft_exchange *exchange, void *incoming)
{
    const char *call = WEFT_CALL;

    if (!exchange->started)
        return weft_fail(EINVAL, "%s: no round has been started", call);
    /* The edge that is sent last tends to be answered last, so this order saves wake-ups. */
    for (size_t i = exchange->edge_count; i-- > 0;) {
        int status = receive_edge(exchange, &exchange->edges[i], incoming, call);
        if (status)
            return status;
    }
    exchange->started = false;
    exchange->round++;
    return 0;
}

/* A reduction in software leaves the processor idle at each level. The messages are spread over
 * those pauses, except the last, in which they would arrive after the result. */
static int send_during_reduction(struct weft_exchange *exchange, const void *outgoing,
                                 const char *call)
{
    struct weft_team *world = weft_world();
    size_t shares = MAX(world->step.butterfly.levels_left, 2) - 1;
    int status = 0;

    for (size_t share = 0; !status && share < shares; share++) {
        if (share)
            status = weft_butterfly_advance(world);
        if (!status)
            status = send_share(exchange, outgoing, share, shares, call);
    }
    return weft_team_note(world, status);
}

int weft_exchange_allreduce(struct weft_exchange *exchange, void *incoming, const void *outgoing,
                            void *values, size_t count, enum weft_type type, enum weft_reduce_op op)
{
    const char *call = WEFT_CALL, *outer_name = weft_name_call(call);

    int status = check_idle(exchange, call);
    if (!status) {
        weft_world()->side_messages = exchange->most_edges;
        status = weft_allreduce_start(weft_world(), values, values, count, type, op);
        weft_world()->side_messages = 0;
    }
    if (!status)
        status = send_during_reduction(exchange, outgoing, call);
    if (!status)
        status = weft_allreduce_wait(weft_world());
    if (!status)
        status = weft_exchange_wait(exchange, incoming);
    weft_name_call(outer_name);
    return status;
}
