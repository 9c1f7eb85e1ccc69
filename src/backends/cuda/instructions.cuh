/* The instructions that CUDA C++ has no functions for. */
#ifndef TRIFLAME_BACKENDS_CUDA_INSTRUCTIONS_CUH
#define TRIFLAME_BACKENDS_CUDA_INSTRUCTIONS_CUH

static __device__ __forceinline__ unsigned shared_address(const void *place)
{
    return static_cast<unsigned>(__cvta_generic_to_shared(place));
}

/* On a barrier in shared memory, from generation 9.0. The phase before the first has ended. */
static __device__ __forceinline__ void wait_for_phase([[maybe_unused]] const void *barrier,
                                                      [[maybe_unused]] unsigned phase)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;"
                 "@!done bra again; }"
                 :
                 : "r"(shared_address(barrier)), "r"(phase % 2)
                 : "memory");
#endif
}

/* A numbered barrier opens when so many threads have reached it, whether they wait or go on. */
static __device__ __forceinline__ void arrive_at(unsigned barrier, unsigned threads)
{
    asm volatile("bar.arrive %0, %1;" : : "r"(barrier), "r"(threads) : "memory");
}

static __device__ __forceinline__ void wait_at(unsigned barrier, unsigned threads)
{
    asm volatile("bar.sync %0, %1;" : : "r"(barrier), "r"(threads) : "memory");
}

/* In global memory, past this multiprocessor's cache. Each half moves as a whole. */
static __device__ __forceinline__ void store_volatile(uint4 *place, uint4 x)
{
    asm volatile("{ .reg .b64 a, b; mov.b64 a, {%1, %2}; mov.b64 b, {%3, %4};"
                 "st.volatile.global.v2.b64 [%0], {a, b}; }"
                 :
                 : "l"(place), "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w)
                 : "memory");
}

static __device__ __forceinline__ uint4 load_volatile(const uint4 *place)
{
    uint4 x;

    asm volatile("{ .reg .b64 a, b; ld.volatile.global.v2.b64 {a, b}, [%4];"
                 "mov.b64 {%0, %1}, a; mov.b64 {%2, %3}, b; }"
                 : "=r"(x.x), "=r"(x.y), "=r"(x.z), "=r"(x.w)
                 : "l"(place)
                 : "memory");
    return x;
}

/* Hides where a pointer came from. Else the compiler may keep a register for each step of a walk.
 */
template <typename T> __device__ __forceinline__ T *opaque(T *pointer)
{
    asm("" : "+l"(pointer));
    return pointer;
}

/* The largest x of the whole warp. */
static __device__ __forceinline__ unsigned warp_max(unsigned x)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0U, x);
#else
    for (int distance = 16; distance > 0; distance /= 2)
        x = max(x, __shfl_xor_sync(~0U, x, distance));
    return x;
#endif
}

static __device__ __forceinline__ void prefetch(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/* The shared memory whose size the launch gave. */
static __device__ __forceinline__ void *dynamic_shared_memory()
{
    extern __shared__ double2 memory[];

    return memory;
}

/* Starts to copy an element from global to shared memory, or else to write a zero there. */
template <typename T> __device__ __forceinline__ void start_copy(T *to, const T *from, bool reads)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
                 :
                 : "r"(shared_address(to)), "l"(from), "n"(sizeof(T)),
                   "r"(reads ? static_cast<unsigned>(sizeof(T)) : 0)
                 : "memory");
#else
    *to = reads ? *from : T{};
#endif
}

/* Waits for this thread's copies. */
static __device__ __forceinline__ void finish_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

/* To about 20 bits, for a normal x. */
static __device__ __forceinline__ double rough_reciprocal_root(double x)
{
    double root;

    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"(x));
    return root;
}

static __device__ __forceinline__ float rough_reciprocal_root(float x)
{
    float root;

    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
}

#if __CUDA_ARCH__ >= 800
constexpr bool HAS_DOUBLE_TENSOR_CORES = true;
#else
constexpr bool HAS_DOUBLE_TENSOR_CORES = false;
#endif

/*
 * C += A B, by a whole warp, with IEEE rounding. Lane 4 g + t holds A(g, t), A(g + 8, t) and
 * B(t, g), and of C the columns 2 t and 2 t + 1 in rows g and g + 8.
 */
static __device__ __forceinline__ void multiply_add_16x8x4([[maybe_unused]] double (&c)[4],
                                                           [[maybe_unused]] double a0,
                                                           [[maybe_unused]] double a1,
                                                           [[maybe_unused]] double b)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                 : "d"(a0), "d"(a1), "d"(b));
#elif __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};"
                 "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
                 : "+&d"(c[0]), "+&d"(c[1]), "+&d"(c[2]), "+&d"(c[3])
                 : "d"(a0), "d"(a1), "d"(b));
#endif
}

#endif
