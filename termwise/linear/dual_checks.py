"""Between passes of dual coordinate descent: how far there is to go, and which rows need visits."""

import math

import numpy as np

from termwise.runtime.jit import kernel
from termwise.runtime.lanes import load, store

_IDLE_MARGIN = 1.05  # beyond this an SVM row is skipped until the next check
_MOST_VISITS = 50  # to one row in one pass


@kernel
def measure_gaps(
    scores: np.ndarray,
    signs: np.ndarray,
    costs: np.ndarray,
    alphas: np.ndarray,
    logistic: bool,
    gaps: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Each row's duality gap, or -1 if it is idle. Adds the gaps and the losses to `totals`.

    The gap is the loss, plus its convex conjugate at -pull, plus the pull times the margin.
    """
    for row in range(len(scores)):
        for lane in range(scores.shape[1]):
            margin, cost = np.float64(scores[row, lane] * signs[row, lane]), costs[row, lane]
            pull = np.float64(alphas[row, lane] / cost)
            if logistic:
                loss = max(-margin, 0.0) + math.log1p(math.exp(-abs(margin)))
                inside = min(max(pull, 1e-300), 1 - 1e-16)
                conjugate = inside * math.log(inside) + (1 - inside) * math.log(1 - inside)
            else:
                shortfall = max(1 - margin, 0.0)
                loss, conjugate = shortfall * shortfall, pull * (pull / 4 - 1)
            gap = cost * (loss + conjugate + pull * margin)
            has_say = logistic | (pull > 0) | (margin < _IDLE_MARGIN)
            gaps[row, lane] = max(gap, 0.0) if has_say else -1.0
            totals[0, lane] += gap
            totals[1, lane] += cost * loss


@kernel
def add_squares(values: np.ndarray, totals: np.ndarray) -> None:
    """Of arrays of lanes."""
    total = load(totals, 0)
    for row in range(len(values)):
        total += load(values, row) * load(values, row)
    store(totals, 0, total)


@kernel
def plan_visits(
    gaps: np.ndarray, moves: np.ndarray, weights: np.ndarray, shares: np.ndarray, order: np.ndarray
) -> int:
    """List each row that has a say, more often the larger its share of the gaps and the moves.

    The gap gathers in a few hard rows, such as near-twins with different labels. It shows only in
    the twin that was visited first, but both have been moving. `weights` has a row for each of
    the two measures, and 0 for a lane that has finished. Returns the list's length.
    """
    n_busy, total = 0, 1e-300
    for row in range(len(gaps)):
        share, has_say = 0.0, False
        for lane in range(gaps.shape[1]):
            share += weights[0, lane] * max(gaps[row, lane], 0)
            share += weights[1, lane] * moves[row, lane] * moves[row, lane]
            has_say |= (gaps[row, lane] >= 0) & (weights[1, lane] > 0)
        shares[row] = share if has_say else -1.0
        n_busy, total = n_busy + has_say, total + share
    size = 0
    for row in range(len(gaps)):
        if shares[row] >= 0:
            root = math.sqrt(shares[row] * n_busy / total)
            # The power is 0.75. The shares have a mean of 1, so no more than 2 a row are listed.
            visits = max(int(root * math.sqrt(root)), 1)
            for _ in range(min(visits, _MOST_VISITS, len(order) - size)):
                order[size] = row
                size += 1
    return size
