/*
 * Copies run ahead of the products, through a ring of stages. Each stage has a barrier that says
 * when it is full, and one that says when it is empty, so that no warp need keep step with another.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_TILED_PIPELINE_CUH
#define TRIFLAME_BACKENDS_CUDA_TILED_PIPELINE_CUH

#include "backends/cuda/hopper.cuh"
#include "backends/cuda/instructions.cuh"
#include "backends/cuda/tiled/stage.cuh"

/* In shared memory. It opens after so many arrivals, phase after phase. */
class PhaseBarrier
{
  public:
    __device__ __forceinline__ void initialize([[maybe_unused]] unsigned arrivals)
    {
        HOPPER_ASM("mbarrier.init.shared.b64 [%0], %1;"
                   :
                   : "r"(shared_address(&state)), "r"(arrivals)
                   : "memory");
    }

    __device__ __forceinline__ void arrive()
    {
        HOPPER_ASM("mbarrier.arrive.shared.b64 _, [%0];"
                   :
                   : "r"(shared_address(&state))
                   : "memory");
    }

    /* The thread goes on, and its arrival counts when the copies that it has started are over. */
    __device__ __forceinline__ void arrive_after_copies()
    {
        HOPPER_ASM("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];"
                   :
                   : "r"(shared_address(&state))
                   : "memory");
    }

    __device__ __forceinline__ void wait(unsigned phase) const
    {
        wait_for_phase(&state, phase);
    }

  private:
    unsigned long long state;
};

/* Each warp has its own, over the block's ring. */
class Pipeline
{
  public:
    static constexpr unsigned STAGES = 4;

    struct Ring {
        Stage stages[STAGES];
        PhaseBarrier full[STAGES], empty[STAGES];
    };

    /* A barrier for the whole block must follow. */
    __device__ __forceinline__ explicit Pipeline(Ring &ring) : ring(ring)
    {
        if (threadIdx.x < STAGES) {
            ring.full[threadIdx.x].initialize(THREADS);
            ring.empty[threadIdx.x].initialize(WARPS);
        }
    }

    /*
     * Calls load(stage, step), and later use(stage, step), for so many steps. ready() is the count
     * of steps that can be loaded by now. A warp waits for it only if it has nothing left to use.
     */
    template <typename Ready, typename Load, typename Use>
    __device__ __forceinline__ void run(unsigned steps, Ready ready, Load load, Use use)
    {
        unsigned loadable = 0;
        unsigned loaded = 0;

#pragma unroll 1
        for (unsigned step = 0; step < steps; step++) {
#pragma unroll 1
            while (loaded < min(steps, step + AHEAD)) {
                if (loaded >= loadable)
                    loadable = ready();
                if (loaded < loadable)
                    fill(loaded++, load);
                else if (loaded > step)
                    break;
            }
            drain(step, use);
        }
        earlier_steps += steps;
    }

  private:
    static constexpr unsigned AHEAD = 2; /* the other stages let one warp lag behind another */
    Ring &ring;
    unsigned earlier_steps = 0;

    template <typename Load> __device__ __forceinline__ void fill(unsigned step, Load load)
    {
        const unsigned turn = earlier_steps + step;

        ring.empty[turn % STAGES].wait(turn / STAGES - 1);
        load(ring.stages[turn % STAGES], step);
        ring.full[turn % STAGES].arrive_after_copies();
    }

    template <typename Use> __device__ __forceinline__ void drain(unsigned step, Use use)
    {
        const unsigned turn = earlier_steps + step;

        ring.full[turn % STAGES].wait(turn / STAGES);
        use(ring.stages[turn % STAGES], step);
        __syncwarp();
        if (this_lane() == 0)
            ring.empty[turn % STAGES].arrive();
    }
};

#endif
