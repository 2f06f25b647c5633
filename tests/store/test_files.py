import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from topicdrift.store.files import read_array, read_arrays, write_arrays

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


def test_objects_and_compressed_arrays_are_refused(tmp_path):
    np.savez(tmp_path / "objects.npz", values=np.array([{}]))
    np.savez_compressed(tmp_path / "packed.npz", values=np.arange(9))
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match="other than a plain array"):
            read_arrays(path)


def test_a_shortened_array_is_refused(tmp_path):
    np.save(path := tmp_path / "values.npy", np.arange(9))
    path.write_bytes(path.read_bytes()[:-1])
    with path.open("rb") as file, pytest.raises(ValueError, match="ends in the middle"):
        read_array(file)
