"""``lkv.train``: an auto-encoder for a user's own survey."""

from pathlib import Path

import numpy as np

from ..detrend.detrenders import checked_name
from ..inputs.lists.protect import checked_target
from ..inputs.lists.signal_list import read_entries
from ..inputs.lists.signal_rows import SignalList
from ..inputs.quantities import whole_number
from ..vae.autoencoder import KINDS, Autoencoder


def train(
    signals: SignalList,
    output: str | Path,
    *,
    model: str | Path = "s-vrae",
    fine_tune: bool = False,
    bins: int | None = None,
    latent: int | None = None,
    time_channel: bool | None = None,
    schedule: str = "fast",
    epochs: int | None = None,
    select: bool = False,
    validation_share: float = 0.1,
    folder: str | Path | None = None,
    detrend: str | None = "lightkurve",
    seed: int = 0,
    device: str | None = None,
    progress: bool = True,
) -> Autoencoder:
    """Train an auto-encoder and save it. Needs the ``train`` extra.

    A checkpoint beside ``output`` is rewritten after every epoch. Repeat the call to resume.

    Parameters
    ----------
    signals, folder
        As for `vet_catalog`: a table of signals with their light curves, or a list of folds.
        The columns ``name`` and ``disposition``, if present, are what ``neighbors`` will show.
    output : path
        By convention with the suffix ``.vae``. It then works as ``to_vae_embedding(model=output)``.
    model : {"s-vrae", "vrae", "rae", "multiview"}
        The architecture.
    fine_tune : bool
        Start from the weights of ``model``, which may then also be a path.
    bins, latent, time_channel : optional
        By default 300, 16 and True. Only ``latent`` applies to "multiview".
    schedule : {"fast", "paper"}
        "paper" is that of Mena et al. (2021): 300 passes over the mirrored data from random
        weights, which takes hours on a CPU.
    epochs : int, optional
        Overrides the schedule's length.
    select : bool
        Apply the paper's data selection: by the KOI flags and score, where the table has them,
        and by the residual of a Mandel-Agol fit.
    validation_share : float
        The share of the stars that is held out.
    detrend : str or None
        The detrender, as for `to_vae_embedding`. Embed with the same one.
    seed : int
        The same seed gives the same model on the same hardware.
    device : str, optional
        A torch device. By default a GPU where there is one.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    Autoencoder
        Its ``recipe["history"]`` holds each epoch's training and validation loss.
    """
    try:
        from ..networks import export
        from . import autoencoders, survey
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"Training needs {error.name}. Install lightkurve_vae with its 'train' extra."
        ) from error

    if schedule not in ("fast", "paper"):
        raise ValueError(f"schedule must be 'fast' or 'paper', not {schedule!r}.")
    if not 0 < validation_share <= 0.5:
        raise ValueError(
            f"validation_share must be above 0 and at most 0.5, not {validation_share}."
        )
    shape = {
        "bins": None if bins is None else whole_number(bins, "bins", 20, 4000),
        "latent": None if latent is None else whole_number(latent, "latent", 1, 256),
        "time_channel": None if time_channel is None else bool(time_channel),
    }
    shape = {name: value for name, value in shape.items() if value is not None}
    if fine_tune and shape:
        raise ValueError(f"fine_tune keeps the model's architecture, so leave out {list(shape)}.")
    if not fine_tune and model not in KINDS:
        raise ValueError(
            f"model must be one of {KINDS}, not {model!r}. A file needs fine_tune=True."
        )
    if model == "multiview" and (set(shape) - {"latent"} or schedule == "paper"):
        raise ValueError(
            "'multiview' has fixed views and its own schedule; only latent can be set."
        )
    epochs = None if epochs is None else whole_number(epochs, "epochs")
    seed = whole_number(seed, "seed", 0, 2**31)

    entries = read_entries(signals, folder)
    target = checked_target(output, [signals, *(path for entry in entries for path in entry.paths)])

    paper = schedule == "paper"
    parent = Autoencoder.load(model) if fine_tune else None
    module = (
        parent.to_torch()
        if parent
        else export.build(autoencoders.default_settings(str(model), paper) | shape, seed)
    )
    rng = np.random.default_rng(seed)
    examples = survey.read_examples(entries, checked_name(detrend), module, select, progress, rng)
    training, validation = survey.hold_out(examples, validation_share, rng)
    checkpoint = target.with_name(target.name + ".checkpoint")
    record = autoencoders.train_autoencoder(
        module,
        training,
        validation,
        autoencoders.PAPER_SCHEDULE if paper else None,
        epochs=epochs,
        fresh=parent is None,
        seed=seed,
        checkpoint=checkpoint,
        device=device,
        progress=progress,
    )
    data = f"{len(examples)} signals of the user's, detrend={detrend}"
    record |= {"data": data, "parent": parent and parent.label}
    autoencoders.save_autoencoder(module, target, training, examples, record)
    checkpoint.unlink()
    return Autoencoder.load(target)
