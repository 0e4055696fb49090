/* The PCS against a far end that scrambles one bit at a time. Here bit 0 of a word goes first. */
#include "rtl_pcs.h"
#include "util/macros.h"
#include "util/random.h"
#include "verif/link/line.h"
#include "verif/support/unit.h"
#include "weft_spec.h"

enum { PERIOD_FS = 6400000, STATUS_BLOCKS = 2048, SLIP_CYCLES = 32, LOCK_CYCLES = 4000 };

struct bench {
    struct rtl_pcs *pcs;
    struct line line; /* its delay is the gearbox's distance from the boundaries */
    uint64_t scrambler, sent, slipped_at;
    uint32_t bad_headers; /* spoils this many of the next */
    int64_t period_fs, due_fs;
};

static line_word encode(uint64_t *scrambler, bool control, uint64_t data)
{
    line_word block = control ? 1 : 2;

    for (uint32_t i = 0; i < 64; i++) {
        uint64_t bit = (data >> i ^ *scrambler >> 38 ^ *scrambler >> 57) & 1;
        *scrambler = *scrambler << 1 | bit;
        block |= (line_word)bit << (i + 2);
    }
    return block;
}

static line_word reverse(line_word word)
{
    line_word reversed = 0;

    for (uint32_t i = 0; i < LINE_BITS; i++)
        reversed = reversed << 1 | (word >> i & 1);
    return reversed;
}

/* Numbered tails, heads and data blocks, with as few status words as a link may send. */
static void line_cycle(struct bench *bench)
{
    struct rtl_pcs *pcs = bench->pcs;
    uint64_t number = bench->sent++;
    uint64_t kind = number % STATUS_BLOCKS ? 1 + number % 3 : 0;
    struct weft_link_trailer word = {.is_tail = kind == 1, .is_head = kind == 2, .crc = number};
    line_word block = encode(&bench->scrambler, kind < 3, weft_link_trailer_pack(word));

    if (bench->bad_headers && bench->bad_headers--)
        block |= 3;
    line_store(pcs->line_rx_i, reverse(line_carry(&bench->line, reverse(block))));
    rtl_tick(&pcs->model, pcs->line_clk_i);
    if (*pcs->line_slip_o) {
        assert_true(!bench->slipped_at || number > bench->slipped_at + SLIP_CYCLES);
        bench->slipped_at = number;
        bench->line.delay_bits = (bench->line.delay_bits + 1) % LINE_BITS;
    }
}

static void cycle(struct bench *bench)
{
    for (; bench->due_fs < PERIOD_FS; bench->due_fs += bench->period_fs)
        line_cycle(bench);
    bench->due_fs -= PERIOD_FS;
    rtl_tick(&bench->pcs->model, bench->pcs->clk_i);
}

static struct bench locked_bench(uint32_t delay_bits, int64_t faster_ppm)
{
    struct rtl_pcs *pcs = rtl_pcs_new("pcs");
    struct bench bench = {.pcs = pcs,
                          .line.delay_bits = delay_bits,
                          .period_fs = PERIOD_FS - PERIOD_FS * faster_ppm / 1000000};

    *pcs->line_rx_valid_i = 1;
    for (uint32_t i = 0; i < 4 || !*pcs->rx_up_o; i++) {
        assert_in_range(i, 0, LOCK_CYCLES);
        *pcs->tx_rst_i = *pcs->rx_rst_i = *pcs->line_rst_i = i < 4;
        cycle(&bench);
    }
    return bench;
}

/* Checks that only status words go missing. Returns the most blocks that were ever under way. */
static uint64_t receive(struct bench *bench, uint32_t cycles)
{
    uint64_t most = 0, expected = 0;

    while (cycles--) {
        cycle(bench);
        assert_true(*bench->pcs->rx_up_o);
        if (!*bench->pcs->rx_valid_o)
            continue;
        uint64_t number = *bench->pcs->rx_data_o >> 32;
        if (expected && number != expected) {
            assert_int_equal(expected % STATUS_BLOCKS, 0);
            assert_int_equal(number, expected + 1);
        }
        assert_int_equal(*bench->pcs->rx_control_o, number % 3 != 2 || number % STATUS_BLOCKS == 0);
        expected = number + 1;
        most = MAX(most, bench->sent - number);
    }
    assert_int_not_equal(most, 0);
    return most;
}

TEST(test_sender_scrambles_as_the_polynomial_says)
{
    struct bench bench = locked_bench(0, 0);
    struct rtl_pcs *pcs = bench.pcs;
    uint64_t random = 1, scrambler = (uint64_t)reverse(line_load(pcs->line_tx_o));

    for (uint32_t i = 0; i < 1000; i++) {
        *pcs->tx_control_i = weft_random_percent(&random, 50);
        *pcs->tx_data_i = weft_random(&random);
        cycle(&bench);
        assert_true(line_load(pcs->line_tx_o) ==
                    encode(&scrambler, *pcs->tx_control_i, *pcs->tx_data_i));
    }
    pcs->model.destroy(&pcs->model);
}

TEST(test_lock_is_found_from_every_offset)
{
    for (uint32_t offset = 0; offset < LINE_BITS; offset++) {
        struct bench bench = locked_bench(offset, 0);
        assert_int_equal(bench.line.delay_bits, 0);
        receive(&bench, 200);
        bench.pcs->model.destroy(&bench.pcs->model);
    }
}

TEST(test_lock_outlasts_15_bad_headers_but_not_31)
{
    struct bench bench = locked_bench(0, 0);

    for (uint32_t bad = 15; bad <= 31; bad += 16) {
        bench.bad_headers = bad;
        for (uint32_t i = 0; i < 70; i++)
            cycle(&bench);
        assert_int_equal(*bench.pcs->rx_up_o, bad == 15);
    }
    bench.pcs->model.destroy(&bench.pcs->model);
}

TEST(test_clocks_300_ppm_apart_lose_only_status_words_and_build_no_queue)
{
    for (int64_t ppm = -300; ppm <= 300; ppm += 300) {
        struct bench bench = locked_bench(5, ppm);
        assert_in_range(receive(&bench, 150000), 2, 4);
        bench.pcs->model.destroy(&bench.pcs->model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sender_scrambles_as_the_polynomial_says),
        cmocka_unit_test(test_lock_is_found_from_every_offset),
        cmocka_unit_test(test_lock_outlasts_15_bad_headers_but_not_31),
        cmocka_unit_test(test_clocks_300_ppm_apart_lose_only_status_words_and_build_no_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
