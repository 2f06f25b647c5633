"""The tables and the chart that are made on a real corpus."""

from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np
from compare_runs import Runner
from compare_tools import RIVALS, SWEEPS
from printing import table, target
from scipy.optimize import linear_sum_assignment

from topicdrift.analysis.quality.scores import top_words
from topicdrift.matching import SDM
from topicdrift.matching.sphere import unit_rows
from topicdrift.static.cones.published import cosac_topics

# What each of the paper's models is told: the time, the group.
MODELS = {"SDM": (True, False), "DM": (False, True), "SDDM": (True, True), "CoSAC": (False, False)}
TAUS = (1, 2, 4, 8, 16, 32)


@dataclass(frozen=True)
class Comparison:
    name: str
    split_for: object  # forecast -> Split
    runner: Runner
    options: object

    @property
    def split(self):
        return self.split_for(False)

    @property
    def has_groups(self):
        return len(np.unique(self.split.group)) > 1

    def ours_like_rivals(self, split=None, **settings):
        return self.runner.ours(split or self.split, n_topics=self.runner.n_topics, **settings)

    def entries(self, split):
        """Yield each model's title and its results, stage by stage."""
        has_time = len(split.held_out) > 1
        yield f"topicdrift, {self.runner.n_topics} topics", [self.ours_like_rivals(split)]
        for preset in self.options.presets:
            for model, (time, group) in MODELS.items():
                if model in self.options.models and time <= has_time and group <= self.has_groups:
                    result = self.runner.ours(split, preset=preset, time=time, group=group)
                    yield f"{model}, {preset}", [result]
        for name in self.runner.rivals:
            if has_time or not RIVALS[name].dynamic:
                yield RIVALS[name].title, self.runner.rival(name, split)


def table_1(comparison, forecast):
    split, runner = comparison.split_for(forecast), comparison.runner

    def rows():
        for title, results in comparison.entries(split):
            if not results:
                yield title, "no model", f"over {runner.cap:g}", "", runner.threads, "", "", ""
                continue
            best = min(results, key=lambda result: result["perplexity"])
            yield (
                *(title, f"{best['perplexity']:.0f}", f"{best['seconds']:.1f}", best["topics"]),
                *(
                    runner.threads,
                    f"{best['npmi']:.3f}",
                    f"{best['diversity']:.2f}",
                    best["effort"],
                ),
            )

    held = "the last period" if forecast else "documents of every period"
    size = f"{split.counts.shape[0]:,} documents, {split.counts.sum() / 1e6:.1f}M tokens"
    columns = ["Model", "Perplexity", "Seconds", "Topics", "Cores", "NPMI", "Diversity", "Effort"]
    scored = "All topics are scored, dormant or not." if forecast else "Active topics are scored."
    longer = "" if forecast else f" (tomotopy's LDA: {runner.reference_cap:g} s)"
    note = f"{scored} A rival gets {runner.cap:g} s{longer}, and its best stage is shown."
    table(f"Table 1 on {comparison.name}, holding out {held}: {size}", columns, rows(), note)


def table1(comparison):
    table_1(comparison, forecast=False)


def forecast(comparison):
    if len(comparison.split.held_out) > 1:
        table_1(comparison, forecast=True)


def figure4(comparison):
    """The published SDM with γ0 = 1. Local topics do not depend on τ, so they are fitted once."""
    if len(comparison.split.held_out) < 3:
        return
    split, taus = comparison.split_for(True), TAUS[:: 5 if comparison.options.quick else 1]

    @cache
    def periods():
        sums = [(part.T @ (1 / np.asarray(part.sum(axis=1)).ravel())) for part in split.by_period]
        return list(zip(map(cosac_topics, split.by_period), np.cumsum(sums, axis=0), strict=True))

    def cell(tau0, tau1):
        matcher = SDM(tau0=tau0, tau1=tau1)
        for topics, reference in periods():
            matcher.partial_fit(topics, reference)
        return f"{split.perplexity(lambda _: matcher.topics_):.0f} ({len(matcher.topics_)})"

    rows = comparison.runner.remembered(
        ["figure4", split.fingerprint, taus],
        lambda: [[f"τ0 = {tau0}", *(cell(tau0, tau1) for tau1 in taus)] for tau0 in taus],
    )
    title = f"Figure 4 on {comparison.name}: the last period's perplexity (and topics) under SDM"
    table(title, ["", *(f"τ1 = {tau}" for tau in taus)], rows)


def chart(comparison):
    from vl_convert import vegalite_to_svg

    entries, threads = list(comparison.entries(comparison.split)), comparison.runner.threads
    points = [
        _legends(title) | {"title": title} | {key: result[key] for key in ("seconds", "perplexity")}
        for title, results in entries
        for result in results
    ]
    scale = {"type": "log", "nice": False, "padding": 30}
    axis = {"type": "quantitative", "scale": scale, "axis": {"format": ",.4~r", "gridOpacity": 0.4}}
    specification = {
        "title": f"Quality against time on {comparison.name} (cores: {threads})",
        "width": 640,
        "height": 420,
        "data": {"values": points},
        "encoding": {
            "x": {"field": "seconds", "title": "Seconds", **axis},
            "y": {"field": "perplexity", "title": "Held-out perplexity (lower is better)", **axis},
            "color": {"field": "tool", "type": "nominal", "title": "Tool", "sort": None},
        },
        "layer": [
            {"mark": "line", "encoding": {"detail": {"field": "title"}}},
            {
                "mark": {"type": "point", "filled": True, "size": 80, "opacity": 0.85},
                "encoding": {"shape": {"field": "model", "title": "Model", "sort": None}},
            },
        ],
    }
    path = comparison.options.charts / f"quality-{comparison.name}.svg"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(vegalite_to_svg(specification), encoding="utf-8")
    print(f"\n![Quality against time on {comparison.name}]({path})")


