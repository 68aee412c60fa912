/* Float32 products with weights that are kept as bfloat16, which is how most checkpoints come.
 *
 * Widening a weight is exact and costs one instruction, so this is float32 arithmetic on half the memory.
 * A panel holds 2 * LANES outputs: for each input, one vector whose lanes each pair two weights.
 */
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
enum { LANES = 16 };
#elif defined(__AVX__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif
enum { TILE = 6 };   /* rows whose sums fit in registers */
enum { BLOCK = 96 }; /* rows that stay in the cache while the panels pass */

typedef float floats __attribute__((vector_size(4 * LANES)));
typedef uint32_t pairs __attribute__((vector_size(4 * LANES)));
#define UNROLLED _Pragma("GCC unroll 6")
#define MIN(a, b) ((a) < (b) ? (a) : (b))

const int lanes = LANES;

/* Meanwhile it fetches its share of the next panel, `pace` bytes for each input. */
static inline __attribute__((always_inline)) void multiply_tile(const int rows, const float *tile, const pairs *panel,
                                                                int64_t depth, const char *ahead, int64_t pace,
                                                                float *output, int64_t width) {
    floats low[TILE] = {0}, high[TILE] = {0};
    for (int64_t k = 0; k < depth; k++, tile += TILE, ahead += pace) {
        __builtin_prefetch(ahead, 0, 2);
        floats first = (floats)(panel[k] << 16), second = (floats)(panel[k] & 0xffff0000);
        UNROLLED for (int row = 0; row < rows; row++) {
            low[row] += first * tile[row];
            high[row] += second * tile[row];
        }
    }
    UNROLLED for (int row = 0; row < rows; row++) {
        memcpy(output + row * width, &low[row], sizeof(floats));
        memcpy(output + row * width + LANES, &high[row], sizeof(floats));
    }
}

/* output[rows][width] = inputs[rows][depth] times the panels. `tiles` is room for the inputs and TILE more rows. */
void multiply(int64_t rows, int64_t depth, int64_t width, const float *inputs, const pairs *panels, float *tiles,
              float *output, int64_t threads) {
#pragma omp parallel num_threads(threads)
    {
#pragma omp for
        for (int64_t row = 0; row < rows; row++)
            for (int64_t k = 0; k < depth; k++) tiles[(row / TILE * depth + k) * TILE + row % TILE] = inputs[row * depth + k];

        for (int64_t start = 0; start < rows; start += BLOCK) {
            int64_t end = MIN(start + BLOCK, rows), count = (end - start + TILE - 1) / TILE;
            int64_t pace = (sizeof(pairs) + count - 1) / count;
#pragma omp for schedule(guided) nowait
            for (int64_t index = 0; index < width / (2 * LANES); index++) {
                const pairs *panel = panels + index * depth;
                const char *ahead = (const char *)(panel + depth);
                for (int64_t row = start; row < end; row += TILE, ahead += pace * depth) {
                    float *corner = output + row * width + index * 2 * LANES;
#define CASE(n) case n: multiply_tile(n, tiles + row * depth, panel, depth, ahead, pace, corner, width); break;
                    switch (MIN(TILE, end - row)) { CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) }
                }
            }
        }
    }
}
