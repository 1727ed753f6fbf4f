// The forward pass of transformer.py for a tree of tokens, fused. native.py compiles and calls it.
// SIZE, the channels in a head, is given to the compiler.

#include <string.h>

#include "linear.h"

typedef struct {
    Linear qkv, out, gate_up, down;
    const float *before, *between;
    const float *head_norm;  // [heads + kv_heads, SIZE], or none.
} Layer;

typedef struct {
    int64_t threads, count, heads, kv_heads, block, longest;
    double epsilon;
    const int32_t *positions;  // [count]
    // [count, longest]: where each position's first key lies, in a block of memory that is
    // [layers, kv_heads, block, key and value].
    uint16_t *const *paths;
    const float *cos, *sin;    // [count, SIZE]
    float *wide, *heard;       // Scratch space, as is `coded`.
    uint8_t *coded;
    int64_t *used;  // See `quantise`. It is `count` between products.
} Step;

static void normalise(const float *row, int64_t size, const float *weight, float epsilon,
                      float *out) {
    Floats squares = {0};
    for (int64_t at = 0; at < size; at += LANES) squares += FLOATS(row + at) * FLOATS(row + at);
    float scale = 1 / sqrtf(total(squares) / size + epsilon);
    for (int64_t at = 0; at < size; at += LANES)
        FLOATS(out + at) = FLOATS(row + at) * scale * FLOATS(weight + at);
}

// What is done to a row on its way into a product.
typedef enum { AS_IS, NORMALISED, GATED } Entry;

static void project(const Step *step, const Linear *layer, const float *rows, Entry entry,
                    const float *norm, float *out, int adds) {
    const int64_t inputs = layer->inputs;
#pragma omp for schedule(static)
    for (int64_t token = 0; token < step->count; token++) {
        const float *given = rows + token * inputs * (entry == GATED ? 2 : 1);
        float row[inputs] __attribute__((aligned(LINE)));
        if (entry == AS_IS) memcpy(row, given, sizeof row);
        if (entry == NORMALISED) normalise(given, inputs, norm, step->epsilon, row);
        if (entry == GATED)
            for (int64_t at = 0; at < inputs; at += LANES) {
                Floats gate = FLOATS(given + at);
                FLOATS(row + at) = gate / (1 + exponential(-gate)) * FLOATS(given + inputs + at);
            }
        quantise(row, inputs, token, step->coded, step->used);
    }
    multiply(layer, step->coded, step->used ? *step->used : step->count, out, adds);
#pragma omp single
    if (step->used) *step->used = step->count;
}

INLINE void rotate(const Step *step, const Layer *layer, int64_t token, int64_t head,
                   float *out) {
    float *row = step->wide + token * layer->qkv.outputs + head * SIZE;
    const float *cos = step->cos + token * SIZE, *sin = step->sin + token * SIZE;
    if (layer->head_norm) normalise(row, SIZE, layer->head_norm + head * SIZE, step->epsilon, row);
    for (int at = 0, half = SIZE / 2; at < half; at++) {
        float one = row[at], other = row[at + half];
        out[at] = one * cos[at] + other * sin[at];
        out[at + half] = other * cos[at + half] + one * sin[at + half];
    }
}

