"""The wheel's version. It changes with the course, or pip would not install a corrected wheel."""

import json
import re
from hashlib import sha256
from pathlib import Path

ROOT = Path(__file__).parent


def version() -> str:
    key = json.loads((ROOT / "orbitlab-key.json").read_bytes())
    del key["source"], key["online"]  # which may hold this wheel's own name
    notebooks = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("exercises/*.ipynb")])
    course = json.dumps([key, *(path.read_text(encoding="utf-8") for path in notebooks)])
    (release,) = re.findall(r'__version__ = "(.*)"', (ROOT / "orbitlab/__init__.py").read_text(encoding="utf-8"))
    return f"{release}.post{int(sha256(course.encode()).hexdigest()[:6], 16)}"
