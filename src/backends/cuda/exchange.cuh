/*
 * The thread blocks that factor a panel all run at once, and meet at every column. There each posts
 * a message, the first posts one more, and all receive them all. A block that is alone skips that.
 *
 * A cluster writes to its blocks' shared memory. A larger grid, or an older card, goes through
 * global memory. There each word carries the number of its round, so no flag or fence is needed.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_EXCHANGE_CUH
#define TRIFLAME_BACKENDS_CUDA_EXCHANGE_CUH

#include "backends/cuda/cluster.cuh"
#include "backends/cuda/elements.cuh"

constexpr unsigned MOST_BLOCKS = 128;
constexpr unsigned POSTING_WARPS = 4;  /* the first of a block, which has at least so many */
constexpr unsigned MOST_ROUNDS = 1024; /* in one launch */

/* Two words of a message, each beside its round. */
using TaggedPair = uint4;

/* What the host gives to a launch. */
struct Channel {
    TaggedPair *board; /* starts as zeros; NULL for a cluster, or a single block */
    unsigned last_round;
};

/* Rounds alternate between two sets of places, since a block can be one round ahead of another. */
template <typename Message> class Exchange
{
  public:
    static constexpr unsigned PAIRS = sizeof(Message) / sizeof(uint2);
    static constexpr unsigned BOARD_SIZE = 2 * (MOST_BLOCKS + 1) * PAIRS;

    /* In shared memory. */
    struct Inbox {
        Message messages[MOST_BLOCKS + 1];
        ArrivalBarrier arrivals[2];
    };

    __device__ Exchange(Channel channel, Inbox &inbox) : channel(channel), inbox(inbox)
    {
        if (!is_cluster())
            return;
        if (threadIdx.x < 2)
            inbox.arrivals[threadIdx.x].initialize();
        cluster_barrier();
    }

    /* No block of a cluster leaves while its messages are on their way. */
    __device__ ~Exchange()
    {
        if (is_cluster())
            cluster_barrier();
    }

    /*
     * By the posting warps, after a barrier that follows every use of the last round's messages.
     * The place is the block's number, or the count of blocks for the extra message.
     */
    __device__ __forceinline__ void post(unsigned place, const Message &message) const
    {
        if (channel.board)
            post_on_board(place, message);
        else
            post_in_cluster(place, message);
    }

    /* By all threads. */
    __device__ __forceinline__ const Message *receive()
    {
        const Message *messages = channel.board ? inbox.messages : cluster_places();

        if (channel.board) {
            read_board();
        } else {
            if (threadIdx.x == 0)
                inbox.arrivals[side()].expect((gridDim.x + 1) * sizeof(Message));
            inbox.arrivals[side()].wait(channel.last_round / 2);
        }
        channel.last_round++;
        return messages;
    }

  private:
    Channel channel;
    Inbox &inbox;

    __device__ bool is_cluster() const
    {
        return !channel.board && gridDim.x > 1;
    }

    __device__ unsigned side() const
    {
        return channel.last_round % 2;
    }

    __device__ Message *cluster_places() const
    {
        return inbox.messages + side() * (LARGEST_CLUSTER + 1);
    }

    __device__ TaggedPair *board_places() const
    {
        return channel.board + side() * (BOARD_SIZE / 2);
    }

    __device__ __forceinline__ void post_in_cluster(unsigned place, const Message &message) const
    {
        const unsigned k = min(this_lane(), PAIRS / 2 - 1);
        const uint4 part = reinterpret_cast<const uint4 *>(&message)[k];
        uint4 *to = reinterpret_cast<uint4 *>(cluster_places() + place) + k;

#pragma unroll
        for (unsigned first = 0; first < LARGEST_CLUSTER; first += POSTING_WARPS) {
            if (k == this_lane() && first + threadIdx.x / WARP < gridDim.x)
                inbox.arrivals[side()].send(first + threadIdx.x / WARP, to, part);
        }
    }

    __device__ __forceinline__ void post_on_board(unsigned place, const Message &message) const
    {
        const unsigned round = channel.last_round + 1;

        if (threadIdx.x < PAIRS) {
            const uint2 pair = reinterpret_cast<const uint2 *>(&message)[threadIdx.x];

            store_volatile(board_places() + place * PAIRS + threadIdx.x,
                           {pair.x, round, pair.y, round});
        }
    }

    /* Each thread polls a few pairs at once, so that their latencies overlap. */
    __device__ void read_board() const
    {
        constexpr unsigned AT_ONCE = 3;
        const unsigned round = channel.last_round + 1;
        const unsigned count = (gridDim.x + 1) * PAIRS;

#pragma unroll 1
        for (unsigned first = threadIdx.x; first < count; first += AT_ONCE * blockDim.x) {
            TaggedPair pairs[AT_ONCE];
            bool have_come;

            do {
                have_come = true;
#pragma unroll
                for (unsigned k = 0; k < AT_ONCE; k++) {
                    const unsigned place = first + k * blockDim.x;

                    pairs[k] = load_volatile(board_places() + (place < count ? place : first));
                    have_come &= pairs[k].y == round && pairs[k].w == round;
                }
            } while (!have_come);
#pragma unroll
            for (unsigned k = 0; k < AT_ONCE; k++) {
                if (first + k * blockDim.x < count)
                    reinterpret_cast<uint2 *>(inbox.messages)[first + k * blockDim.x] = {
                        pairs[k].x, pairs[k].z};
            }
        }
        __syncthreads();
    }
};

#endif
