"""How close `auto` comes to the faster of `scratch` and `composed` in the `section` scenario."""

import tempfile
from collections import defaultdict
from pathlib import Path

import launching


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = launching.measure(["--scenario", "section"], Path(folder) / "section.csv")
    points: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for row in rows:
        points[row["benchmark"], row["params"], row["bytes"]][row["method"]] = float(row["ratio"])
    excess = {key: of["auto"] / min(of["scratch"], of["composed"]) for key, of in points.items()}
    for (benchmark, _, size), ratio in excess.items():
        if ratio > 1.1:
            print(f"{benchmark} at {size} B: {ratio:.2f}")
    close = sum(ratio <= 1.1 for ratio in excess.values())
    print(f"within 10% on {close} of {len(excess)} points; at worst {max(excess.values()):.2f}")


if __name__ == "__main__":
    main()
