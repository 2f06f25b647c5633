"""Run each (tool, settings, corpus) once, keeping its scores on disk for every part to share."""

import json
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import numpy as np
from compare_tools import RIVALS, Clock, topicdrift
from machine import describe
from printing import remark

import topicdrift as package
from topicdrift.store.files import read_arrays, write_arrays


@dataclass(frozen=True)
class Runner:
    folder: Path
    threads: int
    n_topics: int  # For the rivals, and for the rows that are compared with them.
    cap: float
    reference_cap: float
    rivals: list

    def ours(self, split, **settings):
        """Return topicdrift's scores, seconds and `overall` topics."""
        settings = {"preset": "auto", "time": len(split.held_out) > 1, "group": False} | settings
        settings = {"random_state": 0, "n_topics": None} | settings
        return self._run(topicdrift, our_source(), split, None, settings)[0]

    def rival(self, name, split):
        """Return the rival's scores at each stage that it reached within its cap."""
        rival = RIVALS[name]
        cap = self.reference_cap if name == "tomotopy" and not split.forecast else self.cap
        settings = {"n_topics": self.n_topics}
        return self._run(rival.tool, version(rival.package), split, cap, settings)

    def remembered(self, key, compute):
        """Return `compute()`, which must be JSON, kept while topicdrift's source is unchanged."""
        path = self._path([key, our_source()])
        if not path.exists():
            write_arrays(path, results=json.dumps(compute()))
        return json.loads(str(read_arrays(path)["results"]))

    def _run(self, tool, release, split, cap, settings):
        path = self._path([tool.__name__, release, split.fingerprint, cap, settings])
        if not path.exists():
            remark(f"Running {tool.__name__} {settings}")
            if tool is topicdrift:
                _warm_up(settings["preset"])
            clock, results, overall = Clock(self.threads, cap), [], {}
            for stage in tool(split, clock, **settings):
                facts = {"effort": stage.effort, "steps": stage.steps, "topics": stage.n_topics}
                results.append(facts | {"seconds": clock.seconds} | split.score(stage.topics_at))
                overall = {} if stage.overall is None else {"overall": stage.overall}
            write_arrays(path, results=json.dumps(results), **overall)
        stored = read_arrays(path)
        results = json.loads(str(stored.pop("results")))
        return [result | stored for result in results if np.isfinite(result["perplexity"])]

    def _path(self, key):
        text = json.dumps([key, self.threads, describe()], sort_keys=True)
        return self.folder / f"{sha256(text.encode()).hexdigest()[:24]}.npz"


@cache
def our_source():
    """A release number does not change while the code is being worked on."""
    files = sorted(Path(package.__file__).parent.rglob("*.py"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cache
def _warm_up(preset):
    """Import, and compile or load the kernels, before any clock starts."""
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(200, 0.05), 6)
    counts = rng.multinomial(60, rng.dirichlet(np.full(6, 0.1), 3000) @ topics)
    model = package.TopicEvolution(period=1, preset=preset, n_jobs=1)
    model.fit(counts, time=np.arange(3000) % 2, group=np.arange(3000) % 3)
