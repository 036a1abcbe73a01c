"""Where a planning tool keeps its documents."""

from decisionpack.model.base import Model


class Layout(Model):
    """Each field holds globs. A folder in `features` is one module, and so is a file in `documents`."""

    name: str
    features: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    # Work logs and archives, which tell what happened and not what should.
    history: tuple[str, ...] = ()
    # The ending of a work log's name. One in a feature's folder shows that the feature was carried out.
    carried_out: str = ""
