"""Word2Vec training, against plain NumPy and against what the vectors should show."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, log_expit

from termwise import TermwiseError
from termwise.features import documents, word2vec
from termwise.features.documents import Documents
from termwise.features.word_vectors import WordVectors
from termwise.params import Word2VecParams

ARCHITECTURES = ["cbow", "skipgram"]
WORD_COUNT = 8
word_indices = st.integers(0, WORD_COUNT - 1)


def run_step(input_vectors, output_vectors, inputs, targets, learning_rate):
    dimensions = input_vectors.shape[1]
    packed = [word2vec.pack_vectors(vectors) for vectors in (input_vectors, output_vectors)]
    indices = np.array(inputs, np.int32), np.array(targets, np.int32)
    buffers = word2vec.allocate_buffers(dimensions)
    word2vec.apply_gradient_step(*packed, *indices, np.float32(learning_rate), buffers)
    return [word2vec.unpack_vectors(vectors, dimensions) for vectors in packed]


def make_topic_texts(text_count, words_per_text):
    """Each text draws its words from one of two disjoint topics."""
    random = np.random.default_rng(0)
    return [
        " ".join(f"{'ab'[row % 2]}{index}" for index in random.integers(300, size=words_per_text))
        for row in range(text_count)
    ]


def train_vectors(texts, seed=0, **params):
    return word2vec.train_word2vec(Documents(texts), "words", Word2VecParams(**params), seed)


@given(
    inputs=st.lists(word_indices, min_size=1, max_size=10),
    targets=st.lists(word_indices, min_size=1, max_size=6),
    dimensions=st.sampled_from([1, 7, 16, 17, 100]),
    scale=st.sampled_from([0.1, 1.0]),
    seed=st.integers(0, 1000),
)
def test_gradient_step_matches_numpy(inputs, targets, dimensions, scale, seed):
    input_vectors, output_vectors = np.random.default_rng(seed).normal(
        0, scale, (2, WORD_COUNT, dimensions)
    )
    actual = run_step(input_vectors, output_vectors, inputs, targets, 0.5)

    hidden = input_vectors[inputs].mean(axis=0)
    logits = output_vectors[targets] @ hidden
    residuals = ((np.arange(len(targets)) == 0) - expit(logits)) * (np.abs(logits) < 6)
    np.add.at(input_vectors, inputs, 0.5 * residuals @ output_vectors[targets])
    np.add.at(output_vectors, targets, 0.5 * np.outer(residuals, hidden))
    np.testing.assert_allclose(actual, [input_vectors, output_vectors], atol=2e-5)


def test_skipgram_step_is_the_numerical_gradient_of_the_loss():
    vectors = np.random.default_rng(0).normal(0, 0.5, (2, WORD_COUNT, 5))
    word, targets = 3, [1, 4, 4, 6]

    def compute_loss(vectors):
        return -log_expit(
            np.array([1, -1, -1, -1]) * (vectors[1, targets] @ vectors[0, word])
        ).sum()

    offsets = 1e-6 * np.eye(vectors.size).reshape(-1, *vectors.shape)
    gradient = [(compute_loss(vectors + d) - compute_loss(vectors - d)) / 2e-6 for d in offsets]
    step = np.array(run_step(*vectors, [word], targets, 1.0)) - vectors
    np.testing.assert_allclose(step.ravel(), np.negative(gradient), atol=1e-5)


def test_noise_table_follows_the_smoothed_unigram_distribution():
    counts = np.array([10_000, 500, 40, 1])
    shares = np.bincount(table := word2vec.build_noise_table(counts)) / len(table)
    np.testing.assert_allclose(shares, counts**0.75 / (counts**0.75).sum(), rtol=0.01)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_nearest_words_share_a_topic(architecture):
    params = Word2VecParams(architecture=architecture, dimensions=20, epochs=10)
    vectors = WordVectors.train(Documents(make_topic_texts(2000, 12)), "words", params, 0)
    for word in ("a0", "a1", "b0", "b1"):
        assert {neighbor[0] for neighbor, _ in vectors.nearest(word, 50)} == {word[0]}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_context_does_not_cross_text_boundaries(architecture):
    texts = make_topic_texts(3000, 1)
    _, after_one = train_vectors(texts, architecture=architecture, epochs=1)
    _, after_five = train_vectors(texts, architecture=architecture, epochs=5)
    assert np.array_equal(after_one, after_five)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_vectors_depend_on_the_seed_and_not_on_sharding(architecture, monkeypatch):
    texts = make_topic_texts(1500, 12)
    words, vectors = train_vectors(texts, architecture=architecture)
    monkeypatch.setattr(documents, "_LARGEST_SHARD", 1000)
    sharded_words, sharded_vectors = train_vectors(texts, architecture=architecture)
    assert sharded_words == words and np.array_equal(sharded_vectors, vectors)
    assert not np.allclose(train_vectors(texts, seed=1, architecture=architecture)[1], vectors)


def test_vocabulary_is_by_frequency_and_respects_min_count():
    texts = ["b a b", "", "c B a rare"]
    assert train_vectors(texts, min_count=2)[0] == ["b", "a"]
    with pytest.raises(TermwiseError, match=r"4 times: lower word2vec\.min_count"):
        train_vectors(texts, min_count=4)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("text", ["a " * 20_000, "a b " * 10_000], ids=["one word", "two words"])
def test_repetitive_text_does_not_diverge(architecture, text):
    _, vectors = train_vectors([text], architecture=architecture, window=100, epochs=20)
    assert np.abs(vectors).max() < 1000
