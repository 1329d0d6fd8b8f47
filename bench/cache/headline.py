"""The 2D dolomite example, against `mode = off` of the last release."""

from cache.release import released_program
from cache.running import (
    DOLOMITE,
    OFF,
    Options,
    cache,
    hits,
    imbalance,
    in_chemistry,
    in_turns,
    reference,
    seconds,
    share,
    show,
)
from poet_tools.compare import compare
from poet_tools.run import Run

HEADINGS = [
    *("run", "seconds", "speed-up", "seconds in chemistry", "hits", "to PHREEQC", "error"),
    *("trace error", "worst cell", "estimate", "mass balance", "MB a rank"),
]


def row(label: str, run: Run, exact: Run) -> list[object]:
    found, estimate = compare(run, exact), run.report["estimated_error"]
    return [
        label,
        f"{seconds(run):.2f}",
        f"{seconds(exact) / seconds(run):.1f}",
        f"{in_chemistry(run):.2f}",
        f"{hits(run):.1%}",
        f"{share(run, run.report['phreeqc_solves']):.3%}",
        f"{found.error:.1e}",
        f"{found.trace_error:.1e}",
        f"{found.worst_cell.error:.1e}",
        "" if estimate is None else f"{estimate:.1e}",
        f"{imbalance(run):.0e}",
        f"{run.report['peak_memory_mb']['max']:.0f}",
    ]


def main(options: Options) -> None:
    ranks, given, release = options.ranks or 2, options.assignments, released_program(options)

    def released(name: str, *arguments: str) -> Run:
        return reference(
            options, name, [DOLOMITE], *arguments, *given, ranks=ranks, program=release
        )

    exact = released("dolomite-release-off", OFF)
    contenders = {
        "default": given,
        "tolerance = 1e-2": [*given, *cache(tolerance=1e-2)],
        "mode = equations": [*given, *cache(mode="equations")],
    }
    runs = {
        "release, mode = off": exact,
        "release, default": released("dolomite-release"),
        **in_turns("dolomite", [DOLOMITE], contenders, options.turns or 7, ranks),
    }
    rows = (row(label, run, exact) for label, run in runs.items())
    show(f"The 2D dolomite example, ranks: {ranks}", HEADINGS, rows)
