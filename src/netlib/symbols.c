/* The Fortran symbols of each datatype. */
#include "netlib/netlib.h"
#include "netlib/routines.h"

/* Declares `call`. The letter is the routine's first argument. */
#define BEGIN(routine, letter)                                                                     \
    static Symbol symbol = {.name = __func__};                                                     \
    FortranCall call = {DATATYPE, LETTER routine, .status = FLA_SUCCESS, .symbol = __func__,       \
                        .host = host_of(&symbol, __builtin_return_address(0), letter)}

#define INTEGER(address) read_integer(call.host, address)

/* Ends the call, and hands its arguments to the next BLAS if that is to compute it. */
#define END(info, ...)                                                                             \
    do {                                                                                           \
        call_end(&call, info);                                                                     \
        if (call.next)                                                                             \
            pass_on(call.next, (const void *const[]){__VA_ARGS__},                                 \
                    sizeof(const void *[]){__VA_ARGS__} / sizeof(void *));                         \
    } while (0)

enum {
    MOST_ARGUMENTS = 15 /* trsm's, with the lengths of its four letters */
};

/* Each argument fills one word, and a routine ignores those after its last. Every length is 1. */
static void pass_on(void *routine, const void *const arguments[], size_t count)
{
    typedef uintptr_t Word;
    typedef void Routine(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                         Word, Word, Word);
    Word w[MOST_ARGUMENTS];

    for (size_t k = 0; k < MOST_ARGUMENTS; k++)
        w[k] = k < count ? (Word)arguments[k] : 1;
    ((Routine *)routine)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                         w[12], w[13], w[14]);
}

#define DATATYPE    FLA_FLOAT
#define LETTER      "S"
#define TYPED(name) s##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE    FLA_DOUBLE
#define LETTER      "D"
#define TYPED(name) d##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE    FLA_COMPLEX
#define LETTER      "C"
#define TYPED(name) c##name##_
#include "netlib/symbols_typed.h"

#define DATATYPE    FLA_DOUBLE_COMPLEX
#define LETTER      "Z"
#define TYPED(name) z##name##_
#include "netlib/symbols_typed.h"
