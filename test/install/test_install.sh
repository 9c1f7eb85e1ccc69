#!/usr/bin/env bash
# make install, dist and uninstall, and programs built against an installed tree that has moved.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"
configured=$PWD
example=$TRIFLAME_SOURCE/examples/invert.c
unset LD_LIBRARY_PATH

# Makes a target of the build under test. A new prefix alone recompiles nothing.
make_here() {
    "$MAKE" -s -C "$configured" O="$(realpath --relative-to="$configured" "$TRIFLAME_BUILD")" "$@"
}

install_checkout() {
    make_here install prefix="$PWD/first"
    mv first "$1"
}

install_tarball() {
    make_here dist DIST="$PWD/triflame.tar.gz"
    mkdir sources objects
    tar -xzf triflame.tar.gz -C sources --strip-components=1
    (cd objects && ../sources/configure --quiet --without-cuda CFLAGS=-O0 --prefix="$PWD/../first")
    "$MAKE" -s -C objects -j"$(nproc)" install
    rm -r sources objects
    mv first "$1"
}

# Sets prefix to the tree from the checkout or the tarball. The first test to ask installs it.
use_tree() {
    prefix=$scratch/moved-$1
    [[ -d $prefix ]] || "install_$1" "$prefix"
}

shows_the_inverse() {
    "$@" | tr -s ' ' | sed 's/^ //; s/ $//' | diff - <(
        cat <<'END'
inv(A) = [
0.500000 0.000000 0.000000
-0.125000 0.250000 0.000000
-0.109375 -0.156250 0.125000
]
END
    )
}

# loads FILE COMMAND...: the command, whether or not it succeeds, must load that very file.
loads() {
    local file=$1
    shift
    LD_DEBUG=files "$@" >/dev/null 2>loaded || true
    sed -n 's/.*calling init: //p' loaded | xargs -d '\n' realpath -m |
        grep -xF "$(realpath "$file")" >/dev/null || fail "$* did not load $file"
}

# compile PREFIX [OPTION]: builds the example with the flags of pkg-config alone.
compile() {
    local flags
    flags=$(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs "${@:2}" triflame)
    # shellcheck disable=SC2086
    cc "$example" $flags -o invert
}

links_shared() {
    compile "$prefix"
    shows_the_inverse ./invert
    loads "$prefix/lib/libtriflame.so" ./invert
}

# With no shared library to prefer, the linker takes the archive.
links_static() {
    cp -a "$prefix" archive
    rm archive/lib/libtriflame.so*
    compile "$PWD/archive" --static
    rm -r archive
    shows_the_inverse ./invert
}

# cmake_project VERSION
cmake_project() {
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.10)
project(invert C)
find_package(Triflame $1 REQUIRED PATHS "$prefix" NO_DEFAULT_PATH)
add_executable(invert "$example")
target_link_libraries(invert Triflame::Triflame)
END
    cmake -S . -B cmake
}

builds_with_cmake() {
    command -v cmake >/dev/null || skip "cmake is not installed"
    cmake_project "$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --modversion triflame) EXACT"
    cmake --build cmake
    shows_the_inverse cmake/invert
    loads "$prefix/lib/libtriflame.so" cmake/invert
}

# With only its path, the drop-in must find the library beside it.
preloads_the_drop_in() {
    cat >potrf.c <<'END'
#include <dlfcn.h>
#include <math.h>
int main(void)
{
    void (*potrf)(char *, int *, double *, int *, int *) = dlsym(dlopen(0, RTLD_NOW), "dpotrf_");
    double a[] = {4, 0, 0, NAN};
    int n = 2, info = 0;
    potrf("L", &n, a, &n, &info);
    return a[0] != 2 || info != 2;
}
END
    cc potrf.c -ldl -o potrf
    LD_PRELOAD=$prefix/lib/libtriflame_netlib.so ./potrf
    loads "$prefix/lib/libtriflame.so" env LD_PRELOAD="$prefix/lib/libtriflame_netlib.so" ./potrf
}

