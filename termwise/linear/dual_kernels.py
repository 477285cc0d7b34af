"""The inner loops of dual coordinate descent, for several problems that share one matrix.

Arrays of lanes have a row for each row or term, the intercept last. The rows of `rates` are
1 / (1 + kappa), kappa / (1 + kappa), the most momentum, and the intercept's pace. All are 0 in a
lane that has finished.
"""

from typing import Any

import numpy as np

from termwise.runtime.jit import kernel
from termwise.runtime.lanes import any_above, load, maximum, minimum, prefetch, store
from termwise.runtime.sparse import Parts

LOGIT_LIMIT = 40.0
# Weights that outgrow the processor's cache are asked for early. For fewer, that costs a sixth.
_CACHE_BYTES, _ENTRIES_AHEAD = 12_000_000, np.uint32(96)


@kernel
def score_rows(matrix: Parts, weights: np.ndarray, scores: np.ndarray) -> None:
    indptr, indices, values = matrix
    for row in range(len(scores)):
        score = load(weights, len(weights) - 1)
        for entry in range(indptr[row], indptr[row + 1]):
            if weights.nbytes > _CACHE_BYTES:
                prefetch(weights, indices[min(entry + _ENTRIES_AHEAD, indptr[-1] - np.uint32(1))])
            score += values[entry] * load(weights, indices[entry])
        store(scores, row, score)


@kernel
def _add_row(matrix: Parts, row: int, times: Any, weights: np.ndarray) -> None:
    indptr, indices, values = matrix
    for entry in range(indptr[row], indptr[row + 1]):
        term = indices[entry]
        store(weights, term, load(weights, term) + values[entry] * times)


@kernel
def weights_from(matrix: Parts, pulls: np.ndarray, weights: np.ndarray) -> None:
    """Add each row to the weights, times its dual variable and its sign."""
    intercept = len(weights) - 1
    for row in range(len(pulls)):
        pull = load(pulls, row)
        if any_above(pull * pull, 0):
            store(weights, intercept, load(weights, intercept) + pull)
            _add_row(matrix, row, pull, weights)


@kernel
def shuffle(order: np.ndarray, state: int) -> None:
    """Fisher-Yates from a linear congruential generator. NumPy's can take as long as a pass."""
    for turn in range(1, len(order)):
        state = state * 6364136223846793005 + 1442695040888963407
        other = ((state >> 33) & 0x7FFFFFFF) * (turn + 1) >> 31
        order[turn], order[other] = order[other], order[turn]


@kernel
def descend(
    matrix: Parts,
    order: np.ndarray,
    signs: np.ndarray,
    costs: np.ndarray,
    rates: np.ndarray,
    logistic: bool,
    alphas: np.ndarray,
    logits: np.ndarray,
    weights: np.ndarray,
    arrears: np.ndarray,
) -> None:
    """Give each row in `order` its best dual variable, given all the others.

    A change in a dual variable moves the weights by `rates[0]` times the usual step. The
    intercept takes only a share of its step, and the rest goes into `arrears`.
    """
    indptr, indices, values = matrix
    last, pace = len(order) - 1, load(rates, 3)
    intercept = load(weights, len(weights) - 1) + pace * load(arrears, 0)
    owed = (1 - pace) * load(arrears, 0)
    for turn, row in enumerate(order):
        # Rows come in random order, so the processor cannot guess which to fetch.
        soon = order[turn + 1 if turn < last else 0]
        later = order[turn + 2 if turn + 1 < last else 0]
        prefetch(indptr, order[min(turn + 3, last)])
        prefetch(signs, later)
        prefetch(costs, later)
        prefetch(alphas, later)
        prefetch(logits, later)
        for entry in range(indptr[later], indptr[later + 1] + 15, 16):
            prefetch(indices, entry)
            prefetch(values, entry)

        score, squared_norm = intercept, np.float32(0)
        ahead, first = np.uint64(indptr[soon + 1]), np.uint64(indptr[soon])
        for entry in range(indptr[row], indptr[row + 1]):
            if weights.nbytes > _CACHE_BYTES and ahead > first:
                ahead -= np.uint64(1)  # from the end, where the longer and rarer n-grams are
                prefetch(weights, indices[ahead])
            score += values[entry] * load(weights, indices[entry])
            squared_norm += values[entry] * values[entry]
        sign, cost, old = load(signs, row), load(costs, row), load(alphas, row)
        margin, stiffness = sign * score, (squared_norm + pace) * load(rates, 0)

        if logistic:
            # Newton's method on the logit of alpha / cost. Steps of 1 are safe, and so are longer
            # ones where a small cost leaves the equation nearly linear.
            logit, reach = load(logits, row), maximum(4 / (cost * stiffness), 1)
            for _ in range(50):
                x = logit * (1 / 32)  # exp(32x), from the series for exp(x)
                tail = 1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720)))
                odds = 1 + x * (1 + x * (1 / 2 + x * tail))
                for _ in range(5):
                    odds = odds * odds
                share = 1 / (1 + odds)
                new, slope = cost * share, cost * share * (odds * share)
                step = (margin + stiffness * (new - old) - logit) / (1 + stiffness * slope)
                moved = logit + minimum(maximum(step, 0 - reach), reach)
                step = minimum(maximum(moved, -LOGIT_LIMIT), LOGIT_LIMIT) - logit
                logit += step
                new -= slope * step
                if not any_above(step * step, 0.003):
                    break
            store(logits, row, logit)
        else:
            new = maximum(old + (2 * cost * (1 - margin) - old) / (1 + 2 * cost * stiffness), 0)

        store(alphas, row, new)
        change = (new - old) * sign * load(rates, 0)
        if any_above(change * change, 0):
            intercept += pace * change
            owed += (1 - pace) * change
            _add_row(matrix, row, change, weights)
    store(weights, len(weights) - 1, intercept)
    store(arrears, 0, owed)


@kernel
def advance_centres(
    rates: np.ndarray,
    streak: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    previous: np.ndarray,
) -> None:
    """Move each proximal centre past its weights, with momentum that restarts on an overshoot."""
    progress = 0 * load(rates, 0)
    for term in range(len(weights)):
        weight = load(weights, term)
        progress += (weight - load(centres, term)) * (weight - load(previous, term))
    run = (load(streak, 0) + 1) * minimum(maximum(progress * 1e30, 0), 1)
    store(streak, 0, run)
    momentum = minimum(run / (run + 3), load(rates, 2))
    for term in range(len(weights)):
        weight = load(weights, term)
        centre = weight + momentum * (weight - load(previous, term))
        store(weights, term, weight + load(rates, 1) * (centre - load(centres, term)))
        store(centres, term, centre)
        store(previous, term, weight)
