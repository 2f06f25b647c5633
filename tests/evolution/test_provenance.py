"""A model records the tuned numbers that it was fitted with."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

import topicdrift as td
from tests.evolution.truth import draw
from topicdrift import evolution
from topicdrift.evolution.activity.tuning import ACTIVITY


def test_the_manifest_has_every_stages_tuned_numbers(tmp_path):
    td.TopicEvolution().fit(draw(np.ones((1, 3), bool)).counts, folder=tmp_path)
    tuning = json.loads((tmp_path / "manifest.json").read_text())["meta"]["tuning"]
    stages = {file.parent.name for file in Path(evolution.__file__).parent.glob("*/tuning.py")}
    assert stages <= set(tuning)
    assert tuning["activity"] == json.loads(json.dumps(asdict(ACTIVITY)))
