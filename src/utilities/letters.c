/* Converts the letters that test drivers read from their input into constants. */
#include <ctype.h>

#include "base/check.h"

/* The letters stand for consecutive constants, from `first`. */
static void map(const char *function, const char *letters, int first, FLA_Error code,
                const char *letter, int *out)
{
    Check check = check_call(function);

    check_pointer(&check, "letter", letter);
    check_pointer(&check, "out", out);
    if (!letter || !out)
        return;

    const char *found = *letter ? strchr(letters, tolower((unsigned char)*letter)) : NULL;

    if (found)
        *out = first + (int)(found - letters);
    else
        refuse(&check, code, "letter is '%s', not one of \"%s\"", (char[]){*letter, 0}, letters);
}

void FLA_Param_map_char_to_flame_side(const char *letter, FLA_Side *out)
{
    map(__func__, "lr", FLA_LEFT, FLA_INVALID_SIDE, letter, out);
}

void FLA_Param_map_char_to_flame_uplo(const char *letter, FLA_Uplo *out)
{
    map(__func__, "lu", FLA_LOWER_TRIANGULAR, FLA_INVALID_UPLO, letter, out);
}

void FLA_Param_map_char_to_flame_diag(const char *letter, FLA_Diag *out)
{
    map(__func__, "un", FLA_UNIT_DIAG, FLA_INVALID_DIAG, letter, out);
}

void FLA_Param_map_char_to_flame_trans(const char *letter, FLA_Trans *out)
{
    map(__func__, "nthc", FLA_NO_TRANSPOSE, FLA_INVALID_TRANS, letter, out);
}

void FLA_Param_map_netlib_to_flame_side(const char *letter, FLA_Side *out)
{
    map(__func__, "lr", FLA_LEFT, FLA_INVALID_SIDE, letter, out);
}

void FLA_Param_map_netlib_to_flame_uplo(const char *letter, FLA_Uplo *out)
{
    map(__func__, "lu", FLA_LOWER_TRIANGULAR, FLA_INVALID_UPLO, letter, out);
}

void FLA_Param_map_netlib_to_flame_diag(const char *letter, FLA_Diag *out)
{
    map(__func__, "un", FLA_UNIT_DIAG, FLA_INVALID_DIAG, letter, out);
}

void FLA_Param_map_netlib_to_flame_trans(const char *letter, FLA_Trans *out)
{
    map(__func__, "ntc", FLA_NO_TRANSPOSE, FLA_INVALID_TRANS, letter, out);
}
