"""A model's samples and fitted density, as numbers to draw."""

import numpy as np

from models.mixture import rounded
from models.model import Model
from models.result import DensityPlot
from models.scorer import EXTENT

LABELS = {
    "paper": ("Log-energy", "Difference of vertical flow"),
    "default": ("Mouth opening predicted from the sound", "Mouth opening seen"),
}


def density_plot(model: Model) -> DensityPlot:
    """The first pair of features at faces."""
    axis = np.linspace(-EXTENT, EXTENT, 81)
    density = np.exp(model.at_faces.synchrony[0].speaking.log_density(np.stack(np.meshgrid(axis, axis), axis=-1)))
    audio_label, visual_label = (f"{label} (standard deviations)" for label in LABELS[model.recipe])
    return DensityPlot(
        audio_label=audio_label,
        visual_label=visual_label,
        kept=model.kept,
        dropped=model.dropped,
        audio_axis=rounded(axis, 3),
        visual_axis=rounded(axis, 3),
        density=rounded(density, 6),
    )
