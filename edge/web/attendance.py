"""The monthly report."""

from flask import Blueprint, Response, render_template, request

from edge.admin.reports import attendance
from edge.web.site import actor, csv_download, site, store, today

pages = Blueprint("attendance", __name__)


@pages.get("/report")
def page() -> str:
    return render_template("report.html", report=_report())


@pages.get("/report.csv")
def download() -> Response:
    report = _report()
    lines = attendance.export(store(), actor(), report)
    return csv_download(lines, f"report-{report.month:%Y-%m}.csv")


def _report() -> attendance.Report:
    month = attendance.parse_month(request.args.get("month"), today())
    return attendance.report(store(), month, site().config.clock.zone)
