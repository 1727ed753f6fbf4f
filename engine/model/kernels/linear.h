// The int8 product of linear.py. Loops marked `omp for` are shared among the caller's threads.

#include "vectors.h"

#define TURN 64   // Channels that one Hadamard matrix turns.
#define PANEL 32  // Outputs whose weights lie together.
#define ACROSS (PANEL / LANES)
#define ROWS (LANES == 16 ? 8 : 2)  // As many as leave their sums in registers.
#define LINE 64

typedef struct {
    float scales[PANEL];
    int32_t sums[PANEL];  // Of each output's codes.
    int8_t codes[];       // [inputs / 4, PANEL, 4]
} Panel;

typedef struct {
    const char *panels;
    const float *bias;  // Or none.
    int64_t inputs, outputs;
} Linear;

// Rows as bytes are laid out as [tile, line, ROWS, LINE]. A row's last line holds this.
typedef struct {
    float scale;
    int32_t token, is_remainder;
} Label;

INLINE uint8_t *coded_row(uint8_t *coded, int64_t row, int64_t inputs) {
    return coded + row / ROWS * ROWS * (inputs + LINE) + row % ROWS * LINE;
}

// Turn a row in place. Give its largest magnitude, and their mean.
static float turn(float *row, int64_t inputs, float *mean) {
    Floats peaks = spread(1e-29f), sums = {0};
    for (float *block = row; block < row + inputs; block += TURN) {
        Floats parts[TURN / LANES];
        UNROLLED for (int at = 0; at < TURN / LANES; at++) {
            parts[at] = FLOATS(block + at * LANES);
            UNROLLED for (int gap = 1; gap < LANES; gap *= 2) {
                Floats signs = __builtin_convertvector(((LANE & gap) != 0) | 1, Floats);
                parts[at] = parts[at] * signs + __builtin_shuffle(parts[at], LANE ^ gap);
            }
        }
        UNROLLED for (int gap = 1; gap < TURN / LANES; gap *= 2)
            UNROLLED for (int at = 0; at < TURN / LANES; at++)
                if (!(at & gap)) {
                    Floats difference = parts[at] - parts[at + gap];
                    parts[at] += parts[at + gap];
                    parts[at + gap] = difference;
                }
        UNROLLED for (int at = 0; at < TURN / LANES; at++) {
            FLOATS(block + at * LANES) = parts[at];
            Floats magnitudes = larger(parts[at], -parts[at]);
            peaks = larger(peaks, magnitudes), sums += magnitudes;
        }
    }
    *mean = total(sums) / inputs;
    return largest(peaks);
}

// Write a row as bytes, and leave in it what the rounding lost.
static void encode(float *row, int64_t inputs, Label label, uint8_t *restrict codes) {
    float inverse = 1 / label.scale;
    for (float *line = row; line < row + inputs; line += LINE, codes += ROWS * LINE)
        for (int at = 0; at < LINE; at++) {
            int32_t code = line[at] * inverse + (ZERO + 0.5f);
            codes[at] = code, line[at] -= (code - ZERO) * label.scale;
        }
    label.scale /= sqrtf(TURN);
    *(Label *)codes = label;
}

// A row so spiky that most of it would round to nothing, as a text's first token is, gets a second
// row for the remainder. `used` counts the coded rows; without it, no row gets a second.
static void quantise(float *row, int64_t inputs, int64_t token, uint8_t *coded, int64_t *used) {
    float mean, scale = turn(row, inputs, &mean) / (ZERO - 1);
    encode(row, inputs, (Label){scale, token, 0}, coded_row(coded, token, inputs));
    if (used && mean < 3 * scale) {
        int64_t spare = __atomic_fetch_add(used, 1, __ATOMIC_RELAXED);
        encode(row, inputs, (Label){scale / ZERO, token, 1}, coded_row(coded, spare, inputs));
    }
}

// Multiply a few rows by one panel, while a share of the next panel is fetched from memory.
INLINE void tile(const Linear *layer, const Panel *panel, int64_t first, uint8_t *coded,
                 const int rows, float *out, int adds, const char *ahead, int64_t pace) {
    const int64_t inputs = layer->inputs;
    const int8_t *weights = panel->codes;
    Ints sums[ROWS][ACROSS];
    UNROLLED for (int row = 0; row < rows; row++)
        UNROLLED for (int part = 0; part < ACROSS; part++)
            sums[row][part] = -ZERO * INTS(panel->sums + part * LANES);
    for (int64_t line = 0; line < inputs; line += LINE, coded += ROWS * LINE)
        _Pragma("GCC unroll 2") for (int at = 0; at < LINE; at += 4) {
            __builtin_prefetch(ahead, 0, 2);
            if (pace > LINE) __builtin_prefetch(ahead + LINE, 0, 2);
            UNROLLED for (int row = 0; row < rows; row++) {
                Ints four = (Ints){0} + *(int32_t *)(coded + row * LINE + at);
                UNROLLED for (int part = 0; part < ACROSS; part++)
                    sums[row][part] =
                        add_products(sums[row][part], four, INTS(weights + 4 * part * LANES));
            }
            weights += 4 * PANEL, ahead += pace;
        }
    UNROLLED for (int row = 0; row < rows; row++)
        UNROLLED for (int part = 0; part < ACROSS; part++) {
            Label label = *(Label *)(coded + row * LINE);
            int64_t column = first + part * LANES;
            float *place = out + label.token * layer->outputs + column;
            Floats result = __builtin_convertvector(sums[row][part], Floats) *
                            FLOATS(panel->scales + part * LANES) * label.scale;
            if (layer->bias && !label.is_remainder) result += FLOATS(layer->bias + column);
            if (adds || label.is_remainder) result += FLOATS(place);
            FLOATS(place) = result;
        }
}

// Put rows @ weights in `out`, or add it.
static void multiply(const Linear *layer, uint8_t *coded, int64_t count, float *out, int adds) {
    if (!count) return;
    const int64_t inputs = layer->inputs, tiles = (count + ROWS - 1) / ROWS;
    const int64_t bytes = sizeof(Panel) + PANEL * inputs, pace = (4 * PANEL + tiles - 1) / tiles;
#pragma omp for schedule(static)
    for (int64_t first = 0; first < layer->outputs; first += PANEL) {
        const Panel *panel = (const Panel *)(layer->panels + first / PANEL * bytes);
        const char *ahead = (const char *)panel + bytes + sizeof(Panel);
        for (int64_t row = 0; row < count; row += ROWS, ahead += pace * inputs / 4) {
            int64_t rows = count - row < ROWS ? count - row : ROWS;
            // Each number of rows gets a loop compiled for it.
            UNROLLED for (int size = 1; size <= ROWS; size++)
                if (size == rows)
                    tile(layer, panel, first, coded_row(coded, row, inputs), size, out, adds,
                         ahead, pace);
        }
    }
}
