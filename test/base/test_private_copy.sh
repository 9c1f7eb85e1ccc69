#!/usr/bin/env bash
# A private copy of a small library, linked in each of the ways that an OpenBLAS may be.
# shellcheck source=test/support/tap.sh
source "$TRIFLAME_SOURCE/test/support/tap.sh"

# The program has its own copy in the global scope, either before ours or after it.
build_loader() {
    cat >loader.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
#include "base/private_copy.h"
static int seven(void) { return 7; }
static int count(void *library) { return ((int (*)(void))dlsym(library, "count"))(); }
int main(int argc, char **argv)
{
    void *own = argc > 2 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    void *copy = load_private_copy(argv[1], (Replacement[]){{"getppid", (void (*)(void))seven}, {0}});

    if (!copy)
        return puts("no copy") < 0;
    own = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    count(own);
    printf("%d ", count(own));
    printf("%d %d\n", count(copy), ((int (*)(void))dlsym(copy, "parent"))());
}
END
    cc -D_GNU_SOURCE -I"$TRIFLAME_SOURCE/src" loader.c -ldl -o "$scratch/loader" \
        "$TRIFLAME_SOURCE"/src/base/{private_copy,elf_file,library_search}.c
}

# build_library [OPTION...]: the constructor lies amid many pages of code.
build_library() {
    [[ -e $scratch/loader ]] || build_loader
    mkdir -p lib/beside
    echo 'int increment(void) { return 1; }' | cc -shared -fPIC -x c - -Wl,-soname,libincrement.so -o lib/beside/libincrement.so
    cat >toy.c <<'END'
#include <unistd.h>
int counter, increment(void);
__asm__(".text; .skip 65536");
static void start(void) { counter += 100; }
__attribute__((section(".init_array"), used)) static void (*const entry)(void) = start;
#ifdef INDIRECT
static void *choose(void) { return getppid; }
static int ask(void) __attribute__((ifunc("choose")));
#else
#define ask getppid
#endif
int count(void) { return counter += increment(); }
int parent(void) { return ask(); }
__asm__(".text; .skip 65536");
END
    # shellcheck disable=SC2016 # the loader expands it
    cc -shared -fPIC toy.c -Llib/beside -lincrement -Wl,-rpath,'$ORIGIN/beside' -Wl,-soname,libtoy.so.0 "$@" \
        -o lib/libtoy.so.0
}

# is_private [OPTION...]
is_private() {
    build_library "$@"
    "$scratch/loader" "$PWD/lib/libtoy.so.0" | diff - <(echo 102 101 7)
    LD_LIBRARY_PATH=$PWD/lib "$scratch/loader" libtoy.so.0 | diff - <(echo 102 101 7)
    LD_LIBRARY_PATH=$PWD/lib "$scratch/loader" libtoy.so.0 before | diff - <(echo 102 101 7)
}

with_code_in_its_own_segment() { is_private -Wl,-z,separate-code; }
with_code_behind_the_headers() { is_private -Wl,-z,noseparate-code; }
with_an_indirect_function() { is_private -DINDIRECT; }
with_no_procedure_linkage_table() { is_private -fno-plt -Wl,-z,now,--disable-new-dtags; }

a_missing_or_cut_file_gives_no_copy() {
    build_library
    head -c 20000 lib/libtoy.so.0 >cut.so
    for file in ./cut.so ./toy.c libtoy.so.9; do
        "$scratch/loader" "$file" | diff - <(echo no copy)
    done
}

run_tests with_code_in_its_own_segment with_code_behind_the_headers with_an_indirect_function \
    with_no_procedure_linkage_table a_missing_or_cut_file_gives_no_copy
