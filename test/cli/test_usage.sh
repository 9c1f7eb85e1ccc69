#!/usr/bin/env bash
# The command line, info, and where a result goes.
# shellcheck source=test/cli/common.sh
source "$TRIFLAME_SOURCE/test/cli/common.sh"

printed() {
    grep -qE -- "$1" out || fail "nothing matches \"$1\" in: $(cat out)"
}

only_old_file_is_left() {
    [[ $(<old.mtx) == precious ]] || fail 'the old file has changed'
    [[ -z $(compgen -G '*.part') ]] || fail 'a partial file is left'
}

# The tests of the manual run the examples.
help_and_version_are_shown() {
    local command
    for command in '' inv solve chol eigs info; do
        exits 0 ${command:+"$command"} --help
        printed "^Usage: triflame $command"
        triflame help ${command:+"$command"} | cmp - out
    done
    exits 0 help bench
    printed '^Usage: triflame bench'
    refuses 2 'unknown command slove; did you mean solve?' help slove
    refuses 2 'help takes one command' help inv solve
    exits 0 --version
    printed '^triflame [0-9]+\.[0-9]+\.[0-9]+$'
    exits 2
    said 'Usage: triflame COMMAND'
}

a_mistake_gets_one_clear_line() {
    refuses 2 'unknown command slove; did you mean solve?' slove
    refuses 2 'unknown command transpose (see triflame --help)' transpose
    refuses 2 'unknown option --verbose' --verbose
    refuses 2 'unknown option --lwoer; did you mean --lower?' inv A --lwoer
    refuses 2 'unknown option -upper; did you mean --upper?' inv -upper A
    refuses 2 'unknown option --right (see triflame inv --help)' inv --right A
    refuses 2 '-o needs a value' inv A -o
    refuses 2 '-o needs a value' inv A -o --lower
    refuses 2 'unknown option -out=X.mtx; did you mean --output?' inv A -out=X.mtx
    refuses 2 'unknown option -o=X.mtx; did you mean --output?' inv A -o=X.mtx
    refuses 2 'unknown option --u; did you mean --upper or --unit?' inv A --u
    refuses 2 '--lower takes no value' inv A --lower=yes
    refuses 2 '--trans is "x", not n, t or c' solve A B --trans x
    refuses 2 'give only one of' inv A --lower --upper
    refuses 2 'the file for B is missing' solve A
    refuses 2 'unexpected argument X.mtx' inv A X.mtx
    refuses 2 'unexpected argument now' info now
}

info_shows_the_machine_and_settings() {
    TRIFLAME_NUM_THREADS=3 TRIFLAME_DEVICES=cpu TRIFLAME_DEVICE_MEMORY=2K TRIFLAME_DAG=g.dot \
        exits 0 info
    printed '^version +Triflame [0-9]'
    printed '^threads +3$'
    printed '^blas +OpenBLAS'
    printed '^device +none: .'
    printed '^TRIFLAME_DEVICES +cpu$'
    printed '^TRIFLAME_DEVICE_MEMORY +2048$'
    printed '^TRIFLAME_BLOCK_SIZE +unset'
    printed '^TRIFLAME_DAG +g.dot$'
    printed '^TRIFLAME_TRACE +unset'
    OMP_NUM_THREADS=1 TRIFLAME_DEVICES=cpu exits 0 info
    printed '^threads +1$'
    printed '^TRIFLAME_NUM_THREADS +unset: .*up to OMP_NUM_THREADS$'
}

a_missing_device_is_an_error() {
    array '1 0; 1 1' >L
    TRIFLAME_DEVICES=cuda:99 refuses 2 cuda inv L
    TRIFLAME_DEVICES=cuda:99 exits 0 info
    printed '^TRIFLAME_DEVICES +cuda:99$'
    printed '^device +none: .'
}

the_summary_counts_tasks() {
    TRIFLAME_DEVICES=cpu TRIFLAME_NUM_THREADS=2 TRIFLAME_BLOCK_SIZE=1 \
        gives '1 0; -1 1' inv <(array '1 0; 1 1')
    said 'device     cpu (2 threads), 4 tasks'
}

pipes_and_odd_names_work() {
    array 4 | gzip | gives 0.25 inv - -o -
    array 4 >-A
    gives 0.25 inv -- -A
    echo first >log
    triflame inv ./-A -o /dev/stdout >>log
    diff log <(echo first && array 0.25)
    { echo title && array 4; } >titled
    { read -r && gives 0.25 inv -; } <titled
    exits 0 inv ./-A -oX.npy
    [[ ! -s out ]]
    gives 4 inv X.npy
}

a_failure_spares_the_old_file() {
    echo precious >old.mtx
    array 0 >singular
    refuses 1 singular inv singular -o old.mtx
    only_old_file_is_left
    refuses 2 'X.xlsx: the extension names no format' inv singular -o X.xlsx
    refuses 2 'absent/X.mtx: cannot write' inv singular -o absent/X.mtx
    array 4 >A
    array "$(seq -s ' ' 1000)" >B
    (ulimit -f 1 && refuses 2 'old.mtx: cannot write: File too large' solve A B -o old.mtx)
    only_old_file_is_left
    triflame inv A >/dev/full 2>err && fail 'a full disk went unnoticed'
    said 'standard output: cannot write: No space left on device'
}

a_signal_spares_the_old_file() {
    echo precious >old.mtx
    {
        echo '%%MatrixMarket matrix coordinate real general'
        echo '4000 4000 0'
    } >zeros
    local signal status
    ulimit -c 0
    for signal in INT TERM HUP QUIT; do
        # The shell starts a background command with Ctrl-C ignored.
        env --default-signal triflame inv --unit zeros -o old.mtx &
        until compgen -G '*.part' >/dev/null; do
            kill -0 $!
            sleep 0.01
        done
        kill -$signal $!
        wait $! && status=0 || status=$?
        [[ $(kill -l "$status") == "$signal" ]]
        only_old_file_is_left
    done
}

run_tests help_and_version_are_shown a_mistake_gets_one_clear_line \
    info_shows_the_machine_and_settings a_missing_device_is_an_error the_summary_counts_tasks \
    pipes_and_odd_names_work a_failure_spares_the_old_file a_signal_spares_the_old_file
