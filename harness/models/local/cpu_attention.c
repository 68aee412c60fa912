/* Attention over the slot cache, read in place. Built with -DSIZE=<head size> -DBFLOAT16=<0 or 1>.
 *
 * A tile is one vector of queries, so the softmax needs no sums across lanes and a key can lie in any
 * slot. Neighbouring pieces share a tile, which reads their common prefix once. Sums are in float32.
 */
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
enum { LANES = 16, UNROLL = 16 };
#elif defined(__AVX__)
enum { LANES = 8, UNROLL = 8 };
#else
enum { LANES = 4, UNROLL = 16 };
#endif
enum { KEYS = 32 };    /* in a block */
enum { RELATED = 96 }; /* tokens in common that are worth a shared tile */

typedef float floats __attribute__((vector_size(4 * LANES)));
typedef int32_t ints __attribute__((vector_size(4 * LANES)));
#define UNROLLED _Pragma("GCC unroll 16")
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define HIDDEN -1e30f

#if BFLOAT16
typedef uint16_t number;
static inline float widen(number x) { return (union { uint32_t bits; float f; }){(uint32_t)x << 16}.f; }
static inline number narrow(float x) {
    uint32_t bits = (union { float f; uint32_t bits; }){x}.bits;
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
#else
typedef float number;
static inline float widen(number x) { return x; }
static inline number narrow(float x) { return x; }
#endif

/* A word is what one lane multiplies at once: two bfloat16 where the processor can, else one float. */
#if BFLOAT16 && defined(__AVX512BF16__)
#include <immintrin.h>
enum { PACK = 2 };
typedef int32_t word;
typedef ints words;
static inline word pack(number first, number second) { return first | (uint32_t)second << 16; }
static inline void pack_row(word *to, const number *from) { memcpy(to, from, SIZE * sizeof(number)); }
static inline words pack_weights(const floats *w) {
    return (words)(((ints)w[0] + 0x8000) >> 16 | (((ints)w[1] + 0x8000) & -0x10000));
}
static inline floats add_product(floats sum, words a, word b) {
    return _mm512_dpbf16_ps(sum, (__m512bh)a, (__m512bh)_mm512_set1_epi32(b));
}
#else
enum { PACK = 1 };
typedef float word;
typedef floats words;
static inline word pack(number first, number second) { return widen(first); }
static inline void pack_row(word *to, const number *from) { for (int d = 0; d < SIZE; d++) to[d] = widen(from[d]); }
static inline words pack_weights(const floats *w) { return w[0]; }
static inline floats add_product(floats sum, words a, word b) { return sum + a * b; }
#endif

static inline floats choose(ints mask, floats a, floats b) { return (floats)((mask & (ints)a) | (~mask & (ints)b)); }

/* 2 to the power x, for x <= 0, to float32 precision: a shift of the exponent and a Taylor series. */
static inline floats power_of_two(floats x) {
    const float rounder = 12582912.0f; /* 1.5 * 2^23: adding it leaves the nearest integer in the low bits */
    floats rounded = x + rounder, r = x - (rounded - rounder);
    floats series = 1.5403530e-4f * r + 1.3333558e-3f;
    series = (((series * r + 9.6181291e-3f) * r + 5.5504109e-2f) * r + 2.4022651e-1f) * r + 6.9314718e-1f;
    return (floats)(((ints)(series * r + 1.0f) + ((ints)rounded << 23)) & (x > -100.0f));
}

typedef struct {
    words query[SIZE / PACK];
    floats output[SIZE], highest, total; /* a running softmax */
} Tile;

/* Add the block of keys from position `first`. Each lane sees the positions below its limit. */
static inline void add_block(Tile *tile, const number *cache, const int32_t *slots, int first, int end, ints limits,
                             float scale) {
    word keys[KEYS][SIZE / PACK] __attribute__((aligned(64))), values[KEYS / PACK][SIZE] __attribute__((aligned(64)));
    for (int k = 0; k < KEYS; k += PACK) {
        const number *entry[PACK];
        for (int i = 0; i < PACK; i++) {
            entry[i] = cache + (int64_t)slots[MIN(first + k + i, end - 1)] * 2 * SIZE;
            pack_row(keys[k + i], entry[i]);
        }
        for (int d = 0; d < SIZE; d++) values[k / PACK][d] = pack(entry[0][SIZE + d], entry[PACK - 1][SIZE + d]);
    }

    floats weights[KEYS], highest = tile->highest;
    for (int k = 0; k < KEYS; k += UNROLL) {
        floats sums[UNROLL] = {0};
        const word *key = keys[k];
        for (int d = 0; d < SIZE / PACK; d++, key++) {
            words query = tile->query[d];
            UNROLLED for (int i = 0; i < UNROLL; i++) sums[i] = add_product(sums[i], query, key[i * SIZE / PACK]);
        }
        UNROLLED for (int i = 0; i < UNROLL; i++) {
            weights[k + i] = choose(first + k + i < limits, sums[i] * scale, (floats){0} + 2 * HIDDEN);
            highest = choose(weights[k + i] > highest, weights[k + i], highest);
        }
    }

    floats kept = power_of_two(tile->highest - highest), total = tile->total * kept;
    for (int k = 0; k < KEYS; k++) {
        const char *next = (const char *)(cache + (int64_t)slots[MIN(first + KEYS + k, end - 1)] * 2 * SIZE);
        for (unsigned byte = 0; byte < 2 * SIZE * sizeof(number); byte += 64) __builtin_prefetch(next + byte);
        total += weights[k] = power_of_two(weights[k] - highest);
    }
    tile->highest = highest;
    tile->total = total;

    words packed[KEYS / PACK];
    for (int k = 0; k < KEYS / PACK; k++) packed[k] = pack_weights(weights + k * PACK);
    for (int d = 0; d < SIZE; d += UNROLL) {
        floats sums[UNROLL];
        UNROLLED for (int i = 0; i < UNROLL; i++) sums[i] = tile->output[d + i] * kept;
        const word *value = values[0] + d;
        for (int k = 0; k < KEYS / PACK; k++, value += SIZE) {
            UNROLLED for (int i = 0; i < UNROLL; i++) sums[i] = add_product(sums[i], packed[k], value[i]);
        }
        UNROLLED for (int i = 0; i < UNROLL; i++) tile->output[d + i] = sums[i];
    }
}

typedef struct { /* the same for every layer of a step; see batch.py */
    int64_t tokens, key_heads, group, capacity, threads;
    const int32_t *owners, *positions; /* by token */
    const int32_t *starts, *shared;    /* by piece: where its slots start, and how many equal the previous piece's */
    const int32_t *slots;
} Step;

typedef struct {
    const number *data;
    int64_t head_stride, token_stride;
} Heads;

static inline const number *vector_of(const Heads *heads, int64_t head, int64_t token) {
    return heads->data + head * heads->head_stride + token * heads->token_stride;
}

/* Queries are numbered token * group + member, within their key head. Writes each tile's first, then the end.
 * Unrelated pieces get tiles of their own, so that a family spans as few as it can. */
static int cut_tiles(const Step *step, int *firsts) {
    int tiles = 0, queries = step->tokens * step->group;
    for (int q = 0, lanes = LANES; q < queries; q++, lanes++) {
        int token = q / step->group, piece = step->owners[token];
        int opens_piece = q > 0 && q % step->group == 0 && piece != step->owners[token - 1];
        if (lanes == LANES || (opens_piece && step->shared[piece] < RELATED)) firsts[tiles++] = q, lanes = 0;
    }
    firsts[tiles] = queries;
    return tiles;
}

static void attend_tile(const Step *step, const Heads *query, const number *cache, int head, int first, int lanes,
                        float scale, number *output) {
    int group = step->group, token[LANES];
    Tile tile = {.highest = (floats){0} + HIDDEN};
    for (int lane = 0; lane < lanes; lane++) {
        token[lane] = (first + lane) / group;
        const number *q = vector_of(query, head * group + (first + lane) % group, token[lane]);
        for (int d = 0; d < SIZE / PACK; d++) tile.query[d][lane] = pack(q[d * PACK], q[d * PACK + PACK - 1]);
    }

    /* Each piece adds the slots that the one before it lacks, for itself and the later pieces that share them. */
    for (int lead = 0; lead < lanes; lead++) {
        int piece = step->owners[token[lead]], last = piece, common = INT32_MAX, end = 0;
        if (lead > 0 && piece == step->owners[token[lead - 1]]) continue;
        ints limits = {0};
        for (int lane = lead; lane < lanes; lane++) {
            if (step->owners[token[lane]] > last) last++, common = MIN(common, step->shared[last]);
            limits[lane] = MIN(common, step->positions[token[lane]] + 1);
            if (limits[lane] > end) end = limits[lane];
        }
        for (int position = lead > 0 ? step->shared[piece] : 0; position < end; position += KEYS)
            add_block(&tile, cache, step->slots + step->starts[piece], position, end, limits, scale);
    }

    for (int d = 0; d < SIZE; d++) tile.output[d] /= tile.total;
    for (int lane = 0; lane < lanes; lane++) {
        number *to = output + ((token[lane] * step->key_heads + head) * group + (first + lane) % group) * SIZE;
        for (int d = 0; d < SIZE; d++) to[d] = narrow(tile.output[d][lane]);
    }
}

/* `cache` is one layer's, [key heads, capacity, 2, SIZE]; `output` is [tokens, heads, SIZE]. */
void attend(const Step *step, const Heads *query, const Heads *key, const Heads *value, number *cache, float scale,
            number *output) {
    const float log2_e = 1.44269504f;
    int firsts[step->tokens * step->group + 1], tiles = cut_tiles(step, firsts);
    int64_t head_size = step->capacity * 2 * SIZE;
#pragma omp parallel num_threads(step->threads)
    {
#pragma omp for collapse(2)
        for (int head = 0; head < step->key_heads; head++)
            for (int token = 0; token < step->tokens; token++) {
                int64_t slot = step->slots[step->starts[step->owners[token]] + step->positions[token]];
                number *entry = cache + head * head_size + slot * 2 * SIZE;
                memcpy(entry, vector_of(key, head, token), SIZE * sizeof(number));
                memcpy(entry + SIZE, vector_of(value, head, token), SIZE * sizeof(number));
            }
#pragma omp for collapse(2) schedule(dynamic) nowait
        for (int head = 0; head < step->key_heads; head++)
            for (int tile = 0; tile < tiles; tile++)
                attend_tile(step, query, cache + head * head_size, head, firsts[tile], firsts[tile + 1] - firsts[tile],
                            scale * log2_e, output);
    }
}
