"""audit: what is wrong, since which line, and which bug it is."""

from collections.abc import Sequence

from capledger.folding import up_to
from capledger.inputs.files import PathLike, Progress
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugin, Plugins
from capledger.projections.audit import Audit, Auditor
from capledger.projections.moments import Moment


def audit(
    *inputs: PathLike,
    conf: Sequence[PathLike] = (),
    rules: str | None = None,
    plugins: Sequence[Plugin] = (),
    progress: Progress | None = None,
) -> Audit:
    """Without `rules`, each run of the RM is held to the release that it names."""
    loaded = Plugins.load(plugins)
    ledger = loaded.ledger()
    chosen = loaded.chosen(rules)
    auditor = Auditor(ledger, chosen)
    with Inputs(inputs, conf, progress, chosen) as opened, opened.applying_to(ledger):
        ledger.fold(up_to(Moment(), opened.events(), opened, ledger))
    return auditor.conclude()
