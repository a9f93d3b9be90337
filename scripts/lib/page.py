"""One HTML page that needs no other file. Everything from a result file is escaped."""

import base64
from collections.abc import Iterator
from html import escape

from lib import findings
from lib.files import Report
from lib.tables import Table, as_seconds, digits

STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; overflow-wrap: anywhere }
img { display: block; max-width: 100%; width: 47rem; margin: 1.5rem 0 }
div { overflow-x: auto }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
td:not(:first-child, :last-child) { white-space: nowrap }
td:nth-child(8) { min-width: 20rem }
td { vertical-align: top }
th, td { text-align: left; padding: .15rem 1.2rem .15rem 0; border-bottom: 1px solid #ddd }
.verdict { border-left: 4px solid #332288; padding-left: .8rem; white-space: pre-line }
.aside { color: #555 }
.level { color: #555; margin: .3rem 0 .3rem 2rem }
"""


def element(tag: str, text: str, kind: str = "") -> str:
    return (
        f'<{tag} class="{kind}">{escape(text)}</{tag}>'
        if kind
        else f"<{tag}>{escape(text)}</{tag}>"
    )


def table(rows: Table) -> str:
    lines = (
        "".join(element("td" if n else "th", cell) for cell in row) for n, row in enumerate(rows)
    )
    return "<div><table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table></div>"


def image(title: str, data: bytes, kind: str) -> str:
    media = "image/svg+xml" if kind == "svg" else f"image/{kind}"
    encoded = base64.b64encode(data).decode()
    return f'<img alt="{escape(title)}" src="data:{media};base64,{encoded}">'


def result_row(result: Report) -> list[str]:
    seconds, speedup, rate = result["seconds"], result["speedup"], result["bytes_per_second"]
    if not seconds:
        return [result["id"], f"WRONG: {result['fault']}" if result["fault"] else "not timed"]
    return [
        result["id"],
        as_seconds(seconds["median"]),
        f"{as_seconds(seconds['low'])} to {as_seconds(seconds['high'])}",
        digits(speedup["median"]) if speedup else "",
        digits(rate / 1e9) if rate else "",
        f"{result['launches']:,}",
        result.get("bound_by") or "",
        options_text(result.get("shape", {}) | result["variant"]),
    ]


def options_text(options: Report) -> str:
    return ", ".join(f"{key}: {value}" for key, value in options.items())


def gains(report: Report) -> Table:
    """The report's first table. Results from before it was written have no rows."""
    times = {
        entry["id"]: entry["seconds"]["median"]
        for entry in report["results"] + report["references"]
        if entry["seconds"]
    }
    rows = []
    for verdict in report["verdicts"]:
        ways = [times.get(verdict.get(key)) for key in ("separate", "usual", "library")]
        if library := ways[-1]:
            rows.append(
                [verdict["label"], *(as_seconds(time) if time else "" for time in ways)]
                + [f"{time / library:,.2f}x" if time else "" for time in ways[:2]]
            )
    return rows


def of_run(report: Report, images: list[str]) -> Iterator[str]:
    if rows := gains(report):
        ways = ["A: a launch for each box", "B: the best usual way without Partita"]
        header = ["time of one step", *ways, "with Partita's library", "gain over A", "gain over B"]
        yield table([header, *rows])
    for verdict in report["verdicts"]:
        yield element("p", f"{verdict['label']}: {verdict['text']}", "verdict")
        for level in verdict.get("levels", []):
            yield element("p", f"level {level['level']}: {level['text']}", "level")
    layout, machine = report["layout"], report["machine"]
    options = {result["label"]: result["options"] for result in report["results"]}
    facts = [
        f"{report['input']}: {layout['partitions']:,} boxes, {layout['cells']:,} cells",
        f"{machine['device']} ({machine['backend']}, Kokkos {machine['kokkos']}); "
        f"ranks: {machine['ranks']:,}; threads in each: {machine['threads']:,}",
        *(f"{label} with {options_text(given)}" for label, given in options.items()),
        *report["notes"],
    ]
    yield from (element("p", fact, "aside") for fact in facts)
    yield from images
    notes = [[entry["label"], note] for entry in report["workloads"] for note in entry["notes"]]
    notes += [[entry["id"], f"skipped: {entry['reason']}"] for entry in report["skipped"]]
    header = ["", "step", "95% interval", "speed-up", "GB/s", "launches", "bound by", "options"]
    yield "<details><summary>All results and notes</summary>"
    yield table([header, *map(result_row, report["results"] + report["references"])])
    yield table([["notes", ""], *notes]) + "</details>"


def of_study(study: Report, images: list[str]) -> Iterator[str]:
    for row in study["crossover"]:
        text = f"{row['series']}: {row['strategy']} pays {findings.crossover_text(row)}"
        yield element("p", text, "verdict")
    yield element("p", f"{study['case']} on {', '.join(study['devices'])}", "aside")
    yield from images
    yield from map(table, findings.tables(study))


def of_advice(sweep: Report, images: list[str]) -> Iterator[str]:
    for text in dict.fromkeys(sweep[key]["text"] for key in ("advice", "library_advice")):
        yield element("p", text, "verdict")
    skipped = [
        f"block {entry['block']} is skipped: {entry['reason']}" for entry in sweep["skipped"]
    ]
    about = f"{sweep['workload']} on {sweep['input']}, {sweep['machine']['device']}"
    faults = [f"WRONG: {fault}" for fault in sweep["wrong"]] + sweep["failures"]
    yield from (element("p", fact, "aside") for fact in [about, *faults, *skipped, *sweep["notes"]])
    yield from images


def of_profile(profile: Report, images: list[str]) -> Iterator[str]:
    yield element("p", profile["text"], "verdict")
    yield from (element("p", finding["text"], "level") for finding in profile["findings"])
    yield from (
        element("p", fact, "aside") for fact in [" ".join(profile["command"]), *profile["notes"]]
    )
    yield from images
    rows = [
        [kernel["label"], f"{kernel['launches']:,}", as_seconds(kernel["seconds"])]
        + [as_seconds(kernel["call_seconds"][key]) for key in ("p10", "median", "p90")]
        for kernel in profile["kernels"]
    ]
    yield table([["kernel", "launches", "time", "a call: 10%", "median", "90%"], *rows])


def document(sections: list[str]) -> str:
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>Partita report</title><style>{STYLE}</style><h1>Partita report</h1>",
            *sections,
            "</html>\n",
        ]
    )
