/* What only the PCIe adapter does. test_nic.c runs the NIC's own tests through it too. */
#include "sim/pcie/stream.h"
#include "util/macros.h"
#include "verif/nic/pair.h"
#include "verif/support/unit.h"

#include <errno.h>

TEST(test_every_length_and_alignment_crosses_line_and_page_boundaries)
{
    struct pair *pair = pair_new(CARD_PCIE, 1);

    /* The model checks each write's bytes, so every other byte is a guard. */
    for (uint32_t bytes = 1; bytes <= 600; bytes++) {
        for (uint32_t i = 0; i < 16; i++) {
            uint64_t before_page = (bytes * 8 + i / 2) % 64 + 1;
            struct weft_transfer transfer = pair_transfer(
                i % 2 ? WEFT_TRANSFER_GET : WEFT_TRANSFER_PUT, 4096 - before_page, bytes);
            transfer.local.offset = 4096 - (before_page + bytes / 8) % 64;
            pair_post(pair, 0, &transfer, 1);
        }
        assert_int_equal(pair_drain(pair, 0), 0);
    }
    pair_free(pair);
}

TEST(test_card_without_bus_mastering_makes_no_request)
{
    struct pair *pair = pair_new(CARD_PCIE, 0);
    struct weft_transport *transport = pair->nodes[0].transport;

    *pair->nodes[1].host.card.pcie->bus_master_i = 0;
    for (uint32_t kind = WEFT_TRANSFER_PUT; kind <= WEFT_TRANSFER_GET; kind++) {
        struct weft_transfer transfer = pair_transfer(kind, 5, 3000);
        assert_int_equal(transport->ops->post(transport, &transfer, 1, "post"), 0);
        assert_int_equal(pair_drain(pair, 0), kind == WEFT_TRANSFER_GET ? -EIO : 0);
    }
    *pair->nodes[1].host.card.pcie->bus_master_i = 1;
    assert_in_range(pair_link_share_per_mille(pair, WEFT_TRANSFER_GET, 0), 900, 1000);
    pair_free(pair);
}

struct odd_request {
    uint32_t tlp, offset, dwords, byte_enables;
    uint32_t status, byte_count, lower_address, keep, value;
};

/* Sends a request past the root complex. Returns whether it was answered. */
static bool ask(struct rtl_pcie_nic *card, const struct odd_request *request,
                struct sim_packet *answer)
{
    struct weft_cq cq = {.tlp = request->tlp, .dwords = request->dwords, .tag = 9};
    uint64_t words[3] = {request->offset, weft_cq_pack(cq), UINT64_MAX};
    struct sim_packet packet = {.first_user = request->byte_enables};

    sim_packet_append(&packet, words, request->tlp == WEFT_TLP_WRITE ? 4 + request->dwords : 4);
    *card->cc_tready_i = 1;
    for (uint32_t cycle = 0; cycle < 50; cycle++) {
        sim_stream_send(SIM_STREAM(card, cq), &packet);
        rtl_tick(&card->model, card->host_clk_i);
        rtl_tick(&card->model, card->clk_i);
        if (*card->cc_tvalid_o) {
            sim_packet_append(answer, card->cc_tdata_o, SIM_BEAT_DWORDS);
            return true;
        }
    }
    return false;
}

TEST(test_requests_that_the_driver_never_makes_are_answered_or_dropped)
{
    enum { IO_READ = 2, JOB = 8 * WEFT_NIC_REG_JOB };
    static const struct odd_request requests[] = {
        {WEFT_TLP_READ, 0, 1, 0x0f, WEFT_CPL_STATUS_OK, 4, 0, 0x0f, WEFT_NIC_VERSION},
        {WEFT_TLP_READ, 4, 1, 0x06, WEFT_CPL_STATUS_OK, 2, 5, 0x0f, WEFT_NIC_MAGIC},
        {WEFT_TLP_READ, 4, 1, 0x00, WEFT_CPL_STATUS_OK, 1, 4, 0x0f, WEFT_NIC_MAGIC},
        {WEFT_TLP_READ, 64, 16, 0xff, WEFT_CPL_STATUS_ABORT, 64, 64, 0xff, 0xff},
        {IO_READ, 0, 1, 0x0f, WEFT_CPL_STATUS_UNSUPPORTED, 4, 0, 0xff, 0x0f},
        {.tlp = WEFT_TLP_WRITE, .offset = JOB, .dwords = 1, .byte_enables = 0x0f},
        {.tlp = WEFT_TLP_WRITE, .offset = JOB, .dwords = 2, .byte_enables = 0x7f},
        {WEFT_TLP_READ, JOB, 2, 0xff, WEFT_CPL_STATUS_OK, 8, JOB, 0x1f, 0},
    };
    struct card card = card_new(CARD_PCIE, (struct sim_root_complex_config){0});

    for (const struct odd_request *r = requests; r < requests + COUNT_OF(requests); r++) {
        struct sim_packet answer = {0};
        assert_int_equal(ask(card.pcie, r, &answer), r->tlp != WEFT_TLP_WRITE);
        if (r->tlp == WEFT_TLP_WRITE)
            continue;
        struct weft_cc cc = weft_cc_unpack(sim_packet_word(&answer, 0));
        assert_int_equal(cc.status, r->status);
        assert_int_equal(cc.byte_count, r->byte_count);
        assert_int_equal(cc.lower_address, r->lower_address);
        assert_int_equal(weft_cpl_id_unpack(answer.dwords[2]).tag, 9);
        assert_int_equal(*card.pcie->cc_tkeep_o, r->keep);
        assert_int_equal(answer.dwords[3], r->value);
    }
    card_free(&card);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_length_and_alignment_crosses_line_and_page_boundaries),
        cmocka_unit_test(test_card_without_bus_mastering_makes_no_request),
        cmocka_unit_test(test_requests_that_the_driver_never_makes_are_answered_or_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
