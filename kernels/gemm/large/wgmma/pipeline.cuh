// The warp-specialised pipeline of Hopper's products. One producer thread has TMA fill a ring of
// stages, and up to three consumer warpgroups multiply them. Blocks may stay for many tiles, and
// the ring then runs on from one tile to the next. "Ping-pong" is from CUTLASS; see Shah and
// others, FlashAttention-3, arXiv:2407.08608.
#pragma once

#include "gemm/common/tile_scheduler.cuh"
#include "gemm/large/wgmma/tickets.cuh"
#include "gemm/large/wgmma/wgmma.h"
#include "ptx/wgmma.cuh"

struct block_barriers {
    uint64_t full[MOST_STAGES], empty[MOST_STAGES], transposed[MOST_STAGES];
    uint64_t turn[2], mail[MAILBOXES];
    uint32_t tickets[MAILBOXES];
    uint8_t notes[MOST_STAGES]; // from the producer, with a stage
};
static_assert(sizeof(block_barriers) <= BARRIER_BYTES);

enum {
    PRODUCER_START_BARRIER = 1,
    HELPERS_START_BARRIER,
    ALL_CONSUMERS_BARRIER,
    FIRST_CONSUMER_BARRIER
};

enum role { CONSUMER, PRODUCER, HELPER };

#define BARRIER(member, index) (start + int(offsetof(block_barriers, member)) + 8 * (index))

// The compiler keeps descriptors in uniform registers only if it can see that a warp agrees.
DEVICE int own_warp() { return __shfl_sync(~0u, threadIdx.x / WARP, 0); }
DEVICE int own_lane() { return threadIdx.x % WARP; }

struct block_tile {
    int entry, split, row, col, k;
};

// A thread's view of the pipeline: its place in the cluster, in the ring and among the items.
struct pipeline {
    const wgmma_pipeline &p;
    slice work;
    int start = shared_start();
    uint32_t cluster;
    int rank;
    int warp = own_warp();
    int stage = 0, lap = 0;
    bool has_started = false;
    int number = -1;     // of the tile, among the block's
    uint32_t list;       // that its tickets come from
    int first_empty = 0; // the barriers of the producer that this lane tells, if there is one

    DEVICE pipeline(const wgmma_pipeline &params, slice work)
        : p(params), work(work), cluster(blockIdx.x), rank(divmod(cluster, params.cluster)),
          list(cluster) {}

    DEVICE int sharers() const { return p.cluster_rows * p.cluster_cols; }
    DEVICE int row_in_cluster() const { return rank & (p.cluster_rows - 1); }
    DEVICE int col_in_cluster() const {
        return rank >> (p.cluster_rows - 1) & (p.cluster_cols - 1);
    }
    DEVICE int layer() const { return rank >> (p.cluster_rows + p.cluster_cols - 2); }
    DEVICE int first_sharer() const { return rank & -sharers(); }
    DEVICE int warps_per_tile() const {
        return (p.is_pingpong ? 1 : p.consumers) * WARPGROUP / WARP;
    }

    DEVICE int consumer_warps() const { return p.consumers * WARPGROUP / WARP; }
    DEVICE int consumer() const { return warp / (WARPGROUP / WARP); }
    DEVICE bool is_consumer() const { return warp < consumer_warps(); }
    DEVICE bool is_producer() const { return warp == consumer_warps(); }

    // A kernel that is short of registers calls this again, and need not keep the result.
    DEVICE void find_producers() {
        int lane = pinned(own_lane());
        first_empty = lane < p.waiting_producers
                          ? cluster_address(BARRIER(empty, 0), first_sharer() + lane)
                          : 0;
    }

