"""Which simulated activities each of the user's names stands for."""

from collections.abc import Mapping

from casas.simulation.habits import Activity, Habits

# These say which meal or when, and the other concepts say what is done.
OCCASIONS = frozenset({"breakfast", "lunch", "dinner", "snack", "drink", "morning", "evening", "night"})
MEALS = frozenset({"breakfast", "lunch", "dinner"})
OTHER_OCCASION, LEAST_FIT, LEAST_OF_BEST = 0.3, 0.25, 0.7
# A name's claim counts so much more if it says both what and when, or else names one meal.
PRECISE, ONE_MEAL = 1.2, 1.15


def tie(concepts: Mapping[str, Mapping[str, float]], habits: Habits, least: float = 0) -> dict[str, str]:
    """Take each simulated activity that some name fits, by ``least`` or more, to the name that fits it best.

    A name's fit is its best match of what is done times its best match of the occasion, so "Cook_Breakfast" fits one
    activity and "Cook" three. A name claims those that it fits nearly as well as its best. Of two claims the closer
    wins, and then the more precise. A name that is an activity's own, in the habits, always has it.
    """
    spoken = {concept for own in concepts.values() for concept in own}
    plain = {activity.name.casefold() for activity in habits.activities.values() if not activity.means}
    claims: dict[str, tuple[float, str]] = {}
    for name, own in concepts.items():
        fits = {key: _fit(own, each, each.not_beside in spoken) for key, each in habits.activities.items()}
        best, is_precise = max(fits.values()), bool(own.keys() & OCCASIONS and own.keys() - OCCASIONS)
        precision = PRECISE if is_precise else ONE_MEAL if own.keys() & MEALS else 1
        for key, fit in fits.items():
            if name.casefold() in plain:
                claim = 2.0 * (habits.activities[key].name.casefold() == name.casefold())
            elif best >= LEAST_FIT and fit >= max(LEAST_OF_BEST * best, least):
                claim = fit / best**0.9 * max(own.values()) * precision - len(own) / 1000
            else:
                continue
            if claim > claims.get(key, (0, ""))[0]:
                claims[key] = claim, name
    return {key: claims[key][1] for key in habits.activities if key in claims}


def _fit(concepts: Mapping[str, float], activity: Activity, is_strict: bool) -> float:
    means = {concept: weight for concept, weight in activity.means.items() if weight == 1 or not is_strict}
    what, when = (
        [strength * means.get(concept, 0) for concept, strength in concepts.items() if (concept in OCCASIONS) == side]
        for side in (False, True)
    )
    return max(what) * max(*when, OTHER_OCCASION) if what and when else max(what or when, default=0)
