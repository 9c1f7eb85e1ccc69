/* Runs a routine on every member of its arrays, with the GIL released. */
#include "routine.h"

#include <ctype.h>
#include <string.h>

#include "errors.h"

enum {
    MOST_FOR_BRIEF_CALL = 256 /* elements of each array */
};

/* A leading dimension of the result. An array that is broadcast along it has a stride of 0. */
typedef struct Axis {
    dim_t size, strides[MAX_ARRAYS];
} Axis;

typedef struct Call {
    const Routine *routine;
    struct CUstream_st *stream;
    Array arrays[MAX_ARRAYS];
    Members members;
    int rank;
    Axis axes[MAX_RANK];              /* the innermost first */
    const char *attached[MAX_ARRAYS]; /* to the objects of `members` */
    bool is_checking;
    dim_t failed_member;
} Call;

static long option_from(PyObject *given)
{
    return PyLong_Check(given) ? PyLong_AsLong(given) : PyObject_IsTrue(given);
}

static bool open_arguments(Call *call, PyObject *const given[], Py_ssize_t count)
{
    const char *letters = call->routine->arrays;
    const char *optional = strchr(letters, '|');
    const Py_ssize_t arrays = (Py_ssize_t)strlen(letters) - (optional != NULL);
    const Py_ssize_t needed = arrays + call->routine->options;
    Members *members = &call->members;

    if (count != needed && count != needed + 1) {
        PyErr_Format(PyExc_TypeError, "%s has the wrong number of arguments", call->routine->name);
        return false;
    }
    call->stream = count > needed ? PyLong_AsVoidPtr(given[needed]) : NULL;
    for (int k = 0; k < call->routine->options && !PyErr_Occurred(); k++)
        members->options[k] = option_from(given[arrays + k]);
    for (const char *letter = letters; *letter && !PyErr_Occurred(); letter++) {
        PyObject *array = given[members->arrays];
        const int kind = tolower(*letter);

        if (optional && letter >= optional && array == Py_None)
            break;
        members->has_scalars = kind == 's';
        if (letter != optional)
            members->arrays += array_open(&call->arrays[members->arrays], array,
                                          kind == 'm' ? 2 : kind == 'v', kind != *letter);
    }
    for (int k = 0; k < members->arrays && call->routine->reads_elements; k++) {
        if (call->arrays[k].is_on_device)
            PyErr_SetString(PyExc_ValueError, "the array must be on the host");
    }
    return !PyErr_Occurred();
}

/* The axis that lies so far from the members' own. False if the arrays do not broadcast. */
static bool find_axis(const Call *call, int depth, Axis *axis)
{
    *axis = (Axis){.size = 1};
    for (int k = 0; k < call->members.arrays; k++) {
        const Array *array = &call->arrays[k];
        const int index = array->batch_rank - 1 - depth;

        if (index < 0 || array->shape[index] == 1)
            continue;
        if (axis->size != 1 && axis->size != array->shape[index])
            return false;
        axis->size = array->shape[index];
        axis->strides[k] = array->strides[index];
    }
    return true;
}

static bool continues(const Axis *inner, const Axis *outer)
{
    for (int k = 0; k < MAX_ARRAYS; k++) {
        if (outer->strides[k] != inner->size * inner->strides[k])
            return false;
    }
    return true;
}

/* Joins the axes where it can, so that a batch with no gaps is one call of the library. */
static bool broadcast(Call *call)
{
    int rank = 0;

    for (int k = 0; k < call->members.arrays; k++)
        rank = call->arrays[k].batch_rank > rank ? call->arrays[k].batch_rank : rank;
    for (int depth = 0; depth < rank; depth++) {
        Axis *axis = &call->axes[call->rank];

        if (!find_axis(call, depth, axis)) {
            PyErr_SetString(PyExc_ValueError, "the arrays' leading dimensions do not broadcast");
            return false;
        }
        if (call->rank > 0 && continues(axis - 1, axis))
            axis[-1].size *= axis->size;
        else if (axis->size != 1)
            call->rank++;
    }
    return true;
}

/* The longest axis goes to the batch call, and the others are loops around it. */
static void choose_batch_axis(Call *call)
{
    Axis *longest = call->axes;

    if (!call->routine->on_batch || call->rank == 0)
        return;
    for (Axis *axis = call->axes; axis < call->axes + call->rank; axis++)
        longest = axis->size > longest->size ? axis : longest;
    call->members.count = longest->size;
    for (int k = 0; k < call->members.arrays; k++)
        call->members.at[k].stride = longest->strides[k];
    *longest = call->axes[--call->rank];
}

static FLA_Error attach(Call *call, int k, Members *members)
{
    const Matrix *A = &members->matrices[k];
    FLA_Obj *object = &members->at[k].first;

    members->at[k].count = members->count;
    if (A->data && A->data == call->attached[k])
        return FLA_SUCCESS;
    call->attached[k] = A->data;
    if (call->arrays[k].is_on_device)
        return FLA_Obj_attach_cuda_buffer(A->data, A->rs, A->cs, call->stream, object);
    return FLA_Obj_attach_buffer(A->data, A->rs, A->cs, object);
}