    // A warp starts one barrier at a time, so the consumers share them out while the producer finds
    // its first tile. `fillers` threads arrive at a stage beside the producer.
    DEVICE void init(int fillers, bool transposes) {
        find_producers();
        if (!elect_one()) return;
#pragma unroll 1
        for (int s = warp; s < p.stages; s += consumer_warps()) {
            mbarrier_init(BARRIER(full, s), 1 + fillers);
            if (p.waiting_producers)
                mbarrier_init(BARRIER(empty, s), warps_per_tile() * p.waiting_producers);
            if (transposes) mbarrier_init(BARRIER(transposed, s), HELPER_THREADS);
        }
        if (p.is_pingpong && warp < 2) mbarrier_init(BARRIER(turn, warp), WARPGROUP / WARP);
#pragma unroll 1
        for (int s = warp; p.tickets && s < MAILBOXES; s += consumer_warps())
            mbarrier_init(BARRIER(mail, s), 1);
        fence_mbarrier_init();
    }

    // Every thread calls this once, before it uses a barrier or global memory. Consumers have made
    // the barriers, so they wait only for each other.
    template <role ROLE> DEVICE void await_start() const {
        int consumers = p.consumers * WARPGROUP, all_but_producer = blockDim.x - WARP;
        __syncwarp();
        if (ROLE == CONSUMER) {
            arrive_at_named_barrier(PRODUCER_START_BARRIER, consumers + WARP);
            if (all_but_producer > consumers)
                arrive_at_named_barrier(HELPERS_START_BARRIER, all_but_producer);
            named_barrier(ALL_CONSUMERS_BARRIER, consumers);
        } else if (ROLE == PRODUCER) {
            named_barrier(PRODUCER_START_BARRIER, consumers + WARP);
        } else {
            named_barrier(HELPERS_START_BARRIER, all_but_producer);
        }
        if (sharers() > 1) {
            cluster_arrive_relaxed();
            cluster_wait();
        }
        await_prior_grids();
    }

    // The producer puts that off until it has found its first tile.
    DEVICE void await_first_start() {
        if (!has_started) await_start<PRODUCER>();
        has_started = true;
    }

    DEVICE uint8_t &stage_note() const {
        return shared_at<uint8_t>(start + int(offsetof(block_barriers, notes)) + stage);
    }
    DEVICE int stage_place() const { return start + BARRIER_BYTES + stage * p.stage_bytes; }
    DEVICE int full_barrier() const { return BARRIER(full, stage); }
    DEVICE int transposed_barrier() const { return BARRIER(transposed, stage); }
    DEVICE void await_full() const { mbarrier_wait(full_barrier(), lap & 1); }
    DEVICE void await_transposed() const { mbarrier_wait(transposed_barrier(), lap & 1); }
    DEVICE void await_empty() const {
        if (lap > 0) mbarrier_wait(BARRIER(empty, stage), ~lap & 1);
    }

    DEVICE void advance() {
        if (++stage < p.stages) return;
        stage = 0;
        lap++;
    }

    DEVICE void skip(int stages) {
        uint32_t laps = uint32_t(stage + stages) / uint32_t(p.stages);
        stage += stages - laps * p.stages;
        lap += laps;
    }

    // A consumer warp tells every producer that writes to the stage.
    DEVICE void release(int used) const {
        if (first_empty) mbarrier_arrive_remote(first_empty + 8 * used);
    }

    // In ping-pong, one consumer has the tensor cores while the other writes its results.
    DEVICE void await_turn() const {
        if (p.is_pingpong && number > 0)
            mbarrier_wait(BARRIER(turn, number % 2), (number - 1) / 2 % 2);
    }
    // A wait goes by parity, so the other consumer must not start before all of this one's stages
    // have landed, those of C too.
    DEVICE void end_main_loop() const {
        if (p.c_stages == 0) pass_turn();
    }
    DEVICE void pass_turn() const {
        if (p.is_pingpong && own_lane() == 0) mbarrier_arrive(BARRIER(turn, 1 - number % 2));
    }

    DEVICE uint32_t clusters() const {
        uint32_t blocks = gridDim.x;
        divmod(blocks, p.cluster);
        return blocks;
    }

    DEVICE int ticket_place(int n) const {
        return start + int(offsetof(block_barriers, tickets)) + 4 * (n % MAILBOXES);
    }

    DEVICE uint32_t later_item() const {
        return number * clusters() + (p.zigzags && number % 2 ? clusters() - 1 - cluster : cluster);
    }

