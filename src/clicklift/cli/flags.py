"""A command's flags and their help, made from the keywords that the library declares."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from inspect import Parameter as Keyword
from os import PathLike
from types import UnionType
from typing import Annotated, Any, Literal, Required, TypeVar, Union, get_args, get_origin

from cyclopts import Group, Parameter

from clicklift.data.options import Source

Command = TypeVar("Command", bound=Callable[..., int])

_PARAMETERS = "Parameters\n----------\n"
_ENTRY = re.compile(r"^([\w.]+)\n((?: +.*\n)+)", re.MULTILINE)
_NAMES_A_COLUMN = re.compile(r"\s*(\S+ ){1,3}column\b")
_OTHERS = "More options"


def flags_from(*declarers: Any, first: Mapping[str, str]) -> Callable[[Command], Command]:
    """Turn a command's `**options` into flags. It receives only those that were given.

    A declarer is a function or a TypedDict. Each keyword that its docstring describes becomes a
    flag, unless the command has its own of that name. The help opens with the groups in `first`,
    each a title and its keywords. The other flags follow, under their TypedDict's summary.
    """

    def add_flags(command: Command) -> Command:
        own = inspect.signature(command).parameters.values()
        summary, helps = _described(command)
        flags = {one.name: (one, _OTHERS) for one in own if one.kind is Keyword.KEYWORD_ONLY}
        for declarer in declarers:
            for keyword, title, text in _declared(declarer):
                flags.setdefault(keyword.name, (keyword, title))
                helps.setdefault(keyword.name, text)
        titles = {name: title for title, names in first.items() for name in names.split()}
        titles |= {name: title for name, (_, title) in flags.items() if name not in titles}
        order = dict.fromkeys(titles.values())
        groups = {title: Group(title, sort_key=place) for place, title in enumerate(order)}
        keywords = [one for one in own if one.kind < Keyword.KEYWORD_ONLY]
        keywords += [_flag(flags[name][0], groups[title], helps) for name, title in titles.items()]
        vars(command)["__signature__"] = inspect.Signature(keywords)
        command.__annotations__ = {one.name: one.annotation for one in keywords}
        entries = "".join(f"{name}\n{text}" for name, text in helps.items())
        command.__doc__ = f"{summary}\n{_PARAMETERS}{entries}"
        return command

    return add_flags


def _described(declarer: Any) -> tuple[str, dict[str, str]]:
    """Return a docstring's opening, and its text for each parameter."""
    summary, _, entries = f"{inspect.getdoc(declarer)}\n".partition(_PARAMETERS)
    return summary, dict(_ENTRY.findall(entries.partition("\n\n")[0] + "\n"))


def _declared(declarer: Any) -> Iterator[tuple[Keyword, str, str]]:
    """Yield each keyword that can be typed, with its group's title and its help."""
    summary, helps = _described(declarer)
    title = _OTHERS if inspect.isfunction(declarer) else summary.partition(".")[0]
    keywords = _keywords(declarer)
    for name, text in helps.items():
        if name in keywords and _flag_type(keywords[name].annotation):
            choices = " | ".join(_choices(keywords[name].annotation))
            yield keywords[name], title, f"{text}    One of: {choices}\n" if choices else text


def _keywords(declarer: Any) -> dict[str, Keyword]:
    if inspect.isfunction(declarer):
        declared = inspect.signature(declarer).parameters
        return {name: one for name, one in declared.items() if one.kind is Keyword.KEYWORD_ONLY}
    return {
        name: Keyword(name, Keyword.KEYWORD_ONLY, annotation=get_args(hint)[0])
        if get_origin(hint) is Required
        else Keyword(name, Keyword.KEYWORD_ONLY, annotation=hint, default=None)
        for name, hint in declarer.__annotations__.items()
    }


def _flag(keyword: Keyword, group: Group, helps: Mapping[str, str]) -> Keyword:
    hint = keyword.annotation
    if is_dataclass(hint) or any(isinstance(part, Parameter) for part in get_args(hint)):
        return keyword.replace(annotation=Annotated[hint, Parameter(group=group)])
    kind = _flag_type(hint)
    about = Parameter(
        group=group,
        metavar=_placeholder(hint, helps.get(keyword.name, "")),
        negative=f"--no-{keyword.name}" if keyword.default is True else (),
        show_default=keyword.default not in (None, (), Keyword.empty) and kind is not bool,
        consume_multiple=hint == Source,  # the shell makes many paths of an unquoted pattern
    )
    return keyword.replace(annotation=Annotated[kind, about])


def _placeholder(hint: Any, text: str) -> str:
    """Say what follows the flag, in a word."""
    if "converters/users" in text.lower():
        return "X/N"
    kinds = _kinds(hint)
    if float in kinds or _flag_type(hint) is int:
        return "NUMBER"
    if hint == Source or PathLike[str] in kinds:
        return "FILE"
    return "COLUMN" if _NAMES_A_COLUMN.match(text) else "TEXT"


def _kinds(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _choices(hint: Any) -> list[str]:
    return [one for kind in _kinds(hint) if get_origin(kind) is Literal for one in get_args(kind)]


def _flag_type(hint: Any) -> Any:
    """Python takes more kinds of value than a command line can hold. The library checks them."""
    kinds = _kinds(hint)
    if hint == Source or Sequence[str] in kinds:
        return tuple[str, ...]
    if str in kinds or _choices(hint):
        return str
    return next((kind for kind in (bool, float, int) if kind in kinds), None)
