// Batches of small products on tensor cores, at any alignment. A team moves an entry's three
// matrices whole, so it waits for memory once and works out few addresses. Memory bounds it, and
// for 16-bit types the reads of shared memory too.
#include "gemm/common/formats.cuh"
#include "gemm/common/lane_lines.cuh"
#include "gemm/common/subtiles.cuh"
#include "gemm/small_mnk/batched_mma.h"

struct entry_team {
    uint32_t thread, threads;

    DEVICE void sync() const { threads == WARP ? __syncwarp() : __syncthreads(); }
};

// Places in a matrix count from its first chunk.
template <class E> struct staged_whole {
    static constexpr uint32_t SIZE = sizeof(E);
    char *chunks;
    uint32_t place, start, end;
    bool is_shared;

    DEVICE staged_whole(const whole_matrix &m, char *base, int room, bool is_used)
        : is_shared(m.is_shared) {
        char *first = base + m.global.offset;
        start = past_chunk<E>(first);
        chunks = first - start;
        place = room + m.place;
        end = is_used ? start + m.span : 0;
    }

    DEVICE int corner() const { return place + start; }
    DEVICE uint32_t end_of_chunks() const { return end - end % CHUNK_BYTES; }
    template <class Piece> DEVICE Piece *global(uint32_t at) const {
        return reinterpret_cast<Piece *>(chunks + at);
    }

    // What precedes the matrix comes along, but a last chunk could reach past the allocation.
    template <class Piece> DEVICE void fetch_chunks_in(entry_team team) const {
#pragma unroll 1
        for (uint32_t at = team.thread * sizeof(Piece); at < end_of_chunks();
             at += team.threads * sizeof(Piece))
            copy_async(&shared_at<Piece>(place + at), global<Piece>(at), true);
    }

    // Copies of whole chunks pass the first cache by, and would all queue for a shared operand.
    DEVICE void fetch_chunks(entry_team team) const {
        is_shared ? fetch_chunks_in<bundle<uint32_t, 2>>(team) : fetch_chunks_in<chunk_of<E>>(team);
    }

    // This thread's element after the last whole chunk; or `end`, if it has none.
    DEVICE uint32_t tail(entry_team team) const {
        uint32_t at = max(end_of_chunks(), start) + team.thread * SIZE;
        return CHUNK<E> > 1 ? min(at, end) : end;
    }

    template <class Piece> DEVICE void put(uint32_t at) const {
        store(global<Piece>(at), shared_at<Piece>(place + at));
    }

    DEVICE void put_all(entry_team team) const {
        uint32_t first_whole = start ? CHUNK_BYTES : 0, head = start + team.thread * SIZE;
#pragma unroll 1
        for (uint32_t at = first_whole + team.thread * CHUNK_BYTES; at < end_of_chunks();
             at += team.threads * CHUNK_BYTES)
            put<chunk_of<E>>(at);
        if (head < min(first_whole, end_of_chunks())) put<E>(head);
        if (tail(team) < end) put<E>(tail(team));
    }
};

// With a branch for each, a pointer batch's addresses would be fetched one after another.
DEVICE void find_bases(char *(&bases)[3], const batched_mma_params &p, uint32_t entry,
                       bool reads_inputs) {
    const dense_matrix *all[] = {&p.a.global, &p.b.global, &p.c.global};
    if (p.c.global.indirect)
        for_each<3>([&](int which) {
            auto *addresses = reinterpret_cast<char *const *>(all[which]->address);
            bases[which] = which == 2 || reads_inputs ? load(addresses + entry) : nullptr;
        });
    else
        for_each<3>([&](int which) {
            bases[which] = all[which]->address + entry * all[which]->batch_stride;
        });
}

template <class E>
DEVICE void fetch_all(const staged_whole<E> (&matrices)[3], bool reads_c, entry_team team) {
    auto for_each_read = [&](auto visit) {
        for_each<3>([&](int which) {
            if (which < 2 || reads_c) visit(matrices[which], which);
        });
    };
    for_each_read([&](const auto &m, int) { m.fetch_chunks(team); });
    commit_copies();
    E tails[3];
    for_each_read([&](const auto &m, int which) {
        if (m.tail(team) < m.end) tails[which] = load(m.template global<E>(m.tail(team)));
    });
    for_each_read([&](const auto &m, int which) {
        if (m.tail(team) < m.end) shared_at<E>(m.place + m.tail(team)) = tails[which];
    });
    wait_for_copies<0>();
}