    // The cluster's item for this tile, which may be past the end.
    DEVICE uint32_t item() const {
        if (!p.tickets) return uint32_t(work.first) + (number ? later_item() : cluster);
        mbarrier_wait(BARRIER(mail, number % MAILBOXES), number / MAILBOXES % 2);
        return __shfl_sync(~0u, shared_at<uint32_t>(ticket_place(number)), 0);
    }

    // The first producer tells the whole cluster its `n`th item.
    DEVICE void deal(int n, bool draws) {
        if (!p.tickets || rank > 0) return;
        uint32_t first = work.first, item = work.end;
        if (draws)
            item = first + ticket_lists{p.tickets, clusters(), item - first}.draw(list, cluster);
        if (elect_one()) {
            // st.async faults in a launch that has no clusters.
            int receivers = p.cluster.value > 1 ? p.cluster.value : 0;
            if (receivers == 0) {
                shared_at<uint32_t>(ticket_place(n)) = item;
                mbarrier_arrive(BARRIER(mail, n % MAILBOXES));
            }
#pragma unroll 1
            for (int to = 0; to < receivers; to++)
                send_word(cluster_address(ticket_place(n), to), item,
                          cluster_address(BARRIER(mail, n % MAILBOXES), to));
        }
        __syncwarp();
    }

    DEVICE block_tile tile_at(uint32_t item) const {
        work_tile t = tile_of(p.schedule, item);
        return {t.entry, t.split, (t.row * p.cluster_rows + row_in_cluster()) * p.tile_rows,
                (t.col * p.cluster_cols + col_in_cluster()) * p.tile_cols,
                (t.split * p.layers + layer()) * p.tile_stages * p.stage_k};
    }

    DEVICE bool next_tile(block_tile &tile) {
        number++;
        uint32_t next = item();
        tile = tile_at(next);
        return next < uint32_t(work.end);
    }

    // The consumer's own next tile, or its part of one, which is `rows` high.
    DEVICE bool next_to_consume(block_tile &tile, int rows) {
        if (p.is_pingpong && (number >= 0 || consumer() > 0)) {
            number++;
            skip(p.tile_stages + p.c_stages);
        }
        bool exists = next_tile(tile);
        tile.row += consumer_row(rows);
        return exists;
    }
    DEVICE int consumer_row(int rows) const { return p.is_pingpong ? 0 : consumer() * rows; }

    DEVICE bool next_to_load(block_tile &tile) {
        if (p.tickets && number < 0) {
            await_first_start();
            deal(0, true);
        }
        bool exists = next_tile(tile);
        if (exists || p.is_pingpong) deal(number + 1, exists);
        return exists;
    }

    // A block must not end while others can still signal to it.
    DEVICE void await_last_releases() {
#pragma unroll 1
        for (int left = sharers() > 1 ? p.stages : 0; left > 0; left--, advance()) await_empty();
    }
};

#undef BARRIER

// One operand's loads for a tile. `ranks` are the blocks that get them, if there are two.
struct tile_feed {
    const tma_feed &feed;
    const tensor_map *map;
    int place, savings;
    tma_coordinates next;
    uint16_t ranks;

    DEVICE tile_feed(const tma_feed &f, const tensor_map *usual, const tensor_map *edge, int line,
                     int lines, block_tile tile, int half, uint16_t ranks)
        : feed(f), map(line + half * f.half_runs == f.edge_line ? edge : usual),
          place(f.offset + half * f.half_bytes),
          savings(uint32_t(f.edge_line - line) < uint32_t(lines) ? f.edge_savings : 0),
          ranks(ranks) {
        int entry = f.is_batch ? tile.entry : 0;
        if (f.stack_shift)
            next = {0, tile.k, inside(line) >> f.stack_shift};
        else if (f.mn_major)
            next = {inside(line), tile.k + half * f.half_runs, entry};
        else
            next = {tile.k, inside(line + half * f.half_runs), entry};
    }

    // A box that lies wholly past the last line takes the first ones, which is quicker than zeros.
    // Nobody stores their products.
    DEVICE int inside(int line) const { return line < feed.lines ? line : 0; }

