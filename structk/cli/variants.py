"""`structk variants`."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal

from typer import Argument, Option

from structk.cli.inputs import Examples, locating
from structk.cli.models import Model
from structk.cli.options import ModelFile, Reading, Running, TableFile, Target
from structk.cli.outputs import Outputs, check_files
from structk.cli.targets import targets_of
from structk.errors import DataError
from structk.explain.variants import variant_effects


def command(
    model_file: ModelFile,
    reference: Annotated[str, Argument(metavar="REFERENCE", hidden=True)],
    alternative: Annotated[str, Argument(metavar="ALTERNATIVE", hidden=True)],
    *,
    output: TableFile = None,
    method: Annotated[
        Literal["score", "deltasvm"],
        Option(metavar="score|deltasvm", help="Compare scores, or sums of their words' scores."),
    ] = "score",
    target: Target = None,
    reading: Reading,
    running: Running,
) -> None:
    """Score the effects of sequence variants.

    An effect is the alternative's score minus the reference's. Records are paired by id, and
    repeated ids in order.
    """
    check_files(output, inputs=[model_file, reference, alternative])
    model = Model.load(model_file, running)
    targets = targets_of(model, target)
    pairs = _paired(
        model.read([reference], reading), model.read([alternative], reading), alternative
    )
    with Outputs() as outputs, outputs.sheet(output) as sheet:
        for before, after in running.counting("Scoring", pairs, lambda pair: len(pair[0])):
            columns: dict[str, Any] = {"id": before.ids}
            with locating(before, after, model.kernel):
                for name, towards in targets.items():
                    columns[f"effect:{name}" if name else "effect"] = variant_effects(
                        model.estimator, before.X, after.X, target=towards, method=method
                    )
            sheet.write(columns)


def _paired(
    references: Iterator[Examples], alternatives: Iterator[Examples], name: str
) -> Iterator[tuple[Examples, Examples]]:
    """Blocks whose items correspond. Only records that come before their partner are held."""
    waiting: dict[str, deque[tuple[Examples, int]]] = {}

    def read_on() -> bool:
        if (block := next(alternatives, None)) is None:
            return False
        for position, id in enumerate(block.ids):
            waiting.setdefault(id, deque()).append((block, position))
        return True

    def partners(block: Examples) -> Examples:
        found = []
        for position, id in enumerate(block.ids):
            while id not in waiting:
                if not read_on():
                    raise DataError(f"{block.where(position)}: {id!r} has no partner in {name}")
            found.append(waiting[id].popleft())
            if not waiting[id]:
                del waiting[id]
        X = [origin.X[position] for origin, position in found]
        return replace(block, X=X, where=lambda i: found[i][0].where(found[i][1]))

    for block in references:
        if block.kind != "sequence":
            raise DataError(f"{block.name} holds {block.kind}s, but variants are sequences")
        yield block, partners(block)
    if waiting or read_on():
        id, ((origin, position), *_) = next(iter(waiting.items()))
        raise DataError(f"{origin.where(position)}: {id!r} has no partner in the reference")
