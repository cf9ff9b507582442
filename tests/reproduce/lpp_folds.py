"""The LPP metric on the catalogued folds, beside NASA's."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lightkurve_vae.lpp.likeness import TransitLikeness
from lightkurve_vae.lpp.map import LPPMap
from lightkurve_vae.lpp.recipe import NASA_DR24, LPPRecipe
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.views.fold import Fold

from .data_folder import DataFolder
from .metrics import rejected_at
from .output import Output


def nasa_map(data: DataFolder) -> LPPMap:
    return LPPMap.load(next((data.path / "published").glob("*.mat")))


def scored(rows: pd.DataFrame, folds: list[Fold], lpp_map: LPPMap) -> pd.DataFrame:
    scores = [TransitLikeness.of(fold, lpp_map) for fold in folds]
    names = ("lpp", "threshold", "normalized", "percentile", "is_transit_like", "view")
    return rows.assign(**{name: [getattr(score, name) for score in scores] for name in names})


def _at_share(table: pd.DataFrame, column: str, keep: pd.Series, share: float) -> str:
    return str(
        rejected_at(
            table[column].to_numpy(), keep.to_numpy(), (table.kind == "junk").to_numpy(), share
        )
    )


def _outcomes(table: pd.DataFrame, passed: pd.Series) -> dict[str, str]:
    return {
        "Planets kept": str(Rate.of(passed[table.planet])),
        "Junk rejected": str(Rate.of(~passed[table.kind == "junk"])),
    }


def _plain_and_ours(table: pd.DataFrame) -> dict[str, str]:
    """By the threshold alone, as in the paper, and by ``is_transit_like``."""
    plain = _outcomes(table, table.lpp <= table.threshold)
    ours = _outcomes(table, table.is_transit_like) if "is_transit_like" in table else {}
    return {f"{name}, threshold alone": rate for name, rate in plain.items()} | {
        f"{name}, `is_transit_like`": ours.get(name, "") for name in plain
    }


def _kepler_row(name: str, table: pd.DataFrame) -> dict[str, str]:
    at_99 = _at_share(table, "lpp", table.planet, 0.99)
    return {"Score": name, **_plain_and_ours(table), "Junk rejected at 99% of planets": at_99}


def evaluate(data: DataFolder, output: Output) -> None:
    maps = {"kepler": LPPMap.load("kepler"), "tess": LPPMap.load("tess"), "NASA's": nasa_map(data)}
    rows = data.kepler[data.kepler.split == "test"]
    folds = list(data.folds(rows))
    ours, by_nasa = (scored(rows, folds, maps[name]) for name in ("kepler", "NASA's"))
    listed = rows[rows.nasa_lpp.notna()]
    listed = listed.assign(lpp=listed.nasa_lpp, threshold=maps["NASA's"].threshold)
    output.table(
        "lpp-kepler",
        [
            _kepler_row("The default map", ours),
            _kepler_row("NASA's map on the same folds", by_nasa),
            _kepler_row("NASA's own scores", listed),
        ],
    )
    columns = [
        "signal",
        "kind",
        "planet",
        "lpp",
        "normalized",
        "percentile",
        "is_transit_like",
        "nasa_lpp",
    ]
    ours[columns].to_csv(output.path / "lpp-scores.csv", index=False)
    output.plot("lpp-views", _views(ours))
    output.plot("lpp-histogram", _histogram(ours, maps["kepler"].threshold))

    results = []
    for survey, table in (("QLP", data.qlp), ("SPOC", data.spoc)):
        rows = table[table.split == "test"]
        folds = list(data.folds(rows))
        for name, lpp_map in maps.items():
            scores = scored(rows, folds, lpp_map)
            results.append(
                {
                    "Folds": survey,
                    "Map": name,
                    **_plain_and_ours(scores),
                    "Junk rejected at 97% of transits": _at_share(
                        scores, "lpp", scores.kind == "transit", 0.97
                    ),
                }
            )
    output.table("lpp-tess", results)


def tunables(data: DataFolder, output: Output) -> None:
    """Maps fitted to the ``train`` folds alone, with one setting changed at a time."""
    train, test = (data.kepler[data.kepler.split == split] for split in ("train", "test"))
    train_folds, test_folds, base = list(data.folds(train)), list(data.folds(test)), LPPRecipe()
    recipes = {
        "k=15, N=141, n=20": base,
        **{f"k={k}": replace(base, k=k, n_neighbors=k) for k in (5, 45)},
        **{
            f"N={i + o}": replace(base, inner_bins=i, outer_bins=o)
            for i, o in ((25, 46), (101, 180))
        },
        **{f"n={n}": replace(base, n_components=n) for n in (5, 10, 40)},
        "DR25 binning": replace(base, binning="dr25"),
        "The paper's recipe": NASA_DR24,
    }
    rows = []
    for name, recipe in recipes.items():
        scores = scored(
            test,
            test_folds,
            LPPMap.from_folds(train_folds, train.kind == "transit", recipe, name, ""),
        )
        rows.append(_kepler_row(name, scores))
    output.table("lpp-tunables", rows)


def _views(table: pd.DataFrame) -> Figure:
    figure = Figure((12, 6), layout="constrained")
    groups = {
        "planet": table.planet,
        "binary": table.koi_fpflag_ss == 1,
        "junk": table.kind == "junk",
    }
    for axes, (name, member) in zip(
        figure.subplots(3, 4, sharex=True), groups.items(), strict=True
    ):
        for ax, row in zip(axes, table[member].sample(4, random_state=0).itertuples(), strict=True):
            ax.plot(row.view.flux, ".", color="0.3", ms=4)
            ax.set_title(f"{name} {row.signal}: {row.lpp:.3f}", fontsize="medium")
    figure.supxlabel("Bin")
    figure.supylabel("Flux over depth")
    return figure


def _histogram(table: pd.DataFrame, threshold: float) -> Figure:
    figure = Figure((7, 4), layout="constrained")
    ax, edges = figure.subplots(), np.geomspace(table.lpp.min(), table.lpp.quantile(0.999), 60)
    groups = {"planets": table.planet, "other transits": (table.kind == "transit") & ~table.planet}
    for name, member in (groups | {"junk": table.kind == "junk"}).items():
        ax.hist(table.lpp[member], edges.tolist(), histtype="step", lw=1.5, label=name)
    ax.axvline(threshold, color="0.3", ls="--", label="threshold")
    ax.set(xscale="log", xlabel="LPP", ylabel="Kepler test signals")
    ax.legend(frameon=False)
    return figure
