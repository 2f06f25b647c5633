import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from topicdrift.store.files import read_array, read_arrays, write_arrays, write_packed

ANY_ARRAY = arrays.arrays(
    arrays.scalar_dtypes() | arrays.unicode_string_dtypes(),
    arrays.array_shapes(min_dims=0, min_side=0),
)


@given(st.lists(ANY_ARRAY, min_size=1, max_size=3), st.sampled_from("CF"))
def test_arrays_are_read_as_numpy_reads_them(tmp_path_factory, given, order):
    path = tmp_path_factory.getbasetemp() / "arrays.npz"
    write_arrays(path, **{f"é{at}": own.copy(order) for at, own in enumerate(given)})
    found = read_arrays(path)
    with np.load(path) as expected:
        assert list(found) == list(expected)
        for name, own in found.items():
            assert (own.dtype, own.shape) == (expected[name].dtype, expected[name].shape)
            assert own.tobytes() == expected[name].tobytes()
            assert own.flags.writeable
            assert own.flags.aligned


def test_objects_are_refused(tmp_path):
    np.savez(tmp_path / "objects.npz", values=np.array([{}]))
    np.savez_compressed(tmp_path / "packed.npz", values=np.array([{}]))
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match="other than a plain array"):
            read_arrays(path)


def test_a_large_packed_file_is_small_and_reads_the_same_here_and_in_numpy(tmp_path):
    values = np.arange(400_000).reshape(-1, 4) % 7
    write_packed(path := tmp_path / "packed.npz", values=values, one=1.5)
    assert path.stat().st_size < values.nbytes / 10
    with np.load(path) as plain:
        for read in (read_arrays(path), plain):
            assert np.array_equal(read["values"], values)
            assert read["one"] == 1.5


def test_a_shortened_array_is_refused(tmp_path):
    np.save(path := tmp_path / "values.npy", np.arange(9))
    path.write_bytes(path.read_bytes()[:-1])
    with path.open("rb") as file, pytest.raises(ValueError, match="ends in the middle"):
        read_array(file)
