// Grouped products of 16-bit operands on mma.sync, from Ampere on.
#include "gemm/grouped/tile_update.cuh"
#include "gemm/large/mma_sync/narrow_types.cuh"

DEVICE operand_view view_of(const group_input &x, int line, int lines) {
    int64_t stride = x.leading * sizeof(uint16_t);
    return {x.address + line * (x.k_major ? stride : sizeof(uint16_t)), stride, lines, x.k_major};
}

template <class Tile> DEVICE void multiply_groups(const grouped_params &p, slice work) {
    int place = shared_start() + Tile::STAGES * Tile::STAGE_BYTES;
    for_each_tile<float>(p, work, place, [&](const group_tile &tile) {
        narrow_product<Tile> product = {view_of(tile.in[0], tile.row, tile.rows),
                                        view_of(tile.in[1], tile.col, tile.cols), tile.k};
        prefetch_update<Tile::THREADS>(tile);
        if (p.op.input_type == F16)
            product.template sum<ampere_mma<mma_type::f16>>();
        else
            product.template sum<ampere_mma<mma_type::bf16>>();
        product.for_each_piece([&](float(&x)[PIECE_VALUES], int row, int col) {
            update_piece(tile, element_type(p.op.output_type), x, row, col);
        });
    });
}

#define DEFINE_GROUPED_TILE(...) DEFINE_MMA_TILE(__VA_ARGS__, f32, grouped_params, multiply_groups)
GROUPED_MMA_TILES(DEFINE_GROUPED_TILE)
