# What the tests of outside testers share. They exit 0 whatever happens, so their words are read.
source "$(dirname "$0")/../support/expect.sh"
ballast=$1 libraries=$2
enter_scratch_folder
# The reference BLAS and LAPACK call each other by their public names, which OpenBLAS does not.
export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$libraries/blas:$libraries/lapack
export ASAN_OPTIONS=detect_leaks=0
offloaded=(env LD_PRELOAD="${SANITIZER:-}" "$ballast" run --host-blas=always --log=summary --)

# Ballast did at least that many calls, and left none to the program's BLAS.
took_all() {
    never_said "the program's"
    expect 0 "" test "$(awk '/ in all$/ { sum += $2 } END { print sum + 0 }' <<<"$output")" -ge "$1"
}
