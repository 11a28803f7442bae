"""`--trust-code` for the commands that go on from a stored run."""

from collections.abc import Mapping

from scotoma.core.trust import grader_code, probe_code, require_trust
from scotoma.engine.job import Job
from scotoma.engine.regrade import grader_fingerprints
from scotoma.features.runs.api import Location, Run
from scotoma.store.runs import find_run, get_run
from scotoma.store.trust import code_to_grade, code_to_repeat
from scotoma.store.workspace import open_workspace, workspace_exists, workspace_folder


def check_resumed(jobs: Mapping[str, Job], workspace: Location | None, trust_code: bool) -> None:
    """A judge or an edited grader has a resumed run graded again, and that run may be a bundle's."""
    judged = {
        name: job
        for name, job in jobs.items()
        if not job.fresh and (job.judge or grader_fingerprints(job.data.sample))
    }
    if trust_code or not judged or not workspace_exists(folder := workspace_folder(workspace)):
        return
    with open_workspace(folder) as opened:
        for name, job in judged.items():
            if run := find_run(opened, name):
                chosen = grader_code(job.data.sample) | probe_code(job.plan.specs)
                require_trust(f'the run "{name}"', code_to_grade(opened, run) - chosen, trust_code)


def check_repeated(run: Run, trust_code: bool, *, with_model: bool) -> None:
    with open_workspace(run.workspace) as opened:
        code = code_to_repeat(opened, get_run(opened, run.name), with_model=with_model)
    require_trust(f'the run "{run.name}"', code, trust_code)
