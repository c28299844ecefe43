"""The files with which a reader can repeat a run: its plug-ins' source, and its settings as an experiment file."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from compsuite.matrix.experiment import Experiment
from compsuite.matrix.experiment_values import FORMAT_VERSION
from compsuite.systems.plugins import plugin_files, plugin_sources


def plugin_copies(plugins: Iterable[str]) -> dict[str, bytes]:
    """Each plug-in and the user's modules that it imports, by their paths in the copy."""
    return {
        folder + name: source.read_bytes()
        for folder, file in _in_folders(plugins)
        for name, source in plugin_sources(file).items()
    }


def experiment_copy(experiment: Experiment) -> dict[str, bytes]:
    """`experiment.toml` with the keys that are not at their defaults, and the plug-ins that it names."""
    values = {"format_version": FORMAT_VERSION, **asdict(experiment)}
    values["systems"] = [group if len(group) > 1 else group[0] for group in experiment.systems]
    values["plugins"] = tuple(folder + file.name for folder, file in _in_folders(experiment.plugins))
    text = "".join(
        f"{key} = {json.dumps(value, ensure_ascii=False, separators=(', ', ' = '))}\n"
        for key, value in values.items()
        if key in ("format_version", "corpora", "budgets") or value != getattr(Experiment, key)
    )
    return plugin_copies(experiment.plugins) | {"experiment.toml": text.encode(errors="replace")}


def _in_folders(plugins: Iterable[str]) -> list[tuple[str, Path]]:
    """Each plug-in with its folder in the copy. Several folders stay apart, as their files may share names."""
    files = plugin_files(plugins)
    folders = list(dict.fromkeys(file.parent for file in files))
    return [(f"{folders.index(file.parent) + 1}/" if len(folders) > 1 else "", file) for file in files]
