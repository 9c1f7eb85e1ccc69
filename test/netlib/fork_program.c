/*
 * For test_lifetime.sh. One thread makes the first call of the process while another forks. The
 * fork is let go when a library whose name contains the argument is about to be loaded. With an
 * empty argument, it is let go after the first call.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef LINKS_LIBRARY
#include "FLAME.h"

static int factor(int n, double *a)
{
    FLA_Obj A;

    FLA_Obj_create_without_buffer(FLA_DOUBLE, (dim_t)n, (dim_t)n, &A);
    FLA_Obj_attach_buffer(a, 1, (dim_t)n, &A);

    const int info = FLA_Chol(FLA_LOWER_TRIANGULAR, A) + 1;

    FLA_Obj_free_without_buffer(&A);
    return info;
}
#else
void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info);

static int factor(int n, double *a)
{
    int info = 9;

    dpotrf_("L", &n, a, &n, &info);
    return info;
}
#endif

static const char *watched; /* a part of the name of a library, or "" for none */
static atomic_bool is_loading, is_wrong;
static sem_t may_call, may_fork;

static bool factors(void)
{
    const size_t n = 600;
    double *a = calloc(n * n, sizeof *a);

    for (size_t k = 0; a && k < n; k++)
        a[k * n + k] = 4;

    const bool is_right = a && factor((int)n, a) == 0 && a[n * n - 1] == 2;

    free(a);
    return is_right;
}

/* A child that believes that it has its parent's workers starts none of its own. */
static int count_threads(void)
{
    struct stat tasks;

    return stat("/proc/self/task", &tasks) == 0 ? (int)tasks.st_nlink - 2 : 0;
}

/* The pause gives a fork that is not held off the time to happen. One that is held off waits. */
__attribute__((visibility("default"))) void *dlopen(const char *file, int mode)
{
    void *(*real)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");

    if (file && watched[0] && strstr(file, watched) && !(mode & RTLD_NOLOAD)) {
        watched = "";
        is_loading = true;
        sem_post(&may_fork);
        usleep(100000);
        is_loading = false;
    }
    return real(file, mode);
}

static void *make_first_call(void *unused)
{
    sem_wait(&may_call);
    is_wrong = !factors();
    sem_post(&may_fork);
    return unused;
}

/* The fork has begun by now, so it ignores the handlers that are installed from here on. */
static void let_first_call_begin(void)
{
    sem_post(&may_call);
    sem_wait(&may_fork);
}

int main(int argc, char **argv)
{
    pthread_t thread;
    int status = -1;

    if (argc != 2)
        return 2;
    watched = argv[1];
    sem_init(&may_call, 0, 0);
    sem_init(&may_fork, 0, 0);
    if (pthread_create(&thread, NULL, make_first_call, NULL) != 0 ||
        pthread_atfork(let_first_call_begin, NULL, NULL) != 0)
        return 2;
    if (fork() == 0) {
        alarm(60);
        _exit(is_loading || !factors() || count_threads() < 2);
    }
    wait(&status);
    pthread_join(thread, NULL);
    return status != 0 || is_wrong || watched[0];
}
