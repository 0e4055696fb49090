#!/usr/bin/env bash
# OpenSHMEM on the simulator, through oshcc and oshrun.
. verif/support/tap.sh

suite() {
    expect_status 0 oshrun -x SHMEM_SYMMETRIC_SIZE=4M "$@" "$BUILD/verif/shmem/suite"
    expect_in out '^threads passed'
}

scenario() {
    expect_status "$1" oshrun -np 2 "$BUILD/verif/shmem/scenarios" "$2"
}

test_suite_on_one_pe() { suite -np 1; }
test_suite_on_four_pes() { suite -np 4; }
test_suite_across_switches() { suite -np 9; }
test_suite_on_the_infiniband_model() { suite -n 3 --fabric ib-model; }

test_global_exit_ends_the_job_with_its_status_and_all_output() {
    scenario 7 global-exit
    expect_in out 'PE 0 was here'
    expect_in out 'PE 1 was here'
}

test_pes_in_different_collectives_are_named() {
    scenario 1 different-collectives
    expect_in err 'node 0: shmem_barrier_all'
    expect_in err 'node 1: shmem_long_sum_reduce'
}

test_flag_that_nobody_sets_is_named() {
    scenario 1 unset-flag
    expect_in err 'shmem_barrier_all'
    expect_in err 'shmem_long_wait_until.* > 41, but it is 0'
}

test_bad_arguments_are_named() {
    scenario 1 private-address
    expect_in err 'shmem_long_p: 0x[0-9a-f]+ is not a symmetric address'
    scenario 1 bad-pe
    expect_in err 'shmem_long_g: there is no PE [23]'
    scenario 1 different-sizes
    expect_in err 'shmem_malloc: the PEs passed different arguments'
    scenario 1 different-alignments
    expect_in err 'shmem_align: the PEs passed different arguments'
}

test_full_heap_gives_null_and_the_remedy() {
    SMA_SYMMETRIC_SIZE=1.5mb scenario 0 full-heap
    expect_in err 'SHMEM_SYMMETRIC_SIZE'
    SHMEM_SYMMETRIC_SIZE=lots scenario 1 full-heap
    expect_in err "SHMEM_SYMMETRIC_SIZE is 'lots'"
}

test_info_prints_the_settings() {
    SHMEM_INFO=1 SHMEM_SYMMETRIC_SIZE=3.1M scenario 0 fork
    expect_in out 'OpenSHMEM 1.5'
    expect_in out 'now 3250586'
}

test_fork_and_system_leave_the_parent_whole() { scenario 0 fork; }

test_untouched_memory_costs_nothing() {
    SHMEM_SYMMETRIC_SIZE=1G scenario 0 sparse-memory
    expect_json '.resident_mib < 64'
}

test_calls_cost_what_the_core_does_on_the_programs_own_clock() {
    scenario 0 latency
    expect_json '.shmem_ns - .core_ns < 30 and .shmem_ns > 600 and .shmem_ns < 3000'
}

test_headers_suit_old_programs_cxx_and_any_macro() {
    cat >"$scratch/old.c" <<'END'
#include <mpp/shmem.h>
#include <shmemx.h>
#define p 2
#define max(a, b) a
#define uint unsigned
long word;
int main(void)
{
    start_pes(0);
#if __STDC_VERSION__ >= 201112L
    shmem_p(&word, p, _my_pe());
#else
    shmem_long_p(&word, p, _my_pe());
#endif
    shmem_wait(&word, _SHMEM_SYNC_VALUE);
    return word != p;
}
END
    oshcc -std=c99 -Wall -Wextra -pedantic -Werror -c -o "$scratch/old.o" "$scratch/old.c"
    oshcc -x c++ -Wall -Werror -fsyntax-only "$scratch/old.c"
    oshcc -std=c11 -Wall -Wextra -pedantic -Werror -o "$scratch/old" "$scratch/old.c"
    expect_status 0 oshrun -np 2 "$scratch/old"
}

run_tests
