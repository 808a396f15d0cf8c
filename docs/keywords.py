"""Complete the Python reference: defaults by their values, and keywords from a `TypedDict`."""

import griffe


def described(item: griffe.Object) -> list[griffe.DocstringParameter]:
    """Give the docstring's own list of parameters, so that changes to it show on the page."""
    sections = item.docstring.parsed if item.docstring else []
    lists = [part.value for part in sections if isinstance(part, griffe.DocstringSectionParameters)]
    return lists[0] if lists else []


class Keywords(griffe.Extension):
    def on_function(self, *, func: griffe.Function, **_: object) -> None:
        listed, known = described(func), func.modules_collection
        for parameter in listed:
            default = parameter.value
            # Griffe cannot follow a name that was assigned as part of a tuple.
            if isinstance(default, griffe.ExprName) and default.canonical_path != default.name:
                parameter.value = known[default.canonical_path].value
        last = func.parameters[-1] if listed else None
        # The many `**reading` keywords are listed once, under the functions that read.
        if last and last.name != "reading" and str(last.annotation).startswith("Unpack["):
            options = known[last.annotation.slice.canonical_path]
            for group in options, *options.mro():
                for keyword in described(group):
                    keyword.annotation = group.members[keyword.name].annotation
                    listed.append(keyword)
