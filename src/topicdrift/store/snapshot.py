"""One immutable state of a model: JSON metadata and named parts, wherever their files lie."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from hashlib import file_digest
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import numpy as np

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.forks import needs_polars
from topicdrift.store.files import read_arrays
from topicdrift.store.manifest import FORMAT
from topicdrift.store.scratch import Scratch

if TYPE_CHECKING:
    import polars as pl

_Record = TypeVar("_Record")


@dataclass
class Part:
    """A file, with its checksum once it has been committed."""

    path: Path
    sha256: str | None = None
    verified: bool = False


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What a model holds at one moment. `Snapshot()` is empty."""

    meta: dict[str, Any] = field(default_factory=dict)
    parts: Mapping[str, Part] = field(default_factory=dict, repr=False)
    # Checksums of the manifests that this state descends from, and so may replace.
    ancestors: frozenset[str] = field(default=frozenset(), repr=False)
    scratches: tuple[Scratch, ...] = field(default=(), repr=False)
    format: int = FORMAT

    def __contains__(self, name: str) -> bool:
        return name in self.parts

    def names(self, prefix: str = "") -> list[str]:
        """List the parts whose names start with `prefix`, sorted."""
        return sorted(name for name in self.parts if name.startswith(prefix))

    def path(self, name: str) -> Path:
        """Return a part's file, after checking it against its checksum on first use."""
        if name not in self.parts:
            raise TopicdriftError(f"The model is damaged: it has no part {name}.")
        part = self.parts[name]
        if not part.path.is_file():
            raise TopicdriftError(
                f"The model's part {name} is missing ({part.path}). If the model has been "
                "rewritten since it was opened, open it again; otherwise it is damaged."
            )
        if part.sha256 is not None and not part.verified:
            if checksum(part.path) != part.sha256:
                raise TopicdriftError(
                    f"The model's part {name} is damaged: {part.path} does not match its "
                    "checksum. Restore that file from a copy, or fit the model again."
                )
            part.verified = True
        return part.path

    def arrays(self, name: str, *keys: str) -> dict[str, np.ndarray]:
        """Read the arrays `keys` of an .npz part, or else all of them."""
        return read_arrays(self.path(name), *keys)

    @needs_polars
    def table(self, name: str, columns: Sequence[str] | None = None) -> "pl.DataFrame":
        """Read a Parquet part."""
        import polars as pl

        wanted = None if columns is None else list(columns)
        return pl.read_parquet(self.path(name), columns=wanted, glob=False, hive_partitioning=False)

    def changed(
        self,
        *,
        meta: Mapping[str, Any] | None = None,
        add: Mapping[str, Path] | None = None,
        drop: Iterable[str] = (),
        keep: Scratch | None = None,
    ) -> "Snapshot":
        """Replace keys of `meta`, drop parts, then add parts. `keep` lives as long as the result.

        Values of `meta` may be records. Added files stay where they are, and must not change.
        """
        dropped = set(drop)
        parts = {name: part for name, part in self.parts.items() if name not in dropped}
        parts |= {name: Part(Path(path).absolute()) for name, path in (add or {}).items()}
        # Passing through JSON makes a model in memory equal to the same model saved and loaded.
        plain = json.loads(json.dumps(dict(meta or {}), default=_plain_value))
        kept = self.scratches if keep is None or keep in self.scratches else (*self.scratches, keep)
        return replace(self, meta=self.meta | plain, parts=parts, scratches=kept)

    def renamed(self, names: Mapping[str, str]) -> "Snapshot":
        """Give some parts other names. Their files stay as they are."""
        return replace(
            self, parts={names.get(name, name): part for name, part in self.parts.items()}
        )

    def __deepcopy__(self, memo: object) -> "Snapshot":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle outlives temporary files, so it carries their bytes. Give tasks paths instead.
        contents = {name: self.path(name).read_bytes() for name in self.parts}
        return _unpickled, (self.meta, contents, self.ancestors)


def checksum(path: Path) -> str:
    """Return a file's SHA-256 in hexadecimal."""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def as_record(meta: Any, record: type[_Record]) -> _Record:
    """Read metadata as a typed record. JSON has only text for keys, and may have 1 for true."""
    return msgspec.convert(meta, record, strict=False, str_keys=True)


def _plain_value(value: object) -> Any:
    if isinstance(value, msgspec.Struct) or is_dataclass(value):
        return msgspec.to_builtins(value, enc_hook=_plain_value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{value!r} cannot be stored as JSON")


def _unpickled(
    meta: dict[str, Any], contents: dict[str, bytes], ancestors: frozenset[str]
) -> Snapshot:
    scratch = Scratch()
    parts = {}
    for number, (name, content) in enumerate(contents.items()):
        parts[name] = Part(scratch.path / f"{number}{Path(name).suffix}")
        parts[name].path.write_bytes(content)
    return Snapshot(meta, parts, ancestors, (scratch,))
