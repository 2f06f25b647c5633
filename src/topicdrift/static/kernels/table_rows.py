"""Within a kernel, multiply by the rows that one document's words have in a padded table.

`rows` is a pointer to the table, one to the words, their number, and the table's width. Words are
taken four at a time, so an array by word needs room for `LANES` more.
"""

from typing import Any

from topicdrift.runtime.compile import subroutine
from topicdrift.static.kernels.lanes import (
    LANES,
    add,
    first_lane,
    lane_sum,
    load,
    multiply,
    multiply_add,
    prefetch,
    shifted,
    spread,
    store,
)


@subroutine
def row_products(rows: Any, factors: Any, products: Any) -> None:
    """Set each word's product to the inner product of its row and `factors`."""
    _, _, n_words, width = rows
    for word in range(0, n_words, 4):
        (a, b, c, d), coming = _four(rows, word), _four(rows, word + 4)
        first = second = third = fourth = spread(0)
        for k in range(0, width, LANES):
            prefetch(coming[0], k)
            prefetch(coming[1], k)
            prefetch(coming[2], k)
            prefetch(coming[3], k)
            first = multiply_add(load(a, k), load(factors, k), first)
            second = multiply_add(load(b, k), load(factors, k), second)
            third = multiply_add(load(c, k), load(factors, k), third)
            fourth = multiply_add(load(d, k), load(factors, k), fourth)
        products[word] = first_lane(lane_sum(first))
        products[word + 1] = first_lane(lane_sum(second))
        products[word + 2] = first_lane(lane_sum(third))
        products[word + 3] = first_lane(lane_sum(fourth))


@subroutine
def row_sum(rows: Any, weights: Any, sums: Any) -> None:
    """Set `sums` to the sum of the words' rows, each times its weight."""
    _, _, n_words, width = rows
    for k in range(0, width, LANES):
        store(sums, k, spread(0))
    store(weights, n_words, spread(0))
    for word in range(0, n_words, 4):
        a, b, c, d = _four(rows, word)
        first, second = spread(weights[word]), spread(weights[word + 1])
        third, fourth = spread(weights[word + 2]), spread(weights[word + 3])
        for k in range(0, width, LANES):
            total = multiply_add(first, load(a, k), multiply(second, load(b, k)))
            total = multiply_add(third, load(c, k), multiply_add(fourth, load(d, k), total))
            store(sums, k, add(load(sums, k), total))


@subroutine
def _four(rows: Any, word: int) -> Any:
    """Point at four words' rows. Past the last word, that one is repeated."""
    table, words, n_words, width = rows
    return (
        shifted(table, words[min(word, n_words - 1)] * width),
        shifted(table, words[min(word + 1, n_words - 1)] * width),
        shifted(table, words[min(word + 2, n_words - 1)] * width),
        shifted(table, words[min(word + 3, n_words - 1)] * width),
    )
