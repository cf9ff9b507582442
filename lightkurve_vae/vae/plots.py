"""Plots of an embedding and of its latent space."""

from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from ..networks.grids import LOCAL_GRID
from ..plots.chart import Chart, Line, Points, binned_points
from ..plots.style import ACCENT, FAINT, FIT, HIGHLIGHT, INK, LEGEND, NETWORK, PPM_LABEL, ppm

if TYPE_CHECKING:
    from .autoencoder import Autoencoder
    from .embedding import Embedding


def embedding_chart(embedding: "Embedding") -> Chart:
    view, name = embedding.global_view, embedding.network.recipe["name"]
    denoised = ppm(embedding.reconstruct().flux.value)
    return Chart(
        [binned_points(view, label="data"), Line(view.phase, denoised, NETWORK, label=name)],
        title=f"Global view (odder than {embedding.anomaly:.0f}% of catalogued signals)",
        xlabel="Days from mid-transit",
        ylabel=PPM_LABEL,
    )


def latent_chart(embedding: "Embedding") -> Chart:
    reference = embedding.network.reference
    planets = reference.disposition == "CONFIRMED"
    impostors = np.isin(reference.disposition, ["FALSE POSITIVE", "ECLIPSING BINARY"])
    # Principal axes would be arbitrary in a decorrelated space, so these are fitted to a meaning.
    across, meaning = np.log(reference.duration / reference.period), "wider transits"
    if min(planets.sum(), impostors.sum()) >= 10:
        across, meaning = 1.0 * impostors - planets, "false positives"
    goals = np.column_stack([across, np.log(reference.depth.clip(1e-6))])
    centre = reference.mu.mean(0)
    axes = np.linalg.lstsq(reference.mu - centre, goals - goals.mean(0), rcond=None)[0].T
    x, y = axes @ (reference.mu - centre).T
    own_x, own_y = (axes @ (embedding.mu - centre))[:, None]
    groups = {
        "other": (~planets & ~impostors, FAINT),
        "false positive": (impostors, FIT),
        "planet": (planets, ACCENT),
    }
    known = [
        Points(x[keep], y[keep], color, size=1.5, opacity=0.6, label=label)
        for label, (keep, color) in groups.items()
        if keep.any()
    ]
    own = Points(own_x, own_y, HIGHLIGHT, marker="*", size=14, edge=INK, label="this")
    return Chart(
        [*known, own],
        title="Latent space",
        xlabel=f"Towards {meaning}",
        ylabel="Towards deeper dips",
    )


def plot_traversals(network: "Autoencoder") -> Figure:
    reference, meaning = network.reference, network.describe_latents()
    clear = reference.typical()
    clear = clear[np.argsort(reference.snr[clear])[len(clear) * 2 // 3 :]]
    distance = np.linalg.norm(reference.mu[clear] - np.median(reference.mu[clear], axis=0), axis=1)
    typical = clear[np.argmin(distance)]
    rows = -(-network.latent // 4)
    figure, axes = plt.subplots(
        rows, 4, figsize=(12, 2.2 * rows), sharex=True, squeeze=False, layout="constrained"
    )
    for ax, row in zip(axes.flat, meaning, strict=False):
        for shift, color in zip((-1.5, 0, 1.5), (NETWORK, "0.4", FIT), strict=True):
            z = reference.mu[typical].astype(float)
            z[row["dimension"]] += shift * reference.mu[:, row["dimension"]].std()
            if network.kind == "multiview":
                x, y = LOCAL_GRID, network.local_reconstruction(z)
            else:
                x = (np.arange(network.bins) + 0.5) / network.bins - 0.5
                y = ppm(
                    network.reconstruct(
                        z, reference.period[typical], None, reference.scale[typical]
                    )
                )
                ax.set_xlim(-0.1, 0.1)
            ax.plot(x, y, color=color, lw=1, label=f"{shift:+g} sigma")
        follows = row["follows"]
        ax.set_title(
            f"z{row['dimension']}: {follows.replace('_', ' ')} {row[follows]:+.2f}",
            fontsize="medium",
        )
    axes.flat[0].legend(**LEGEND)
    multiview = network.kind == "multiview"
    figure.supxlabel("Durations from mid-transit" if multiview else "Phase")
    figure.supylabel("Flux over depth" if multiview else "Flux − 1 (ppm)")
    return figure
