"""Put the outputs of finished runs into the package's stored baselines, and write the results page again.

    python -m benchmarks.store_baselines [--name-by OPTION] RUN...

A system's rows for a corpus and budget replace those that are stored, with all their seeds, and the others stay.
Of several runs that have the same rows, the last wins. A system that learned from a folder `google-210k`, as
`restored_corpus` makes it, is stored as NAME@210k, with its options in the provenance alone. `--name-by epochs`
stores it beside that row, as NAME@210k:epochs=1.
"""

import argparse
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

from benchmarks import results_page
from compsuite import CompsuiteError, Run
from compsuite.core.answer import Answer
from compsuite.core.sentence import Output
from compsuite.matrix.baselines.shelf import (
    Entry,
    Shelf,
    checksums,
    encode,
    encode_labels,
    read_shelf,
    write_shelf,
)
from compsuite.results.manifest import Row
from compsuite.systems import catalogue, models
from compsuite.systems.specs import SystemSpec

BUDGET_ORDER = ["gold", "gold-max", "free"]
RESTORED, SUFFIX = "google-210k", "@210k"
RESTORED_ROWS = {
    "section": "Stored, trained on restored text",
    "note": "@210k: stored outputs of systems trained on Google's larger training set, whose text was restored from a "
    "lossy copy.",
}


def check(run: Run) -> None:
    rows, corpora = run.manifest.rows, run.manifest.corpora
    teachers = [record.train_corpus for record in corpora.values()]
    teachers += [each["corpus"] for name in run.manifest.systems for _, each in earlier(name)]
    faults = {
        "failed outputs": run.failed > 0,
        "plug-ins, or outputs that it did not make": not all(
            row.origin == "run" and row.name.partition(":")[0] in catalogue.SYSTEMS for row in rows
        ),
        "a saved model": any("model" in SystemSpec.parse(name).options for name in run.manifest.systems),
        "a corpus that is not built in": not corpora.keys() <= catalogue.CORPORA.keys(),
        "training data that users cannot make": any(
            name not in catalogue.CORPORA and PurePath(name).name != RESTORED for name in teachers
        ),
        "less than a whole test set": any(record.extent != "test" for record in corpora.values()),
        "no parse": not all(record.parser for record in corpora.values()),
    }
    for fault in (fault for fault, found in faults.items() if found):
        raise CompsuiteError(f"{run.folder} has {fault}, and cannot be stored")


def earlier(system: str) -> list[tuple[str, dict[str, Any]]]:
    """Each training that the system went on from, with the folder that it wrote."""
    if (start := SystemSpec.parse(system).options.get("start")) is None:
        return []
    trainings = models.trainings(Path(start))
    folders = [*(each["options"].get("start", "bundled") for each in trainings[1:]), start]
    if any(folder == "bundled" or folder != PurePath(folder).name for folder in folders):
        raise CompsuiteError(f"{system} cannot be stored; start from folders that lie in this one")
    return list(zip(folders, trainings))


def training_commands(system: str) -> list[str]:
    return [
        shlex.join(["compsuite", "train", str(SystemSpec(SystemSpec.parse(system).name, each["options"]))])
        + f" --corpus {PurePath(each['corpus']).name} --seed {each['seed']} --out {shlex.quote(folder)}"
        for folder, each in earlier(system)
    ]


def provenance(run: Run, row: Row, seeds: int) -> dict[str, Any]:
    record, system = run.manifest.corpora[row.corpus], row.name
    teacher = PurePath(record.train_corpus).name if record.train_corpus in row.training.data else row.corpus
    command = ["compsuite", "run", "--corpus", row.corpus, "--budget", row.budget, "--system", system]
    command += ["--train-corpus", teacher] if teacher != row.corpus else []
    command += ["--seeds", str(seeds)] if seeds > 1 else []
    commands = [*training_commands(system), shlex.join(command)]
    if any(f"corpus {RESTORED}" in each for each in commands):
        commands.insert(0, f"python -m benchmarks.restored_corpus {RESTORED}")
    return {
        "parser": record.parser,
        "libraries": run.manifest.libraries,
        "hardware": {
            name: (run.manifest.hardware or {})[name] for name in ("processor", "cores", "memory_gb")
        },
        "created": run.manifest.created,
        "command": " && ".join(commands),
    }


def entries(run: Run, corpus: str, name_by: Sequence[str]) -> Iterator[Entry]:
    for row in (row for row in run.manifest.rows if row.corpus == corpus):
        own, spec = run.only([row]).outputs, SystemSpec.parse(row.name)
        # A default that is a path lies inside the package, and a corpus wherever it was made.
        paths = {name for name, value in spec.values().items() if isinstance(value, Path)}
        options = {key: PurePath(value).name if key in paths else value for key, value in row.options.items()}
        data = " + ".join(dict.fromkeys(PurePath(part).name for part in row.training.data.split(" + ")))
        about = provenance(run, row, own["seed"].nunique())
        record = row.but(options=options, provenance=about, training=row.training.but(data=data)).model_dump(
            exclude={"corpus", "budget", "name", "origin"}, exclude_defaults=True
        )
        for key in (key for key in name_by if key not in spec.options):
            raise CompsuiteError(f"{row.name} gives no {key}; give --name-by one of its options")
        name = row.name
        if data == RESTORED:
            name = str(SystemSpec(spec.name + SUFFIX, {key: spec.options[key] for key in name_by}))
            record |= RESTORED_ROWS
        for seed, rows in own.groupby("seed"):
            answers = [Answer(Output((), tuple(o.keep)), o.status, o.relaxed) for o in rows.itertuples()]
            yield Entry(row.budget, name, int(seed), record, *encode(answers))


def place(entry: Entry) -> tuple[Any, ...]:
    budgets, systems = [*BUDGET_ORDER, entry.budget], list(catalogue.SYSTEMS)
    return (
        budgets.index(entry.budget),
        entry.budget,
        SUFFIX in entry.system,
        systems.index(re.split("[:@]", entry.system)[0]),
        entry.system,
        entry.seed,
    )


def add(run: Run, name_by: Sequence[str] = ()) -> None:
    check(run)
    for corpus, record in run.manifest.corpora.items():
        own = run.sentences[run.sentences["corpus"] == corpus]
        depths, labels = own["depth"].astype(int).tolist(), encode_labels(own["tags"], own["relations"])
        new = list(entries(run, corpus, name_by))
        shelf = Shelf(record.hash, str(record.parser), depths, labels, [])
        if corpus in checksums():
            shelf = read_shelf(corpus)
            if shelf.hash != record.hash:
                raise CompsuiteError(
                    f"{run.folder} has other {corpus} sentences than the stored outputs are for"
                )
        if len(set(map(place, new))) < len(new):
            raise CompsuiteError(f"{run.folder} has several systems for one {SUFFIX} row; store one of them")
        replaced = {(entry.budget, entry.system) for entry in new}
        kept = [entry for entry in shelf.entries if (entry.budget, entry.system) not in replaced]
        write_shelf(corpus, shelf._replace(entries=sorted(kept + new, key=place)))
        print(f"{corpus}: stored {len(new)} entries, and kept {len(kept)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a folder that `compsuite run` wrote")
    parser.add_argument("--name-by", action="append", default=[], metavar="OPTION", help="see above")
    arguments = parser.parse_args()
    try:
        for folder in arguments.runs:
            add(Run.load(folder), arguments.name_by)
        results_page.main()
    except CompsuiteError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
