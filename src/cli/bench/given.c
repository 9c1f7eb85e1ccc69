#include "cli/bench/given.h"

#include "base/elements.h"
#include "base/leaves.h"
#include "base/object.h"
#include "cli/cli.h"

static bool is_upper_triangular(Tile A)
{
    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = j + 1; i < A.m; i++) {
            if (!is_zero(tile_get(A, i, j)))
                return false;
        }
    }
    return true;
}

static int adopt(Tile file, Options *options, FLA_Obj *A)
{
    Case *asked = &options->asked;

    if (!asked->type)
        asked->type = file.type;
    if (file.m != file.n || file.n == 0)
        return usage_error("bench", "%s is %lu by %lu; --matrix needs a square that is not empty",
                           options->matrix_path, file.m, file.n);
    if (is_complex(file.type) && !is_complex(asked->type))
        return usage_error("bench", "%s is complex, and --type is real", options->matrix_path);
    if (!asked->uplo && is_upper_triangular(file))
        asked->uplo = FLA_UPPER_TRIANGULAR;
    options->sizes[0] = file.n;
    options->size_count = 1;
    if (FLA_Obj_create(asked->type, file.m, file.n, 0, 0, A) != FLA_SUCCESS)
        return EXIT_REFUSED;
    copy_tile_to_object(file, 0, 0, *A);
    return EXIT_DONE;
}

int read_given_matrix(Options *options, FLA_Obj *A)
{
    FLA_Obj file;

    if (FLA_Obj_read_file(options->matrix_path, &file) != FLA_SUCCESS)
        return EXIT_REFUSED;

    const int status = adopt(tile_of(file), options, A);

    FLA_Obj_free(&file);
    return status;
}
