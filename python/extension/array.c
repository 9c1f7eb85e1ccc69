#include "array.h"

#include <string.h>

#include "dlpack.h"

static const struct ElementType {
    const char *format; /* in the buffer protocol */
    size_t bytes, alignment;
    FLA_Datatype type;
    uint8_t code; /* in DLPack */
} element_types[] = {
    {"d", 8, 8, FLA_DOUBLE, DLPACK_FLOAT},
    {"f", 4, 4, FLA_FLOAT, DLPACK_FLOAT},
    {"Zd", 16, 8, FLA_DOUBLE_COMPLEX, DLPACK_COMPLEX},
    {"Zf", 8, 4, FLA_COMPLEX, DLPACK_COMPLEX},
    {"i", 4, 4, FLA_INT, DLPACK_INT},
    {0},
};

/* What both protocols say of an array. */
typedef struct Layout {
    char *data;
    const struct ElementType *element;
    int rank;
    const int64_t *shape, *strides;
    int64_t strides_per_element;
} Layout;

_Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t), "a buffer's shape is read as DLPack's is");

static bool refuse(const char *cause)
{
    PyErr_Format(PyExc_ValueError, "Triflame cannot take an array %s", cause);
    return false;
}

/* The library wants strides that keep the elements apart, even those that are never taken. */
static void choose_idle_strides(Matrix *A)
{
    if (A->m == 1)
        A->rs = 1;
    if (A->n == 1)
        A->cs = A->m * A->rs;
}

static bool take_layout(Array *self, const Layout *given, int core_rank)
{
    dim_t core_shape[2] = {1, 1};
    dim_t core_strides[2] = {1, 1};
    int64_t packed = 1;
    bool is_empty = false;

    if (!given->element->format || given->rank > MAX_RANK)
        return refuse("of that datatype, or of so many dimensions");

    bool is_regular = (uintptr_t)given->data % given->element->alignment == 0;

    self->batch_rank = given->rank > core_rank ? given->rank - core_rank : 0;
    for (int k = given->rank - 1; k >= 0; k--) {
        const int64_t size = given->shape[k];
        const int64_t stride =
            given->strides ? given->strides[k] / given->strides_per_element : packed;
        const int core = k - self->batch_rank;

        if (size > 1 && given->strides)
            is_regular &= stride >= 0 && stride * given->strides_per_element == given->strides[k];
        is_empty |= size == 0;
        packed *= size;
        *(core < 0 ? &self->shape[k] : &core_shape[core]) = (dim_t)size;
        *(core < 0 ? &self->strides[k] : &core_strides[core]) = (dim_t)stride;
    }
    if (!is_regular && !is_empty)
        return refuse("with negative strides, or with elements that are not aligned");
    self->first =
        (Matrix){given->data,   given->element->type, given->element->bytes, core_shape[0],
                 core_shape[1], core_strides[0],      core_strides[1]};
    choose_idle_strides(&self->first);
    return true;
}

static bool open_capsule(Array *self, PyObject *capsule, int core_rank)
{
    const DLTensor *tensor = PyCapsule_GetPointer(capsule, "dltensor");
    const struct ElementType *element = element_types;

    if (!tensor)
        return false;
    self->is_on_device =
        tensor->device_type == DLPACK_CUDA || tensor->device_type == DLPACK_CUDA_MANAGED;
    if (!self->is_on_device && tensor->device_type != DLPACK_CPU &&
        tensor->device_type != DLPACK_CUDA_HOST)
        return refuse("that is neither on the host nor on a CUDA device");
    while (element->format && (element->code != tensor->code || tensor->lanes != 1 ||
                               8 * element->bytes != tensor->bits))
        element++;

    char *data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;

    return take_layout(
        self, &(Layout){data, element, tensor->ndim, tensor->shape, tensor->strides, 1}, core_rank);
}

static bool open_buffer(Array *self, PyObject *object, int core_rank, bool is_written)
{
    Py_buffer *view = &self->buffer;
    const struct ElementType *element = element_types;

    if (PyObject_GetBuffer(object, view, is_written ? PyBUF_RECORDS : PyBUF_RECORDS_RO) != 0)
        return false;

    /* These marks all mean the machine's own byte order. */
    const char mark = view->format[0];
    const char *format =
        view->format + (mark == '@' || mark == '=' || mark == (PY_LITTLE_ENDIAN ? '<' : '>'));

    while (element->format &&
           (element->format[0] != format[0] || strcmp(element->format, format) != 0))
        element++;
    if (take_layout(self,
                    &(Layout){view->buf, element, view->ndim, (const int64_t *)view->shape,
                              (const int64_t *)view->strides, view->itemsize},
                    core_rank))
        return true;
    array_close(self);
    return false;
}

bool array_open(Array *self, PyObject *object, int core_rank, bool is_written)
{
    self->buffer.obj = NULL;
    self->is_on_device = false;
    return PyCapsule_CheckExact(object) ? open_capsule(self, object, core_rank)
                                        : open_buffer(self, object, core_rank, is_written);
}

void array_close(Array *self)
{
    if (self->buffer.obj)
        PyBuffer_Release(&self->buffer);
}
