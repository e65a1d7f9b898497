"""Make the clips in `examples/` again: `python -m examples.synthetic`."""

import json
from pathlib import Path

from examples.synthetic.clips import CONVERSATION, TRAINING

folder = Path(__file__).parent.parent
CONVERSATION.write(folder / "conversation.mp4", crf=20, preset="slow")
(folder / "conversation.truth.csv").write_text(CONVERSATION.truth_csv())
TRAINING.write(folder / "training.mp4", crf=22, preset="slow")
(folder / "training.json").write_text(json.dumps(TRAINING.annotation("solo", clip="training.mp4")) + "\n")