static int object_count(const Call *call)
{
    return call->routine->reads_elements ? 0 : call->members.arrays - call->members.has_scalars;
}

static FLA_Error run_members(Call *call)
{
    const Routine *routine = call->routine;
    Members *members = &call->members;
    FLA_Error status = FLA_SUCCESS;

    for (int k = 0; k < object_count(call) && status == FLA_SUCCESS; k++)
        status = attach(call, k, members);
    if (status != FLA_SUCCESS)
        return status;
    if (call->is_checking)
        status = routine->check(members);
    else if (routine->on_batch && (members->count > 1 || members->has_scalars))
        status = routine->on_batch(members);
    else
        status = routine->on_member(members);
    if (status == FLA_BATCH_FAILED && members->has_scalars) {
        members->value = 1;
        return FLA_SUCCESS;
    }
    call->failed_member += status == FLA_SUCCESS ? members->count : members->failed;
    return status;
}

/* Loops over so many axes, and stops at the first failure. */
static FLA_Error run_loops(Call *call, int rank)
{
    if (rank == 0)
        return run_members(call);

    const Axis *axis = &call->axes[rank - 1];
    Matrix *matrices = call->members.matrices;
    char *firsts[MAX_ARRAYS] = {0};
    FLA_Error status = FLA_SUCCESS;

    for (int k = 0; k < call->members.arrays; k++)
        firsts[k] = matrices[k].data;
    for (dim_t step = 0; step < axis->size && status == FLA_SUCCESS; step++) {
        for (int k = 0; k < call->members.arrays; k++)
            matrices[k].data = firsts[k] + step * axis->strides[k] * matrices[k].element_bytes;
        status = run_loops(call, rank - 1);
    }
    for (int k = 0; k < call->members.arrays; k++)
        matrices[k].data = firsts[k];
    return status;
}

static FLA_Error run_with_objects(Call *call)
{
    Members *members = &call->members;
    const int objects = object_count(call);
    FLA_Error status = FLA_SUCCESS;
    int created = 0;

    for (int k = 0; k < members->arrays; k++) {
        members->matrices[k] = call->arrays[k].first;
        if (members->matrices[k].m == 0 || members->matrices[k].n == 0 || members->count == 0)
            return FLA_SUCCESS;
    }
    while (created < objects && status == FLA_SUCCESS) {
        const Matrix *A = &members->matrices[created];

        status = FLA_Obj_create_without_buffer(A->type, A->m, A->n, &members->at[created].first);
        created += status == FLA_SUCCESS;
    }
    call->is_checking = true;
    if (status == FLA_SUCCESS && call->routine->check)
        status = run_loops(call, call->rank);
    call->is_checking = false;
    if (status == FLA_SUCCESS)
        status = run_loops(call, call->rank);
    while (created > 0)
        FLA_Obj_free_without_buffer(&members->at[--created].first);
    return status;
}

/* Such a call takes a few microseconds. Winning the GIL back from another thread takes far longer.
 */
static bool is_brief(const Call *call)
{
    bool is = call->rank == 0 && call->members.count == 1;

    for (const Array *array = call->arrays; array < call->arrays + call->members.arrays; array++)
        is = is && !array->is_on_device && array->first.m * array->first.n <= MOST_FOR_BRIEF_CALL;
    return is;
}

static PyObject *run(Call *call)
{
    Messages messages;

    choose_batch_axis(call);
    begin_messages(&messages);

    PyThreadState *thread = is_brief(call) ? NULL : PyEval_SaveThread();
    const FLA_Error status = run_with_objects(call);

    if (thread)
        PyEval_RestoreThread(thread);
    if (!end_messages(&messages, status))
        return NULL;
    return status == FLA_SUCCESS ? PyFloat_FromDouble(call->members.value)
                                 : raise_pivot_failure(call->failed_member, status);
}

static PyObject *call_routine(PyObject *capsule, PyObject *const arguments[], Py_ssize_t count)
{
    Call call; /* It is large, and mostly unused, so only these parts are cleared. */

    call.routine = PyCapsule_GetPointer(capsule, NULL);
    call.members = (Members){.count = 1};
    memset(call.attached, 0, sizeof call.attached);
    call.rank = 0;
    call.failed_member = 0;

    PyObject *result =
        open_arguments(&call, arguments, count) && broadcast(&call) ? run(&call) : NULL;

    while (call.members.arrays > 0)
        array_close(&call.arrays[--call.members.arrays]);
    return result;
}

int add_routines(PyObject *module, Routine routines[])
{
    int status = 0;

    for (Routine *routine = routines; routine->name && status == 0; routine++) {
        routine->method = (PyMethodDef){routine->name, (PyCFunction)(void (*)(void))call_routine,
                                        METH_FASTCALL, NULL};

        PyObject *capsule = PyCapsule_New(routine, NULL, NULL);
        PyObject *function = capsule ? PyCFunction_NewEx(&routine->method, capsule, NULL) : NULL;

        status = PyModule_AddObjectRef(module, routine->name, function);
        Py_XDECREF(function);
        Py_XDECREF(capsule);
    }
    return status;
}
