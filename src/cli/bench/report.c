#include "cli/bench/report.h"

#include <ctype.h>

enum {
    SIZE_WIDTH = 7,
    TIME_WIDTH = 10,
    NUMBER_WIDTH = 9,
    LAST_WIDTH = 12, /* of where Triflame ran, and of a peer's ratio */
    GROUP_WIDTH = TIME_WIDTH + 2 * NUMBER_WIDTH + LAST_WIDTH
};

static double gigaflops(const Workload *workload, const Score *score)
{
    return 1e-9 * workload_flops(workload) / score->seconds;
}

/* How many times as fast as a peer Triflame is. NaN unless both are right. */
static double speedup(const Outcome *outcome, unsigned peer)
{
    const Score *ours = &outcome->scores[0];
    const Score *theirs = &outcome->scores[peer];

    return ours->is_right && theirs->is_right ? theirs->seconds / ours->seconds : NAN;
}

static bool takes(const Workload *workload, unsigned option)
{
    return (workload->operation->takes & option) != 0;
}

static void print_title(const Workload *workload)
{
    static const char *const types[] = {"float", "double", "complex", "double complex"};
    static const char *const transposes[] = {"no transpose", "transpose", "conjugate transpose"};
    const Case is = workload->is;

    printf("\n%s: %s", workload->operation->name, types[type_index(is.type)]);
    if (takes(workload, TAKES_SIDE))
        printf(", %s", is.side == FLA_LEFT ? "left" : "right");
    if (takes(workload, TAKES_UPLO))
        printf(", %s", is.uplo == FLA_LOWER_TRIANGULAR ? "lower" : "upper");
    if (takes(workload, TAKES_TRANS))
        printf(", %s", transposes[is.trans - FLA_NO_TRANSPOSE]);
    if (is.diag == FLA_UNIT_DIAG)
        printf(", unit diagonal");
    if (takes(workload, TAKES_BANDWIDTH))
        printf(", bandwidth %lu", is.bandwidth);
    printf(", %s memory\n", workload->memory->name);
}

/* A rule as wide as a contender's columns, with its title in it. */
static void print_group_title(const char *title)
{
    for (int width = printf("   -- %s ", title); width < GROUP_WIDTH; width++)
        putchar('-');
}

void print_heading(const Lineup *lineup, const Workload *workload)
{
    print_title(workload);
    printf("%*s", takes(workload, TAKES_RHS) ? 2 * SIZE_WIDTH : SIZE_WIDTH, "");
    for (unsigned c = 0; c < lineup->count; c++)
        print_group_title(lineup->contenders[c]->title);

    printf("\n%*s", SIZE_WIDTH, "n");
    if (takes(workload, TAKES_RHS))
        printf("%*s", SIZE_WIDTH, "rhs");
    for (unsigned c = 0; c < lineup->count; c++)
        printf("%*s%*s%*s%*s", TIME_WIDTH, "ms", NUMBER_WIDTH, "GFLOP/s", NUMBER_WIDTH, "error",
               LAST_WIDTH, c == 0 ? "ran on" : "speed-up");
    putchar('\n');
    fflush(stdout);
}

/* At least three significant digits, with no exponent. */
static void print_number(int width, double value)
{
    const double decimals = fmin(fmax(2 - floor(log10(value)), 0), width - 3);

    printf(" %*.*f", width - 1, (int)decimals, value);
}

static void print_score(const Workload *workload, const Outcome *outcome, unsigned c)
{
    const Score *score = &outcome->scores[c];

    if (!is_ok(score->status)) {
        printf("%*s", GROUP_WIDTH, "FAILED");
        return;
    }
    print_number(TIME_WIDTH, 1e3 * score->seconds);
    print_number(NUMBER_WIDTH, gigaflops(workload, score));
    printf(" %*.1e", NUMBER_WIDTH - 1, score->error);
    if (!score->is_right)
        printf("%*s", LAST_WIDTH, "WRONG");
    else if (c == 0)
        printf(" %*s", LAST_WIDTH - 1, outcome->where);
    else if (isnan(speedup(outcome, c)))
        printf("%*s", LAST_WIDTH, "-");
    else
        printf(" %*.2fx", LAST_WIDTH - 2, speedup(outcome, c));
}

void print_row(const Lineup *lineup, const Workload *workload, const Outcome *outcome)
{
    printf("%*lu", SIZE_WIDTH, workload->is.n);
    if (takes(workload, TAKES_RHS))
        printf(" %*lu", SIZE_WIDTH - 1, workload->is.rhs);
    for (unsigned c = 0; c < lineup->count; c++)
        print_score(workload, outcome, c);
    putchar('\n');
    fflush(stdout);
}

void write_csv_heading(FILE *file)
{
    fputs("operation,type,side,uplo,trans,diag,n,rhs,bandwidth,memory,"
          "contender,ran_on,seconds,gflops,error,verdict,speedup\n",
          file);
}

/* The field is empty if the operation does not take the option. */
static void write_letter(FILE *file, const Workload *workload, unsigned option, char letter)
{
    fputc(',', file);
    if (takes(workload, option))
        fputc(tolower(letter), file);
}

static void write_case(FILE *file, const Workload *workload)
{
    const Letters letters = letters_of(workload->is);

    fprintf(file, "%s,%c", workload->operation->name, letters.type);
    write_letter(file, workload, TAKES_SIDE, letters.side);
    write_letter(file, workload, TAKES_UPLO, letters.uplo);
    write_letter(file, workload, TAKES_TRANS, letters.trans);
    write_letter(file, workload, TAKES_DIAG, letters.diag);
    fprintf(file, ",%lu,%lu,", workload->is.n, workload->is.rhs);
    if (takes(workload, TAKES_BANDWIDTH))
        fprintf(file, "%lu", workload->is.bandwidth);
    fprintf(file, ",%s", workload->memory->name);
}

void write_csv_rows(FILE *file, const Lineup *lineup, const Workload *workload,
                    const Outcome *outcome)
{
    for (unsigned c = 0; c < lineup->count; c++) {
        const Score *score = &outcome->scores[c];

        write_case(file, workload);
        fprintf(file, ",%s,%s,", lineup->contenders[c]->name, c == 0 ? outcome->where : "");
        if (is_ok(score->status))
            fprintf(file, "%.6g,%.6g,%.3g,%s,", score->seconds, gigaflops(workload, score),
                    score->error, score->is_right ? "ok" : "wrong");
        else
            fputs(",,,failed,", file);
        if (c > 0 && !isnan(speedup(outcome, c)))
            fprintf(file, "%.4g", speedup(outcome, c));
        fputc('\n', file);
    }
    fflush(file);
}
