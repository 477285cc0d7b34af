"""Word2Vec training: CBOW and skip-gram with negative sampling (Mikolov et al. 2013).

Training is sequential stochastic gradient descent on one thread, and every sum has a fixed order,
so the vectors depend on the texts, the parameters and the seed alone.
"""

import math

import numpy as np

from termwise.errors import TermwiseError
from termwise.features.documents import Documents
from termwise.params import Tokens, Word2VecParams
from termwise.runtime import lanes
from termwise.runtime.jit import kernel
from termwise.runtime.lanes import load, prefetch, store, sum_lanes
from termwise.runtime.progress import track
from termwise.runtime.tasks import stop_if_cancelled

# These are gensim's defaults, so that parameter values carry over from it.
NEGATIVE_SAMPLE_COUNT = 5
NOISE_EXPONENT = 0.75
SUBSAMPLING_THRESHOLD = 1e-3
INITIAL_LEARNING_RATE, FINAL_LEARNING_RATE = 0.025, 0.0001
MAX_LOGIT = 6.0  # logits are clipped to this magnitude, beyond which the gradient is 0

LANE_COUNT = 16  # float32 values in a cache line; vectors are padded with zeros to a multiple
_TEXT_END = -1  # in a sequence of word indices, as in `tokens.Stream`
_BATCH_SIZE = 10_000  # tokens between updates of the learning rate and checks for Ctrl-C
_NOISE_TABLE_SCALE = 2  # entries for a word that occurs once


def train_word2vec(
    documents: Documents, tokens: Tokens, params: Word2VecParams, seed: int
) -> tuple[list[str], np.ndarray]:
    """Train a vector for each token that occurs at least `params.min_count` times.

    Returns
    -------
    words : list of str
        The vocabulary, by descending frequency.
    vectors : ndarray of shape (n_words, params.dimensions)
        The input vectors, as float32.
    """
    words, word_counts, corpus = _index_corpus(documents, tokens, params.min_count)
    random = np.random.default_rng(seed)
    shape = len(words), params.dimensions
    input_vectors = pack_vectors(random.uniform(-1, 1, shape) / params.dimensions)
    output_vectors = pack_vectors(np.zeros(shape))
    buffers = allocate_buffers(params.dimensions)
    noise_table = build_noise_table(word_counts)
    # The last entry is that of _TEXT_END, which is always kept.
    keep_probabilities = np.append(compute_keep_probabilities(word_counts), 1).astype(np.float32)
    context = np.empty(2 * params.window, np.int32)
    targets = np.empty(1 + NEGATIVE_SAMPLE_COUNT, np.int32)

    for epoch in track(range(params.epochs), params.epochs, "Training word vectors"):
        sequence = corpus[random.random(len(corpus), np.float32) < keep_probabilities[corpus]]
        for start in range(0, len(sequence), _BATCH_SIZE):
            stop_if_cancelled()
            progress = (epoch + start / len(sequence)) / params.epochs
            learning_rate = (1 - progress) * INITIAL_LEARNING_RATE + progress * FINAL_LEARNING_RATE
            batch_size = min(_BATCH_SIZE, len(sequence) - start)
            _train_batch(
                input_vectors,
                output_vectors,
                sequence,
                start,
                random.integers(1, params.window, batch_size, endpoint=True),
                params.architecture == "skipgram",
                np.float32(learning_rate),
                noise_table,
                random.integers(2**64, dtype=np.uint64),
                context,
                targets,
                buffers,
            )
    return words, unpack_vectors(input_vectors, params.dimensions)


def compute_keep_probabilities(word_counts: np.ndarray) -> np.ndarray:
    """Return the probability that subsampling keeps an occurrence of each word."""
    ratios = SUBSAMPLING_THRESHOLD * word_counts.sum() / word_counts
    return np.minimum(np.sqrt(ratios) + ratios, 1)


def build_noise_table(word_counts: np.ndarray) -> np.ndarray:
    """Return word indices, each repeated in proportion to its count ** NOISE_EXPONENT."""
    repeats = np.rint(_NOISE_TABLE_SCALE * word_counts**NOISE_EXPONENT).astype(np.int64)
    return np.repeat(np.arange(len(word_counts), dtype=np.int32), repeats)


def pack_vectors(vectors: np.ndarray) -> np.ndarray:
    """Copy an array of shape (n_vectors, dimensions) to consecutive chunks of LANE_COUNT values."""
    vector_count, dimensions = vectors.shape
    chunks = lanes.zeros(vector_count * math.ceil(dimensions / LANE_COUNT), LANE_COUNT)
    chunks.reshape(vector_count, -1)[:, :dimensions] = vectors
    return lanes.packed(chunks)


def unpack_vectors(packed: np.ndarray, dimensions: int) -> np.ndarray:
    """Invert `pack_vectors`."""
    padded_dimensions = LANE_COUNT * math.ceil(dimensions / LANE_COUNT)
    return packed.view(np.float32).reshape(-1, padded_dimensions)[:, :dimensions].copy()


