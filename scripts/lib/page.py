"""One HTML page that needs no other file. Everything from a result file is escaped."""

import base64
from collections.abc import Iterator
from html import escape

from lib import findings
from lib.files import Report
from lib.tables import Table, as_seconds, digits

STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; overflow-wrap: anywhere }
img { display: block; max-width: 100%; width: 47rem; margin: 1.5rem 0 }
div { overflow-x: auto }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .15rem 1.2rem .15rem 0; border-bottom: 1px solid #ddd }
.verdict { border-left: 4px solid #0072B2; padding-left: .8rem }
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
    seconds, speedup = result["seconds"], result["speedup"]
    if not seconds:
        return [
            result["id"],
            f"WRONG: {result['fault']}" if result["fault"] else "not timed",
            "",
            "",
            "",
        ]
    return [
        result["id"],
        as_seconds(seconds["median"]),
        f"{as_seconds(seconds['low'])} to {as_seconds(seconds['high'])}",
        digits(speedup["median"]) if speedup else "",
        f"{result['launches']:,}",
    ]


def of_run(report: Report, images: list[str]) -> Iterator[str]:
    for verdict in report["verdicts"]:
        yield element("p", f"{verdict['label']}: {verdict['text']}", "verdict")
        for level in verdict.get("levels", []):
            yield element("p", f"level {level['level']}: {level['text']}", "level")
    layout, machine = report["layout"], report["machine"]
    facts = [
        f"{report['input']}: {layout['partitions']:,} boxes, {layout['cells']:,} cells",
        f"{machine['device']} ({machine['backend']}, Kokkos {machine['kokkos']}); "
        f"ranks: {machine['ranks']:,}; threads in each: {machine['threads']:,}",
        *report["notes"],
    ]
    yield from (element("p", fact, "aside") for fact in facts)
    yield from images
    notes = [[entry["label"], note] for entry in report["workloads"] for note in entry["notes"]]
    notes += [[entry["id"], f"skipped: {entry['reason']}"] for entry in report["skipped"]]
    header = ["", "step", "95% interval", "speed-up", "launches"]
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
