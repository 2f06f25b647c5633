"""The contract that every estimator of counts keeps."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from tests.static.corpora import paired, planted
from topicdrift import LDA, CoSAC, MultinomialMixture, TopicdriftError
from topicdrift.static.saving import load_estimator
from topicdrift.store.folder import open_folder

COUNTS = planted(120, (0.1,) * 3, n_words=40, length=30)[0]


@pytest.fixture(
    params=[
        LDA(3, n_iter=5),
        LDA(3, n_iter=3, method="variational"),
        CoSAC(3),
        CoSAC(3, whiten=False),
        MultinomialMixture(3),
    ],
    ids=repr,
)
def model(request):
    return clone(request.param)


def test_scikit_learns_checks(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert len(results) > 40 and not failed


def test_scikit_learns_checks_where_shards_have_their_own_topics():
    test_scikit_learns_checks(LDA(3, method="hierarchical", n_iter=1, n_shards=2, init="random"))


def test_it_works_in_a_pipeline(model):
    texts = ["cat dog pet fur", "tax law vote act", "sun rain wind fog"] * 30
    pipeline = make_pipeline(CountVectorizer(), model)
    shares = pipeline.fit_transform(texts)
    assert shares.shape == (90, 3) and len(set(shares[:3].argmax(axis=1))) == 3
    assert len(pipeline.get_feature_names_out()) == 3


def test_it_is_saved_without_pickle(model, tmp_path):
    table = pd.DataFrame(COUNTS.toarray(), columns=[f"w{i}" for i in range(40)])
    model.fit(table, np.array(["a", "b", None] * 40, object)).save(tmp_path / "model")
    loaded = load_estimator(open_folder(tmp_path / "model"))
    assert type(loaded) is type(model)
    np.testing.assert_equal(vars(loaded), vars(model))
    np.testing.assert_array_equal(loaded.transform(table), model.transform(table))
    with pytest.raises(TopicdriftError, match="overwrite"):
        model.save(tmp_path / "model")
    model.save(tmp_path / "model", overwrite=True)


def test_the_form_of_the_matrix_does_not_matter_and_it_is_not_changed(model):
    wanted = model.fit(COUNTS).components_
    # Every entry twice, in reverse order, with one of the two holding an explicit zero.
    indices = np.concatenate([np.tile(row.indices[::-1], 2) for row in COUNTS])
    data = np.concatenate([np.r_[row.data[::-1], 0 * row.data] for row in COUNTS])
    untidy = sparse.csr_matrix((data, indices.copy(), 2 * COUNTS.indptr), shape=COUNTS.shape)
    for form in (COUNTS.toarray().astype(np.uint8), COUNTS.tocsc().astype(np.float32), untidy):
        np.testing.assert_allclose(model.fit(form).components_, wanted, rtol=1e-4, atol=1e-7)
    np.testing.assert_array_equal(untidy.indices, indices)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["some text", "more"], "CountVectorizer"),
        (np.zeros((3, 4)), "Every count is zero"),
        (np.zeros((0, 4)), "0 sample"),
        (sparse.csr_matrix(([1], [9], [0, 1]), shape=(1, 2)), "damaged"),
    ],
)
def test_unusable_input_is_named(model, data, message):
    with pytest.raises(TopicdriftError, match=message):
        model.fit(data)


def test_a_failed_fit_leaves_no_topics_of_another_width(model, tmp_path):
    model.fit(COUNTS)
    with pytest.raises(TopicdriftError, match="features"):
        model.transform(np.ones((2, 90)))
    with pytest.raises(TopicdriftError):
        model.fit(-np.ones((2, 90)))
    for use in (lambda: model.transform(np.ones((2, 90))), lambda: model.save(tmp_path)):
        with pytest.raises(TopicdriftError, match="not fitted"):
            use()


@pytest.mark.parametrize("whiten", [True, False])
def test_cosac_finds_the_topics_and_their_number(whiten):
    counts, topics, _ = planted(1500, (0.05,) * 6, n_words=300, length=150)
    model = CoSAC(whiten=whiten).fit(counts)
    assert model.n_topics_ == 6 and paired(topics, model.components_)[1] < 0.2
