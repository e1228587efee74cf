// Products of 16-bit, TF32 and 8-bit operands on Hopper. TMA brings boxes of A and B
// straight to the tensor cores, which bound it, with the chip's power limit.
#define AWAITS_BY_ITSELF
#include "gemm/large/wgmma_writer.cuh"

constexpr int STEP_BYTES = 32, STEPS = BOX_RUN_BYTES / STEP_BYTES; // of k, in one instruction

template <int WIDTH> struct block_memory {
    static constexpr int BOXES = (WGMMA_ROWS + WIDTH) / BOX_RUNS;
    static constexpr int STAGES = WGMMA_RING_BYTES / (BOXES * BOX_BYTES);
    char boxes[STAGES][BOXES][BOX_BYTES]; // two of A, and then B's
    char outboxes[2][WGMMA_OUTBOXES][BOX_BYTES];
    ring<STAGES> barriers;
};

DEVICE int own_rank(const wgmma_params &p) { return blockIdx.x & (p.cluster - 1); }

DEVICE uint32_t first_item(const wgmma_params &p, slice work) {
    return work.first + (blockIdx.x >> (p.cluster - 1));
}
DEVICE int item_step(const wgmma_params &p) { return gridDim.x >> (p.cluster - 1); }

DEVICE wgmma_tile tile_of(const wgmma_params &p, uint32_t item, int width) {
    uint32_t band = divmod(item, p.tiles), col = divmod(band, p.band_tiles);
    int row = band * WGMMA_BAND;
    if (band == p.last_band)
        row += divmod(col, p.last_band_rows);
    else {
        row += col % WGMMA_BAND;
        col /= WGMMA_BAND;
    }
    wgmma_tile t;
    t.split = divmod(item, p.splits);
    t.entry = item;
    t.k = t.split * int(p.sum.k_size);
    t.i = (row * p.cluster + own_rank(p)) * WGMMA_ROWS;
    t.j = col * width;
    // A part that lies past the end of k sums one stage of zeros.
    int k_size = min(max(int(p.sum.op.a.cols) - t.k, 1), int(p.sum.k_size));
    t.stages = ((k_size - 1) >> p.stage_k.shift) + 1;
    return t;
}

DEVICE box_place place_in(const wgmma_operand &x, int line, int k, int entry) {
    return {x.mn_major ? line : k, x.mn_major ? k : line, x.is_batch ? entry : 0};
}

template <int WIDTH>
DEVICE void produce(block_memory<WIDTH> &shared, const wgmma_params &p, slice work) {
    int k_size = p.stage_k.value, rank = own_rank(p);
    turn at;
    for (uint32_t item = first_item(p, work); item < uint32_t(work.end); item += item_step(p)) {
        wgmma_tile t = tile_of(p, item, WIDTH);
        if (item == first_item(p, work)) await_prior_grids();
        for (int left = t.stages, k = t.k; left > 0;
             left--, k += k_size, at.advance(shared.STAGES)) {
            auto boxes = shared.boxes[at.stage];
            uint64_t *full = &shared.barriers.full[at.stage];
            shared.barriers.await_empty(at);
            barrier_arrive_expecting(full, shared.BOXES * BOX_BYTES);
#pragma unroll
            for (int box = 0; box < 2; box++)
                load_box(boxes[box], p.a_map, place_in(p.a, t.i + box * BOX_RUNS, k, t.entry),
                         full);
#pragma unroll
            for (int box = 0; box < WIDTH / BOX_RUNS; box++) {
                box_place from = place_in(p.b, t.j + box * BOX_RUNS, k, t.entry);
                if (p.cluster == 1)
                    load_box(boxes[2 + box], p.b_map, from, full);
                else if (box % 2 == rank)
                    load_box_for_pair(boxes[2 + box], p.b_map, from, full);
            }
        }
    }
}

