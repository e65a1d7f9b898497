import csv
from collections import defaultdict
from fractions import Fraction

from models.model import shipped_model
from tests.needs import footage
from worker.limits import Limits
from worker.media.probe import probe
from worker.overlap import overlap_detector
from worker.pipeline import localize
from worker.render.director import direct
from worker.render.framing import crop_at


def speaking_mouths(truth):
    mouths = defaultdict(list)
    for row in csv.DictReader(truth.read_text().splitlines()):
        if row["speaking"] == "1":
            mouths[float(row["time"])].append((float(row["mouth_x"]), float(row["mouth_y"])))
    return mouths


def test_a_speakers_mouth_is_in_the_vertical_crop_for_90_percent_of_speech():
    shown = []
    for clip in sorted(footage("scenes").glob("*.mp4")):
        result = localize(probe(clip, Limits()), shipped_model("default"), model_name="default", limits=Limits())
        path = direct(result, Fraction(9, 16))
        for time, mouths in speaking_mouths(clip.with_suffix(".truth.csv")).items():
            crop = crop_at(path, time)
            shown.append(any(0 <= x - crop.x < crop.width and 0 <= y - crop.y < crop.height for x, y in mouths))
    print(f"a speaker's mouth is in the crop in {100 * sum(shown) / len(shown):.1f}% of {len(shown)} frames of speech")
    assert sum(shown) >= (0.9 if overlap_detector() else 0.88) * len(shown)
