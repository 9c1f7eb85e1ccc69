dnl After a change here, run autoconf and commit the new configure too.
AC_INIT([Triflame], m4_esyscmd_s([sed -n 's/^#define TRIFLAME_VERSION "\(.*\)"/\1/p' include/flame/library.h]), [], [triflame])
AC_CONFIG_SRCDIR([include/FLAME.h])

: "${CFLAGS=-O2 -g}"
AC_PROG_CC

dnl TRIFLAME_REQUIRE(header, library, function, Debian package)
AC_DEFUN([TRIFLAME_REQUIRE],
  [AC_CHECK_HEADER([$1], [], [AC_MSG_ERROR([$1 is missing: install $4, or run scripts/setup])])
   AC_CHECK_LIB([$2], [$3], [:], [AC_MSG_ERROR([lib$2 is missing: install $4, or run scripts/setup])])])
TRIFLAME_REQUIRE([hwloc.h], [hwloc], [hwloc_topology_load], [libhwloc-dev])
AC_CHECK_LIB([hwloc], [hwloc_topology_set_components], [:], [AC_MSG_ERROR([hwloc must be 2.1 or later])])
TRIFLAME_REQUIRE([zlib.h], [z], [gzopen], [zlib1g-dev])

dnl OpenBLAS is opened at run time, by this name. Fedora's libopenblas is the serial build.
AC_ARG_WITH([openblas],
  [AS_HELP_STRING([--with-openblas=FILE], [the OpenBLAS shared library to load @<:@a threaded one@:>@])],
  [], [with_openblas=yes])
AC_ARG_WITH([openblas-prefix],
  [AS_HELP_STRING([--with-openblas-prefix=TEXT], [what the names of its symbols start with, such as scipy_])],
  [OPENBLAS_PREFIX=$withval], [OPENBLAS_PREFIX=])
AS_CASE([$with_openblas],
  [no], [AC_MSG_ERROR([Triflame needs OpenBLAS])],
  [yes], [openblas_names="libopenblasp.so.0 libopenblas.so.0 libopenblas_pthreads.so.0 libopenblaso.so.0"],
  [openblas_names=$with_openblas])
OPENBLAS=
saved_LIBS=$LIBS
for name in $openblas_names; do
  AC_MSG_CHECKING([for $name])
  AS_CASE([$name], [*/*], [LIBS="$name $saved_LIBS"], [LIBS="-l:$name $saved_LIBS"])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[char *${OPENBLAS_PREFIX}openblas_get_config(void);
int ${OPENBLAS_PREFIX}openblas_get_parallel(void);]],
      [[return ${OPENBLAS_PREFIX}openblas_get_config() && ${OPENBLAS_PREFIX}openblas_get_parallel() == 0 ? 42 : 0;]])],
    [dnl One that cannot be run here is taken to be threaded.
     OPENBLAS_NUM_THREADS=1 ./conftest$EXEEXT >&AS_MESSAGE_LOG_FD 2>&1
     AS_IF([test $? = 42], [found=serial], [found=yes])],
    [found=no])
  AC_MSG_RESULT([$found])
  AS_CASE([$found],
    [yes], [OPENBLAS=$name
            openblas_is_serial=
            break],
    [serial], [OPENBLAS=${OPENBLAS:-$name}
               openblas_is_serial=yes])
done
LIBS=$saved_LIBS
AS_IF([test -z "$OPENBLAS"],
  [AC_MSG_ERROR([OpenBLAS is missing: install libopenblas-dev, or run scripts/setup])],
  [test -n "$openblas_is_serial"],
  [AC_MSG_WARN([$OPENBLAS is a serial build, so Triflame will use one thread: install a threaded one])])
AC_SUBST([OPENBLAS])
AC_SUBST([OPENBLAS_PREFIX])

dnl The newest calls that the modules need are cublasGetStatusName and cusolverDnXtrtri.
m4_define([OLDEST_CUDA], [11.5])

dnl Sets CUDA_ARCHS, or else cuda_trouble.
AC_DEFUN([TRIFLAME_TRY_NVCC],
  [AC_MSG_CHECKING([whether $NVCC works])
   cuda_version=$("$NVCC" --version 2>&AS_MESSAGE_LOG_FD | sed -n 's/.*release \([[0-9.]]*\).*/\1/p')
   AS_VERSION_COMPARE([${cuda_version:-OLDEST_CUDA}], [OLDEST_CUDA],
     [cuda_trouble="the toolkit is version $cuda_version, and OLDEST_CUDA or later is needed"])

   dnl Machine code for each generation that this toolkit knows. The driver compiles the oldest
   dnl one's PTX for a card between them, and the newest one's for a later card.
   known_archs=$("$NVCC" --list-gpu-arch 2>&AS_MESSAGE_LOG_FD)
   oldest=
   for arch in $(AS_ECHO(["${with_cuda_archs:-70 75 80 90 100 120}"]) | tr ', ;' '\n\n\n' | tr -d . | sort -nu); do
     AS_IF([AS_ECHO(["$known_archs"]) | grep -qx "compute_$arch"],
       [CUDA_ARCHS="$CUDA_ARCHS -gencode arch=compute_$arch,code=sm_$arch"
        oldest=${oldest:-$arch} newest=$arch],
       [test -n "$with_cuda_archs"],
       [cuda_trouble=${cuda_trouble:-"nvcc knows no generation $arch; nvcc --list-gpu-arch lists them"}])
   done
   for arch in $(printf '%s\n' $oldest $newest | uniq); do
     CUDA_ARCHS="$CUDA_ARCHS -gencode arch=compute_$arch,code=compute_$arch"
   done

   cat >conftest.cu <<'END'
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <type_traits>
__global__ void kernel(double *x) { if constexpr (std::is_same_v<int, int>) *x = sqrt(*x); }
void *used[[]] = {(void *)kernel, (void *)cublasGetStatusName, (void *)cusolverDnXtrtri};
END
   AS_IF([test -n "$cuda_trouble"], [],
     [test -z "$oldest"], [cuda_trouble="nvcc lists no generation of card that Triflame supports"],
     [! "$NVCC" -std=c++17 -gencode arch=compute_$oldest,code=sm_$oldest -Xcompiler -fPIC -shared \
          -Xlinker --no-undefined conftest.cu $CUDA_LDFLAGS -lcusolver -lcublas -o conftest.so \
          >&AS_MESSAGE_LOG_FD 2>&1],
     [cuda_trouble="nvcc cannot build a file with cuBLAS and cuSOLVER; config.log says why"])
   rm -f conftest.cu conftest.so
   AS_IF([test -n "$cuda_trouble"], [AC_MSG_RESULT([no])], [AC_MSG_RESULT([yes])])])

