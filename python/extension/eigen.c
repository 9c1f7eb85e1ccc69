#include "eigen.h"

#include "array.h"
#include "errors.h"

/* Taking the GIL can mean a wait for another thread, so signals are not checked more often. */
static const double seconds_between_checks = 0.05;

/* The calling thread's state while it does not hold the GIL. */
typedef struct Run {
    PyThreadState *thread;
    double next_check;
    bool was_interrupted;
} Run;

typedef struct Operator {
    Run *run;
    PyObject *function;
    FLA_Operator matrix;
} Operator;

static PyObject *bytes_of(FLA_Obj X, int access)
{
    const dim_t elements = (X.n - 1) * FLA_Obj_col_stride(X) + X.m;

    return PyMemoryView_FromMemory(FLA_Obj_buffer_at_view(X),
                                   (Py_ssize_t)(elements * FLA_Obj_elem_size(X)), access);
}

static FLA_Error apply_function(FLA_Obj X, FLA_Obj Y, void *context)
{
    const Operator *self = context;

    if (X.n == 0)
        return FLA_SUCCESS;
    PyEval_RestoreThread(self->run->thread);

    PyObject *x = bytes_of(X, PyBUF_READ);
    PyObject *y = x ? bytes_of(Y, PyBUF_WRITE) : NULL;
    PyObject *result = y ? PyObject_CallFunction(self->function, "OkOkk", x, FLA_Obj_col_stride(X),
                                                 y, FLA_Obj_col_stride(Y), X.n)
                         : NULL;
    const FLA_Error status = result ? FLA_SUCCESS : FLA_FAILURE;

    Py_XDECREF(x);
    Py_XDECREF(y);
    Py_XDECREF(result);
    self->run->thread = PyEval_SaveThread();
    return status;
}

static FLA_Bool check_signals(const FLA_Lobpcg_result *so_far, void *context)
{
    Run *run = context;

    (void)so_far;
    if (!run->was_interrupted && FLA_Clock() >= run->next_check) {
        PyEval_RestoreThread(run->thread);
        run->was_interrupted = PyErr_CheckSignals() != 0;
        run->thread = PyEval_SaveThread();
        run->next_check = FLA_Clock() + seconds_between_checks;
    }
    return !run->was_interrupted;
}

/* From a function, from CSR arrays with 64-bit indices, or from None. */
static FLA_Error create_operator(Operator *self, PyObject *given, const Matrix *X)
{
    Py_buffer starts;
    Py_buffer columns;
    Py_buffer values;

    if (given == Py_None)
        return FLA_SUCCESS;
    if (PyCallable_Check(given)) {
        self->function = given;
        self->matrix = (FLA_Operator){.apply = apply_function, .context = self};
        return FLA_SUCCESS;
    }
    if (!PyArg_Parse(given, "(y*y*y*)", &starts, &columns, &values))
        return FLA_FAILURE;

    PyThreadState *thread = PyEval_SaveThread();
    const FLA_Error status = FLA_Sparse_create_from_csr64(
        X->type, X->m, X->m, starts.buf, columns.buf, values.buf, &self->matrix.matrix);

    PyEval_RestoreThread(thread);
    PyBuffer_Release(&starts);
    PyBuffer_Release(&columns);
    PyBuffer_Release(&values);
    return status;
}

enum {
    VALUES,
    VECTORS,
    CONVERGED,
    START,
    ARRAYS
};

typedef struct Problem {
    Run run;
    Operator A, B;
    FLA_Lobpcg_options options;
    Array arrays[ARRAYS];
    FLA_Obj objects[ARRAYS];
    int opened, created;
} Problem;

static FLA_Error create_objects(Problem *self, PyObject *const given[ARRAYS])
{
    FLA_Error status = FLA_SUCCESS;

    for (int k = 0; k < ARRAYS && given[k] != Py_None && status == FLA_SUCCESS; k++) {
        const Matrix *A = &self->arrays[k].first;

        if (!array_open(&self->arrays[k], given[k], 2, k != START))
            return FLA_FAILURE;
        self->opened++;
        status = FLA_Obj_create_without_buffer(A->type, A->m, A->n, &self->objects[k]);
        if (status == FLA_SUCCESS)
            status = FLA_Obj_attach_buffer(A->data, A->rs, A->cs, &self->objects[self->created++]);
    }
    return status;
}

static FLA_Error solve(Problem *self, dim_t *iterations)
{
    const Matrix *converged = &self->arrays[CONVERGED].first;
    FLA_Lobpcg_result *result = NULL;

    self->options.B = self->B.matrix;
    if (self->created > START)
        self->options.start = self->objects[START];
    self->run.thread = PyEval_SaveThread();

    const FLA_Error status = FLA_Lobpcg(self->A.matrix, &self->options, self->objects[VALUES],
                                        self->objects[VECTORS], &result);

    PyEval_RestoreThread(self->run.thread);
    if (!result)
        return status;
    for (dim_t k = 0; k < result->pairs && k < converged->m; k++)
        *(int *)element_at(converged, k, 0) = result->convergence[k] != FLA_PAIR_UNCONVERGED;
    *iterations = result->iterations;
    FLA_Lobpcg_result_free(result);
    return status;
}

static void free_problem(Problem *self)
{
    FLA_Sparse_free(&self->A.matrix.matrix);
    FLA_Sparse_free(&self->B.matrix.matrix);
    while (self->created > 0)
        FLA_Obj_free_without_buffer(&self->objects[--self->created]);
    while (self->opened > 0)
        array_close(&self->arrays[--self->opened]);
}

static PyObject *lobpcg(PyObject *module, PyObject *arguments)
{
    Problem self = {.A.run = &self.run,
                    .B.run = &self.run,
                    .options = {.monitor = check_signals, .monitor_context = &self.run}};
    PyObject *operators[2];
    PyObject *arrays[ARRAYS];
    Messages messages;
    dim_t iterations = 0;

    (void)module;
    if (!PyArg_ParseTuple(arguments, "OOOOOOpdkk", &operators[0], &operators[1], &arrays[VALUES],
                          &arrays[VECTORS], &arrays[CONVERGED], &arrays[START],
                          &self.options.largest, &self.options.tolerance,
                          &self.options.max_iterations, &self.options.seed))
        return NULL;
    begin_messages(&messages);

    FLA_Error status = create_objects(&self, arrays);

    for (int k = 0; k < 2 && status == FLA_SUCCESS; k++)
        status = create_operator(k ? &self.B : &self.A, operators[k], &self.arrays[VECTORS].first);
    if (status == FLA_SUCCESS)
        status = solve(&self, &iterations);
    free_problem(&self);
    if (!end_messages(&messages, status == FLA_NOT_CONVERGED ? FLA_SUCCESS : status))
        return NULL;
    return Py_BuildValue("(Ok)", status == FLA_SUCCESS ? Py_True : Py_False, iterations);
}

int add_eigensolver(PyObject *module)
{
    static PyMethodDef methods[] = {{"lobpcg", lobpcg, METH_VARARGS, NULL}, {0}};

    return PyModule_AddFunctions(module, methods);
}
