"""Starting an engine. A warehouse is first told what may leave it, and is tried on known rows."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from clicklift.engines.base import Engine
from clicklift.engines.connect import connect, engine_for
from clicklift.parse.headers import fold
from clicklift.reduce.arms import ARM_NAMES, as_texts
from clicklift.reduce.filters import EXPERIMENT_NAMES, filters_of
from clicklift.reduce.names import BARE_COUNT, USUAL
from clicklift.reduce.orders import words
from clicklift.sources.veils import Veil

_LABELS = ("arm", "by", "strata", "experiment_column", "event_column", "entry_day", "region")
_ORDER_LABELS = (words.STATUS_NAME.pattern, "currency(code)?")
_EVENTS = ("event", "impression_event", "assignment_event", "click_event")


def _veil(engine: Engine, local: Engine, options: Mapping[str, Any]) -> Veil:
    def given(*flags: str) -> list[str]:
        texts = [text for flag in flags for text in as_texts(options.get(flag))]
        return [*texts, *(part for text in texts for part in text.split(","))]

    filtered = [chosen.column for chosen in filters_of(options.get("where"))]
    labels = [*ARM_NAMES, *EXPERIMENT_NAMES, *words.KIND_NAMES, *USUAL["entry_day"]]
    labels += [*filtered, *given(*_LABELS)]
    counts = [BARE_COUNT.pattern, *map(fold, [*USUAL["users"], *given("users")])]
    return Veil(
        engine=engine,
        local=local,
        words=words.ANY_WORD,
        events={name.strip().lower() for name in given(*_EVENTS)},
        ids=set(map(fold, given("user_id", "unit"))),
        labels=re.compile("|".join([*map(fold, labels), *_ORDER_LABELS])),
        keys=re.compile("|".join(map(fold, [*labels, *given("order_id")]))),
        counts=re.compile("|".join(counts)),
        ignored=set(map(fold, given("ignore"))),
    )


@contextmanager
def started(
    options: Mapping[str, Any], sources: Sequence[Any], rehearse: Callable[[Engine], None]
) -> Iterator[Engine]:
    """Yield the engine that the caller's options name, ready to read."""
    with engine_for(options, sources) as engine:
        if not engine.remote or engine.veil:
            yield engine
            return
        with connect() as local:
            engine.veil = _veil(engine, local, {"by": "device"})  # as the known rows are read
            rehearse(engine)
            engine.veil = _veil(engine, local, options)
            yield engine
