import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from topicdrift.evolution.infer.marks import count_documents, words_held


@given(st.integers(0, 999))
def test_a_topics_distinct_words_are_counted_in_each_passage(seed):
    rng = np.random.default_rng(seed)
    counts, wording = rng.poisson(0.7, (8, 12)), rng.integers(12, size=(5, 4))
    expected = [[sum(row[word] > 0 for word in set(own)) for own in wording] for row in counts]
    assert words_held(sparse.csr_matrix(counts), wording).tolist() == expected


@given(st.integers(0, 999))
def test_a_document_counts_once_however_many_of_its_passages_are_marked(seed):
    rng = np.random.default_rng(seed)
    document, into = np.repeat(np.arange(6), rng.integers(1, 4, 6)), rng.integers(3, size=6)
    marks = rng.random((len(document), 19)) < 0.4
    expected = np.zeros((into.max() + 1, 19), int)
    for own, row in enumerate(into):
        expected[row] += marks[document == own].any(axis=0)
    assert count_documents(marks, document, into).tolist() == expected.tolist()
