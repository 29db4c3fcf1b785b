"""why: the limit that binds, its arithmetic, and the key to change."""

from collections.abc import Sequence

from capledger.folding import resolved, up_to
from capledger.inputs.files import PathLike, Progress
from capledger.inputs.stream import Inputs
from capledger.plugins import Plugin, Plugins
from capledger.projections.moments import Moment
from capledger.projections.why import Answer, Inquiry


def why(
    *inputs: PathLike,
    subject: str,
    conf: Sequence[PathLike] = (),
    rules: str | None = None,
    at: str | None = None,
    plugins: Sequence[Plugin] = (),
    progress: Progress | None = None,
) -> Answer:
    """Of an app, queue, user, node, container or figure, under the rules of the input's release."""
    loaded, moment = Plugins.load(plugins), Moment.parse(at)
    ledger = loaded.ledger()
    chosen = loaded.chosen(rules)
    inquiry = Inquiry(ledger, subject, chosen, at_replies=at is None)
    with Inputs(inputs, conf, progress, chosen) as opened, opened.applying_to(ledger):
        ledger.fold(up_to(resolved(opened, moment), opened.events(), opened, ledger))
    return inquiry.conclude()
