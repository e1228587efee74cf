// Batches of small products on tensor cores, at any alignment. A team moves an entry's three
// matrices whole, so it waits for memory once and works out few addresses. Memory bounds it, and
// for 16-bit types the reads of shared memory too.
#include "gemm/common/formats.cuh"
#include "gemm/common/lane_lines.cuh"
#include "gemm/common/subtiles.cuh"
#include "gemm/small_mnk/whole_matrix.cuh"

#include <type_traits>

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

// A warp's COUNT groups of 8 lines of a padded 16-bit operand. Lines past the last yield what is
// never written.
template <int COUNT> struct padded_groups {
    const whole_matrix &m;
    int places[COUNT];
    uint32_t words[COUNT][2];

    DEVICE bool runs_along_k() const { return m.col_pitch == sizeof(uint16_t); }

    DEVICE padded_groups(const whole_matrix &m, int corner, int first, int lines) : m(m) {
        int own = threadIdx.x % 8, k = threadIdx.x & 8;
        for_each<COUNT>([&](int e) {
            int line = min(first + 8 * e + own, lines - 1);
            places[e] =
                corner + (runs_along_k() ? line * m.row_pitch + k * m.col_pitch
                                         : (line & -8) * m.row_pitch + (k + own) * m.col_pitch);
        });
    }

    DEVICE void read(int k) {
        if (runs_along_k())
            for_each<COUNT>([&](int e) { ldmatrix<false>(words[e], places[e] + k * m.col_pitch); });
        else
            for_each<COUNT>([&](int e) { ldmatrix<true>(words[e], places[e] + k * m.col_pitch); });
    }
};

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

template <class T, class Format, class Subtile, bool IS_PADDED>
DEVICE void multiply_entry(const batched_mma_params &p, slice work) {
    using E = typename Format::element;
    using staged = std::conditional_t<IS_PADDED, staged_runs<E>, staged_span<E>>;
    constexpr int STEP = SUBTILE_STEP(sizeof(E), traits<T>::complex);
    int own = p.teams > 1 ? threadIdx.x / WARP : 0, room = shared_start() + own * p.entry_bytes;
    entry_team team = {threadIdx.x - own * WARP, p.team_threads};
    uint32_t entry = uint32_t(block_item(work)) * p.teams + own;
    output<T> out = {nullptr, nullptr, value_of<T>(p.alpha), value_of<T>(p.beta)};
    if (entry >= p.batch || (is_zero(out.alpha) && is_one(out.beta))) return;
    int k_left = is_zero(out.alpha) ? 0 : p.k;
    char *bases[3];
    find_bases(bases, p, entry, k_left > 0);
    const staged matrices[] = {{p.a, bases[0], room, k_left > 0},
                               {p.b, bases[1], room, k_left > 0},
                               {p.c, bases[2], room, true}};
    const auto &[a, b, c] = matrices;
    fetch_all(matrices, !is_zero(out.beta), team);
    team.sync();

    int line = threadIdx.x % WARP / 4, own_k = threadIdx.x % 4 * Subtile::NEIGHBOURS;
    uint32_t across = team.thread / WARP;
    int row = divmod(across, p.subtiles_down) * 16 * Subtile::DOWN,
        col = across * 8 * Subtile::ACROSS;
    Subtile sums = {};
    constexpr bool READS_GROUPS = IS_PADDED && sizeof(E) == 2;
    int k = 0;
    if constexpr (READS_GROUPS) {
        padded_groups<2 * Subtile::DOWN> of_a(p.a, a.corner(), row, p.rows);
        padded_groups<Subtile::ACROSS> of_b(p.b, b.corner(), col, p.cols);
#pragma unroll 1
        for (; k_left >= STEP; k_left -= STEP, k += STEP) {
            of_a.read(k);
            of_b.read(k);
            sums.add_pairs(of_a, of_b,
                           [](const auto &x, int group, int half) { return x.words[group][half]; });
        }
    }
    lane_lines<E, 2 * Subtile::DOWN, whole_matrix> of_a(p.a, row + line, p.rows);
    lane_lines<E, Subtile::ACROSS, whole_matrix> of_b(p.b, col + line, p.cols);
    of_a.start(a.corner(), k + own_k);
    of_b.start(b.corner(), k + own_k);
#pragma unroll 1
    for (; !READS_GROUPS && k_left >= STEP; k_left -= STEP, of_a.skip(STEP), of_b.skip(STEP))
        sums.add_step(of_a, of_b, STEP);
    if (k_left > 0) sums.add_step(of_a, of_b, k_left - own_k);
    update_staged<Format>(p, sums, out, c.corner(), row + line, col + threadIdx.x % 4 * 2);
    team.sync();
    c.put_all(team);
}

template <class T, int ACROSS, bool IS_PADDED>
DEVICE void batched_mma(const batched_mma_params &p, slice work) {
    with_format<T>(element_type(p.a.global.type), [&](auto format) {
        using Format = decltype(format);
        constexpr int SIZE = sizeof(typename Format::element),
                      DOWN = BATCHED_MMA_DOWN(SIZE, ACROSS);
        if constexpr (SIZE == 2)
            multiply_entry<T, Format, half_subtile<Format, DOWN, ACROSS>, IS_PADDED>(p, work);
        else if constexpr (traits<T>::complex)
            multiply_entry<T, Format, complex_subtile<Format, DOWN, ACROSS>, IS_PADDED>(p, work);
        else
            multiply_entry<T, Format, real_subtile<Format, DOWN, ACROSS>, IS_PADDED>(p, work);
    });
}

#define DEFINE_FORM(name, across, is_padded)                                       \
    template <class T> DEVICE void name(const batched_mma_params &p, slice work) { \
        batched_mma<T, across, is_padded>(p, work);                                \
    }                                                                              \
    DEFINE_KERNEL(batched_mma, name, batched_mma_params, BATCHED_MMA_THREADS,      \
                  BATCHED_MMA_BLOCKS(traits<ELEMENT>::complex))
BATCHED_MMA_FORMS(DEFINE_FORM)