def _legends(title):
    model, _, preset = title.partition(", ")
    if model in MODELS:
        return {"tool": f"topicdrift, {preset}", "model": f"{model}, topics learned"}
    return {"tool": "topicdrift, auto" if model == "topicdrift" else title, "model": "Topics given"}


def targets(comparison):
    """The absolute figures are set for acl; on other corpora the rivals' best are the bounds."""
    runner, ours = comparison.runner, comparison.ours_like_rivals()
    static = [name for name in runner.rivals if not RIVALS[name].dynamic]
    theirs = [result for name in static for result in runner.rival(name, comparison.split)]
    rows, note = [], ""
    if comparison.name == "acl" and runner.n_topics == 100:
        rows.append(target("Perplexity", ours["perplexity"], 1065, most=True, form="{:.1f}"))
        rows.append(target("NPMI", ours["npmi"], 0.13, most=False, form="{:.3f}"))
        rows.append(target("Diversity", ours["diversity"], 0.52, most=False, form="{:.3f}"))
    if theirs:
        best = min(theirs, key=lambda result: result["perplexity"])
        for name, label in [
            ("perplexity", "Perplexity"),
            ("npmi", "NPMI"),
            ("diversity", "Diversity"),
        ]:
            bound, most = float(f"{best[name]:.4g}"), name == "perplexity"
            label = f"{label}, against the rival of lowest perplexity"
            rows.append(target(label, ours[name], bound, most=most, form="{:.4g}"))
    if "tomotopy" in runner.rivals:
        seconds, note = _seconds_for_all_sweeps(runner.rival("tomotopy", comparison.split))
        label = f"Times faster than tomotopy's {SWEEPS} sweeps"
        label += f" ({ours['seconds']:.1f} s against {seconds:.0f} s)"
        rows.append(target(label, seconds / ours["seconds"], 20, most=False, form="{:.1f}"))
    if comparison.has_groups:
        grouped = comparison.ours_like_rivals(group=True)
        for name, bound in [("perplexity", 1.01), ("seconds", 1.5)]:
            ratio, label = grouped[name] / ours[name], f"With groups: ratio of {name}"
            rows.append(target(label, ratio, bound, most=True, form="{:.3f}"))
    title = f"Targets on {comparison.name}, {runner.n_topics} topics"
    table(title, ["", "Measured", "Target", "Met"], rows, note)


def _seconds_for_all_sweeps(results):
    last = results[-1]
    if last["steps"] == SWEEPS:
        return last["seconds"], ""
    # Early sweeps are the slowest, so the rate comes from the second half.
    halfway = [result for result in results if 2 * result["steps"] <= last["steps"]]
    before = halfway[-1] if halfway else {"steps": 0, "seconds": 0}
    rate = (last["seconds"] - before["seconds"]) / (last["steps"] - before["steps"])
    note = f"tomotopy's time is extrapolated from the {last['steps']} sweeps that its cap allowed."
    return last["seconds"] + rate * (SWEEPS - last["steps"]), note


def stability(comparison):
    seeds = range(comparison.options.seeds)
    runs = [comparison.ours_like_rivals(random_state=seed)["overall"] for seed in seeds]
    cosines = _weakest_counterparts([unit_rows(topics) for topics in runs])
    tops = [np.zeros_like(topics) for topics in runs]
    for marks, topics in zip(tops, runs, strict=True):
        np.put_along_axis(marks, top_words(topics, 10), 1, axis=1)
    close = {f"Cosine of word counts at least {c}": cosines >= c for c in (0.7, 0.8, 0.9)}
    close["Five of the top ten words shared"] = _weakest_counterparts(tops) >= 5
    rows = [target(name, found.mean(), 0.8, most=False) for name, found in close.items()]
    title = f"Share of topics with a counterpart in every other of {len(runs)} runs"
    note = "Each pair of runs is matched one to one, so no topic is the counterpart of two."
    table(
        f"{title}, on {comparison.name}", ["Counterpart", "Measured", "Target", "Met"], rows, note
    )


def _weakest_counterparts(runs):
    """For each topic of each run, its lowest inner product with its match in another run."""
    weakest = [np.full(len(topics), np.inf) for topics in runs]
    for one, other in permutations(range(len(runs)), 2):
        products, matched = runs[one] @ runs[other].T, np.zeros(len(runs[one]))
        rows, columns = linear_sum_assignment(products, maximize=True)
        matched[rows] = products[rows, columns]
        weakest[one] = np.minimum(weakest[one], matched)
    return np.concatenate(weakest)
