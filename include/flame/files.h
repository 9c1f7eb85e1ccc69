/**
 * @file
 * Reading and writing matrices in files.
 *
 * The formats are Matrix Market, text tables, and NumPy's `.npy` and `.npz`. A file that is read
 * may be compressed, or in an archive. The locale changes nothing. The manual's page on files
 * describes each format.
 */
#ifndef TRIFLAME_FLAME_FILES_H
#define TRIFLAME_FLAME_FILES_H

#include "types.h"

/**
 * Reads a file into a new flat, dense, column-major matrix. The file's content tells its format.
 *
 * A `.npy` of float32 or complex64 gives single precision, and anything else gives double. An array
 * of one dimension gives a column. The path may end in a member's name, as `model.npz:K` does, and
 * in a table's options, as `A.csv:header=yes` does.
 *
 * On an error, `*A` is left alone, and the message names the file, the line and the cause.
 */
FLA_Error FLA_Obj_read_file(const char *path, FLA_Obj *A);

/**
 * Writes a flat or hierarchical matrix to a file, so that no digit is lost.
 *
 * The extension picks the format: `.npy`, `.csv`, or a Matrix Market array for `.mtx`, `.mm` or
 * none. A further `.gz` compresses it. An existing file is replaced only once the new one is
 * complete.
 */
FLA_Error FLA_Obj_write_file(const char *path, FLA_Obj A);

/**
 * The format of a file. FLA_FILE_NPY_1D is a `.npy` of shape (n,), which holds a matrix of one
 * column. FLA_FILE_CSV is a text table, which is written with commas and no header.
 */
typedef int FLA_File_format;
#define FLA_FILE_MARKET 700
#define FLA_FILE_NPY    701
#define FLA_FILE_NPY_1D 702
#define FLA_FILE_CSV    703

/**
 * Reads a file as FLA_Obj_read_file() does, and also gives its format. On an error, both outputs
 * are left alone.
 */
FLA_Error FLA_Obj_read_file_and_format(const char *path, FLA_Obj *A, FLA_File_format *format);

/**
 * Writes a file as FLA_Obj_write_file() does, but in the given format, whatever the extension is.
 */
FLA_Error FLA_Obj_write_file_as(const char *path, FLA_File_format format, FLA_Bool compress,
                                FLA_Obj A);

#endif
