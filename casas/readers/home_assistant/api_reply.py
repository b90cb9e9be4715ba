"""The JSON that GET /api/history/period returns: a list of states for each entity."""

import json
import re
from typing import Any, NamedTuple

import pandas as pd

from casas.errors import Faults, LogError
from casas.fileio import limits
from casas.fileio.dates import DateReader
from casas.fileio.files import File, open_text
from casas.readers.base import LogReader, timed_events
from casas.readers.home_assistant.entities import ACTIONS, with_actions, with_kinds

ATTRIBUTES = ("device_class", "unit_of_measurement", *ACTIONS.values())


class State(NamedTuple):
    entity: str
    value: str
    time: str
    is_restated: bool
    action: str


class ApiReplyReader(LogReader):
    """In a minimal reply, only the first state of each list names its entity. A row's ``line`` counts the states."""

    since, keeps_states, has_lines = 2, True, False

    def recognises(self) -> bool:
        text = "".join(self.opening)
        return bool(re.match(r"\s*\[[\s\[\],]*\{", text)) and '"entity_id"' in text and '"state"' in text

    def is_log(self, has_label_column: bool) -> bool:
        return True

    def read(self, file: File, dates: DateReader, faults: Faults) -> pd.DataFrame:
        attributes: dict[str, dict[str, Any]] = {}

        def shrink(item: dict[str, Any]) -> Any:
            """Kept whole, the states would take ten times the size of the file."""
            if "state" not in item or not (time := item.get("last_updated") or item.get("last_changed")):
                return item
            entity, own = str(item.get("entity_id") or ""), item.get("attributes")
            own = {name: own[name] for name in ATTRIBUTES if own.get(name)} if isinstance(own, dict) else {}
            attributes.setdefault(entity, {}).update(own)
            action = str(own.get(ACTIONS.get(entity.partition(".")[0], ""), ""))
            value = "unavailable" if (is_removed := item["state"] is None) else str(item["state"])
            is_restated = is_removed or (not action and item.get("last_changed", time) != time)
            return State(entity, value, str(time), is_restated, action)

        with open_text(file) as text:
            content = text.read(limits.JSON_BYTES + 1)
        limits.check_limit(file, len(content), limits.JSON_BYTES, "bytes of JSON", "Ask for it with minimal_response.")
        try:
            reply = json.loads(content, object_hook=shrink)
        except (ValueError, RecursionError) as error:
            raise LogError(f"{file} is not whole, valid JSON ({error}). Fetch it again.") from None
        states, entity = [], ""
        for own in (each if isinstance(each, list) else [each] for each in reply):
            for number, state in enumerate(each for each in own if isinstance(each, State)):
                entity = state.entity or entity * bool(number)
                states.append(state._replace(entity=entity))
        table = pd.DataFrame(states, columns=["sensor", "value", "time", "is_restated", "action"])
        if table.empty:
            return table
        table = table.astype(dict.fromkeys(["sensor", "value", "action"], "category")).assign(line=table.index + 1)
        rows = timed_events(table, table["time"], dates).assign(is_restated=table["is_restated"])
        return with_kinds(with_actions(rows, table["action"]), attributes)
