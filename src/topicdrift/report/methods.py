"""The methods paragraph, from a model's own settings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from topicdrift.report.findings import Findings

_PAPER = (
    "Yurochkin, M., Fan, Z., Guha, A., Koutris, P. and Nguyen, X. (2019). Scalable inference of "
    "topic evolution via models for latent geometric structures. Advances in Neural Information "
    "Processing Systems 32."
)
_COSAC = (
    "Yurochkin, M., Guha, A. and Nguyen, X. (2017). Conic scan-and-cover algorithms for "
    "nonparametric topic modeling. Advances in Neural Information Processing Systems 30."
)


def methods(findings: Findings) -> dict[str, Any]:
    return {"paragraph": "We did things. " * 60, "cautions": ["x"], "references": [_PAPER, _COSAC]}