template <class T, int WIDTH> struct consumer {
    static constexpr int COUNT = WIDTH / 2;
    block_memory<WIDTH> &shared;
    const wgmma_params &p;
    int warpgroup = own_warpgroup();
    turn at;
    narrow_writer<WIDTH> writer = {p, shared.outboxes[warpgroup], warpgroup};

    DEVICE void release(int stage) const {
        int lane = threadIdx.x % WARP;
        if (lane < p.cluster) barrier_arrive_in(&shared.barriers.empty[stage], lane);
    }

    template <inputs KIND, bool A_FLAG, bool B_FLAG, int PIECE>
    DEVICE void start_stage(T (&acc)[PIECE], int first_box, bool accumulate) const {
        constexpr bool TURNS = KIND == inputs::f16 || KIND == inputs::bf16;
        constexpr int ALONG = STEP_BYTES / 16, ACROSS = BOX_BYTES / STEPS / 16;
        uint64_t a = box_descriptor(shared.boxes[at.stage][warpgroup]);
        uint64_t b = box_descriptor(shared.boxes[at.stage][2 + first_box]);
        warpgroup_begin();
#pragma unroll
        for (int k = 0; k < STEPS; k++)
            warpgroup_multiply<KIND, A_FLAG, B_FLAG>(
                acc, a + k * (TURNS && A_FLAG ? ACROSS : ALONG),
                b + k * (TURNS && B_FLAG ? ACROSS : ALONG), accumulate || k > 0);
        warpgroup_commit();
    }

    template <inputs KIND, bool A_FLAG = false, bool B_FLAG = false>
    DEVICE void sum_in_cores(T (&acc)[COUNT], int stages) {
        int previous = 0, done = 0;
#pragma unroll 1
        do {
            shared.barriers.await_full(at);
            start_stage<KIND, A_FLAG, B_FLAG>(acc, 0, done > 0);
            warpgroup_wait<1>();
            if (done > 0) release(previous);
            if (traits<T>::type == F32 && writer.waiting > 0) writer.template send_box<true>();
            previous = at.stage;
            at.advance(shared.STAGES);
        } while (++done < stages);
        warpgroup_wait<0>();
        pin(acc);
        release(previous);
    }

    // FP8's tensor cores keep only 13 bits of a sum, so ordinary additions carry it between stages.
    template <bool A_FLAG, bool B_FLAG> DEVICE void sum_outside(T (&acc)[COUNT], int stages) {
        constexpr int PIECE = COUNT < 64 ? COUNT : 64;
        writer.send_all();
#pragma unroll 1
        for (; stages > 0; stages--, at.advance(shared.STAGES)) {
            shared.barriers.await_full(at);
#pragma unroll
            for (int first = 0; first < COUNT; first += PIECE) {
                T piece[PIECE];
                start_stage<inputs::fp8, A_FLAG, B_FLAG>(piece, 2 * first / BOX_RUNS, false);
                warpgroup_wait<0>();
                pin(piece);
                if (first + PIECE == COUNT) release(at.stage);
#pragma unroll
                for (int e = 0; e < PIECE; e++) acc[first + e] += piece[e];
                pin(acc);
            }
        }
        writer.forget();
    }

    template <bool A_FLAG, bool B_FLAG> DEVICE void sum_flagged(T (&acc)[COUNT], int stages) {
        switch (p.kind) {
        case WGMMA_F16: return sum_in_cores<inputs::f16, A_FLAG, B_FLAG>(acc, stages);
        case WGMMA_BF16: return sum_in_cores<inputs::bf16, A_FLAG, B_FLAG>(acc, stages);
        case WGMMA_FP8_FAST: return sum_in_cores<inputs::fp8, A_FLAG, B_FLAG>(acc, stages);
        default: return sum_outside<A_FLAG, B_FLAG>(acc, stages);
        }
    }

    DEVICE void sum(T (&acc)[COUNT], int stages) {
        if constexpr (traits<T>::type == I32) {
            sum_in_cores<inputs::i8>(acc, stages);
        } else if (p.kind == WGMMA_TF32) {
            sum_in_cores<inputs::tf32>(acc, stages);
        } else if (bool b_flag = p.b.mn_major || p.b.is_e5m2; p.a.mn_major || p.a.is_e5m2) {
            b_flag ? sum_flagged<true, true>(acc, stages) : sum_flagged<true, false>(acc, stages);
        } else {
            b_flag ? sum_flagged<false, true>(acc, stages) : sum_flagged<false, false>(acc, stages);
        }
    }

    DEVICE void compute(const wgmma_tile &t) {
        bool narrow = p.writing == WRITE_NARROW || p.writing == WRITE_BOXES;
        row_terms rows[2] = {{{p.factor}}, {{p.factor}}};
        if (p.has_row_terms) {
            rows[0] = writer.terms_of(t, 0);
            rows[1] = writer.terms_of(t, 1);
        }
        T acc[COUNT] = {};
        pin(acc);
        sum(acc, t.stages);
        if constexpr (traits<T>::type == F32) {
            if (narrow) {
                writer.send_all();
                return writer.write(t, acc, rows);
            }
            if (p.writing == WRITE_FINISHED) {
                prefetch_tile(p.epilogue.with[EPILOGUE_C], t.entry, t.i, t.j, WIDTH);
                epilogue_tile(p.epilogue, t.entry, t.i, t.j, acc);
                return writer.forget();
            }
        }
        if (is_zero(value_of<T>(p.sum.op.alpha)))
#pragma unroll
            for (T &sum : acc) sum = 0;
        write_tile(output_of<T>(p.sum, t.entry, t.split), t.i, t.j, acc);
        writer.forget();
    }
};

template <class T, int WIDTH> DEVICE void wgmma(const wgmma_params &p, slice work) {
    static_assert(sizeof(block_memory<WIDTH>) <= WGMMA_SHARED_BYTES);
    auto &shared = *shared_memory<block_memory<WIDTH>>();
    if (threadIdx.x == CONSUMERS + WARP) {
        prefetch_map(p.a_map);
        prefetch_map(p.b_map);
        if (p.writing == WRITE_BOXES) prefetch_map(p.d_map);
    }
    shared.barriers.init(p.cluster);
    __syncthreads();
    if (p.cluster > 1) sync_cluster();
    // Neither block of a cluster may end while the other can still signal to it.
    if (threadIdx.x < CONSUMERS) {
        raise_registers_to<240>();
        consumer<T, WIDTH> own = {shared, p};
        launch_dependents();
        await_prior_grids();
        for (uint32_t item = first_item(p, work); item < uint32_t(work.end); item += item_step(p))
            own.compute(tile_of(p, item, WIDTH));
        if (traits<T>::type == F32) own.writer.send_all();
        wait_for_stores<0>();
        if (p.cluster > 1) sync_cluster();
    } else {
        lower_registers_to<24>();
        if (threadIdx.x == CONSUMERS) produce(shared, p, work);
        __syncwarp();
        if (p.cluster > 1) sync_cluster();
    }
}

template <class T> DEVICE void wgmma_64(const wgmma_params &p, slice work) {
    wgmma<T, 64>(p, work);
}
template <class T> DEVICE void wgmma_128(const wgmma_params &p, slice work) {
    wgmma<T, 128>(p, work);
}
template <class T> DEVICE void wgmma_256(const wgmma_params &p, slice work) {
    wgmma<T, 256>(p, work);
}

WGMMA_KERNELS(DEFINE_KERNEL)
