"""Put the outputs of finished runs into the package's stored baselines, and write the results page again.

    python -m benchmarks.store_baselines [--name-by OPTION] RUN...

A system's rows for a corpus and budget replace those that are stored, with all their seeds, and the others stay.
Of several runs that have the same rows, the last wins. A system that learned from a folder `google-210k`, as
`restored_corpus` makes it, is stored as NAME@210k, with its options in the provenance alone. `--name-by epochs`
stores it beside that row, as NAME@210k:epochs=1.
"""

import argparse
import shlex
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from benchmarks import results_page
from compsuite import CompsuiteError, Run
from compsuite.matrix.baselines.shelf import Entry, Shelf, checksums, encode, read_shelf, write_shelf
from compsuite.matrix.workers.messages import Output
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
    systems, corpora = run.manifest["systems"].values(), run.manifest["corpora"]
    teachers = [record["train_corpus"] for record in corpora.values()]
    teachers += [each["corpus"] for name in run.manifest["systems"] for _, each in earlier(name)]
    faults = {
        "failed outputs": run.failed > 0,
        "stored outputs": bool(run.manifest.get("stored")),
        "plug-ins, or outputs made elsewhere": not all(
            s["name"] in catalogue.SYSTEMS and "options" in s for s in systems
        ),
        "a saved model": any("model" in SystemSpec.parse(name).options for name in run.manifest["systems"]),
        "a corpus that is not built in": not corpora.keys() <= catalogue.CORPORA.keys(),
        "training data that users cannot make": any(
            name not in catalogue.CORPORA and PurePath(name).name != RESTORED for name in teachers
        ),
        "less than a whole test set": any(record["split"] != "test" for record in corpora.values()),
        "no parse": not all(record["parser"] for record in corpora.values()),
    }
    for fault in (fault for fault, found in faults.items() if found):
        raise CompsuiteError(f"{run.folder} has {fault}, and cannot be stored")


@cache
def learns(system: str, budget: str) -> bool:
    needs = SystemSpec.parse(system).build().needs
    return bool({"train", "dev"} & {*needs}) or ("train-if-free" in needs and budget == "free")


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


def provenance(run: Run, corpus: str, budget: str, system: str, seeds: int) -> dict[str, Any]:
    record = run.manifest["corpora"][corpus]
    teacher = PurePath(record["train_corpus"]).name if learns(system, budget) else None
    command = ["compsuite", "run", "--corpus", corpus, "--budget", budget, "--system", system]
    command += ["--train-corpus", teacher] if teacher not in (None, corpus) else []
    command += ["--seeds", str(seeds)] if seeds > 1 else []
    # A default that is a path lies inside the package, wherever that was installed.
    paths = {name for name, value in SystemSpec.parse(system).values().items() if isinstance(value, Path)}
    options, restored = run.manifest["systems"][system]["options"], teacher == RESTORED
    commands = [*training_commands(system), shlex.join(command)]
    if any(f"corpus {RESTORED}" in each for each in commands):
        commands.insert(0, f"python -m benchmarks.restored_corpus {RESTORED}")
    return {
        "options": {
            name: PurePath(value).name if name in paths else value for name, value in options.items()
        },
        "train_corpus": teacher,
        "hashes": record["hashes"] if teacher else {"test": record["hashes"]["test"]},
        "parser": record["parser"],
        "libraries": run.manifest["libraries"],
        "hardware": {name: run.manifest["hardware"][name] for name in ("processor", "cores", "memory_gb")},
        "created": run.manifest["created"],
        "command": " && ".join(commands),
    } | (RESTORED_ROWS if restored else {})


def entries(run: Run, corpus: str, name_by: Sequence[str]) -> Iterator[Entry]:
    for (budget, system), own in run.outputs[run.outputs["corpus"] == corpus].groupby(["budget", "system"]):
        about = provenance(run, corpus, budget, system, own["seed"].nunique())
        record = run.manifest["systems"][system] | {"options": about["options"]}
        typed = SystemSpec.parse(system).options
        for key in (key for key in name_by if key not in typed):
            raise CompsuiteError(f"{system} gives no {key}; give --name-by one of its options")
        named = {key: typed[key] for key in name_by}
        name = (
            str(SystemSpec(record["name"] + SUFFIX, named)) if about["train_corpus"] == RESTORED else system
        )
        for seed, rows in own.groupby("seed"):
            outputs = [Output(tuple(row.keep), row.status, row.relaxed) for row in rows.itertuples()]
            yield Entry(budget, name, int(seed), record, about, *encode(outputs))


def place(entry: Entry) -> tuple[Any, ...]:
    budgets, systems = [*BUDGET_ORDER, entry.budget], list(catalogue.SYSTEMS)
    return (
        budgets.index(entry.budget),
        entry.budget,
        SUFFIX in entry.system,
        systems.index(entry.record["name"]),
        entry.system,
        entry.seed,
    )


def add(run: Run, name_by: Sequence[str] = ()) -> None:
    check(run)
    for corpus, record in run.manifest["corpora"].items():
        depths = run.sentences[run.sentences["corpus"] == corpus]["depth"].astype(int).tolist()
        new = list(entries(run, corpus, name_by))
        shelf = Shelf(record["hashes"]["test"], record["parser"], depths, [])
        if corpus in checksums():
            shelf = read_shelf(corpus)
            if shelf.hash != record["hashes"]["test"]:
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
