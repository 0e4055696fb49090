#!/bin/bash
# The layers of docs/architecture.md: each calls only the one below it.
. verif/support/tap.sh

# Any layer may use these. weft.h has the types that all share, and the last error.
common='util/.*|weft\.h|weft_spec\.h'
bootstrap='boot/(boot|agree)\.h'

# includes_only PATH PATTERN: in hostsw/PATH, every header of Weft's is its own, common or a match.
includes_only() {
    local includes
    includes=$(grep -rHn '^#include "' "hostsw/$1")
    ! grep -vE "\"($1/.*|$common|$2)\"" <<<"$includes" || fail "hostsw/$1 may not include these"
}

test_programming_models_know_only_the_public_core() {
    includes_only share ''
    includes_only shmem 'share/.*|p?shmem\.h'
    includes_only fm 'share/.*|fm\.h'
    includes_only dsm 'share/.*|weft_dsm\.h'
    includes_only ofi 'share/.*'
    includes_only mpi 'share/.*'
}

test_the_core_knows_only_the_transports_table() {
    includes_only core "transport/transport\.h|$bootstrap|plan/format/traffic\.h"
    ! grep -rnE -e '->bus\b|weft_bus' hostsw/core || fail "the core reaches past the transport"
}

test_transports_know_only_the_buses_table() {
    includes_only transport/nic "transport/transport\.h|$bootstrap|plan/format/plan\.h"
    includes_only transport/verbs "transport/transport\.h|$bootstrap"
}

test_buses_know_neither_a_transport_nor_each_other() {
    includes_only bus/sim "bus/bus\.h|$bootstrap"
    includes_only bus/pcie "bus/(bus|host)\.h|$bootstrap"
    includes_only bus/serial "bus/(bus|host)\.h|$bootstrap|plan/format/plan\.h"
}

test_the_foundations_know_no_layer() {
    includes_only boot ''
    includes_only plan/format ''
    includes_only util ''
}

test_the_planner_and_the_benchmarks_reach_no_inner_layer() {
    includes_only plan ''
    includes_only bench 'share/.*|plan/.*|tools/.*|sim/.*|fm\.h|weft_dsm\.h'
}

run_tests
