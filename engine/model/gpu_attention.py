"""Attention over each token's own ancestors, on CUDA. Triton comes with torch for Linux.

A slot holds a key and then its value. Slots are named by their distance from `memory`, in units of
`UNIT` numbers, which tells the compiler that loads are aligned.
"""

import triton
import triton.language as tl
from torch import Tensor

UNIT = 8
_AT_ONCE = 16


@triton.jit(do_not_specialize=["layer"])
def _remember(  # type: ignore[no-untyped-def]
    keys, values, key_stride, value_stride, memory, paths, starts, positions, layer,
    KV_HEADS: tl.constexpr, SIZE: tl.constexpr, BLOCK: tl.constexpr, UNIT: tl.constexpr,
):  # fmt: skip
    token, channels = tl.program_id(0), tl.arange(0, SIZE)
    head = tl.program_id(1)
    slot = tl.load(paths + tl.load(starts + token) + tl.load(positions + token))
    place = memory + slot * UNIT + (layer * KV_HEADS + head) * (BLOCK * 2 * SIZE) + channels
    tl.store(place, tl.load(keys + token * key_stride + head * SIZE + channels))
    tl.store(place + SIZE, tl.load(values + token * value_stride + head * SIZE + channels))


@triton.jit(do_not_specialize=["layer"])
def _listen(  # type: ignore[no-untyped-def]
    queries, heard, query_stride, memory, paths, starts, positions, layer,
    KV_HEADS: tl.constexpr, SIZE: tl.constexpr, BLOCK: tl.constexpr, UNIT: tl.constexpr,
    HEADS: tl.constexpr, AT_ONCE: tl.constexpr,
):  # fmt: skip
    token, head, channels = tl.program_id(0), tl.program_id(1), tl.arange(0, SIZE)
    query = tl.load(queries + token * query_stride + head * SIZE + channels).to(tl.float32)
    query *= SIZE**-0.5
    path, length = paths + tl.load(starts + token), tl.load(positions + token) + 1
    base = memory + (layer * KV_HEADS + head // (HEADS // KV_HEADS)) * (BLOCK * 2 * SIZE)
    # A running softmax for each lane of the loop; the lanes meet at the end.
    peaks, sums = tl.full([AT_ONCE], -1e30, tl.float32), tl.zeros([AT_ONCE], tl.float32)
    totals = tl.zeros([AT_ONCE, SIZE], tl.float32)
    first = 0
    while first < length:
        at = first + tl.arange(0, AT_ONCE)
        slots = tl.load(path + tl.minimum(at, length - 1))
        places = base + slots[:, None] * UNIT + channels[None, :]
        keys, values = tl.load(places).to(tl.float32), tl.load(places + SIZE).to(tl.float32)
        scores = tl.where(at < length, tl.sum(keys * query[None, :], 1), -float("inf"))
        higher = tl.maximum(peaks, scores)
        fading, weights = tl.exp(peaks - higher), tl.exp(scores - higher)
        totals = totals * fading[:, None] + weights[:, None] * values
        peaks, sums = higher, sums * fading + weights
        first += AT_ONCE
    shares = tl.exp(peaks - tl.max(peaks, 0))
    result = tl.sum(totals * shares[:, None], 0) / tl.sum(sums * shares, 0)
    tl.store(heard + (token * HEADS + head) * SIZE + channels, result)


def attend(
    tree: tuple[Tensor, Tensor, Tensor, Tensor],
    block: int,
    layer: int,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
) -> Tensor:
    """`tree` is the memory; all paths end to end; and each token's path's start, and position."""
    (heads, count, size), kv_heads = queries.shape, len(keys)
    shared = (*tree, layer, kv_heads, size, block, UNIT)
    _remember[count, kv_heads](keys, values, keys.stride(1), values.stride(1), *shared, num_warps=1)
    heard = queries.new_empty(count, heads, size)
    _listen[count, heads](queries, heard, queries.stride(1), *shared, heads, _AT_ONCE, num_warps=1)
    return heard.transpose(0, 1)
