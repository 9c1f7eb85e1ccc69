/*
 * A program that knows nothing of Triflame, for test_hosts.sh. It factors 4 I of the order given,
 * multiplies by the factor, and prints how many threads it has and on how many processors.
 */
#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info);
void dtrmm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m,
            const int *n, const double *alpha, const double *a, const int *lda, double *b,
            const int *ldb);

static void print_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    cpu_set_t all;
    int threads = 0;

    CPU_ZERO(&all);
    for (const struct dirent *task = NULL; tasks && (task = readdir(tasks));) {
        const pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
        cpu_set_t mask;

        if (id > 0 && sched_getaffinity(id, sizeof mask, &mask) == 0) {
            CPU_OR(&all, &all, &mask);
            threads++;
        }
    }
    printf("%d %d\n", threads, CPU_COUNT(&all));
    if (tasks)
        closedir(tasks);
}

int main(int argc, char **argv)
{
    const int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    const size_t count = (size_t)n * (size_t)n;
    double *a = calloc(2 * count, sizeof *a);
    cpu_set_t before;
    cpu_set_t after;
    int info = 9;

    if (!a)
        return 2;

    double *b = a + count;

    for (size_t k = 0; k < count; k += (size_t)n + 1)
        a[k] = b[k] = 4;
    sched_getaffinity(0, sizeof before, &before);
    dpotrf_("L", &n, a, &n, &info);
    dtrmm_("L", "L", "N", "N", &n, &n, &(double){1}, a, &n, b, &n);
    sched_getaffinity(0, sizeof after, &after);
    print_threads();

    const int is_right = info == 0 && b[0] == 8 && b[count - 1] == 8 && CPU_EQUAL(&before, &after);

    free(a);
    return !is_right;
}
