"""The activities that a household can choose from, under its own names for them.

A new name is laid over the model's, so it holds at once, and the activity keeps its answers and its meaning.
"""

import unicodedata

from casas import OTHER_ACTIVITY
from hdatune.errors import InputError, excerpt, unknown
from hdatune.live.household.store import Store
from hdatune.tasks.answers import spelt_as
from hdatune.tasks.homes.silences import NO_EVIDENCE

LONGEST_NAME = 60
PLAIN_WORDS = {OTHER_ACTIVITY: "Other", NO_EVIDENCE: "No sign of anyone"}
# Home Assistant and MQTT read these as states of their own.
RESERVED = (NO_EVIDENCE, *PLAIN_WORDS.values(), "unknown", "unavailable", "None")


class Activities:
    def __init__(self, store: Store) -> None:
        self._store = store

    def known(self) -> list[str]:
        """Those that the model can tell."""
        return self._store.get("classes", [])

    def untold(self) -> list[str]:
        """The plain ones that the model leaves out, since the sensors show too little of them."""
        return self._store.get("untold", [])

    def unfitting(self) -> list[str]:
        """The names of --recognise for which the model has neither a simulated activity nor an answer."""
        return self._store.get("unfitting", [])

    def _lasting(self) -> set[str]:
        # A refit may leave out a simulated activity that the one before could tell, and it can still be the answer.
        once_told = {*self._store.get("order", [])} & {*self._store.get("simulated", [])}
        return {*self.known(), *self.unfitting(), *once_told, OTHER_ACTIVITY}

    def removable(self) -> set[str]:
        """Those that can be removed if they have no answer."""
        return {*self._store.get("added", [])} - self._lasting()

    def all(self) -> list[str]:
        """The model's names, in the order of the household's."""
        answered = [name for (name,) in self._store.run("SELECT DISTINCT activity FROM answers WHERE activity != ''")]
        names, shown = {*self._lasting(), *self._store.get("added", []), *answered}, self.renamed()
        return sorted(names, key=lambda name: (name == OTHER_ACTIVITY, (shown.get(name) or name).casefold()))

    def renamed(self) -> dict[str, str]:
        return self._store.get("renamed", {})

    def labels(self) -> dict[str, str]:
        """The words in which the page speaks of those whose names it does not use."""
        return PLAIN_WORDS | self.renamed()

    def find(self, text: str) -> str | None:
        """Return the model's name for the activity that is meant, whatever the case and the spaces."""
        names, labels = self.all(), self.labels()
        meant = {name: name for name in names} | {labels[name]: name for name in names if name in labels}
        return meant.get(spelt_as([text.strip()], meant)[0])

    def require(self, text: str) -> str:
        if (name := self.find(text)) is None:
            raise unknown("activity", text, [self.renamed().get(name, name) for name in self.all()])
        return name

    def add(self, text: str) -> str:
        """Return the model's name for it, which is that of an existing activity if the text means one."""
        with self._store.transaction():
            if name := self.find(text):
                return name
            # A refit would give it the spelling of a simulated activity.
            name = spelt_as([_checked(text)], self._store.get("simulated", []))[0]
            self._store.set(added=[*self._store.get("added", []), name])
            return name

    def rename(self, name: str, text: str) -> None:
        with self._store.transaction():
            if name not in self.all() or name == OTHER_ACTIVITY:
                raise InputError(f"There is no activity '{excerpt(name)}' to rename.")
            if self.find(text) not in (None, name):
                raise InputError(f"Another activity is called '{excerpt(text)}', or was at first. Choose another name.")
            renamed = self.renamed() | {name: _checked(text)}
            self._store.set(renamed={old: new for old, new in renamed.items() if old != new})

    def remove(self, name: str) -> None:
        """Take back one that was added, and that neither an answer nor the model has."""
        with self._store.transaction():
            self._store.set(added=[each for each in self._store.get("added", []) if each != name])
            if name in self.all():
                raise InputError(f"'{excerpt(name)}' is in use, so it cannot be removed. Undo its answers first.")
            self._store.set(renamed={old: new for old, new in self.renamed().items() if old != name})


def _checked(text: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if not 0 < len(name) <= LONGEST_NAME or any(unicodedata.category(each) in ("Cc", "Cs") for each in name):
        raise InputError(f"An activity's name needs 1 to {LONGEST_NAME} characters that can be printed.")
    if spelt_as([name], RESERVED)[0] in RESERVED:
        raise InputError(f"'{name}' has a meaning of its own here or in Home Assistant. Choose another name.")
    return name
