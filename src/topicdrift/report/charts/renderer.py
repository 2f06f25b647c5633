"""Draw a Vega-Lite spec as SVG."""

import subprocess
import sys
from functools import cache

from topicdrift.runtime.errors import TopicdriftError

_TRIAL = "import vl_convert; vl_convert.vegalite_to_svg({'mark': 'point'})"


def to_svg(spec: str) -> str:
    import vl_convert

    if sys.platform != "win32":
        import resource

        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        if limit != resource.RLIM_INFINITY and not _starts_under(limit):
            raise TopicdriftError(
                f"Figures cannot be drawn in {limit / 1e9:.0f} GB of address space (ulimit -v): "
                "the renderer reserves up to 100 GB, though it uses little. Other results are "
                "kept. Draw on a machine without the limit, or save figures from the report's page."
            )
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


@cache
def _starts_under(limit: int) -> bool:
    """Try the renderer in a process of its own, since V8 kills the one that it cannot start in."""
    return subprocess.run([sys.executable, "-c", _TRIAL], capture_output=True).returncode == 0
