#include "mpi/node.h"

#include "base/affinity.h"
#include "mpi/agreement.h"

/* What a rank has been given of its node. */
typedef struct Allotment {
    cpu_set_t cores;
    uint64_t cards; /* a hash of the variables that hide some */
} Allotment;

static Allotment own_allotment(void)
{
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                            "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"};
    Allotment own = {current_affinity(), 0};

    for (size_t k = 0; k < sizeof variables / sizeof *variables; k++) {
        const char *value = getenv(variables[k]);

        own.cards = value ? hash_bytes(own.cards + k, value, strlen(value)) : own.cards;
    }
    return own;
}

/* Counts the ranks of the communicator that are on this node. */
static NodeShare share_among(Check *check, MPI_Comm node, int size)
{
    const Allotment own = own_allotment();
    NodeShare share = {0};
    int rank = 0;

    MPI_Comm_rank(node, &rank);
    for (int k = 0; k < size; k++) {
        Allotment other = own;

        check_mpi(check, "MPI_Bcast", MPI_Bcast(&other, sizeof other, MPI_BYTE, k, node));
        CPU_AND(&other.cores, &other.cores, &own.cores);
        share.core_sharers += k == rank || CPU_COUNT(&other.cores) > 0;
        share.card_sharers += other.cards == own.cards;
        share.place += other.cards == own.cards && k < rank;
    }
    return share;
}

static unsigned number_in(const char *variable)
{
    const char *text = getenv(variable);
    const unsigned long number = text ? strtoul(text, NULL, 10) : 0;

    return number <= MAX_THREADS ? (unsigned)number : 0;
}

/*
 * A communicator may leave out some ranks of the node, which only the launcher knows of. They are
 * taken to share the cores if this rank is not bound, and the cards if none is hidden.
 */
static NodeShare with_other_ranks(NodeShare share, unsigned known)
{
    static const char *const variables[][2] = {
        {"OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
        {"MPI_LOCALNRANKS", "MPI_LOCALRANKID"}};
    const Allotment own = own_allotment();

    for (size_t k = 0; k < sizeof variables / sizeof *variables; k++) {
        const unsigned all = number_in(variables[k][0]);

        if (all <= known)
            continue;
        if (CPU_COUNT(&own.cores) == sysconf(_SC_NPROCESSORS_ONLN))
            share.core_sharers = all;
        if (own.cards == 0)
            return (NodeShare){share.core_sharers, all, .place = number_in(variables[k][1]) % all};
    }
    return share;
}

void share_node(Check *check, MPI_Comm comm)
{
    static int most_known; /* a later, smaller communicator knows less */
    MPI_Comm node = MPI_COMM_NULL;
    int size = 0;

    check_mpi(check, "MPI_Comm_split_type",
              MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    if (node == MPI_COMM_NULL)
        return;
    MPI_Comm_size(node, &size);

    const NodeShare share = share_among(check, node, size);

    MPI_Comm_free(&node);
    if (size > most_known) {
        most_known = size;
        core()->take_node_share(with_other_ranks(share, (unsigned)size));
    }
}