    template <bool IS_ONE_BOX> DEVICE void load(const pipeline &ring, int slab) const {
        tma_coordinates at = next;
        int to = ring.stage_place() + place + slab, left = feed.boxes;
        if (slab) at = {at.inner + feed.inner_step / 2, at.outer + feed.outer_step / 2, at.entry};
#pragma unroll 1
        do {
            if (!IS_ONE_BOX && ranks)
                tma_load_multicast(to, *map, at, ring.full_barrier(), ranks);
            else
                tma_load(to, *map, at, ring.full_barrier(), feed.is_streamed);
            to += feed.box_bytes;
            at.inner = inside(at.inner + feed.box_lines);
        } while (!IS_ONE_BOX && --left > 0);
    }

    DEVICE void advance() {
        next.inner += feed.inner_step;
        next.outer += feed.outer_step;
    }
};

// Narrow tiles are bound by how fast this one warp issues loads, so the usual case has its own
// loop.
template <bool IS_ONE_BOX>
DEVICE void load_stages(pipeline &ring, tile_feed &a, tile_feed &b, int stages) {
    int bytes = ring.p.loaded_bytes - a.savings - b.savings, second_slab = ring.p.second_slab;
#pragma unroll 1
    for (; stages > 0; stages--, ring.advance(), a.advance(), b.advance()) {
        ring.await_empty();
        if (elect_one()) {
            mbarrier_arrive_expect_tx(ring.full_barrier(), bytes);
            a.load<IS_ONE_BOX>(ring, 0);
            b.load<IS_ONE_BOX>(ring, 0);
            if (second_slab) {
                a.load<IS_ONE_BOX>(ring, second_slab);
                b.load<IS_ONE_BOX>(ring, second_slab);
            }
        }
    }
}

// If the tile has a C, `prefetch_c()` comes halfway, where it does not delay the first stages.
template <class Prefetch>
DEVICE void load_tile(pipeline &ring, const tensor_map *maps, const tensor_map *edge_maps,
                      block_tile tile, int stages, Prefetch prefetch_c) {
    const wgmma_pipeline &p = ring.p;
    int row = ring.row_in_cluster(), col = ring.col_in_cluster();
    uint16_t same_row = (1 | 1 << p.cluster_rows) << (ring.first_sharer() + row);
    uint16_t same_col = 3 << (ring.rank - row);
    tile_feed a(p.a, maps, edge_maps, tile.row, p.tile_rows, tile, col,
                p.cluster_cols > 1 ? same_row : 0);
    tile_feed b(p.b, maps + 1, edge_maps + 1, tile.col, p.tile_cols, tile, row,
                p.cluster_rows > 1 ? same_col : 0);
    ring.await_first_start();
#pragma unroll 1
    for (int count = p.c_stages ? stages / 2 : stages;; count = stages) {
        if (p.a.boxes * p.b.boxes * ring.sharers() == 1)
            load_stages<true>(ring, a, b, count);
        else
            load_stages<false>(ring, a, b, count);
        stages -= count;
        if (stages == 0) return;
        prefetch_c();
    }
}

// Gives each warp its role. Consumers with many accumulators take the other warps' registers.
template <int ACCUMULATORS, int CONSUMERS = 2, class Roles>
DEVICE void take_roles(pipeline &ring, Roles roles) {
    constexpr bool IS_HEAVY = ACCUMULATORS > MOST_LIGHT_ACCUMULATORS;
    constexpr int MANY = CONSUMERS == 2 ? 232 : 160, FEW = CONSUMERS == 2 ? 40 : 32;
    constexpr int AT_LAUNCH = 65536 / WARPGROUP / (CONSUMERS + 1) / 8 * 8;
    static_assert(CONSUMERS * MANY + FEW == (CONSUMERS + 1) * AT_LAUNCH);
    if (ring.p.admits_next_launch) launch_dependents();
    if (ring.is_consumer()) {
        if constexpr (IS_HEAVY) raise_registers_to<MANY>();
        roles.consume();
    } else {
        if constexpr (IS_HEAVY) lower_registers_to<FEW>();
        ring.is_producer() ? roles.produce() : roles.help();
    }
}
