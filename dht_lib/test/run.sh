#!/bin/sh
# Run by make: test/run.sh short | sanitize | long. The last line gives the totals.
# shellcheck disable=SC2086,SC2046,SC2317 # MPIEXEC may hold options; functions are run by name
set -u
# shellcheck source=/dev/null
. test/mpi.sh
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_btl_tcp_if_include=lo
unset DHT_FORCE_RMA DHT_RANKS_PER_NODE

scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
log=$scratch/log
passed=0
failed=0
limit=300

launch() {
  timeout $limit $MPIEXEC -n "$@" </dev/null
}

# suite RANKS PROGRAM [NAME]: adds the program's totals. One that ends badly is a failure.
suite() {
  launch "$1" "$2" "$scratch" "${3:-}" >"$log" 2>&1
  code=$?
  good=$(sed -n 's/^\([0-9]*\) passed, [0-9]* failed$/\1/p' "$log")
  bad=$(sed -n 's/^[0-9]* passed, \([0-9]*\) failed$/\1/p' "$log")
  [ $code -eq 0 ] || [ "${bad:-0}" -gt 0 ] || bad=1
  if [ "$bad" = 0 ]; then grep '^design' "$log"; else cat "$log"; fi
  echo "$2 -n $1 ${3:-all}${OMPI_MCA_osc:+ over TCP}: ${good:-0} ok"
  passed=$((passed + ${good:-0}))
  failed=$((failed + ${bad:-1}))
}

check() {
  if "$@" >"$log" 2>&1; then
    passed=$((passed + 1))
    echo "$*: ok"
  else
    failed=$((failed + 1))
    cat "$log"
    echo "FAILED $*"
  fi
}

fails_without_checksum() {
  launch 2 "$BUILD/dht-test-unchecked" "$scratch" "$1" 2>&1 | grep 'memcmp(&values'
}

crash_leaves_the_previous_file() {
  dir=$scratch/crash
  mkdir "$dir" && launch 2 "$BUILD/dht-test" "$dir" full_disk && mv "$dir/kept.dht" "$dir/expected" &&
    ! launch 2 env DHT_TEST_CRASH=1 "$BUILD/dht-test" "$dir" full_disk &&
    ls "$dir"/*.partial && cmp "$dir/kept.dht" "$dir/expected"
}

# Builds the README's program and the example against an installed copy, shared and static.
installed_copy_works() {
  $MAKE -s install PREFIX="$scratch/usr" LIBDIR="$scratch/usr/lib" DESTDIR= || return
  # shellcheck disable=SC2016 # the backquotes are Markdown's
  sed -n '/^```c$/,/^```$/{/```/!p;}' README.md >"$scratch/readme.c"
  $MPICC -o "$scratch/readme" "$scratch/readme.c" -Wl,-rpath,"$scratch/usr/lib" \
    $(PKG_CONFIG_PATH="$scratch/usr/lib/pkgconfig" pkg-config --cflags --libs dht) &&
    launch 2 "$scratch/readme" | grep -x 'rank 0 read 1.5' &&
    $MPICC -O2 -o "$scratch/connect_four" examples/connect_four.c -I"$scratch/usr/include" \
      "$scratch/usr/lib/libdht.a"
}

example_agrees_with_plain_search() {
  cached=$(launch 2 "$scratch/connect_four" 9 | grep games) &&
    [ "$cached" = "$(launch 2 "$scratch/connect_four" 9 --no-cache)" ]
}

never_prints_or_aborts() {
  nm -u "$BUILD/libdht.a" >"$scratch/symbols" &&
    ! grep -Ew '(__)?v?f?printf(_chk)?|f?puts|fwrite|perror|abort|_?exit|MPI_Abort|__assert_fail' \
      "$scratch/symbols"
}

# Lists "user definer" for each symbol that one file takes from another. tsort fails on a cycle.
files_form_no_cycle() {
  nm -A -P -g "$BUILD"/src/*.o | awk '
    $3 == "U" { used[$1 " " $2] = 1; next }
    { home[$2] = $1 }
    END { for (use in used) { split(use, word); if (word[2] in home) print word[1], home[word[2]] } }
  ' | tsort >"$scratch/order" && grep storage "$scratch/order"
}

benchmark_runs() {
  launch 2 "$BUILD/dht-bench" --keys 200 --buckets 1000 --repeats 1 | grep '"coarse single": {'
}

case $1 in
short)
  for ranks in 1 2; do suite $ranks "$BUILD/dht-test"; done
  # With more ranks than cores, MPI libraries that never yield need a time slice for each message.
  if [ "${RANKS:-3}" -gt 2 ]; then suite "${RANKS:-3}" "$BUILD/dht-test"; fi
  if has_tcp; then over_tcp suite 2 "$BUILD/dht-test"; fi
  check fails_without_checksum torn_bucket
  check crash_leaves_the_previous_file
  check installed_copy_works
  check example_agrees_with_plain_search
  check never_prints_or_aborts
  check files_form_no_cycle
  check benchmark_runs
  ;;
sanitize)
  # MPI libraries leak by themselves.
  export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
  suite 3 "$BUILD/sanitize/dht-test"
  ;;
long)
  limit=3600
  for ranks in 2 4 8; do
    export DHT_TEST_OPERATIONS=100000000 DHT_TEST_RMA_OPERATIONS=$((8000000 / ranks / ranks))
    suite $ranks "$BUILD/dht-test" contention
  done
  export DHT_TEST_OPERATIONS=30000000 DHT_TEST_RMA_OPERATIONS=20000
  check fails_without_checksum contention
  ;;
esac
echo "$passed passed, $failed failed"
[ $failed -eq 0 ]
