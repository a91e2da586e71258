"""Tensor names as files store them."""

from collections.abc import Collection, Sequence


def check_name(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a tensor's name must be a str, got {name!r}")
    try:
        name.encode()
    except UnicodeEncodeError:
        raise ValueError(f"expected a name without lone surrogates, got {name!r}") from None


def unique_keys(names: Sequence[str], reserved: Collection[str] = ()) -> list[str]:
    """A key for each name. The first holder of a name keeps it; the others get a number."""
    taken = {*names, *reserved}
    seen = {"", *reserved}
    # Each stem's last number, so that many equal names cost linear time.
    numbers: dict[str, int] = {}
    keys = []
    for name in names:
        check_name(name)
        key = name
        if name in seen:
            stem = name or "arr"
            while key in taken:
                numbers[stem] = numbers.get(stem, 0 if name else -1) + 1
                key = f"{stem}_{numbers[stem]}"
            taken.add(key)
        seen.add(name)
        keys.append(key)
    return keys
