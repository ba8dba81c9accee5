"""The steps of `select`: read, audit, choose, assess."""

import warnings
from dataclasses import replace
from typing import Any

import featsift
from featsift.cli.building import assessing, build_selectors
from featsift.cli.job import Job
from featsift.cli.machine import running_on
from featsift.cli.options import Machine
from featsift.cli.outcome import Outcome
from featsift.cli.request import Request
from featsift.data.files.parquet import sample_size


def run_selection(request: Request, machine: Machine) -> Outcome:
    """Once there is a selection, no failure loses it."""
    request.check_outputs()
    with running_on(machine):
        job, selector = _prepare(request, machine, remote=machine.scheduler is not None)
        if request.checkpoint is not None:
            request.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        try:
            selector.fit(**job.arguments(job.whole or job.study))
        except KeyboardInterrupt as interrupt:
            if not getattr(selector, "interrupted_", False):
                raise
            return Outcome(request, job, selector, failure=interrupt)
        if not request.assess:
            return Outcome(request, job, selector)
        settings = job.arguments(job.study) | assessing(job, request.search)
        try:
            assessment = featsift.assess(
                selector, **settings, verbose=not machine.quiet, checkpoint=request.checkpoint
            )
        except (KeyboardInterrupt, Exception) as failure:
            return Outcome(request, job, selector, failure=failure)
    return Outcome(request, job, selector, assessment)


def _prepare(request: Request, machine: Machine, remote: bool) -> tuple[Job, Any]:
    file, search = request.file, request.search
    job = Job.of(file, request.roles, request.screening, request.reading, remote).without_leaks()
    (selector,) = build_selectors(
        job,
        [request.method],
        search,
        n_runs=1 + search.folds * request.assess,
        verbose=not machine.quiet,
        checkpoint=request.checkpoint,
    )
    if job.sample is None:
        return job, selector
    limit = "--time sorts the rows" if request.roles.time else selector._limit_on_partitions()
    if limit is None:
        return replace(job, whole=job.study.whole()), selector
    if sample_size(file, is_remote=False) is None:
        return _prepare(request, machine, remote=False)
    warnings.warn(
        f"The folder is too large for the memory, and {request.method} cannot read it in parts "
        f"({limit}), so it selects on a sample. mrmr and pggfe are among those that read all rows.",
        UserWarning,
        stacklevel=1,
    )
    return job, selector
