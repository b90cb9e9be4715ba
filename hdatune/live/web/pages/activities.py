"""Adding, renaming and removing activities."""

from collections import Counter
from typing import Any

from casas import OTHER_ACTIVITY
from hdatune.live.web.visit import Visit, link


def show(visit: Visit) -> dict[str, Any]:
    activities = visit.household.activities
    return {
        "names": [name for name in visit.choices if name != OTHER_ACTIVITY],
        "known": activities.known(),
        "untold": activities.untold(),
        "unfitting": activities.unfitting(),
        "offered": [name for name in activities.untold() if not activities.find(name)],
        "removable": activities.removable(),
        "counts": Counter(each.activity for each in visit.household.answers.all()),
    }


def submit(visit: Visit) -> str:
    if "remove" in visit.fields:
        visit.service.remove_activity(visit.text("activity"))
        return link("activities", done="removed")
    if "activity" in visit.fields:
        visit.service.rename_activity(visit.text("activity"), visit.text("name"))
        return link("activities", done="renamed")
    visit.service.add_activity(visit.text("new"))
    return link("activities", done="added")