// One head's attention, over a token's own ancestors only.
INLINE void listen(const float *query, uint16_t *const *path, int64_t offset, int length,
                   float *out) {
    float weights[length + LANES];
    Floats peaks = spread(-INFINITY), sums = {0}, heard[SIZE / LANES];
    for (int first = 0; first < length; first += LANES) {
        Floats products[LANES];
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            int at = first + lane < length ? first + lane : first;
            const uint16_t *key = path[at] + offset;
            products[lane] = FLOATS(query) * from_halves(key);
            UNROLLED for (int part = LANES; part < SIZE; part += LANES)
                products[lane] += FLOATS(query + part) * from_halves(key + part);
        }
        FLOATS(weights + first) = totals(products) * (1 / sqrtf(SIZE));
        peaks = larger(peaks, FLOATS(weights + first));
    }
    FLOATS(weights + length) = spread(-INFINITY);
    float peak = largest(peaks);
    for (int first = 0; first < length; first += LANES)
        sums += FLOATS(weights + first) = exponential(FLOATS(weights + first) - peak);
    UNROLLED for (int part = 0; part < SIZE / LANES; part++) heard[part] = spread(0);
    for (int at = 0; at < length; at++) {
        const uint16_t *value = path[at] + offset + SIZE;
        UNROLLED for (int part = 0; part < SIZE / LANES; part++)
            heard[part] += weights[at] * from_halves(value + part * LANES);
    }
    float scale = 1 / total(sums);
    UNROLLED for (int part = 0; part < SIZE / LANES; part++)
        FLOATS(out + part * LANES) = heard[part] * scale;
}

INLINE void attend(const Step *step, const Layer *layer, int64_t depth) {
    const int64_t heads = step->heads, kv_heads = step->kv_heads, count = step->count;
    const int64_t stride = step->block * 2 * SIZE, offset = depth * kv_heads * stride;
#pragma omp for schedule(static) collapse(2)
    for (int64_t head = 0; head < kv_heads; head++)
        for (int64_t token = 0; token < count; token++) {
            uint16_t *place = step->paths[(token + 1) * step->longest - 1] + offset + head * stride;
            const float *value =
                step->wide + token * layer->qkv.outputs + (heads + kv_heads + head) * SIZE;
            float key[SIZE];
            rotate(step, layer, token, heads + head, key);
            for (int at = 0; at < SIZE; at += LANES) {
                to_halves(place + at, FLOATS(key + at));
                to_halves(place + SIZE + at, FLOATS(value + at));
            }
        }
#pragma omp for schedule(static) collapse(2)
    for (int64_t head = 0; head < heads; head++)
        for (int64_t token = 0; token < count; token++) {
            float query[SIZE];
            rotate(step, layer, token, head, query);
            listen(query, step->paths + token * step->longest,
                   offset + head / (heads / kv_heads) * stride, step->positions[token] + 1,
                   step->heard + (token * heads + head) * SIZE);
        }
}

void run_layer(const Step *step, const Layer *layer, int64_t depth, float *state) {
#pragma omp parallel num_threads(step->threads)
    {
        project(step, &layer->qkv, state, NORMALISED, layer->before, step->wide, 0);
        attend(step, layer, depth);
        project(step, &layer->out, step->heard, AS_IS, 0, state, 1);
        project(step, &layer->gate_up, state, NORMALISED, layer->between, step->wide, 0);
        project(step, &layer->down, step->wide, GATED, 0, state, 1);
    }
}

// Log-probabilities. The head's outputs past `vocabulary` are padding.
void run_head(const Step *step, const Linear *head, const float *norm, int64_t vocabulary,
              const float *state, float *out) {
#pragma omp parallel num_threads(step->threads)
    {
        const int64_t size = head->outputs;
        project(step, head, state, NORMALISED, norm, out, 0);
#pragma omp for schedule(static)
        for (int64_t token = 0; token < step->count; token++) {
            float *row = out + token * size;
            Floats peaks = spread(-INFINITY), sums = {0};
            for (int64_t at = vocabulary; at < size; at++) row[at] = -INFINITY;
            for (int64_t at = 0; at < size; at += LANES) peaks = larger(peaks, FLOATS(row + at));
            float peak = largest(peaks);
            for (int64_t at = 0; at < size; at += LANES)
                sums += exponential(FLOATS(row + at) - peak);
            float shift = peak + logf(total(sums));
            for (int64_t at = 0; at < size; at += LANES) FLOATS(row + at) -= shift;
        }
    }
}

void run_linear(const Step *step, const Linear *layer, const float *rows, float *out) {
#pragma omp parallel num_threads(step->threads)
    project(step, layer, rows, AS_IS, 0, out, 0);
}
