/* A triangular inverse on like and unlike model cards, as two tables. */
#include <sys/mman.h>

#include "model_cards.h"
#include "support/machines.h"

static const double most_imbalance = 1.15;

static dim_t side; /* of the matrix, in blocks */

static double *sample_at(double *array, dim_t i, dim_t j)
{
    return array + (i + j * side * model.block) * (model.block / SAMPLES);
}

/* With ones on and below the diagonal, the inverse has -1 just below it, and zeros further down. */
static void fill_samples(double *array)
{
    for (dim_t j = 0; j < side * SAMPLES; j++) {
        for (dim_t i = j; i < side * SAMPLES; i++)
            *sample_at(array, i, j) = 1;
    }
}

static bool holds_inverse(double *array)
{
    for (dim_t j = 0; j < side * SAMPLES; j++) {
        for (dim_t i = j; i < side * SAMPLES; i++) {
            if (*sample_at(array, i, j) != (i == j) - (i == j + 1))
                return false;
        }
    }
    return true;
}

/* The clock starts once every task is submitted. Inside a region nothing looks at the diagonal. */
static bool inverts(double *array)
{
    const dim_t n = side * model.block;
    FLA_Obj A;

    if (FLASH_Obj_create_without_buffer(FLA_DOUBLE, n, n, 1, &model.block, &A) != FLA_SUCCESS)
        return false;
    fill_samples(array);
    FLASH_Obj_attach_buffer(array, 1, n, &A);
    FLASH_Queue_begin();
    FLASH_Trinv(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, A);
    pthread_mutex_lock(&model_lock);
    model.is_running = true;
    pthread_mutex_unlock(&model_lock);

    const FLA_Error status = FLASH_Queue_end();

    FLASH_Obj_free_without_buffer(&A);
    return status == FLA_SUCCESS && holds_inverse(array);
}

/* Only the pages with samples or diagonal blocks are ever touched. */
static bool simulate(void)
{
    const size_t bytes = sizeof(double) * side * side * model.block * model.block;
    double *array = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (array == MAP_FAILED)
        return false;
    madvise(array, bytes, MADV_NOHUGEPAGE);
    restart_with("1", NULL, "cuda", NULL);
    substitute_backend(KIND_CUDA, &model_backend);

    const bool is_right = inverts(array);

    munmap(array, bytes);
    return is_right;
}

static double imbalance(unsigned cards)
{
    double most = 0;
    double total = 0;

    for (unsigned k = 0; k < cards; k++) {
        most = fmax(most, model.cards[k].work);
        total += model.cards[k].work;
    }
    return most * cards / total;
}

/* The first row, which has one card, sets `alone`. */
static bool print_row(Model setting, unsigned cards, double *alone)
{
    model = setting;
    model.card_count = (int)cards;
    for (unsigned k = 0; k < cards; k++)
        model.cards[k].speed = 1;

    const bool is_right = simulate();
    const DeviceInfo moved = device_totals();

    FLA_Finalize();
    if (!is_right) {
        fprintf(stderr, "simulate_devices: no correct inverse on %u devices\n", cards);
        return false;
    }
    if (cards == 1)
        *alone = model.now;
    printf("| %lu | %u | %s | %.0f | %.2f | %.3f | %.1f | %.1f | %.1f |\n", model.block, cards,
           model.has_peers ? "yes" : "no", 1e3 * model.now, *alone / model.now, imbalance(cards),
           1e-9 * (double)moved.bytes_uploaded, 1e-9 * (double)moved.bytes_from_peers,
           1e-9 * (double)moved.bytes_downloaded);
    fflush(stdout);
    return imbalance(cards) <= most_imbalance;
}

static bool print_like_cards(void)
{
    static const struct {
        dim_t block;
        double gemm_rate;
    } sizes[] = {{1024, 48e12}, {2048, 55e12}};
    bool holds = true;

    side = 32;
    puts("| Block | Devices | Peers | ms | Speed-up | Busiest / mean | GB up | GB between | GB "
         "down |");
    puts("|---|---|---|---|---|---|---|---|---|");
    for (size_t k = 0; k < COUNT(sizes); k++) {
        Model setting = {.block = sizes[k].block, .gemm_rate = sizes[k].gemm_rate};
        double alone = NAN;

        for (unsigned cards = 1; cards <= MODEL_CARDS; cards *= 2)
            holds &= print_row(setting, cards, &alone);
        setting.has_peers = true;
        for (unsigned cards = 2; cards <= MODEL_CARDS; cards *= 2)
            holds &= print_row(setting, cards, &alone);
    }
    return holds;
}

/* NaN if the inverse is wrong. A speed of zero ends the list. */
static double seconds_on(const double speeds[], bool hides_speeds)
{
    model = (Model){.block = 2048, .gemm_rate = 55e12, .hides_speeds = hides_speeds};
    for (; speeds[model.card_count] > 0; model.card_count++)
        model.cards[model.card_count].speed = speeds[model.card_count];

    const bool is_right = simulate();

    FLA_Finalize();
    return is_right ? model.now : NAN;
}

/* Cards that hide their speeds get equal shares. No further card may slow the fastest one. */
static bool print_unlike_row(const double speeds[], double alone)
{
    const double equal = seconds_on(speeds, true);
    const double weighted = seconds_on(speeds, false);
    double ideal = 0;

    printf("| %lu |", side);
    for (const double *speed = speeds; *speed > 0; speed++) {
        printf("%s %g", speed == speeds ? "" : ",", *speed);
        ideal += *speed;
    }
    printf(" | %.2f | %.2f | %.2f |\n", alone / equal, alone / weighted, ideal);
    fflush(stdout);
    return !isnan(equal) && alone / weighted > 0.99;
}

static bool print_unlike_cards(void)
{
    static const double speeds[][5] = {{1, 1},    {1, 0.5},     {1, 0.2},
                                       {0.02, 1}, {1, 1, 0.02}, {1, 1, 0.5, 0.5}};
    bool holds = true;

    puts("\n| Blocks a side | Speeds | Speed-up in equal shares | By rate | Sum of speeds |");
    puts("|---|---|---|---|---|");
    for (side = 8; side <= 32; side *= 4) {
        const double alone = seconds_on((const double[]){1, 0}, false);

        for (size_t k = 0; k < COUNT(speeds); k++)
            holds &= print_unlike_row(speeds[k], alone);
    }
    return holds;
}

int main(void)
{
    unsetenv("TRIFLAME_TRACE");

    const bool like_cards_hold = print_like_cards();

    return print_unlike_cards() && like_cards_hold ? EXIT_SUCCESS : EXIT_FAILURE;
}
