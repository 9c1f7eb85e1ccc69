#include "bench/given.h"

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

static int adopt(Tile file, Options *options)
{
    Values *types = &options->values[TYPES];

    if (types->count == 0)
        add_value(types, (dim_t)file.type);
    if (file.m != file.n || file.n == 0)
        return usage_error("bench", "%s is %lu by %lu; --matrix needs a square that is not empty",
                           options->matrix_path, file.m, file.n);
    if (is_complex(file.type) && (has_value(types, FLA_FLOAT) || has_value(types, FLA_DOUBLE)))
        return usage_error("bench", "%s is complex, and --type is real", options->matrix_path);
    if (options->values[UPLOS].count == 0 && !options->wants_all_cases && is_upper_triangular(file))
        add_value(&options->values[UPLOS], FLA_UPPER_TRIANGULAR);
    options->values[ORDERS] = (Values){1, {file.n}};
    return EXIT_DONE;
}

int read_given_matrix(Options *options, FLA_Obj *file)
{
    if (FLA_Obj_read_file(options->matrix_path, file) != FLA_SUCCESS)
        return EXIT_REFUSED;
    return adopt(tile_of(*file), options);
}

Status make_a_from_file(const Workload *workload, FLA_Obj file)
{
    const Case is = workload->is;
    const bool converts = is.type != file.base->datatype;
    FLA_Obj A = file;

    if (converts && FLA_Obj_create(is.type, is.n, is.n, 0, 0, &A) != FLA_SUCCESS)
        return (Status){FLA_OUT_OF_MEMORY, "the matrix cannot be converted"};
    if (converts)
        copy_object(file, A);

    const Tile given = tile_of(A);

    workload_make_a(workload, &given);
    if (converts)
        FLA_Obj_free(&A);
    return status_ok;
}

Status workload_from_file(OperationIndex index, Case is, FLA_Obj file, const Memory *memory,
                          Workload *workload)
{
    const Status status = workload_create(index, is, NULL, memory, workload);

    return is_ok(status) ? make_a_from_file(workload, file) : status;
}