# The program reaches the drop-in only through LAPACK.
the_drop_in_is_kept_under_as_needed() {
    local flags
    use_tree checkout
    cat >sygv.c <<'END'
void dsygv_();
int main(void)
{
    double a = 8, b = 4, w = 0, work[2];
    int n = 1, length = 2, info = 9;
    dsygv_(&n, "N", "L", &n, &a, &n, &b, &n, &w, work, &length, &info, 1L, 1L);
    return w != 2 || info != 0;
}
END
    flags=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --libs triflame-netlib)
    # shellcheck disable=SC2086
    cc -std=gnu11 -Wl,--as-needed sygv.c $flags -llapack -lblas -o sygv
    TRIFLAME_LOG_CALLS=1 ./sygv 2>calls
    grep -q 'dpotrf_.*: Triflame$' calls || fail "$(cat calls)"
}

runs_the_command() {
    "$prefix/bin/triflame" --version
    loads "$prefix/lib/libtriflame.so" "$prefix/bin/triflame" --version
}

uses=(links_shared links_static builds_with_cmake preloads_the_drop_in runs_the_command)
trials=()
for tree in checkout tarball; do
    for use in "${uses[@]}"; do
        eval "${tree}_$use() { use_tree $tree; $use; }"
        trials+=("${tree}_$use")
    done
done

cmake_compares_versions() {
    command -v cmake >/dev/null || skip "cmake is not installed"
    use_tree checkout
    cmake_project 0.0.1
    for version in 999 "0.0.1 EXACT"; do
        cmake_project "$version" >out 2>&1 && fail "version $version was found"
        grep -q 'considered but not accepted' out || fail "$(cat out)"
    done
}

the_installed_manual_has_what_it_links_to() {
    local page link links=0
    use_tree checkout
    for page in "$prefix"/share/doc/triflame/{.,docs}/*.md; do
        while read -r link; do
            [[ -e ${page%/*}/$link ]] || fail "$page links to $link"
            links=$((links + 1))
        done < <(grep -oP '\]\(\K[\w./-]+(?=[#)])' "$page")
    done
    ((links > 0)) || fail "no link was found"
}

the_moved_tree_finds_its_cuda_module() {
    [[ -e $TRIFLAME_BUILD/lib/triflame/cuda.so ]] || skip "the CUDA module was not built"
    use_tree checkout
    compile "$prefix"
    export TRIFLAME_DEVICES=cuda
    loads "$prefix/lib/triflame/cuda.so" ./invert
    loads "$prefix/lib/triflame/cuda.so" "$prefix/bin/triflame" info

    "$prefix/bin/triflame" info >machine
    if grep -q '^device *cuda:' machine; then
        shows_the_inverse ./invert
    else
        ./invert >>machine 2>&1
        [[ $(grep -ciE 'cuda is not available: .*(driver|device|card)' machine) == 2 ]] ||
            fail "$(cat machine)"
    fi
}

# A program of one call stands in for the command, which would have to be built again.
a_moved_command_finds_modules_under_any_libdir() {
    local flags
    mapfile -t flags < <(make_here source-flags prefix=/first libdir=/first/lib64/arch)
    mkdir -p moved/bin moved/lib64/arch/triflame
    echo 'int answer;' | cc -shared -x c - -o moved/lib64/arch/triflame/toy.so
    cat >main.c <<'END'
#include "base/module.c"
int main(void)
{
    char why[256];
    return module_symbol("toy", "answer", why, sizeof why) ? 0 : (puts(why), 1);
}
END
    (cd "$configured" && cc "${flags[@]}" "$OLDPWD/main.c" -ldl -o "$OLDPWD/moved/bin/command")
    moved/bin/command
}

uninstall_removes_what_was_staged_and_no_more() {
    mkdir -p stage/usr/lib/cmake
    touch stage/usr/lib/{libtriflame_other.so,cmake/Other.cmake}
    find stage ! -type d | sort >before
    (umask 077 && make_here install DESTDIR="$PWD/stage" prefix=/usr)
    [[ -x stage/usr/bin/triflame ]] || fail "nothing was staged"
    find stage/usr/* -iname '*flame*' ! -perm -o=r | diff /dev/null -
    make_here uninstall DESTDIR="$PWD/stage" prefix=/usr
    find stage ! -type d -o -iname triflame | sort | diff before -
}

run_tests "${trials[@]}" cmake_compares_versions the_installed_manual_has_what_it_links_to \
    the_drop_in_is_kept_under_as_needed the_moved_tree_finds_its_cuda_module \
    a_moved_command_finds_modules_under_any_libdir uninstall_removes_what_was_staged_and_no_more