// `row` and `col` are the lane's first.
template <class Format, class Subtile, class T>
DEVICE void update_staged(const batched_mma_params &p, const Subtile &sums, output<T> out,
                          int corner, int row, int col) {
    using element = bundle<typename Format::element, 1>;
    int first = corner + row * p.c.row_pitch + col * p.c.col_pitch;
    auto update = [&](bool adds) {
        for_each<2 * Subtile::ACROSS>([&](int s) {
            int across = s / 2 * 8 + s % 2;
            element values[2 * Subtile::DOWN] = {};
            auto for_each_entry = [&](auto visit) {
                for_each<2 * Subtile::DOWN>([&](int r) {
                    if (8 * r < p.rows - row && across < p.cols - col)
                        visit(values[r], shared_at<element>(first + across * p.c.col_pitch +
                                                            8 * r * int(sizeof(element))));
                });
            };
            if (adds) for_each_entry([](element &value, element staged) { value = staged; });
            for_each<2 * Subtile::DOWN>([&](int r) {
                values[r] = updated<Format>(out, adds, values[r], {T(sums.sum_at(r, s))});
            });
            for_each_entry([](element value, element &staged) { staged = value; });
        });
    };
    is_zero(out.beta) ? update(false) : update(true);
}

template <class T, class Format, class Subtile>
DEVICE void multiply_entry(const batched_mma_params &p, slice work) {
    using E = typename Format::element;
    constexpr int STEP = SUBTILE_STEP(sizeof(E), traits<T>::complex);
    int own = p.teams > 1 ? threadIdx.x / WARP : 0, room = shared_start() + own * p.entry_bytes;
    entry_team team = {threadIdx.x - own * WARP, p.team_threads};
    uint32_t entry = uint32_t(block_item(work)) * p.teams + own;
    output<T> out = {nullptr, nullptr, value_of<T>(p.alpha), value_of<T>(p.beta)};
    if (entry >= p.batch || (is_zero(out.alpha) && is_one(out.beta))) return;
    int k_left = is_zero(out.alpha) ? 0 : p.k;
    char *bases[3];
    find_bases(bases, p, entry, k_left > 0);
    const staged_whole<E> matrices[] = {{p.a, bases[0], room, k_left > 0},
                                        {p.b, bases[1], room, k_left > 0},
                                        {p.c, bases[2], room, true}};
    const auto &[a, b, c] = matrices;
    fetch_all(matrices, !is_zero(out.beta), team);
    team.sync();

    int line = threadIdx.x % WARP / 4, own_k = threadIdx.x % 4 * Subtile::NEIGHBOURS;
    uint32_t across = team.thread / WARP;
    int row = divmod(across, p.subtiles_down) * 16 * Subtile::DOWN + line;
    int col = across * 8 * Subtile::ACROSS;
    lane_lines<E, 2 * Subtile::DOWN, whole_matrix> of_a(p.a, row, p.rows);
    lane_lines<E, Subtile::ACROSS, whole_matrix> of_b(p.b, col + line, p.cols);
    of_a.start(a.corner(), own_k);
    of_b.start(b.corner(), own_k);
    Subtile sums = {};
#pragma unroll 1
    for (; k_left >= STEP; k_left -= STEP, of_a.skip(STEP), of_b.skip(STEP))
        sums.add_step(of_a, of_b, STEP);
    if (k_left > 0) sums.add_step(of_a, of_b, k_left - own_k);
    update_staged<Format>(p, sums, out, c.corner(), row, col + threadIdx.x % 4 * 2);
    team.sync();
    c.put_all(team);
}

template <class T, int ACROSS> DEVICE void batched_mma(const batched_mma_params &p, slice work) {
    with_format<T>(element_type(p.a.global.type), [&](auto format) {
        using Format = decltype(format);
        constexpr int SIZE = sizeof(typename Format::element),
                      DOWN = BATCHED_MMA_DOWN(SIZE, ACROSS);
        if constexpr (SIZE == 2)
            multiply_entry<T, Format, half_subtile<Format, DOWN, ACROSS>>(p, work);
        else if constexpr (traits<T>::complex)
            multiply_entry<T, Format, complex_subtile<Format, DOWN, ACROSS>>(p, work);
        else
            multiply_entry<T, Format, real_subtile<Format, DOWN, ACROSS>>(p, work);
    });
}

template <class T> DEVICE void batched_mma_2(const batched_mma_params &p, slice work) {
    batched_mma<T, 2>(p, work);
}
template <class T> DEVICE void batched_mma_3(const batched_mma_params &p, slice work) {
    batched_mma<T, 3>(p, work);
}
template <class T> DEVICE void batched_mma_4(const batched_mma_params &p, slice work) {
    batched_mma<T, 4>(p, work);
}

BATCHED_MMA_KERNELS(DEFINE_KERNEL, BATCHED_MMA_BLOCKS(traits<ELEMENT>::complex))
