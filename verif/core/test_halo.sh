#!/bin/bash
# What the order of an exchange's packets is for, in modelled time.
# shellcheck source=verif/support/tap.sh
source verif/support/tap.sh

test_messages_to_five_neighbours_take_little_longer_than_one_put() {
    local bytes put_ns
    for bytes in 6000 30000; do
        put_ns=$(weft bench put --bytes "$bytes" --samples 3 --json | jq .latency_ns)
        expect_status 0 weft bench halo -n 8 --bytes "$bytes" --samples 9 --json
        expect_json ".neighbours == 5 and .latency_ns < 1.25 * $put_ns"
    done
}

run_tests
