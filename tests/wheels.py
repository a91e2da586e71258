"""Wheels for tests."""

import io
import zipfile


def wheel(name, version, source="", requires=(), tag="py3-none-any", files=None):
    """Its file's name, and its bytes."""
    module = name.replace("-", "_")
    file, info = io.BytesIO(), f"{module}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    members = {
        f"{module}.py": source,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(file, "w") as archive:
        for path, content in (members | (files or {})).items():
            archive.writestr(zipfile.ZipInfo(path), content)
    return f"{module}-{version}-{tag}.whl", file.getvalue()
