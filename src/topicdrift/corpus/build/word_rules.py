"""Record how a model reads text, and check that later text can be read the same way."""

from importlib.metadata import version

from topicdrift.corpus.metadata import CorpusRecord, ReadingRecord
from topicdrift.corpus.stored.reading import Reading, tokenizer_name
from topicdrift.corpus.text.languages import language_codes, stemmer, stop_list
from topicdrift.corpus.text.rules import EDITION, Rules, Tokenizer
from topicdrift.corpus.text.segmenters import packages
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice


def empty_corpus(reading: Reading) -> CorpusRecord:
    """Return the record of a new model's corpus, which so far only says how it reads."""
    settings = reading.record()
    # The list itself is stored, so that a later release reads this model's text the same way.
    lists = map(stop_list, language_codes(settings.language))
    stop_words = sorted(set(settings.stop_words or []).union(*lists))
    in_force = " ".join(word for word in stop_words if len(word.split()) == 1)
    return CorpusRecord(settings, in_force, EDITION, _libraries(settings, EDITION))


def checked_rules(corpus: CorpusRecord, tokenizer: Tokenizer | None) -> Rules:
    """Return the stored rules, with a notice of anything that may now cut words otherwise."""
    settings = corpus.reading
    for name, installed in _libraries(settings, corpus.word_rules).items():
        if (recorded := corpus.libraries.get(name, installed)) != installed:
            notice(
                f"The model was fitted with {name} {recorded}, but {installed} is installed. Some "
                "words may be read in another form, and count as new. To be sure that they are "
                f"not, run: pip install {name}=={recorded}"
            )
    if tokenizer is not None and (name := tokenizer_name(tokenizer)) != settings.tokenizer:
        notice(
            f"The model was fitted with the tokenizer {settings.tokenizer}, and now reads with "
            f"{name}. If they cut words otherwise, that will look like a change in the topics."
        )
    return corpus.rules(tokenizer)


def _libraries(settings: ReadingRecord, edition: int) -> dict[str, str]:
    """Return the version of each package that shapes the words, or fail now if it is missing."""
    languages, used = language_codes(settings.language), []
    if settings.stem:
        if not languages:
            raise TopicdriftError("stem (--stem) needs a language (--language).")
        stemmer(languages[0])
        used.append("PyStemmer")
    if settings.tokenizer is None:
        used += packages(languages, edition)
    return {name: version(name) for name in used}
