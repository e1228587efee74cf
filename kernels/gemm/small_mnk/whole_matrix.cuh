// Two ways for a team to move an entry's A, B and C between global and shared memory.
#pragma once

#include "gemm/common/chunk_loader.cuh"
#include "gemm/small_mnk/batched_mma.h"

struct entry_team {
    uint32_t thread, threads;

    DEVICE void sync() const { threads == WARP ? __syncwarp() : __syncthreads(); }
};

// All from the first entry to the last, as far from an aligned chunk as it is in global memory.
// Places count from that chunk.
template <class E> struct staged_span {
    static constexpr uint32_t SIZE = sizeof(E);
    char *chunks;
    uint32_t place, start, end;
    bool is_shared;

    DEVICE staged_span(const whole_matrix &m, char *base, int room, bool is_used)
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

template <class E>
DEVICE void fetch_all(const staged_span<E> (&matrices)[3], bool reads_c, entry_team team) {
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

// Runs of whole chunks, with padding that keeps them out of each other's banks. A pointer batch may
// turn out not to be aligned.
template <class E> struct staged_runs {
    using chunk = chunk_of<E>;
    const whole_matrix &m;
    char *first;
    int place;
    uint32_t chunks;

    DEVICE staged_runs(const whole_matrix &m, char *base, int room, bool is_used)
        : m(m), first(base + m.global.offset), place(room + m.place),
          chunks(is_used ? m.chunks : 0) {}

    DEVICE int corner() const { return place; }

    // Calls `visit(shared, global)`.
    template <class Visit> DEVICE void for_each_chunk(entry_team team, Visit visit) const {
#pragma unroll 1
        for (uint32_t number = team.thread; number < chunks; number += team.threads) {
            uint32_t run = number, at = divmod(run, m.run_chunks) * CHUNK_BYTES;
            visit(shared_at<chunk>(place + run * m.pitch + at),
                  reinterpret_cast<chunk *>(first + (run * m.stride + at)));
        }
    }

    DEVICE void fetch(entry_team team) const {
        if (!past_chunk<E>(first))
            return for_each_chunk(
                team, [](chunk &to, const chunk *from) { copy_async(&to, from, true); });
        for_each_chunk(team, [](chunk &to, const chunk *from) {
            chunk held;
            for_each<CHUNK<E>>(
                [&](int e) { held.at[e] = load(reinterpret_cast<const E *>(from) + e); });
            to = held;
        });
    }

    DEVICE void put_all(entry_team team) const {
        if (!past_chunk<E>(first))
            return for_each_chunk(team, [](chunk from, chunk *to) { store(to, from); });
        for_each_chunk(team, [](chunk from, chunk *to) {
            for_each<CHUNK<E>>([&](int e) { store(reinterpret_cast<E *>(to) + e, from.at[e]); });
        });
    }
};

template <class E>
DEVICE void fetch_all(const staged_runs<E> (&matrices)[3], bool reads_c, entry_team team) {
    for_each<3>([&](int which) {
        if (which < 2 || reads_c) matrices[which].fetch(team);
    });
    commit_copies();
    wait_for_copies<0>();
}
