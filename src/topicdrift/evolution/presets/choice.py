"""Turn the user's settings into a preset, once for each batch."""

from typing import Any

from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.reading import Tokenizer
from topicdrift.evolution.discover.keywords import asked_topics
from topicdrift.evolution.discover.matcher import Matching, matcher_name
from topicdrift.evolution.presets.auto import AutoPreset
from topicdrift.evolution.presets.paper import PaperPreset
from topicdrift.evolution.presets.preset import Preset
from topicdrift.evolution.stored.settings import Settings

_BY_NAME: dict[str, type[Preset]] = {"auto": AutoPreset, "paper": PaperPreset}


def choose_preset(
    settings: Settings, local_model: Any, catalog: Catalog, tokenizer: Tokenizer | None
) -> Preset:
    """Return the preset that `settings` names, with the matcher that suits the corpus."""
    name = matcher_name(catalog.has_time, bool(catalog.groups))
    matching = Matching(name, settings.tau0, settings.tau1, settings.gamma0)
    chosen = _BY_NAME[settings.preset]
    asked = asked_topics(settings.keywords, catalog, tokenizer) if settings.keywords else []
    return chosen(
        settings.n_topics, local_model, matching, settings.runs, bool(catalog.groups), asked
    )