cuda_trouble=
AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [build the CUDA module, with the toolkit (]OLDEST_CUDA[ or later) in DIR @<:@if nvcc works@:>@])],
  [], [with_cuda=check])
AC_ARG_WITH([cuda-archs],
  [AS_HELP_STRING([--with-cuda-archs=LIST], [the generations of card to compile for, such as 80,90 @<:@all@:>@])])
AS_CASE([$with_cuda],
  [no], [NVCC=],
  [yes|check], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:$CUDA_HOME/bin:/usr/local/cuda/bin])],
  [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])
AS_IF([test -n "$NVCC"],
  [cuda_root=$(dirname "$(dirname "$(readlink -f "$NVCC")")")
   AS_IF([test "$cuda_root" != /usr && test -d "$cuda_root/include"],
     [CUDA_CPPFLAGS="-isystem $cuda_root/include"])
   for folder in "$cuda_root/lib" "$cuda_root/lib64"; do
     AS_IF([test -e "$folder/libcublas.so"], [CUDA_LDFLAGS="-L$folder -Xlinker -rpath=$folder"])
   done
   TRIFLAME_TRY_NVCC],
  [test "$with_cuda" != no], [cuda_trouble="nvcc was not found"])
AS_IF([test -n "$cuda_trouble"],
  [NVCC= CUDA_CPPFLAGS= CUDA_LDFLAGS= CUDA_ARCHS=
   AS_IF([test "$with_cuda" != no && test "$with_cuda" != check],
     [AC_MSG_ERROR([CUDA was asked for, but $cuda_trouble])])])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LDFLAGS])
AC_SUBST([CUDA_ARCHS])

AC_ARG_WITH([opencl],
  [AS_HELP_STRING([--with-opencl], [build the OpenCL module @<:@if CLBlast is found@:>@])],
  [], [with_opencl=check])
