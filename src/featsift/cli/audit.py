"""`featsift audit`: what is wrong with the columns, before any selection."""

from featsift.cli.options import AsJson, File, Reading, Roles, Screening, Task
from featsift.cli.wording import aligned, say, say_json


def audit(
    file: File, *, roles: Roles, task: Task = "auto", as_json: AsJson = False, reading: Reading
) -> None:
    """List suspected leaks, identifiers, constants and copies."""
    from featsift.cli.findings import describe_table, table_object
    from featsift.cli.job import Job
    from featsift.parallel import using_cores

    with using_cores(None):
        job = Job.of(file, roles, Screening(task=task), reading)
    if as_json:
        return say_json(table_object(job))
    excuses = {suspect.name: suspect.excuse for suspect in job.suspects}
    rows = [("finding", "column", "reason")]
    for row in job.findings:
        excuse = row["finding"] == "leak" and excuses[row["name"]]
        reason = f"{row['reason']}, but {excuse}" if excuse else row["reason"]
        rows.append((row["finding"], row["name"], reason))
    table = aligned(rows) if job.findings else ["No column has a finding."]
    return say([*table, "", *describe_table(job)])
