/*
 * Matrices in files: Matrix Market and NumPy's .npy, plain or gzipped. The locale changes nothing.
 * Include FLAME.h, not this file.
 */
#ifndef TRIFLAME_FLAME_FILES_H
#define TRIFLAME_FLAME_FILES_H

#include "types.h"

/*
 * Creates *A, flat, dense and column-major, from a file whose content tells its format. A .npy of
 * float32 or complex64 gives single precision, and anything else double; one of a single dimension
 * gives a column. On an error *A is left alone, and the message names the file, line and cause.
 */
FLA_Error FLA_Obj_read_file(const char *path, FLA_Obj *A);

/*
 * Writes A, flat or hierarchical, so that no digit is lost. The extension picks the format: .npy,
 * or a Matrix Market array for .mtx, .mm or none; a further .gz compresses it. An existing file is
 * replaced only once the new one is complete.
 */
FLA_Error FLA_Obj_write_file(const char *path, FLA_Obj A);

#endif