def allocate_buffers(dimensions: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the scratch arrays of `apply_gradient_step`: a packed vector, and a step by target."""
    return pack_vectors(np.zeros((1, dimensions))), np.empty(1 + NEGATIVE_SAMPLE_COUNT, np.float32)


def _index_corpus(
    documents: Documents, tokens: Tokens, min_count: int
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the vocabulary, its counts, and the texts as word indices without the rarer tokens."""
    symbols, streams = documents.tokenize(tokens)
    symbol_indices = np.concatenate([stream.ids for stream in streams])
    counts = np.bincount(symbol_indices[symbol_indices != _TEXT_END], minlength=len(symbols))
    vocabulary = np.argsort(-counts, stable=True)[: np.count_nonzero(counts >= min_count)]
    if not len(vocabulary):
        raise TermwiseError(f"no word occurs {min_count} times: lower word2vec.min_count")
    word_indices = np.full(len(symbols) + 1, _TEXT_END, np.int32)
    word_indices[vocabulary] = np.arange(len(vocabulary))
    is_kept = np.append(counts >= min_count, True)
    corpus = word_indices[symbol_indices[is_kept[symbol_indices]]]
    return [symbols[index] for index in vocabulary.tolist()], counts[vocabulary], corpus


@kernel
def _train_batch(
    input_vectors: np.ndarray,
    output_vectors: np.ndarray,
    sequence: np.ndarray,
    start: int,
    windows: np.ndarray,
    is_skipgram: bool,
    learning_rate: np.float32,
    noise_table: np.ndarray,
    random_state: np.uint64,
    context: np.ndarray,
    targets: np.ndarray,
    buffers: tuple[np.ndarray, np.ndarray],
) -> None:
    """Predict `sequence[start + i]` from up to `windows[i]` words on each side, within its text.

    CBOW takes one step for the mean of those words, and skip-gram one step for each of them.
    """
    chunk_count = len(buffers[0])
    for position in range(start, start + len(windows)):
        word = sequence[position]
        if word == _TEXT_END:
            continue
        context_size = 0
        for direction in (-1, 1):
            for distance in range(1, windows[position - start] + 1):
                # Index -1 is the end of the last text, so the first text is bounded as well.
                neighbor = sequence[position + direction * distance]
                if neighbor == _TEXT_END:
                    break
                context[context_size] = neighbor
                context_size += 1
        input_count = 1 if is_skipgram else max(context_size, 1)
        for first in range(0, context_size, input_count):
            targets[0], target_count = word, 1
            for _ in range(NEGATIVE_SAMPLE_COUNT):
                # Knuth's linear congruential generator for MMIX. Its high 32 bits scale the index.
                random_state *= np.uint64(6364136223846793005)
                random_state += np.uint64(1442695040888963407)
                scaled = (random_state >> np.uint64(32)) * np.uint64(len(noise_table))
                targets[target_count] = negative = noise_table[scaled >> np.uint64(32)]
                target_count += negative != word
                for chunk in range(chunk_count):
                    prefetch(output_vectors, negative * chunk_count + chunk)
            apply_gradient_step(
                input_vectors,
                output_vectors,
                context[first : first + input_count],
                targets[:target_count],
                learning_rate,
                buffers,
            )


@kernel
def apply_gradient_step(
    input_vectors: np.ndarray,
    output_vectors: np.ndarray,
    inputs: np.ndarray,
    targets: np.ndarray,
    learning_rate: np.float32,
    buffers: tuple[np.ndarray, np.ndarray],
) -> None:
    """Update the packed vectors in place, by one descent step on the loss of one example.

    With h the mean input vector of `inputs`, and o the output vectors of `targets`, the loss is

        -log sigmoid(h . o[0]) - sum(log sigmoid(-h . o[k]) for k >= 1).

    As in the original Word2Vec, each input gets the whole gradient of h, not its share of the mean.
    """
    hidden, steps = buffers
    chunk_count, scale = len(hidden), np.float32(1 / len(inputs))
    for chunk in range(chunk_count):
        total = load(input_vectors, inputs[0] * chunk_count + chunk)
        for word in inputs[1:]:
            total += load(input_vectors, word * chunk_count + chunk)
        store(hidden, chunk, total * scale)

    for index, word in enumerate(targets):
        products = load(hidden, 0) * load(output_vectors, word * chunk_count)
        for chunk in range(1, chunk_count):
            products += load(hidden, chunk) * load(output_vectors, word * chunk_count + chunk)
        logit = sum_lanes(products)
        residual = np.float32(index == 0) - np.float32(1) / (np.float32(1) + math.exp(-logit))
        steps[index] = learning_rate * residual if abs(logit) < MAX_LOGIT else 0

    for chunk in range(chunk_count):
        # A word may be a target twice, so every output vector is read before any is updated.
        input_step = load(output_vectors, targets[0] * chunk_count + chunk) * steps[0]
        for index in range(1, len(targets)):
            input_step += load(output_vectors, targets[index] * chunk_count + chunk) * steps[index]
        for index, word in enumerate(targets):
            row = word * chunk_count + chunk
            output_step = load(hidden, chunk) * steps[index]
            store(output_vectors, row, load(output_vectors, row) + output_step)
        for word in inputs:
            row = word * chunk_count + chunk
            store(input_vectors, row, load(input_vectors, row) + input_step)
