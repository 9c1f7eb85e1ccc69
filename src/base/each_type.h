/* Includes the file that TYPED_LOOPS names once for each floating-point datatype. */
#ifdef TYPED_LOOPS

#define REAL        float
#define PARTS       1
#define TYPED(name) name##_s
#include TYPED_LOOPS

#define REAL        double
#define PARTS       1
#define TYPED(name) name##_d
#include TYPED_LOOPS

#define REAL        float
#define PARTS       2
#define TYPED(name) name##_c
#include TYPED_LOOPS

#define REAL        double
#define PARTS       2
#define TYPED(name) name##_z
#include TYPED_LOOPS

#undef TYPED_LOOPS
#endif
