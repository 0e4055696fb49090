# shellcheck shell=bash
# For the sections of make bench, which source it first. $folder is for their leavings.
set -euo pipefail
shopt -s inherit_errexit

BUILD=$(realpath "${BUILD:-build}")
PATH=$BUILD/bin:$PATH
folder=${1:?usage: $0 FOLDER}
infiniband=ib-model:ib-fdr,ib-model:ib-hdr

# bench ARGUMENT...: prints the rows of one `weft bench`.
bench() {
    echo "weft bench $*" >&2
    weft bench "$@" --json
}

# beside_infiniband FABRICS CROSSINGS ARGUMENT...: InfiniBand's figures are the same at any crossing,
# so it runs once.
beside_infiniband() {
    bench "${@:3}" --fabric "$1" --pcie-ns "$2"
    bench "${@:3}" --fabric "$infiniband"
}

# tabulate FILTER: saves the JSON rows on standard input, and gives their array to a jq filter that may
# use tables.jq.
tabulate() {
    tee "$folder/rows.json" | jq -rs -L verif/figures "include \"tables\"; $1"
}

# show MEASURE FILTER: tabulates the rows that the function MEASURE prints, unless it fails.
show() {
    local rows
    rows=$("$1")
    tabulate "$2" <<<"$rows"
}

# report MEASURE FILTER: the same for rows of `weft bench`, and leaves their HTML report.
report() {
    show "$@"
    (cd "$folder" && weft bench compare rows.json --report report.html >report.txt)
}
