"""Adding, renaming and removing activities."""

from collections import Counter
from typing import Any

from casas import OTHER_ACTIVITY
from hdatune.live.web.visit import Visit, link


def show(visit: Visit) -> dict[str, Any]:
    return {
        "names": [name for name in visit.choices if name != OTHER_ACTIVITY],
        "known": visit.household.activities.known(),
        "added": visit.household.store.get("added", []),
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
