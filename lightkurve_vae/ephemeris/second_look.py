"""What the classifier says of a peak that the scan alone cannot judge."""

from dataclasses import replace

import numpy as np

from ..classifier.probabilities import transit_log_odds
from ..inputs.signal import Signal
from ..search.significance import false_alarm_probability
from ..views.fold import Fold, fold

# The classifier's log odds raise a peak's statistic by this much for each unit above those that
# glitches reach, in full from the higher S/N.
_ODDS_WEIGHT, _GLITCH_LOG_ODDS, _SECOND_LOOK_SNR = 1.3, 2.0, (6.0, 16.0)


def with_second_look(folded: Fold, statistic: float) -> Signal:
    """The scan distrusts a few strong dips, as glitches give those. Their shape can clear them."""
    clearness = np.interp(folded.dips.snr, _SECOND_LOOK_SNR, (0, 1))
    if clearness:
        statistic += _ODDS_WEIGHT * clearness * max(_log_odds(folded) - _GLITCH_LOG_ODDS, 0)
    return replace(folded.signal, false_alarm_probability=false_alarm_probability(statistic))


def is_plainly_a_transit(signal: Signal, detrend: str) -> bool:
    return _log_odds(fold(signal, detrend)) > _GLITCH_LOG_ODDS


def _log_odds(folded: Fold) -> float:
    try:
        return transit_log_odds(folded)
    except ValueError:  # The data are too coarse for the classifier.
        return 0.0
