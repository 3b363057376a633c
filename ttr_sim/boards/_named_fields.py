"""Named tuples that have grown, and still unpack as they did."""

from collections.abc import Iterable
from typing import Any, ClassVar, NoReturn, Self


class NamedFields(tuple[Any, ...]):
    """Gives a named tuple further fields, which are reached by name alone, as in `os.stat_result`.

    Their defaults are class attributes. Only a field that differs from its default is stored or shown.
    """

    _named: ClassVar[tuple[str, ...]]
    _fields: ClassVar[tuple[str, ...]]

    @classmethod
    def _of(cls, items: Iterable[Any], **named: Any) -> Self:
        self = tuple.__new__(cls, items)
        for name, value in named.items():
            default = getattr(cls, name)
            if type(value) is not type(default) or value != default:
                vars(self)[name] = value
        return self

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True)) | vars(self)

    def _replace(self, /, **changes: Any) -> Self:
        if unknown := changes.keys() - {*self._fields, *self._named}:
            raise ValueError(f"Got unexpected field names: {sorted(unknown)}")
        return type(self)(**self._asdict() | changes)

    __replace__ = _replace

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} never changes; _replace returns a new one")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, tuple):
            return NotImplemented
        return tuple.__eq__(self, other) and vars(self) == getattr(other, "__dict__", {})

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return tuple.__hash__(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"{type(self).__name__}({fields})"