AS_IF([test "$with_opencl" != no],
  [AC_MSG_CHECKING([for CLBlast and OpenCL])
   saved_LIBS=$LIBS
   LIBS="-lclblast -lOpenCL $LIBS"
   AC_LINK_IFELSE([AC_LANG_PROGRAM([[#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>]],
       [[void *volatile used[] = {CLBlastDgemmWithTempBuffer, clEnqueueBarrierWithWaitList};
         return !used[0];]])],
     [OPENCL_LIBS="-lclblast -lOpenCL"
      AC_MSG_RESULT([yes])],
     [AC_MSG_RESULT([no])
      AS_IF([test "$with_opencl" != check],
        [AC_MSG_ERROR([OpenCL was asked for: install libclblast-dev and ocl-icd-opencl-dev])])])
   LIBS=$saved_LIBS])
AC_SUBST([OPENCL_LIBS])

AC_ARG_WITH([cholmod],
  [AS_HELP_STRING([--with-cholmod], [build the module for sparse Cholesky factors @<:@if CHOLMOD is found@:>@])],
  [], [with_cholmod=check])
HAVE_CHOLMOD=
AS_IF([test "$with_cholmod" != no],
  [AC_MSG_CHECKING([for CHOLMOD])
   saved_LIBS=$LIBS
   LIBS="-lcholmod $LIBS"
   AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <suitesparse/cholmod.h>]],
       [[void *volatile used[] = {cholmod_l_analyze, cholmod_l_super_numeric};
         return !used[0];]])],
     [HAVE_CHOLMOD=yes
      AC_MSG_RESULT([yes])],
     [AC_MSG_RESULT([no])
      AS_IF([test "$with_cholmod" != check],
        [AC_MSG_ERROR([CHOLMOD was asked for: install libsuitesparse-dev, or run scripts/setup])])])
   LIBS=$saved_LIBS])
AC_SUBST([HAVE_CHOLMOD])

dnl StarPU is not linked: libtriflame_mpi loads private copies of its two libraries, by these names.
AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--with-mpi@<:@=NAME@:>@], [build the libraries for clusters, with the MPI that pkg-config knows as NAME @<:@if mpi-c and StarPU-MPI are found@:>@])],
  [], [with_mpi=check])
AS_CASE([$with_mpi], [yes|check], [mpi_package=mpi-c], [mpi_package=$with_mpi])
: "${PKG_CONFIG:=pkg-config}"
HAVE_MPI=
AS_IF([test "$with_mpi" != no],
  [AC_MSG_CHECKING([for MPI and StarPU-MPI])
   saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
   for release in 1.4 1.3; do
     mpi_flags=$($PKG_CONFIG --cflags "starpumpi-$release" "$mpi_package" 2>&AS_MESSAGE_LOG_FD) || continue
     starpu_folder=$($PKG_CONFIG --variable=libdir "starpumpi-$release")
     starpu_soname=$(objdump -p "$starpu_folder/libstarpu-$release.so" | sed -n 's/^ *SONAME *//p')
     starpu_mpi_soname=$(objdump -p "$starpu_folder/libstarpumpi-$release.so" | sed -n 's/^ *SONAME *//p')
     CPPFLAGS="$mpi_flags $saved_CPPFLAGS"
     LIBS="$($PKG_CONFIG --libs "starpumpi-$release" "$mpi_package") $saved_LIBS"
     AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <starpu_mpi.h>]],
         [[return starpu_mpi_init_comm(0, 0, 0, MPI_COMM_WORLD);]])],
       [test -n "$starpu_soname" && test -n "$starpu_mpi_soname" && HAVE_MPI=yes && break])
   done
   CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
   AC_MSG_RESULT([${HAVE_MPI:-no}])
   AS_IF([test -n "$HAVE_MPI"],
     [MPI_CFLAGS=$($PKG_CONFIG --cflags "$mpi_package")
      MPI_LIBS=$($PKG_CONFIG --libs "$mpi_package")
      STARPU_PACKAGE=starpumpi-$release
      MPI_CPPFLAGS=$(printf '%s\n' $mpi_flags | sed '\|^-I/usr/include/.*-linux-|d; s/^-I/-isystem /' | tr '\n' ' ')],
     [test "$with_mpi" != check],
     [AC_MSG_ERROR([MPI was asked for: install libstarpu-dev and libopenmpi-dev, or run scripts/setup mpi])])])
AC_SUBST([HAVE_MPI])
AC_SUBST([MPI_CFLAGS])
AC_SUBST([MPI_CPPFLAGS])
AC_SUBST([MPI_LIBS])
AC_SUBST([STARPU_PACKAGE])
AC_SUBST([starpu_folder])
AC_SUBST([starpu_soname])
AC_SUBST([starpu_mpi_soname])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AS_IF([test -n "$NVCC"], [AC_MSG_NOTICE([CUDA module: yes, with $NVCC])],
  [AC_MSG_NOTICE([CUDA module: no${cuda_trouble:+, since $cuda_trouble}])])
AS_IF([test -n "$OPENCL_LIBS"], [AC_MSG_NOTICE([OpenCL module: yes])],
  [AC_MSG_NOTICE([OpenCL module: no])])
AC_MSG_NOTICE([CHOLMOD module: ${HAVE_CHOLMOD:-no}])
AC_MSG_NOTICE([MPI libraries: ${HAVE_MPI:-no}])
