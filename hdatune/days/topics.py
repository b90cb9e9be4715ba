"""Which of the user's names for activities mean sleep, the toilet, a meal or being away."""

from collections.abc import Mapping

SLEEP, TOILET, MEAL, AWAY = "sleep", "toilet", "meal", "away"
TOPIC_OF_CONCEPT = {"sleep": SLEEP, "toilet": TOILET, "away": AWAY, "leave": AWAY}
TOPIC_OF_CONCEPT |= dict.fromkeys(["meal", "eat", "cook"], MEAL)
# These say when, and so make a meal only of a name that says nothing else.
MEALTIMES, TIMES = ("breakfast", "lunch", "dinner"), ("morning", "evening", "night")
# Among equals, a walk from the bed to the toilet is no sleep, nor is a nap, and washing up after a meal is no meal.
PRECEDENCE = ("toilet", "nap", "dishes", "snack", "drink", "medicine", "enter")
LEAST_WEIGHT = 0.5


def topics_of(concepts: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
    """``concepts`` gives, for each name, how strongly it speaks of each concept. The strongest decides."""
    topics = {}
    for name, weights in concepts.items():
        said = [concept for concept, weight in weights.items() if weight >= LEAST_WEIGHT and concept not in TIMES]
        ranked = [(each not in MEALTIMES, weights[each], each in PRECEDENCE, each in TOPIC_OF_CONCEPT) for each in said]
        strongest = said[ranked.index(max(ranked))] if said else ""
        if topic := MEAL if strongest in MEALTIMES else TOPIC_OF_CONCEPT.get(strongest):
            topics[name] = topic
    return topics
