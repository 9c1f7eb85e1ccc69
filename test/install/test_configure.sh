#!/usr/bin/env bash
# configure, with stand-ins for the toolkits and the builds of OpenBLAS that other systems have.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"
unset NVCC

configure() {
    "$TRIFLAME_SOURCE/configure" --without-opencl "$@" >out 2>&1
}

says() {
    grep -qF -- "$1" "${2-out}" || fail "${2-out} lacks \"$1\": $(tail -n 5 "${2-out}")"
}

# stand_in_toolkit VERSION STATUS-OF-COMPILING GENERATION...
stand_in_toolkit() {
    mkdir -p cuda/bin cuda/include
    touch cuda/include/{cublas_v2,cusolverDn}.h
    cat >cuda/bin/nvcc <<END
#!/bin/sh
case \$1 in
--version) echo "Cuda compilation tools, release $1, V$1.0" ;;
--list-gpu-arch) printf 'compute_%s\n' ${*:3} ;;
*) echo "unsupported GNU version" >&2; exit $2 ;;
esac
END
    chmod +x cuda/bin/nvcc
    PATH=$PWD/cuda/bin:$PATH
}

# passes_over REASON
passes_over() {
    configure
    says "CUDA module: no, since $1"
    grep -qx 'NVCC = ' Makefile
    configure --with-cuda="$PWD/cuda" && fail "CUDA was asked for, and configure went on without it"
    says "$1"
}

an_nvcc_that_cannot_compile_is_passed_over() {
    stand_in_toolkit 12.4 1 70 80 90
    passes_over "nvcc cannot build"
    says "unsupported GNU version" config.log
}

an_old_toolkit_is_passed_over() {
    stand_in_toolkit 11.2 0 70 80
    passes_over "the toolkit is version 11.2, and 11.5 or later is needed"
}

the_oldest_and_the_newest_generation_get_ptx() {
    stand_in_toolkit 13.10 0 75 80 86 90 120
    configure
    says "CUDA module: yes"
    grep '^CUDA_ARCHS =' Makefile | grep -o 'code=\w*' | diff - <(printf 'code=%s\n' sm_{75,80,90,120} compute_{75,120})
}

the_generations_can_be_chosen() {
    stand_in_toolkit 13.0 0 75 80 86 90 120
    configure --with-cuda-archs=9.0,86
    grep '^CUDA_ARCHS =' Makefile | grep -o 'code=\w*' | diff - <(printf 'code=%s\n' {sm,compute}_{86,90})
    configure --with-cuda --with-cuda-archs=90,91 && fail "an unknown generation was passed over"
    says "nvcc knows no generation 91"
}

# stand_in_openblas NAME WHAT-GET_PARALLEL-GIVES
stand_in_openblas() {
    mkdir -p lib
    echo "char *openblas_get_config(void) { return \"\"; } int openblas_get_parallel(void) { return $2; }" |
        cc -shared -fPIC -x c - -Wl,-soname,"$1" -o "lib/$1"
    export LIBRARY_PATH=$PWD/lib LD_LIBRARY_PATH=$PWD/lib
}

chooses() {
    configure --without-cuda LDFLAGS="-L$PWD/lib" "${@:2}"
    says "-DOPENBLAS_LIBRARY='\"$1\"'" Makefile
}

a_threaded_openblas_is_preferred() {
    stand_in_openblas libopenblas.so.0 0
    stand_in_openblas libopenblasp.so.0 0
    stand_in_openblas libopenblas_pthreads.so.0 0
    stand_in_openblas libopenblaso.so.0 2
    chooses libopenblaso.so.0
    stand_in_openblas libopenblasp.so.0 1
    chooses libopenblasp.so.0
    grep -q WARNING out && fail "$(cat out)"
    chooses "$PWD/lib/libopenblas.so.0" --with-openblas="$PWD/lib/libopenblas.so.0"
    says "is a serial build"
}

run_tests an_nvcc_that_cannot_compile_is_passed_over an_old_toolkit_is_passed_over \
    the_oldest_and_the_newest_generation_get_ptx the_generations_can_be_chosen \
    a_threaded_openblas_is_preferred
