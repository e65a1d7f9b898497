"""`lipspot evaluate`: accuracy on clips with truth files."""

import json
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Annotated

import typer

from service.commands.options import ModelOption, SearchOption, naming, readable


def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Clips, each with a CLIP.truth.csv.")],
    model: ModelOption = "default",
    search: SearchOption = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Score each clip, in percent: the paper's two figures, and five that look closer."""
    from models.evaluation import FIGURES, count, figures
    from service.progress import progress_bar
    from worker.limits import Limits
    from worker.media.probe import probe
    from worker.model_files import load_model
    from worker.pipeline import localize
    from worker.truth import labelled_clips, read_truth

    limits = Limits()
    loaded = load_model(model, limits)
    truths = {clip: read_truth(file) for clip, file in labelled_clips(folder).items()}
    counts = {}
    with progress_bar("Evaluating") as progress:
        for clip, truth in truths.items():
            with naming(clip):
                result = localize(probe(clip, limits), loaded, model_name=model, search=search, limits=limits)
            counts[readable(clip)] = count(truth, result)
            progress(len(counts) / len(truths))
    clips = {name: figures(own) for name, own in counts.items()}
    overall = figures(sum(counts.values(), Counter()))
    for name in "paper_with_silence", "paper_speaker_only":  # The paper averages over clips.
        overall[name] = round(mean(own[name] for own in clips.values()), 1)
    if as_json:
        print(json.dumps({"clips": clips, "all": overall}, indent=2))
        return
    width = max(map(len, ["clip", *clips]))
    print("clip".ljust(width), *FIGURES, sep="  ")
    for name, own in [*clips.items(), ("all", overall)]:
        print(name.ljust(width), *(f"{value:{len(figure)}.1f}" for figure, value in own.items()), sep="  ")
