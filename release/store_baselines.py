"""Run the recipe `baselines.toml`, and put its outputs into the package's stored baselines.

    python -m release.store_baselines [--part NAME] [--system NAME] [--seed N] [--again] [--list]

It runs one system with one seed at a time, and stores each as it ends. It leaves out what the recipe has already
made, unless you give --again. Several processes may run side by side, on different systems or seeds.
"""

import argparse
from collections.abc import Collection, Iterator
from pathlib import PurePath
from typing import Any

from filelock import FileLock

import compsuite
from compsuite import CompsuiteError, Run
from compsuite.core.answer import Answer
from compsuite.core.cache import cache_folder
from compsuite.core.sentence import Output
from compsuite.matrix.baselines.baseline_store import (
    SUFFIX,
    CorpusStore,
    Entry,
    checksums,
    encode,
    encode_every_length,
    encode_labels,
    read_store,
    write_store,
)
from compsuite.results.manifest import RowRecord
from compsuite.systems import catalogue
from compsuite.systems.specs import SystemSpec
from release import recipe
from release.recipe import RECIPE, Step


def record(step: Step, run: Run, row: RowRecord) -> dict[str, Any]:
    """What the store keeps of a row. A path lies inside the package or wherever it was made, so only its name stays."""
    options = {
        key: PurePath(v).name if PurePath(str(v)).is_absolute() else v for key, v in row.options.items()
    }
    data = " + ".join(dict.fromkeys(PurePath(part).name for part in row.training.data.split(" + ")))
    provenance = {
        "parser": run.manifest.corpora[row.corpus].parser,
        "libraries": run.manifest.libraries,
        "hardware": {
            name: (run.manifest.hardware or {})[name] for name in ("processor", "cores", "memory_gb")
        },
        "created": run.manifest.created,
        "command": step.command,
    }
    own = row.but(options=options, provenance=provenance, training=row.training.but(data=data))
    return own.model_dump(exclude={"corpus", "budget", "name", "origin"}, exclude_defaults=True)


def entries(step: Step, run: Run, corpus: str) -> Iterator[Entry]:
    answers = {
        budget: [Answer(Output((), tuple(o.keep)), o.status, o.relaxed) for o in outputs.itertuples()]
        for budget, outputs in run.outputs[run.outputs["corpus"] == corpus].groupby("budget", sort=False)
    }
    rows = {row.budget: row for row in run.manifest.rows if row.corpus == corpus}
    for budget in recipe.stored_budgets(recipe.parts()[step.part], corpus):
        if budget in rows:
            row, outputs = rows[budget], encode(answers[budget])
        else:
            row = rows["exact=1"]
            outputs = encode_every_length([own for name, own in answers.items() if name.startswith("exact=")])
        yield Entry(budget, step.name, step.seed or 0, record(step, run, row), *outputs)


def add(step: Step, run: Run) -> None:
    """The run's entries replace those that were made before for its system and seed."""
    if run.failed:
        raise CompsuiteError(f"`{step.command}` has failed outputs, and cannot be stored")
    others, systems = {each.command for each in recipe.steps() if each != step}, list(catalogue.SYSTEMS)
    for corpus, about in run.manifest.corpora.items():
        own = run.sentences[run.sentences["corpus"] == corpus]
        depths, labels = own["depth"].astype(int).tolist(), encode_labels(own["tags"], own["relations"])
        store = (
            read_store(corpus)
            if corpus in checksums()
            else CorpusStore(about.hash, str(about.parser), depths, labels, [])
        )
        if (store.hash, store.parser) != (about.hash, about.parser):
            raise CompsuiteError(
                f"{corpus} was stored with other sentences or another parser; "
                "take it out of index.json, and store all of its rows again"
            )
        kept = [
            entry
            for entry in store.entries
            if _system(entry) in systems and not _is_replaced(entry, step, others)
        ]
        found = [*kept, *entries(step, run, corpus)]
        found.sort(key=lambda e: (SUFFIX in e.system, systems.index(_system(e)), e.system, e.seed, e.budget))
        write_store(corpus, store._replace(entries=found))


def _is_replaced(entry: Entry, step: Step, others: Collection[str]) -> bool:
    """An entry of the step's system and seed stays only if one of the recipe's other commands made it."""
    is_own = (entry.system, entry.seed) == (step.name, step.seed or 0)
    return is_own and entry.record["provenance"]["command"] not in others


def _system(entry: Entry) -> str:
    return SystemSpec.parse(entry.system).name.removesuffix(SUFFIX)


def chosen(flags: argparse.Namespace) -> list[Step]:
    return [
        step
        for step in (recipe.steps() if flags.again else recipe.missing())
        if step.part in (flags.part or [step.part])
        and step.name in (flags.system or [step.name])
        and (step.seed or 0) in (flags.seed or [step.seed or 0])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    names = dict.fromkeys(step.name for step in recipe.steps())
    parser.add_argument("--part", action="append", choices=recipe.parts(), help="only this part; repeatable")
    parser.add_argument(
        "--system", action="append", choices=names, metavar="NAME", help="only rows of this name; repeatable"
    )
    parser.add_argument("--seed", action="append", type=int, help="only this seed; repeatable")
    parser.add_argument("--again", action="store_true", help="also run what is already stored")
    parser.add_argument("--list", action="store_true", help="print the commands, and run nothing")
    flags = parser.parse_args()
    try:
        for step in chosen(flags):
            print(step.command, flush=True)
            if not flags.list:
                run = compsuite.run(RECIPE, part=step.part, systems=step.spec)
                with FileLock(cache_folder("checkpoints") / "store.lock"):
                    add(step, run)
    except CompsuiteError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
